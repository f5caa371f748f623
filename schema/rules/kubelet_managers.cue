package rules

import (
	"list"
	"math"
	"strconv"
	"strings"
)

// A Windows kubelet builds its CPU, memory and topology managers only behind a gate.
managersRun:       got.os != "windows" || (*got.affinity | false)
memoryManagerRuns: managersRun && (*got.memoryGate | true)

rules: "cpu-manager-policy-unknown": {
	scope:    "kubelet"
	severity: "error"
	summary:  "The CPU manager has the policies `none` and `static`, in lower case."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/cpumanager/cpu_manager.go"
	needs: {policy: "changed.texts.cpuManagerPolicy", os: "os"}
	wants: {affinity: "gates.WindowsCPUAndMemoryAffinity"}
	hits: [if managersRun && got.policy != "static" {
		at:      "policy"
		message: "`cpuManagerPolicy` cannot be `\(got.policy)`; the kubelet would exit at start"
		help:    "use `static` or `none`"
		suggest: {word: got.policy, among: ["static", "none"]}
	}]
}

rules: "static-cpu-policy-without-reservation": {
	scope:    "kubelet"
	severity: "error"
	summary:  "The static CPU policy needs some CPU reserved for the system."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/cpumanager/cpu_manager.go"
	needs: {policy: "changed.texts.cpuManagerPolicy", cpus: "kubelet.reservedSystemCPUs", known: "fileKnown", os: "os"}
	wants: {
		system:       "kubelet.systemReserved.cpu | quantity"
		kube:         "kubelet.kubeReserved.cpu | quantity"
		affinity:     "gates.WindowsCPUAndMemoryAffinity"
		flag:         "flagged.cpuManagerPolicy"
		systemCgroup: "changed.names.systemReservedCgroup"
		kubeCgroup:   "changed.names.kubeReservedCgroup"
	}
	hits: [if managersRun && got.policy == "static" && got.cpus == "" if (*got.system.ok | true) && (*got.kube.ok | true) if (*got.system.value | 0) == 0 && (*got.kube.value | 0) == 0 {
		at:      "policy"
		message: "the static CPU policy needs reserved CPU; the kubelet would exit at start"
		help: [
			if got.flag != _|_ {"add `cpu=500m` to the flag `system-reserved`"},
			if got.systemCgroup != _|_ || got.kubeCgroup != _|_ {"add `systemReserved: {cpu: 500m}` beside `cpuManagerPolicy`"},
			"add `systemReserved: {cpu: 500m}` or `reservedSystemCPUs: \"0\"` beside `cpuManagerPolicy`",
		][0]
	}]
}

// Each option with the first minor of each stage.
policyOptions: {
	cpuManagerPolicyOptions: {
		"align-by-socket": {Alpha: 26}
		"distribute-cpus-across-cores": {Alpha: 31}
		"distribute-cpus-across-numa": {Alpha: 26, Beta: 33}
		"full-pcpus-only": {Beta: 26, GA: 33}
		"prefer-align-cpus-by-uncorecache": {Alpha: 32, Beta: 34, GA: 36}
		"strict-cpu-reservation": {Alpha: 32, Beta: 33, GA: 35}
	}
	topologyManagerPolicyOptions: {
		"max-allowable-numa-nodes": {Beta: 31, GA: 35, atLeast: 8}
		"prefer-closest-numa-nodes": {Alpha: 26, Beta: 28, GA: 32}
	}
}

isTrue:    "^(1|t|T|true|True|TRUE)$"
isBoolean: "^(1|t|T|true|True|TRUE|0|f|F|false|False|FALSE)$"

optionGates: {cpuManagerPolicyOptions: "CPUManagerPolicy", topologyManagerPolicyOptions: "TopologyManagerPolicy"}

