package load

import (
	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/parser"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// parseCUE returns the syntax of the reader's file, or of a text that starts with it. After a fault it returns nil.
func (r *reader) parseCUE(text []byte) *ast.File {
	if !r.checkEntries() || !r.checkTerms() {
		return nil
	}
	file, err := parser.ParseFile(r.file, text, parser.ParseComments)
	if err != nil {
		r.explainCUESyntax(err)
		return nil
	}
	return file
}

// valid reports a value's faults, and returns whether it has none.
func (r *reader) valid(value cue.Value) bool {
	err := value.Validate()
	if err != nil {
		r.explainCUE(err, value)
	}
	return err == nil
}

func (r *reader) cueDocument(program cueProgram) *tree.Node {
	instance := r.link(program)
	if r.broken {
		return nil
	}
	value := cuecontext.New().BuildInstance(instance)
	if !r.valid(value) {
		return nil
	}
	start := r.start()
	document := r.cueValue(value, "", start, 0)
	if document.Is(tree.Map) && document.Len() == 0 {
		return nil
	}
	if document.Origin.File != r.file { // a package starts in the file that was named
		document.Origin = start
	}
	return document
}

// cueValue converts a value. parent is the place to use for a value that has none, such as a builtin's result.
func (r *reader) cueValue(v cue.Value, path string, parent *tree.Origin, depth int) *tree.Node {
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
		r.add(notConcrete(v, path).AtOrigin(&tree.Origin{File: origin.File, Path: path, Value: origin.Value}))
	}
	if limit, ok := r.spent.spend(path, node.Text, depth); !ok {
		r.add(limit.AtOrigin(&tree.Origin{File: origin.File, Value: origin.Value}))
		r.broken, r.stopped = true, true
	}
	if !r.stopped {
		r.cueChildren(node, v, depth)
	}
	return node
}

func (r *reader) cueChildren(node *tree.Node, v cue.Value, depth int) {
	path, at := node.Origin.Path, node.Origin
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
