package named

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/spec/secret"
)

// packageFiles reads the files that may belong to a CUE package.
type packageFiles struct {
	source.FS
	reader *Reader
}

// ReadFile implements source.FS.
func (p packageFiles) ReadFile(name string) ([]byte, error) {
	if p.reader.placeOf(name) == inGit {
		return nil, errors.New("it leads into git's own folder")
	}
	return readRegular(p.FS, name)
}

// Spec parses a spec or a base. One in CUE draws on its package and its imports, and each of those files is held to
// the rules of [Reader.Read], as if the spec's first line named it.
func (r *Reader) Spec(location string, data []byte) (*File, diag.List) {
	file := &File{Location: location, Data: data}
	var found diag.List
	around := load.Surroundings{Files: packageFiles{r.files, r}, Provided: cuefile.Provided}
	file.Documents, file.Parts, found = load.Package(location, data, around)
	start := &tree.Origin{File: location, Value: tree.Span{Line: 1, Column: 1}}
	for _, part := range file.Parts {
		if r.placeOf(part) == outside {
			entry := tree.NewString(filepath.ToSlash(part), start)
			r.noteOutside(part, entry, true)
			found = slices.Insert(found, 0, outsideFinding(entry))
		}
	}
	if len(file.Documents) > 0 {
		found.Add(secret.InSpec(file.Documents[0])...)
	}
	return file, found
}