// The faults of whichever options the rule reads. got.Alpha and got.Beta unlock their stages.
optionFaults: [for field, table in policyOptions if got[field] != _|_ for name, value in got[field]
	let gates = optionGates[field]
	let row = [for known, entry in table if known == name {entry}, {}][0]
	let stages = [for stage in ["GA", "Beta", "Alpha"] if row[stage] != _|_ {stage}]
	let reached = [for stage in stages if got.minor >= row[stage] {stage}]
	for fault in list.Take([
		if len(stages) == 0 {
			key:     true
			message: "`\(field)` has no option `\(name)`; the kubelet would exit at start"
			help:    "use one of `\(strings.Join([for known, _ in table {known}], "`, `"))`"
			suggest: {word: name, among: [for known, _ in table {known}]}
		},
		if len(stages) > 0 && len(reached) == 0 {
			key:     true
			message: "`\(field)` has the option `\(name)` only from 1.\(row[stages[len(stages)-1]]); the kubelet would exit at start"
			help:    "remove it, or upgrade first"
		},
		if len(reached) > 0 if !(*got[reached[0]] | true) {
			key:     true
			message: "the option `\(name)` in `\(field)` needs the feature gate `\(gates)\(reached[0])Options`, which is off; the kubelet would exit at start"
			help:    "set `featureGates: {\(gates)\(reached[0])Options: true}`, or remove the option"
		},
		if row.atLeast == _|_ && value !~ isBoolean {
			message: "the option `\(name)` in `\(field)` cannot be `\(value)`; the kubelet would exit at start"
			help:    "write \"true\" or \"false\""
		},
		if row.atLeast != _|_ if value !~ #"^\+?[0-9]{1,18}$"# || (*strconv.Atoi(value) | 0) < row.atLeast {
			message: "the option `\(name)` in `\(field)` cannot be `\(value)`; the kubelet would exit at start"
			help:    "write a whole number of \(row.atLeast) or more"
		},
	], 1) {fault, at: [field, name]}]

rules: "cpu-policy-option-invalid": {
	scope:    "kubelet"
	severity: "error"
	summary:  "A CPU manager option is unknown in this minor, needs a gate that is off, or has a bad value."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/cpumanager/policy_options.go"
	needs: {cpuManagerPolicyOptions: "kubelet.cpuManagerPolicyOptions | nonEmpty", minor: "kubernetes.minor", os: "os"}
	wants: {Alpha: "gates.CPUManagerPolicyAlphaOptions", Beta: "gates.CPUManagerPolicyBetaOptions", affinity: "gates.WindowsCPUAndMemoryAffinity"}
	hits: [if managersRun for hit in optionFaults {hit}]
}

rules: "topology-policy-option-invalid": {
	scope:    "kubelet"
	severity: "error"
	summary:  "A topology manager option is unknown in this minor, needs a gate that is off, or has a bad value."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/topologymanager/policy_options.go"
	needs: {topologyManagerPolicyOptions: "kubelet.topologyManagerPolicyOptions | nonEmpty", minor: "kubernetes.minor", os: "os"}
	wants: {Alpha: "gates.TopologyManagerPolicyAlphaOptions", Beta: "gates.TopologyManagerPolicyBetaOptions", policy: "kubelet.topologyManagerPolicy", affinity: "gates.WindowsCPUAndMemoryAffinity"}
	// From 1.28, the policy `none` does not read its options.
	hits: [if managersRun && (got.minor < 28 || (*got.policy | "") != "none")
		for hit in optionFaults {hit}]
}

rules: "cpu-policy-options-without-static": {
	scope:    "kubelet"
	severity: "error"
	summary:  "Only the static CPU policy takes options."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/cpumanager/policy_none.go"
	needs: {options: "kubelet.cpuManagerPolicyOptions | nonEmpty | present", policy: "kubelet.cpuManagerPolicy", os: "os"}
	wants: {
		affinity: "gates.WindowsCPUAndMemoryAffinity"
		cpus:     "changed.names.reservedSystemCPUs"
		system:   "kubelet.systemReserved.cpu | present"
		kube:     "kubelet.kubeReserved.cpu | present"
	}
	let reservation = [if got.cpus == _|_ && got.system == _|_ && got.kube == _|_ {" and `systemReserved: {cpu: 500m}`"}, ""][0]
	hits: [if managersRun && got.policy == "none" {
		at:      "options"
		message: "`cpuManagerPolicyOptions` is set, but `cpuManagerPolicy` is `none`; the kubelet would exit at start"
		help:    "set `cpuManagerPolicy: static`\(reservation), or remove the options"
	}]
}

exclusiveCPUOptions: [
	["distribute-cpus-across-cores", "full-pcpus-only"],
	["distribute-cpus-across-cores", "distribute-cpus-across-numa"],
	["prefer-align-cpus-by-uncorecache", "distribute-cpus-across-cores"],
	["prefer-align-cpus-by-uncorecache", "distribute-cpus-across-numa"],
]

