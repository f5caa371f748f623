package interp

import (
	"go/ast"
	"maps"
	"slices"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
)

// Value is a bool, int64, float64, string, Nil, *Cell (a pointer), *Struct, *List, *Map, Named, Tuple, Func or Object.
// Go's nil stands for a value that is not known.
type Value any

// Nil is the interpreted program's nil.
type Nil struct{}

// Tuple holds the results of a function that has several.
type Tuple []Value

// Func is a function, interpreted or supplied by the host.
type Func func(args []Value) Value

// Object is a value that the host models. Taking its address or dereferencing it gives the same Object.
type Object interface {
	// Member returns a field or a method.
	Member(name string) Value
}

// Named is a value whose type has methods but is no struct.
type Named struct {
	Type  *gosrc.Decl
	Value Value
}

// Cell is a variable, a field or an element.
type Cell struct {
	Value Value
	typ   typ
}

// List is a slice.
type List struct{ Items []*Cell }

// Map is a map whose keys are strings. Entries under any other key are dropped.
type Map struct {
	Entries map[string]*Cell
	elem    typ
}

// Keys returns the keys in order.
func (m *Map) Keys() []string { return slices.Sorted(maps.Keys(m.Entries)) }

// Struct is a struct. Each field is created when it is first used.
type Struct struct {
	Type *gosrc.Decl
	// Cells holds the fields that were used.
	Cells map[string]*Cell
	// opaque is set if the struct came from code that did not run: its other fields are unknown, not zero.
	opaque bool
}

// typ is a type as written. The zero typ is unknown.
type typ struct {
	file *gosrc.File
	expr ast.Expr
}

func (t typ) with(expr ast.Expr) typ { return typ{t.file, expr} }

// Plain strips pointers and type names from a value.
func Plain(value Value) Value {
	for {
		switch wrapper := value.(type) {
		case *Cell:
			value = wrapper.Value
		case Named:
			value = wrapper.Value
		default:
			return value
		}
	}
}

// Text returns a string, or "" for any other value.
func Text(value Value) string {
	text, _ := Plain(value).(string)
	return text
}

// Items returns the elements of a list.
func Items(value Value) []Value {
	var items []Value
	if list, ok := Plain(value).(*List); ok {
		for _, item := range list.Items {
			items = append(items, item.Value)
		}
	}
	return items
}

// Entries returns the entries of a map.
func Entries(value Value) map[string]Value {
	entries := map[string]Value{}
	if table, ok := Plain(value).(*Map); ok {
		for key, cell := range table.Entries {
			entries[key] = cell.Value
		}
	}
	return entries
}

// NewList returns a slice of these items.
func NewList(items ...Value) *List {
	list := &List{}
	for _, item := range items {
		list.Items = append(list.Items, &Cell{Value: item})
	}
	return list
}

// NewRecord returns a struct of no known type. Its other fields are unknown.
func NewRecord(fields map[string]Value) *Struct {
	record := &Struct{Cells: map[string]*Cell{}, opaque: true}
	for name, value := range fields {
		record.Cells[name] = &Cell{Value: value}
	}
	return record
}

func unnamed(value Value) Value {
	if named, ok := value.(Named); ok {
		return named.Value
	}
	return value
}

// clone copies a struct, as Go does when one is assigned or passed.
func clone(value Value) Value {
	original, ok := value.(*Struct)
	if !ok {
		return value
	}
	copied := &Struct{Type: original.Type, Cells: make(map[string]*Cell, len(original.Cells)), opaque: original.opaque}
	for name, cell := range original.Cells {
		copied.Cells[name] = &Cell{clone(cell.Value), cell.typ}
	}
	return copied
}
