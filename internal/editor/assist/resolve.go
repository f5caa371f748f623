package assist

import (
	"cmp"
	"iter"
	"path/filepath"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/outline"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// resolve yields the specs that the file belongs to, with a text in place of its own. They come one at a time, since
// a base may have hundreds, and most answers need a few.
func (s *site) resolve(text []byte) iter.Seq[*spec.Spec] {
	return func(yield func(*spec.Spec) bool) {
		isSpec, isNamed := spec.Is(s.Path, s.Text), s.cursor.Document.Get("name") != nil
		if isSpec && isNamed && !yield(s.load(s.Path, text)) {
			return
		}
		var found []string
		if !isNamed && s.Specs != nil && (isSpec || looksLikeBase(s.cursor.Document)) {
			found = s.Specs()
		}
		// The open specs come first: they are the ones that the user has in mind.
		var done []string
		for _, path := range slices.Concat(s.Readers, found) {
			if slices.Contains(done, path) || s.Ctx().Err() != nil {
				continue
			}
			if resolved := s.load(path, text); slices.Contains(found, path) || slices.Contains(resolved.Bases, s.Path) {
				if done = append(done, path); !yield(resolved) {
					return
				}
			}
		}
		if isSpec && !isNamed && done == nil {
			yield(s.load(s.Path, text))
		}
	}
}

// looksLikeBase reports whether a document with no apiVersion has a key of a spec, and is worth a search.
func looksLikeBase(document *tree.Node) bool {
	isOurs := func(key string) bool { return key != "kind" && shape.Lookup("#Spec").Field(key) != nil }
	return document.Get("apiVersion") == nil && slices.ContainsFunc(document.Keys(), isOurs)
}

// load resolves one spec. If the text gives no cluster, it takes the text mended.
func (s *site) load(path string, text []byte) (resolved *spec.Spec) {
	with := func(text []byte) *spec.Spec {
		files := source.Overlay{FS: s.Files, Files: map[string][]byte{filepath.Clean(s.Path): text}}
		resolved, _ := spec.Load(build.Request{Context: s.Context, Path: path, Files: files})
		return cmp.Or(resolved, &spec.Spec{}) // the check reports a spec that cannot be read
	}
	if resolved = with(text); len(resolved.Clusters) == 0 {
		return with(outline.Mend(text, s.syntax))
	}
	return resolved
}

// draft returns the text without what is being typed. As that stands, it may be a null that deletes an inherited pool,
// or a word where a map belongs.
func (s *site) draft() []byte {
	if s.syntax == outline.CUE { // the outline has no values for its expressions
		return s.Text
	}
	draft, path := s.document, s.path
	for end := range path {
		if draft.Get(path[:end]...).Is(tree.List) {
			return draft.AppendJSON(nil)
		}
	}
	switch {
	case draft.Get(path...).Is(tree.Map):
	case s.cursor.Key:
		draft = draft.WithPath(path, tree.NewMap(nil))
	case len(path) > 0:
		draft = draft.WithPath(path, nil)
	}
	return draft.AppendJSON(nil)
}

// reached yields the clusters that a line in an environment reaches, or with none named, a line outside them.
func (s *site) reached(text []byte, environment string) iter.Seq[*cluster.Cluster] {
	return func(yield func(*cluster.Cluster) bool) {
		for resolved := range s.resolve(text) {
			for i, c := range resolved.Clusters {
				if (environment == "" || i > 0 && c.Name == environment) && !yield(c) {
					return
				}
			}
		}
	}
}

func firstOf[T any](all iter.Seq[*T]) *T {
	for one := range all {
		return one
	}
	return nil
}
