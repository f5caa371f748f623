package released

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestExportedNames(t *testing.T) {
	root := cmp.Or(*recordSource, filepath.Join("..", "..", ".."))
	var today []string
	for _, pattern := range []string{"compiler/*.go", "schema/*.go", "targets/*/*.go"} {
		files, err := filepath.Glob(filepath.Join(root, pattern))
		must(t, err)
		for _, name := range files {
			if strings.HasSuffix(name, "_test.go") {
				continue
			}
			folder, err := filepath.Rel(root, filepath.Dir(name))
			must(t, err)
			for _, declaration := range exported(t, name) {
				today = append(today, filepath.ToSlash(folder)+": "+declaration)
			}
		}
	}
	wantSuperset(t, "names.txt", today, *recordSource != "")
}

// exported describes each exported function, method, type, field, constant and variable of a Go file.
func exported(t *testing.T, name string) (found []string) {
	file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.SkipObjectResolution)
	must(t, err)
	ast.Inspect(file, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			found = append(found, describeFunc(node)...)
		case *ast.TypeSpec:
			found = append(found, describeType(node)...)
		case *ast.ValueSpec:
			for _, name := range node.Names {
				if name.IsExported() {
					found = append(found, "value "+name.Name)
				}
			}
		default:
			return true
		}
		return false
	})
	// No other module can name a package below internal/, so a type may move between those without breaking anyone.
	for _, spec := range file.Imports {
		importPath := strings.Trim(spec.Path.Value, `"`)
		if !strings.Contains(importPath, "/internal/") {
			continue
		}
		local := path.Base(importPath)
		if spec.Name != nil {
			local = spec.Name.Name
		}
		qualifier := regexp.MustCompile(`\b` + regexp.QuoteMeta(local) + `\.`)
		for i := range found {
			found[i] = qualifier.ReplaceAllString(found[i], "internal.")
		}
	}
	return found
}

func describeFunc(function *ast.FuncDecl) []string {
	receiver := typeList(function.Recv)
	if !function.Name.IsExported() || receiver != "" && !ast.IsExported(strings.TrimPrefix(receiver, "*")) {
		return nil
	}
	text := function.Name.Name + "(" + typeList(function.Type.Params) + ")"
	if receiver != "" {
		text = "(" + receiver + ") " + text
	}
	if results := typeList(function.Type.Results); results != "" {
		text += " (" + results + ")"
	}
	return []string{"func " + text}
}

func describeType(spec *ast.TypeSpec) []string {
	if !spec.Name.IsExported() {
		return nil
	}
	structure, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{"type " + spec.Name.Name + " " + types.ExprString(spec.Type)}
	}
	found := []string{"type " + spec.Name.Name + " struct"}
	for _, field := range structure.Fields.List {
		fieldType := types.ExprString(field.Type)
		if field.Tag != nil {
			fieldType += " " + field.Tag.Value
		}
		if len(field.Names) == 0 {
			found = append(found, "type "+spec.Name.Name+" embeds "+fieldType)
		}
		for _, name := range field.Names {
			if name.IsExported() {
				found = append(found, "field "+spec.Name.Name+"."+name.Name+" "+fieldType)
			}
		}
	}
	return found
}

// typeList gives the types of parameters or results without their names, which no caller depends on.
func typeList(fields *ast.FieldList) string {
	if fields == nil {
		return ""
	}
	var list []string
	for _, field := range fields.List {
		for range max(len(field.Names), 1) {
			list = append(list, types.ExprString(field.Type))
		}
	}
	return strings.Join(list, ", ")
}
