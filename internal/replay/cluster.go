package replay

import (
	"net"
	"regexp"
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

var kubeadmDefault = tree.Default("kubeadm's default")

var clusterDefaults = tree.MustJSON(`{
	"clusterName": "kubernetes", "certificatesDir": "/etc/kubernetes/pki",
	"networking": {"serviceSubnet": "10.96.0.0/12", "dnsDomain": "cluster.local"}
}`, kubeadmDefault)

// Run replays a setup.
func Run(setup Setup) *Cluster {
	c := &Cluster{Subject: setup.Subject, Tool: setup.Tool, Version: setup.Version, ProxyOS: setup.OS}
	c.VirtualIP = setup.VirtualIP
	switch {
	case setup.Config != nil:
		c.Config = ClusterConfig(setup.Config)
		c.Kubelet, c.KubeletDocument = ClusterKubelet(setup.Kubelet, c.Config), setup.Kubelet
		c.Proxy = c.proxy(setup.Proxy)
		c.Components = components(c.Config, c.Version)
	case setup.Tool == Standalone:
		c.Kubelet = body(setup.Kubelet)
		if setup.Proxy != nil {
			c.Proxy = c.proxy(setup.Proxy)
		}
	}
	kubelets := newKubeletCache(c)
	c.Nodes = make([]*Node, len(setup.Machines))
	runtimes := map[*tree.Node]*containerd.Config{}
	for i, machine := range setup.Machines {
		if _, known := runtimes[machine.Containerd]; !known {
			runtimes[machine.Containerd] = containerd.OfSpec(machine.Containerd, machine.OS)
		}
		c.Nodes[i] = replayNode(machine, kubelets)
		c.Nodes[i].Runtime = runtimes[machine.Containerd]
	}
	return c
}

// ClusterConfig returns a ClusterConfiguration in v1beta4's shape, with kubeadm's defaults.
func ClusterConfig(document *tree.Node) *tree.Node {
	return fillBlanks(Normalize(document), clusterDefaults)
}

// releasePrefix matches what may stand before the number in kubernetesVersion.
var releasePrefix = regexp.MustCompile(`^((ci|release)/)?((stable|latest)-)?`)

// NamedVersion reads a kubernetesVersion. A label such as stable-1.34 gives its minor, and one such as stable nothing.
func NamedVersion(written *tree.Node) kube.Version {
	version, _ := kube.ParseVersion(releasePrefix.ReplaceAllString(written.Str(), ""))
	return version
}

// body drops a document's apiVersion and kind.
func body(document *tree.Node) *tree.Node { return document.Without("apiVersion", "kind") }

// fillBlanks takes from defaults whatever value lacks, or has as an empty string.
func fillBlanks(value, defaults *tree.Node) *tree.Node {
	switch {
	case value == nil || value.Is(tree.String) && value.Text == "":
		return defaults.Over(value)
	case value.Is(tree.Map):
		for key, fallback := range defaults.All() {
			value = value.With(key, fillBlanks(value.Get(key), fallback))
		}
	}
	return value
}

// DNSAddress returns the tenth address of the first service range, where kubeadm puts the DNS service.
func DNSAddress(services *tree.Node) *tree.Node {
	first, _, _ := strings.Cut(services.Str(), ",")
	_, network, err := netutils.ParseCIDRSloppy(strings.TrimSpace(first))
	var ip net.IP
	if err == nil {
		ip, err = netutils.GetIndexedIP(network, 10)
	}
	if err != nil {
		return &tree.Node{Kind: tree.Unknown, Origin: services.From()}
	}
	return tree.NewStrings(tree.Derived("the tenth address of the service range", services.Origin), ip.String())
}
