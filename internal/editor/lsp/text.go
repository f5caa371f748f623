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

// text converts between the compiler's places, which count code points from 1 and pass over a byte order mark,
// and the protocol's, which count UTF-16 units from 0.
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

// span returns the range of a finding. One with no width takes the rest of its line, so that it shows.
func (t *text) span(line, column, width int) protocol.Range {
	index := min(max(line, 1), len(t.starts)) - 1
	content := t.line(index)
	start := 0
	if index == 0 {
		start = len(content) - len(bytes.TrimLeft(content, byteOrderMark))
	}
	start, end := advance(content, start, column-1), len(content)
	if width > 0 {
		end = advance(content, start, width)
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

func (t *text) between(line, start, end int) protocol.Range {
	position := func(offset int) protocol.Position {
		units := 0
		for _, r := range string(t.line(line)[:offset]) {
			units += utf16.RuneLen(r)
		}
		return protocol.Position{Line: protocol.UInteger(line), Character: protocol.UInteger(units)}
	}
	return protocol.Range{Start: position(start), End: position(end)}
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

// offset returns the byte at a position. One beyond its line, or beyond the text, stands for the end of that.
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

// cut returns the text before, in and after a range.
func (t *text) cut(place protocol.Range) (before, inside, after []byte) {
	start := t.offset(place.Start)
	end := max(start, t.offset(place.End))
	return t.data[:start], t.data[start:end], t.data[end:]
}

func (t *text) replace(place protocol.Range, with string) []byte {
	before, _, after := t.cut(place)
	return slices.Concat(before, []byte(with), after)
}

func compare(a, b protocol.Position) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Character, b.Character))
}
