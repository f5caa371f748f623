// Package cluster is a resolved spec: one cluster with its environment merged and its layers applied.
// Targets read it and never change it. Values stay trees, so that their origins reach the output.
// After an error in the spec a value may be absent or tree.Unknown, and targets must carry on.
package cluster

import (
	"iter"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// Target is a kind of output.
type Target string

// The targets.
const (
	Kubeadm    Target = "kubeadm"
	PowerShell Target = "powershell"
	Kind       Target = "kind"
	Helm       Target = "helm"
	CloudInit  Target = "cloud-init"
	Ansible    Target = "ansible"
)

// ControlPlanePool is the name of the pool that holds the control planes.
const ControlPlanePool = "control-plane"

// Cluster is the spec's own cluster, or one of its environments.
type Cluster struct {
	Name    string
	Version kube.Version
	Targets []Target
	// Spec is the merged and type-checked spec. Sections that need no resolving are read from it:
	// name, kubernetes, endpoint, featureGates, kubeProxy, kubeadm, kindCluster, charts, policies and ignore.
	Spec *tree.Node
	// Named reads the files that Spec names.
	Named *named.Reader

	// PodRanges and ServiceRanges are lists, or nil where the spec leaves the choice to the target.
	PodRanges, ServiceRanges, DNSDomain *tree.Node
	// Kubelet holds the top-level kubelet settings, with the cluster's feature gates.
	Kubelet *Kubelet
	// Components has the keys apiServer, controllerManager and scheduler, each with certSANs, extraVolumes and
	// extraArgs (a map of lists of strings). They include the flags and volumes for audit, OIDC and Files, but not
	// the feature gates.
	Components *tree.Node
	// Files go to files/ and Patches to patches/ on every control plane.
	Files, Patches []File
	// VirtualIP is controlPlane.virtualIP, or nil. Its pod is the first of each control plane's StaticPods.
	VirtualIP *tree.Node
	Charts    Charts
	// Pools starts with the control planes; the rest is in order of name.
	Pools []*Pool
	// PoolsInDoubt is set if a mistake that has been reported may hide some pools.
	PoolsInDoubt bool
}

// File is a file that the spec ships to machines.
type File struct {
	Name string
	// Path is where a file of host.files or a static pod lies on the machine.
	Path string
	// Source is where it was read from.
	Source string
	// Data is nil for a file that nodecfg makes of Documents.
	Data []byte
	// Documents is the parsed content of a YAML or JSON file.
	Documents []*tree.Node
	// Origin is the spec entry that names the file.
	Origin *tree.Origin
}

// Pool is a group of machines with the same settings.
type Pool struct {
	Name string
	OS   kube.OS
	// Unnamed is any machine that joins with the pool's folder.
	Unnamed *Machine
	// Nodes is in order of name.
	Nodes []*Machine
}

// IsControlPlane reports whether the pool holds the control planes.
func (p *Pool) IsControlPlane() bool { return p.Name == ControlPlanePool }

// Machine is a named node, or a pool's unnamed machine, with every layer applied.
// Machines that add nothing to a setting share their pool's pointer for it.
type Machine struct {
	// Name is nil for an unnamed machine.
	Name *tree.Node
	Pool *Pool
	// Origin is the node's or the pool's entry in the spec.
	Origin *tree.Origin
	// Addresses is a list, or nil.
	Addresses *tree.Node
	Kubelet   *Kubelet
	// Args maps each extra kubelet flag to a list of strings.
	Args *tree.Node
	// Labels maps keys to strings.
	Labels *tree.Node
	// Taints lists {key, value, effect}. A control plane's includes kubeadm's own, unless it was removed.
	Taints    *tree.Node
	CRISocket *tree.Node
	// Windows holds Install-Containerd.ps1's parameters, under the spec's names.
	Windows *tree.Node
	// Host is a #ResolvedHost (schema/spec_host.cue), or nil if the machine is left alone, as every Windows node is.
	Host *tree.Node
	// Containerd is nil if the machine gets no containerd configuration. Its `version` is always set, its `config`
	// is the whole of config.toml, and each mirror is a map. Certificates are the files that its registries name.
	Containerd   *tree.Node
	Certificates []File
	// Hardware is the spec's `machine`, as written. What the distribution implies is in Host.
	Hardware *tree.Node
	// StaticPodEntries is the spec's `staticPods`, and StaticPods their files, with kube-vip.
	StaticPodEntries *tree.Node
	StaticPods       []File
	// HostFiles are the files of host.files, in order of their paths.
	HostFiles []File
	// Removed lists the inherited settings that a layer took away, such as labels.tier. Each maps to a null whose
	// Origin is that layer and whose Overrode is the old value. A higher layer may have set it again.
	Removed *tree.Node
}

// Folder returns the machine's folder in the cluster's output: nodes/NAME or pools/NAME.
func (m *Machine) Folder() string { return m.In("").Folder() }

// In names the machine as the subject of a finding in a cluster.
func (m *Machine) In(cluster string) diag.Subject {
	if m.Name == nil {
		return diag.Subject{Kind: diag.Pool, Cluster: cluster, Name: m.Pool.Name, Pool: m.Pool.Name}
	}
	return diag.Subject{Kind: diag.Node, Cluster: cluster, Name: m.Name.Text, Pool: m.Pool.Name}
}

// Has reports whether the cluster is built for a target.
func (c *Cluster) Has(target Target) bool { return slices.Contains(c.Targets, target) }

// ControlPlane returns the pool of control planes.
func (c *Cluster) ControlPlane() *Pool { return c.Pools[0] }

// Machines yields every machine that gets a folder, control planes first.
func (c *Cluster) Machines() iter.Seq[*Machine] {
	return func(yield func(*Machine) bool) {
		for _, pool := range c.Pools {
			if (!pool.IsControlPlane() || len(pool.Nodes) == 0) && !yield(pool.Unnamed) {
				return
			}
			for _, node := range pool.Nodes {
				if !yield(node) {
					return
				}
			}
		}
	}
}
