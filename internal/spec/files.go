package spec

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

func baseName(entry *tree.Node) string { return path.Base(strings.ReplaceAll(entry.Str(), `\`, "/")) }

// unportable matches a file name that git or Windows could not hold as it is.
var unportable = regexp.MustCompile(`[<>:"|?*\x00-\x1f\x7f]|[. ]$|(?i)^\.git`)

// read reads a file that the spec names and the output copies. It returns nil if it has reported a finding.
func (r *resolver) read(entry *tree.Node) *cluster.File {
	file, found := r.c.Named.Read(entry, named.Copy)
	if r.found.Add(found...); file == nil {
		return nil
	}
	name := baseName(entry)
	if unportable.MatchString(name) || deviceName.MatchString(strings.ToLower(name)) {
		r.found.Add(diag.Errorf("invalid-name", "a file named `%s` cannot be checked out on every OS", name).
			At(entry).Helpf("rename the file"))
		return nil
	}
	return &cluster.File{Name: name, Data: file.Data, Source: file.Location, Documents: file.Documents,
		Origin: entry.Origin}
}

func (r *resolver) shipped(name string) *cluster.File {
	if i := slices.IndexFunc(r.c.Files, func(f cluster.File) bool { return f.Name == name }); i >= 0 {
		return &r.c.Files[i]
	}
	return nil
}

// add appends a file, unless it is there already. Two different files of one name are an error.
func (r *resolver) add(files *[]cluster.File, file *cluster.File, entry *tree.Node) {
	i := slices.IndexFunc(*files, func(f cluster.File) bool { return strings.EqualFold(f.Name, file.Name) })
	switch {
	case i < 0:
		*files = append(*files, *file)
	case (*files)[i].Name != file.Name || !bytes.Equal((*files)[i].Data, file.Data):
		first := (*files)[i].Origin
		r.found.Add(diag.Errorf("duplicate-name",
			"`%s` would land on the file from `%s`, which has the same name", entry.Text, first.Path).
			At(entry).Relate(first, "the other file of this name").Helpf("rename one of them"))
	}
}

// shipFile adds a file to every control plane's files/, and returns its path there.
func (r *resolver) shipFile(entry *tree.Node) *tree.Node {
	file := r.read(entry)
	if file == nil {
		return &tree.Node{Kind: tree.Unknown, Origin: entry.Origin}
	}
	if named.IsYAML(file.Name) {
		file.Data = append([]byte(artifact.Header), file.Data...)
	} else if len(file.Documents) > 0 {
		r.found.Add(load.MistakenForJSON(named.Location(entry), file.Data)...)
	}
	r.add(&r.c.Files, file, entry)
	return tree.NewString(filesFolder+"/"+file.Name, tree.Derived("where the file is shipped to", entry.Origin))
}
