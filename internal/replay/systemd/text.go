// Package systemd replays a service's unit, drop-ins and environment files into the command line that it really gets.
//
// It has a parser of its own because each character must keep its place: a flag that has passed through a variable is
// still reported at the line that wrote it. The parsers follow systemd's conf-parser.c, env-file.c and extract-word.c.
package systemd

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// The limits on a file's bytes, and on the characters and words of a command line.
const (
	maxFileSize = 1 << 20
	maxLength   = 1 << 20
	maxWords    = 2048
)

// char is a character with its place.
type char struct {
	r            rune
	file         string
	line, column int32
}

// text is a string whose characters know their places.
type text []char

func read(document source.Document) text {
	var t text
	line, column := int32(1), int32(1)
	for _, r := range string(load.Text(document.Data)) {
		t = append(t, char{r, document.Name, line, column})
		if column++; r == '\n' {
			line, column = line+1, 1
		}
	}
	return t
}

// placed returns a string with every character at one place.
func placed(s string, at char) (t text) {
	for _, r := range s {
		at.r = r
		t = append(t, at)
	}
	return t
}

func (t text) String() string {
	var s strings.Builder
	for _, c := range t {
		s.WriteRune(c.r)
	}
	return s.String()
}

func (t text) index(r rune) int {
	for i, c := range t {
		if c.r == r {
			return i
		}
	}
	return -1
}

// cut returns what stands before and after the first r.
func (t text) cut(r rune) (before, after text, found bool) {
	if i := t.index(r); i >= 0 {
		return t[:i:i], t[i+1:], true
	}
	return t, nil, false
}

func isSpace(r rune) bool { return r < unicode.MaxASCII && unicode.IsSpace(r) }

func (t text) trimmed() text {
	for len(t) > 0 && isSpace(t[0].r) {
		t = t[1:]
	}
	for len(t) > 0 && isSpace(t[len(t)-1].r) {
		t = t[:len(t)-1]
	}
	return t
}

// origin covers the text, or as much of it as stands on its first line.
func (t text) origin(path string) *tree.Origin {
	if len(t) == 0 || t[0].file == "" {
		return tree.Default("kubeadm's drop-in for the kubelet")
	}
	span := tree.Span{Line: t[0].line, Column: t[0].column}
	for _, c := range t {
		if c.file == t[0].file && c.line == span.Line {
			span.Width = max(span.Width, c.column-span.Column+1)
		}
	}
	return &tree.Origin{File: t[0].file, Path: path, Value: span}
}

// word is one word of a line. at is where it starts, which an empty word also has.
type word struct {
	text
	at char
	// strayBackslash is set if a backslash of the word starts no escape, and so was kept.
	strayBackslash bool
}

// unescape reads the escape of C that a text starts with, and returns how many characters it takes, or 0.
func (t text) unescape() (r rune, length int) {
	const longest = len(`\U00000000`)
	written := t[:min(len(t), longest)].String()
	if i := slices.Index([]string{`\s`, `\'`, `\"`}, written[:min(len(written), 2)]); i >= 0 {
		return rune(` '"`[i]), 2
	}
	r, _, rest, err := strconv.UnquoteChar(written, 0)
	if err != nil || r == 0 {
		return 0, 0
	}
	return r, len(written) - len(rest)
}

// words splits at spaces, and removes quotes and backslashes. closed is false if a quote stays open.
// A unit's own lines have the escapes of C; in a variable's value, a backslash only protects the next character.
func (t text) words(cEscapes bool) (words []word, closed bool) {
	var quote rune
	inWord := false
	for i := 0; i < len(t); i++ {
		c := t[i]
		if quote == 0 && isSpace(c.r) {
			inWord = false
			continue
		}
		if !inWord {
			inWord, words = true, append(words, word{at: c})
		}
		last := &words[len(words)-1]
		switch {
		case c.r == quote:
			quote = 0
			continue
		case quote == 0 && (c.r == '"' || c.r == '\''):
			quote = c.r
			continue
		case c.r != '\\':
		case !cEscapes:
			i = min(i+1, len(t)-1)
			c = t[i]
		default:
			if r, length := t[i:].unescape(); length > 0 {
				c.r, i = r, i+length-1
			} else if last.strayBackslash = true; i+1 < len(t) {
				i++
				last.text, c = append(last.text, c), t[i]
			}
		}
		last.text = append(last.text, c)
	}
	return words, quote == 0
}

// specifiers are the letters that may follow a %.
const specifiers = "aAbBcCdDEfgGhHiIjJlLmMnNopPqrRsStTuUvVwWyY"

// resolved replaces a unit's specifiers, whose values only the machine knows. bad is one that systemd does not have.
func (t text) resolved() (result, bad text) {
	for i := 0; i < len(t); i++ {
		if t[i].r != '%' || i+1 == len(t) {
			result = append(result, t[i])
			continue
		}
		switch next := t[i+1].r; {
		case strings.ContainsRune(specifiers, next):
			result = append(result, placed(load.Hole, t[i])...)
			i++
		case next < unicode.MaxASCII && (unicode.IsLetter(next) || unicode.IsDigit(next)):
			return nil, t[i : i+2]
		case next == '%':
			i++
			fallthrough
		default:
			result = append(result, t[i])
		}
	}
	return result, nil
}
