// The pod and service ranges, the blocks that nodes get from the pod range, and DNS.
package rules

import (
	"list"
	"math"
	"strings"
)

let Refused = "kubeadm would refuse the file"
let Ranges = [if got.fromSpec {{pods: "network.pods", services: "network.services"}}, {pods: "podSubnet", services: "serviceSubnet"}][0]
let ManagerArgs = [if got.fromSpec {"controlPlane.controllerManager.extraArgs"}, "controllerManager.extraArgs"][0]

rules: "range-malformed": {
	scope:    "cluster"
	severity: "error"
	summary:  "The pod range and the service range are each one CIDR, or one of IPv4 and one of IPv6."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/apis/kubeadm/validation/validation.go"
	needs: fromSpec: "fromSpec"
	each: {pods: "cluster.pods | written | cidr", services: "cluster.services | written | cidr"}
	hits: [for name, ranges in got.each for i, range in ranges for hit in [
		if !range.ok {
			message: "`\(Ranges[name])` has `\(range.text)`, which is not an address range; \(Refused)"
			help: [if range.text =~ #"^\s|\s$"# {"remove the space"}, "write an address and a prefix length, such as `10.244.0.0/16`"][0]
		},
		if range.ok if list.Contains([for j, other in ranges if j < i && other.ok {other.family}], range.family) {
			message: "`\(Ranges[name])` has a second IPv\(range.family) range, `\(range.text)`; \(Refused)"
			help:    "keep one range of each family"
		},
	] {hit, at: ["each", name, i]}]
}

rules: "range-has-host-bits": {
	scope:    "cluster"
	severity: "warning"
	summary:  "A range does not begin at the address that it is written with."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/constants/constants.go"
	needs: fromSpec: "fromSpec"
	each: {pods: "cluster.pods | written | cidr", services: "cluster.services | written | cidr"}
	hits: [for name, ranges in got.each for i, range in ranges if range.ok if !range.aligned {
		at: ["each", name, i]
		message: "`\(Ranges[name])` has `\(range.text)`, but a /\(range.bits) cannot begin there; the range in use would be `\(range.network)`"
		help:    "write `\(range.network)`, or a longer prefix if the range is to begin at the written address"
	}]
}

rules: "range-size-unusable": {
	scope:    "cluster"
	severity: "error"
	summary:  "Each range needs at least 16 addresses, and a service range may have at most 2^20."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/apis/kubeadm/validation/validation.go"
	needs: fromSpec: "fromSpec"
	each: {pods: "cluster.pods | written | cidr", services: "cluster.services | written | cidr"}
	hits: [for name, ranges in got.each for i, range in ranges if range.ok
		let size = range.bits + range.hostBits
		for hit in [
			if range.hostBits < 4 {
				message: "`\(Ranges[name])` has `\(range.text)`, which is too small; \(Refused)"
				help:    "use a prefix of /\(size-4) or shorter"
			},
			if range.hostBits > 20 && name == "services" {
				message: "`\(Ranges[name])` has `\(range.text)`, which is too large; \(Refused)"
				help:    "use a prefix of /\(size-20) or longer"
			},
		] {hit, at: ["each", name, i]}]
}

rules: "ranges-overlap": {
	scope:    "cluster"
	severity: "error"
	summary:  "The pod range and the service range share addresses; a warning where the pods keep some of their own."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/controller/nodeipam/ipam/range_allocator.go"
	needs: {overlaps: "overlaps | cidr", fromSpec: "fromSpec"}
	hits: [for i, pair in got.overlaps {
		at: ["overlaps", i, "pods"]
		help: "choose ranges that share no address"
		related: [{at: ["overlaps", i, "services"], message: "the service range is set here"}]
		if pair.pods.bits >= pair.services.bits {
			message: "`\(Ranges.pods)` (\(pair.pods.text)) lies within `\(Ranges.services)` (\(pair.services.text)), so pods have no addresses of their own"
		}
		if pair.pods.bits < pair.services.bits {
			severity: "warning"
			message:  "`\(Ranges.pods)` (\(pair.pods.text)) contains `\(Ranges.services)` (\(pair.services.text)); a network plugin that picks its own addresses can give a pod that of a service"
		}
	}]
}

rules: "range-families-differ": {
	scope:    "cluster"
	severity: "error"
	summary:  "Pods need addresses of the first service range's family; a warning if only the second family, or the order, differs."
	upstream: "https://kubernetes.io/docs/concepts/services-networking/dual-stack/"
	needs: {pods: "cluster.pods | cidr", services: "cluster.services | cidr", fromSpec: "fromSpec"}
	let ofPods = [for range in got.pods {*range.family | 0}]
	let ofServices = [for range in got.services {*range.family | 0}]
	hits: [if !list.Contains(ofPods, 0) && !list.Contains(ofServices, 0) && list.UniqueItems(ofPods) && list.UniqueItems(ofServices)
		for hit in [
			for i, family in ofServices if !list.Contains(ofPods, family) {
				at: ["services", i]
				message: "`\(Ranges.services)` has the IPv\(family) range `\(got.services[i].text)`, but `\(Ranges.pods)` has no IPv\(family) range, so such services would have no pods behind them" +
					[if i > 0 {", unless the network plugin hands out such addresses itself"}, ""][0]
				help: "give both settings the same families, in the same order"
				if i > 0 {severity: "warning"}
			},
			if list.Contains(ofPods, ofServices[0]) && ofPods[0] != ofServices[0] {
				at: ["pods", 0]
				severity: "warning"
				message:  "`\(Ranges.pods)` begins with IPv\(ofPods[0]), but `\(Ranges.services)` with IPv\(ofServices[0]), so they disagree on the cluster's primary family"
				help:     "list the families in the same order"
			},
		] {hit}]
}

rules: "node-mask-flags-conflict": {
	scope:    "cluster"
	severity: "error"
	summary:  "The controller manager's `node-cidr-mask-size` flags must suit the pod range's families, and each other."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kube-controller-manager/app/core.go"
	needs: {masks: "nodeMasks", blocks: "cluster.nodeBlocks"}
	let families = [for block in got.blocks {block.family}]
	hits: [for flag, _ in got.masks for hit in [
		if flag == "node-cidr-mask-size" && (len(families) > 1 || len(got.masks) > 1) {
			message: "`\(flag)` cannot be used " + [if len(families) > 1 {"in a dual-stack cluster"}, "beside the flag for one family"][0] + "; the controller manager would exit at start"
			help: "use only `node-cidr-mask-size-ipv4` and `node-cidr-mask-size-ipv6`"
		},
		for family in [4, 6] if flag == "node-cidr-mask-size-ipv\(family)" && !list.Contains(families, family) {
			message: "`\(flag)` is set, but the pods have no IPv\(family) range; the controller manager would exit at start"
			help:    "remove the flag"
		},
	] {hit, at: ["masks", flag]}]
}

rules: "pod-range-misfits-node-mask": {
	scope:    "cluster"
	severity: "error"
	summary:  "The pod range must hold at least one node's block, and at most 2^16 of them."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/apis/kubeadm/validation/validation.go"
	needs: {blocks: "cluster.nodeBlocks", fromSpec: "fromSpec"}
	hits: [for i, block in got.blocks if block.size-block.bits >= 4
		let flag = "`node-cidr-mask-size-ipv\(block.family)` in `\(ManagerArgs)`"
		let subject = "`\(Ranges.pods)` (\(block.range))"
		// kubeadm validates with the flag for the family, and overlooks `node-cidr-mask-size`.
		let checked = *block.kubeadmMask | block.mask
		let overlooked = [if checked != block.mask {"; kubeadm overlooks `node-cidr-mask-size` here"}, ""][0]
		let faults = [
			if block.mask < 0 || block.mask > block.size {
				at: ["blocks", i, "mask"]
				message: "a node's block cannot be a /\(block.mask) in IPv\(block.family), so no node would get pod addresses"
				help:    "set \(flag) to a prefix length from \(block.bits) to \(block.size)"
			},
			for mask in [block.mask, checked] if block.bits > mask {
				at: ["blocks", i, "range"]
				message: "\(subject) is smaller than the /\(mask) that each node gets from it, so the cluster could not be set up"
				help:    "use a larger range, or set \(flag) to more than \(block.bits)\(overlooked)"
			},
			for mask in [if block.family == 6 {block.mask}, if block.kubeadmMask != _|_ {checked}] if mask-block.bits > 16 {
				at: ["blocks", i, "range"]
				message: "\(subject) holds more than 2^16 node blocks of /\(mask), so the cluster could not be set up"
				help:    "use a prefix of /\(mask-16) or longer, or set \(flag) to at most \(block.bits+16)\(overlooked)"
			},
		]
		if len(faults) > 0 {faults[0]}]
}

rules: "pod-range-too-few-nodes": {
	scope:    "cluster"
	severity: "error"
	summary:  "The pod range has fewer blocks than the cluster has nodes; a warning where it has one, and more nodes may join."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/controller/nodeipam/ipam/cidrset/cidr_set.go"
	needs: {blocks: "cluster.nodeBlocks", nodes: "nodeCount", tool: "tool", fromSpec: "fromSpec"}
	hits: [for i, block in got.blocks if block.mask >= block.bits && block.mask-block.bits < 30
		let room = math.Pow(2, block.mask-block.bits)
		if got.nodes > room || room == 1 && got.tool != "kind" {
			at: ["blocks", i, "range"]
			help: "use a larger range, or smaller blocks with `node-cidr-mask-size-ipv\(block.family)` in `\(ManagerArgs)`; " +
				"if the network plugin picks addresses itself, set `allocate-node-cidrs` to \"false\" there"
			message: "`\(Ranges.pods)` (\(block.range)) has room for " + [if room == 1 {"one node"}, "\(room) nodes"][0] +
				", as each gets a /\(block.mask); the next node to join would get no pod addresses"
			if got.nodes <= room {severity: "warning"}
		}]
}

rules: "max-pods-exceeds-node-block": {
	scope:    "kubelet"
	severity: "warning"
	summary:  "A node may run more pods than its block of the pod range has addresses."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kube-controller-manager/app/core.go"
	needs: {maxPods: "kubelet.maxPods", blocks: "cluster.nodeBlocks", fromSpec: "fromSpec"}
	hits: [for i, block in got.blocks let hostBits = block.size - block.mask if hostBits >= 0 && hostBits < 31 && block.mask >= block.bits
		let addresses = list.Max([math.Pow(2, hostBits) - 2, 0])
		if got.maxPods > addresses {
			at:      "maxPods"
			message: "`maxPods` is \(got.maxPods), but a node's /\(block.mask) has \(addresses) addresses for pods; further pods would be scheduled and never start"
			help:    "lower `maxPods`, or give nodes larger blocks with `node-cidr-mask-size-ipv\(block.family)` in `\(ManagerArgs)`"
		}]
}

rules: "dns-domain-malformed": {
	scope:    "cluster"
	severity: "error"
	summary:  "The cluster's `dnsDomain` is a lower-case DNS name."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/apis/kubeadm/validation/validation.go"
	needs: domain: "cluster.config.networking.dnsDomain | dnsSubdomain | invalid"
	hits: [{
		at:      "domain"
		message: "`dnsDomain` is `\(got.domain.text)`, which is not a DNS name; \(Refused)"
		help:    "use lower-case letters, digits, `-` and `.`, with no dot at either end"
	}]
}

rules: "cluster-dns-not-dns-service": {
	scope:    "kubelet"
	severity: "warning"
	summary:  "`clusterDNS` names neither the DNS service that kubeadm creates nor a link-local cache on the node."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/componentconfigs/kubelet.go"
	needs: {servers: "kubelet.clusterDNS | nonEmpty | ip", service: "cluster.dns.address", services: "cluster.services | cidr", fromSpec: "fromSpec"}
	let served = [for server in got.servers if [if server.ok {server.linkLocal || server.canonical == got.service}, true][0] {server}]
	hits: [if len(served) == 0 {
		at: ["servers", 0]
		message: "`clusterDNS` gives pods `\(got.servers[0].text)`, but the DNS service is at `\(got.service)`, the tenth address of `\(Ranges.services)` (\(got.services[0].network))"
		help:    "remove `clusterDNS` to get `\(got.service)`, unless a DNS server of your own listens at the written address"
	}]
}

rules: "cluster-domain-differs": {
	scope:    "kubelet"
	severity: "error"
	summary:  "The kubelet's `clusterDomain` is not the domain that the cluster's DNS serves."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/componentconfigs/kubelet.go"
	needs: {written: "kubelet.clusterDomain", served: "cluster.dns.domain"}
	hits: [if strings.TrimSuffix(strings.ToLower(got.written), ".") != strings.TrimSuffix(strings.ToLower(got.served), ".") {
		at:      "written"
		message: "`clusterDomain` is `\(got.written)`, but the cluster's DNS serves `\(got.served)`, its `dnsDomain`; pods could not look up services by their short names"
		help:    "remove `clusterDomain`, and set the domain in `dnsDomain` alone"
	}]
}

rules: "range-not-routable": {
	scope:    "cluster"
	severity: "warning"
	summary:  "Loopback and multicast addresses cannot be those of pods or services, nor link-local ones those of pods."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/validation/validation.go"
	needs: fromSpec: "fromSpec"
	each: {pods: "cluster.pods | written | cidr", services: "cluster.services | written | cidr"}
	let kinds = {loopback: #"^127\."#, multicast: #"^(22[4-9]\.|23\d\.|ff\w\w:)"#, "link-local": #"^(169\.254\.|fe[89ab]\w:)"#}
	hits: [for name, ranges in got.each for i, range in ranges if range.ok for kind, form in kinds
		if range.network =~ form && (name == "pods" || kind != "link-local") {
			at: ["each", name, i]
			message: "`\(Ranges[name])` has `\(range.text)`, a \(kind) range; \(name) could not be reached at such addresses"
			help:    "choose a private range, such as one within `10.0.0.0/8` or `fd00::/8`"
		}]
}
