package spec

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// MaxNodes bounds the named nodes of one cluster. Kubernetes itself is tested to 5,000.
const MaxNodes = 100_000

// resolver resolves one cluster.
type resolver struct {
	request build.Request
	spec    *Spec
	named   *named.Reader
	uses    usage
	c       *cluster.Cluster
	found   diag.List
}

func (r *resolver) resolve(v variant) *cluster.Cluster {
	r.c = &cluster.Cluster{Name: v.folder, Version: r.version(v.root.Get("kubernetes")), Named: r.named}
	ignore := readIgnores(v.root)
	root, found := shape.Lookup("#Spec").Check(v.root, shape.Options{
		Dialect: load.Spec, Version: r.c.Version, KeepNull: true, Accepted: ignore.covers,
	})
	r.found.Add(found...)
	r.c.PoolsInDoubt = root.Get("pools").Is(tree.Unknown) || misspelt(v.root, nil, "pools") && found.HasErrors()
	r.blanksInCluster(root)
	// A variable gets past the type check only if `ignore` accepts it. No check can run without a real release.
	if version := root.Get("kubernetes"); load.Placeholder(version.Str()) {
		r.found.Add(diag.Errorf("spec-version-invalid", "`%s` is not a Kubernetes release", version.Text).At(version).
			Helpf("write the release itself: every check depends on it"))
	}
	// Outside node settings and chart values, a null only means "not set".
	sections := []string{
		"endpoint", "network", "featureGates", "kubeProxy", "kubeadm", "kindCluster",
		"targets", "policies", "ignore", "extraAPIs", "flux", "argocd",
	}
	for _, key := range sections {
		root = root.With(key, tree.Merge(nil, root.Get(key)))
	}
	r.c.Spec = root

	// An environment with no `name` is named after its key, and that key has been checked already.
	if name := root.Get("name"); name != nil && strings.HasSuffix("."+name.Origin.Path, ".name") {
		r.found.Add(checkName("a cluster", name, labelName)...)
	}
	r.c.Targets = r.targets(root.Get("targets"))
	r.c.PodRanges, r.c.ServiceRanges = asList(root.Get("network", "pods")), asList(root.Get("network", "services"))
	r.c.DNSDomain = root.Get("network", "dnsDomain")
	r.rawForms(root, "cluster")
	r.controlPlane(tree.Merge(nil, root.Get("controlPlane").Without("nodes", "kubelet")))
	r.pools(root)
	r.charts(root.Get("charts"))
	r.trackSections(root)
	return r.c
}

func (r *resolver) version(node *tree.Node) kube.Version {
	if r.request.Kubernetes.Known() {
		return r.request.Kubernetes.Release()
	}
	if !node.IsScalar() || load.Placeholder(node.Text) {
		return kube.Version{}
	}
	version, ok := kube.ParseVersion(node.Text)
	newest := kube.Version{Minor: kube.NewestMinor, Patch: kube.AnyPatch}
	switch {
	case !ok:
		r.found.Add(diag.Errorf("spec-version-invalid", "`%s` is not a Kubernetes release", node.Text).At(node).
			Helpf("write all three numbers, such as `1.34.3`"))
	case version.Minor < kube.OldestMinor:
		r.found.Add(diag.Errorf("spec-version-invalid", "Kubernetes `%s` is too old", node.Text).At(node).
			Helpf("nodecfg knows 1.%d to %s", kube.OldestMinor, newest))
		return kube.Version{}
	case version.Patch == kube.AnyPatch:
		r.found.Add(diag.Errorf("spec-version-invalid",
			"`%s` has no patch number, which kubeadm, kind and PrepareNode.ps1 need", node.Text).
			At(node).Helpf("write the release that the nodes run, such as `%s.0`", version))
	case version.Newer():
		r.found.Add(diag.Warningf("spec-version-newer",
			"Kubernetes %s is newer than nodecfg's tables, so it is checked as %s", version, newest).
			At(node).Helpf("update nodecfg; until then, unknown fields, gates and flags are only warnings"))
	}
	return version.Release()
}

