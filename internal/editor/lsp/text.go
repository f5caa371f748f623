package lsp

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	protocol "github.com/tliron/glsp/protocol_3_16"
)

// text converts the compiler's positions to the protocol's. The compiler counts code points from 1 and skips a byte
// order mark; the protocol counts UTF-16 units from 0.
type text struct {
	data []byte
	// starts holds the offset of each line.
	starts []int
}

const byteOrderMark = "\uFEFF"

func newText(data []byte) *text {
	t := &text{data: data, starts: []int{0}}
	for i, b := range data {
		if b == '\n' || b == '\r' && !bytes.HasPrefix(data[i+1:], []byte("\n")) {
			t.starts = append(t.starts, i+1)
		}
	}
	return t
}

// line returns a line without its ending.
func (t *text) line(index int) []byte {
	end := len(t.data)
	if index+1 < len(t.starts) {
		end = t.starts[index+1]
	}
	return bytes.TrimRight(t.data[t.starts[index]:end], "\r\n")
}

// lineEnd returns the ending of the first line, or LF if that has none.
func (t *text) lineEnd() string {
	if len(t.starts) == 1 {
		return "\n"
	}
	return string(t.data[len(t.line(0)):t.starts[1]])
}

// locate returns the index of the line that holds one of the compiler's positions, and the offset in that line.
func (t *text) locate(line, column int) (index, offset int) {
	index = min(max(line, 1), len(t.starts)) - 1
	content := t.line(index)
	if index == 0 {
		offset = len(content) - len(bytes.TrimLeft(content, byteOrderMark))
	}
	return index, advance(content, offset, column-1)
}

// position converts one of the compiler's positions.
func (t *text) position(line, column int) protocol.Position {
	return t.positionAt(t.locate(line, column))
}

// span returns the range of a finding. A finding with no width gets the rest of its line, so that it is visible.
func (t *text) span(line, column, width int) protocol.Range {
	index, start := t.locate(line, column)
	end := len(t.line(index))
	if width > 0 {
		end = advance(t.line(index), start, width)
	}
	return t.between(index, start, end)
}

// advance returns the offset that lies some code points further on in a line.
func advance(line []byte, offset, count int) int {
	for ; count > 0 && offset < len(line); count-- {
		_, size := utf8.DecodeRune(line[offset:])
		offset += size
	}
	return offset
}

func (t *text) positionAt(index, offset int) protocol.Position {
	units := 0
	for _, r := range string(t.line(index)[:offset]) {
		units += utf16.RuneLen(r)
	}
	return protocol.Position{Line: protocol.UInteger(index), Character: protocol.UInteger(units)}
}

// positionOf converts a byte offset.
func (t *text) positionOf(offset int) protocol.Position {
	next, _ := slices.BinarySearch(t.starts, offset+1)
	return t.positionAt(next-1, min(offset-t.starts[next-1], len(t.line(next-1))))
}

func (t *text) between(index, start, end int) protocol.Range {
	return protocol.Range{Start: t.positionAt(index, start), End: t.positionAt(index, end)}
}

// find returns the first range, outside a comment, that holds a path. Without one, it returns the first line.
func (t *text) find(path string) (place protocol.Range, found bool) {
	pattern := regexp.MustCompile(`^[^#]*?[\s"'\[,](?:\./)?(` + regexp.QuoteMeta(path) + `)/?(?:$|[\s"'\],}])`)
	for index := range t.starts {
		if match := pattern.FindSubmatchIndex(t.line(index)); match != nil {
			return t.between(index, match[2], match[3]), true
		}
	}
	return t.span(1, 1, 0), false
}

// offset returns the byte offset of a position. A position past the end of its line, or of the text, means that end.
func (t *text) offset(position protocol.Position) int {
	if int(position.Line) >= len(t.starts) {
		return len(t.data)
	}
	start, content, units := t.starts[position.Line], t.line(int(position.Line)), 0
	for i, r := range string(content) {
		if units >= int(position.Character) {
			return start + i
		}
		units += utf16.RuneLen(r)
	}
	return start + len(content)
}

// replace returns a copy of the text with a range replaced.
func (t *text) replace(place protocol.Range, with string) []byte {
	start := t.offset(place.Start)
	end := max(start, t.offset(place.End))
	return slices.Concat(t.data[:start], []byte(with), t.data[end:])
}

func compare(a, b protocol.Position) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Character, b.Character))
}
