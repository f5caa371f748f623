package rules

import (
	"list"
	"strings"
)

reservableResources: ["cpu", "memory", "ephemeral-storage", "pid"]

rules: "reservation-invalid": {
	scope:    "kubelet"
	severity: "error"
	summary:  "A reservation names a resource that cannot be reserved, or an amount that is no quantity or is negative."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/server.go"
	wants: {
		systemReserved: "kubelet.systemReserved | nonEmpty | quantity"
		kubeReserved:   "kubelet.kubeReserved | nonEmpty | quantity"
		cpus:           "changed.names.reservedSystemCPUs"
	}
	// With reservedSystemCPUs, the kubelet discards both CPU amounts unread.
	hits: [for field in ["systemReserved", "kubeReserved"] if got[field] != _|_ for resource, amount in got[field]
		let known = list.Contains(reservableResources, resource)
		if !known || (*amount.value | -1) < 0 if resource != "cpu" || got.cpus == _|_ {
			at: [field, resource]
			if !known {
				key:     true
				message: "`\(field)` cannot reserve `\(resource)`; the kubelet would exit at start"
				help:    "use one of `\(strings.Join(reservableResources, "`, `"))`"
				suggest: {word: resource, among: reservableResources}
			}
			if known {
				message: "`\(field)` cannot have `\(amount.text)` for `\(resource)`; the kubelet would exit at start"
				help:    "write a quantity of zero or more, such as `\(*{cpu: "500m", pid: "1000"}[resource] | "1Gi")`"
			}
		}]
}

rules: "size-unit-suspect": {
	scope:    "kubelet"
	severity: "warning"
	summary:  "An amount of memory or disk has the unit `m`, which is a thousandth of a byte, or none at all."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/server.go"
	wants: {
		systemReserved: "kubelet.systemReserved | written"
		kubeReserved:   "kubelet.kubeReserved | written"
		evictionHard:   "kubelet.evictionHard | written"
		evictionSoft:   "kubelet.evictionSoft | written"
	}
	hits: [for field, amounts in got for name, amount in amounts if name =~ "^(memory|ephemeral-storage|(memory|nodefs|imagefs).available)$" && amount =~ "^[1-9][0-9]{0,4}m?$" {
		at: [field, name]
		message: "`\(field)` has `\(amount)` for `\(name)`, which counts \([if amount =~ "m$" {"thousandths of a byte"}, "bytes"][0]) and comes to almost nothing"
		help:    "write `\(strings.TrimSuffix(amount, "m"))Mi` for mebibytes"
	}]
}

rules: "qos-reservation-invalid": {
	scope:    "kubelet"
	severity: "error"
	summary:  "`qosReserved` takes only memory, as a whole percentage."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/container_manager.go"
	needs: {reserved: "kubelet.qosReserved | nonEmpty"}
	hits: [for resource, value in got.reserved if resource != "memory" || value !~ #"^(\+?0*(100|[0-9]{1,2})|-0+)%+$"# {
		at: ["reserved", resource]
		message: "`qosReserved` cannot have `\(resource): \(value)`; the kubelet would exit at start"
		help:    "write `memory` with a whole percentage from `0%` to `100%`"
	}]
}

rules: "reserved-cpus-invalid": {
	scope:    "kubelet"
	severity: "error"
	summary:  "`reservedSystemCPUs` is no list of CPU numbers and ranges."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {cpus: "changed.texts.reservedSystemCPUs | cpuSet | invalid"}
	hits: [{
		at:      "cpus"
		message: "`reservedSystemCPUs` cannot be `\(got.cpus.text)`; the kubelet would exit at start"
		help:    "write CPU numbers and ranges with no spaces, such as \"0-1,8\""
	}]
}

rules: "reserved-cpus-with-cgroup": {
	scope:    "kubelet"
	severity: "error"
	summary:  "`reservedSystemCPUs` cannot be combined with a reserved cgroup."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/validation/validation.go"
	needs: {cpus: "changed.names.reservedSystemCPUs"}
	wants: {systemReservedCgroup: "changed.texts.systemReservedCgroup", kubeReservedCgroup: "changed.texts.kubeReservedCgroup", enforced: "kubelet.enforceNodeAllocatable"}
	hits: [for field, prefix in {systemReservedCgroup: "^system-reserved", kubeReservedCgroup: "^kube-reserved"} if got[field] != _|_ {
		let entries = [for entry in *got.enforced | [] if entry =~ prefix {", and remove `\(entry)` from `enforceNodeAllocatable`"}]
		at:      field
		message: "`\(field)` cannot be combined with `reservedSystemCPUs`; the kubelet would exit at start"
		help:    "remove `\(field)`\(*entries[0] | ""), or reserve an amount such as `systemReserved: {cpu: \"1\"}` in place of `reservedSystemCPUs`"
	}]
}

rules: "reserved-cpu-amount-overridden": {
	scope:    "kubelet"
	severity: "warning"
	summary:  "`reservedSystemCPUs` replaces the CPU amounts of both reservations."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/server.go"
	needs: {cpus: "changed.texts.reservedSystemCPUs | cpuSet"}
	wants: {system: "kubelet.systemReserved.cpu | quantity", kube: "kubelet.kubeReserved.cpu | quantity"}
	let amount = (*got.system.value | 0) + (*got.kube.value | 0)
	hits: [if got.cpus.ok if amount > got.cpus.size+0.0001 {
		at:      "cpus"
		message: "`reservedSystemCPUs` reserves \(got.cpus.size) CPUs, and replaces the larger `cpu` amount of `systemReserved` and `kubeReserved`"
		help:    "list more CPUs, or remove the `cpu` amounts"
	}]
}

rules: "cpu-reservation-beyond-machine": {
	scope:    "kubelet"
	severity: "error"
	os:       "linux"
	summary:  "A CPU amount without `m` counts whole CPUs, and the kubelet exits if it reserves more than the machine has."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/node_container_manager_linux.go"
	each: {systemReserved: "kubelet.systemReserved.cpu | quantity", kubeReserved: "kubelet.kubeReserved.cpu | quantity"}
	wants: {cpus: "changed.names.reservedSystemCPUs"}

	// Linux runs on at most 8192 CPUs.
	hits: [if got.cpus == _|_ for field, amount in got.each if amount.ok if amount.value >= 100 {
		at: ["each", field]
		if amount.value <= 8192 {severity: "warning"}
		message: "`\(field)` has `\(amount.text)` for `cpu`, which counts whole CPUs; on a machine with fewer, the kubelet would exit at start"
		help:    "write thousandths of a CPU with a lower-case `m`, such as `500m`"
	}]
}
