package kindreplay

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Overwrite is a written value that a later patch replaces.
type Overwrite struct {
	// Path is the setting, such as apiServer.extraArgs.feature-gates.
	Path     string
	Old, New *tree.Node
	// Lost names the entries of a list, or of a value such as a=1,b=2, that New lacks. It is nil for a plain value.
	Lost []string
	// From says what wrote Old: a field of kind's own, a patch of the cluster under one of a node, or a sibling patch.
	From string
}

// history is one document as generated, at the start of a level of patches, and around one patch.
type history struct{ generated, start, before, after *tree.Node }

func overwrites(h history, patch *tree.Node) (found []Overwrite) {
	asked, after := flatten(patch), flatten(h.after)
	for path, old := range flatten(h.before).All() {
		now := after.Get(path)
		removed := asked.Get(path).Is(tree.Null)
		if old.Origin.Written() == nil || old.Kind == tree.Unknown || tree.Equal(old, now) || removed {
			continue
		}
		overwrite := Overwrite{Path: path, Old: old, New: now, From: "sibling"}
		if now == nil {
			overwrite.New = nullAbove(asked, path)
		}
		if kept := entries(now); entries(old) != nil {
			overwrite.Lost = slices.DeleteFunc(entries(old), func(e string) bool { return slices.Contains(kept, e) })
			if len(overwrite.Lost) == 0 {
				continue
			}
		}
		switch old.Origin {
		case flatten(h.generated).Get(path).From():
			overwrite.From = "field"
		case flatten(h.start).Get(path).From():
			overwrite.From = "cluster"
		}
		if overwrite.New != nil {
			found = append(found, overwrite)
		}
	}
	return found
}

// nullAbove returns the null that removes a map which holds the path, or nil.
func nullAbove(patch *tree.Node, path string) *tree.Node {
	for above, value := range patch.All() {
		if value.Is(tree.Null) && strings.HasPrefix(path, above+".") {
			return value
		}
	}
	return nil
}

// entries names the items of a list that are not kind's own, or the keys of a=1,b=2. It returns nil for anything else.
func entries(value *tree.Node) (names []string) {
	for _, item := range value.List() {
		if item.Origin == Default {
			continue
		}
		if name := item.Get("name"); name.IsScalar() {
			item = name
		} else if key := item.Get("key"); key.IsScalar() {
			item = key
		}
		if item.IsScalar() {
			names = append(names, item.Text)
		} else {
			names = append(names, item.String())
		}
	}
	if strings.Contains(value.Str(), "=") {
		for pair := range strings.SplitSeq(value.Text, ",") {
			key, _, _ := strings.Cut(pair, "=")
			names = append(names, strings.TrimSpace(key))
		}
	}
	return names
}

// flatten maps each dotted path to its value. Flags get the same paths in both of their forms.
func flatten(document *tree.Node) *tree.Node {
	flat := tree.NewMap(nil)
	for path, value := range document.Leaves() {
		joined := strings.Join(path, ".")
		if !isFlags(path[len(path)-1]) || !value.Is(tree.List) {
			flat.Fields = append(flat.Fields, tree.F(joined, value))
			continue
		}
		for _, entry := range value.Items {
			if entry.Get("value") != nil {
				flat.Fields = append(flat.Fields, tree.F(joined+"."+entry.Get("name").Str(), entry.Get("value")))
			}
		}
	}
	return flat
}

// contains reports whether a flattened document has all that a flattened patch asks for.
func contains(document, patch *tree.Node) bool {
	for path, want := range patch.All() {
		have := document.Get(path)
		switch {
		case tree.Equal(have, want), want.Is(tree.Map), want.Is(tree.Null) && !have.IsSet():
		case strings.HasSuffix(path, "certSANs") && !slices.ContainsFunc(want.Strings(), func(name string) bool {
			return !slices.Contains(have.Strings(), name)
		}):
		default:
			return false
		}
	}
	return true
}
