package manifest

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// IsKubeletPatch reports whether kubeadm takes a file of this name for a merge patch of the kubelet's configuration.
func IsKubeletPatch(name string) bool {
	base := filepath.Base(name)
	return strings.HasPrefix(base, "kubeletconfiguration") && !strings.Contains(base, "+json")
}

// DocumentType returns the type of a kubeadm, kubelet or kube-proxy document, or nil.
func DocumentType(apiVersion, kind string) *shape.Type {
	if version, ok := strings.CutPrefix(apiVersion, kubeadmGroup+"v"); ok && slices.Contains(kubeadmFamily, kind) {
		return shape.Lookup("#V" + version + kind)
	}
	if kind == "KubeletConfiguration" || kind == "KubeProxyConfiguration" {
		return shape.Lookup("#" + kind)
	}
	return nil
}

// CheckDocument type-checks a document's body, and keeps its apiVersion and kind.
func CheckDocument(t *shape.Type, document *tree.Node, options shape.Options) (*tree.Node, diag.List) {
	checked, found := t.Check(document.Without("apiVersion", "kind"), options)
	return checked.With("apiVersion", document.Get("apiVersion")).With("kind", document.Get("kind")), found
}

// kubeadmReader reads kubeadm's files, and the kubelet's and kube-proxy's own.
type kubeadmReader struct{}

func (kubeadmReader) versions(file *File) (kube.Version, kube.Span) {
	var own kube.Version
	span := kube.Span{Since: kube.OldestMinor, Until: kube.NewestMinor}
	for _, document := range file.Documents {
		if !isKubeadmFamily(document) {
			continue
		}
		for _, written := range []*tree.Node{document, document.Get("apply"), document.Get("plan")} {
			own = cmp.Or(own, replay.NamedVersion(written.Get("kubernetesVersion")))
		}
		served, ok := servedSpan(document.Get("apiVersion").Str())
		since, until := max(span.Since, served.Since), min(span.Until, cmp.Or(served.Until, span.Until))
		if ok && since <= until {
			span = kube.Span{Since: since, Until: until}
		}
	}
	return own, span
}

func (kubeadmReader) input(file *File, version kube.Version, os kube.OS) Input {
	options := shape.Options{Dialect: load.Kubernetes, Version: version}
	os = cmp.Or(os, inferOS(file.Documents))
	if IsKubeletPatch(file.Path) && !slices.ContainsFunc(file.Documents, isOtherKind) {
		return readPatches(file.Documents, options, os)
	}
	described, documents, found := readDocuments(file, options, os)
	setup := kubeadmSetup(documents, os)
	setup.Version = version
	return Input{Setup: setup, Kubeadm: described, Faults: found}
}

func isOtherKind(document *tree.Node) bool {
	kind := document.Get("kind").Str()
	return kind != "" && kind != kubeletKind
}

// readPatches reads a kubeadm patch for the kubelet. The configuration that it will be applied to is unknown.
func readPatches(documents []*tree.Node, options shape.Options, os kube.OS) Input {
	var found diag.List
	machine := replay.Machine{OS: os, Anchor: documents[0].Origin}
	options.KeepNull = true
	for _, document := range documents {
		checked, faults := CheckDocument(shape.Lookup("#"+kubeletKind), document, options)
		found.Add(faults...)
		machine.Patches = append(machine.Patches, checked)
	}
	setup := replay.Setup{
		Tool:     replay.Standalone,
		Version:  options.Version,
		OS:       os,
		Machines: []replay.Machine{machine},
	}
	return Input{Setup: setup, Faults: found}
}

// kubeadmSetup works out who reads which document.
func kubeadmSetup(documents map[string]*tree.Node, os kube.OS) replay.Setup {
	setup := replay.Setup{Tool: replay.Kubeadm, OS: os}
	initial, cluster := documents["InitConfiguration"], documents["ClusterConfiguration"]
	join := documents["JoinConfiguration"]
	add := func(config *tree.Node, os kube.OS) {
		setup.Machines = append(setup.Machines, replay.Machine{
			OS: os, Config: config, Anchor: config.Origin,
			PatchesUnknown: config.Get("patches", "directory").Str() != "",
		})
	}
	switch {
	case initial != nil || cluster != nil:
		blank := func(kind string) *tree.Node {
			return tree.NewMap(cmp.Or(initial, cluster).Origin, tree.F("kind", tree.NewString(kind, nil)))
		}
		setup.Config, setup.OS = cmp.Or(cluster, blank("ClusterConfiguration")), kube.Linux
		if lost := documents[unidentified]; lost != nil && cluster == nil {
			// That document may be the cluster's, so kubeadm's defaults cannot be assumed.
			setup.Config = setup.Config.With("networking", lost).With("controlPlaneEndpoint", lost)
		}
		setup.Kubelet, setup.Proxy = documents["KubeletConfiguration"], documents["KubeProxyConfiguration"]
		add(cmp.Or(initial, blank("InitConfiguration")), kube.Linux)
	case join == nil:
		setup.Tool = replay.Standalone
		setup.Kubelet, setup.Proxy = documents["KubeletConfiguration"], documents["KubeProxyConfiguration"]
		if setup.Kubelet != nil {
			setup.Machines = []replay.Machine{{OS: os, Anchor: setup.Kubelet.Origin}}
		}
	}
	if join != nil {
		add(join, os)
	}
	return setup
}

var (
	windowsValue = regexp.MustCompile(`^(npipe:|[A-Za-z]:[\\/]|kernelspace$)`)
	linuxValue   = regexp.MustCompile(`^(unix:|(systemd|iptables|ipvs|nftables)$)`)
)

// inferOS looks for a value that only one OS has.
func inferOS(documents []*tree.Node) kube.OS {
	has := func(pattern *regexp.Regexp) bool {
		matches := func(n *tree.Node) bool { return n.Kind == tree.String && pattern.MatchString(n.Text) }
		return tree.NewList(nil, documents...).Find(matches) != nil
	}
	switch {
	case has(windowsValue):
		return kube.Windows
	case has(linuxValue):
		return kube.Linux
	}
	return ""
}
