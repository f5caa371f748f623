// Package kind emits a cluster's local twin: a kind file, and beside it the folders that its nodes mount.
package kind

import (
	"cmp"
	"path"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/containerd"
	"github.com/nodecfg/nodecfg/targets/kubeadm"
)

// The rules that this package reports.
const (
	ruleDiffers  = "kind-twin-differs"
	ruleConflict = "kind-twin-conflict"
	ruleWorkers  = "kind-twin-unknown-pool"
)

var layout = tree.Default("nodecfg's layout")

// passedOn are kind's own fields that go from kindCluster to the file as they are.
var passedOn = []string{"runtimeConfig", "containerdConfigPatchesJSON6902"}

// twin holds what the nodes of one kind cluster share.
type twin struct {
	c *cluster.Cluster
	// own is the spec's kindCluster.
	own          *tree.Node
	pools        []*cluster.Pool
	image, gates *tree.Node
	// listsFlags is set where kind generates documents in which a flag may repeat.
	listsFlags bool
	kubelet    *kubeadm.Patches
	folders    []artifact.File
	found      diag.List
}

// Emit returns kind/kind.yaml, then the files that it mounts, and what the twin cannot take from the spec.
func Emit(c *cluster.Cluster) ([]artifact.File, diag.List) {
	t := &twin{c: c, own: c.Spec.Get("kindCluster"), pools: c.TwinNodes()}
	t.checkPools()
	t.chooseImage()
	t.gates = t.featureGates()
	network := t.networking()
	t.kubelet = kubeadm.NewPatches(c, t.kubeletDefaults(network), t.clusterConfig(network))

	patches := t.clusterPatches(network)
	config := tree.NewMap(cmp.Or(t.own.From(), c.Spec.Get("name").From(), layout),
		tree.F("apiVersion", tree.NewString(kindreplay.APIVersion, layout)),
		tree.F("kind", tree.NewString("Cluster", layout)),
		tree.F("networking", network.OrNil()),
		tree.F("featureGates", t.gates.OrNil()),
		tree.F("nodes", t.nodes()))
	config = patches.addTo(config.With("name", t.name(config)), t.own)
	for _, field := range passedOn {
		config = config.With(field, t.own.Get(field).OrNil())
	}
	config = config.With("containerdConfigPatches", t.containerdPatches())
	files := append([]artifact.File{artifact.YAML("kind.yaml", config)}, t.folders...)
	return artifact.Under("kind", files), t.found.OrAffecting(diag.Subject{Kind: diag.Twin, Cluster: c.Name})
}

func (t *twin) checkPools() {
	var linux []string
	kinds := map[string]kube.OS{}
	for _, pool := range t.c.Pools[1:] {
		switch kinds[pool.Name] = pool.OS; pool.OS {
		case kube.Linux:
			linux = append(linux, pool.Name)
		case kube.Windows:
			t.found.Add(diag.Notef(ruleDiffers,
				"the kind twin leaves out the pool `%s`: kind has no Windows nodes", pool.Name).
				AtOrigin(pool.Unnamed.Origin).Helpf("try Windows settings on a real machine"))
		}
	}
	for name, count := range t.own.Get("workers").All() {
		finding := diag.Errorf(ruleWorkers, "`kindCluster.workers` names `%s`, which is no pool", name).AtKey(count)
		switch os, known := kinds[name]; {
		case name == cluster.ControlPlanePool:
			t.found.Add(finding.Helpf("`kindCluster.controlPlanes` counts the control planes"))
		case !known && !t.c.PoolsInDoubt:
			t.found.Add(finding.Helpf("add it under `pools`, or remove it here").Suggest(name, linux))
		case os == kube.Windows && count.Str() != "0":
			t.found.Add(diag.Errorf(ruleWorkers,
				"`kindCluster.workers` asks for workers of the pool `%s`, but kind has no Windows nodes", name).
				AtKey(count).Helpf("remove it"))
		}
	}
}

func (t *twin) chooseImage() {
	version := t.c.Version
	if version.Patch == kube.AnyPatch {
		version.Patch = 0
	}
	// A tag cannot hold the + of a build's version.
	stock := "kindest/node:" + strings.ReplaceAll(version.Tag(), "+", "_")
	origin := tree.Derived("the cluster's version", t.c.Spec.Get("kubernetes").From())
	t.image = cmp.Or(t.own.Get("image"), tree.NewString(stock, origin))
	if own := kindreplay.ImageVersion(t.image.Str()); own.Known() && version.Known() && own.Minor != version.Minor {
		t.found.Add(diag.Warningf(ruleConflict,
			"the twin's `image` has Kubernetes %s, which is not the cluster's minor", own).
			At(t.image).Helpf("remove `image`, or name one of the same minor as `kubernetes`"))
		version = own
	}
	t.listsFlags = kindreplay.ListsFlags(kindreplay.KubeadmAPI(version))
}

// name returns the cluster's name, cut to where the host names that kind makes of it still fit.
func (t *twin) name(config *tree.Node) *tree.Node {
	name := t.c.Spec.Get("name")
	switch {
	case t.own.Get("name") != nil:
		return t.own.Get("name")
	case len(content.IsDNS1123Label(name.Str())) > 0: // already reported
		return nil
	}
	config = config.With("name", name)
	excess := 0
	for _, host := range append(kindreplay.NodeNames(config), kindreplay.LoadBalancer(config)) {
		excess = max(excess, len(host)-content.DNS1123LabelMaxLength)
	}
	if excess == 0 {
		return name
	}
	short := strings.TrimRight(name.Text[:len(name.Text)-excess], "-")
	t.found.Add(diag.Notef(ruleDiffers,
		"the kind twin is named `%s`: its nodes' names must fit 63 characters", short).At(name).
		Helpf("`kindCluster.name` chooses another"))
	return tree.NewString(short, tree.Derived("the cluster's name, shortened", name.Origin))
}

