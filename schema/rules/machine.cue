// Settings against what the spec says of the hardware, and what its distribution implies.
package rules

import (
	"list"
	"math"
	"strconv"
)

let Mi = 1024 * 1024

rules: "machine-value-invalid": {
	scope:    "host"
	severity: "error"
	summary:  "A value of `machine` describes no real machine, so nothing can be checked against it."
	each: {
		memory: "machine.memory | quantity"
		swap:   "machine.swap | quantity"
		kernel: "machine.kernel | kernel | invalid"
	}
	hits: [
		for name, size in got.each if name != "kernel" if size.ok if size.value < Mi && (name == "memory" || size.value != 0) {
			at: ["each", name]
			message: "`machine.\(name)` is `\(size.text)`, which counts bytes"
			help:    "write a size with its unit, such as `64Gi`"
		},
		if got.each.kernel != _|_ {
			at: ["each", "kernel"]
			message: "`\(got.each.kernel.text)` is not a kernel's version"
			help:    "write what `uname -r` prints, or its start, such as `\"6.12\"`"
		},
	]
}

rules: "reserved-cpus-beyond-machine": {
	scope:    "host"
	severity: "error"
	os:       "linux"
	summary:  "`reservedSystemCPUs` names a CPU that the machine lacks, or every one that it has."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/server.go"
	needs: {reserved: "kubelet.reservedSystemCPUs | nonEmpty | cpuSet", cpus: "machine.cpus"}
	hits: [if got.reserved.ok if got.reserved.highest >= got.cpus || got.reserved.size == got.cpus {
		at: "reserved"
		related: [{at: "cpus", message: "the machine's CPUs"}]
		if got.reserved.highest >= got.cpus {
			message: "`reservedSystemCPUs` names CPU \(got.reserved.highest), but the machine's \(got.cpus) are numbered 0 to \(got.cpus-1); the kubelet would exit at start"
			help:    "reserve CPUs that the machine has"
		}
		if got.reserved.highest < got.cpus {
			message: "`reservedSystemCPUs` reserves all \(got.cpus) of the machine's CPUs, so no pod that requests CPU could run"
			help:    "reserve fewer"
		}
	}]
}

rules: "cpu-reservation-leaves-nothing": {
	scope:    "host"
	severity: "error"
	summary:  "The CPU in `systemReserved` and `kubeReserved` is all that the machine has, or more."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/node_container_manager_linux.go"
	needs: cpus: "machine.cpus"
	wants: set:  "kubelet.reservedSystemCPUs | nonEmpty"
	each: {systemReserved: "kubelet.systemReserved.cpu | quantity", kubeReserved: "kubelet.kubeReserved.cpu | quantity"}
	let amounts = list.Sort([for name, amount in got.each if amount.ok {key: name, value: amount.value}], {x: {}, y: {}, less: x.value > y.value})
	let total = list.Sum([for amount in amounts {amount.value}])
	hits: [if got.set == _|_ && total >= got.cpus {
		at: ["each", amounts[0].key]
		related: [{at: "cpus", message: "the machine's CPUs"}]
		message: "the reservations take \(strconv.FormatFloat(total, "f", -1, 64)) CPUs, and the machine has \(got.cpus); " +
			[if total > got.cpus {"the kubelet would exit at start"}, "no pod that requests CPU could run"][0]
		help: "lower `cpu` in `systemReserved` or `kubeReserved`"
	}]
}

rules: "memory-reservation-leaves-nothing": {
	scope:    "host"
	severity: "error"
	summary:  "The memory in `systemReserved` and `kubeReserved`, with the hard eviction threshold, is all that the machine has, or more."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/node_container_manager_linux.go"
	needs: memory: "machine.memory | quantity"
	wants: {
		eviction:       "kubelet.evictionHard | threshold"
		systemReserved: "kubelet.systemReserved.memory | quantity"
		kubeReserved:   "kubelet.kubeReserved.memory | quantity"
	}
	let parts = list.Sort([
		for name in ["systemReserved", "kubeReserved"] if got[name] != _|_ if got[name].ok {at: [name], value: got[name].value},
		for signal, limit in *got.eviction | {} if signal == "memory.available" if limit.ok if limit.text != "100%" {
			at: ["eviction", signal]
			value: [if limit.percent {got.memory.value * limit.value / 100}, limit.value][0]
		},
	], {x: {}, y: {}, less: x.value > y.value})
	let total = list.Sum([for part in parts {part.value}])
	hits: [if got.memory.ok if got.memory.value >= Mi && total >= got.memory.value {
		at: parts[0].at
		related: [{at: "memory", message: "the machine's memory"}]
		message: "the reservations and the hard eviction threshold take \(math.Round(total/Mi))Mi, and the machine has `\(got.memory.text)`; the kubelet would exit at start, or have nothing for pods"
		help:    "lower `memory` in `systemReserved` or `kubeReserved`, or `memory.available` in `evictionHard`"
	}]
}

