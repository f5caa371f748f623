// Package kubeadm emits each machine's folder: its init, join and upgrade files, patches and files.
package kubeadm

import (
	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// KubeletPatchPath is the kubelet's patch in a machine's folder. It is always there: kubeadm fails on
// a missing patches directory, and git keeps no empty one.
const KubeletPatchPath = "patches/kubeletconfiguration+merge.yaml"

// layout is the origin of values that nodecfg writes whatever the spec says, such as `kind`.
var layout = tree.Default("nodecfg's layout")

// emitter holds what the machines of one cluster share.
type emitter struct {
	c   *cluster.Cluster
	api *api
	// clusterDocuments follow the InitConfiguration in every init.yaml.
	clusterDocuments []*tree.Node
	// forKubelet is the part of the ClusterConfiguration that a worker needs.
	forKubelet *tree.Node
	patches    *Patches
	restore    artifact.File
	hosts      map[kube.OS]host
}

// host holds the values that depend on the OS alone.
type host struct {
	patches, discovery, upgrade *tree.Node
}

// Emit returns the files of every machine, and what this version of kubeadm cannot express.
func Emit(c *cluster.Cluster) ([]artifact.File, diag.List) {
	e := &emitter{c: c, api: apiFor(c.Version), restore: restoreScript(c), hosts: map[kube.OS]host{}}
	config := clusterConfiguration(c)
	e.patches = NewPatches(c, nil, replay.ClusterConfig(config))
	e.clusterDocuments = []*tree.Node{
		e.api.cluster(config, c.Spec.Get("kubeadm", "init", "timeouts")),
		document("kubelet.config.k8s.io/v1beta1", "KubeletConfiguration", e.patches.Cluster()),
	}
	e.forKubelet = kubeletsPart(e.clusterDocuments[0])
	if proxy := Proxy(c); proxy != nil {
		proxyDocument := document("kubeproxy.config.k8s.io/v1alpha1", "KubeProxyConfiguration", proxy)
		e.clusterDocuments = append(e.clusterDocuments, proxyDocument)
	}
	var files []artifact.File
	for machine := range c.Machines() {
		files = append(files, artifact.Under(machine.Folder(), e.folder(machine))...)
	}
	return files, e.api.found
}

func (e *emitter) folder(m *cluster.Machine) []artifact.File {
	host := e.host(m.Pool.OS)
	files := []artifact.File{
		artifact.YAML("join.yaml", e.api.join(e.join(m, host))),
		artifact.YAML(KubeletPatchPath, e.patches.For(m)),
	}
	if host.upgrade != nil {
		files = append(files, artifact.YAML("upgrade.yaml", host.upgrade))
	}
	if m.Pool.IsControlPlane() {
		documents := append([]*tree.Node{e.api.init(e.init(m, host))}, e.clusterDocuments...)
		files = append(files, artifact.YAML("init.yaml", documents...))
		files = append(append(files, e.restore), Shipped(e.c)...)
	} else if m.Pool.OS != kube.Windows {
		files = append(files, e.rehearsal(m, host))
	}
	return files
}

// Shipped returns the spec's files and patches, at their paths in a control plane's folder.
func Shipped(c *cluster.Cluster) []artifact.File {
	var files []artifact.File
	for _, file := range c.Files {
		files = append(files, artifact.Text("files/"+file.Name, string(file.Data)))
	}
	for _, patch := range c.Patches {
		files = append(files, artifact.Text("patches/"+patch.Name, string(patch.Data)))
	}
	return files
}

func (e *emitter) host(os kube.OS) host {
	h, known := e.hosts[os]
	if known {
		return h
	}
	paths := cluster.HostOf(os)
	h.patches = tree.NewMap(layout, tree.F("directory", tree.NewString(paths.Patches(), layout)))
	kubeconfig := tree.NewString(paths.Discovery, layout)
	h.discovery = tree.NewMap(layout).WithPath([]string{"file", "kubeConfigPath"}, kubeconfig)
	if e.api.current {
		// Without this, an upgrade rewrites the kubelet's configuration unpatched, and reports success.
		keep := tree.NewMap(layout, tree.F("patches", h.patches))
		sections := tree.NewMap(layout, tree.F("node", keep))
		if os != kube.Windows {
			sections = sections.With("apply", keep)
		}
		h.upgrade = e.api.document("UpgradeConfiguration", sections)
	}
	e.hosts[os] = h
	return h
}

func document(apiVersion, kind string, body *tree.Node) *tree.Node {
	head := []tree.Field{
		tree.F("apiVersion", tree.NewString(apiVersion, layout)),
		tree.F("kind", tree.NewString(kind, layout)),
	}
	origin := body.From()
	if origin == nil {
		origin = layout
	}
	return tree.NewMap(origin, append(head, body.Fields...)...)
}
