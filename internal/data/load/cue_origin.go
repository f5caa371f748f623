package load

import (
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/token"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// cueOrigin picks the most specific of the declarations that make up a value: a literal if there is one, then
// a reference or a computation, and last a type or a bound.
func (r *reader) cueOrigin(v cue.Value, path string, parent *tree.Origin) *tree.Origin {
	origin := &tree.Origin{File: parent.File, Path: path, Value: parent.Value}
	best := -1
	for _, declaration := range declarations(v) {
		var label ast.Node
		if field, ok := declaration.(*ast.Field); ok {
			label, declaration = field.Label, field.Value
		}
		expression, rank := decisive(declaration)
		file := r.holder(expression.Pos())
		if rank < best || file == nil {
			continue
		}
		best, origin.File, origin.Value, origin.Key = rank, file.file, file.nodeSpan(expression), tree.Span{}
		if label != nil {
			origin.Key = file.nodeSpan(label)
		}
	}
	return origin
}

func declarations(v cue.Value) []ast.Node {
	source := v.Source()
	if _, single := source.(*ast.Field); single {
		return []ast.Node{source}
	}
	var sources []ast.Node
	if source != nil {
		sources = append(sources, source)
	}
	if op, parts := v.Expr(); op == cue.AndOp {
		for _, part := range parts {
			if source := part.Source(); source != nil {
				sources = append(sources, source)
			}
		}
	}
	return sources
}

// The ranks of an expression, from the least specific.
const (
	constraint = iota
	fallback
	computed
	written
)

// decisive returns the part of an expression that gives it its value, and a rank for how specific that part is.
func decisive(n ast.Node) (ast.Node, int) {
	switch n := n.(type) {
	case *ast.BasicLit, *ast.Interpolation, *ast.StructLit, *ast.ListLit:
		return n, written
	case *ast.ParenExpr:
		return decisive(n.X)
	case *ast.Ident:
		if n.Node == nil || strings.HasPrefix(n.Name, "#") {
			return n, constraint
		}
	case *ast.UnaryExpr:
		switch n.Op {
		case token.MUL:
			return n.X, fallback
		case token.SUB, token.ADD, token.NOT:
			return n, written
		}
		return n, constraint
	case *ast.BinaryExpr:
		if n.Op != token.AND && n.Op != token.OR {
			break
		}
		x, xRank := decisive(n.X)
		y, yRank := decisive(n.Y)
		switch {
		case n.Op == token.OR && xRank == fallback, n.Op == token.AND && xRank > yRank:
			return x, xRank
		case n.Op == token.OR && yRank != fallback:
			return n, constraint
		}
		return y, yRank
	}
	return n, computed
}

// holder returns the reader of the user's file that a position lies in, or nil.
func (r *reader) holder(at token.Pos) *reader {
	switch {
	case !at.IsValid():
		return nil
	case at.Filename() == r.file:
		return r
	}
	return r.parts[at.Filename()]
}

func (r *reader) start() *tree.Origin { return &tree.Origin{File: r.file, Value: r.span(0, 0)} }

// nodeSpan covers a scalar expression, or the first character of a list or struct.
func (r *reader) nodeSpan(n ast.Node) tree.Span {
	start := n.Pos().Offset()
	switch n.(type) {
	case *ast.StructLit, *ast.ListLit, *ast.File:
		return r.span(start, start+1)
	}
	return r.span(start, n.End().Offset())
}
