package glossary

import (
	"fmt"
	"strings"

	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// TypeName puts a type into words, such as "list of text".
func TypeName(t *shape.Type) string {
	switch {
	case t.Enum != nil:
		return "`" + strings.Join(t.Enum, "`, `") + "`"
	case t.Name == "#Duration" || t.Name == "#Quantity" || t.Name == "#Time":
		return strings.ToLower(t.Name[1:])
	case t.Kind == shape.List || t.Kind == shape.Map && t.Elem.Kind != shape.Any:
		return map[shape.Kind]string{shape.List: "list of ", shape.Map: "map of "}[t.Kind] + TypeName(t.Elem)
	case t.Kind == shape.Union:
		var names []string
		for _, option := range t.Options {
			names = append(names, TypeName(option))
		}
		return strings.Join(names, " or ")
	}
	return map[shape.Kind]string{
		shape.Bool: "boolean", shape.Int: "integer", shape.Number: "number", shape.String: "text",
		shape.Map: "map", shape.Struct: "object",
	}[t.Kind]
}

// DescribeGate gives the stage and the default of a feature gate in a minor that has it.
func DescribeGate(gate upstream.Gate, minor int) string {
	state := gate.At(minor)
	setting := map[bool]string{false: "off", true: "on"}[state.Default]
	if state.Locked {
		setting = "locked " + setting
	} else {
		setting += " by default"
	}
	text := fmt.Sprintf("%s and %s in 1.%d.", state.Stage, setting, minor)
	if versions := Versions(gate.Span); versions != "" {
		text += " Kubernetes " + versions + "."
	}
	return text
}
