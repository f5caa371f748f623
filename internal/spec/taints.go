package spec

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// taints adds a layer's taints to the inherited ones, by key and effect.
func (l *layers) taints(m cluster.Machine, layer *tree.Node, own bool) *tree.Node {
	switch {
	case layer.Is(tree.Null):
		return defaultTaints(m.Pool)
	case layer.Len() == 0:
		if inherited := m.Taints.Get("0"); own && layer.Is(tree.List) && inherited != nil {
			key, effect := inherited.Get("key").Str(), inherited.Get("effect").Str()
			l.found.Add(diag.Warningf("taint-not-removed", "an empty list removes no taint: taints add up").At(layer).
				Relate(inherited.Origin, "an inherited taint").
				Helpf("to remove one, write `taints: [\"%s:%s-\"]`", key, effect))
		}
		return m.Taints
	}
	taints := slices.Clone(m.Taints.List())
	byKey := map[string][]int{} // positions in taints, where a removed one leaves a nil
	for i, taint := range taints {
		key := taint.Get("key").Str()
		byKey[key] = append(byKey[key], i)
	}
	for _, entry := range layer.Items {
		taint, remove := l.parseTaint(entry)
		if taint == nil {
			continue
		}
		key, effect := taint.Get("key").Str(), taint.Get("effect")
		same := func(i int) bool { return effect == nil || tree.Equal(taints[i].Get("effect"), effect) }
		switch at := slices.IndexFunc(byKey[key], same); {
		case remove:
			unused := diag.Warningf("taint-not-removed", "`%s` removes a taint that no node inherits", entry.Text).
				At(entry).Helpf("check its key and effect, or remove it")
			l.uses.track(l.c, entry, at >= 0, unused)
			byKey[key] = slices.DeleteFunc(byKey[key], func(i int) bool {
				if same(i) {
					taints[i] = nil
				}
				return taints[i] == nil
			})
		case at >= 0:
			taints[byKey[key][at]] = taint.Over(taints[byKey[key][at]])
		default:
			byKey[key], taints = append(byKey[key], len(taints)), append(taints, taint)
		}
	}
	return tree.NewList(layer.Origin, taints...)
}

// parseTaint reads a map, or kubectl's forms: key=value:Effect, key:Effect, key:Effect- and key-.
func (l *layers) parseTaint(entry *tree.Node) (taint *tree.Node, remove bool) {
	if !entry.IsScalar() {
		if entry.HasUnknown() {
			return nil, false
		}
		return tree.Merge(nil, entry), false
	}
	text, remove := strings.CutSuffix(entry.Text, "-")
	pair, effect, hasEffect := strings.Cut(text, ":")
	key, value, _ := strings.Cut(pair, "=")
	effects := shape.Lookup("#Taint").Field("effect").Type.Enum
	if key == "" || (hasEffect || !remove) && !slices.Contains(effects, effect) {
		finding := diag.Errorf("taint-syntax", "`%s` is not a taint", entry.Text).At(entry).
			Helpf("write `key=value:Effect` or `key:Effect`, where the effect is `%s`", strings.Join(effects, "`, `"))
		if nearest := diag.Nearest(effect, effects); nearest != "" {
			mended := strings.Replace(entry.Text, ":"+effect, ":"+nearest, 1)
			finding = finding.Helpf("did you mean `%s`?", mended).Replace(`"` + mended + `"`)
		}
		l.found.Add(finding)
		return nil, false
	}
	// The key, value and effect come from one string, so a finding about any of them points at the whole string.
	part := func(text string) *tree.Node {
		if text == "" {
			return nil
		}
		return tree.NewString(text, tree.Derived("part of a taint", entry.Origin))
	}
	taint = tree.NewMap(entry.Origin,
		tree.F("key", part(key)), tree.F("value", part(value)), tree.F("effect", part(effect)))
	return taint, remove
}
