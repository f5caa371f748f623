// Package importer turns kubeadm files, one kind file, or a running cluster into a spec. It works from their replay,
// so the spec says what the nodes really run: a setting that the tool would ignore is not carried over.
package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

// Result is a spec, and where it departs from the files.
type Result struct {
	Spec    []byte
	Version kube.Version
	// Notes is in order of file and line.
	Notes []Note
	// Faults are those of the host's files, and the parts of a running cluster, that could not be read.
	Faults diag.List
}

// Note names a setting that the spec leaves out or changes. It never quotes a value, which may be a secret.
type Note struct {
	At *tree.Origin
	// Text follows Setting to make a sentence.
	Setting, Text string
}

// String gives the note on one line.
func (n Note) String() string {
	place := n.At.String()
	if n.At.InFile() && n.At.Value.Line == 0 { // an object of a running cluster
		place = n.At.File
	}
	return fmt.Sprintf("%s: `%s` %s", place, n.Setting, n.Text)
}

// keyOrder is the order of a spec's keys, at the top and in each layer.
var keyOrder = []string{
	"apiVersion", "name", "kubernetes", "targets", "endpoint", "network", "featureGates", "kubeProxy", "os", "address",
	"labels", "taints", "criSocket", "kubelet", "kubeletExtraArgs", "host", "containerd", "staticPods",
	"virtualIP", "apiServer", "controllerManager", "scheduler", "oidc",
	"nodes", "controlPlane", "pools", "kubeadm", "kindCluster",
}

type importer struct {
	cluster *replay.Cluster
	spec    *tree.Node
	notes   []Note
	faults  diag.List
	// start is where a note goes that is about no line.
	start *tree.Origin
	// uploaded is set if the top-level kubelet settings must stay as they are, because a cluster has them.
	uploaded bool
}

// Import writes the spec for files that describe one cluster. An unknown version is taken from them.
// hostFiles are documents that [IsHostFile] accepts.
func Import(files []*manifest.File, version kube.Version, hostFiles ...source.Document) (*Result, error) {
	isKind := func(f *manifest.File) bool { return f.Kind() != nil }
	if len(hostFiles) > 0 && (len(files) == 0 || slices.ContainsFunc(files, isKind)) {
		return nil, errors.New("a machine's own files describe no cluster: import them with its kubeadm files")
	}
	var named []kube.Version
	for _, file := range files {
		named = append(named, file.Version())
	}
	version, err := chooseVersion(version, named...)
	if err != nil {
		return nil, err
	}
	im := newImporter(files[0].Documents[0].Origin, version)
	switch {
	case !slices.ContainsFunc(files, isKind):
		err = im.fromKubeadm(files, version)
	case len(files) == 1:
		err = im.fromKind(files[0], version)
	default:
		err = errors.New("a kind file describes a whole cluster: import it alone")
	}
	if err != nil {
		return nil, err
	}
	return im.finish(version, hostFiles), nil
}

func newImporter(start *tree.Origin, version kube.Version) *importer {
	im := &importer{start: start}
	im.set(text("nodecfg/v1"), "apiVersion")
	im.set(text(version.String()), "kubernetes")
	return im
}

func (im *importer) finish(version kube.Version, hostFiles []source.Document) *Result {
	im.hostFiles(hostFiles)
	spec := ordered(im.withoutSecrets("", im.spec))
	seen := map[string]bool{}
	im.notes = slices.DeleteFunc(im.notes, func(note Note) (repeated bool) {
		line := note.String()
		repeated, seen[line] = seen[line], true
		return repeated
	})
	slices.SortStableFunc(im.notes, func(a, b Note) int {
		return cmp.Or(cmp.Compare(a.At.File, b.At.File), cmp.Compare(a.At.Value.Line, b.At.Value.Line))
	})
	return &Result{Spec: encode.Ordered(spec), Version: version, Notes: im.notes, Faults: im.faults}
}

func chooseVersion(version kube.Version, named ...kube.Version) (kube.Version, error) {
	for _, own := range named {
		// The files may complete a version that was given as a minor alone.
		if !version.Known() || version.Patch == kube.AnyPatch && own.Minor == version.Minor {
			version = own
		}
	}
	switch {
	case !version.Known():
		return version, errors.New("the input names no Kubernetes release: give one, as in `--kubernetes 1.34.3`")
	case version.Minor < kube.OldestMinor:
		return version, fmt.Errorf(
			"version %s is too old: give 1.%d or later with `--kubernetes`", version, kube.OldestMinor)
	case version.Patch == kube.AnyPatch:
		return version, fmt.Errorf("a spec needs a patch number: give one, as in `--kubernetes %s.0`", version)
	}
	return version, nil
}

// set puts a value in the spec, unless it is absent or an empty map or list.
func (im *importer) set(value *tree.Node, path ...string) {
	if value.OrNil() != nil {
		im.spec = im.spec.WithPath(path, value)
	}
}

// note records that the spec differs from the input at a value's line. It does nothing if the value is absent.
func (im *importer) note(at *tree.Node, setting, format string, args ...any) {
	if at == nil {
		return
	}
	place := *cmp.Or(at.Origin.Written(), at.Find(inFile).From(), im.start)
	if place.Key.Line > 0 {
		place.Value = place.Key
	}
	im.notes = append(im.notes, Note{&place, setting, fmt.Sprintf(format, args...)})
}

// leaveOut notes a setting that the spec lacks.
func (im *importer) leaveOut(at *tree.Node, setting, why string) {
	im.note(at, setting, "is left out: %s", why)
}

func ordered(layer *tree.Node) *tree.Node {
	sorted := *layer
	sorted.Fields = slices.SortedStableFunc(slices.Values(layer.Fields), func(a, b tree.Field) int {
		return slices.Index(keyOrder, a.Key) - slices.Index(keyOrder, b.Key)
	})
	return sorted.Rewrite(func(key string, value *tree.Node) *tree.Node {
		switch key {
		case "controlPlane":
			return ordered(value)
		case "pools", "nodes":
			return value.Rewrite(func(_ string, entry *tree.Node) *tree.Node { return ordered(entry) })
		}
		return value
	})
}
