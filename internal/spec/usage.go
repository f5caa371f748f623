package spec

import (
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// usage records which entries of a spec have an effect. It is normal for one environment not to use an entry,
// so an entry is reported only if no cluster uses it. Another spec may use what stands in a base.
type usage map[*tree.Origin]*use

type use struct {
	used    bool
	cluster *cluster.Cluster
	finding diag.Diagnostic
}

func (u usage) track(c *cluster.Cluster, entry *tree.Node, used bool, finding diag.Diagnostic) {
	if u[entry.Origin] == nil {
		u[entry.Origin] = &use{cluster: c, finding: finding}
	}
	u[entry.Origin].used = u[entry.Origin].used || used
}

func (u usage) report(s *Spec) {
	for _, entry := range u {
		if !entry.used && (entry.finding.Severity == diag.Error || !s.isInherited(entry.finding.File)) {
			s.ClusterFindings[entry.cluster] = append(s.ClusterFindings[entry.cluster], entry.finding)
		}
	}
}

// track records whether this cluster uses an entry. why is the reason to give if no cluster does.
func (r *resolver) track(entry *tree.Node, used bool, why string) {
	if entry.IsSet() && entry.OrNil() != nil && entry.Origin.InFile() {
		unused := diag.Warningf("setting-unused", "`%s` has no effect: %s", entry.Origin.Path, why).
			AtKey(entry).Helpf("remove it, or add what it needs")
		r.uses.track(r.c, entry, used, unused)
	}
}

func (r *resolver) trackSections(root *tree.Node) {
	if root.Get("targets").HasUnknown() || len(r.c.Targets) == 0 {
		return
	}
	const noNodes = "no cluster has the `kubeadm` or the `kind` target"
	kubeadm, nodes := r.c.Has(cluster.Kubeadm), r.c.Has(cluster.Kubeadm) || r.c.Has(cluster.Kind)
	r.trackCharts(root)
	r.track(root.Get("kindCluster"), r.c.Has(cluster.Kind), "no cluster has the `kind` target")
	for _, key := range []string{"network", "featureGates", "kubeProxy", "policies"} {
		r.track(root.Get(key), nodes, noNodes)
	}
	for _, key := range []string{"apiServer", "controllerManager", "scheduler", "audit", "oidc", "files", "patches"} {
		r.track(root.Get("controlPlane", key), nodes, noNodes)
	}
	pools := []*tree.Node{root.Get("controlPlane")}
	for _, pool := range root.Get("pools").All() {
		pools = append(pools, pool)
	}
	onlyKubeadm := []*tree.Node{
		root.Get("endpoint"), root.Get("kubeadm"), root.Get("criSocket"), root.Get("os", "linux", "criSocket"),
		root.Get("controlPlane", "virtualIP"),
	}
	layers := append([]*tree.Node{root, root.Get("os", "linux"), root.Get("os", "windows")}, pools...)
	for _, pool := range pools {
		onlyKubeadm = append(onlyKubeadm, pool.Get("criSocket"))
		if nodes { // a cluster that builds only charts still uses its named nodes, to see where pods can run
			onlyKubeadm = append(onlyKubeadm, pool.Get("nodes"))
			continue
		}
		for _, node := range pool.Get("nodes").All() {
			layers, onlyKubeadm = append(layers, node), append(onlyKubeadm, node.Get("criSocket"), node.Get("address"))
		}
	}
	for _, layer := range layers {
		r.track(layer.Get("kubelet"), nodes, noNodes)
		r.track(layer.Get("kubeletExtraArgs"), nodes, noNodes)
		onlyKubeadm = append(onlyKubeadm, layer.Get("host"), layer.Get("machine"), layer.Get("staticPods"))
	}
	for _, entry := range onlyKubeadm {
		r.track(entry, kubeadm, "only the `kubeadm` target reads it")
	}
	hasWindows := slices.ContainsFunc(r.c.Pools, func(pool *cluster.Pool) bool { return pool.OS != kube.Linux })
	r.track(root.Get("os", "windows"), hasWindows || r.c.PoolsInDoubt, "no pool has `os: windows`")
}