rules: "cpu-policy-options-conflict": {
	scope:    "kubelet"
	severity: "error"
	summary:  "Some CPU manager options exclude each other, or the topology policy `single-numa-node`."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/cpumanager/policy_options.go"
	needs: {options: "kubelet.cpuManagerPolicyOptions | nonEmpty", os: "os"}
	wants: {topology: "kubelet.topologyManagerPolicy", affinity: "gates.WindowsCPUAndMemoryAffinity"}
	let on = [for name, value in got.options if managersRun && value =~ isTrue {name}]
	hits: [
		for pair in exclusiveCPUOptions if list.Contains(on, pair[0]) && list.Contains(on, pair[1]) {
			at: ["options", pair[0]]
			message: "`cpuManagerPolicyOptions` cannot have both `\(pair[0])` and `\(pair[1])`; the kubelet would exit at start"
			help:    "remove one of them"
			related: [{at: ["options", pair[1]], message: "the other option is set here"}]
		},
		if list.Contains(on, "align-by-socket") && (*got.topology | "") == "single-numa-node" {
			at: ["options", "align-by-socket"]
			message: "`cpuManagerPolicyOptions` cannot have `align-by-socket` while `topologyManagerPolicy` is `single-numa-node`; the kubelet would exit at start"
			help:    "remove the option, or use the topology policy `restricted`"
		},
	]
}

// The one policy, besides None, that the OS has.
memoryPolicy: [if got.os == "windows" {"BestEffort"}, "Static"][0]

rules: "memory-manager-policy-unknown": {
	scope:    "kubelet"
	severity: "error"
	summary:  "The memory manager has the policies `None` and `Static`; on Windows, `None` and `BestEffort`."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/memorymanager/memory_manager.go"
	needs: {policy: "changed.texts.memoryManagerPolicy", os: "os"}
	wants: {memoryGate: "gates.MemoryManager", affinity: "gates.WindowsCPUAndMemoryAffinity"}
	hits: [if memoryManagerRuns && got.policy != memoryPolicy {
		at:      "policy"
		message: "`memoryManagerPolicy` cannot be `\(got.policy)`\(*{Static: " on Windows", BestEffort: " on Linux"}[got.policy] | ""); the kubelet would exit at start"
		help:    "use `\(memoryPolicy)` or `None`"
		suggest: {word: got.policy, among: [memoryPolicy, "None"]}
		if got.os == "" && got.policy == "BestEffort" {severity: "warning"}
	}]
}

rules: "reserved-memory-invalid": {
	scope:    "kubelet"
	severity: "error"
	summary:  "`reservedMemory` takes memory and huge pages, above zero, once for each NUMA node."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation_reserved_memory.go"
	needs: {reserved: "kubelet.reservedMemory | nonEmpty | quantity"}
	let limits = [for i, entry in got.reserved if entry.limits != _|_ for name, size in entry.limits {
		index: i, resource: name, amount: size, id: "`\(name)` for NUMA node \(*entry.numaNode.text | "0")"
	}]
	hits: [for i, limit in limits for fault in list.Take([
		if limit.resource !~ "^(memory$|hugepages-)" {what: "`\(limit.resource)`", help: "use `memory`, or huge pages such as `hugepages-2Mi`"},
		if limit.amount.value == 0 {what: "zero \(limit.id)", help: "remove the entry"},
		for earlier in limits[:i] if earlier.id == limit.id {what: "\(limit.id) twice", help: "keep one entry for each NUMA node"},
	], 1) {
		at: ["reserved", limit.index, "limits", limit.resource]
		message: "`reservedMemory` cannot hold \(fault.what); the kubelet would exit at start"
		help:    fault.help
	}]
}

