package load

import (
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// failure is why and where the YAML parser stopped.
type failure struct {
	problem string
	// at is the offset that it could not get past, and from the start of what it was reading.
	at, from int
}

var errorPrefix = regexp.MustCompile(`^yaml: (line \d+: )?`)

// failureOf reads the parser's marks, which it does not export. Its error text has no column, and names the
// line on which the enclosing map starts, often less one. TestMistakes fails if a release moves these fields.
func (r *reader) failureOf(decoder *yaml.Decoder, err error) failure {
	offset := func(path ...string) int {
		number := func(name string) int {
			value := reflect.ValueOf(decoder)
			for _, field := range append(path[:len(path):len(path)], name) {
				if value = reflect.Indirect(value); value.Kind() != reflect.Struct {
					return 0
				}
				value = value.FieldByName(field)
			}
			if !value.CanInt() {
				return 0
			}
			return int(value.Int())
		}
		if at := r.offset(mark{number("line"), number("column")}); at < len(r.text) {
			return at
		}
		return r.end()
	}
	f := failure{problem: errorPrefix.ReplaceAllString(err.Error(), "")}
	f.from, f.at = offset("parser", "parser", "context_mark"), offset("parser", "parser", "problem_mark")
	if strings.HasPrefix(f.problem, "unknown anchor") {
		f.at = offset("parser", "event", "start_mark")
	}
	if f.problem == "could not find expected ':'" {
		f.at = f.from
	}
	return f
}

// A longer line was written by a program. Searching it for a typing mistake would take seconds.
const longestStudiedLine = 64 << 10

// explain reports a failure by its cause, which often lies above the place where the parser stopped.
func (r *reader) explain(f failure) {
	if strings.HasPrefix(f.problem, "exceeded max depth") {
		r.failAt(f.at, tooDeep())
		return
	}
	if len(r.lineAt(f.at).text) > longestStudiedLine {
		if !r.blameJSON() {
			r.failAt(f.at, r.reword(f))
		}
		return
	}
	if r.blameQuote(f) {
		return
	}
	suspects := []line{r.lineAt(f.at)}
	if above, ok := r.codeBefore(suspects[0]); ok && f.at <= r.keyEnd(suspects[0]) {
		suspects = []line{above, suspects[0]}
	}
	for _, l := range suspects {
		if r.blameCharacter(l) || r.blameTemplate(l) {
			return
		}
	}
	if !r.blameJSON() && !r.blameTab(f) && !r.blameBracket(f) && !r.blameColon(f) {
		r.failAt(f.at, r.reword(f))
	}
}

func (r *reader) failAt(offset int, d diag.Diagnostic) {
	_, size := utf8.DecodeRune(r.text[offset:])
	r.fail(d, r.span(offset, offset+size))
}

func (r *reader) reword(f failure) diag.Diagnostic {
	char, _ := utf8.DecodeRune(r.text[f.at:])
	l := r.lineAt(f.at)
	syntax := func(message, help string) diag.Diagnostic {
		return r.syntaxf("%s", message).Helpf("%s", help)
	}
	switch is := func(part string) bool { return strings.Contains(f.problem, part) }; {
	case is("unknown anchor"):
		return syntax("this alias names no anchor above it",
			"mark the value with `&name` first, or put text that starts with `*` in quotes")
	case is("alphabetic or numeric"):
		return syntax("`*` starts an alias and `&` an anchor, and this is no name for one",
			"put text that starts with `*` or `&` in quotes")
	case is("escape") || is("hexdecimal"):
		return syntax("between double quotes a backslash starts an escape, and this is not one",
			"double the backslash, or use single quotes")
	case is("cannot start any token") || is("mapping keys") || is("node content") && f.at < r.end():
		quoted := strings.ReplaceAll("`"+string(char)+"`", "```", "a backtick")
		return syntax("a value without quotes cannot start with "+quoted, "put the value in quotes")
	case is("comment or line break") && r.text[f.from] != '%':
		return syntax("`|` and `>` start a block of text, which begins on the next line",
			"move the text down, or put the value in quotes")
	case is("mapping values"):
		return syntax("a key cannot start here", "put a value that holds `: ` in quotes")
	case is("block sequence entries"):
		return syntax("a list item cannot start here",
			"put each `- item` on a line of its own, or put the value in quotes")
	case is("directive") || is("incompatible YAML"):
		return syntax("this `%` directive is not supported", "remove the line")
	case f.at == l.first() && (is("expected key") || is("'-' indicator") || is("<document start>")):
		return syntax("this line does not line up with the list or map above it",
			"indent it like the keys or items that it belongs with")
	case is("expected key") || is("'-' indicator") || is("<document start>"):
		return syntax("more text follows the end of the value",
			"put the whole value in one pair of quotes, or remove the rest")
	}
	return syntax("this is not valid YAML: "+f.problem, "if it is meant as text, put it in quotes")
}
