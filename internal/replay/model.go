// Package replay does to configuration what kubeadm and the kubelet would do: it applies defaults, patches
// and flags, and returns what each machine really runs. Rules read that result, so one rule serves specs
// and hand-written files alike. What lives in a file that was not given stays unknown.
package replay

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

// Tool is what sets the machines up.
type Tool string

// The tools. Standalone is a kubelet or kube-proxy file that the component reads directly.
const (
	Kubeadm    Tool = "kubeadm"
	Kind       Tool = "kind"
	Standalone Tool = "standalone"
)

// The roles of a node.
const (
	ControlPlane = "control-plane"
	Worker       = "worker"
)

// Setup is what kubeadm is given for one cluster. Documents are type-checked, in any of kubeadm's API versions.
type Setup struct {
	// Subject is the spec's cluster. The zero value stands for hand-written documents.
	Subject diag.Subject
	Tool    Tool
	// Version is that of the nodes' binaries.
	Version kube.Version
	// Config is the ClusterConfiguration. Without it the cluster is unknown, as for a lone join file.
	Config *tree.Node
	// Kubelet and Proxy are the component documents that init reads, if any.
	Kubelet, Proxy *tree.Node
	// OS is where a standalone kube-proxy runs.
	OS       kube.OS
	Machines []Machine
	// VirtualIP is a spec's controlPlane.virtualIP.
	VirtualIP *tree.Node
}

// Machine is what one run of kubeadm init or join is given.
type Machine struct {
	// Subject names the machine in findings. The zero value stands for a hand-written document.
	Subject diag.Subject
	OS      kube.OS
	// Version is set where the machine's binaries are not of the cluster's version.
	Version kube.Version
	// Config is the InitConfiguration or JoinConfiguration.
	Config *tree.Node
	// Alternate marks a second way to set up a machine that is already listed: a control plane's join file.
	Alternate bool
	// Patches are the merge patches for the kubelet, in order. PatchesUnknown is set where Config names
	// a directory that was not given.
	Patches        []*tree.Node
	PatchesUnknown bool
	// PodPatches are the patches for the static pods, when the machine's folder is nodecfg's.
	PodPatches []File
	// ServiceFlags follow kubeadm's flags on the kubelet's command line, as a map of lists.
	ServiceFlags *tree.Node
	// OperatorLabels are those that kubectl sets after the join, because a kubelet may not.
	OperatorLabels *tree.Node
	// Files are those that flags may name, when the machine's folder is nodecfg's.
	Files []File
	// Host, Containerd and Hardware are a spec's `host`, `containerd` and `machine`, with what is derived from them.
	// Like machines share each pointer.
	Host, Containerd, Hardware *tree.Node
	// StaticPods are those besides kubeadm's own, and HostFiles the files of host.files.
	StaticPods, HostFiles []File
	// Anchor is where a finding goes if no written value is at fault.
	Anchor *tree.Origin
	Installed
}

// File is a file that a spec ships.
type File struct {
	// Path is its place on the machine, or for a patch its name.
	Path string
	Data []byte
	// Source is where it was read from. Documents and Origin, the spec's entry, are not set for a patch.
	Source    string
	Documents []*tree.Node
	Origin    *tree.Origin
}

// Cluster is what a Setup comes to.
type Cluster struct {
	Subject diag.Subject
	Tool    Tool
	Version kube.Version
	// Config is the ClusterConfiguration in v1beta4's shape, with kubeadm's defaults. It is nil if unknown.
	Config *tree.Node
	// Kubelet is the configuration that every node downloads. It is nil if unknown.
	Kubelet *tree.Node
	// KubeletDocument is the KubeletConfiguration that kubeadm made Kubelet from, if any.
	KubeletDocument *tree.Node
	// Proxy is kube-proxy's effective configuration. It is nil if unknown.
	Proxy   *tree.Node
	ProxyOS kube.OS
	// Components are the static pods of a control plane.
	Components []*Component
	Nodes      []*Node
	// VirtualIP is a spec's controlPlane.virtualIP.
	VirtualIP *tree.Node
}

// Component is a static pod.
type Component struct {
	// Name is kube-apiserver, kube-controller-manager, kube-scheduler or etcd.
	Name string
	// Flags maps each flag to the list of its values. It has kubeadm's own flags, but for those that differ by machine.
	Flags *tree.Node
	// Extra is the part of Flags that comes from extraArgs.
	Extra *tree.Node
	// Volumes lists the pod's host paths, kubeadm's own included, in the form of extraVolumes.
	Volumes *tree.Node
}

// Node is what one machine runs.
type Node struct {
	// Machine is the input, with Config in v1beta4's shape.
	Machine
	Role string
	// Name, Addresses (a list) and CRISocket are nil where the machine decides.
	Name, Addresses, CRISocket *tree.Node
	// Labels is a map and Taints a list of {key, value, effect}.
	Labels, Taints *tree.Node
	// Flags maps each kubelet flag to the list of its values.
	Flags *tree.Node
	// Kubelet is shared by the nodes that differ only in name, address, labels and taints.
	Kubelet *Kubelet
	// Runtime is what a spec's Containerd comes to, or nil. Like machines share it.
	Runtime *containerd.Config
}

// Inits reports whether the node runs kubeadm init.
func (n *Node) Inits() bool { return n.Config.Get("kind").Str() == "InitConfiguration" }

// On returns the cluster with the version of one node's binaries.
func (c *Cluster) On(node *Node) *Cluster {
	if !node.Version.Known() {
		return c
	}
	own := *c
	own.Version = node.Version
	return &own
}

// HandWritten reports whether the cluster comes from a user's own files, and not from a spec.
func (c *Cluster) HandWritten() bool { return c.Subject.Kind == diag.Document }

// ID names the machine within its cluster: nodes/cp1, pools/general or kind/general.
func (m *Machine) ID() string { return m.Subject.Folder() }

// Kubelet is one distinct kubelet.
type Kubelet struct {
	OS kube.OS
	// File is config.yaml. It is nil if unknown.
	File *tree.Node
	// Flags is Node.Flags without those that name one node.
	Flags *tree.Node
	// Written is File with the flags folded in as fields.
	Written *tree.Node
	// Effective is Written with a value for every field that is no pointer. If File is unknown, it is Written.
	Effective *tree.Node
	// Unsure is set where patches that were not given may change all this.
	Unsure bool
}
