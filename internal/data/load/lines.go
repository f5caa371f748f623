package load

import (
	"bytes"
	"sort"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// lines converts between byte offsets, places as an editor shows them, and the YAML parser's marks.
// It moves on from the last place asked for, or from a checkpoint, so that one long line costs no more than many.
type lines struct {
	text        []byte
	cursor      place
	checkpoints []place
}

const checkpointBytes = 256

// place counts everything from 0.
type place struct {
	offset       int
	line, column int32
	mark         mark
}

// mark is a place as the YAML parser counts it: U+0085, U+2028 and U+2029 end a line too.
type mark struct {
	line, column int
}

func (m mark) before(other mark) bool {
	return m.line < other.line || m.line == other.line && m.column < other.column
}

func (l *lines) step() {
	c := &l.cursor
	if c.offset >= len(l.checkpoints)*checkpointBytes {
		l.checkpoints = append(l.checkpoints, *c)
	}
	char, size := rune(l.text[c.offset]), 1
	if char >= utf8.RuneSelf {
		char, size = utf8.DecodeRune(l.text[c.offset:])
	}
	c.offset += size
	c.column++
	c.mark.column++
	switch char {
	case '\n':
		c.line, c.column = c.line+1, 0
		fallthrough
	case 0x85, 0x2028, 0x2029:
		c.mark = mark{line: c.mark.line + 1}
	}
}

// jump moves to the last checkpoint that is not past a target, unless the cursor is nearer.
func (l *lines) jump(past func(place) bool) {
	next := l.cursor.offset/checkpointBytes + 1
	if !past(l.cursor) && (next >= len(l.checkpoints) || past(l.checkpoints[next])) {
		return
	}
	l.cursor = place{}
	if i := sort.Search(len(l.checkpoints), func(i int) bool { return past(l.checkpoints[i]) }); i > 0 {
		l.cursor = l.checkpoints[i-1]
	}
}

// offset returns the byte that a mark stands at.
func (l *lines) offset(m mark) int {
	l.jump(func(p place) bool { return m.before(p.mark) })
	for l.cursor.offset < len(l.text) && l.cursor.mark.before(m) {
		l.step()
	}
	return l.cursor.offset
}

func (l *lines) seek(offset int) place {
	l.jump(func(p place) bool { return offset < p.offset })
	for l.cursor.offset < min(offset, len(l.text)) {
		l.step()
	}
	return l.cursor
}

// span returns the place of the bytes from start to end, as far as they are on one line.
func (l *lines) span(start, end int) tree.Span {
	at := l.seek(start)
	covered, _, _ := bytes.Cut(l.text[at.offset:min(max(end, at.offset), len(l.text))], newline)
	return tree.Span{Line: at.line + 1, Column: at.column + 1, Width: int32(utf8.RuneCount(covered))}
}

// end returns the offset just past the last character that shows: the place for what the text lacks.
func (l *lines) end() int { return len(bytes.TrimRight(l.text, " \t\n")) }

// line is one line of the text, without its end.
type line struct {
	start int
	text  []byte
}

func (l *lines) lineAt(offset int) line {
	start := bytes.LastIndexByte(l.text[:offset], '\n') + 1
	text, _, _ := bytes.Cut(l.text[start:], newline)
	return line{start, text}
}

// codeBefore returns the nearest line above that holds more than a comment.
func (l *lines) codeBefore(below line) (line, bool) {
	for below.start > 0 {
		if below = l.lineAt(below.start - 1); len(below.code()) > 0 {
			return below, true
		}
	}
	return line{}, false
}

// first returns the offset of what follows the indentation.
func (l line) first() int { return l.start + len(l.text) - len(bytes.TrimLeft(l.text, " \t")) }

// code returns the line up to its comment, with the inside of quotes blanked out. It judges by this line alone.
func (l line) code() []byte {
	code := bytes.Clone(l.text)
	for i := 0; i < len(code); i++ {
		switch c := code[i]; {
		case c == '#' && (i == 0 || code[i-1] == ' ' || code[i-1] == '\t'):
			code = code[:i]
		case (c == '"' || c == '\'') && (i == 0 || bytes.IndexByte([]byte(" \t[{,:"), code[i-1]) >= 0):
			length, closed := quotedLength(code[i:])
			if !closed {
				return bytes.TrimRight(code, " \t")
			}
			for j := i + 1; j < i+length-1; j++ {
				code[j] = '_'
			}
			i += length - 1
		}
	}
	return bytes.TrimRight(code, " \t")
}

// quotedLength measures the quoted scalar that text starts with.
func quotedLength(text []byte) (length int, closed bool) {
	quote := text[0]
	for i := 1; i < len(text); i++ {
		switch {
		case quote == '"' && text[i] == '\\', quote == '\'' && bytes.HasPrefix(text[i:], []byte("''")):
			i++
		case text[i] == quote:
			return i + 1, true
		}
	}
	return len(text), false
}
