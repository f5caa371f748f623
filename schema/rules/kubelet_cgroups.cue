package rules

import (
	"list"
	"strings"
)

// What can be enforced, and on which reservation.
enforcements: {
	"pods": {}
	"none": {}
	"system-reserved": {of: "systemReserved"}
	"kube-reserved": {of: "kubeReserved"}
	"system-reserved-compressible": {of: "systemReserved", since: 32}
	"kube-reserved-compressible": {of: "kubeReserved", since: 32}
}

rules: "enforcement-invalid": {
	scope:    "kubelet"
	severity: "error"
	summary:  "`enforceNodeAllocatable` has an unknown entry, or entries that exclude each other."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {set: "changed.names.enforceNodeAllocatable", entries: "kubelet.enforceNodeAllocatable", minor: "kubernetes.minor"}
	let known = [for name, row in enforcements if got.minor >= (*row.since | 0) {name}]
	hits: [for i, entry in got.entries for fault in [
		if enforcements[entry] == _|_ {what: "`\(entry)`", help: "use `\(strings.Join(known, "`, `"))`"},
		if got.minor < (*enforcements[entry].since | 0) {what: "`\(entry)` before 1.\(enforcements[entry].since)", help: "use `\(strings.TrimSuffix(entry, "-compressible"))`"},
		if entry == "none" && len(got.entries) > 1 {what: "`none` beside other entries", help: "keep `none` alone, or remove it"},
		if got.minor >= 31 && entry != "none" && list.Contains(got.entries[:i], entry) {what: "`\(entry)` twice from 1.31", help: "remove one"},
		if got.minor >= 32 && list.Contains(got.entries, "\(entry)-compressible") {what: "both `\(entry)` and `\(entry)-compressible`", help: "remove one"},
	] {
		at: ["entries", i]
		message: "`enforceNodeAllocatable` cannot hold \(fault.what); the kubelet would exit at start"
		help:    fault.help
	}]
}

rules: "enforcement-without-cgroup": {
	scope:    "kubelet"
	severity: "error"
	summary:  "Enforcing a reservation needs the cgroup to enforce it on."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {set: "changed.names.enforceNodeAllocatable", entries: "kubelet.enforceNodeAllocatable", known: "fileKnown"}
	wants: {systemReserved: "kubelet.systemReservedCgroup", kubeReserved: "kubelet.kubeReservedCgroup", cpus: "changed.names.reservedSystemCPUs"}
	hits: [for i, entry in got.entries if enforcements[entry].of != _|_ let of = enforcements[entry].of if got[of] == "" {
		at: ["entries", i]
		message: "`enforceNodeAllocatable` holds `\(entry)`, but `\(of)Cgroup` is not set; the kubelet would exit at start"
		help: [
			if got.cpus != _|_ {"remove `\(entry)`: the kubelet refuses that cgroup beside `reservedSystemCPUs`"},
			"set `\(of)Cgroup` to a cgroup that exists, such as `/system.slice`, or remove `\(entry)`",
		][0]
	}]
}

rules: "enforcement-without-reservation": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "exits-in-cgroup-setup"
	os:       "linux"
	summary:  "Enforcing a reservation needs the reservation."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/node_container_manager_linux.go"
	needs: {
		set:            "changed.names.enforceNodeAllocatable"
		entries:        "kubelet.enforceNodeAllocatable"
		systemReserved: "kubelet.systemReserved | count"
		kubeReserved:   "kubelet.kubeReserved | count"
	}
	hits: [for i, entry in got.entries if enforcements[entry].of != _|_ let of = enforcements[entry].of if got[of] == 0 {
		at: ["entries", i]
		message: "`enforceNodeAllocatable` holds `\(entry)`, but `\(of)` is empty; the kubelet would exit at start"
		help:    "add `\(of): {cpu: 500m, memory: 1Gi}`, or remove `\(entry)`"
	}]
}

rules: "enforcement-without-qos-cgroups": {
	scope:    "kubelet"
	severity: "error"
	summary:  "Without `cgroupsPerQOS`, nothing can be enforced, and `enforceNodeAllocatable` defaults to `[pods]`."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {off: "changed.names.cgroupsPerQOS", entries: "kubelet.enforceNodeAllocatable | nonEmpty", minor: "kubernetes.minor", os: "os"}
	wants: {dropped: "lost.toKubeadm.enforceNodeAllocatable", tool: "tool"}
	// Up to 1.30 even `none` is refused; on Windows that is reported as an unsupported setting.
	hits: [if got.minor >= 31 && got.entries != ["none"] || got.minor < 31 && got.os != "windows" {
		at: [if got.dropped != _|_ {"dropped"}, "entries"][0]
		message: "`cgroupsPerQOS` is false, but `enforceNodeAllocatable` is `[\(strings.Join(got.entries, ", "))]`\([if got.dropped != _|_ {", because kubeadm drops the empty list"}, ""][0]); the kubelet would exit at start"
		help: [
			if got.minor >= 31 {"set `enforceNodeAllocatable: [none]`"},
			if got.tool == "standalone" {"set `enforceNodeAllocatable: []`"},
			"pass the kubelet an empty `enforce-node-allocatable` flag, or set `enforceNodeAllocatable: []` in a kubeadm patch",
		][0]
	}]
}

