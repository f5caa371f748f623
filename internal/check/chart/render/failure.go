package render

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
)

// Failure says why a release does not render.
type Failure struct {
	// File is the template's path in the chart, with its line where Helm gives one. It may be empty.
	File   string
	Reason string
	// Refused means that the chart itself stopped, with `required` or `fail`.
	Refused bool
	// Progress counts the templates that had begun to run, in Helm's order.
	Progress int
	// OverLimit means that the chart passed a limit, and Unsupported that it does something
	// which Helm allows but the sandbox cannot run safely.
	OverLimit, Unsupported bool
}

var (
	location = regexp.MustCompile(`([^\s():"]+/templates/[^():"\n]+)(:\d+)?`)
	// Helm has one form for a parse error and for `required` or `fail`, and prints a stack for the rest.
	oneLineError = regexp.MustCompile(`(?s)^(parse|execution) error at \([^)]*\): (.*)`)
	stackFrame   = regexp.MustCompile(`(?s).*executing "[^"]*" at <(.*?)>:\s*(.*)`)
	guardCall    = regexp.MustCompile(`\(` + textFunction + ` (.*?)\)|` + textFunction + ` `)
)

func explain(err error, box *sandbox) *Failure {
	text := err.Error()
	failure := &Failure{Reason: PlainWords(text), Progress: len(box.entered)}
	places := location.FindAllStringSubmatch(text, -1)
	if len(places) > 0 {
		failure.File = inChart(places[0][0])
	}
	if cause := context.Cause(box.running); cause != nil {
		failure.Reason, failure.Unsupported = cause.Error(), errors.Is(cause, errCycle)
		failure.OverLimit = !failure.Unsupported
		// The line that a loop has reached when its time runs out differs from run to run.
		failure.File, _, _ = strings.Cut(failure.File, ":")
		return failure
	}
	if match := oneLineError.FindStringSubmatch(text); match != nil {
		failure.Reason, failure.Refused = oneLine(match[2]), match[1] == "execution"
	} else if match := stackFrame.FindStringSubmatch(text); match != nil {
		failure.Reason = "at `" + guardCall.ReplaceAllString(match[1], "$1") + "`, " + PlainWords(match[2])
		for _, place := range slices.Backward(places) {
			if place[2] != "" {
				failure.File = inChart(place[0])
				break
			}
		}
	}
	return failure
}

// rewordings turn the words of Go's libraries into those of YAML. They apply in order.
var rewordings = []struct {
	pattern *regexp.Regexp
	words   string
}{
	{regexp.MustCompile(`error (converting YAML to JSON|unmarshaling JSON|calling \w+): |` +
		`while decoding JSON: |cannot unmarshal yaml document: |\b(json|validation): `), ""},
	{regexp.MustCompile(`(^| )yaml: `), "$1"},
	{regexp.MustCompile(`\.tgz\.d\b`), ".tgz"},
	{regexp.MustCompile(`nil pointer evaluating .*\.(\w+)`), "the map that should hold `$1` is not set"},
	{regexp.MustCompile(`can't evaluate field (\w+) in type .*`), "the value that should hold `$1` is not a map"},
	{
		regexp.MustCompile(`wrong type for value; expected (.*); got interface \{\}|invalid value; expected (.*)`),
		"$1$2 is needed, but the value is not set",
	},
	{regexp.MustCompile(`wrong type for value; expected (.*); got (.*)`), "$1 is needed, but the value is $2"},
	{
		regexp.MustCompile(`cannot unmarshal (\w+) into Go struct field \w*\.*(\S+) of type (.*)`),
		"`$2` takes $3, not $1",
	},
	{regexp.MustCompile(`cannot unmarshal (\w+) into Go value of type .*`), "a map is needed, not $1"},
	{regexp.MustCompile(`type mismatch on (\S+): .*`), "the values of the subchart `$1` must be a map"},
	{regexp.MustCompile(`map\[string\](interface \{\}|string)|\bobject\b|\b(common\.Values|v\d\.\w+)\b`), "a map"},
	{regexp.MustCompile(`\[\](interface \{\}|string|a map)|\barray\b`), "a list"},
	{regexp.MustCompile(`\bfloat64\b|\bu?int(32|64)?\b`), "a number"},
	{regexp.MustCompile(`(takes|not|is) number\b`), "$1 a number"},
	{regexp.MustCompile(`\bbool\b`), "a boolean"},
	{regexp.MustCompile(`(^|takes |not |is )string\b`), "${1}text"},
}

// PlainWords rewords an error from Helm or from a decoder for a message.
func PlainWords(text string) string {
	text = oneLine(text)
	for _, rewording := range rewordings {
		text = rewording.pattern.ReplaceAllString(text, rewording.words)
	}
	return text
}

func oneLine(text string) string {
	const longest = 400
	runes := []rune(strings.Join(strings.Fields(text), " "))
	if len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return string(runes)
}
