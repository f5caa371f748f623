// The addresses of nodes: each by itself, and against each other and the cluster's ranges.
package rules

let NodeIP = [if got.fromSpec {"address"}, "node-ip"][0]
let Ranges = [if got.fromSpec {{pods: "network.pods", services: "network.services"}}, {pods: "podSubnet", services: "serviceSubnet"}][0]

rules: "node-ip-malformed": {
	scope:    "node"
	severity: "error"
	summary:  "The kubelet ignores a `node-ip` that is not an IP address."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/server.go"
	needs: {addresses: "addresses | ip | invalid", fromSpec: "fromSpec"}
	hits: [for i, address in got.addresses if address.text != "" || got.fromSpec {
		at: ["addresses", i]
		message: "`\(NodeIP)` has `\(address.text)`, which is not an IP address; the kubelet would ignore it and choose one itself"
		help:    "write the address alone: no name, mask, port or variable"
	}]
}

rules: "node-ip-unusable": {
	scope:    "node"
	severity: "error"
	summary:  "A node's address cannot be a loopback, link-local or multicast one, nor an unspecified one in a pair."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/kubelet_node_status.go"
	needs: {addresses: "addresses | specialIP | ip", count: "addresses | count", fromSpec: "fromSpec"}
	hits: [for i, address in got.addresses
		for problem in [
			if address.loopback {"a loopback address, which the kubelet refuses to report"},
			if address.linkLocal {"a link-local address, which the kubelet refuses to report"},
			if address.multicast {"a multicast address, which the kubelet refuses to report"},
			if address.unspecified && got.count > 1 {"which may only stand alone; the kubelet would exit at start"},
		] {
			at: ["addresses", i]
			message: "`\(NodeIP)` has `\(address.text)`, \(problem)"
			help:    "write an address at which the other nodes reach this one"
		}]
}

rules: "node-ip-same-family": {
	scope:    "node"
	severity: "error"
	summary:  "A node has one address, or one of IPv4 and one of IPv6."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/server.go"
	needs: {address: "surplusAddress | ip", fromSpec: "fromSpec"}
	hits: [{
		at:      "address"
		message: "`\(NodeIP)` has a second IPv\(got.address.family) address, `\(got.address.text)`; the kubelet would exit at start"
		help:    "keep one address of each family"
	}]
}

rules: "node-ip-pair-with-cloud-provider": {
	scope:    "node"
	severity: "error"
	summary:  "A kubelet with a cloud provider takes two addresses only if that is `external` and `CloudDualStackNodeIPs` is on, as it is from 1.29."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.28.15/cmd/kubelet/app/server.go"
	until:    30
	needs: {provider: "flags.cloud-provider", count: "addresses | count", minor: "kubernetes.minor", known: "kubeletKnown", fromSpec: "fromSpec"}
	wants: gate: "featureGates.CloudDualStackNodeIPs"
	let chosen = got.provider[len(got.provider)-1]
	let allowed = chosen == "external" && got.minor >= 27 && (*got.gate | (got.minor >= 29))
	hits: [if got.count == 2 && chosen != "" && !allowed {
		at:      "count"
		message: "`\(NodeIP)` has two addresses, which the kubelet refuses with `cloud-provider: \(chosen)`; it would exit at start"
		help:    "keep one address, or use the `external` provider with the feature gate `CloudDualStackNodeIPs` (from 1.27; on by default from 1.29)"
		// The cluster's configuration, which was not given, may turn the gate on.
		if chosen == "external" && got.minor >= 27 && !got.known {severity: "warning"}
	}]
}

rules: "windows-ipv6-only": {
	scope:    "node"
	severity: "error"
	os:       "windows"
	summary:  "Windows nodes run IPv4 or dual-stack, not IPv6 alone."
	upstream: "https://kubernetes.io/docs/concepts/services-networking/dual-stack/"
	needs: fromSpec: "fromSpec"
	each: {address: "onlyIPv6", pods: "cluster.pods | cidr"}
	hits: [
		if got.each.address != _|_ {
			at: ["each", "address"]
			message: "`\(NodeIP)` has only the IPv6 address `\(got.each.address)`, but Windows does not support IPv6 alone"
			help:    "give the node an IPv4 address too"
		},
		if got.each.address == _|_ if len(got.each.pods) == 1 if (*got.each.pods[0].family | 0) == 6 {
			at: ["each", "pods", 0]
			message: "`\(Ranges.pods)` has only the IPv6 range `\(got.each.pods[0].text)`, but Windows does not support IPv6 alone"
			help:    "add IPv4 ranges to make the cluster dual-stack"
		},
	]
}

