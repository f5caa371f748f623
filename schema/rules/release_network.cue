// Network plugins and load balancers, against the cluster's ranges and kube-proxy. The view is #ReleaseView.
package rules

import (
	"list"
	"strings"
)

rules: "two-network-plugins": {
	scope:    "release"
	severity: "error"
	summary:  "Two releases each install a network plugin on the same nodes. It is a warning if one is not well known, or is kind's own."
	upstream: "https://github.com/coreos/tectonic-installer/pull/1723"
	needs: {plugin: "plugin"}
	each: {rival: "plugin.rival", kindnet: "cluster.kindnet"}

	let effect = "the runtime uses whichever configuration sorts first"
	hits: [
		if got.each.rival != _|_ {
			at: ["plugin", "name"]
			if !got.plugin.known || !got.each.rival.known {severity: "warning"}
			message: "this release makes \(got.plugin.name) the network plugin, and `\(got.each.rival.release)` makes it \(got.each.rival.name); \(effect)"
			help:    "remove one of them, chain one to the other, or keep them to different nodes"
			related: [{at: ["each", "rival", "release"], message: "the other network plugin"}]
		},
		if got.each.kindnet != _|_ && got.plugin.multus == _|_ {
			at: ["plugin", "name"]
			severity: "warning"
			message:  "this release makes \(got.plugin.name) the network plugin, and kind installs its own; \(effect)"
			help:     "set `kindCluster.networking.disableDefaultCNI: true`"
		},
	]
}

// flannel takes each node's range from the API, unless it is told to use etcd.
let flannelAsksKubernetes = len([for arg in *got.flanneld.args | ["kube-subnet-mgr"] if arg =~ "kube-subnet-mgr($|=true| )" {arg}]) > 0

rules: "network-plugin-needs-pod-range": {
	scope:    "release"
	severity: "error"
	summary:  "flannel, and Cilium with `ipam.mode: kubernetes`, need each node's `podCIDR`. Calico's operator reads the pod range from kubeadm, which is a warning."
	upstream: "https://github.com/flannel-io/flannel/issues/1224"
	needs: {missing: "cluster.noNodeRanges"}
	wants: {flanneld: "programs.flannel", noRange: "cluster.noPodRange"}
	each: {flannel: "data.net-conf_json", ipam: "data.ipam", calico: "resources.Installation"}

	let cause = [if got.noRange != _|_ {"the cluster has no pod range"}, "`allocate-node-cidrs` is off"][0]
	let advice = [if got.noRange != _|_ {"set `network.pods`"}, "remove that flag of the controller manager"][0]
	hits: [
		if got.each.flannel != _|_ if got.each.flannel.Backend != _|_ || got.each.flannel.Network != _|_ if flannelAsksKubernetes {
			at: ["each", "flannel"]
			message: "flannel needs each node's `podCIDR`, but \(cause); it would exit with \"pod cidr not assigned\""
			help: advice + [if got.noRange != _|_ {", and `podCidr: network.podsV4` under the chart's `valuesFromCluster`"}, ""][0]
		},
		if (*got.each.ipam | "") == "kubernetes" {
			at: ["each", "ipam"]
			message: "Cilium's `ipam: kubernetes` needs each node's `podCIDR`, but \(cause); the agent would wait for ever"
			help:    advice
		},
		if got.noRange != _|_ for i, c in *got.each.calico | [] if c.group == "operator.tigera.io" && (*c.spec.cni.type | "Calico") == "Calico" {
			at: ["each", "calico", i, "title"]
			severity: "warning"
			message:  "Calico's operator reads the pod range from kubeadm's configuration, but \(cause); it may refuse to install Calico"
			help:     advice
		},
	]
}

