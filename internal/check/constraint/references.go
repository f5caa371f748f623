package constraint

import (
	"slices"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"

	"github.com/nodecfg/nodecfg/internal/data/load"
)

// References lists what the file reads of a top-level field, such as node.kubelet.maxPods, with each path's prefixes.
// Evaluation would not reveal a misspelt one: CUE takes it for a field that is not set yet, and skips its `if`.
func (f *File) References(root string) (fields []Field) {
	file, err := parser.ParseFile(f.Name, load.Text([]byte(f.Text)))
	if err != nil {
		return nil
	}
	labels, top := map[ast.Node]bool{}, map[ast.Node]bool{file: true}
	markTop(file.Decls, top)
	ast.Walk(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.Field:
			labels[n.Label] = true
		case *ast.SelectorExpr:
			labels[n.Sel] = true
		}
		if path := referenceTo(root, node, top); path != nil && !labels[node] {
			at := node.Pos()
			if selector, ok := node.(*ast.SelectorExpr); ok {
				at = selector.Sel.Pos()
			}
			fields = append(fields, Field{path, originAt(at)})
		}
		return true
	}, nil)
	return fields
}

// markTop marks the bodies of `if` and `for`, whose fields also land at the top of the file.
func markTop(declarations []ast.Decl, top map[ast.Node]bool) {
	for _, declaration := range declarations {
		if clause, ok := declaration.(*ast.Comprehension); ok {
			if body, ok := clause.Value.(*ast.StructLit); ok {
				top[body] = true
				markTop(body.Elts, top)
			}
		}
	}
}

// referenceTo returns the path that an expression selects from a top-level field, or nil.
func referenceTo(root string, node ast.Node, top map[ast.Node]bool) []string {
	var from ast.Expr
	var label ast.Label
	switch n := node.(type) {
	case *ast.Ident:
		if n.Name == root && (n.Scope == nil || top[n.Scope]) {
			return []string{root}
		}
		return nil
	case *ast.SelectorExpr:
		from, label = n.X, n.Sel
	case *ast.IndexExpr:
		text, ok := n.Index.(*ast.BasicLit)
		if !ok {
			return nil
		}
		from, label = n.X, text
	default:
		return nil
	}
	path := referenceTo(root, from, top)
	name, _, err := ast.LabelName(label)
	if path == nil || err != nil {
		return nil
	}
	return append(slices.Clip(path), name)
}