rules: "reserved-memory-unusable": {
	scope:    "kubelet"
	severity: "error"
	summary:  "The memory manager takes neither huge pages, nor a negative NUMA node, nor an amount written with a fraction."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/memorymanager/memory_manager.go"
	needs: {policy: "changed.texts.memoryManagerPolicy", reserved: "kubelet.reservedMemory | nonEmpty | bytes", os: "os"}
	wants: {memoryGate: "gates.MemoryManager", affinity: "gates.WindowsCPUAndMemoryAffinity"}
	hits: [if memoryManagerRuns && got.policy == memoryPolicy for i, entry in got.reserved for fault in [
		if (*entry.numaNode.value | 0) < 0 {place: ["numaNode"], what: "NUMA node \(entry.numaNode.text)", help: "NUMA nodes count from 0"},
		if entry.limits != _|_ for name, size in entry.limits if name =~ "^hugepages-" && size.value != 0 {
			place: ["limits", name], what: "`\(name)`, because `systemReserved` and `kubeReserved` cannot match it", help: "reserve `memory` alone"
		},
		if !(*entry.limits.memory.converts | true) {
			place: ["limits", "memory"], what: "`\(entry.limits.memory.text)`", help: "write a whole number with a unit, such as `1536Mi` in place of `1.5Gi`"
		},
	] {
		at: list.Concat([["reserved", i], fault.place])
		message: "`reservedMemory` cannot hold \(fault.what); the kubelet would exit at start"
		help:    fault.help
	}]
}

rules: "reserved-memory-mismatch": {
	scope:    "kubelet"
	severity: "error"
	summary:  "With a memory policy, `reservedMemory` must add up to both reservations plus the hard eviction threshold for memory."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/memorymanager/memory_manager.go"
	needs: {policy: "changed.texts.memoryManagerPolicy", reserved: "kubelet.reservedMemory | quantity", known: "fileKnown", os: "os"}
	wants: {
		systemMemory:   "kubelet.systemReserved.memory | quantity"
		kubeMemory:     "kubelet.kubeReserved.memory | quantity"
		hard:           "kubelet.evictionHard | threshold"
		ignoreEviction: "flags.experimental-allocatable-ignore-eviction"
		memoryGate:     "gates.MemoryManager"
		affinity:       "gates.WindowsCPUAndMemoryAffinity"
		flag:           "flagged.reservedMemory"
	}
	let nothing = {text: "0", ok: true, value: 0, percent: false}
	let system = *got.systemMemory | nothing
	let kube = *got.kubeMemory | nothing
	let written = *got.hard["memory.available"] | nothing
	let ignored = (*got.ignoreEviction[len(got.ignoreEviction)-1] | "") =~ isTrue
	let eviction = [if ignored || written.text == "0%" || written.text == "100%" {nothing}, written][0]
	let have = list.Sum([for entry in got.reserved {*entry.limits.memory.value | 0}])
	hits: [if memoryManagerRuns && got.policy == memoryPolicy && system.ok && kube.ok && eviction.ok
		let byPercent = eviction.percent && eviction.value != 0
		let want = system.value + kube.value + eviction.value
		let sum = "`systemReserved` (\(system.text)), `kubeReserved` (\(kube.text)) and `memory.available` in `evictionHard` (\(eviction.text))"
		if byPercent || want == 0 || math.Abs(have-want) >= 0.5 {
			at: [if len(got.reserved) > 0 {["reserved", 0, "limits", "memory"]}, "policy"][0]
			if byPercent {
				if have > 0 {severity: "warning"}
				message: "`reservedMemory` must equal the sum of \(sum), and that percentage differs by machine; where they differ, the kubelet would exit at start"
				help:    "write `memory.available` as a quantity, such as `500Mi`, and set `reservedMemory` to the sum"
			}
			if !byPercent && want == 0 {
				message: "the \(got.policy) memory policy needs reserved memory; the kubelet would exit at start"
				help:    "add `systemReserved: {memory: 1Gi}` and `reservedMemory: [{numaNode: 0, limits: {memory: 1Gi}}]`"
			}
			if !byPercent && want != 0 {
				let amounts = [for bytes in [have, want] let whole = math.Round(bytes) {[if mod(whole, 1048576) == 0 && whole != 0 {"\(div(whole, 1048576))Mi"}, "\(whole)"][0]}]
				message: "`reservedMemory` comes to \(amounts[0]), but the \(got.policy) memory policy needs \(amounts[1]), the sum of \(sum); the kubelet would exit at start"
				help: [
					if got.flag != _|_ {"write `0:memory=\(amounts[1])`"}, // the flag wins over the field
					"set `reservedMemory: [{numaNode: 0, limits: {memory: \(amounts[1])}}]`",
				][0]
			}
		}]
}