func (t *twin) featureGates() *tree.Node {
	gates := t.c.Spec.Get("featureGates")
	if !gates.Is(tree.Map) {
		gates = nil
	}
	for name, value := range t.own.Get("featureGates").All() {
		gates = gates.With(name, t.either("featureGates."+name, gates.Get(name), value))
	}
	return gates
}

// either returns the spec's value of a setting, or else kindCluster's. Two that differ are a conflict.
func (t *twin) either(key string, general, own *tree.Node) *tree.Node {
	if general.IsSet() && own.IsScalar() && general.Str() != own.Text {
		t.found.Add(diag.Errorf(ruleConflict,
			"`%s` is `%s`, but the twin takes `%s` from the spec", own.Origin.Path, own.Text, key).
			At(own).Helpf("remove one of them; an environment with `targets: [kind]` may differ in anything").
			Relate(general.From(), "the spec's value"))
	}
	return cmp.Or(general, own)
}

func (t *twin) nodes() *tree.Node {
	nodes := tree.NewList(layout)
	for i, pool := range t.pools {
		switch {
		case i == 0:
			ports := t.own.Get("extraPortMappings").OrNil()
			nodes.Items = append(nodes.Items, t.node(pool, kindreplay.InitKind).With("extraPortMappings", ports))
		case i > 1 && t.pools[i-1] == pool:
			nodes.Items = append(nodes.Items, nodes.Items[i-1])
		default:
			nodes.Items = append(nodes.Items, t.node(pool, kindreplay.JoinKind))
		}
		if i == 0 || t.pools[i-1] != pool {
			t.folders = append(t.folders, artifact.Under(pool.Name, t.folder(pool))...)
			certs := artifact.Under(pool.Name+"/"+certsFolder, containerd.Registries(pool.Unnamed))
			t.folders = append(t.folders, certs...)
		}
	}
	for _, mount := range t.own.Get("extraMounts").List() {
		host := mount.Get("hostPath")
		if host.Str() != "" && !path.IsAbs(host.Text) && !strings.ContainsAny(host.Text, ":~$") {
			t.found.Add(diag.Warningf(ruleDiffers,
				"kind looks for `%s` from the folder of kind.yaml, where it is run, and not from the spec's",
				host.Text).
				At(host).Helpf("give an absolute `hostPath`"))
		}
	}
	return nodes
}

// folder returns what a pool's nodes mount, or nil if they need nothing. A joining node downloads
// the first control plane's kubelet configuration, so only a patch on its own disk can make it differ.
func (t *twin) folder(pool *cluster.Pool) []artifact.File {
	patch := t.kubelet.For(t.withMemoryThreshold(pool.Unnamed))
	files := []artifact.File{artifact.YAML(kubeadm.KubeletPatchPath, patch)}
	if pool.IsControlPlane() {
		files = append(files, kubeadm.Shipped(t.c)...)
	}
	if len(files) == 1 && patch.Len() == 0 {
		return nil
	}
	return files
}

// node returns an entry of `nodes`. document is the kind of kubeadm document that it reads.
func (t *twin) node(pool *cluster.Pool, document string) *tree.Node {
	m, role := pool.Unnamed, replay.Worker
	if pool.IsControlPlane() {
		role = replay.ControlPlane
	}
	var patches patchSet
	body := tree.NewMap(m.Origin, tree.F("nodeRegistration", tree.NewMap(m.Origin,
		tree.F("kubeletExtraArgs",
			t.flags(&patches, document, "nodeRegistration/kubeletExtraArgs", "kubelet", kubeletFlags(m))),
		tree.F("taints", t.taints(m))).OrNil()))
	mounts := tree.NewList(layout, append(t.own.Get("extraMounts").List(), certsMount(pool))...)
	if host := cluster.HostOf(kube.Linux); t.folder(pool) != nil {
		// Docker creates a missing hostPath as an empty folder. The patches lie in a folder below it,
		// so that kubeadm then fails instead of running without them.
		body = body.With("patches", tree.NewMap(layout, tree.F("directory", tree.NewString(host.Patches(), layout))))
		mounts = tree.NewList(layout, append([]*tree.Node{tree.NewMap(layout,
			tree.F("hostPath", tree.NewString("./"+pool.Name, layout)),
			tree.F("containerPath", tree.NewString(host.Folder, layout)),
			tree.F("readOnly", tree.NewBool(true, layout)))}, mounts.Items...)...)
	}
	patches.merge(document, body)
	return patches.addTo(tree.NewMap(m.Origin,
		tree.F("role", tree.NewString(role, layout)),
		tree.F("image", t.image),
		tree.F("labels", m.KubeletLabels().OrNil()),
		tree.F("extraMounts", mounts.OrNil())), nil)
}

// taints keeps kubeadm's control-plane taint on a cluster's only node. kind removes that taint there,
// and stops if it is missing.
func (t *twin) taints(m *cluster.Machine) *tree.Node {
	taints, own := kubeadm.Taints(m), replay.ControlPlaneTaints.Items[0]
	if len(t.pools) > 1 || !taints.Is(tree.List) {
		return taints
	}
	for _, taint := range taints.Items {
		if tree.Equal(taint.Get("key"), own.Get("key")) {
			return taints
		}
	}
	if taints.Len() == 0 {
		return nil
	}
	return tree.NewList(taints.Origin, append(taints.List(), own)...)
}
