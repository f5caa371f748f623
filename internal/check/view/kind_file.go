package view

import (
	"net"
	"net/netip"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
)

// checkFields runs the rules on kind's own fields.
func (f kindFile) checkFields() diag.List {
	config := f.Config
	var others kindFacts
	for _, document := range f.Others {
		others.add(document, kindWord("kind", document.Get("kind").Str()),
			kindWord("apiVersion", document.Get("apiVersion").Str()))
	}
	var lateStart *tree.Node
	if f.Preceded {
		lateStart = textAt(f.Document)
	}
	ports := kindPorts(config)
	containerd := kindreplay.ContainerdPatches(config, f.Source)
	return f.check(tree.F("file", tree.NewMap(nil,
		tree.F("header", tree.NewMap(nil,
			tree.F("apiVersion", textAt(f.Document.Get("apiVersion"))),
			tree.F("kind", textAt(f.Document.Get("kind"))))),
		tree.F("lateStart", lateStart), others.as("otherDocuments"),
		tree.F("name", config.Get("name")),
		tree.F("hostNames", kindHostNames(config)),
		tree.F("ipFamily", config.Get("networking", "ipFamily")),
		kindSubnets(config.Get("networking")).as("subnets"),
		kindCoveredNetworks(config.Get("networking")).as("coveredNetworks"),
		tree.F("controlPlanes", kindControlPlanes(config.Get("nodes"))),
		kindRoleless(config).as("roleless"),
		kindImages(config).as("images"),
		kindTruth("stockImages", !slices.ContainsFunc(config.Get("nodes").List(), hasCustomImage)),
		ports.numbers.as("ports"), ports.addresses.as("addresses"), ports.clashes.as("portClashes"),
		kindMounts(config).as("mounts"),
		containerdPatchFacts(config, containerd).as("containerdPatches"),
		containerdKeyFacts(containerd).as("containerdKeys"), disabledPlugins(containerd).as("disabledPlugins"),
		tree.F("cri", criFacts(criSettings(config, containerd))))))
}

func kindHostNames(config *tree.Node) *tree.Node {
	longest := ""
	for _, name := range kindreplay.NodeNames(config) {
		if len(name) > len(longest) {
			longest = name
		}
	}
	return tree.NewMap(nil, kindWord("longest", longest), kindWord("loadBalancer", kindreplay.LoadBalancer(config)))
}

// kindSubnets parses as kind does, which allows neither spaces nor leading zeros.
func kindSubnets(network *tree.Node) *kindFacts {
	var facts kindFacts
	for _, field := range []string{"podSubnet", "serviceSubnet"} {
		value := network.Get(field)
		// The kind twin's IP family is derived from the spec's ranges, and the kubeadm rules already check those.
		if value.From().Written() == nil || value.Parts != nil && !network.Get("ipFamily").From().InFile() {
			continue
		}
		families := tree.NewList(nil)
		for part := range strings.SplitSeq(value.Str(), ",") {
			family := 0
			if _, subnet, err := net.ParseCIDR(part); err == nil && subnet.IP.To4() != nil {
				family = 4
			} else if err == nil {
				family = 6
			}
			families.Items = append(families.Items, tree.NewInt(family, nil))
		}
		facts.add(value, kindWord("field", field), tree.F("families", families))
	}
	return &facts
}

// nodeNetworks are the usual ranges of kind's Docker network: Docker's first free IPv4 range, and the IPv6 range
// that kind derives from the network's name.
var nodeNetworks = []netip.Prefix{
	netip.MustParsePrefix("172.18.0.0/16"),
	netip.MustParsePrefix("fc00:f853:ccd:e793::/64"),
}

// kindCoveredNetworks lists the ranges that hold the first addresses of a usual network of the nodes.
func kindCoveredNetworks(network *tree.Node) *kindFacts {
	var facts kindFacts
	for _, field := range []string{"podSubnet", "serviceSubnet"} {
		for part := range strings.SplitSeq(network.Get(field).Str(), ",") {
			prefix, err := netip.ParsePrefix(part)
			for _, nodes := range nodeNetworks {
				if err == nil && prefix.Contains(nodes.Addr()) {
					facts.add(network.Get(field), kindWord("range", part), kindWord("nodes", nodes.String()))
				}
			}
		}
	}
	return &facts
}