rules: "advertise-address-unusable": {
	scope:    "node"
	severity: "error"
	summary:  "`advertiseAddress` is one IP address that other machines can reach; a warning for loopback, which kubeadm replaces."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/util/config/initconfiguration.go"
	// In a spec it is the node's address, which has its own rules.
	each: {malformed: "ownAdvertiseAddress | ip | invalid", special: "ownAdvertiseAddress | specialIP | ip"}
	hits: [for name, address in got.each if !(*address.unspecified | false) {
		at: ["each", name]
		help: "write one address of this machine that the nodes can reach; a name goes in `controlPlaneEndpoint`"
		[
			if !address.ok {message: "`advertiseAddress` is `\(address.text)`, not an IP address; kubeadm would refuse the file"},
			if (*address.loopback | false) {
				severity: "warning"
				message:  "`advertiseAddress` is `\(address.text)`; kubeadm looks for a global address on the loopback interface instead, and fails without one"
			},
			{message: "`advertiseAddress` is `\(address.text)`, not a global unicast address; kubeadm would refuse it"},
		][0]
	}]
}

rules: "bind-port-unusable": {
	scope:    "node"
	severity: "error"
	summary:  "The API server's `bindPort` must be a port, and not one that another component listens on."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/preflight/checks.go"
	each: {init: "config.localAPIEndpoint.bindPort", join: "config.controlPlane.localAPIEndpoint.bindPort"}
	let taken = {"2379": "etcd", "2380": "etcd", "10250": "the kubelet", "10257": "the controller manager", "10259": "the scheduler"}
	hits: [for name, port in got.each if port < 0 || port > 65535 || (*taken["\(port)"] | "") != "" {
		at: ["each", name]
		help: "choose a free port from 1 to 65535; the default is 6443"
		if taken["\(port)"] == _|_ {message: "`bindPort` is \(port), which is not a port; kubeadm would refuse the file"}
		if taken["\(port)"] != _|_ {
			severity: "warning"
			message:  "`bindPort` is \(port), where \(taken["\(port)"]) listens by default; one of the two could not start"
		}
	}]
}

rules: "advertise-address-family": {
	scope:    "cluster"
	severity: "error"
	summary:  "The API server's address must be of the first service range's family; a warning where the machine decides the address."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kube-apiserver/app/options/validation.go"
	needs: {services: "cluster.services | cidr", advertised: "advertisedFamilies", tool: "tool", fromSpec: "fromSpec"}
	wants: {
		address:    "apiServerFlags.advertise-address | present"
		range:      "apiServerFlags.service-cluster-ip-range | present"
		reconciler: "apiServerFlags.endpoint-reconciler-type"
	}
	let first = got.services[0]
	let applies = [if got.address == _|_ if got.range == _|_ if (*got.reconciler[0] | "") != "none" {first.ok}, false][0]
	hits: [if applies for family in got.advertised if family != first.family && (family != 0 || first.family == 6 && len(got.services) > 1 && got.tool == "kubeadm") {
		at: ["services", 0]
		help: "put a range of the API server's family first in `\(Ranges.services)`, or give the control plane an IPv\(first.family) " +
			[if got.fromSpec {"`address`"}, "`advertiseAddress`"][0]
		if family != 0 {
			message: "`\(Ranges.services)` begins with the IPv\(first.family) range `\(first.text)`, but the API server advertises an IPv\(family) address; it would exit at start"
		}
		if family == 0 {
			severity: "warning"
			message:  "`\(Ranges.services)` begins with the IPv6 range `\(first.text)`, but on a dual-stack machine kubeadm picks an IPv4 address for the API server, which then exits"
		}
	}]
}

rules: "node-address-in-cluster-range": {
	scope:    "cluster"
	severity: "error"
	summary:  "A node's address or the endpoint lies in the pod or service range; a warning in a hand-written file, whose network plugin may avoid the clash."
	needs: {clashes: "addressesInRanges", fromSpec: "fromSpec"}
	hits: [for i, clash in got.clashes {
		at: ["clashes", i, "address"]
		let more = [if clash.count > 1 {", like \(clash.count-1) more,"}, ""][0]
		message: "the address `\(clash.address)`\(more) lies in `\(Ranges[clash.of])` (\(clash.range)), so a \({pods: "pod", services: "service"}[clash.of]) could be given it too"
		help:    "choose a `\(Ranges[clash.of])` that the machines' network does not use"
		if !got.fromSpec {severity: "warning"}
	}]
}

rules: "node-address-repeated": {
	scope:    "cluster"
	severity: "error"
	summary:  "Two nodes have the same address."
	needs: repeats: "repeatedAddresses"
	hits: [for i, repeat in got.repeats {
		at: ["repeats", i, "address"]
		message: "the address `\(repeat.address)` is also that of \(repeat.owner)"
		help:    "give each node its own address"
		related: [{at: ["repeats", i, "first"], message: "the address is first used here"}]
	}]
}

rules: "node-address-family": {
	scope:    "cluster"
	severity: "warning"
	summary:  "A node has no address of the family of the cluster's first service range."
	upstream: "https://kubernetes.io/docs/concepts/services-networking/dual-stack/"
	needs: {stranded: "addressOfOtherFamily", services: "cluster.services", fromSpec: "fromSpec"}
	hits: [{
		at: ["stranded", "address"]
		let more = [if got.stranded.count > 1 {", like that of \(got.stranded.count-1) more nodes,"}, ""][0]
		message: "the `\(NodeIP)` `\(got.stranded.address)`\(more) is not of the family of `\(Ranges.services)` (\(got.services[0])), so pods on the host's network could not reach services"
		help:    "give the node an address of that family, or one of each"
	}]
}
