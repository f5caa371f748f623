// Package cuefile parses the embedded CUE files without evaluating them. Tables and types need no evaluation,
// and parsing alone takes a tenth of the time, which matters because every run reads them.
package cuefile

import (
	"fmt"
	"io/fs"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/schema"
)

// Parse parses the embedded files that match a pattern. They are part of the program, so a fault panics.
func Parse(pattern string, options ...parser.Option) []*ast.File {
	names, err := fs.Glob(schema.Files(), pattern)
	if err != nil || len(names) == 0 {
		panic("no embedded schema matches " + pattern)
	}
	files := make([]*ast.File, len(names))
	for i, name := range names {
		data, err := fs.ReadFile(schema.Files(), name)
		if err == nil {
			files[i], err = parser.ParseFile(name, data, options...)
		}
		if err != nil {
			panic(errors.Details(err, nil))
		}
	}
	return files
}

// Data returns the top-level fields of an embedded file that holds literals alone.
func Data(name string, origin *tree.Origin) *tree.Node {
	return Literal(&ast.StructLit{Elts: Parse(name)[0].Decls}, origin)
}

// Label returns a field's name.
func Label(field *ast.Field) string {
	name, _, _ := ast.LabelName(field.Label)
	return name
}

// Literal converts an embedded expression that is made of literals, and panics on any other.
func Literal(expr ast.Expr, origin *tree.Origin) *tree.Node {
	switch expr := expr.(type) {
	case *ast.StructLit:
		node := tree.NewMap(origin)
		for _, decl := range expr.Elts {
			if field, ok := decl.(*ast.Field); ok {
				node.Fields = append(node.Fields, tree.F(Label(field), Literal(field.Value, origin)))
			}
		}
		return node
	case *ast.ListLit:
		node := tree.NewList(origin)
		for _, item := range expr.Elts {
			node.Items = append(node.Items, Literal(item, origin))
		}
		return node
	case *ast.UnaryExpr:
		if expr.Op == token.SUB {
			number := Literal(expr.X, origin)
			number.Text = "-" + number.Text
			return number
		}
	case *ast.BasicLit:
		if node := scalar(expr, origin); node != nil {
			return node
		}
	}
	panic(fmt.Sprintf("%s: not a literal", expr.Pos()))
}

func scalar(lit *ast.BasicLit, origin *tree.Origin) *tree.Node {
	switch lit.Kind {
	case token.STRING:
		if text, err := literal.Unquote(lit.Value); err == nil {
			return tree.NewString(text, origin)
		}
	case token.INT:
		return &tree.Node{Kind: tree.Int, Text: strings.ReplaceAll(lit.Value, "_", ""), Origin: origin}
	case token.FLOAT:
		return &tree.Node{Kind: tree.Float, Text: lit.Value, Origin: origin}
	case token.TRUE, token.FALSE:
		return tree.NewBool(lit.Kind == token.TRUE, origin)
	case token.NULL:
		return tree.NewNull(origin)
	}
	return nil
}
