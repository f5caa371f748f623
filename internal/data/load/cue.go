package load

import (
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// compileCUE builds the file. It reports a fault and returns false if that fails.
// given names top-level fields whose values come later.
func (r *reader) compileCUE(given ...string) (cue.Value, bool) {
	if !r.checkEntries() || !r.checkTerms() {
		return cue.Value{}, false
	}
	file, err := parser.ParseFile(r.file, r.text, parser.ParseComments)
	if err != nil {
		r.explainCUESyntax(err)
		return cue.Value{}, false
	}
	if !r.checkImports(file) {
		return cue.Value{}, false
	}
	// CUE binds references while it parses, so the given fields are added to the text and it is parsed again.
	// The first parse was of the file alone, so that a mistake at its end is reported there.
	if len(given) > 0 {
		declared := string(r.text) + "\n\n" + strings.Join(given, ": _\n") + ": _\n"
		if file, err = parser.ParseFile(r.file, declared, parser.ParseComments); err != nil {
			r.explainCUESyntax(err)
			return cue.Value{}, false
		}
	}
	value := cuecontext.New().BuildFile(file)
	if err := value.Validate(); err != nil {
		r.explainCUE(err, value)
		return cue.Value{}, false
	}
	return value, true
}

func (r *reader) cueDocument() *tree.Node {
	value, ok := r.compileCUE()
	if !ok {
		return nil
	}
	document := r.cueValue(value, "", r.span(0, 0), 0)
	if document.Is(tree.Map) && document.Len() == 0 {
		return nil
	}
	return document
}

func (r *reader) checkImports(file *ast.File) bool {
	for spec := range file.ImportSpecs() {
		path, _ := strconv.Unquote(spec.Path.Value)
		if first, _, _ := strings.Cut(path, "/"); strings.Contains(first, ".") || first == "tool" {
			d := diag.Errorf(ruleSyntax,
				"%q cannot be imported: nodecfg reads this one file, and runs no tools", shorten(path)).
				Helpf("import only CUE's standard library, or run `cue export` and give nodecfg the result")
			r.report(d, r.nodeSpan(spec.Path), "")
			r.broken = true
		}
	}
	return !r.broken
}

// cueValue converts a value. parent is the place to use for a value that has none, such as a builtin's result.
func (r *reader) cueValue(v cue.Value, path string, parent tree.Span, depth int) *tree.Node {
	origin := r.cueOrigin(v, path, parent)
	v, _ = v.Default()
	node := &tree.Node{Origin: origin}
	switch v.Kind() {
	case cue.NullKind:
	case cue.BoolKind:
		value, _ := v.Bool()
		node = tree.NewBool(value, origin)
	case cue.IntKind, cue.FloatKind:
		text, _ := v.MarshalJSON()
		node.Kind, node.Text = Spec.resolve(string(text))
	case cue.StringKind:
		node.Kind = tree.String
		node.Text, _ = v.String()
	case cue.ListKind:
		node.Kind = tree.List
	case cue.StructKind:
		node.Kind = tree.Map
	default:
		node.Kind = tree.Unknown
		r.report(notConcrete(v, path), origin.Value, path)
	}
	if r.afford(path, node.Text, depth, origin.Value) {
		r.cueChildren(node, v, depth)
	}
	return node
}

func (r *reader) cueChildren(node *tree.Node, v cue.Value, depth int) {
	path, at := node.Origin.Path, node.Origin.Value
	switch node.Kind {
	case tree.List:
		for items, _ := v.List(); !r.stopped && items.Next(); {
			itemPath := tree.IndexPath(path, len(node.Items))
			node.Items = append(node.Items, r.cueValue(items.Value(), itemPath, at, depth+1))
		}
	case tree.Map:
		// If a comprehension depends on a missing value, its fields are just absent, and none of them has an error.
		fields, err := v.Fields(cue.Optional(true))
		if err == nil {
			err = v.Err()
		}
		if err != nil {
			r.explainCUE(err, v)
			return
		}
		for !r.stopped && fields.Next() {
			selector := fields.Selector()
			if selector.ConstraintType() == cue.OptionalConstraint {
				continue
			}
			key := selector.Unquoted()
			value := r.cueValue(fields.Value(), tree.KeyPath(path, key), at, depth+1)
			if selector.ConstraintType() == cue.RequiredConstraint && value.Kind != tree.Unknown {
				value.Kind, value.Text, value.Items, value.Fields = tree.Unknown, "", nil, nil
				r.add(diag.Errorf(ruleSyntax, "`%s` is marked as required, and is never set", value.Origin.Path).
					AtKey(value).Helpf("set it, or remove the `!`"))
			}
			node.Fields = append(node.Fields, tree.F(key, value))
		}
	}
}
