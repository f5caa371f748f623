package render

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// Violation is a value that a chart's values.schema.json refuses.
type Violation struct {
	// File is the schema's path in the chart.
	File string
	// Path leads to the value. It is empty for a fault of the values as a whole, or of the schema itself.
	Path []string
	// Unknown means that the schema has no such key.
	Unknown bool
	// Allowed lists the texts that the schema would take in its place, if it names any.
	Allowed []string
	Reason  string
}

type valuesSchema struct {
	compiled *jsonschema.Schema
	// partial means that references to other documents were left out.
	partial bool
	err     error
}

func compileSchema(data []byte) *valuesSchema {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(data))
	if err != nil {
		return &valuesSchema{err: err}
	}
	compile := func() (*jsonschema.Schema, error) {
		const url = "file:///values.schema.json"
		compiler := jsonschema.NewCompiler()
		compiler.UseLoader(jsonschema.SchemeURLLoader{}) // no scheme: neither the network nor the disk
		if err := compiler.AddResource(url, document); err != nil {
			return nil, err
		}
		return compiler.Compile(url)
	}
	schema := &valuesSchema{}
	schema.compiled, schema.err = compile()
	if _, schema.partial = errors.AsType[*jsonschema.LoadURLError](schema.err); schema.partial {
		dropReferences(document)
		schema.err = nil
		schema.compiled, _ = compile() // what is left may refer to a part that was dropped: then nothing is checked
	}
	return schema
}

func dropReferences(document any) {
	switch document := document.(type) {
	case []any:
		for _, item := range document {
			dropReferences(item)
		}
	case map[string]any:
		if target, ok := document["$ref"].(string); ok && !strings.HasPrefix(target, "#") {
			clear(document)
		}
		if draft, ok := document["$schema"].(string); ok && !strings.Contains(draft, "//json-schema.org/") {
			delete(document, "$schema")
		}
		for _, value := range document {
			dropReferences(value)
		}
	}
}

// validate checks the values of a chart and of its enabled subcharts, each against its own schema.
func (c *parsed) validate(chart *helmchart.Chart, values map[string]any, prefix []string, result *Result) {
	if chart.Schema != nil {
		file := inChart(path.Join(chart.ChartFullPath(), "values.schema.json"))
		schema := c.schemas.get(string(chart.Schema), func() *valuesSchema { return compileSchema(chart.Schema) })
		if schema.partial {
			result.Unchecked = append(result.Unchecked, file)
		}
		for _, violation := range schema.violations(values) {
			violation.File, violation.Path = file, slices.Concat(prefix, violation.Path)
			result.Violations = append(result.Violations, violation)
		}
	}
	for _, sub := range chart.Dependencies() {
		if own, ok := values[sub.Name()].(map[string]any); ok {
			c.validate(sub, own, append(slices.Clip(prefix), sub.Name()), result)
		}
	}
}

func (s *valuesSchema) violations(values map[string]any) []Violation {
	if s.err != nil {
		problem := oneLine(strings.ReplaceAll(s.err.Error(), "file:///", ""))
		return []Violation{{Reason: "the schema itself is invalid: " + problem}}
	}
	if s.compiled == nil {
		return nil
	}
	failure, failed := errors.AsType[*jsonschema.ValidationError](s.compiled.Validate(values))
	if !failed {
		return nil
	}
	violations := s.flatten(failure)
	slices.SortFunc(violations, func(a, b Violation) int {
		return cmp.Or(slices.Compare(a.Path, b.Path), strings.Compare(a.Reason, b.Reason))
	})
	return violations
}

func (s *valuesSchema) flatten(failure *jsonschema.ValidationError) []Violation {
	english := message.NewPrinter(language.English)
	own := Violation{Path: failure.InstanceLocation, Reason: failure.ErrorKind.LocalizedString(english)}
	var causes []Violation
	for _, cause := range failure.Causes {
		causes = append(causes, s.flatten(cause)...)
	}
	switch fault := failure.ErrorKind.(type) {
	case *kind.AdditionalProperties:
		for _, key := range fault.Properties {
			below := append(slices.Clip(own.Path), key)
			causes = append(causes, Violation{Path: below, Unknown: true, Reason: "it has no such key"})
		}
	case *kind.Enum:
		for _, allowed := range fault.Want {
			if text, ok := allowed.(string); ok {
				own.Allowed = append(own.Allowed, text)
			}
		}
	case *kind.AnyOf, *kind.OneOf, *kind.Not:
		if s.partial && len(causes) == 0 {
			return nil // a part that was left out matches everything
		}
		if len(causes) > 0 {
			own.Reason = alternatives(own.Path, causes)
		}
		return []Violation{own}
	}
	if len(causes) > 0 {
		return causes
	}
	return []Violation{own}
}

// alternatives gives one reason for a value that fits none of several forms.
func alternatives(at []string, causes []Violation) string {
	reasons := map[string]bool{}
	for _, cause := range causes {
		if len(cause.Path) > len(at) {
			cause.Reason = "`" + strings.Join(cause.Path[len(at):], ".") + "`: " + cause.Reason
		}
		reasons[cause.Reason] = true
	}
	return oneLine("it fits none of the allowed forms (" + strings.Join(slices.Sorted(maps.Keys(reasons)), "; ") + ")")
}
