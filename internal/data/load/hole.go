package load

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Hole stands for a placeholder in a text that was cut out of a template or a script. It is an ordinary word in
// YAML, in a unit file and in a shell. In TOML it is always inside quotes.
const Hole = "NODECFG_UNKNOWN"

// HasHole reports whether a part of a text is unknown.
func HasHole(text string) bool { return strings.Contains(text, Hole) }

// NewHole returns the unknown value of a placeholder. Under the key [Hole], it says that a map may have any other
// entries as well.
func NewHole(origin *tree.Origin) *tree.Node {
	return &tree.Node{Kind: tree.Unknown, Text: Hole, Origin: origin}
}

// IsHole tells a placeholder from a value that is unknown because it was reported as invalid.
func IsHole(node *tree.Node) bool { return node.Is(tree.Unknown) && node.Text == Hole }

// Holes makes each one-line string that has a [Hole] unknown. [Documents] does that itself; the reader of another
// format calls this on its tree. A longer string may hold a document of its own, so it stays.
func Holes(node *tree.Node) *tree.Node {
	switch {
	case node.Is(tree.String) && isUnknown(node.Text):
		return NewHole(node.Origin)
	case node.Is(tree.List):
		list := tree.NewList(node.Origin)
		for _, item := range node.Items {
			list.Items = append(list.Items, Holes(item))
		}
		return list
	case node.Is(tree.Map):
		return node.Rewrite(func(_ string, value *tree.Node) *tree.Node { return Holes(value) })
	}
	return node
}

func isUnknown(text string) bool {
	return HasHole(text) && !strings.Contains(strings.TrimSpace(text), "\n")
}
