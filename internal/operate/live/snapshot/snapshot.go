// Package snapshot reads what a running cluster says of itself: from its API server, or from the objects that kubectl
// has printed. It sends only GET requests, and judges nothing.
package snapshot

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// System is the namespace of kubeadm's objects.
const System = "kube-system"

// ConfigMap names one of the ConfigMaps in [System], and the key that holds its document.
type ConfigMap struct{ Name, Key, Kind string }

// The ConfigMaps that kubeadm uploads.
var (
	KubeadmConfig = ConfigMap{"kubeadm-config", "ClusterConfiguration", "ClusterConfiguration"}
	KubeletConfig = ConfigMap{"kubelet-config", "kubelet", "KubeletConfiguration"}
	ProxyConfig   = ConfigMap{"kube-proxy", "config.conf", "KubeProxyConfiguration"}
	ConfigMaps    = []ConfigMap{KubeadmConfig, KubeletConfig, ProxyConfig}
)

// Cluster is what could be read of a cluster.
type Cluster struct {
	// Server is the API server's address. It is empty for a snapshot that was read from files.
	Server string
	// Nodes is in order of name. With a NodesFailure, it lacks some or all.
	Nodes        []*Node
	NodesFailure *Failure
	// Pods holds the static pods by node, and PodFailures says by namespace why some are lacking.
	Pods        map[string][]*Pod
	PodFailures map[string]*Failure
	// Configs has an entry for each of [ConfigMaps].
	Configs map[ConfigMap]Config
	// Applied is set if apply.sh has left its record in the cluster.
	Applied bool
	// ServingNames are the names and addresses in the certificate of the API server that answered.
	ServingNames []string
	// MissingAddons lists those of kube-proxy and coredns that the cluster is known not to run.
	MissingAddons []string
}

// Config is the document in a ConfigMap, or the reason that there is none.
type Config struct {
	Text    string
	Failure *Failure
}

// Cause says why something was not read.
type Cause int

// The causes.
const (
	// Failed is any error but the following.
	Failed Cause = iota
	// Forbidden is a missing right.
	Forbidden
	// Absent means that the cluster has no such object.
	Absent
	// NotGiven means that no file had the object.
	NotGiven
)

// Failure is a read that did not succeed.
type Failure struct {
	Cause Cause
	// Right is what RBAC must allow for the read, such as `list nodes`.
	Right string
	// Detail is the API server's or the network's own account. It never quotes an object.
	Detail string
}

// Is reports whether there is a failure, and it has this cause.
func (f *Failure) Is(cause Cause) bool { return f != nil && f.Cause == cause }

func newCluster() *Cluster {
	return &Cluster{Pods: map[string][]*Pod{}, PodFailures: map[string]*Failure{}, Configs: map[ConfigMap]Config{}}
}

// Pod returns a node's static pod by the name in its manifest, or nil.
func (c *Cluster) Pod(node, namespace, name string) *Pod {
	for _, pod := range c.Pods[node] {
		if pod.Namespace == namespace && pod.Name == name {
			return pod
		}
	}
	return nil
}

// ControlPlaneLabel marks the nodes that kubeadm has made control planes.
const ControlPlaneLabel = "node-role.kubernetes.io/control-plane"

// IsControlPlane reports whether a node has that role's label, or runs an API server.
func (c *Cluster) IsControlPlane(node *Node) bool {
	_, labelled := node.Labels[ControlPlaneLabel]
	return labelled || c.Pod(node.Name, System, "kube-apiserver") != nil
}

func (c *Cluster) sort() {
	slices.SortStableFunc(c.Nodes, func(a, b *Node) int { return strings.Compare(a.Name, b.Name) })
	c.Nodes = slices.CompactFunc(c.Nodes, func(a, b *Node) bool { return a.Name == b.Name })
}

// named returns the origin of an object that stands in no file.
func named(kind, name string) *tree.Origin { return &tree.Origin{File: kind + "/" + name} }
