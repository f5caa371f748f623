package schema

import "github.com/nodecfg/nodecfg/schema/upstream"

// One cluster whose ClusterConfiguration is known.
#ClusterView: {
	#ReplayView
	init?:           upstream.#V1beta4InitConfiguration
	apiServerFlags?: #FlagValues
	// Set if kubernetesVersion and the binaries have different minors. behind is negative for a newer control plane.
	skew?: {controlPlane: string, binaries: string, behind: int}
	// kubeadm's own feature gates: the ones that were written, and the ones that this version has.
	gates?: {[string]: {value: bool, ofComponents: bool, since?: int, until?: int, lockedTo?: bool, lastDefault?: bool}}
	gateNames: [...string]

	// The machines that are known to exist.
	nodeCount:     int
	controlPlanes: int
	secondControlPlane?: {}
	// Set if the endpoint is the name or address of just one of several control planes. It describes that machine.
	endpointOwner?: string
	virtualIP?:     #VirtualIPFacts
	// The IP families of the API servers' addresses. A family is 0 if the machine picks the address at run time.
	advertisedFamilies: [...int]

	// The controller manager's node-cidr-mask-size flags.
	nodeMasks?: {[string]: int}
	overlaps?: [...{pods: string, services: string}]
	repeatedAddresses?: [...{address: string, owner: string, first: string}]
	// Each of these gives the first address that has the fault, and the number of addresses that do.
	addressesInRanges?: [...{address: string, count: int, of: "pods" | "services", range: string}]
	addressOfOtherFamily?: {address: string, count: int}
}

#ClusterFacts: {
	// In v1beta4's shape, with kubeadm's defaults.
	config: upstream.#V1beta4ClusterConfiguration
	// The ranges of podSubnet and serviceSubnet, as written.
	pods?: [...string]
	services?: [...string]
	// Each pod range that the controller manager divides among the nodes. bits is the range's prefix length, size the
	// length of an address, and mask the prefix length of one node's block. kubeadmMask is the mask that kubeadm
	// assumes when it validates podSubnet.
	nodeBlocks?: [...{range: string, family: int, bits: int, size: int, mask: int, kubeadmMask?: int}]
	// The CoreDNS that kubeadm installs, unless it is told not to.
	dns?: {address?: string, domain?: string}
}