func kindControlPlanes(nodes *tree.Node) *tree.Node {
	if !nodes.Is(tree.List) {
		return nil
	}
	count := 0
	for _, node := range nodes.Items {
		if node.Get("role").Str() != replay.Worker {
			count++
		}
	}
	return tree.NewInt(count, nodes.Origin)
}

func kindRoleless(config *tree.Node) *kindFacts {
	var facts kindFacts
	for i, node := range config.Get("nodes").List() {
		if role := node.Get("role"); i > 0 && role.From() == kindreplay.Default {
			facts.add(node)
		}
	}
	return &facts
}

func hasCustomImage(node *tree.Node) bool {
	image := node.Get("image")
	return image.Is(tree.Unknown) || image.Str() != "" && !strings.Contains(image.Text, "kindest/node")
}

// kindImages is empty where no node names an image.
func kindImages(config *tree.Node) *kindFacts {
	var facts kindFacts
	nodes := config.Get("nodes").List()
	if !slices.ContainsFunc(nodes, func(node *tree.Node) bool { return node.Get("image").Str() != "" }) {
		return &facts
	}
	first := tree.NewInt(kindreplay.Version(config).Minor, nil)
	for _, node := range nodes {
		at := node.Get("image")
		if at == nil {
			at = node
		}
		if node.Get("role").IsScalar() {
			facts.add(at, tree.F("role", node.Get("role")),
				tree.F("minor", tree.NewInt(kindreplay.ImageVersion(at.Str()).Minor, nil)), tree.F("firstMinor", first))
		}
	}
	return &facts
}

// hostPorts holds the facts about the ports that a cluster publishes.
type hostPorts struct {
	numbers, addresses, clashes kindFacts
	taken                       map[string][]hostBinding
}

type hostBinding struct {
	address    net.IP
	port, node *tree.Node
}

func kindPorts(config *tree.Node) *hostPorts {
	p := &hostPorts{taken: map[string][]hostBinding{}}
	serverPort := config.Get("networking", "apiServerPort")
	p.bind("apiServerPort", nil, serverPort, config.Get("networking", "apiServerAddress"), "TCP")
	for _, node := range config.Get("nodes").List() {
		for _, mapping := range node.Get("extraPortMappings").List() {
			protocol := mapping.Get("protocol").Str()
			p.bind("hostPort", node, mapping.Get("hostPort"), mapping.Get("listenAddress"), protocol)
			if port := mapping.Get("containerPort"); port != nil {
				p.numbers.add(port, kindWord("field", "containerPort"), tree.F("port", port))
			} else {
				p.numbers.add(mapping, kindWord("field", "containerPort"), tree.F("port", tree.NewInt(0, nil)))
			}
		}
	}
	return p
}

func (p *hostPorts) bind(field string, node, port, address *tree.Node, protocol string) {
	own := hostBinding{net.IPv4zero, port, node}
	if address.Str() != "" {
		if own.address = net.ParseIP(address.Text); own.address == nil {
			p.addresses.add(address)
		}
	}
	p.numbers.add(port, kindWord("field", field), tree.F("port", port))
	if number, _ := port.Int(); number <= 0 || own.address == nil || address.Is(tree.Unknown) || protocol == "" {
		return
	}
	key := port.Text + "/" + protocol
	if i := slices.IndexFunc(p.taken[key], own.overlaps); i >= 0 {
		first := p.taken[key][i].port
		p.clashes.add(port, kindWord("protocol", protocol), kindWord("other", first.Origin.Path),
			tree.F("first", textAt(first)))
		return
	}
	p.taken[key] = append(p.taken[key], own)
}

// overlaps keeps the IP families apart, as Docker does. Within one node, kind takes either wildcard for both.
func (b hostBinding) overlaps(other hostBinding) bool {
	related := b.node == other.node || (b.address.To4() == nil) == (other.address.To4() == nil)
	return b.address.Equal(other.address) || related && (b.address.IsUnspecified() || other.address.IsUnspecified())
}