rules: "reserved-memory-beyond-machine": {
	scope:    "host"
	severity: "error"
	os:       "linux"
	summary:  "`reservedMemory` names a NUMA node that the machine lacks; a warning if it takes a node's whole share of the memory."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/memorymanager/memory_manager.go"
	needs: {
		reserved: "kubelet.reservedMemory | nonEmpty"
		sizes:    "kubelet.reservedMemory | quantity"
		policy:   "kubelet.memoryManagerPolicy"
		nodes:    "machine.numaNodes"
	}
	wants: memory: "machine.memory | quantity"
	hits: [if got.policy == "Static" for i, entry in got.reserved let node = *entry.numaNode | 0 let size = *got.sizes[i].limits.memory.value | 0 for hit in [
		if node >= got.nodes {
			at: ["reserved", i, "numaNode"]
			message: "`reservedMemory` names NUMA node \(node), but the machine's \(got.nodes) are numbered 0 to \(got.nodes-1); the kubelet would exit at start"
			help:    "reserve the memory on NUMA nodes that the machine has"
		},
		if node < got.nodes && got.nodes > 1 if got.memory != _|_ if got.memory.ok if size < got.memory.value && size*got.nodes >= got.memory.value {
			at: ["reserved", i, "limits", "memory"]
			severity: "warning"
			message:  "`reservedMemory` takes \(math.Round(size/Mi))Mi on NUMA node \(node); if the nodes share the machine's `\(got.memory.text)` evenly, that leaves it nothing, or stops the kubelet"
			help:     "write `reservedMemory` with the amount spread over the NUMA nodes"
		},
	] {hit, related: [{at: "nodes", message: "the machine's NUMA nodes"}]}]
}

rules: "numa-nodes-beyond-topology-manager": {
	scope:    "host"
	severity: "error"
	os:       "linux"
	summary:  "The topology manager refuses a machine with more than 8 NUMA nodes, unless `max-allowable-numa-nodes` is raised."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/topologymanager/topology_manager.go"
	needs: {nodes: "machine.numaNodes", policy: "kubelet.topologyManagerPolicy"}
	wants: options: "kubelet.topologyManagerPolicyOptions | number"
	let limit = *got.options["max-allowable-numa-nodes"].value | 8
	hits: [if got.policy != "none" && got.nodes > limit {
		at: "policy"
		related: [{at: "nodes", message: "the machine's NUMA nodes"}]
		message: "the topology manager takes at most \(limit) NUMA nodes, and the machine has \(got.nodes); the kubelet would exit at start"
		help:    "from Kubernetes 1.31, set `topologyManagerPolicyOptions: {max-allowable-numa-nodes: \"\(got.nodes)\"}`"
	}]
}

rules: "control-plane-too-small": {
	scope:    "host"
	severity: "error"
	summary:  "kubeadm's preflight refuses a control plane with fewer than 2 CPUs or 1700 MiB of memory."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/preflight/checks.go"
	needs: {role: "role", skipped: "skipped", fromSpec: "fromSpec"}
	each: {cpus: "machine.cpus", memory: "machine.memory | quantity"}
	let bytes = *got.each.memory.value | 0
	hits: [if got.role == "control-plane" && !list.Contains(got.skipped, "all") for lack in [
		if (*got.each.cpus | 2) < 2 && !list.Contains(got.skipped, "numcpu") {key: "cpus", check: "NumCPU", least: "2 CPUs"},
		if bytes >= Mi && bytes < 1700*Mi && !list.Contains(got.skipped, "mem") {key: "memory", check: "Mem", least: "1700Mi of memory"},
	] {
		at: ["each", lack.key]
		message: "a control plane needs \(lack.least); kubeadm would stop in its preflight"
		if got.fromSpec {
			help: "use a larger machine, or add `\(lack.check)` to `nodeRegistration.ignorePreflightErrors` under `kubeadm.init` and `kubeadm.join`"
		}
		if !got.fromSpec {
			severity: "warning"
			help:     "use a larger machine, or run kubeadm with `--ignore-preflight-errors=\(lack.check)`"
		}
	}]
}

