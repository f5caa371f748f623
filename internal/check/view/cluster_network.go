package view

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

const (
	controllerManager = "kube-controller-manager"
	maskFlag          = "node-cidr-mask-size"
)

// defaultMasks are the controller manager's sizes for a node's block, by family.
var defaultMasks = map[int]*tree.Node{4: tree.NewInt(24, nil), 6: tree.NewInt(64, nil)}

// parseAddress reads an address as Kubernetes does, which allows leading zeros.
// It returns the zero Addr for anything else.
func parseAddress(value *tree.Node) netip.Addr {
	address, _ := netip.AddrFromSlice(netutils.ParseIPSloppy(value.Str()))
	return address.Unmap()
}

func parseRange(value *tree.Node) netip.Prefix {
	_, network, err := netutils.ParseCIDRSloppy(value.Str())
	if err != nil {
		return netip.Prefix{}
	}
	address, _ := netip.AddrFromSlice(network.IP)
	bits, _ := network.Mask.Size()
	return netip.PrefixFrom(address, bits)
}

// familyOf returns 4 or 6, and 0 for the zero Addr.
func familyOf(address netip.Addr) int {
	switch {
	case address.Is4():
		return 4
	case address.Is6():
		return 6
	}
	return 0
}

// ranges splits a subnet setting as kubeadm does, which trims no space.
func ranges(subnets *tree.Node) *tree.Node {
	switch {
	case !subnets.IsScalar():
		return subnets
	case subnets.Text == "":
		return nil
	}
	list := tree.NewList(subnets.Origin)
	for _, part := range cmp.Or(subnets.Parts, tree.NewList(nil, subnets)).Items {
		list.Items = append(list.Items, tree.NewStrings(part.Origin, strings.Split(part.Text, ",")...).Items...)
	}
	return list
}

// nodeMasks returns the flags that size a node's block, each with the value that counts. Zero means unset.
func nodeMasks(c *replay.Cluster) *tree.Node {
	masks := tree.NewMap(nil)
	for _, name := range []string{maskFlag, maskFlag + "-ipv4", maskFlag + "-ipv6"} {
		if value := replay.Last(flagsOf(c, controllerManager), name); value != nil {
			if bits, err := strconv.ParseInt(value.Str(), 10, 32); err != nil {
				masks = masks.With(name, &tree.Node{Kind: tree.Unknown, Origin: value.Origin})
			} else if bits != 0 {
				masks = masks.With(name, tree.NewInt(bits, value.Origin))
			}
		}
	}
	return masks.OrNil()
}

// nodeBlocks describes how the controller manager divides each pod range among the nodes, if it does.
func nodeBlocks(c *replay.Cluster) *tree.Node {
	flags, subnets := flagsOf(c, controllerManager), c.Config.Get("networking", "podSubnet")
	allocates := subnets.Str() != ""
	if flag := replay.Last(flags, "allocate-node-cidrs"); flag != nil {
		allocates, _ = strconv.ParseBool(flag.Str())
	}
	if !allocates || c.Config.Get("controllerManager").HasUnknown() {
		return nil
	}
	masks, override := nodeMasks(c), replay.Last(flags, "cluster-cidr")
	pods := ranges(cmp.Or(override, subnets)).List()
	if len(pods) > 1 || masks.Len() > 1 {
		masks = masks.Without(maskFlag) // the controller manager refuses it here
	}
	var blocks []*tree.Node
	for _, written := range pods {
		network := parseRange(written)
		family := familyOf(network.Addr())
		if !network.IsValid() {
			return nil
		}
		own := cmp.Or(masks.Get(maskFlag+"-ipv"+strconv.Itoa(family)), defaultMasks[family])
		block := tree.NewMap(nil,
			tree.F("range", written), tree.F("family", tree.NewInt(family, nil)),
			tree.F("bits", tree.NewInt(network.Bits(), nil)),
			tree.F("size", tree.NewInt(network.Addr().BitLen(), nil)), tree.F("mask", cmp.Or(masks.Get(maskFlag), own)))
		if override == nil {
			block = block.With("kubeadmMask", own)
		}
		blocks = append(blocks, block)
	}
	return listOf(blocks)
}

