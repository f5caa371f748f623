package render

import (
	"regexp"
	"strings"
)

// Each template is made to call the sandbox at its start, and wherever it can repeat itself. So most endless loops end
// at once, and a finding can name the template that a worker was stopped in.
const (
	enterFunction = "nodecfgEnter"
	stepFunction  = "nodecfgStep"
	textFunction  = "nodecfgText"
)

// actionToken matches a comment, a quoted text, the end of an action, a word, or any other character.
var actionToken = regexp.MustCompile(`^(?s:/\*.*?\*/|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`" +
	`|\s+-\}\}|\}\}|[\pL\pN_.$]+|\s+|.)`)

// emptyBody matches a definition with nothing in it. That overrides no other definition, and must stay empty.
var emptyBody = regexp.MustCompile(`^(\s|\{\{(- )?/\*([^*]|\*+[^*/])*\*+/( -)?\}\})*\{\{-?\s*end\s*-?\}\}`)

// guard adds a step to the body of each loop and named template, and has the text that `tpl` gets guarded in turn.
// It changes neither the output nor any line number.
func guard(template string) string {
	var out strings.Builder
	for {
		text, rest, found := strings.Cut(template, "{{")
		out.WriteString(text)
		if !found {
			return out.String()
		}
		out.WriteString("{{")
		// Most actions need nothing, and plainly end at the first braces.
		if action, after, closed := strings.Cut(rest, "}}"); closed && isPlain(action) {
			out.WriteString(action + "}}")
			template = after
			continue
		}
		template = guardAction(&out, rest)
	}
}

func isPlain(action string) bool {
	for _, mark := range []string{"range", "define", "block", "tpl", "/*", "`", "'", `\`} {
		if strings.Contains(action, mark) {
			return false
		}
	}
	return strings.Count(action, `"`)%2 == 0
}

// guardAction copies one action from after its opening braces, and returns what follows it.
func guardAction(out *strings.Builder, rest string) string {
	var loops, defines, afterTpl bool
	var depth int
	var open []int // the depth of each argument of `tpl` that is being wrapped
	for rest != "" {
		token := actionToken.FindString(rest)
		rest = rest[len(token):]
		blank := strings.TrimSpace(token) == ""
		ends := strings.TrimSpace(token) == "-}}" || token == "}}"
		boundary := blank || ends || token == ")" || token == "|"
		if last := len(open) - 1; last >= 0 && open[last] == depth && boundary {
			out.WriteByte(')')
			open = open[:last]
		}
		if afterTpl && !boundary {
			out.WriteString("(" + textFunction + " ")
			open = append(open, depth)
		}
		out.WriteString(token)
		afterTpl = token == "tpl" || afterTpl && blank
		switch {
		case ends && (loops || defines && !emptyBody.MatchString(rest)):
			out.WriteString("{{" + stepFunction + " " + strings.TrimSpace(token))
			return rest
		case ends:
			return rest
		case token == "(":
			depth++
		case token == ")":
			depth--
		case token == "range":
			loops = true
		case token == "define" || token == "block":
			defines = true
		}
	}
	return ""
}
