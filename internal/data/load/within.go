package load

import (
	"bytes"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Line returns the origin of one line, counted from 1, of a string that holds another language, such as TOML.
// As with Embedded, only the lines of a `|` block have their own places; any other string gives the holder's.
func Line(holder *tree.Node, hostData []byte, line int) *tree.Origin {
	origin := holder.From().Written()
	lines := bytes.Split([]byte(holder.Str()), newline)
	if origin == nil || line < 1 || line > len(lines) {
		return holder.From()
	}
	text := bytes.TrimLeft(lines[line-1], " \t")
	indent := len(lines[line-1]) - len(text)
	span := tree.Span{Line: int32(line), Column: int32(indent) + 1, Width: int32(utf8.RuneCount(text))}
	relocate := relocation([]byte(holder.Text), Text(hostData), origin.Value)
	return &tree.Origin{File: origin.File, Path: origin.Path, Value: relocate(span)}
}