rules: "flannel-network-differs": {
	scope:    "release"
	severity: "error"
	summary:  "flannel's network must hold the pod range of its family. It is a warning if flannel leaves out one family of two."
	upstream: "https://github.com/flannel-io/flannel/issues/1983"
	needs: {config: "data.net-conf_json", pods: "cluster.pods", ranges: "ranges"}
	wants: {flanneld: "programs.flannel", v4: "cluster.podsV4", v6: "cluster.podsV6"}

	let families = {
		v4: {name: "IPv4", key: "podCidr", fact: "network.podsV4", on: (*got.config.EnableIPv4 | true) != false, network: *got.config.Network | ""}
		v6: {name: "IPv6", key: "podCidrv6", fact: "network.podsV6", on: (*got.config.EnableIPv6 | false) == true, network: *got.config.IPv6Network | ""}
	}
	hits: [if got.config.Backend != _|_ || got.config.Network != _|_ if flannelAsksKubernetes for family, f in families for hit in [
		if got[family] != _|_ if f.on && got.ranges[f.network].holdsPods == _|_ {
			message: "flannel's \(f.name) network is `\(f.network)`, which does not hold the pod range `\(got[family])`; flannel would exit on a node whose range is outside it"
			help:    "give flannel the pod range"
			related: [{at: family, message: "the pod range"}]
			mend: [{was: f.network, value: got[family], fact: f.fact}]
		},
		if got[family] != _|_ if !f.on {
			if len(got.pods) > 1 {severity: "warning"}
			message: "flannel has no \(f.name) network, so no pod gets an address from the pod range `\(got[family])`"
			help:    "give flannel that range"
			related: [{at: family, message: "the pod range"}]
			mend: [{key: f.key, value: got[family], fact: f.fact}]
		},
		if got[family] == _|_ && f.on {
			message: "flannel has the \(f.name) network `\(f.network)`, but the cluster has no \(f.name) pod range; flannel would exit at start"
			help:    "remove that network, or add the range to `network.pods`"
			mend: [{was: f.network, value: ""}]
		},
	] {hit & {at: "config"}}]
}

rules: "calico-pool-outside-pod-range": {
	scope:    "release"
	severity: "error"
	summary:  "Calico's operator refuses an IP pool that is not within the pod range of kubeadm's configuration."
	upstream: "https://github.com/tigera/operator/issues/1512"
	needs: {installations: "resources.Installation", pods: "cluster.pods", ranges: "ranges", setUp: "setUp"}
	wants: {v4: "cluster.podsV4", v6: "cluster.podsV6"}

	// A pool that is kept for load balancers or tunnels gives no pod its address.
	hits: [for i, c in got.installations if c.group == "operator.tigera.io"
		for pool in *c.spec.calicoNetwork.ipPools | [] if got.ranges[pool.cidr] != _|_
		let range = got.ranges[pool.cidr]
		let family = [if range.ipv6 {"v6"}, "v4"][0]
		if range.withinPods == _|_ && list.Contains(*pool.allowedUses | ["Workload"], "Workload") {
			at: ["installations", i, "title"]
			if !got.setUp {severity: "warning"}
			message: "Calico's pool `\(pool.cidr)` is not within the pod range `\(strings.Join(got.pods, "` or `"))`; on a kubeadm cluster, the operator would stop there"
			help:    "give the pool the pod range, or a part of it"
			related: [{at: ["pods", 0], message: "the pod range"}]
			if got[family] != _|_ {mend: [{was: pool.cidr, value: got[family], fact: "network.pods\(strings.ToUpper(family))"}]}
		}]
}

let replacesProxy = got.replacement =~ "^(true|strict)$"

rules: "cilium-without-kube-proxy": {
	scope:    "release"
	severity: "error"
	summary:  "Without kube-proxy, Cilium must replace it, and must be told where the API server is."
	upstream: "https://docs.cilium.io/en/stable/network/kubernetes/kubeproxy-free/"
	needs: {noProxy: "cluster.noProxy", replacement: "data.kube-proxy-replacement", programs: "programs"}
	wants: {urls: "data.k8s-api-server-urls | nonEmpty", endpoint: "cluster.endpoint"}

	let told = [for _, p in got.programs if (*p.env.KUBERNETES_SERVICE_HOST | "") != "" || p.envFrom {p}]
	hits: [
		if got.replacement =~ "^(false|disabled)$" {
			at:      "replacement"
			message: "the cluster has no kube-proxy, and Cilium has `kube-proxy-replacement: \(got.replacement)`; nothing would serve NodePort Services, or any Service for the host's network"
			help:    "switch Cilium's kube-proxy replacement on, or install kube-proxy"
			mend: [{key: "kubeProxyReplacement", value: true}]
		},
		if len(told) == 0 && got.urls == _|_ {
			at:      "replacement"
			message: "the cluster has no kube-proxy, so Cilium cannot reach the API server by its Service, and it is given no other address; it would never start"
			help:    "give the cluster an `endpoint`, and set \(apiServerFacts)"
			if got.endpoint != _|_ {
				mend: [{key: "k8sServiceHost", value: got.endpoint.host, fact: "endpoint.host"}, {key: "k8sServicePort", value: got.endpoint.port, fact: "endpoint.port"}]
			}
		},
	]
}

