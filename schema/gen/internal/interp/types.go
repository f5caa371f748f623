package interp

import (
	"go/ast"
	"go/token"
	"strings"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
)

// NewStruct returns a pointer to the zero value of a struct type.
func NewStruct(decl *gosrc.Decl) *Cell {
	return &Cell{Value: &Struct{Type: decl, Cells: map[string]*Cell{}}}
}

// decl returns the declaration of a named type, or nil.
func (t typ) decl() *gosrc.Decl {
	switch expr := t.expr.(type) {
	case *ast.IndexExpr:
		return t.with(expr.X).decl()
	case *ast.IndexListExpr:
		return t.with(expr.X).decl()
	case *ast.ParenExpr:
		return t.with(expr.X).decl()
	case *ast.Ident, *ast.SelectorExpr:
		if decl := t.file.Resolve(expr); decl != nil && decl.Kind == token.TYPE {
			if decl.Alias {
				return typ{decl.File, decl.Type}.decl()
			}
			return decl
		}
	}
	return nil
}

// underlying follows type names to a definition.
func (t typ) underlying() typ {
	if decl := t.decl(); decl != nil {
		return typ{decl.File, decl.Type}.underlying()
	}
	if paren, ok := t.expr.(*ast.ParenExpr); ok {
		return t.with(paren.X).underlying()
	}
	return t
}

func basicZero(name string) Value {
	switch strings.TrimRight(name, "0123456789") {
	case "bool":
		return false
	case "string":
		return ""
	case "int", "uint", "byte", "rune":
		return int64(0)
	case "float":
		return float64(0)
	case "error", "any":
		return Nil{}
	}
	return nil
}

func (m *Machine) zero(t typ) Value {
	if t.expr == nil {
		return nil
	}
	if create := m.Host(t.file.ID(t.expr)); create != nil {
		return Call(create)
	}
	var value Value
	switch expr := t.underlying().expr.(type) {
	case *ast.StructType:
		return NewStruct(t.decl()).Value
	case *ast.Ident:
		value = basicZero(expr.Name)
	case *ast.StarExpr, *ast.ArrayType, *ast.MapType, *ast.FuncType, *ast.InterfaceType, *ast.ChanType:
		value = Nil{}
	}
	return m.convert(value, t)
}

// convert gives a value the methods of a type. An unknown value of a struct type becomes an opaque struct, so that its
// methods can still be called.
func (m *Machine) convert(value Value, t typ) Value {
	if _, isObject := value.(Object); isObject || t.expr == nil {
		return value
	}
	decl, under := t.decl(), t.underlying()
	switch expr := under.expr.(type) {
	case *ast.InterfaceType:
		return value
	case *ast.StarExpr:
		if value == nil {
			return m.opaquePointer(under.with(expr.X))
		}
		return value
	case *ast.StructType:
		if value == nil && decl != nil {
			return &Struct{Type: decl, Cells: map[string]*Cell{}, opaque: true}
		}
		return value
	}
	if decl != nil {
		return Named{decl, unnamed(value)}
	}
	return value
}

func (m *Machine) opaquePointer(target typ) Value {
	if target.decl() == nil {
		return nil
	}
	return &Cell{m.convert(nil, target), target}
}

// cast is an explicit conversion.
func (m *Machine) cast(value Value, t typ) Value {
	under := t.underlying()
	switch expr := under.expr.(type) {
	case *ast.StarExpr:
		if target := under.with(expr.X); target.decl() != nil {
			return &Cell{m.convert(Plain(value), target), target}
		}
	case *ast.Ident:
		if basicZero(expr.Name) != nil {
			value = unnamed(value)
		}
	}
	return m.convert(value, t)
}

// composite evaluates a composite literal. An inner one may leave out its type, which is then implied.
func (s *scope) composite(literal *ast.CompositeLit, implied typ) Value {
	t := implied
	if literal.Type != nil {
		t = typ{s.file, literal.Type}
	}
	switch under := t.underlying(); expr := under.expr.(type) {
	case *ast.StarExpr:
		return &Cell{Value: s.composite(literal, under.with(expr.X))}
	case *ast.ArrayType:
		list := &List{}
		for _, element := range literal.Elts {
			list.Items = append(list.Items, s.element(element, under.with(expr.Elt)))
		}
		return s.convert(list, t)
	case *ast.MapType:
		table := &Map{map[string]*Cell{}, under.with(expr.Value)}
		for _, element := range literal.Elts {
			entry := element.(*ast.KeyValueExpr)
			if key, ok := Plain(s.eval(entry.Key)).(string); ok {
				table.Entries[key] = s.element(entry.Value, table.elem)
			}
		}
		return s.convert(table, t)
	}
	value := s.zero(t)
	if owner, ok := value.(*Struct); ok {
		s.fill(owner, literal.Elts)
	}
	return value
}

func (s *scope) element(expr ast.Expr, t typ) *Cell {
	cell := &Cell{typ: t}
	if literal, ok := expr.(*ast.CompositeLit); ok {
		s.store(cell, s.composite(literal, t))
	} else {
		s.store(cell, s.eval(expr))
	}
	return cell
}

func (s *scope) fill(owner *Struct, elements []ast.Expr) {
	fields, _ := owner.Type.Fields()
	for i, element := range elements {
		if entry, keyed := element.(*ast.KeyValueExpr); keyed {
			if cell := s.field(owner, gosrc.BaseName(entry.Key)); cell != nil {
				s.store(cell, s.eval(entry.Value))
			}
		} else if i < len(fields) {
			s.store(s.field(owner, fields[i].Name), s.eval(element))
		}
	}
}
