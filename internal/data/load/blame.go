package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"
)

// Each blame method looks for one cause of a syntax error. If it finds it, it reports it and returns true.

var keyEndPattern = regexp.MustCompile(`:([ \t]|$)`)

// keyEnd returns the offset of the colon that ends a line's first key, or of the line's end.
func (r *reader) keyEnd(l line) int {
	if match := keyEndPattern.FindIndex(l.code()); match != nil {
		return l.start + match[0]
	}
	return l.start + len(l.text)
}

// blameQuote finds a quote that is never closed, or is closed only by one that opens a later value.
func (r *reader) blameQuote(f failure) bool {
	unclosed := r.syntaxf("this quote is never closed").Helpf("end the text with the same straight quote")
	opening := -1
	if f.problem == "found unexpected end of stream" || f.problem == "found unexpected document indicator" {
		opening = f.from
	}
	// After a missing quote, the parser takes each opening quote for a closing one, and the reverse.
	l := r.lineAt(f.at)
	if opening >= 0 {
		l = r.lineAt(opening)
	}
	for _, quote := range []byte(`"'`) {
		above := bytes.LastIndexByte(r.text[:l.start], quote)
		if above < 0 || bytes.IndexByte(r.text[l.start:f.at], quote) < 0 {
			continue
		}
		if start := r.lineAt(above).unclosedQuote(); start >= 0 && r.text[start] == quote {
			opening = start
		}
	}
	if opening < 0 {
		return false
	}
	if i := bytes.LastIndexFunc(r.lineAt(opening).text, isSmartQuote); i >= 0 && r.lineAt(opening).start+i > opening {
		opening = r.lineAt(opening).start + i
		char, _ := utf8.DecodeRune(r.text[opening:])
		unclosed = describeSuspect(char)
	}
	r.failAt(opening, unclosed)
	return true
}

var openingQuotePattern = regexp.MustCompile(`(?:^|[:,-][ \t]|[\[{,])[ \t]*["']`)

// unclosedQuote returns the offset of a quote that starts a value and does not end on this line, or -1.
func (l line) unclosedQuote() int {
	code := l.code()
	for _, match := range openingQuotePattern.FindAllIndex(code, -1) {
		if _, closed := quotedLength(code[match[1]-1:]); !closed {
			return l.start + match[1] - 1
		}
	}
	return -1
}

// blameCharacter finds a look-alike that stands where a space or a quote was meant.
func (r *reader) blameCharacter(l line) bool {
	before := ' '
	for i, char := range string(l.code()) {
		atStart := len(bytes.Trim(l.text[:min(i, 200)], " \t")) == 0
		switch {
		case isInvisible(char) && strings.ContainsRune(" \t:-,[]{}\"'", before),
			isSmartQuote(char) && (atStart || startsValue(l.text[:i])):
			r.failAt(l.start+i, describeSuspect(char))
			return true
		}
		before = char
	}
	return false
}

func startsValue(before []byte) bool {
	before = bytes.TrimRight(before, " \t")
	return len(before) == 0 || strings.IndexByte(":-,[{", before[len(before)-1]) >= 0
}

// blameTemplate finds a placeholder whose braces YAML takes for a map's.
func (r *reader) blameTemplate(l line) bool {
	code := l.code()
	match := placeholderPattern.FindIndex(code)
	if match == nil {
		return false
	}
	before := code[:match[0]]
	opensMap := code[match[0]] == '{' && startsValue(before)
	alone := len(bytes.TrimSpace(code)) == match[1]-match[0]
	if !opensMap && !alone && depthOf(r.text[:l.start+match[0]]) <= 0 {
		return false
	}
	placeholder := shorten(string(code[match[0]:match[1]]))
	r.fail(r.syntaxf("`%s` is a placeholder that was never filled in", placeholder).
		Helpf("write the value itself, or fill in the template first; to keep it as text, put the value in quotes"),
		r.span(l.start+match[0], l.start+match[1]))
	return true
}

// depthOf counts the brackets that a text leaves open, outside quotes and comments.
func depthOf(text []byte) int {
	depth := 0
	for text := range bytes.SplitSeq(text, newline) {
		for _, c := range (line{text: text}).code() {
			switch c {
			case '[', '{':
				depth++
			case ']', '}':
				depth--
			}
		}
	}
	return depth
}

