package fix

import (
	"bytes"
	"cmp"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// position counts as a finding does: from 1, in code points, and not counting a byte order mark.
type position struct{ line, column int }

func startOf(edit diag.Edit) position { return position{edit.Line, edit.Column} }
func endOf(edit diag.Edit) position   { return position{edit.EndLine, edit.EndColumn} }

func (p position) compare(other position) int {
	return cmp.Or(cmp.Compare(p.line, other.line), cmp.Compare(p.column, other.column))
}

// cursor finds the byte offsets of positions in UTF-8 text. It only moves forward, so sorted positions take one pass
// even in a file that is one long line.
type cursor struct {
	position
	text   []byte
	offset int
}

func newCursor(text []byte) cursor {
	return cursor{position{1, 1}, text, len(text) - len(bytes.TrimLeft(text, "\uFEFF"))}
}

// seek moves to a position. It reports false if the text has no such position, or the cursor has passed it.
func (c *cursor) seek(target position) bool {
	for c.offset < len(c.text) && c.compare(target) < 0 {
		c.step()
	}
	return c.position == target
}

// advance moves to an offset, and returns its position.
func (c *cursor) advance(offset int) position {
	for c.offset < min(offset, len(c.text)) {
		c.step()
	}
	return c.position
}

func (c *cursor) step() {
	rest := c.text[c.offset:]
	if end := lineEnd(rest); end != nil {
		c.offset += len(end)
		c.position = position{c.line + 1, 1}
		return
	}
	_, size := utf8.DecodeRune(rest)
	c.offset += size
	c.column++
}

// lineEnd returns the CRLF, LF or CR that a text starts with, or nil. The text must not be empty.
func lineEnd(text []byte) []byte {
	switch {
	case bytes.HasPrefix(text, []byte("\r\n")):
		return text[:2]
	case text[0] == '\n' || text[0] == '\r':
		return text[:1]
	}
	return nil
}