rules: "system-cgroups-without-root": {
	scope:    "kubelet"
	severity: "error"
	summary:  "`systemCgroups` needs `cgroupRoot`."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {cgroups: "changed.texts.systemCgroups", root: "kubelet.cgroupRoot"}
	hits: [if got.root == "" {
		at:      "cgroups"
		message: "`systemCgroups` is `\(got.cgroups)`, but `cgroupRoot` is not set; the kubelet would exit at start"
		help:    "add `cgroupRoot: /`"
	}]
}

rules: "system-cgroups-is-root": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "exits-in-cgroup-setup"
	os:       "linux"
	summary:  "The cgroup for system processes cannot be the root cgroup."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/container_manager_linux.go"
	needs: {cgroups: "changed.texts.systemCgroups"}
	hits: [if got.cgroups == "/" {
		at:      "cgroups"
		message: "`systemCgroups` cannot be `/`; the kubelet would exit at start"
		help:    "name a cgroup below the root, such as `/system.slice`"
	}]
}

rules: "cgroup-driver-unknown": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "runs"
	summary:  "The kubelet takes any cgroup driver but `systemd` for `cgroupfs`, without a word."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/cgroup_manager_linux.go"
	needs: {driver: "changed.texts.cgroupDriver | nonEmpty"}
	hits: [if got.driver != "systemd" {
		at:      "driver"
		message: "`cgroupDriver` cannot be `\(got.driver)`; the kubelet would use `cgroupfs`, unless the runtime names its driver"
		help:    "use `systemd` or `cgroupfs`, whichever the container runtime uses"
		suggest: {word: got.driver, among: ["systemd", "cgroupfs"]}
	}]
}

rules: "swap-behavior-unknown": {
	scope:    "kubelet"
	severity: "error"
	summary:  "`memorySwap.swapBehavior` has a value that this minor lacks: `NoSwap` replaced `UnlimitedSwap` in 1.30."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {behavior: "kubelet.memorySwap.swapBehavior | nonEmpty", gate: "gates.NodeSwap", minor: "kubernetes.minor"}
	let other = [if got.minor >= 30 {"NoSwap"}, "UnlimitedSwap"][0]
	hits: [if got.gate && got.behavior != "LimitedSwap" && got.behavior != other {
		at:      "behavior"
		message: "`memorySwap.swapBehavior` cannot be `\(got.behavior)`\(*{NoSwap: " before 1.30", UnlimitedSwap: " from 1.30"}[got.behavior] | ""); the kubelet would exit at start"
		help:    "use `LimitedSwap` or `\(other)`"
	}]
}

rules: "swap-behavior-with-fail-swap-on": {
	scope:    "kubelet"
	severity: "warning"
	os:       "linux"
	summary:  "Pods can swap only if `failSwapOn` is false."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/container_manager_linux.go"
	needs: {behavior: "kubelet.memorySwap.swapBehavior | nonEmpty", fail: "kubelet.failSwapOn"}
	hits: [if got.fail && got.behavior =~ "^(Unl|L)imitedSwap$" {
		at:      "behavior"
		message: "`memorySwap.swapBehavior` is `\(got.behavior)`, but `failSwapOn` is true; on a machine with swap the kubelet would exit at start"
		help:    "set `failSwapOn: false`"
	}]
}

rules: "user-namespace-ids-invalid": {
	scope:    "kubelet"
	severity: "error"
	os:       "linux"
	since:    33
	summary:  "`userNamespaces.idsPerPod` must be a multiple of 65536 that fits in 32 bits."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation_linux.go"
	needs: {ids: "kubelet.userNamespaces.idsPerPod", minor: "kubernetes.minor"}
	let valid = got.ids >= 65536 && got.ids < 4294967296 && mod(got.ids, 65536) == 0
	hits: [
		if !valid {
			at:      "ids"
			message: "`userNamespaces.idsPerPod` cannot be \(got.ids); the kubelet would exit at start"
			help:    "use a multiple of 65536 below 4294967296"
		},
		if valid && got.ids > 65536 && got.minor < 35 {
			at:       "ids"
			severity: "warning"
			message:  "before 1.35, `userNamespaces.idsPerPod` of \(got.ids) needs subordinate IDs for the user `kubelet`; without them the kubelet would exit at start"
			help:     "give that user a range in /etc/subuid and /etc/subgid whose start and length are multiples of \(got.ids)"
		},
	]
}

rules: "max-pods-exceeds-user-ids": {
	scope:    "kubelet"
	severity: "error"
	os:       "linux"
	since:    30
	summary:  "The kubelet sets aside user IDs for `maxPods` pods, and there are only 32 bits of them."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/userns/userns_manager.go"
	needs: {set: "changed.names.maxPods", pods: "kubelet.maxPods"}
	wants: {perPod: "kubelet.userNamespaces.idsPerPod"}
	let ids = list.Max([*got.perPod | 0, 65536])
	hits: [if (got.pods+1)*ids > 4294967296 && ids < 4294967296 {
		at:      "pods"
		message: "`maxPods` is \(got.pods), but there are user IDs for only \(div(4294967296, ids)-1) pods; the kubelet would exit at start"
		help:    "lower `maxPods`"
	}]
}
