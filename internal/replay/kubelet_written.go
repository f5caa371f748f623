package replay

import (
	"iter"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// WrittenSettings yields the path and value of each field of a kubelet configuration that somebody wrote.
// It enters structs, but yields a map or a list whole. An optional struct is also yielded itself.
func WrittenSettings(config *tree.Node) iter.Seq2[[]string, *tree.Node] {
	return func(yield func([]string, *tree.Node) bool) {
		walkWritten(nil, shape.Lookup("#KubeletConfiguration"), config, yield)
	}
}

func walkWritten(parent []string, t *shape.Type, node *tree.Node, yield func([]string, *tree.Node) bool) bool {
	isWritten := func(n *tree.Node) bool { return n.Origin.Written() != nil }
	for key, value := range node.All() {
		field := t.Field(key)
		if field == nil || !value.IsSet() || value.Find(isWritten) == nil {
			continue
		}
		path, isStruct := append(slices.Clip(parent), key), field.Type.Kind == shape.Struct
		if (!isStruct || field.Has("pointer")) && !yield(path, value) {
			return false
		}
		if isStruct && !walkWritten(path, field.Type, value, yield) {
			return false
		}
	}
	return true
}