let apiServerFacts = "`k8sServiceHost: endpoint.host` and `k8sServicePort: endpoint.port` under the chart's `valuesFromCluster`"

rules: "cilium-beside-kube-proxy": {
	scope:    "release"
	severity: "note"
	summary:  "Cilium replaces kube-proxy, which is installed all the same."
	upstream: "https://docs.cilium.io/en/stable/network/kubernetes/kubeproxy-free/"
	needs: {proxy: "cluster.proxy | present", replacement: "data.kube-proxy-replacement"}

	hits: [if replacesProxy {
		at:      "replacement"
		message: "Cilium replaces kube-proxy, but kube-proxy runs too, so each Service is programmed twice"
		help:    "for a new cluster with an `endpoint`, add `addon/kube-proxy` to `kubeadm.init.skipPhases`, and set \(apiServerFacts); kind alone leaves it out by its `kubeProxyMode`"
	}]
}

rules: "cilium-pool-differs": {
	scope:    "release"
	severity: "warning"
	summary:  "Cilium's own pool should be the pod range. It is an error if its first blocks hold a node's address, and a note if it only holds the service range."
	upstream: "https://github.com/cilium/cilium/issues/42383"
	needs: {ipam: "data.ipam", ranges: "ranges"}
	wants: {v4: "cluster.podsV4", v6: "cluster.podsV6"}
	each: {v4: "data.cluster-pool-ipv4-cidr", v6: "data.cluster-pool-ipv6-cidr"}

	// The operator hands out the pool's blocks in order, so an address far into it may never be reached.
	hits: [if got.ipam == "cluster-pool" for family, written in got.each for pool in strings.Fields(strings.Replace(written, ",", " ", -1)) if got.ranges[pool] != _|_
		let range = got.ranges[pool]
		for hit in list.Take([
			if range.node != _|_ {
				if range.node.early {severity: "error"}
				message: "Cilium gives pods addresses from `\(pool)`, which holds `\(range.node.address)` of the node `\(range.node.name)`; pods there would cut the node off"
				related: [{at: ["ranges", pool, "node", "address"], message: "the node's address"}]
			},
			if got[family] != _|_ && range.withinPods == _|_ {
				message: "Cilium gives pods addresses from `\(pool)`, and not from the pod range `\(got[family])`"
				related: [{at: family, message: "the pod range"}]
			},
			if range.overlapsServices != _|_ {
				severity: "note"
				message:  "Cilium gives pods addresses from `\(pool)`, which overlaps the service range `\(range.overlapsServices)`"
			},
		], 1) {
			hit
			at: ["each", family]
			help: "set `network.pods`, and give that to Cilium with `valuesFromCluster`, or set its `ipam.mode` to `kubernetes`"
			if got[family] != _|_ {mend: [{was: pool, value: got[family], fact: "network.pods\(strings.ToUpper(family))"}]}
		}]
}

