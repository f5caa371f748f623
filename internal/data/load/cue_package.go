package load

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/parser"
	"cuelang.org/go/cue/token"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// CUE's own loader reads the disk and asks registries. This one reads a source.FS, so that it also serves a git
// revision and an editor's unsaved text, and it hands the worker nothing but bytes.
// https://cuelang.org/docs/concept/modules-packages-instances/

// CUEFile is one file of a package.
type CUEFile struct {
	Name string
	Text []byte
}

// Surroundings is what a CUE file may draw on.
type Surroundings struct {
	Files source.FS
	// Provided returns the files of a package that nodecfg holds itself, or nil.
	Provided func(importPath string) []CUEFile
}

// IsCUE reports whether a file's name says that it is CUE.
func IsCUE(file string) bool { return strings.EqualFold(filepath.Ext(file), ".cue") }

// Package is [Documents] for a spec. A CUE file then stands for its whole package, and may import from its module.
// parts are the other files that went into the value or the findings.
func Package(file string, data []byte, around Surroundings) (documents []*tree.Node, parts []string, found diag.List) {
	if !IsCUE(file) || len(data) > source.MaxFileSize {
		documents, found = Documents(file, data, Spec)
		return documents, nil, found
	}
	g := gatherer{Surroundings: around, program: cueProgram{Imports: map[string]cuePackage{}, MayImport: true}}
	g.findModule(filepath.Dir(file))
	own := CUEFile{file, Text(data)}
	g.program.Files = []CUEFile{own}
	if header := readHeader(own); header.name != "" {
		isOwn := func(other CUEFile) bool { return filepath.Clean(other.Name) == filepath.Clean(file) }
		others := slices.DeleteFunc(g.instance(filepath.Dir(file), header.name), isOwn)
		g.program.Files = append(g.program.Files, others...)
	}
	g.follow(g.program.Files)
	if g.found.HasErrors() {
		return nil, nil, g.found
	}
	result := evaluate(g.program)
	return result.Documents, result.Parts, result.Found
}

// gatherer collects the files that a package needs.
type gatherer struct {
	Surroundings
	program cueProgram
	// root is the folder that holds cue.mod, or "" outside a module.
	root  string
	found diag.List
}

// above returns a folder's parent, spelt as the folder is, or false at the top.
func above(folder string) (string, bool) {
	absolute, err := filepath.Abs(folder)
	return filepath.Join(folder, ".."), err == nil && filepath.Dir(absolute) != absolute
}

func (g *gatherer) findModule(folder string) {
	for more := true; more; folder, more = above(folder) {
		name := filepath.Join(folder, "cue.mod", "module.cue")
		if _, err := g.Files.Stat(name); err != nil {
			continue
		}
		g.root = folder
		text, _ := g.Files.ReadFile(name)
		if r := newReader(name, Text(text), Spec); r.checkEntries() && r.checkTerms() {
			file, _ := parser.ParseFile(name, r.text)
			if literal, ok := topField(file, "module").(*ast.BasicLit); ok {
				path, _ := strconv.Unquote(literal.Value)
				g.program.Module, _, _ = strings.Cut(path, "@")
			}
		}
		return
	}
}

// instance returns the files of a package in a folder, and in the folders above it up to the module's root.
func (g *gatherer) instance(folder, name string) []CUEFile {
	files := g.inFolder(folder, name)
	for more := g.root != ""; more && !sameFolder(folder, g.root); {
		folder, more = above(folder)
		files = append(files, g.inFolder(folder, name)...)
	}
	return files
}

func sameFolder(a, b string) bool {
	a, _ = filepath.Abs(a)
	b, _ = filepath.Abs(b)
	return a == b
}

