package importer

import (
	"cmp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
)

func text(value string) *tree.Node { return tree.NewString(value, nil) }

func inFile(n *tree.Node) bool { return n.Origin.InFile() }

// prune keeps the leaves of a map that keep accepts, and the maps that still hold one. A list is one leaf.
func prune(value *tree.Node, keep func(path []string, leaf *tree.Node) bool) (kept *tree.Node) {
	for path, leaf := range value.Leaves() {
		if keep(path, leaf) {
			kept = kept.WithPath(path, leaf)
		}
	}
	return kept
}

// without drops the value at a dotted path, and the maps that held nothing else.
func without(value *tree.Node, dotted string) *tree.Node {
	key, rest, nested := strings.Cut(dotted, ".")
	switch {
	case value.Get(key) == nil:
		return value
	case nested:
		return value.With(key, without(value.Get(key), rest)).OrNil()
	}
	return value.Without(key).OrNil()
}

func at(value *tree.Node, dotted string) *tree.Node { return value.Get(strings.Split(dotted, ".")...) }

// isOwn reports whether the user wrote a valid value. In a kind file, that means in a patch: kind's own fields
// are carried over as they are.
func (im *importer) isOwn(value *tree.Node) bool {
	return !value.HasUnknown() && value.Find(func(n *tree.Node) bool {
		return inFile(n) && (im.cluster.Tool != replay.Kind || strings.Contains(n.Origin.Path, "kubeadmConfigPatches"))
	}) != nil
}

// own keeps what the user wrote in the body of a document.
func (im *importer) own(document *tree.Node) *tree.Node {
	return prune(document.Without("apiVersion", "kind"), func(_ []string, leaf *tree.Node) bool {
		return im.isOwn(leaf)
	})
}

// withoutDefaults drops each default, and each zero that upstream cannot tell from an omitted field.
func withoutDefaults(t *shape.Type, value, defaults *tree.Node) *tree.Node {
	// A kubeadm document is given v1beta4's type, but may still hold fields that only v1beta3 has.
	older := shape.Lookup(strings.Replace(t.Name, "V1beta4", "V1beta3", 1))
	return prune(value, func(path []string, leaf *tree.Node) bool {
		field := t.At(path[:len(path)-1]...).Field(path[len(path)-1])
		isZero := field != nil && !field.Has("pointer") && shape.Same(field.Type, leaf, field.Type.Zero(nil))
		isDefault := shape.Same(cmp.Or(t.At(path...), older.At(path...)), leaf, defaults.Get(path...))
		return leaf.IsSet() && leaf.OrNil() != nil && !isZero && !isDefault
	})
}

// common returns the leaves that all the maps have alike.
func common(all []*tree.Node) *tree.Node {
	if len(all) == 0 {
		return nil
	}
	shared := all[0]
	for _, other := range all[1:] {
		shared = prune(shared, func(path []string, leaf *tree.Node) bool {
			return tree.Equal(leaf, other.Get(path...))
		})
	}
	return shared
}

// less returns the leaves of a map that shared lacks.
func less(value, shared *tree.Node) *tree.Node {
	return prune(value, func(path []string, _ *tree.Node) bool { return shared.Get(path...) == nil })
}

// arguments converts flags from a map of lists to the spec's form, in which only a repeated flag is a list.
func (im *importer) arguments(flags *tree.Node) *tree.Node {
	return flags.Sorted().Rewrite(func(_ string, values *tree.Node) *tree.Node {
		switch {
		case !im.isOwn(values):
			return nil
		case values.Len() == 1:
			return values.Items[0]
		}
		return values
	}).OrNil()
}

// oneOrList turns "a" into itself and "a,b" into a list, as the spec writes ranges and addresses.
func oneOrList(value *tree.Node) *tree.Node {
	if value.Str() == "" {
		return nil
	}
	parts := strings.Split(strings.ReplaceAll(value.Text, " ", ""), ",")
	if len(parts) == 1 {
		return value
	}
	return tree.NewStrings(value.Origin, parts...)
}