func (r *resolver) targets(list *tree.Node) []cluster.Target {
	if !list.Is(tree.List) {
		return []cluster.Target{cluster.Kubeadm, cluster.PowerShell, cluster.Kind, cluster.Helm}
	}
	var targets []cluster.Target
	for _, name := range list.Strings() {
		targets = append(targets, cluster.Target(name))
	}
	if list.Len() == 0 {
		r.found.Add(diag.Errorf("target-missing", "with no targets there is nothing to build").At(list).
			Helpf("name some of `kubeadm`, `powershell`, `kind` and `helm`, or remove the key for all four"))
	}
	for i, target := range targets {
		why := needsKubeadm[target]
		if why != "" && len(targets) == list.Len() && !slices.Contains(targets, cluster.Kubeadm) {
			r.found.Add(diag.Errorf("target-missing", "the `%s` target needs `kubeadm`, %s", target, why).
				At(list.Items[i]).Helpf("add `kubeadm` to the list"))
		}
	}
	return targets
}

// needsKubeadm holds the targets that build on the machines' folders, each with the reason.
var needsKubeadm = map[cluster.Target]string{
	cluster.PowerShell: "whose join file Join.ps1 runs",
	cluster.CloudInit:  "whose folders the user data holds",
	cluster.Ansible:    "whose folders the playbook applies",
}

func (r *resolver) pools(root *tree.Node) {
	layers := newLayers(r, root)
	controlPlane := root.Get("controlPlane")
	anchor := root.Get("name").From()
	if controlPlane != nil {
		anchor = controlPlane.Origin
	}
	names := map[string]*tree.Node{}
	r.addPool(layers, &cluster.Pool{Name: cluster.ControlPlanePool, OS: kube.Linux}, controlPlane, anchor, names)
	for name, entry := range root.Get("pools").Sorted().All() {
		key := keyNode(name, entry)
		r.found.Add(checkName("a pool", key, labelName)...)
		if name == cluster.ControlPlanePool {
			r.found.Add(diag.Errorf("invalid-name", "the pool name `%s` is taken by the control planes", name).At(key).
				Helpf("their settings go under `controlPlane`; a pool of workers needs another name"))
			continue
		}
		pool := &cluster.Pool{Name: name, OS: kube.OS(entry.Get("os").Str())}
		if os := entry.Get("os"); os == nil || os.Kind == tree.Null {
			pool.OS = kube.Linux
		}
		r.addPool(layers, pool, entry, entry.Origin, names)
	}
}

func (r *resolver) addPool(
	layers *layers, pool *cluster.Pool, entry *tree.Node, anchor *tree.Origin, names map[string]*tree.Node,
) {
	r.c.Pools = append(r.c.Pools, pool)
	base := layers.apply(layers.start(pool), entry, true)
	base.Origin = anchor
	pool.Unnamed = layers.finish(base)
	for key, node := range entry.Get("nodes").Sorted().All() {
		name := keyNode(key, node)
		faults := checkName("a node", name, subdomainName)
		if first := names[key]; first != nil {
			faults.Add(diag.Errorf("duplicate-name", "the node `%s` is also at `%s`", key, first.Origin.Path).At(name).
				Relate(first.Origin, "the other node of this name").
				Helpf("a node's name is unique in its cluster: rename or remove one"))
		}
		if names[key] = name; len(names) > MaxNodes {
			r.found.Add(diag.Errorf("input-limit", "the cluster names more than %d nodes", MaxNodes).At(name).
				Helpf("let like machines join with their pool's folder, without naming them"))
			pool.Nodes = nil
			return
		}
		if r.found.Add(faults...); len(faults) > 0 {
			name.Kind = tree.Unknown
		}
		machine := layers.apply(base, node, true)
		machine.Name, machine.Origin, machine.Addresses = name, node.Origin, asList(node.Get("address"))
		pool.Nodes = append(pool.Nodes, layers.finish(machine))
	}
}

// asList reads "one value or a list of them".
func asList(value *tree.Node) *tree.Node {
	switch {
	case value == nil || value.Kind == tree.Null:
		return nil
	case value.Kind == tree.List:
		return value.OrNil()
	}
	return tree.NewList(value.Origin, value)
}
