package manifest

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// ClusterAPIMarks are words of which each object that [ReadClusterAPI] knows has one.
var ClusterAPIMarks = []string{"bootstrap.cluster.x-k8s.io/", "controlplane.cluster.x-k8s.io/"}

// configPaths says where each kind of object holds its KubeadmConfigSpec.
var configPaths = map[string][]string{
	"KubeadmControlPlane":         {"spec", "kubeadmConfigSpec"},
	"KubeadmControlPlaneTemplate": {"spec", "template", "spec", "kubeadmConfigSpec"},
	"KubeadmConfig":               {"spec"},
	"KubeadmConfigTemplate":       {"spec", "template", "spec"},
}

var clusterAPIKind = regexp.MustCompile(`(?m)^kind: *["']?Kubeadm(ControlPlane|Config)`)

// ReadClusterAPI parses one object of Cluster API's kubeadm providers. If it returns nil, the verdict says why,
// or is empty for a text of another kind.
func ReadClusterAPI(text source.Document) (*File, diag.Verdict) {
	if !strings.Contains(string(load.Text(text.Data)), "cluster.x-k8s.io/") {
		return nil, diag.Verdict{}
	}
	documents, found := load.Documents(text.Name, text.Data, load.Kubernetes)
	if len(documents) == 0 && clusterAPIKind.Match(text.Data) {
		return nil, diag.Verdict{Findings: found}
	}
	if len(documents) != 1 {
		return nil, diag.Verdict{}
	}
	object := documents[0]
	kind, line := object.Get("kind").Str(), int(object.Origin.Value.Line)
	group, version, _ := strings.Cut(object.Get("apiVersion").Str(), "/")
	if configPaths[kind] == nil || !strings.HasSuffix(group, ".cluster.x-k8s.io") || object.Get("spec") == nil {
		return nil, diag.Verdict{}
	}
	config := shape.Lookup("#CAPI" + version)
	if config == nil || !strings.HasPrefix(version, "v") {
		return nil, diag.Unread(text.Name, line, "of Cluster API, only v1beta1 and v1beta2 are read")
	}
	file := &File{Name: text.Name, Path: text.Path, Data: text.Data, Documents: documents}
	file.reader = clusterAPIReader{config}
	return file, diag.Judged(text.Name, line, kind, found)
}

// clusterAPIReader reads an object whose KubeadmConfigSpec has this type.
type clusterAPIReader struct{ config *shape.Type }

func (clusterAPIReader) versions(file *File) (kube.Version, kube.Span) {
	return replay.NamedVersion(file.Documents[0].Get("spec", "version")),
		kube.Span{Since: kube.OldestMinor, Until: kube.NewestMinor}
}

func (r clusterAPIReader) input(file *File, version kube.Version, os kube.OS) Input {
	object := file.Documents[0]
	kind := object.Get("kind").Str()
	written := cmp.Or(object.Get(configPaths[kind]...), tree.NewMap(object.Origin))
	config, found := r.config.Check(written, shape.Options{Dialect: load.Kubernetes, Version: version})

	// Only a control plane that names its machines is whole. A ClusterClass or kustomize may patch any other object.
	if kind != "KubeadmControlPlane" || object.Get("spec", "machineTemplate", "infrastructureRef") == nil &&
		object.Get("spec", "machineTemplate", "spec", "infrastructureRef") == nil {
		config = extensible(r.config, config)
	}
	unknown := &tree.Node{Kind: tree.Unknown, Origin: written.Origin}
	document := func(key, kind string) *tree.Node {
		body := config.Get(key)
		if !body.Is(tree.Map) {
			body = tree.NewMap(written.Origin)
		}
		return body.Without("apiVersion", "timeouts", "bootstrapTokens").With("kind", tree.NewString(kind, nil))
	}
	// The controllers fill in the discovery, and what the Cluster object says.
	join := document("joinConfiguration", "JoinConfiguration").With("discovery", unknown)
	documents := map[string]*tree.Node{"JoinConfiguration": join}
	if strings.HasPrefix(kind, "KubeadmControlPlane") ||
		kind == "KubeadmConfig" && written.Get("initConfiguration") != nil {
		cluster := document("clusterConfiguration", "ClusterConfiguration")
		for _, key := range []string{"controlPlaneEndpoint", "networking.podSubnet", "networking.serviceSubnet",
			"networking.dnsDomain"} {
			if path := strings.Split(key, "."); cluster.Get(path...).Str() == "" {
				cluster = cluster.WithPath(path, unknown)
			}
		}
		documents["ClusterConfiguration"] = cluster.Without("kubernetesVersion")
		documents["InitConfiguration"] = document("initConfiguration", "InitConfiguration")
		documents["JoinConfiguration"] = join.With("controlPlane", cmp.Or(join.Get("controlPlane"), tree.NewMap(nil)))
	}
	setup := kubeadmSetup(documents, cmp.Or(os, inferOS([]*tree.Node{config.Get("joinConfiguration")})))
	setup.Version = version
	for i := range setup.Machines {
		// The two documents are two ways to set up a control plane, not two machines.
		setup.Machines[i].Alternate = i > 0
	}
	return Input{Setup: setup, Faults: found}
}

// extensible marks the flags and volumes of a checked KubeadmConfigSpec as having more, unknown entries.
func extensible(t *shape.Type, value *tree.Node) *tree.Node {
	if !value.Is(tree.Map) || t.Kind != shape.Struct {
		return value
	}
	more := load.NewHole(value.Origin)
	value = value.Rewrite(func(key string, entry *tree.Node) *tree.Node {
		switch field := t.Field(key); {
		case field == nil:
			return entry
		case key != "extraArgs" && key != "kubeletExtraArgs":
			return extensible(field.Type, entry)
		case entry.Is(tree.List):
			return tree.NewList(entry.Origin, append(entry.List(), more)...)
		case entry.Is(tree.Map):
			return entry.With(load.Hole, more)
		}
		return entry
	})
	if t.Field("extraVolumes") != nil {
		value = value.With("extraVolumes",
			tree.NewList(value.Origin, append(value.Get("extraVolumes").List(), more)...))
	}
	return value
}