rules: "cgroup-v1-refused": {
	scope:    "host"
	severity: "error"
	os:       "linux"
	since:    31
	summary:  "From 1.35 the kubelet and kubeadm refuse cgroup v1 unless both are told otherwise; a warning from 1.31, which deprecates it."
	upstream: "https://github.com/kubernetes/enhancements/tree/master/keps/sig-node/5573-remove-cgroup-v1"
	needs: {cgroups: "cgroups", minor: "kubernetes.minor", skipped: "skipped", fromSpec: "fromSpec"}
	wants: fail: "kubelet.failCgroupV1"
	let skips = list.Contains(got.skipped, "all") || list.Contains(got.skipped, "systemverification")
	let skip = "add `SystemVerification` to `nodeRegistration.ignorePreflightErrors`" + [if got.fromSpec {" under `kubeadm.init` and `kubeadm.join`"}, ""][0]
	let move = "move the machine to cgroup v2" + [if !got.fromSpec {" by booting it with `systemd.unified_cgroup_hierarchy=1`"}, ""][0]
	hits: [if got.cgroups == "v1" for hit in list.Take([
		if *got.fail | false {
			message: "the machine has cgroup v1, on which the kubelet exits while `failCgroupV1` is true, as it is by default from 1.35"
			help: "\(move), or set `failCgroupV1: false`" + [if got.minor >= 35 {", and \(skip)"}, ""][0]
			related: [{at: "fail", message: "`failCgroupV1`"}]
		},
		if got.minor >= 35 && !skips {
			message: "the machine has cgroup v1, which kubeadm's preflight refuses from 1.35"
			help:    "\(move), or \(skip)"
		},
		if got.minor < 35 {
			severity: "warning"
			message:  "the machine has cgroup v1, which the kubelet and kubeadm refuse from 1.35"
			help:     "\(move) before that upgrade"
		},
	], 1) {hit, at: "cgroups"}]
}

rules: "setting-needs-cgroup-v2": {
	scope:    "host"
	severity: "error"
	os:       "linux"
	summary:  "A kubelet setting works only with cgroup v2, and the machine has v1."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation_linux.go"
	needs: cgroups: "machine.cgroups"
	each: {
		oom:  "kubelet.singleProcessOOMKill | written"
		swap: "kubelet.memorySwap.swapBehavior | written"
		qos:  "kubelet.featureGates.MemoryQoS | written"
	}
	hits: [if got.cgroups == "v1" for hit in [
		if !(*got.each.oom | true) {
			at: ["each", "oom"]
			message: "`singleProcessOOMKill: false` needs cgroup v2; the kubelet would exit at start"
		},
		if (*got.each.swap | "") == "LimitedSwap" {
			at: ["each", "swap"]
			message: "`LimitedSwap` needs cgroup v2; no pod would get swap"
		},
		if *got.each.qos | false {
			at: ["each", "qos"]
			severity: "warning"
			message:  "the gate `MemoryQoS` does nothing without cgroup v2"
		},
	] {
		hit
		help: "remove it for these nodes, or move them to cgroup v2"
		related: [{at: "cgroups", message: "the machine's cgroup version"}]
	}]
}

