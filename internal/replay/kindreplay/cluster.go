// Package kindreplay does to a kind file what kind v0.33 would do: it applies kind's defaults, generates each
// node's kubeadm documents and patches them. It keeps a record of what kind would lose or trip over on the way.
package kindreplay

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// The kinds of document that kind generates.
const (
	ClusterKind = "ClusterConfiguration"
	InitKind    = "InitConfiguration"
	JoinKind    = "JoinConfiguration"
	KubeletKind = "KubeletConfiguration"
	ProxyKind   = "KubeProxyConfiguration"
)

// maxWork bounds nodes times patches: every patch of the cluster is applied once per node.
const maxWork = 50_000

// Cluster is what kind makes of a file.
type Cluster struct {
	// Config is the result of Load.
	Config *tree.Node
	Nodes  []*Node
	// First is the control plane that runs kubeadm init. It is nil if there is none.
	First   *Node
	Patches []*Patch

	Failures   []Failure
	Drops      []Drop
	Overwrites []Overwrite
}

// Node is one container.
type Node struct {
	// Config is the entry of `nodes`.
	Config  *tree.Node
	Name    string
	Version kube.Version
	// Documents is /kind/kubeadm.conf. What only the running container knows is Unknowable in it.
	Documents []*tree.Node

	inits bool
}

// IsControlPlane reports whether the node is a control plane.
func (n *Node) IsControlPlane() bool { return n.Config.Get("role").Str() == replay.ControlPlane }

// Document returns the node's document of a kind, or nil.
func (n *Node) Document(kind string) *tree.Node {
	if i := slices.IndexFunc(n.Documents, func(d *tree.Node) bool { return d.Get("kind").Str() == kind }); i >= 0 {
		return n.Documents[i]
	}
	return nil
}

// Own returns the document that describes the node itself: its InitConfiguration or its JoinConfiguration.
func (n *Node) Own() *tree.Node {
	if n.inits {
		return n.Document(InitKind)
	}
	return n.Document(JoinKind)
}

// Reads reports whether kubeadm reads a kind of document on this node. Every node is given all of them.
func (n *Node) Reads(kind string) bool { return n.inits != (kind == JoinKind) }

// Source returns the text of a file, or nil. It gives the values inside a patch their own lines.
type Source func(file string) []byte

// Run replays the result of Load. A version other than the file's own overrides every image, as --image does.
func Run(config *tree.Node, version kube.Version, source Source) (*Cluster, diag.List) {
	c := &Cluster{Config: config}
	keepImages := Version(config).Minor == version.Minor
	names := NodeNames(config)
	for i, entry := range config.Get("nodes").List() {
		node := &Node{Config: entry, Name: names[i], Version: version}
		if own := ImageVersion(entry.Get("image").Str()); keepImages && own.Known() && own.Minor != version.Minor {
			node.Version = own
		}
		if c.First == nil && node.IsControlPlane() {
			c.First, node.inits = node, true
		}
		c.Nodes = append(c.Nodes, node)
	}
	shared, found := c.readPatches(config, nil, source)
	if len(c.Nodes)*(1+size(shared)) > maxWork {
		return &Cluster{Config: config}, append(found, diag.Errorf("input-limit",
			"%d nodes with %d patches are too many to check", len(c.Nodes), size(shared)).
			At(config.Get("nodes")).Helpf("keep nodes times patches below %d", maxWork))
	}
	for _, node := range c.Nodes {
		own, faults := c.readPatches(node.Config, node, source)
		found.Add(faults...)
		for _, generated := range generate(config, node) {
			document := c.apply(node, generated, generated, shared)
			node.Documents = append(node.Documents, withoutMetadata(c.apply(node, generated, document, own)))
		}
	}
	return c, found
}

// size counts merge patches and JSON operations.
func size(patches []*Patch) (count int) {
	for _, patch := range patches {
		count += max(1, len(patch.Body.List()))
	}
	return count
}

// withoutMetadata drops the name that patches once matched on. kind removes its own; kubeadm ignores any other.
func withoutMetadata(document *tree.Node) *tree.Node { return document.Without("metadata") }

// NodeNames returns the host name of each entry of `nodes`.
func NodeNames(config *tree.Node) []string {
	var names []string
	seen := map[string]int{}
	for _, node := range config.Get("nodes").List() {
		role := cmp.Or(node.Get("role").Str(), "node")
		name := cmp.Or(config.Get("name").Str(), defaultName) + "-" + role
		if seen[role]++; seen[role] > 1 {
			name += strconv.Itoa(seen[role])
		}
		names = append(names, name)
	}
	return names
}

// LoadBalancer returns the host name of the load balancer that several control planes get, or "".
func LoadBalancer(config *tree.Node) string {
	count := 0
	for _, node := range config.Get("nodes").List() {
		if node.Get("role").Str() == replay.ControlPlane {
			count++
		}
	}
	if count < 2 {
		return ""
	}
	return cmp.Or(config.Get("name").Str(), defaultName) + "-external-load-balancer"
}
