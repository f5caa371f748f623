package cuemodule

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/editor/glossary"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// scalarTypes are defined by hand, in scalars.cue.
var scalarTypes = []string{"#Duration", "#Quantity", "#Time"}

// place is a field at one of its places in a spec or an environment. A node setting has one place, which starts with
// NODE. In a path, * is each entry of a map; lists add nothing.
type place struct {
	glossary.Key
	path   []string
	inList bool
}

// places returns every field of the spec.
func places() (all []place) {
	seen := map[string]bool{}
	var walk func(t *shape.Type, path []string, inList bool)
	walk = func(t *shape.Type, path []string, inList bool) {
		for _, option := range t.Options {
			walk(option, path, inList)
		}
		switch t.Kind {
		case shape.List:
			walk(t.Elem, path, true)
		case shape.Map:
			walk(t.Elem, append(slices.Clip(path), "*"), inList)
		}
		for _, key := range glossary.Keys(t, path) {
			below := append(slices.Clip(path), key.Name)
			if key.IsNodeSetting() {
				below = []string{anyNode, key.Name}
			}
			if id := strings.Join(below, "."); !seen[id] && id != "environments" {
				seen[id], all = true, append(all, place{key, below, inList})
				walk(key.Type, below, inList)
			}
		}
	}
	walk(shape.Lookup("#Spec"), nil, false)
	return all
}

// definitions writes the spec's types, each after its first use.
type definitions struct {
	text
	// open makes hidden copies in which Kubernetes' own structs take any further field.
	open    bool
	pending []*shape.Type
	seen    map[string]bool
	// merged holds the structs that maps alone lead to. A base may give their required keys, so
	// limits.cue demands those.
	merged map[*shape.Type]bool
}

func newDefinitions(open bool) *definitions {
	d := &definitions{open: open, seen: map[string]bool{}, merged: map[*shape.Type]bool{}}
	for _, p := range places() {
		d.merged[p.Owner] = d.merged[p.Owner] || !p.inList
	}
	d.merged[shape.Lookup("#Environment")] = true
	return d
}

// isHead reports whether a key of a spec is declared apart from the cluster's settings. spec.cue reads these to decide
// whether the others are open.
func isHead(name string) bool {
	return name == "ignore" || shape.Lookup("#ClusterSettings").Field(name) == nil
}

func typesFile() string {
	d := newDefinitions(false)
	d.linef("_newestMinor: %d\n", kube.NewestMinor)
	d.structure("_#Head", shape.Lookup("#Spec"), func(key string) bool { return isHead(key) && key != "environments" })
	d.structure("_#EnvironmentHead", shape.Lookup("#Environment"), isHead)
	return d.settings()
}

func openTypesFile() string { return newDefinitions(true).settings() }

func (d *definitions) settings() string {
	settings := shape.Lookup("#ClusterSettings")
	d.structure(d.name(settings), settings, func(name string) bool { return !isHead(name) })
	d.of(shape.Lookup("#NodeSettings"))
	for ; len(d.pending) > 0; d.pending = d.pending[1:] {
		d.structure(d.name(d.pending[0]), d.pending[0], func(string) bool { return true })
	}
	return d.String()
}

func isUpstream(t *shape.Type) bool {
	return strings.HasPrefix(t.Name, "#Kube") || strings.HasPrefix(t.Name, "#V1beta") ||
		strings.HasPrefix(t.Name, "#Kind")
}

// holdsUpstream reports whether a type's open copy differs from it.
func holdsUpstream(t *shape.Type) bool {
	return t != nil && (isUpstream(t) || holdsUpstream(t.Elem) || slices.ContainsFunc(t.Options, holdsUpstream) ||
		slices.ContainsFunc(t.Fields, func(field *shape.Field) bool { return holdsUpstream(field.Type) }))
}

func (d *definitions) name(t *shape.Type) string {
	if d.open && holdsUpstream(t) {
		return "_#Open" + t.Name[1:]
	}
	return t.Name
}

func (d *definitions) structure(name string, t *shape.Type, keep func(field string) bool) {
	d.linef("%s: {", name)
	for _, key := range glossary.Keys(t, nil) {
		if !keep(key.Name) {
			continue
		}
		if description := key.Description(); description != "" && !d.open {
			d.linef("// %s", description)
		}
		if key.Required && !d.merged[t] {
			d.linef("%s!: %s", label(key.Name), d.of(key.Type))
		} else {
			d.linef("%s?: %s", label(key.Name), d.orNull(key.Type))
		}
	}
	if d.open && isUpstream(t) {
		d.linef("...")
	}
	d.linef("}\n")
}

// label quotes a field's name, unless that is a plain word. A quoted label also cannot hide a type such as `string`.
func label(name string) string {
	if ast.IsValidIdent(name) && !slices.Contains([]string{"string", "number", "bool", "null"}, name) {
		return name
	}
	return strconv.Quote(name)
}

func (d *definitions) orNull(t *shape.Type) string {
	if t.Kind == shape.Any {
		return "_"
	}
	return "null | " + d.of(t)
}

// of returns the expression for a type, with the conversions that package shape makes for a spec.
func (d *definitions) of(t *shape.Type) string {
	if slices.Contains(scalarTypes, t.Name) {
		return t.Name
	}
	var options []string
	switch t.Kind {
	case shape.Struct:
		if !d.seen[t.Name] && (!d.open || holdsUpstream(t)) {
			d.seen[t.Name], d.pending = true, append(d.pending, t)
		}
		return d.name(t)
	case shape.Map:
		return "{[string]: " + d.orNull(t.Elem) + "}"
	case shape.List:
		return "[..." + d.of(t.Elem) + "]"
	case shape.Union:
		for _, option := range t.Options {
			options = append(options, d.of(option))
		}
	case shape.String:
		if t.Enum == nil {
			return "#Text"
		}
		options = quoted(t.Enum)
	case shape.Bool:
		return "#Boolean"
	case shape.Int:
		return fmt.Sprintf("_#Whole & >=%.0f & <=%.0f | _#QuotedWhole", t.Min, t.Max)
	case shape.Number:
		return "#Number"
	default:
		return "_"
	}
	return strings.Join(options, " | ")
}

func quoted(texts []string) (literals []string) {
	for _, one := range texts {
		literals = append(literals, strconv.Quote(one))
	}
	return literals
}
