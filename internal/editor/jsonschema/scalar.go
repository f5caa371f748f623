package jsonschema

import (
	"math"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

const (
	labelPattern    = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`
	durationPattern = `^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`
)

var (
	// textTypes are the JSON types that a text field accepts: a spec takes 8080 or true for "8080" or "true".
	textTypes = []string{"string", "number", "boolean", "null"}

	label = schema{
		Pattern:             "^" + labelPattern + "$",
		PatternErrorMessage: "A name takes lower-case letters, digits and inner dashes.",
	}
	subdomain = schema{
		Pattern:             "^" + labelPattern + `(\.` + labelPattern + ")*$",
		PatternErrorMessage: "A node's name takes lower-case letters, digits, and inner dashes and dots.",
	}

	// keyForms holds the form that the names in a map must have, such as the names under `pools`.
	keyForms = map[string]*schema{"pools": &label, "environments": &label, "nodes": &subdomain}

	// valueForms replaces the schema of keys that accept fewer values than their CUE type does.
	valueForms = map[string]schema{
		"name": {
			Type:    []string{"string", "number", "boolean"},
			Pattern: label.Pattern, PatternErrorMessage: label.PatternErrorMessage,
		},
		"kubernetes": {
			Type: []string{"string"}, Pattern: `^v?1\.[0-9]+\.[0-9]+([-+].+)?$`,
			ErrorMessage: wholeVersion, PatternErrorMessage: wholeVersion,
		},
	}
)

const wholeVersion = "Write all three numbers of the release, such as 1.34.3."

func taintPattern() string {
	effects := strings.Join(shape.Lookup("#Taint").Field("effect").Type.Enum, "|")
	return `^[^=:][^:]*(:(` + effects + `)-?|-)$`
}

// scalar returns the schema of a scalar type, with the conversions that package shape makes for a spec.
func scalar(t *shape.Type) *schema {
	switch {
	case t.Enum != nil:
		return &schema{Enum: append(texts(t.Enum...), tree.NewNull(nil))}
	case t.Name == "#Duration":
		const message = "Write a duration with a unit, such as 90s or 1h30m."
		text := &schema{Type: []string{"string", "null"}, ErrorMessage: message}
		zero := &schema{Minimum: new(float64), Maximum: new(float64)}
		return &schema{
			Type: []string{"string", "integer", "null"}, AnyOf: []*schema{text, zero},
			Pattern: durationPattern, PatternErrorMessage: message, ErrorMessage: message,
		}
	case t.Kind == shape.Bool:
		return quotable("boolean", `^(true|false)$`, "Write true or false.")
	case t.Kind == shape.Int:
		return bounded(quotable("integer", `^-?(0|[1-9][0-9]*)(\.0+)?$`, "Write a whole number."), t)
	case t.Kind == shape.Number:
		return bounded(quotable("number", `^-?(0|[1-9][0-9]*)(\.[0-9]+)?$`, "Write a number."), t)
	}
	return &schema{Type: slices.Clone(textTypes)}
}

// quotable is the schema of a type whose values may also stand in quotes.
func quotable(name, pattern, message string) *schema {
	return &schema{
		Type:    []string{name, "string", "null"},
		Pattern: pattern, ErrorMessage: message, PatternErrorMessage: message,
	}
}

// bounded adds a type's bounds, except those that a JSON number cannot hold exactly.
func bounded(s *schema, t *shape.Type) *schema {
	const exact = 1 << 53
	if math.Abs(t.Min) < exact {
		s.Minimum = &t.Min
	}
	if math.Abs(t.Max) < exact {
		s.Maximum = &t.Max
	}
	return s
}

func scalarName(t *shape.Type) string {
	if t.Name == "#Duration" {
		return t.Name
	}
	names := map[shape.Kind]string{
		shape.Bool: "Boolean", shape.Int: "Integer", shape.Number: "Number", shape.String: "Text",
	}
	return names[t.Kind]
}
