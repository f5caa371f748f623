package main

import (
	"go/ast"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
	"github.com/nodecfg/nodecfg/schema/gen/internal/interp"
)

// tomlScalars names the types of containerd's settings.
var tomlScalars = map[string]string{
	"bool": "boolean", "string": "string", "float64": "float", "any": "any",
	"int": "integer", "int32": "integer", "int64": "integer", "uint32": "integer", "uint64": "integer",
}

// machineDefaults are the settings whose default depends on the machine's processor.
var machineDefaults = []string{"platforms", "unpack_config"}

// tomlType describes a type as a word for a scalar, [T] for a list, {"*": T} for a table with any keys,
// and otherwise a table of its keys.
func tomlType(decl *gosrc.Decl) any {
	if decl.File.Package.Decls[decl.Name+".UnmarshalText"] != nil {
		if !strings.EqualFold(decl.Name, "duration") {
			panic(upstreamError(decl.ID() + " decodes itself"))
		}
		return "duration"
	}
	fields, isStruct := decl.Fields()
	if !isStruct {
		return tomlTypeOf(decl.File, decl.Type)
	}
	table := document{}
	for _, field := range fields {
		switch key := field.Key("toml"); {
		case key == "-" || strings.HasPrefix(key, "XXX_") || key == "plugins":
		case key == "":
			maps.Copy(table, tomlType(field.TypeDecl()).(document))
		default:
			table[key] = tomlTypeOf(field.File, field.Type)
		}
	}
	return table
}

func tomlTypeOf(file *gosrc.File, expr ast.Expr) any {
	if file.ID(expr) == "time.Duration" {
		return "duration"
	}
	if decl := file.Resolve(expr); decl != nil {
		return tomlType(decl)
	}
	switch expr := expr.(type) {
	case *ast.StarExpr:
		return tomlTypeOf(file, expr.X)
	case *ast.ArrayType:
		return []any{tomlTypeOf(file, expr.Elt)}
	case *ast.MapType:
		return document{"*": tomlTypeOf(file, expr.Value)}
	case *ast.InterfaceType:
		return "any"
	case *ast.Ident:
		if word, ok := tomlScalars[expr.Name]; ok {
			return word
		}
	}
	panic(unreadable(file, expr, "has no TOML type"))
}

// tomlValue converts a default. A struct loses its zero values; a map keeps them, since its keys say something.
func tomlValue(where string, value interp.Value, isDuration bool) any {
	switch value := interp.Plain(value).(type) {
	case int64:
		if isDuration {
			return time.Duration(value).String()
		}
	case *interp.Map:
		table := document{}
		for key, entry := range value.Entries {
			table[key] = tomlValue(where+"."+key, entry, false)
		}
		return table
	case *interp.Struct:
		if isDuration {
			return encodeDuration(where, value)
		}
		return tomlStruct(where, value)
	}
	return encode(where, value)
}

func tomlStruct(where string, value *interp.Struct) document {
	table := document{}
	fields, _ := value.Type.Fields()
	for _, field := range fields {
		key, cell := field.Key("toml"), value.Cells[field.Name]
		if cell == nil || key == "-" || slices.Contains(machineDefaults, key) {
			continue
		}
		isDuration := key != "plugins" && tomlTypeOf(field.File, field.Type) == "duration"
		switch entry := tomlValue(where+"."+key, cell, isDuration); {
		case entry == nil || isZero(entry):
		case key == "":
			maps.Copy(table, entry.(document))
		default:
			table[key] = entry
		}
	}
	return table
}
