// Package assist answers an editor's questions about one place in a text: what can be written there, what the word
// there means, and where it leads. It serves specs, their bases, and hand-written kubeadm, kubelet, kube-proxy and kind
// files, all of which may be half typed.
//
// Package outline finds the cursor's path. Following that path through the document's type gives a term, which says
// what the place takes for the release and the OS that the text around it names.
package assist

import (
	"cmp"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/outline"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Question names a place in a text.
type Question struct {
	// Request has the text's path, and the files around it. Its platform is for hand-written files.
	build.Request
	// Text is UTF-8, and Offset counts its bytes.
	Text   []byte
	Offset int
	// Readers are the open documents that name the file, perhaps as a base.
	Readers []string
	// Specs, if set, searches for the specs that the file is only a part of. That may be slow.
	Specs func() []string
}

// site is the place of a question, with what the text around it says.
type site struct {
	Question
	syntax outline.Syntax
	cursor *outline.Cursor

	// document is the innermost one around the cursor, root its term, and path the cursor's path in it.
	document *tree.Node
	root     term
	path     []string
	// inSpec is set if the file is a spec or a base, and inPatch if the document is one of kind's patches.
	inSpec, inPatch bool

	version kube.Version
	// os is empty in a hand-written file that does not give it away.
	os kube.OS
	// clusters holds what is written for the cluster at the cursor, and layers what is written for its machines there.
	// Each starts with the one that wins.
	clusters, layers []*tree.Node
}

// locate returns nil if the cursor is nowhere in a document of ours.
func locate(q Question) *site {
	s := &site{Question: q, syntax: outline.SyntaxOf(q.Path)}
	read := outline.At(q.Text, s.syntax, q.Offset)
	if s.cursor = read.Cursor; s.cursor == nil {
		return nil
	}
	s.document, s.path = s.cursor.Document, s.cursor.Path
	if s.inSpec = spec.Is(q.Path, q.Text) || firstOf(s.resolve(q.Text)) != nil; s.inSpec {
		s.enterSpec()
	} else {
		s.enterFile(read.Documents)
	}
	if s.cursor.Embedded > 0 {
		s.enterBlock()
	}
	if s.root.typ == nil {
		return nil
	}
	return s
}

func (s *site) minor() int { return s.version.Table() }

// handWritten reports whether the document at the cursor goes to its program as it is.
func (s *site) handWritten() bool { return !s.inSpec || s.inPatch }

// splitEnvironment splits a path of a spec into the name of its environment, if any, and the path within that.
func splitEnvironment(path []string) (name string, rest []string) {
	if len(path) >= 2 && path[0] == "environments" {
		return path[1], path[2:]
	}
	return "", path
}

func (s *site) enterSpec() {
	s.root = term{typ: shape.Lookup("#Spec")}
	environment, path := splitEnvironment(s.path)
	if environment != "" {
		s.clusters = append(s.clusters, s.document.Get("environments", environment))
	}
	s.clusters = append(s.clusters, s.document)
	// Resolving costs more than all the rest, so it waits until the text alone is not enough.
	_, hasRelease := kube.ParseVersion(first(s.clusters, "kubernetes").Str())
	if !hasRelease || s.document.Get("extends") != nil || s.document.Get("name") == nil {
		if resolved := firstOf(s.reached(s.draft(), environment)); resolved != nil {
			s.clusters = slices.Insert(s.clusters, 0, resolved.Spec)
		}
	}
	s.version, _ = kube.ParseVersion(first(s.clusters, "kubernetes").Str())

	// Control planes inherit the top level, so what stands there must suit Linux.
	s.os = kube.Linux
	var layers [][]string
	addGroup := func(length int) {
		if len(path) >= length+2 && path[length] == "nodes" {
			layers = append(layers, path[:length+2])
		}
		layers = append(layers, path[:length])
	}
	switch {
	case len(path) >= 2 && path[0] == "pools":
		addGroup(2)
		if first(s.clusters, "pools", path[1], "os").Str() == string(kube.Windows) {
			s.os = kube.Windows
		}
	case len(path) >= 1 && path[0] == "controlPlane":
		addGroup(1)
	case len(path) >= 2 && path[0] == "os" && path[1] == string(kube.Windows):
		s.os = kube.Windows
	}
	for _, layer := range append(layers, []string{"os", string(s.os)}, nil) {
		for _, cluster := range s.clusters {
			s.layers = append(s.layers, cluster.Get(layer...))
		}
	}
}

// first returns the first value that any of some maps has at a path.
func first(maps []*tree.Node, path ...string) *tree.Node {
	for _, written := range maps {
		if value := written.Get(path...); value.IsSet() {
			return value
		}
	}
	return nil
}

// kubeletGates returns the feature gates that are written for the kubelet at the cursor.
func (s *site) kubeletGates() (gates *tree.Node) {
	if s.handWritten() {
		return s.document.Get("featureGates")
	}
	for _, layer := range s.layers {
		for _, written := range []*tree.Node{layer.Get("kubelet", "featureGates"), layer.Get("featureGates")} {
			for name, value := range written.All() {
				gates = gates.With(name, cmp.Or(gates.Get(name), value))
			}
		}
	}
	return gates
}
