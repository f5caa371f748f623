package kubeadm

import (
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// clusterConfiguration returns the body of the ClusterConfiguration, in v1beta4's shape.
func clusterConfiguration(c *cluster.Cluster) *tree.Node {
	at := c.Spec.Get("name").From()
	version := &tree.Node{Kind: tree.Unknown, Origin: at}
	if written := c.Spec.Get("kubernetes"); c.Version.Known() && written != nil {
		version = tree.NewString(c.Version.Tag(), written.Origin)
	}
	config := tree.NewMap(at,
		tree.F("clusterName", c.Spec.Get("name")),
		tree.F("kubernetesVersion", version),
		tree.F("controlPlaneEndpoint", c.Spec.Get("endpoint")),
		tree.F("networking", tree.NewMap(c.Spec.Get("network").From(),
			tree.F("podSubnet", replay.Joined(c.PodRanges)),
			tree.F("serviceSubnet", replay.Joined(c.ServiceRanges)),
			tree.F("dnsDomain", c.DNSDomain)).OrNil()))
	for name, component := range c.Components.All() {
		args := WithGates(component.Get("extraArgs"), c.Spec.Get("featureGates"))
		config = config.With(name, component.With("extraArgs", replay.FlagList(args).OrNil()).OrNil())
	}
	return overlayPassthrough(config, c.Spec.Get("kubeadm", "cluster"))
}

// overlayPassthrough lays the user's own kubeadm fields over a document's body.
func overlayPassthrough(body, passthrough *tree.Node) *tree.Node {
	if !passthrough.Is(tree.Map) {
		return body
	}
	return tree.Merge(body, passthrough)
}

// WithGates adds the cluster's gates to a component's flags. A gate in the component's own flag wins.
func WithGates(args, gates *tree.Node) *tree.Node {
	if gates.Len() == 0 {
		return args
	}
	const flag = "feature-gates"
	for _, own := range args.Get(flag).List() {
		merged := tree.Merge(gates, replay.Pairs(own))
		if merged.HasUnknown() {
			return args // malformed: the rules report it as written
		}
		gates = merged
	}
	return args.With(flag, tree.NewList(gates.Origin, replay.Joined(gates)))
}

// Proxy returns the body of the KubeProxyConfiguration, or nil if the spec sets nothing in it.
func Proxy(c *cluster.Cluster) *tree.Node {
	gates := tree.NewMap(c.Spec.Get("featureGates").From(), tree.F("featureGates", c.Spec.Get("featureGates").OrNil()))
	return overlayPassthrough(gates, c.Spec.Get("kubeProxy")).OrNil()
}

// advertised returns the address that the API server announces: it must be of the first service range's family.
func advertised(m *cluster.Machine, services *tree.Node) *tree.Node {
	isIPv6 := func(n *tree.Node) bool { return slices.Contains([]byte(n.Str()), ':') }
	for _, address := range m.Addresses.List() {
		if isIPv6(address) == isIPv6(services.Get("0")) {
			return address
		}
	}
	return m.Addresses.Get("0")
}