rules: "kube-vip-address-wrong": {
	scope:    "release"
	severity: "error"
	summary:  "kube-vip's address for the control plane must be in the API server's certificate, and must be no node's own."
	upstream: "https://github.com/kubernetes-sigs/kubespray/issues/9098"
	needs: {vip: "programs.kube-vip", ranges: "ranges", setUp: "setUp"}
	wants: {endpoint: "cluster.endpoint"}

	// An endpoint that is a name may well resolve to the address.
	hits: [if "\(*got.vip.env.cp_enable | "")" =~ "^(?i:true|t|1)$" for name in ["address", "vip_address"] if got.ranges[got.vip.env[name]] != _|_
		let address = got.vip.env[name]
		let range = got.ranges[address]
		for hit in list.Take([
			if range.node != _|_ {
				message: "kube-vip would move `\(address)` between the control planes, but that is the address of the node `\(range.node.name)`"
				help:    "give kube-vip a free address, and make that the `endpoint`"
				related: [{at: ["ranges", address, "node", "address"], message: "the node's address"}]
			},
			if got.endpoint != _|_ if got.endpoint.isIP && !list.Contains(got.endpoint.names, address) {
				if !got.setUp {severity: "warning"}
				message: "kube-vip serves the API at `\(address)`, but the endpoint is `\(got.endpoint.host)`, and the API server's certificate lacks that address"
				help:    "make it the `endpoint`, or add it to `controlPlane.apiServer.certSANs`"
				related: [{at: ["endpoint", "host"], message: "the cluster's endpoint"}]
			},
		], 1) {
			hit
			at: ["vip", "env", name]
			if got.endpoint != _|_ if got.endpoint.isIP {mend: [{was: address, value: got.endpoint.host, fact: "endpoint.host"}]}
		}]
}

rules: "load-balancer-pool-overlaps": {
	scope:    "release"
	severity: "error"
	summary:  "A pool of MetalLB, kube-vip or Cilium overlaps the pod range, the service range or a node's address. A pool of just that one address is a warning."
	upstream: "https://github.com/metallb/metallb/issues/364"
	needs: {ranges: "ranges", data: "data", chart: "key"}
	each: {
		metallb:  "resources.IPAddressPool"
		cilium:   "resources.CiliumLoadBalancerIPPool"
		provider: "programs.kube-vip-cloud-provider | present"
		cidr:     "data.cidr-global"
		range:    "data.range-global"
	}

	let pools = [
		for p in *got.each.metallb | [] for text in *p.spec.addresses | [] {title: p.title, written: text},
		for p in *got.each.cilium | [] for block in *p.spec.blocks | [] {
			let start = *block.start | ""
			title:   p.title
			written: *block.cidr | "\(start)-\([if block.stop != _|_ {block.stop}, start][0])"
		},
		if got.each.provider != _|_ || got.each.cidr != _|_ || got.each.range != _|_
		for key, value in got.data if key =~ "^(cidr|range)-" for text in strings.Split(value, ",") {title: "kube-vip's `\(key)`", written: text},
	]
	hits: [for pool in pools
		let text = strings.Replace("\(pool.written)", " ", "", -1)
		if got.ranges[text] != _|_
		let range = got.ranges[text]
		for hit in list.Take([
			if range.overlapsPods != _|_ {what: "overlaps the pod range `\(range.overlapsPods)`", other: ["overlapsPods"]},
			if range.overlapsServices != _|_ {what: "overlaps the service range `\(range.overlapsServices)`", other: ["overlapsServices"]},
			if range.node != _|_ {what: "holds `\(range.node.address)` of the node `\(range.node.name)`", other: ["node", "address"]},
		], 1) {
			at: "chart"
			if range.single && hit.other[0] == "node" {severity: "warning"}
			message: "\(pool.title) gives Services addresses from `\(text)`, which \(hit.what)"
			help:    "choose addresses that nothing else has"
			related: [{at: list.Concat([["ranges", text], hit.other]), message: "what it overlaps"}]
		}]
}

rules: "metallb-needs-strict-arp": {
	scope:    "release"
	severity: "error"
	summary:  "In IPVS mode without `strictARP`, every node answers for MetalLB's layer 2 addresses. It is a warning while no release has an L2Advertisement."
	upstream: "https://github.com/kubermatic/kubermatic/issues/7309"
	needs: {mode: "cluster.proxy.mode", strict: "cluster.proxy.strictARP"}
	wants: {bgp: "resources.BGPAdvertisement | present"}
	each: {speaker: "programs.speaker | present", layer2: "resources.L2Advertisement | present"}

	hits: [if got.mode == "ipvs" && !got.strict && (got.each.layer2 != _|_ || got.bgp == _|_) {
		at: "mode"
		if got.each.layer2 == _|_ {severity: "warning"}
		message: "kube-proxy runs in IPVS mode without `strictARP`, so every node would answer ARP for the addresses that MetalLB announces in layer 2"
		help:    "set `kubeProxy.ipvs.strictARP: true`"
	}]
}
