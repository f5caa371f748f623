// Package interp runs Go source without compiling it, far enough to see which defaults, feature gates and
// flags a program sets up.
//
// Compiling the components would give the same answers, but it means building all of Kubernetes for every minor,
// and their Windows builds could not run on the machine that generates the tables. Interpreting needs only the source.
//
// It is lenient. Whatever it cannot work out, such as a call into a package that it does not have, gives
// an unknown value. An `if` on an unknown condition is skipped if it bails out, as error handling does,
// and entered otherwise.
package interp

import (
	"go/ast"
	"go/token"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
)

// Machine holds the state of one program.
type Machine struct {
	// Host returns the value that stands in for a function, constant or variable, or nil.
	// For a type, it returns the Func that makes its zero value.
	Host func(id string) Value
	// Opaque reports whether a function is not worth running.
	Opaque func(*gosrc.Decl) bool
	// Guesses counts the branches on an unknown condition. While it is 0, the run is exact.
	Guesses int

	stack       []string
	globals     map[*gosrc.Decl]*Cell
	initialized map[*gosrc.Package]bool
	active      map[*ast.BlockStmt]int
}

// New returns a machine in which nothing has run.
func New(host func(id string) Value, opaque func(*gosrc.Decl) bool) *Machine {
	return &Machine{
		Host: host, Opaque: opaque,
		globals: map[*gosrc.Decl]*Cell{}, initialized: map[*gosrc.Package]bool{}, active: map[*ast.BlockStmt]int{},
	}
}

// Where names the running functions, innermost last.
func (m *Machine) Where() string { return strings.Join(m.stack, " > ") }

// Init runs a package's init functions, once. Using one of its variables does so too.
func (m *Machine) Init(pkg *gosrc.Package) {
	if m.initialized[pkg] {
		return
	}
	m.initialized[pkg] = true
	for _, decl := range pkg.Inits {
		m.function(decl, nil)(nil)
	}
}

// Global returns the value of a top-level function, constant or variable.
func (m *Machine) Global(decl *gosrc.Decl) Value { return m.global(decl).Value }

func (m *Machine) global(decl *gosrc.Decl) *Cell {
	if cell := m.globals[decl]; cell != nil {
		return cell
	}
	cell := &Cell{typ: typ{decl.File, decl.Type}}
	m.globals[decl] = cell
	switch {
	case decl.Kind == token.FUNC:
		cell.Value = m.function(decl, nil)
	case decl.Value != nil:
		m.store(cell, m.scope(decl.File).eval(decl.Value))
	case decl.Kind == token.VAR:
		cell.Value = m.zero(cell.typ)
	}
	if decl.Kind == token.VAR {
		m.Init(decl.File.Package)
	}
	return cell
}

// Call calls a function. The result of calling anything else is unknown.
func Call(function Value, args ...Value) Value {
	if function, ok := unnamed(function).(Func); ok {
		return function(args)
	}
	return nil
}

// Member returns a field or method of a value.
func (m *Machine) Member(value Value, name string) Value {
	return m.member(&Cell{Value: value}, name).Value
}

// member finds a field or a method, also in embedded structs. If there is none, its value is unknown.
func (m *Machine) member(owner *Cell, name string) *Cell {
	if cell := m.findMember(owner, name, 0); cell != nil {
		return cell
	}
	return &Cell{}
}

const maxEmbedding = 8

func (m *Machine) findMember(owner *Cell, name string, depth int) *Cell {
	switch value := owner.Value.(type) {
	case *Cell:
		return m.findMember(value, name, depth)
	case Object:
		if member := value.Member(name); member != nil {
			return &Cell{Value: member}
		}
	case int64: // only a time.Duration is a plain number with methods
		if name == "String" {
			return &Cell{Value: Func(func([]Value) Value { return time.Duration(value).String() })}
		}
	case Named:
		return m.method(value.Type, owner, name)
	case *Struct:
		if method := m.method(value.Type, owner, name); method != nil {
			return method
		}
		if cell := m.field(value, name); cell != nil || depth == maxEmbedding {
			return cell
		}
		fields, _ := value.Type.Fields()
		for _, field := range fields {
			if !field.Embedded {
				continue
			}
			if cell := m.findMember(m.field(value, field.Name), name, depth+1); cell != nil {
				return cell
			}
		}
	}
	return nil
}

func (m *Machine) method(owner *gosrc.Decl, receiver *Cell, name string) *Cell {
	if owner == nil {
		return nil
	}
	decl := owner.File.Package.Decls[owner.Name+"."+name]
	if decl == nil {
		return nil
	}
	if _, byPointer := decl.Func.Recv.List[0].Type.(*ast.StarExpr); byPointer {
		return &Cell{Value: m.function(decl, receiver)}
	}
	return &Cell{Value: m.function(decl, receiver.Value)}
}

// field returns a struct's own field, or nil.
func (m *Machine) field(owner *Struct, name string) *Cell {
	if cell := owner.Cells[name]; cell != nil {
		return cell
	}
	fields, _ := owner.Type.Fields()
	for _, field := range fields {
		if field.Name != name {
			continue
		}
		cell := &Cell{typ: typ{field.File, field.Type}}
		if owner.opaque {
			cell.Value = m.convert(nil, cell.typ)
		} else {
			cell.Value = m.zero(cell.typ)
		}
		owner.Cells[name] = cell
		return cell
	}
	return nil
}

func (m *Machine) store(cell *Cell, value Value) { cell.Value = m.convert(clone(value), cell.typ) }
