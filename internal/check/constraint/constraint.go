// Package constraint checks values against a user's own CUE, and says in words what they break.
package constraint

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/token"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
)

// Field is a field that the file constrains.
type Field struct {
	Path []string
	// Origin is the field's place in the file.
	Origin *tree.Origin
}

// Violation is one broken constraint.
type Violation struct {
	// Field's Path starts at the top of the file.
	Field
	// Demand completes "it must …": "be at most 200".
	Demand string
	// Only is the one value that would do, as JSON, if there is one.
	Only string
	// Reason is the comment above the constraint.
	Reason string
	// Closed is set if the fault is only that a closed struct does not list the field.
	Closed bool
	// NumberForText is set if the value is text, and the constraint takes numbers alone.
	NumberForText bool
}

// Outcome is the result of checking one value.
type Outcome struct {
	Violations []Violation
	// Fields lists each field that applied, optional ones too, so that a caller can find misspelt ones.
	Fields []Field
}

// checker checks one value, in the worker.
type checker struct {
	name    string
	value   cue.Value
	field   string
	data    *tree.Node
	outcome Outcome
}

// rounds bounds how often run evaluates the file for one value.
const rounds = 4

func (c *checker) run() {
	// A conflict hides the constraints that read its struct, so each round takes out what the last one found.
	data := c.data
	for round := range rounds {
		unified := c.value.FillPath(cue.Path{}, cuefile.Expr(data))
		before := len(c.outcome.Violations)
		c.conflicts(unified, data)
		pruned := data
		for _, violation := range c.outcome.Violations[before:] {
			pruned = prune(pruned, violation.Path)
		}
		if pruned == data || round == rounds-1 {
			c.walk(nil, unified, c.data)
			return
		}
		data = pruned
	}
}

// prune removes the map entry at or above a path.
func prune(data *tree.Node, path []string) *tree.Node {
	if len(path) == 0 {
		return data
	}
	if child := data.Get(path[0]); len(path) > 1 && child.Is(tree.Map) {
		return data.With(path[0], prune(child, path[1:]))
	}
	return data.Without(path[0])
}

func (c *checker) conflicts(unified cue.Value, data *tree.Node) {
	var order [][]string
	byPath := map[string][]errors.Error{}
	for _, err := range errors.Errors(unified.Validate(cue.All())) {
		path := unquote(err.Path())
		if len(path) == 0 { // an explicit `_|_` has no path
			path = failingPath(unified, data)
		}
		if byPath[pathKey(path)] == nil {
			order = append(order, path)
		}
		byPath[pathKey(path)] = append(byPath[pathKey(path)], err)
	}
	// A list or map that fits none of its alternatives repeats the complaint below itself.
	slices.SortStableFunc(order, func(a, b []string) int { return len(a) - len(b) })
	for _, path := range order {
		if !c.reported(path) {
			c.broken(path, lookup(unified, path), byPath[pathKey(path)])
		}
	}
}

// failingPath follows the data to a field that is an explicit error.
func failingPath(value cue.Value, data *tree.Node) []string {
	for key, entry := range data.All() {
		if child := lookup(value, []string{key}); child.Exists() && child.Err() != nil {
			below := failingPath(child, entry)
			if below != nil || strings.Contains(child.Err().Error(), "explicit error") {
				return append([]string{key}, below...)
			}
		}
	}
	return nil
}

func (c *checker) broken(path []string, value cue.Value, errs []errors.Error) {
	violation := Violation{Field: Field{path, c.origin(value, errs)}, Reason: reason(value)}
	violation.Demand, violation.Only = demand(errs, c.data.Get(path...))
	all := func(pattern *regexp.Regexp) bool {
		return !slices.ContainsFunc(errs, func(err errors.Error) bool { return !pattern.MatchString(wording(err)) })
	}
	violation.Closed, violation.NumberForText = all(closed), c.data.Get(path...).Is(tree.String) && all(numberAndText)
	c.outcome.Violations = append(c.outcome.Violations, violation)
}

// walk records the fields that apply, and finds those that the data lacks.
func (c *checker) walk(path []string, value cue.Value, data *tree.Node) {
	if data.Is(tree.List) {
		for i, item := range data.Items {
			c.walk(append(slices.Clip(path), strconv.Itoa(i)), value.LookupPath(cue.MakePath(cue.Index(i))), item)
		}
		return
	}
	fields, err := value.Fields(cue.Optional(true))
	if err != nil {
		return
	}
	for fields.Next() {
		selector, child := fields.Selector(), fields.Value()
		below, have := append(slices.Clip(path), selector.Unquoted()), data.Get(selector.Unquoted())
		origin := c.origin(child, nil)
		if len(path) == 0 && c.field != "" && below[0] != c.field || origin == nil && have.IsScalar() {
			continue // the file's own helper, or a value that it says nothing of
		}
		if origin != nil {
			c.outcome.Fields = append(c.outcome.Fields, Field{below, origin})
		}
		_, hasDefault := child.Default()
		optional := selector.ConstraintType() == cue.OptionalConstraint
		switch {
		case have != nil:
			c.walk(below, child, have)
		case optional || hasDefault && child.IncompleteKind() != cue.ListKind || c.reported(below):
		case child.IncompleteKind() == cue.StructKind:
			c.walk(below, child, nil)
		default:
			violation := Violation{Field: Field{below, origin}, Demand: "be set", Reason: reason(child)}
			if text, err := child.MarshalJSON(); err == nil && child.Kind() != cue.ListKind {
				violation.Demand, violation.Only = "be "+quote(string(text)), string(text)
			}
			c.outcome.Violations = append(c.outcome.Violations, violation)
		}
	}
}

// reported tells whether a violation stands at or above a path.
func (c *checker) reported(path []string) bool {
	return slices.ContainsFunc(c.outcome.Violations, func(v Violation) bool {
		return len(v.Path) <= len(path) && slices.Equal(v.Path, path[:len(v.Path)])
	})
}

// origin finds the constraint's place in the file. The data has no positions, so any position is the file's.
func (c *checker) origin(value cue.Value, errs []errors.Error) *tree.Origin {
	position := value.Pos()
	for _, err := range errs {
		for _, at := range errors.Positions(err) {
			if at.Filename() != c.name {
				continue
			}
			// CUE also lists each `if` that adds to a struct on the way; the field's own line comes before those.
			position = at
			if at.Line() == value.Pos().Line() {
				break
			}
		}
	}
	if position.Filename() != c.name {
		return nil
	}
	return originAt(position)
}

func originAt(at token.Pos) *tree.Origin {
	span := tree.Span{Line: int32(at.Line()), Column: int32(at.Column()), Width: 1}
	return &tree.Origin{File: at.Filename(), Value: span}
}

func pathKey(path []string) string { return tree.NewStrings(nil, path...).String() }

func unquote(labels []string) []string {
	path := slices.Clone(labels)
	for i, label := range path {
		if text, err := strconv.Unquote(label); err == nil {
			path[i] = text
		}
	}
	return path
}

func lookup(value cue.Value, path []string) cue.Value {
	for _, key := range path {
		next := value.LookupPath(cue.MakePath(cue.Str(key)))
		if index, err := strconv.Atoi(key); err == nil && !next.Exists() {
			next = value.LookupPath(cue.MakePath(cue.Index(index)))
		}
		value = next
	}
	return value
}
