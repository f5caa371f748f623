package report

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// A line of more than window characters is cut to that many, starting lead characters before the finding.
const (
	window = 120
	lead   = 40
)

// excerpt is a source line as it is printed. indent and carets count the terminal cells before and under the finding.
type excerpt struct {
	text           string
	indent, carets int
}

func newExcerpt(line []rune, column, length int) excerpt {
	var e excerpt
	var text strings.Builder
	start, skipped := max(column-1, 0), 0
	if characters := len(line); characters > window && start+min(length, lead) >= window {
		skipped = min(start, characters) - lead
		text.WriteString("…")
		e.indent++
	}
	for i := skipped; i < len(line); i++ {
		if i == skipped+window {
			text.WriteString("…")
			break
		}
		shown, cells := glyph(line[i])
		text.WriteString(shown)
		switch {
		case i < start:
			e.indent += cells
		case i < start+max(length, 1):
			e.carets += cells
		}
	}
	e.text, e.carets = text.String(), max(e.carets, 1)
	return e
}

// glyph returns how a character is shown, and how many cells that takes. Whatever a terminal would hide
// or act on is spelt out.
func glyph(char rune) (shown string, cells int) {
	switch {
	case char == '\t':
		return "    ", 4
	case !unicode.IsGraphic(char):
		shown = fmt.Sprintf("<%U>", char)
		return shown, len(shown)
	case unicode.In(char, unicode.Mn, unicode.Me):
		return string(char), 0
	}
	if kind := width.LookupRune(char).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return string(char), 2
	}
	return string(char), 1
}

// printable spells out line breaks and control characters, so that a text cannot send commands to the terminal.
func printable(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, func(char rune) bool { return !unicode.IsGraphic(char) }) {
		return text
	}
	var out strings.Builder
	for _, char := range text {
		shown, _ := glyph(char)
		if char == '\n' {
			shown = `\n`
		}
		out.WriteString(shown)
	}
	return out.String()
}
