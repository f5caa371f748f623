package embedded

import (
	"bytes"
	"regexp"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/load"
)

// text is a string whose every byte knows its place in the outer file. Cutting and joining keep the places,
// so containers nest with no further bookkeeping.
type text struct {
	data []byte
	from []place
}

// place is an offset in the outer file, and says how a byte relates to what stands there.
type place struct {
	offset int32
	how    relation
}

type relation uint8

// The relations, from the most direct to the least. The zero value is text that stands there as it is.
const (
	// quoted stands there inside quotes, where some characters would need an escape.
	quoted relation = iota + 1
	// added stands nowhere; the offset is that of its neighbour.
	added
	// unknown is part of a [load.Hole]; the offset is that of the placeholder.
	unknown
)

func wholeFile(data []byte) text {
	t := text{data, make([]place, len(data))}
	for i := range t.from {
		t.from[i].offset = int32(i)
	}
	return t
}

func (t text) cut(start, end int) text { return text{t.data[start:end:end], t.from[start:end:end]} }

// at returns the place of a byte. Past the end, it is that of the last byte.
func (t text) at(i int) place {
	if len(t.from) == 0 {
		return place{}
	}
	return t.from[min(i, len(t.from)-1)]
}

func (t *text) append(more text) {
	t.data, t.from = append(t.data, more.data...), append(t.from, more.from...)
}

func (t *text) write(s string, near place, how relation) {
	t.data = append(t.data, s...)
	for range len(s) {
		t.from = append(t.from, place{near.offset, how})
	}
}

// add appends characters that the outer file does not have.
func (t *text) add(s string, near place) { t.write(s, near, added) }

// hole appends an unknown value.
func (t *text) hole(at place) { t.write(load.Hole, at, unknown) }

// inQuotes returns a copy that is known to stand inside quotes.
func (t text) inQuotes() text {
	from := slices.Clone(t.from)
	for i := range from {
		from[i].how = max(from[i].how, quoted)
	}
	return text{t.data, from}
}

func (t text) has(word string) bool { return bytes.Contains(t.data, []byte(word)) }

// lines returns the lines, each with its line end.
func (t text) lines() (lines []text) {
	start := 0
	for line := range bytes.Lines(t.data) {
		lines = append(lines, t.cut(start, start+len(line)))
		start += len(line)
	}
	return lines
}

// head is as much of a text as tells its kind.
func (t text) head() []byte { return t.data[:min(len(t.data), 4000)] }

func (t text) trimmed() []byte { return bytes.TrimSpace(t.data) }

// indent counts the spaces and tabs at the start.
func (t text) indent() int { return len(t.data) - len(bytes.TrimLeft(t.data, " \t")) }

// isCode reports whether a line is neither blank nor a comment.
func (t text) isCode() bool { return len(t.trimmed()) > 0 && t.trimmed()[0] != '#' }

// dedented removes the indentation that all lines share.
func (t text) dedented() (out text) {
	lines, common := t.lines(), len(t.data)
	for _, line := range lines {
		if line.isCode() {
			common = min(common, line.indent())
		}
	}
	for _, line := range lines {
		out.append(line.cut(min(common, line.indent()), len(line.data)))
	}
	return out
}

// finder is a regular expression, or a [scanner].
type finder interface {
	FindAllIndex(data []byte, most int) [][]int
}

// scanner is a regular expression that is tried only where one of a few bytes stands, and on a short stretch.
// On a large file that is a hundred times faster.
type scanner struct {
	firstBytes string
	pattern    *regexp.Regexp
}

func newScanner(firstBytes, pattern string) scanner {
	return scanner{firstBytes, regexp.MustCompile(`\A(?:` + pattern + `)`)}
}

// FindAllIndex implements finder.
func (s scanner) FindAllIndex(data []byte, most int) (matches [][]int) {
	const longest = 500
	for at := 0; len(matches) != most; {
		next := bytes.IndexAny(data[at:], s.firstBytes)
		if next < 0 {
			break
		}
		at += next
		length := len(s.pattern.Find(data[at:min(at+longest, len(data))]))
		if length > 0 {
			matches = append(matches, []int{at, at + length})
		}
		at += max(length, 1)
	}
	return matches
}

// replace passes each match of a pattern to with, which appends what takes its place.
func (t text) replace(pattern finder, with func(out *text, match text)) (out text) {
	done, matches := 0, pattern.FindAllIndex(t.data, -1)
	if matches == nil {
		return t.cut(0, len(t.data))
	}
	for _, match := range matches {
		out.append(t.cut(done, match[0]))
		with(&out, t.cut(match[0], match[1]))
		done = match[1]
	}
	out.append(t.cut(done, len(t.data)))
	return out
}
