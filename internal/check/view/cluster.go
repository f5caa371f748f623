package view

import (
	"maps"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// clusterFacts returns `cluster`, which every view shares, or nil if the cluster is unknown.
func clusterFacts(c *replay.Cluster) *tree.Node {
	if c.Config == nil {
		return nil
	}
	return tree.NewMap(nil,
		tree.F("config", c.Config),
		tree.F("pods", ranges(c.Config.Get("networking", "podSubnet"))),
		tree.F("services", ranges(c.Config.Get("networking", "serviceSubnet"))),
		tree.F("nodeBlocks", nodeBlocks(c)),
		tree.F("dns", dnsService(c)))
}

func checkCluster(c *replay.Cluster, shared *tree.Node) diag.List {
	if c.Config == nil {
		return nil
	}
	s := subject(c, "cluster", shared, slices.Concat([]tree.Field{
		tree.F("init", initConfig(c)),
		tree.F("skew", skew(c)),
		tree.F("apiServerFlags", flagsOf(c, "kube-apiserver")),
		tree.F("nodeMasks", nodeMasks(c)),
		tree.F("overlaps", overlaps(shared)),
		tree.F("virtualIP", virtualIPFacts(c, shared)),
	}, kubeadmGateFacts(c), machineFacts(c), addressClashes(c, shared))...)
	s.OS = kube.Linux
	return rules.Check(s)
}

// initConfig returns the InitConfiguration that sets the cluster up.
func initConfig(c *replay.Cluster) *tree.Node {
	if i := slices.IndexFunc(c.Nodes, (*replay.Node).Inits); i >= 0 {
		return c.Nodes[i].Config
	}
	return nil
}

func flagsOf(c *replay.Cluster, name string) *tree.Node {
	for _, component := range c.Components {
		if component.Name == name {
			return component.Extra
		}
	}
	return nil
}

// dnsService describes the CoreDNS that kubeadm installs, if it does.
func dnsService(c *replay.Cluster) *tree.Node {
	skipped := initConfig(c).Get("skipPhases").Strings()
	skipsDNS := slices.Contains(skipped, "addon") || slices.Contains(skipped, "addon/coredns")
	if c.Config.Get("dns", "disabled").True() || skipsDNS {
		return nil
	}
	return tree.NewMap(nil,
		tree.F("address", replay.DNSAddress(c.Config.Get("networking", "serviceSubnet")).Get("0")),
		tree.F("domain", c.Config.Get("networking", "dnsDomain")))
}

// skew compares the control plane's minor with that of the binaries, if they differ. kind sets both from one image.
func skew(c *replay.Cluster) *tree.Node {
	written := c.Config.Get("kubernetesVersion")
	named := replay.NamedVersion(written)
	if !named.Known() || named.Minor == c.Version.Minor || c.Tool != replay.Kubeadm {
		return nil
	}
	return tree.NewMap(nil,
		tree.F("controlPlane", written),
		tree.F("binaries", text(c.Version.String())),
		tree.F("behind", tree.NewInt(c.Version.Minor-named.Minor, nil)))
}

func kubeadmGateFacts(c *replay.Cluster) []tree.Field {
	minor, table := c.Version.Table(), upstream.KubeadmGates()
	gates := c.Config.Get("featureGates").Rewrite(func(name string, value *tree.Node) *tree.Node {
		if !value.IsSet() {
			return nil
		}
		_, ofComponents := upstream.Gates()[name]
		gate := tree.NewMap(value.Origin, tree.F("value", value),
			tree.F("ofComponents", tree.NewBool(ofComponents, nil)))
		if state := table[name].At(minor); state.Locked {
			gate = gate.With("lockedTo", tree.NewBool(state.Default, nil))
		}
		if last := table[name].At(table[name].Span.Until); table[name].Span.Until != 0 && last.Exists {
			gate = gate.With("lastDefault", tree.NewBool(last.Default, nil))
		}
		for key, end := range spanView(table[name].Span).All() {
			gate = gate.With(key, end)
		}
		return gate
	})
	absent := func(name string) bool { return !table[name].Span.Has(minor) }
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(table)), absent)
	return []tree.Field{tree.F("gates", gates.OrNil()), tree.F("gateNames", tree.NewStrings(nil, names...))}
}

// machineFacts counts the machines that are known to exist. A pool's folder may serve any number, none included.
func machineFacts(c *replay.Cluster) []tree.Field {
	var planes []*replay.Node
	count, families := 0, map[int]*tree.Node{}
	for _, node := range c.Nodes {
		unnamedWorker := node.Name == nil && node.Role == replay.Worker
		if node.Alternate || c.Tool == replay.Kubeadm && !c.HandWritten() && unnamedWorker {
			continue
		}
		if count++; node.Role != replay.ControlPlane {
			continue
		}
		planes = append(planes, node)
		if address := advertiseAddress(node); address == nil {
			families[0] = tree.NewInt(0, nil)
		} else if ip := parseAddress(address); ip.IsGlobalUnicast() {
			families[familyOf(ip)] = tree.NewInt(familyOf(ip), address.Origin)
		}
	}
	facts := []tree.Field{
		tree.F("nodeCount", tree.NewInt(count, nil)),
		tree.F("controlPlanes", tree.NewInt(len(planes), nil)),
		tree.F("advertisedFamilies", tree.NewList(nil, families[0], families[4], families[6])),
	}
	if len(planes) > 1 {
		at := planes[1].Config.Get("controlPlane").From()
		if at == nil {
			at = planes[1].Anchor
		}
		facts = append(facts, tree.F("secondControlPlane", tree.NewMap(at)),
			tree.F("endpointOwner", endpointOwner(c, planes)))
	}
	return facts
}

// endpointOwner names the control plane whose own name or address the endpoint is.
func endpointOwner(c *replay.Cluster, planes []*replay.Node) *tree.Node {
	host := endpointHost(c)
	ip := parseAddress(host)
	for _, node := range planes {
		owns := func(address *tree.Node) bool { return ip.IsGlobalUnicast() && parseAddress(address) == ip }
		named := host.Str() != "" && strings.EqualFold(host.Text, node.Name.Str())
		if named || slices.ContainsFunc(machineAddresses(node), owns) {
			return text(describe(node))
		}
	}
	return nil
}

func describe(node *replay.Node) string {
	if name := node.Name.Str(); name != "" {
		return "the node `" + name + "`"
	}
	return "one node"
}
