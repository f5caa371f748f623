package jsonschema

import (
	"regexp"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// schema is the part of JSON Schema draft 7 that is used here.
type schema struct {
	Dialect     string     `json:"$schema,omitempty"`
	Comment     string     `json:"$comment,omitempty"`
	Title       string     `json:"title,omitempty"`
	Description string     `json:"description,omitempty"`
	Default     *tree.Node `json:"default,omitempty"`
	Ref         string     `json:"$ref,omitempty"`

	// When an editor completes a key, it inserts an empty value of the first type in this list.
	Type    []string     `json:"type,omitempty"`
	Enum    []*tree.Node `json:"enum,omitempty"`
	Pattern string       `json:"pattern,omitempty"`
	Minimum *float64     `json:"minimum,omitempty"`
	Maximum *float64     `json:"maximum,omitempty"`

	Items    *schema `json:"items,omitempty"`
	Contains *schema `json:"contains,omitempty"`

	Required             []string           `json:"required,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	PatternProperties    map[string]*schema `json:"patternProperties,omitempty"`
	AdditionalProperties subschema          `json:"additionalProperties,omitempty"`
	PropertyNames        *schema            `json:"propertyNames,omitempty"`

	AllOf []*schema `json:"allOf,omitempty"`
	AnyOf []*schema `json:"anyOf,omitempty"`
	If    *schema   `json:"if,omitempty"`
	Then  *schema   `json:"then,omitempty"`
	Else  *schema   `json:"else,omitempty"`

	// These are extensions of VS Code and yaml-language-server, which validators pass over.
	ErrorMessage        string `json:"errorMessage,omitempty"`
	PatternErrorMessage string `json:"patternErrorMessage,omitempty"`
	DoNotSuggest        bool   `json:"doNotSuggest,omitempty"`

	Definitions map[string]*schema `json:"definitions,omitempty"`
}

// subschema is a *schema, or closed.
type subschema interface{ isSchema() }

type boolean bool

// closed is the schema that nothing fits.
const closed = boolean(false)

func (boolean) isSchema() {}
func (*schema) isSchema() {}

// constrain sets a key's schema in a way that editors do not offer the key for completion.
func (s *schema) constrain(key string, value *schema) *schema {
	if s.PatternProperties == nil {
		s.PatternProperties = map[string]*schema{}
	}
	s.PatternProperties["^"+regexp.QuoteMeta(key)+"$"] = value
	return s
}

// at returns a schema that applies value at a path. A "*" stands for every key.
func at(value *schema, path ...string) *schema {
	switch {
	case len(path) == 0:
		return value
	case path[0] == "*":
		return &schema{AdditionalProperties: at(value, path[1:]...)}
	}
	return new(schema).constrain(path[0], at(value, path[1:]...))
}

// unset is the schema of a key that can only be null, which sets nothing.
func unset(why string) *schema { return &schema{Type: []string{"null"}, ErrorMessage: why} }

func texts(values ...string) []*tree.Node { return tree.NewStrings(nil, values...).Items }
