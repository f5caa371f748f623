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
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
)

// isKind recognises kind's file, also with a wrong apiVersion or none.
func isKind(document *tree.Node) bool {
	api := document.Get("apiVersion").Str()
	return strings.HasPrefix(api, "kind.") ||
		!strings.Contains(api, ".") && !strings.HasPrefix(api, "nodecfg") &&
			document.Get("kind").Str() == "Cluster" && document.Get("nodes").Is(tree.List)
}

// readKind parses a file again, as kind does.
func readKind(text source.Document) (*File, diag.List) {
	documents, found := parse(text, load.Kind)
	if !slices.ContainsFunc(documents, isKind) {
		return nil, found
	}
	return &File{Name: text.Name, Path: text.Path, Data: text.Data, Documents: documents, reader: kindReader{}}, found
}

// kindReader reads kind's file.
type kindReader struct{}

// Kind returns the kind Cluster that the file holds, or nil.
func (f *File) Kind() *tree.Node {
	if _, ok := f.reader.(kindReader); !ok {
		return nil
	}
	return f.Documents[slices.IndexFunc(f.Documents, isKind)]
}

func (kindReader) versions(file *File) (kube.Version, kube.Span) {
	return kindreplay.Version(file.Kind()), kube.Span{Since: kube.OldestMinor, Until: kube.NewestMinor}
}

// emptyFirstDocument matches an empty first YAML document. Our parser skips it, but kind reads it.
var emptyFirstDocument = regexp.MustCompile(`\A(\s|#.*\n)*---\s(\s|#.*\n)*---\s`)

func (kindReader) input(file *File, version kube.Version, _ kube.OS) Input {
	i := slices.IndexFunc(file.Documents, isKind)
	return KindFile{
		Document: file.Documents[i],
		Others:   file.Documents[i+1:],
		Preceded: i > 0 || emptyFirstDocument.Match(file.Data),
		Version:  version,
		Source:   func(string) []byte { return file.Data },
	}.Input()
}

// KindFile is kind's file, hand-written or emitted.
type KindFile struct {
	// Document is the cluster, and Others what follows it in the file. Preceded says that it is not the first.
	Document *tree.Node
	Others   []*tree.Node
	Preceded bool
	Version  kube.Version
	Source   kindreplay.Source
	// Twin is nil for a hand-written file.
	Twin *Twin
	// Config is Document, type-checked and with kind's defaults. Input fills it in.
	Config *tree.Node
}

// Twin is what a spec knows of its kind cluster, beyond kind's file.
type Twin struct {
	Cluster string
	// BesideKubeadm says that the cluster is built for real machines too.
	BesideKubeadm bool
	// Complete gives the i-th node its subject, and the patches and files that it mounts.
	Complete func(machine *replay.Machine, node *kindreplay.Node, i int)
}

// Subject names the file in findings.
func (f KindFile) Subject() diag.Subject {
	if f.Twin == nil {
		return diag.Subject{Kind: diag.Document, Name: "Cluster"}
	}
	return diag.Subject{Kind: diag.Twin, Cluster: f.Twin.Cluster}
}

// Input type-checks kind's own fields.
func (f KindFile) Input() Input {
	var found diag.List
	f.Config, found = kindreplay.Load(f.Document)
	return Input{Kind: &f, Faults: found.OrAffecting(f.Subject())}
}

// replay generates kubeadm's documents as kind would, and replays them.
func (f KindFile) replay(reported diag.List) Outcome {
	networking := withoutRejected(f.Config.Get("networking"), reported)
	c, found := kindreplay.Run(withoutRejected(f.Config.With("networking", networking), reported), f.Version, f.Source)
	if c.First == nil {
		return Outcome{Kind: c, Faults: found.OrAffecting(f.Subject())}
	}

	read := func(node *kindreplay.Node, document *tree.Node) *tree.Node {
		// In the kind twin, an unknown field got here only because the spec's ignore list accepts it.
		checked, faults := checkGenerated(document, shape.Options{
			Dialect: load.Kubernetes, Version: node.Version,
			Accepted: func(diag.Diagnostic) bool { return f.Twin != nil },
		})
		found.Add(faults...)
		return checked
	}
	setup := replay.Setup{
		Tool: replay.Kind, Version: c.First.Version, OS: kube.Linux,
		Config:  read(c.First, c.First.Document(kindreplay.ClusterKind)),
		Kubelet: read(c.First, c.First.Document(kindreplay.KubeletKind)),
		Proxy:   read(c.First, c.First.Document(kindreplay.ProxyKind)),
	}
	if f.Twin != nil {
		setup.Subject = diag.OfCluster(f.Twin.Cluster)
	}
	for i, node := range c.Nodes {
		machine := replay.Machine{OS: kube.Linux, Config: read(node, node.Own()), Anchor: node.Config.Origin}
		if machine.Anchor.Written() == nil {
			machine.Anchor = f.Document.Origin
		}
		if node.Version != setup.Version {
			machine.Version = node.Version
			read(node, c.First.Document(kindreplay.KubeletKind))
		}
		machine.PatchesUnknown = machine.Config.Get("patches", "directory").Str() != ""
		if f.Twin != nil {
			f.Twin.Complete(&machine, node, i)
		}
		setup.Machines = append(setup.Machines, machine)
	}
	result := replay.Run(setup)
	if setup.Proxy == nil {
		result.Proxy = nil
	}
	return Outcome{Cluster: result, Kind: c, Faults: found.OrAffecting(f.Subject())}
}

// withoutRejected makes unknown each scalar of a map that has an error, so that kubeadm's rules do not report it again.
func withoutRejected(fields *tree.Node, found diag.List) *tree.Node {
	return fields.Rewrite(func(_ string, value *tree.Node) *tree.Node {
		at := diag.Diagnostic{}.At(value)
		if value.IsScalar() && at.File != "" && slices.ContainsFunc(found, func(d diag.Diagnostic) bool {
			return d.Severity == diag.Error && d.Line == at.Line && d.Column == at.Column
		}) {
			return &tree.Node{Kind: tree.Unknown, Origin: value.Origin}
		}
		return value
	})
}

// checkGenerated type-checks a patched document. A fault in kind's own part, such as a field that an old
// release lacks, is harmless and not the user's.
func checkGenerated(document *tree.Node, options shape.Options) (*tree.Node, diag.List) {
	document = withoutUnknowable(document)
	t := DocumentType(document.Get("apiVersion").Str(), document.Get("kind").Str())
	if t == nil {
		return document, nil
	}
	checked, found := CheckDocument(t, document, options)
	return checked, slices.DeleteFunc(found, func(d diag.Diagnostic) bool { return d.File == "" })
}

// withoutUnknowable removes the values that only the running container knows. The rules then treat them as values
// that the machine chooses.
func withoutUnknowable(value *tree.Node) *tree.Node {
	switch {
	case value == kindreplay.Unknowable || value.Get("value") == kindreplay.Unknowable:
		return nil
	case value.Is(tree.List):
		items := make([]*tree.Node, len(value.Items))
		for i, item := range value.Items {
			items[i] = withoutUnknowable(item)
		}
		return tree.NewList(value.Origin, items...).Over(value.Overrode)
	}
	return value.Rewrite(func(_ string, entry *tree.Node) *tree.Node { return withoutUnknowable(entry) })
}