func (g *gatherer) inFolder(folder, name string) (files []CUEFile) {
	entries, _ := g.Files.ReadDir(folder)
	for _, entry := range entries {
		base, isCUE := strings.CutSuffix(entry.Name(), ".cue")
		if !isCUE || entry.IsDir() || strings.IndexAny(entry.Name(), "._") == 0 ||
			strings.HasSuffix(base, "_test") || strings.HasSuffix(base, "_tool") {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		data, err := g.Files.ReadFile(path)
		if err != nil {
			g.found.Add(diag.Errorf("file-unreadable",
				"cannot read this file, which may belong to the package `%s`: %v", name, err).
				InFile(path).Helpf("make it readable, or remove it"))
			continue
		}
		if file := (CUEFile{path, Text(data)}); readHeader(file).isIn(name) {
			files = append(files, file)
		}
	}
	return files
}

// follow adds the packages that some files import, and those that these import in turn. One that is not found is
// left for the worker to report, since only it can tell which of the files count.
func (g *gatherer) follow(files []CUEFile) {
	for _, file := range files {
		for _, written := range readHeader(file).imports {
			if _, known := g.program.Imports[written]; known || isStandard(written) {
				continue
			}
			imported := g.find(ast.ParseImportPath(written))
			g.program.Imports[written] = imported
			g.follow(imported.Files)
		}
	}
}

func isStandard(importPath string) bool {
	first, _, _ := strings.Cut(importPath, "/")
	return !strings.Contains(first, ".")
}

func (g *gatherer) find(path ast.ImportPath) cuePackage {
	if files := g.Provided(path.Path); files != nil {
		return cuePackage{Files: files, Provided: true}
	}
	if g.root == "" || slices.Contains(strings.Split(path.Path, "/"), "..") || !filepath.IsLocal(path.Path) {
		return cuePackage{}
	}
	if below, ok := strings.CutPrefix(path.Path+"/", g.program.Module+"/"); ok && g.program.Module != "" {
		folder := filepath.Join(g.root, filepath.FromSlash(below))
		if len(g.inFolder(folder, path.Qualifier)) == 0 {
			return cuePackage{}
		}
		return cuePackage{Files: g.instance(folder, path.Qualifier)}
	}
	var vendored cuePackage
	for _, kind := range []string{"gen", "pkg", "usr"} {
		folder := filepath.Join(g.root, "cue.mod", kind, filepath.FromSlash(path.Path))
		vendored.Files = append(vendored.Files, g.inFolder(folder, path.Qualifier)...)
	}
	return vendored
}

// header is what stands before a file's first field.
type header struct {
	name    string
	imports []string
	// excluded is set by @ignore(), or by an @if(…) that needs a tag: nodecfg sets none.
	excluded bool
}

func (h header) isIn(name string) bool { return h.name == name && !h.excluded }

func readHeader(file CUEFile) (h header) {
	syntax, _ := parser.ParseFile(file.Name, file.Text, parser.ImportsOnly)
	if syntax == nil {
		return h
	}
	for spec := range syntax.ImportSpecs() {
		path, _ := strconv.Unquote(spec.Path.Value)
		h.imports = append(h.imports, path)
	}
	for _, declaration := range syntax.Decls {
		if clause, ok := declaration.(*ast.Package); ok && clause.Name != nil && clause.Name.Name != "_" {
			h.name = clause.Name.Name
			break
		}
		if attribute, ok := declaration.(*ast.Attribute); ok {
			key, body := attribute.Split()
			const longestCondition = 1024
			condition, _ := parser.ParseExpr(file.Name, body[:min(len(body), longestCondition)])
			h.excluded = h.excluded || key == "ignore" || key == "if" && !holdsWithoutTags(condition)
		}
	}
	return h
}

func holdsWithoutTags(condition ast.Expr) bool {
	switch e := condition.(type) {
	case *ast.ParenExpr:
		return holdsWithoutTags(e.X)
	case *ast.UnaryExpr:
		return e.Op == token.NOT && !holdsWithoutTags(e.X)
	case *ast.BinaryExpr:
		x, y := holdsWithoutTags(e.X), holdsWithoutTags(e.Y)
		return x && y || e.Op == token.LOR && (x || y)
	}
	return false
}
