package spec

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

func baseName(entry *tree.Node) string { return path.Base(strings.ReplaceAll(entry.Str(), `\`, "/")) }

func isYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
}

// unportable matches a file name that git or Windows could not hold as it is.
var unportable = regexp.MustCompile(`[<>:"|?*\x00-\x1f\x7f]|[. ]$|(?i)^\.git`)

// read reads the file that a spec entry names. Text is converted to UTF-8 with LF line ends, so that the output
// is the same on every OS. It returns nil if it has reported a finding.
func (r *resolver) read(entry *tree.Node) *cluster.File {
	if !entry.IsScalar() {
		return nil
	}
	file := &cluster.File{Name: baseName(entry), Origin: entry.Origin}
	location := source.Resolve(entry.Origin.File, entry.Text)
	data, err := r.request.Files.ReadFile(location)
	if err != nil {
		r.found.Add(load.Unreadable(r.request.Files, entry, err))
		return nil
	}
	if unportable.MatchString(file.Name) || deviceName.MatchString(strings.ToLower(file.Name)) {
		r.found.Add(diag.Errorf("invalid-name", "a file named `%s` cannot be checked out on every OS", file.Name).
			At(entry).Helpf("rename the file"))
		return nil
	}
	if file.Data = load.Text(data); !utf8.Valid(file.Data) || bytes.IndexByte(file.Data, 0) >= 0 {
		file.Data = data
	}
	if isYAML(file.Name) || path.Ext(file.Name) == ".json" {
		var found diag.List
		file.Documents, found = load.Documents(location, file.Data, load.Kubernetes)
		r.found.Add(found...)
	}
	r.found.Add(findSecretsInFile(location, file)...)
	return file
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
	if isYAML(file.Name) {
		file.Data = append([]byte("# "+artifact.Notice+"\n"), file.Data...)
	} else if len(file.Documents) > 0 {
		r.found.Add(load.MistakenForJSON(source.Resolve(entry.Origin.File, entry.Text), file.Data)...)
	}
	r.add(&r.c.Files, file, entry)
	return tree.NewString(filesFolder+"/"+file.Name, tree.Derived("where the file is shipped to", entry.Origin))
}

func (r *resolver) checkAuditPolicy(entry *tree.Node) {
	file := r.shipped(baseName(entry))
	if !entry.IsScalar() || file == nil {
		return
	}
	location := source.Resolve(entry.Origin.File, entry.Text)
	data, _ := r.request.Files.ReadFile(location) // shipFile has just read it
	documents, found := load.Documents(location, data, load.Kubernetes)
	if found.HasErrors() {
		r.found.Add(found...)
		return
	}
	policy := tree.NewList(nil, documents...).Get("0")
	if policy != nil {
		policy, found = shape.Lookup("#AuditPolicy").Check(policy, shape.Options{Dialect: load.Kubernetes})
		r.found.Add(found...)
	}
	if rules := policy.Get("rules"); policy == nil || rules.Is(tree.List) && rules.Len() == 0 {
		r.found.Add(diag.Errorf("missing-field",
			"the audit policy `%s` has no rules; the API server would exit at start", entry.Text).
			At(entry).Helpf("give it at least `rules: [{level: Metadata}]`"))
	}
}