func overlaps(shared *tree.Node) *tree.Node {
	var pairs []*tree.Node
	for _, pods := range validRanges(shared.Get("pods")) {
		for _, services := range validRanges(shared.Get("services")) {
			if parseRange(pods).Overlaps(parseRange(services)) {
				pairs = append(pairs, tree.NewMap(nil, tree.F("pods", pods), tree.F("services", services)))
			}
		}
	}
	return listOf(pairs)
}

// validRanges returns the first range of each family.
func validRanges(list *tree.Node) (valid []*tree.Node) {
	seen := map[int]bool{0: true}
	for _, written := range list.List() {
		if family := familyOf(parseRange(written).Addr()); !seen[family] {
			seen[family], valid = true, append(valid, written)
		}
	}
	return valid
}

func endpointHost(c *replay.Cluster) *tree.Node {
	endpoint := c.Config.Get("controlPlaneEndpoint")
	if host, _, err := net.SplitHostPort(endpoint.Str()); err == nil {
		return tree.NewString(host, endpoint.Origin)
	}
	return endpoint
}

func machineAddresses(node *replay.Node) []*tree.Node {
	if advertised := advertiseAddress(node); advertised != nil {
		return append(node.Addresses.List(), advertised)
	}
	return node.Addresses.List()
}

// tally holds the first address with some fault, and how many have it. One finding then serves any number of nodes.
type tally struct {
	first *tree.Node
	count int
}

func (t *tally) add(address *tree.Node) {
	t.first = cmp.Or(t.first, address)
	t.count++
}

func (t *tally) view() *tree.Node {
	if t.first == nil {
		return nil
	}
	return tree.NewMap(nil, tree.F("address", t.first), tree.F("count", tree.NewInt(t.count, nil)))
}

// mostRepeats bounds the findings about repeated addresses, and with them the size of one evaluation.
const mostRepeats = 200

// addressClashes compares the machines' addresses with each other and with the cluster's ranges.
func addressClashes(c *replay.Cluster, shared *tree.Node) []tree.Field {
	primary := familyOf(parseRange(shared.Get("services", "0")).Addr())
	owners := make(map[netip.Addr]*replay.Node, len(c.Nodes))
	firsts := make(map[netip.Addr]*tree.Node, len(c.Nodes))
	var distinct, repeats []*tree.Node
	var stranded tally
	for _, node := range c.Nodes {
		for _, address := range machineAddresses(node) {
			switch ip := parseAddress(address); {
			case !ip.IsGlobalUnicast():
			case owners[ip] == nil:
				owners[ip], firsts[ip], distinct = node, address, append(distinct, address)
			case owners[ip].Subject != node.Subject && !node.Alternate && len(repeats) < mostRepeats:
				repeats = append(repeats, tree.NewMap(nil, tree.F("address", address),
					tree.F("owner", text(describe(owners[ip]))), tree.F("first", firsts[ip])))
			}
		}
		mayFit := func(address *tree.Node) bool {
			ip := parseAddress(address)
			return primary == 0 || !ip.IsGlobalUnicast() || familyOf(ip) == primary
		}
		// A control plane's address has a rule of its own.
		addresses := node.Addresses.List()
		if len(addresses) > 0 && node.Role == replay.Worker && !slices.ContainsFunc(addresses, mayFit) {
			stranded.add(addresses[0])
		}
	}
	if host := endpointHost(c); owners[parseAddress(host)] == nil && parseAddress(host).IsGlobalUnicast() {
		distinct = append(distinct, host)
	}
	return []tree.Field{
		tree.F("repeatedAddresses", listOf(repeats)),
		tree.F("addressOfOtherFamily", stranded.view()),
		tree.F("addressesInRanges", inRanges(distinct, shared)),
	}
}

func inRanges(addresses []*tree.Node, shared *tree.Node) *tree.Node {
	var clashes []*tree.Node
	for _, name := range []string{"pods", "services"} {
		for _, written := range validRanges(shared.Get(name)) {
			var inside tally
			network := parseRange(written)
			for _, address := range addresses {
				if network.Contains(parseAddress(address)) {
					inside.add(address)
				}
			}
			if inside.count > 0 {
				clashes = append(clashes, inside.view().With("of", text(name)).With("range", written))
			}
		}
	}
	return listOf(clashes)
}
