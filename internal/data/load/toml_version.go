package load

import (
	"bytes"
	"regexp"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var (
	// tomlToken matches a comment, a string, a bracket, a comma that ends an inline table, or a line end.
	tomlToken = regexp.MustCompile(`#.*|"""(?s:\\.|.)*?"{3,5}|'''(?s:.*?)'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|` +
		`,[ \t]*\}|[][{}\n]`)
	hexEscape = regexp.MustCompile(`^"(?s:\\[^x]|[^\\])*\\x`)
)

// NewerTOML finds the first thing in a valid file that came with TOML 1.1, and describes it. It returns "" for none.
// `\e` is left out, as the parsers of TOML 1.0 took it early.
func NewerTOML(file string, data []byte) (what string, at *tree.Origin) {
	r := newReader(file, Text(data), Spec)
	var open []byte
	for _, match := range tomlToken.FindAllIndex(r.text, -1) {
		switch token := r.text[match[0]:match[1]]; token[0] {
		case '[', '{':
			open = append(open, token[0])
		case ']', '}':
			open = open[:max(len(open)-1, 0)]
		case ',':
			what = "a comma at the end of an inline table"
		case '\n':
			if bytes.HasSuffix(open, []byte("{")) {
				what = "a line break in an inline table"
			}
		case '"':
			if hexEscape.Match(token) {
				what = "the escape `\\x`"
			}
		}
		if what != "" {
			return what, &tree.Origin{File: file, Value: r.span(match[0], match[0]+1)}
		}
	}
	return "", nil
}
