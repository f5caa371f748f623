package constraint

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/errors"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var (
	conflict      = regexp.MustCompile(`^conflicting values (.*?) and (.*?)(?: \(mismatched types .*)?$`)
	bound         = regexp.MustCompile(`^invalid value .*? \((?:out of bound|does not satisfy) (.*)\)`)
	concrete      = regexp.MustCompile(`^(true|false|null|-?[\d.]+|"[^"]*")$`)
	closed        = regexp.MustCompile(`^field not allowed`)
	numberAndText = regexp.MustCompile(
		`\(mismatched types (string and (int|float|number)|(int|float|number) and string)\)`)

	// phrases put a bound, a type or a validator into words. The first match counts.
	phrases = []struct {
		pattern *regexp.Regexp
		words   string
	}{
		{regexp.MustCompile(`^<=(.+)`), "be at most $"},
		{regexp.MustCompile(`^>=(.+)`), "be at least $"},
		{regexp.MustCompile(`^<(.+)`), "be below $"},
		{regexp.MustCompile(`^>(.+)`), "be above $"},
		{regexp.MustCompile(`^!=(.+)`), "differ from $"},
		{regexp.MustCompile(`^=~(.+)`), "match the pattern $"},
		{regexp.MustCompile(`^!~(.+)`), "not match the pattern $"},
		{regexp.MustCompile(`^(?:list\.MinItems|struct\.MinFields)\((1)\)`), "not be empty"},
		{regexp.MustCompile(`^(?:list\.MinItems|struct\.MinFields)\((\d+)\)`), "have at least $ entries"},
		{regexp.MustCompile(`^(?:list\.MaxItems|struct\.MaxFields)\((\d+)\)`), "have at most $ entries"},
		{regexp.MustCompile(`^strings\.MinRunes\((\d+)\)`), "have at least $ characters"},
		{regexp.MustCompile(`^strings\.MaxRunes\((\d+)\)`), "have at most $ characters"},
		{regexp.MustCompile(`^strings\.HasPrefix\((.+)\)`), "start with $"},
		{regexp.MustCompile(`^strings\.HasSuffix\((.+)\)`), "end with $"},
		{regexp.MustCompile(`^(?:list|strings)\.Contains\(("[^"]*"|[\d.]+)\)`), "contain $"},
		{regexp.MustCompile(`^(string)$`), "be text"},
		{regexp.MustCompile(`^(u?int\d*)$`), "be a whole number"},
		{regexp.MustCompile(`^(number|float)$`), "be a number"},
		{regexp.MustCompile(`^(bool)$`), "be `true` or `false`"},
	}
)

// demand turns CUE's errors about one field into what the field must be, and the one value that would do.
func demand(errs []errors.Error, have *tree.Node) (words, only string) {
	var values, others []string
	joiner := " and "
	for _, err := range errs {
		text, wanted := wording(err), ""
		if match := conflict.FindStringSubmatch(text); match != nil {
			if wanted = match[1]; wanted == have.String() {
				wanted = match[2]
			}
		} else if match := bound.FindStringSubmatch(text); match != nil {
			wanted = match[1]
		}
		switch {
		case strings.Contains(text, "empty disjunction"):
			joiner = " or "
		case strings.Contains(text, "not allowed"), strings.Contains(text, "explicit error"):
			others = append(others, "not be set")
		case strings.Contains(text, "incompatible list lengths"):
			others = append(others, "have another number of entries")
		case concrete.MatchString(wanted) && have != nil:
			values = append(values, wanted)
		case phrase(wanted) != "":
			others = append(others, phrase(wanted))
		}
	}
	slices.Sort(values)
	if values = slices.Compact(values); len(values) == 1 && len(others) == 0 {
		only = values[0]
	}
	for i, value := range values {
		values[i] = quote(value)
	}
	if len(values) > 0 {
		others = append([]string{"be " + strings.Join(values, joiner)}, others...)
	}
	if len(others) == 0 {
		return "meet a constraint that it does not", ""
	}
	return strings.Join(slices.Compact(others), joiner), only
}

func wording(err errors.Error) string {
	format, args := err.Msg()
	return strings.Join(strings.Fields(fmt.Sprintf(format, args...)), " ")
}

func phrase(constraint string) string {
	for _, p := range phrases {
		if match := p.pattern.FindStringSubmatch(constraint); match != nil {
			return strings.Replace(p.words, "$", quote(match[1]), 1)
		}
	}
	return ""
}

// quote shows a literal as messages do: a number bare, anything else in backticks.
func quote(literal string) string {
	if _, err := strconv.ParseFloat(literal, 64); err == nil {
		return literal
	}
	if text, err := strconv.Unquote(literal); err == nil && text != "" {
		literal = text
	}
	return "`" + literal + "`"
}

func reason(value cue.Value) string {
	var words []string
	for _, group := range value.Doc() {
		words = append(words, strings.Fields(group.Text())...)
	}
	return strings.Join(words, " ")
}
