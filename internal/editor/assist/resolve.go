package assist

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/outline"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// resolve resolves the file if it is a spec, and each spec that extends it, with a text in place of the file's.
// Where that gives no cluster, it takes the text mended.
func (s *site) resolve(text []byte) (specs []*spec.Spec) {
	load := func(path string, text []byte) *spec.Spec {
		files := source.Overlay{FS: s.Files, Files: map[string][]byte{filepath.Clean(s.Path): text}}
		resolved, _ := spec.Load(build.Request{Context: s.Context, Path: path, Files: files})
		return cmp.Or(resolved, &spec.Spec{}) // the check reports a spec that cannot be read
	}
	add := func(path string) {
		resolved := load(path, text)
		if path != s.Path && !slices.Contains(resolved.Bases, s.Path) {
			return
		}
		if len(resolved.Clusters) == 0 {
			resolved = load(path, outline.Mend(text, s.syntax))
		}
		specs = append(specs, resolved)
	}
	// A base with no name is no cluster of its own.
	isSpec, isNamed := spec.Is(s.Path, s.Text), s.cursor.Document.Get("name") != nil
	if isSpec && isNamed {
		add(s.Path)
	}
	for _, path := range s.Specs {
		add(path)
	}
	if isSpec && specs == nil {
		add(s.Path)
	}
	return specs
}

// resolveDraft is resolve for the text without what is being typed. As that stands, it may be a null that deletes an
// inherited pool, or a word where a map belongs.
func (s *site) resolveDraft() []*spec.Spec {
	if s.syntax == outline.CUE { // the outline has no values for its expressions
		return s.specs()
	}
	draft, path := s.document, s.path
	for end := range path {
		if draft.Get(path[:end]...).Is(tree.List) {
			return s.resolve(draft.AppendJSON(nil))
		}
	}
	switch {
	case draft.Get(path...).Is(tree.Map):
	case s.cursor.Key:
		draft = draft.WithPath(path, tree.NewMap(nil))
	case len(path) > 0:
		draft = draft.WithPath(path, nil)
	}
	return s.resolve(draft.AppendJSON(nil))
}

// clustersOf returns the clusters that a line in an environment reaches, or with none named, a line outside them.
func clustersOf(specs []*spec.Spec, environment string) (clusters []*cluster.Cluster) {
	for _, resolved := range specs {
		for i, c := range resolved.Clusters {
			if environment == "" || i > 0 && c.Name == environment {
				clusters = append(clusters, c)
			}
		}
	}
	return clusters
}