// blameJSON lets the stricter parser place a mistake in a .json file.
func (r *reader) blameJSON() bool {
	if !strings.EqualFold(filepath.Ext(r.file), ".json") || r.root != "" {
		return false
	}
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(r.text, new(json.RawMessage)), &syntax) {
		return false
	}
	at := max(min(int(syntax.Offset), r.end())-1, 0)
	char, _ := utf8.DecodeRune(r.text[at:])
	d := r.syntaxf("JSON does not allow %q here", char).
		Helpf("look for a missing or extra comma, quote or bracket just before")
	switch message := syntax.Error(); {
	case strings.Contains(message, "unexpected end"):
		d = r.syntaxf("the JSON ends before its brackets are closed").Helpf("add the missing `}` or `]`")
	case strings.Contains(message, "escape"):
		d = d.Helpf("write a backslash as `\\\\`")
	case char == '/':
		d = d.Helpf("JSON has no comments; remove this one, or use YAML")
	}
	r.failAt(at, d)
	return true
}

func (r *reader) blameTab(f failure) bool {
	l := r.lineAt(f.at)
	tab := bytes.IndexByte(r.text[l.start:l.first()], '\t')
	switch {
	case tab >= 0 && !strings.Contains(f.problem, "','") && (f.at <= r.keyEnd(l) || strings.Contains(f.problem, "tab")):
		r.failAt(l.start+tab, r.syntaxf("this line is indented with a tab, which YAML does not allow").
			Helpf("indent with spaces"))
	case f.at < len(r.text) && r.text[f.at] == '\t':
		r.failAt(f.at, r.syntaxf("YAML does not allow a tab here").
			Helpf("replace it with a space").Replace(" "))
	default:
		return false
	}
	return true
}

func (r *reader) blameBracket(f failure) bool {
	from := f.from
	switch {
	case f.problem == "did not find expected node content" && depthOf(r.text[:f.at]) > 0:
		from = bytes.LastIndexAny(r.text[:f.at], "[{")
	case !strings.HasPrefix(f.problem, "did not find expected ','"):
		return false
	}
	if from < 0 || from == len(r.text) || r.text[from] != '[' && r.text[from] != '{' {
		return false
	}
	closing := map[byte]byte{'[': ']', '{': '}'}[r.text[from]]
	if depthOf(r.text[from:]) > 0 {
		r.failAt(from, r.syntaxf("this `%c` is never closed", r.text[from]).
			Helpf("add `%c` after its last entry", closing))
	} else {
		r.failAt(f.at, r.syntaxf("the `%c` of line %d needs a value, a comma or `%c` here",
			r.text[from], r.relocate(r.span(from, from)).Line, closing).
			Helpf("put one comma between entries, and quotes around text that holds any of `,[]{}?`"))
	}
	return true
}

// blameColon finds a line that is not of the form `key: value`. A plain scalar may span several lines, so the
// parser stops only on a later one.
func (r *reader) blameColon(f failure) bool {
	l := r.lineAt(f.at)
	switch f.problem {
	case "could not find expected ':'":
	case "mapping values are not allowed in this context":
		if f.at > r.keyEnd(l) {
			r.failAt(f.at, r.syntaxf("a value without quotes cannot hold `: ` or end in `:`").
				Helpf("put the value in quotes, or move the second key to a line of its own"))
			return true
		}
		above, ok := r.codeBefore(l)
		if !ok || keyEndPattern.Match(above.code()) {
			r.failAt(l.first(), r.syntaxf("this key is indented under a line that already has a value").
				Helpf("line it up with the key above, or remove that key's value"))
			return true
		}
		l = above
	default:
		return false
	}
	code := string(bytes.TrimSpace(l.code()))
	written := shorten(string(r.text[l.first() : l.first()+len(code)]))
	d := r.syntaxf("`%s` is not of the form `key: value`", written).
		Helpf("add a colon after the key, or `#` before a comment")
	switch {
	case strings.HasPrefix(code, "//"):
		d = d.Helpf("start a comment with `#`")
	case strings.Contains(code, ":"):
		d = d.Helpf("add a space after the colon")
	case strings.HasPrefix(code, "-") && !strings.HasPrefix(code, "- "):
		d = d.Helpf("add a space after the dash of a list item")
	}
	r.fail(d, r.span(l.first(), l.first()+len(code)))
	return true
}
