package chart

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/check/chart/usage"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

const ruleUnread = "chart-value-unread"

// suspect is a value that the analysis of the templates found no reader for.
type suspect struct {
	setting
	// siblings are the keys beside it that are read.
	siblings []string
	// guessed means that a template may get to it by a computed key,
	// and it is suspected only because its key looks like a misspelt sibling.
	guessed bool
}

// unreadValues reports the values that no template reads.
// A value is reported only if the chart renders the same without it.
func (r *release) unreadValues() diag.List {
	if r.changesNothing(setting{nil, r.Values}) {
		return nil
	}
	reads := r.chart.Reads(r.Values)
	suspects := r.suspects(setting{nil, r.Values}, reads)
	if len(suspects) > 0 && !reads.Whole() && !r.rendersAlikeWithout(suspects...) {
		suspects = slices.DeleteFunc(suspects, func(s suspect) bool { return !r.rendersAlikeWithout(s) })
	}
	var found diag.List
	for _, s := range suspects {
		if !reads.Whole() && !s.guessed {
			found.Add(r.unread(s, reads))
			continue
		}
		// A chart that hashes all its values, or computes a key, may read any value. So only a likely
		// misspelling is reported, and only as a warning.
		if diag.Nearest(s.key(), s.siblings) != "" && r.defaults().Get(s.path...) == nil {
			found.Add(diag.Warningf(ruleUnread, "no template of the chart names `%s`", dotted(s.path)).
				AtKey(s.node).Suggest(s.key(), s.siblings))
		}
	}
	return found
}

// changesNothing reports whether a value only restates the chart's defaults.
func (r *release) changesNothing(s setting) bool {
	standard := r.defaults().Get(s.path...)
	if !s.node.Is(tree.Map) || !standard.Is(tree.Map) {
		return sameValue(s.node, standard)
	}
	return !slices.ContainsFunc(s.node.Fields, func(f tree.Field) bool {
		return !r.changesNothing(setting{append(slices.Clip(s.path), f.Key), f.Value})
	})
}

// suspects returns the outermost values below a read one that no template gets to.
func (r *release) suspects(s setting, reads *usage.Reads) []suspect {
	if len(s.path) > 0 && (reads.Whole() || !reads.Entered()) {
		return nil
	}
	var found []suspect
	for i, item := range s.node.Items {
		found = append(found, r.suspects(setting{append(slices.Clip(s.path), strconv.Itoa(i)), item}, reads.Item())...)
	}
	for key, value := range s.node.All() {
		entry := setting{append(slices.Clip(s.path), key), value}
		switch own := reads.Key(key); {
		case r.changesNothing(entry):
		case !own.Named():
			found = append(found, suspect{entry, reads.Keys(), false})
		case r.defaults().Get(entry.path...) == nil && isSlip(key, reads.Keys()):
			found = append(found, suspect{entry, reads.Keys(), true})
		default:
			found = append(found, r.suspects(entry, own)...)
		}
	}
	return found
}

// isSlip reports whether a key looks like a misspelling of a named one.
// Short keys never do, because they are near to many others.
func isSlip(key string, named []string) bool {
	return len(key) > 4 && !slices.Contains(named, key) && diag.Nearest(key, named) != ""
}

func (r *release) rendersAlikeWithout(suspects ...suspect) bool {
	if r.result.Failure != nil {
		return true
	}
	values := r.Values
	for _, s := range suspects {
		values = without(values, s.path)
	}
	result := r.try(values)
	same := func(a, b render.Object) bool { return bytes.Equal(a.JSON, b.JSON) }
	return result != nil && result.Failure == nil && slices.EqualFunc(result.Objects, r.result.Objects, same)
}

// without removes the entry at a path, which may lead through lists, and each map that is left empty.
func without(value *tree.Node, path []string) *tree.Node {
	switch {
	case len(path) == 0:
		return nil
	case value.Is(tree.List):
		items := slices.Clone(value.Items)
		if i, err := strconv.Atoi(path[0]); err == nil && i < len(items) {
			items[i] = without(items[i], path[1:])
		}
		return tree.NewList(value.Origin, items...)
	}
	return value.With(path[0], without(value.Get(path[0]), path[1:]).OrNil())
}

func (r *release) unread(s suspect, reads *usage.Reads) diag.Diagnostic {
	listed := ""
	if r.defaults().Get(s.path...) != nil {
		listed = ", although its values.yaml lists it"
	}
	d := diag.Errorf(ruleUnread, "no template of the chart reads `%s`%s", dotted(s.path), listed).AtKey(s.node)
	// Globals are a convention across charts, and are often given to all alike.
	if s.path[0] == "global" {
		d.Severity = diag.Warning
	}
	if diag.Nearest(s.key(), s.siblings) != "" {
		return d.Suggest(s.key(), s.siblings)
	}
	var elsewhere []string
	for _, path := range reads.Paths() {
		if strings.EqualFold(path[len(path)-1], s.key()) || dotted(path) == dotted(s.path) {
			elsewhere = append(elsewhere, dotted(path))
		}
	}
	switch {
	case slices.Contains(elsewhere, dotted(s.path)):
		return d.Helpf("a key with dots is one key: write each part as a map of its own")
	case len(elsewhere) > 0:
		return d.Helpf("did you mean `%s`?", strings.Join(elsewhere[:min(len(elsewhere), 3)], "` or `"))
	}
	return d.Helpf("remove it")
}
