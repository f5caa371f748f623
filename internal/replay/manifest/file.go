// Package manifest reads kubeadm, kubelet, kube-proxy and kind documents into the replay's input.
// It reports what cannot be read. Whether the rest is right is for package check to say.
package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// File is a hand-written file, parsed.
type File struct {
	// Name is the file on disk, and Path where the text is meant to lie.
	Name, Path string
	Data       []byte
	Documents  []*tree.Node
	reader     reader
}

// reader is one family of files.
type reader interface {
	// versions returns the version that the file names, or else the minors that it could be meant for.
	versions(file *File) (kube.Version, kube.Span)
	input(file *File, version kube.Version, os kube.OS) Input
}

// Marks are words of which each document that [Read] knows has one, even with a faulty header.
var Marks = slices.Concat(kubeadmFamily, []string{
	kubeadmGroup, kubeletGroup, proxyGroup, "kind.x-k8s.io", "kind.sigs.k8s.io", "role: control-plane", "role: worker",
})

// ours matches a line, at the left margin or in JSON, that marks a document as one that nodecfg checks.
var ours = regexp.MustCompile(
	`(?m)(^kind|"kind")\s*:\s*["']?(Kubelet|KubeProxy|Init|Join|Cluster|Upgrade|Reset)Configuration\b` +
		`|(^apiVersion|"apiVersion")\s*:\s*["']?(kind\.(x-k8s|sigs\.k8s)|kubeadm\.k8s)\.io/`)

// Read parses a file. It returns nil for one that is broken or of another kind; the findings then say which.
// With quiet set, a file of another kind gives none.
func Read(name string, data []byte, quiet bool) (*File, diag.List) {
	return ReadDocument(source.Document{Name: name, Path: name, Data: data}, quiet)
}

// parse returns a text's documents. Each document of a partial text may have any other keys as well.
func parse(text source.Document, dialect load.Dialect) ([]*tree.Node, diag.List) {
	documents, found := load.Documents(text.Name, text.Data, dialect)
	for i, document := range documents {
		if text.Partial && document.Is(tree.Map) {
			documents[i] = document.With(load.Hole, load.NewHole(document.Origin))
		}
	}
	return documents, found
}

// ReadDocument is [Read] for a text that may have been cut out of another file.
func ReadDocument(text source.Document, quiet bool) (*File, diag.List) {
	name, data := text.Name, text.Data
	file := &File{Name: name, Path: text.Path, Data: data, reader: kubeadmReader{}}
	var found diag.List
	file.Documents, found = parse(text, load.Kubernetes)
	switch {
	case slices.ContainsFunc(file.Documents, isKind):
		return readKind(text)
	case slices.ContainsFunc(file.Documents, isKubeadmFamily) && !IsKubeletPatch(text.Path) && !text.Embedded:
		return file, append(found, load.MistakenForJSON(text.Path, data)...)
	case slices.ContainsFunc(file.Documents, isKubeadmFamily),
		IsKubeletPatch(text.Path) && !quiet && len(file.Documents) > 0:
		return file, found
	case len(file.Documents) == 0 && found.HasErrors() && (!quiet || ours.Match(load.Text(data))):
		return nil, found
	case quiet:
		return nil, nil
	}
	return nil, diag.List{unknownKind(name, file.Documents)}
}

func unknownKind(name string, documents []*tree.Node) diag.Diagnostic {
	unknown := func(format string, args ...any) diag.Diagnostic {
		return diag.Errorf("unknown-kind", format, args...).InFile(name).
			Helpf("nodecfg checks its own specs, and kubeadm, kubelet, kube-proxy and kind files")
	}
	if len(documents) == 0 {
		return unknown("this file is empty")
	}
	if kind := documents[0].Get("kind"); kind.IsScalar() {
		return unknown("nodecfg does not check documents of kind `%s`", kind.Text).At(kind).
			Suggest(kind.Text, kubeadmFamily)
	}
	return unknown("this file has no `kind`, so its purpose is unknown").At(documents[0])
}

// Checked lists the documents that are judged.
func (f *File) Checked() (checked []diag.Checked) {
	for _, document := range f.Documents {
		kind := document.Get("kind").Str()
		switch kinds := possibleKinds(document); {
		case document == f.Kind():
			kind = "Cluster"
		case len(kinds) == 1:
			kind = kinds[0]
		case len(kinds) == 0 && kind == "" && IsKubeletPatch(f.Path):
			kind = kubeletKind
		case len(kinds) == 0:
			continue
		}
		checked = append(checked, diag.Checked{File: f.Name, Line: int(document.Origin.Value.Line), Kind: kind})
	}
	return checked
}

// Versions returns the version that the file names, if any, and the minors that it could be meant for.
func (f *File) Versions() (kube.Version, kube.Span) { return f.reader.versions(f) }

// Version returns the version that the file names, if any.
func (f *File) Version() kube.Version {
	version, _ := f.Versions()
	return version
}

// versionKey matches the path of a value that can name the version.
var versionKey = regexp.MustCompile(`(kubernetesVersion|image)$`)

// Naming returns the place at which the file names a version, or else the file's start.
func (f *File) Naming(version kube.Version) *tree.Origin {
	names := func(n *tree.Node) bool {
		return n.Origin.InFile() && versionKey.MatchString(n.Origin.Path) && strings.Contains(n.Str(), version.String())
	}
	if written := tree.NewList(nil, f.Documents...).Find(names); written != nil {
		return written.Origin
	}
	return &tree.Origin{File: f.Name, Value: tree.Span{Line: 1, Column: 1}}
}

// Input type-checks the file as a version would read it. An empty OS is inferred from the file.
func (f *File) Input(version kube.Version, os kube.OS) Input { return f.reader.input(f, version, os) }
