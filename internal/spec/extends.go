package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// ancestry walks the files that a spec extends.
type ancestry struct {
	*Spec
	// name is that of the spec's own cluster.
	name string
	// trail leads from the spec to the file at hand. done holds the real path of each file that has been read.
	trail []ancestor
	done  map[string]bool
	// broken is set if some base could not be read.
	broken bool
}

type ancestor struct {
	realPath string
	// entry is the item of `extends` that led here. It is nil for the spec itself.
	entry *tree.Node
}

// extend lays a spec over its bases. It returns nil if one of them cannot be read, since all that the spec inherits
// would then be reported as missing.
func (s *Spec) extend(own *tree.Node) *tree.Node {
	a := ancestry{Spec: s, name: own.Get("name").Str(), done: map[string]bool{}}
	a.trail = []ancestor{{realPath: s.named.RealPath(s.File)}}
	a.visit(own, false)
	if s.documents = append(s.documents, own); a.broken {
		return nil
	}
	root := s.documents[0]
	for _, document := range s.documents[1:] {
		root = s.overBase(fillEntries(root), document)
	}
	if root == own {
		return own
	}
	s.droppedPolicies(s.documents, nil)
	// What the whole spec lacks is reported in the spec, and not in a base that may leave it open.
	return tree.NewMap(own.Origin, root.Fields...)
}

// visit appends a document's bases to Spec.documents, each after its own. A file that two of them extend comes once,
// so that the second does not undo what the first has changed. foreign is set within another cluster's spec.
func (a *ancestry) visit(document *tree.Node, foreign bool) {
	if document.Get("extends") == nil && misspelt(document, nil, "extends") {
		_, found := shape.Lookup("#Spec").Check(document, shape.Options{Dialect: load.Spec, KeepNull: true})
		a.Findings.Add(slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.Rule != "unknown-field" })...)
		a.broken = true
	}
	for _, entry := range a.checked(document, "extends").List() {
		realPath := a.named.RealPath(named.Location(entry))
		if start := slices.IndexFunc(a.trail, func(f ancestor) bool { return f.realPath == realPath }); start >= 0 {
			a.cycle(start, entry)
			continue
		}
		if a.done[realPath] || !entry.IsScalar() {
			continue
		}
		a.done[realPath] = true
		base := a.read(entry)
		if base == nil {
			a.broken = true
			continue
		}
		a.checked(base, "apiVersion")
		isForeign := foreign || base.Get("name").IsSet() && base.Get("name").Str() != a.name
		a.trail = append(a.trail, ancestor{realPath, entry})
		a.visit(base, isForeign)
		a.trail = a.trail[:len(a.trail)-1]
		if base = base.Without("$schema", "apiVersion", "extends"); isForeign {
			base = inheritable(base).Without("name", "environments")
		}
		a.documents = append(a.documents, base)
	}
}

// checked type-checks a key that says how to read its own file, and that no later file can therefore put right.
func (a *ancestry) checked(document *tree.Node, key string) *tree.Node {
	value, found := shape.Lookup("#Spec").Field(key).Type.Check(document.Get(key), shape.Options{Dialect: load.Spec})
	a.Findings.Add(found...)
	a.broken = a.broken || value.HasUnknown()
	return value
}

// read returns the document of a base, or nil after an error. An empty file is a base that sets nothing.
func (a *ancestry) read(entry *tree.Node) *tree.Node {
	file, found := a.named.Read(entry, named.Base)
	if a.Findings.Add(found...); file == nil {
		return nil
	}
	a.Bases = append(append(a.Bases, file.Location), file.Parts...)
	switch {
	case len(file.Documents) > 0:
		return a.only(file.Documents)
	case found.HasErrors():
		return nil
	}
	return tree.NewMap(entry.Origin)
}

// cycle reports that an entry leads back to the file at a place in the trail. Wherever a spec enters the cycle, it
// gives the same finding, so a fleet reports it once.
func (a *ancestry) cycle(start int, closing *tree.Node) {
	var entries []*tree.Node
	for _, file := range a.trail[start+1:] {
		entries = append(entries, file.entry)
	}
	entries = append(entries, closing)
	first := slices.Index(entries, slices.MinFunc(entries, func(x, y *tree.Node) int {
		return strings.Compare(x.Origin.File, y.Origin.File)
	}))
	entries = slices.Concat(entries[first:], entries[:first])
	names := []string{filepath.Base(entries[0].Origin.File)}
	for _, entry := range entries {
		names = append(names, entry.Text)
	}
	finding := diag.Errorf("extends-cycle", "these files extend each other in a cycle: `%s`",
		strings.Join(names, "` extends `")).At(entries[0]).
		Helpf("remove one of these entries, or move what the files share into a base of its own")
	for _, entry := range entries[1:] {
		finding = finding.Relate(entry.Origin, "the cycle goes on here")
	}
	a.Findings.Add(finding)
	a.broken = true
}

// overBase lays one file over those before it.
func (s *Spec) overBase(base, file *tree.Node) *tree.Node {
	merged := s.lay(base.Without("environments"), s.checkDeletions(base, file.Without("environments"), true))
	inherited, own := base.Get("environments"), file.Get("environments")
	if own.Is(tree.Null) && load.IsBlank(own) && inherited.Len() > 0 {
		s.Findings.Add(blankDiscards("environments", own, inherited))
	}
	// A null inside an environment is for the cluster that it will be laid over, so it must last until then.
	environments := tree.Overlay(inherited, own).Rewrite(func(name string, overlay *tree.Node) *tree.Node {
		if !own.Get(name).Is(tree.Null) || inherited.Get(name) == nil {
			return overlay
		}
		if load.IsBlank(overlay) {
			s.Findings.Add(blankDiscards(name, overlay, inherited.Get(name)))
		}
		return nil
	})
	return merged.With("environments", environments)
}

// isShared reports whether other specs may use a file too, as they may a base or a file that one names.
func (s *Spec) isShared(file string) bool { return len(s.Bases)+len(s.Parts) > 0 && file != s.File }

// isInherited reports whether the spec has a file from outside its own package's folder, or extends it. A setting there
// that this spec has no use for may serve another.
func (s *Spec) isInherited(file string) bool {
	return slices.Contains(s.Bases, file) ||
		slices.Contains(s.Parts, file) && filepath.Dir(file) != filepath.Dir(s.File)
}

// inSomeFile reports whether the spec or any of its bases has a key, even if a later file deletes it.
func (s *Spec) inSomeFile(path ...string) bool {
	return slices.ContainsFunc(s.documents, func(document *tree.Node) bool { return document.Get(path...).IsSet() })
}
