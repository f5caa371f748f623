package cuefile

import (
	"bytes"
	"io/fs"
	"path"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/schema"
)

// ImportPath is that of the published module, and of its one package.
const ImportPath = "github.com/nodecfg/nodecfg/schema"

// moduleFile names the oldest version of the language that the module has been run with.
const moduleFile = "module: \"" + ImportPath + "\"\nlanguage: version: \"v0.16.0\"\n"

// Published returns the CUE module that users get, with paths from its root.
func Published() []load.CUEFile {
	names, _ := fs.Glob(schema.Files(), "published/*.cue")
	files := []load.CUEFile{{Name: "cue.mod/module.cue", Text: []byte(moduleFile)}}
	for _, name := range names {
		text, _ := fs.ReadFile(schema.Files(), name) // Glob has just found it
		// In this repository the package needs another name, or CUE would join it with the one in the folder above.
		text = bytes.Replace(text, []byte("package published\n"), []byte("package schema\n"), 1)
		files = append(files, load.CUEFile{Name: path.Base(name), Text: text})
	}
	return files
}

// Provided returns what a spec gets that imports the published package, or nil for any other path. The limits are left
// out: the rules that they stand for run anyway, and say more.
func Provided(importPath string) []load.CUEFile {
	if importPath != ImportPath {
		return nil
	}
	var files []load.CUEFile
	for _, file := range Published() {
		if slices.Contains([]string{"spec.cue", "scalars.cue", "types.cue", "types_open.cue"}, file.Name) {
			files = append(files, load.CUEFile{Name: path.Join(ImportPath, file.Name), Text: file.Text})
		}
	}
	return files
}
