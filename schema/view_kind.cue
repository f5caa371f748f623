package schema

// The values that kind's fields take. A protocol may be written in any case.
#KindIPFamily:    "ipv4" | "ipv6" | "dual"
#KindProxyMode:   "iptables" | "ipvs" | "nftables" | "none"
#KindRole:        "control-plane" | "worker"
#KindPropagation: "None" | "HostToContainer" | "Bidirectional"
#KindProtocol:    "TCP" | "UDP" | "SCTP"

// One kind file. The rules run twice: with `file` before the replay, and with `patched` after it.
// A list of facts is absent when it is empty. Each fact's `at` is the text of the value that it is about,
// or "" for a list or map, and carries that value's place.
#KindView: {
	#View
	fromSpec: bool
	// Whether the file is the twin of a cluster that is built for real machines too.
	besideKubeadm: bool
	file?:         #KindFileFacts
	patched?:      #KindPatchFacts
}

#KindFileFacts: {
	header: {apiVersion?: string, kind?: string}
	// The start of the cluster, if a document precedes it. otherDocuments are those that follow.
	lateStart?: string
	otherDocuments?: [...{at: string, kind: string, apiVersion: string}]
	name: string
	// loadBalancer is "" with one control plane.
	hostNames: {longest: string, loadBalancer: string}
	ipFamily: #KindIPFamily
	// The IP family of each comma-separated part: 4, 6, or 0 if the part is not a valid range.
	subnets?: [...{at: string, field: string, families: [...int]}]
	// The pod and service ranges that contain the first address of a network that kind's nodes are usually on.
	coveredNetworks?: [...{at: string, range: string, nodes: string}]
	controlPlanes: int
	// Nodes after the first that have no role.
	roleless?: [...{at: string}]
	// A minor is 0 if the image's tag does not give one. firstMinor is that of the first control plane.
	images?: [...{at: string, role: string, minor: int, firstMinor: int}]
	stockImages: bool
	ports?: [...{at: string, field: string, port: int}]
	// The listen addresses that do not parse.
	addresses?: [...{at: string}]
	// other is the path of the field that took the port first, and first is its value.
	portClashes?: [...{at: string, protocol: string, other: string, first: string}]
	mounts?: [...{
		at:             string
		hostPath?:      string
		containerPath?: string
		// containerPath, cleaned.
		target:       string
		readOnly?:    true
		controlPlane: bool
		// Whether the node has another mount there.
		repeated: bool
		// Present if an earlier node has the same two paths. It says whether a control plane has them.
		sharedWith?: controlPlane: bool
	}]
	// plugins has the tables that name no plugin of any containerd.
	containerdPatches?: [...{at: string, syntax: "TOML" | "JSON", problem?: string, version?: string, plugins?: {[string]: string}}]
	// The keys of the TOML patches whose value is not of the type `want`, and those that no containerd knows. among has
	// the keys of such a one's table, and unquoted says that it looks like the end of a host name.
	containerdKeys?: [...{at: string, key: string, want?: string, topLevel?: bool, among?: [...string], unquoted?: bool}]
	disabledPlugins?: [...{at: string}]
	// What the patches set in containerd's CRI plugin.
	cri: {configPath?: string, systemdCgroup?: string, inlineRegistries?: [...{at: string, table: string}], defaultRuntime?: string, runtimes: [...string]}
}

#KindPatchFacts: {
	// Patches that match no document, and ask for something that the cluster lacks. generated is the apiVersion of
	// the document of that kind which kind generates. hasSibling says that a neighbouring patch names that apiVersion.
	unmatched?: [...{at: string, kind: string, json: bool, generated?: string, hasSibling: bool}]
	// Patches that match only a document that kubeadm does not read there.
	unread?: [...{at: string, onNode: bool, node: string}]
	failures?: [...{at: string, reason: string, json: bool, kind?: string, node?: string}]
	drops?: [...{at: string, reason: string, field: string}]
	// old is the path of the value that was replaced, and lost lists its entries that are gone.
	overwrites?: [...{at: string, path: string, from: "field" | "cluster" | "sibling", old: string, lost: [...string]}]
	// Paths on a node that its extraMounts do not cover. elsewhere is a node whose mounts do, or "".
	unmounted?: [...{at: string, what: "flag" | "volume" | "patches" | "kubelet", name: string, path: string, node: string, elsewhere: string, stockImage: bool}]
	// Settings that differ from what kind or its image works with.
	reliedOn?: [...{at: string, name: string, expected: string}]
	// Names and addresses that an earlier node has too.
	repeatedNames?: [...{at: string, field: string}]
	// The written taints of a cluster's only node.
	loneTaints?: [...{key?: string, value?: string, effect?: string}]
}
