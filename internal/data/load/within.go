package load

import (
	"bytes"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Line returns the origin of a line, counted from 1, of text in another language that a string holds.
// As with Embedded, it is the holder's own unless the string is a `|` block.
func Line(holder *tree.Node, hostData []byte, line int) *tree.Origin {
	origin := holder.From().Written()
	lines := bytes.Split([]byte(holder.Str()), newline)
	if origin == nil || line < 1 || line > len(lines) {
		return holder.From()
	}
	text := bytes.TrimLeft(lines[line-1], " \t")
	span := tree.Span{Line: int32(line), Column: int32(len(lines[line-1])-len(text)) + 1, Width: int32(utf8.RuneCount(text))}
	return &tree.Origin{File: origin.File, Path: origin.Path, Value: relocation([]byte(holder.Text), Text(hostData), origin.Value)(span)}
}
