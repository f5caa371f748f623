package yamledit

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Block is YAML that a `|` string holds, such as a patch in kind's file.
type Block struct {
	*Text
	// Holder is the string's path in the outer text.
	Holder Path
	// Above is the number of outer lines above the block's first, and Indent that of the columns before it.
	Above, Indent int

	outer *Text
}

// BlockAt returns the block that a line lies in, or nil.
func (t *Text) BlockAt(line int) *Block {
	holder := search(t.root, nil, func(n *tree.Node) bool {
		if n.Kind != tree.String {
			return false
		}
		above := int(n.Origin.Value.Line)
		return above < line && line <= above+strings.Count(strings.TrimSuffix(n.Text, "\n"), "\n")+1 &&
			t.source[t.content(n)] == '|'
	})
	if holder == nil {
		return nil
	}
	node := t.Get(holder)
	b := &Block{Text: Parse(node.Text), Holder: holder, Above: int(node.Origin.Value.Line), outer: t}
	if b.Text == nil {
		return nil
	}
	first, _ := b.Lines(nil)
	b.Indent = t.lines[b.Above+first] - t.lines[b.Above+first-1] - (b.lines[first] - b.lines[first-1])
	return b
}

// Outer returns the outer text, with another text in the block.
func (b *Block) Outer(inner *Text) *Text {
	t, last := b.outer, b.Above+len(b.lines)-1
	if inner == nil || last >= len(t.lines) {
		return nil
	}
	value := inner.source
	if !strings.HasSuffix(t.Get(b.Holder).Text, "\n") {
		value = strings.TrimSuffix(value, "\n")
	}
	return t.edited(with(t.root, b.Holder, tree.NewString(value, nil)),
		splice{t.lines[b.Above], t.lines[last], shift("\n"+inner.source, b.Indent)[1:]})
}
