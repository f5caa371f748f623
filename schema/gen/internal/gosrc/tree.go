package gosrc

import (
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// Tree parses packages on demand. It is not safe for concurrent use.
type Tree struct {
	modules  *Modules
	goos     string
	packages map[string]*Package
	outlines map[string]outline
}

// Package holds the top-level declarations of one package. One outside the modules is empty.
type Package struct {
	Path  string
	Files []*File
	// Decls is keyed by name, and by Type.Name for a method.
	Decls map[string]*Decl
	// Inits lists the init functions.
	Inits []*Decl
}

// File is the scope in which an expression's names are resolved.
type File struct {
	*ast.File
	Package  *Package
	tree     *Tree
	resolved map[ast.Expr]*Decl
}

// Decl is one type, function, constant or variable.
type Decl struct {
	Name string
	File *File
	Kind token.Token // TYPE, FUNC, CONST or VAR
	Func *ast.FuncDecl
	// Type is a type's definition or a value's declared type.
	Type, Value ast.Expr
	Alias       bool
}

// ID gives the import path and the name, such as k8s.io/api/core/v1.Taint.
func (d *Decl) ID() string { return d.File.Package.Path + "." + d.Name }

// irrelevant matches large generated files that declare nothing we read.
var irrelevant = regexp.MustCompile(
	`_test\.go$|\.pb\.go$|swagger_doc|^zz_generated\.(deepcopy|openapi|valid|prerelease)`)

// Package returns the package at an import path. Released source always parses, so a fault panics.
func (t *Tree) Package(importPath string) *Package {
	if pkg := t.packages[importPath]; pkg != nil {
		return pkg
	}
	pkg := &Package{Path: importPath, Decls: map[string]*Decl{}}
	t.packages[importPath] = pkg
	for _, name := range t.sources(importPath) {
		syntax := t.modules.parsed[name]
		if syntax == nil {
			syntax = parse(name, nil, 0)
			t.modules.parsed[name] = syntax
		}
		file := &File{File: syntax, Package: pkg, tree: t, resolved: map[ast.Expr]*Decl{}}
		pkg.Files = append(pkg.Files, file)
		for _, decl := range syntax.Decls {
			file.declare(decl)
		}
	}
	return pkg
}

// Find returns the declaration with an ID, or nil.
func (t *Tree) Find(id string) *Decl {
	dir, rest := path.Split(id)
	pkg, name, _ := strings.Cut(rest, ".")
	return t.Package(dir + pkg).Decls[name]
}

// Folders lists the folders directly below a package.
func (t *Tree) Folders(importPath string) []string {
	entries, _ := os.ReadDir(t.modules.dir(importPath))
	var names []string
	for _, entry := range entries {
		if entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (t *Tree) sources(importPath string) []string {
	dir := t.modules.dir(importPath)
	entries, _ := os.ReadDir(dir) // a package that this release lacks is empty
	context := build.Context{GOOS: t.goos, GOARCH: "amd64", Compiler: "gc", ReleaseTags: build.Default.ReleaseTags}
	context.CgoEnabled = t.modules.Cgo
	var names []string
	for _, entry := range entries {
		// oci.pb.go declares the options that containerd gives runc.
		if name := entry.Name(); !strings.HasSuffix(name, ".go") ||
			irrelevant.MatchString(name) && name != "oci.pb.go" {
			continue
		}
		if match, _ := context.MatchFile(dir, entry.Name()); match {
			names = append(names, filepath.Join(dir, entry.Name()))
		}
	}
	return names
}

func parse(name string, source any, mode parser.Mode) *ast.File {
	file, err := parser.ParseFile(token.NewFileSet(), name, source, mode|parser.SkipObjectResolution)
	if err != nil {
		panic(err)
	}
	return file
}

func (f *File) declare(decl ast.Decl) {
	add := func(d *Decl) {
		d.File = f
		if d.Name == "init" {
			f.Package.Inits = append(f.Package.Inits, d)
		} else {
			f.Package.Decls[d.Name] = d
		}
	}
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		name := decl.Name.Name
		if decl.Recv != nil {
			name = BaseName(decl.Recv.List[0].Type) + "." + name
		}
		add(&Decl{Name: name, Kind: token.FUNC, Func: decl})
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				add(&Decl{Name: spec.Name.Name, Kind: token.TYPE, Type: spec.Type, Alias: spec.Assign.IsValid()})
			case *ast.ValueSpec:
				for i, name := range spec.Names {
					value := &Decl{Name: name.Name, Kind: decl.Tok, Type: spec.Type}
					if i < len(spec.Values) {
						value.Value = spec.Values[i]
					}
					add(value)
				}
			}
		}
	}
}

// BaseName gives T for T, *T, pkg.T and T[P].
func BaseName(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.SelectorExpr:
		return expr.Sel.Name
	case *ast.StarExpr:
		return BaseName(expr.X)
	case *ast.IndexExpr:
		return BaseName(expr.X)
	case *ast.IndexListExpr:
		return BaseName(expr.X)
	}
	return ""
}

// Import returns the import path that a name stands for in this file, or "".
func (f *File) Import(name string) string {
	for _, spec := range f.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		switch {
		case spec.Name != nil:
			if spec.Name.Name == name {
				return importPath
			}
		case path.Base(importPath) == name,
			strings.TrimPrefix(path.Base(strings.TrimSuffix(importPath, "/v2")), "go-") == name:
			return importPath
		}
	}
	return ""
}

// ID gives the ID that a name or pkg.Name refers to, even outside the modules, and "" for any other expression.
func (f *File) ID(expr ast.Expr) string {
	switch expr := expr.(type) {
	case *ast.Ident:
		if decl := f.Package.Decls[expr.Name]; decl != nil {
			return decl.ID()
		}
	case *ast.SelectorExpr:
		if pkg, ok := expr.X.(*ast.Ident); ok {
			if importPath := f.Import(pkg.Name); importPath != "" {
				return importPath + "." + expr.Sel.Name
			}
		}
	}
	return ""
}

// Resolve returns the declaration that a name or pkg.Name refers to, or nil.
func (f *File) Resolve(expr ast.Expr) *Decl {
	decl, seen := f.resolved[expr]
	if !seen {
		if id := f.ID(expr); id != "" {
			decl = f.tree.Find(id)
		}
		f.resolved[expr] = decl
	}
	return decl
}
