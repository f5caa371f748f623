// Package manifest reads kubeadm, kubelet, kube-proxy and kind documents, hand-written or emitted,
// into the replay's input.
package manifest

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/view"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// File is a hand-written file, parsed.
type File struct {
	Name      string
	Data      []byte
	Documents []*tree.Node
	reader    reader
}

// reader is one family of files.
type reader interface {
	// versions returns the version that the file names, or else the minors that it could be meant for.
	versions(file *File) (kube.Version, kube.Span)
	// replay type-checks the file and replays it. An empty OS is inferred. The cluster is nil if nothing can be replayed.
	replay(file *File, version kube.Version, os kube.OS) (*replay.Cluster, diag.List)
}

// ours matches a line, at the left margin or in JSON, that marks a document as one that nodecfg checks.
var ours = regexp.MustCompile(`(?m)(^kind|"kind")\s*:\s*["']?(Kubelet|KubeProxy|Init|Join|Cluster|Upgrade|Reset)Configuration\b|(^apiVersion|"apiVersion")\s*:\s*["']?(kind\.(x-k8s|sigs\.k8s)|kubeadm\.k8s)\.io/`)

// versionKey matches the path of a value that can name the version.
var versionKey = regexp.MustCompile(`(kubernetesVersion|image)$`)

// Read parses a file. It returns nil for one that is broken or of another kind; the findings then say which.
// With quiet set, a file of another kind gives none.
func Read(name string, data []byte, quiet bool) (*File, diag.List) {
	file := &File{Name: name, Data: data, reader: kubeadmReader{}}
	var found diag.List
	file.Documents, found = load.Documents(name, data, load.Kubernetes)
	switch {
	case slices.ContainsFunc(file.Documents, isKind):
		return readKind(name, data)
	case slices.ContainsFunc(file.Documents, isKubeadmFamily) && !isKubeletPatch(name):
		return file, append(found, load.MistakenForJSON(name, data)...)
	case slices.ContainsFunc(file.Documents, isKubeadmFamily), isKubeletPatch(name) && !quiet && len(file.Documents) > 0:
		return file, found
	case len(file.Documents) == 0 && found.HasErrors() && (!quiet || ours.Match(load.Text(data))):
		return nil, found
	case quiet:
		return nil, nil
	}
	return nil, diag.List{unknownKind(name, file.Documents)}
}

func unknownKind(name string, documents []*tree.Node) diag.Diagnostic {
	finding := diag.Errorf("unknown-kind", "this file is empty").InFile(name).
		Helpf("nodecfg checks its own specs, and kubeadm, kubelet, kube-proxy and kind files")
	if len(documents) == 0 {
		return finding
	}
	if kind := documents[0].Get("kind"); kind.IsScalar() {
		finding.Message = "nodecfg does not check documents of kind `" + kind.Text + "`"
		return finding.At(kind).Suggest(kind.Text, kubeadmFamily)
	}
	finding.Message = "this file has no `kind`, so its purpose is unknown"
	return finding.At(documents[0])
}

// Version returns the version that the file names, if any.
func (f *File) Version() kube.Version {
	version, _ := f.reader.versions(f)
	return version
}

// Replay returns what the file's machines would run on a version, and the faults found on the way there.
func (f *File) Replay(version kube.Version, os kube.OS) (*replay.Cluster, diag.List) {
	return f.reader.replay(f, version, os)
}

// Check reports the file's faults. Where neither the caller nor the file gives a version, it checks the
// newest that fits, and an error that some other version would not give becomes a warning.
func (f *File) Check(version kube.Version, os kube.OS) diag.List {
	own, candidates := f.reader.versions(f)
	if !version.Known() {
		version = own
	}
	switch {
	case version.Known() && version.Minor != version.Table():
		return f.checkUncovered(version, os)
	case version.Known():
		return f.checkAt(version, os)
	}
	found := f.checkAt(kube.Version{Minor: candidates.Until, Patch: kube.AnyPatch}, os)
	for minor := candidates.Since; minor < candidates.Until && found.HasErrors(); minor++ {
		other := f.checkAt(kube.Version{Minor: minor, Patch: kube.AnyPatch}, os)
		for i, finding := range found {
			if finding.Severity == diag.Error && !slices.ContainsFunc(other, func(d diag.Diagnostic) bool {
				return d.Severity == diag.Error && d.Line == finding.Line && d.Column == finding.Column
			}) {
				found[i].Severity = diag.Warning
				found[i].Help += "; this depends on the Kubernetes version, which `--kubernetes` gives"
			}
		}
	}
	return found
}

// checkUncovered checks for a version outside the tables. What the oldest known release refuses, an older one may take.
func (f *File) checkUncovered(version kube.Version, os kube.OS) diag.List {
	found := f.checkAt(version, os)
	for i := range found {
		if !version.Newer() && found[i].Severity == diag.Error {
			found[i].Severity = diag.Warning
		}
	}
	at := &tree.Origin{File: f.Name, Value: tree.Span{Line: 1, Column: 1}}
	names := func(n *tree.Node) bool {
		return n.Origin.InFile() && versionKey.MatchString(n.Origin.Path) && strings.Contains(n.Str(), version.String())
	}
	if written := tree.NewList(nil, f.Documents...).Find(names); written != nil {
		at = written.Origin
	}
	return append(found, view.CheckRelease(version, at)...).Merged()
}

func (f *File) checkAt(version kube.Version, os kube.OS) diag.List {
	cluster, found := f.Replay(version, os)
	if cluster != nil {
		found.Add(view.Check(cluster)...)
	}
	for i := range found {
		if found[i].File == "" {
			found[i] = found[i].InFile(f.Name)
		}
	}
	return found.Merged()
}