rules: "kernel-too-old": {
	scope:    "host"
	severity: "error"
	os:       "linux"
	summary:  "kube-proxy's nftables mode needs Linux 5.13, and kubeadm 1.32 and 1.33 need 4.19."
	upstream: "https://github.com/kubernetes/enhancements/tree/master/keps/sig-network/3866-nftables-proxy"
	needs: {kernel: "machine.kernel | kernel", minor: "kubernetes.minor", skipped: "skipped"}
	wants: mode: "proxyMode"
	let skips = list.Contains(got.skipped, "all") || list.Contains(got.skipped, "systemverification")
	hits: [if got.kernel.ok for hit in [
		if (*got.mode | "") == "nftables" && got.kernel.number < 5013 {
			message: "kube-proxy's nftables mode needs Linux 5.13, and the machine has `\(got.kernel.text)`; no Service would work on it"
			help:    "use a newer kernel, or `kubeProxy: {mode: iptables}`"
			related: [{at: "mode", message: "kube-proxy's mode"}]
		},
		if got.kernel.number < 4019 && got.minor >= 32 && !skips {
			if got.minor >= 34 {severity: "warning"}
			message: "kubeadm does not support Linux `\(got.kernel.text)`" + [if got.minor < 34 {"; 1.32 and 1.33 stop in their preflight below 4.19"}, ""][0]
			help: "use a newer kernel, or add `SystemVerification` to `nodeRegistration.ignorePreflightErrors` under `kubeadm.init` and `kubeadm.join`"
		},
	] {hit, at: "kernel"}]
}

rules: "machine-contradicts-distribution": {
	scope:    "host"
	severity: "warning"
	summary:  "`machine` has a kernel older than the distribution's, or cgroup v1; an error where its kernel has no cgroup v1."
	needs: {distribution: "host.distribution", oldest: "host.oldestKernel | kernel"}
	each: {kernel: "machine.kernel | kernel", cgroups: "machine.cgroups"}

	// Their kernels are built without CONFIG_MEMCG_V1 and CONFIG_CPUSETS_V1.
	let onlyV2 = list.Contains(["debian-13", "rhel-10"], got.distribution)
	hits: [for hit in [
		if (*got.each.kernel.number | got.oldest.number) < got.oldest.number {
			at: ["each", "kernel"]
			message: "`\(got.distribution)` comes with Linux \(got.oldest.text) or later, but `machine.kernel` is `\(got.each.kernel.text)`"
			help:    "correct one of the two; if the machine really runs an older kernel, add this finding to `ignore`"
		},
		if (*got.each.cgroups | "") == "v1" {
			at: ["each", "cgroups"]
			if onlyV2 {
				severity: "error"
				message:  "the kernel of `\(got.distribution)` has no memory controller for cgroup v1, which the kubelet needs"
				help:     "write `v2`, or remove the key"
			}
			if !onlyV2 {
				message: "`\(got.distribution)` boots with cgroup v2, and nodecfg does not change that"
				help:    "write `v2`; if the machine boots with `systemd.unified_cgroup_hierarchy=0`, add this finding to `ignore`"
			}
		},
	] {hit, related: [{at: "distribution", message: "the distribution"}]}]
}

rules: "swap-stops-kubelet": {
	scope:    "host"
	severity: "error"
	os:       "linux"
	summary:  "The machine has swap, the kubelet is set to exit on that, and without `host` nothing switches it off."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/container_manager_linux.go"
	needs: {swap: "machine.swap | quantity", fail: "kubelet.failSwapOn", fromSpec: "fromSpec"}
	wants: host: "host.swap"
	hits: [if got.host == _|_ && got.fail if got.swap.ok if got.swap.value >= Mi {
		at:      "swap"
		message: "the machine has swap, and `failSwapOn` is true; the kubelet would exit at start"
		help: [
			if got.fromSpec {"add `host`, with which apply.sh switches swap off"},
			"run `swapoff -a` and remove the swap from /etc/fstab",
		][0] + ", or set `failSwapOn: false`"
	}]
}

rules: "swap-behavior-without-swap": {
	scope:    "host"
	severity: "warning"
	os:       "linux"
	summary:  "`LimitedSwap` does nothing on a machine that has no swap."
	needs: {swap: "machine.swap | quantity", behavior: "kubelet.memorySwap.swapBehavior"}
	hits: [if got.behavior == "LimitedSwap" if got.swap.ok if got.swap.value == 0 {
		at: "behavior"
		related: [{at: "swap", message: "the machine's swap"}]
		message: "`swapBehavior` is `LimitedSwap`, but the machine has no swap"
		help:    "give the machine swap, which nodecfg does not create, or remove the setting"
	}]
}
