package load

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue/ast"
	"cuelang.org/go/cue/build"
	"cuelang.org/go/cue/literal"
	"cuelang.org/go/cue/token"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
)

// cueProgram is all that a worker needs to evaluate a file.
type cueProgram struct {
	// Files starts with the file itself. The others have the same package clause.
	Files []CUEFile
	// Imports is by each import's path as it is written. Without MayImport, only CUE's own library is allowed.
	Imports   map[string]cuePackage
	MayImport bool
	// Module is the path of the file's module, if it has one.
	Module  string
	Dialect Dialect
}

type cuePackage struct {
	Files []CUEFile
	// Provided marks nodecfg's own, in which no finding is placed.
	Provided bool
}

// linker makes CUE's instances of a program, in the worker. Its reader is that of the file itself.
type linker struct {
	*reader
	program cueProgram
	context *build.Context
	// instances is by import path. One that is still being linked is nil.
	instances map[string]*build.Instance
}

// parsed is one file of a package. syntax is nil after an error, which its reader holds.
type parsed struct {
	*reader
	syntax *ast.File
}

func parseAll(files []CUEFile, dialect Dialect) (all []parsed) {
	for _, file := range files {
		one := parsed{reader: newReader(file.Name, file.Text, dialect)}
		if one.checkCharacters() {
			one.syntax = one.parseCUE(one.text)
		}
		all = append(all, one)
	}
	return all
}

// link returns the instance of the program's own package. After an error, the reader is broken.
func (r *reader) link(program cueProgram) *build.Instance {
	l := linker{r, program, build.NewContext(), map[string]*build.Instance{}}
	r.parts = map[string]*reader{}
	return l.instance("", members(parseAll(program.Files, program.Dialect)), false)
}

func (l linker) instance(importPath string, files []parsed, provided bool) *build.Instance {
	instance := l.context.NewInstance("", nil)
	instance.ImportPath = importPath
	for _, file := range files {
		if !provided {
			l.parts[file.file] = file.reader
		}
		if file.syntax != nil {
			if err := instance.AddSyntax(file.syntax); err != nil {
				file.explainCUESyntax(err)
			}
			for spec := range file.syntax.ImportSpecs() {
				imported := l.imported(file.reader, spec)
				if imported != nil && !slices.Contains(instance.Imports, imported) {
					instance.Imports = append(instance.Imports, imported)
				}
			}
		}
		l.found.Add(file.found...)
		l.broken = l.broken || file.broken || file.syntax == nil
	}
	return instance
}

// imported returns the instance that an import means. It is nil for CUE's own library, and after an error.
func (l linker) imported(file *reader, spec *ast.ImportSpec) *build.Instance {
	path, _ := strconv.Unquote(spec.Path.Value)
	found := l.program.Imports[path]
	switch instance, begun := l.instances[path]; {
	case isStandard(path) || !l.program.MayImport:
		file.checkImport(spec)
	case instance != nil:
		return instance
	case begun:
		file.refuseImport(spec, "it imports this package in turn", "move what both need into a third package")
	case len(found.Files) > 0:
		l.instances[path] = nil
		l.instances[path] = l.instance(path, parseAll(found.Files, l.dialect), found.Provided)
		return l.instances[path]
	case l.program.Module == "":
		file.refuseImport(spec, "this file is in no CUE module",
			"run `cue mod init` in a folder that holds both packages")
	case strings.HasPrefix(ast.ParseImportPath(path).Path+"/", l.program.Module+"/"):
		file.refuseImport(spec, "its folder has no file of that package",
			"check the path, and the `package` clause of the files there")
	default:
		file.refuseImport(spec, "it is not in the module `"+shorten(l.program.Module)+"`, and nodecfg uses no registry",
			"copy the package into cue.mod/pkg/, under its import path")
	}
	return nil
}

// checkImport refuses all but CUE's own library, and of that the tools.
func (r *reader) checkImport(spec *ast.ImportSpec) {
	switch path, _ := strconv.Unquote(spec.Path.Value); {
	case path == "tool" || strings.HasPrefix(path, "tool/"):
		r.refuseImport(spec, "nodecfg runs no tools", "move this into a file whose name ends in _tool.cue")
	case !isStandard(path):
		r.refuseImport(spec, "nodecfg reads this one file", "import only CUE's standard library")
	}
}

func (r *reader) refuseImport(spec *ast.ImportSpec, why, help string) {
	r.report(diag.Errorf(ruleSyntax, "%s cannot be imported: %s", shorten(spec.Path.Value), why).Helpf("%s", help),
		r.nodeSpan(spec.Path), "")
	r.broken = true
}

// members picks the files that make up the first one's value. The others of its package are left out if they have a
// use of their own: a second whole spec, a policy, or a file that one of them names, such as a base.
func members(files []parsed) []parsed {
	named := map[string]bool{}
	for _, file := range files {
		for _, path := range file.cuePaths() {
			named[path] = true
		}
	}
	isNamed := func(file parsed) bool { return named[absolute(file.file)] }
	if isNamed(files[0]) {
		return files[:1]
	}
	return append(files[:1:1], slices.DeleteFunc(slices.Clone(files[1:]), func(file parsed) bool {
		return isNamed(file) || files[0].isWholeSpec() && file.isWholeSpec() || topField(file.syntax, "node") != nil
	})...)
}

func absolute(path string) string {
	path, _ = filepath.Abs(path)
	return path
}

// cuePaths returns the other CUE files that a file's texts name.
func (p parsed) cuePaths() (paths []string) {
	if p.syntax == nil {
		return nil
	}
	ast.Walk(p.syntax, func(node ast.Node) bool {
		if text, ok := node.(*ast.BasicLit); ok && text.Kind == token.STRING && strings.Contains(text.Value, ".cue") {
			written, _ := literal.Unquote(text.Value)
			if path := absolute(source.Resolve(p.file, written)); path != absolute(p.file) {
				paths = append(paths, path)
			}
		}
		return true
	}, nil)
	return paths
}

// isWholeSpec reports whether a file has an apiVersion, and gives its cluster a name and not only a type for one.
func (p parsed) isWholeSpec() bool {
	name := topField(p.syntax, "name")
	if name == nil || topField(p.syntax, "apiVersion") == nil {
		return false
	}
	_, rank := decisive(name)
	return rank > constraint
}

// topField returns the value of a field that lands at the top of a file, or nil.
func topField(node ast.Node, name string) (value ast.Expr) {
	var within []ast.Decl
	switch n := node.(type) {
	case *ast.File:
		if n != nil {
			within = n.Decls
		}
	case *ast.StructLit:
		within = n.Elts
	case *ast.EmbedDecl:
		return topField(n.Expr, name)
	case *ast.Comprehension:
		return topField(n.Value, name)
	case *ast.BinaryExpr:
		if value = topField(n.Y, name); value == nil {
			value = topField(n.X, name)
		}
	case *ast.Field:
		if label, _, _ := ast.LabelName(n.Label); label == name {
			value = n.Value
		}
	}
	for _, declaration := range within {
		if found := topField(declaration, name); found != nil {
			value = found
		}
	}
	return value
}
