package encode

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// numeric matches, once underscores are gone, whatever YAML 1.1 or 1.2 reads as a number or a time.
var numeric = regexp.MustCompile(`^(?i:[-+]?(\.inf|\.nan|0[box][-+]?[0-9a-f]*|[0-9]*\.?[0-9]*(e[-+]?[0-9]+)?|` +
	`[0-9]+(:[0-5]?[0-9])+(\.[0-9]*)?)|[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([t ].*)?)$`)

func appendString(out []byte, text string, inFlow bool) []byte {
	if fitsPlain(text, inFlow) {
		return append(out, text...)
	}
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r == '\t':
			out = append(out, `\t`...)
		case unicode.IsPrint(r):
			out = utf8.AppendRune(out, r)
		case r <= 0xFFFF:
			out = fmt.Appendf(out, `\u%04X`, r)
		default:
			out = fmt.Appendf(out, `\U%08X`, r)
		}
	}
	return append(out, '"')
}

// fitsPlain reports whether every YAML reader takes the text, without quotes, for that same string.
func fitsPlain(text string, inFlow bool) bool {
	if text == "" || strings.IndexByte(" ?:,[]{}#&*!|>'\"%@`<=~", text[0]) >= 0 ||
		strings.HasPrefix(text, "- ") || strings.HasPrefix(text, "---") || strings.HasPrefix(text, "...") {
		return false
	}
	for i, r := range text {
		switch r {
		case ' ':
			if i+1 == len(text) || text[i+1] == '#' {
				return false
			}
		case ':':
			if inFlow || i+1 == len(text) || text[i+1] == ' ' {
				return false
			}
		case ',', '[', ']', '{', '}', '?':
			if inFlow {
				return false
			}
		default:
			if r < ' ' || r > '~' && !unicode.IsLetter(r) {
				return false
			}
		}
	}
	return !hasOtherType(text)
}

func hasOtherType(text string) bool {
	if first := text[0]; first >= '0' && first <= '9' || first == '-' || first == '+' || first == '.' {
		return numeric.MatchString(strings.ReplaceAll(text, "_", ""))
	}
	if len(text) > len("false") {
		return false
	}
	switch strings.ToLower(text) {
	case "y", "n", "yes", "no", "on", "off", "true", "false", "null":
		return true
	}
	return false
}

// fitsLiteral reports whether a `|` block holds the text exactly, also after an editor has trimmed its lines.
func fitsLiteral(text string) bool {
	if !strings.Contains(text, "\n") || text[0] <= ' ' || !utf8.ValidString(text) || strings.HasSuffix(text, "\n\n") {
		return false
	}
	for line := range strings.SplitSeq(text, "\n") {
		if strings.TrimRight(line, " \t") != line ||
			strings.ContainsFunc(line, func(r rune) bool { return r != '\t' && !unicode.IsPrint(r) }) {
			return false
		}
	}
	return true
}
