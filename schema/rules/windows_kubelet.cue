package rules

import (
	"list"
	"strings"
)

rules: "windows-cgroup-setting": {
	scope:    "kubelet"
	severity: "error"
	os:       "windows"
	summary:  "Windows has no cgroups: up to 1.30 the kubelet exits on `cgroupsPerQOS` or any `enforceNodeAllocatable`, their defaults included."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.30.14/pkg/kubelet/apis/config/validation/validation_windows.go"
	needs: {minor: "kubernetes.minor", tool: "tool", fromSpec: "fromSpec"}
	wants: {
		cgroupsPerQOS:          "kubelet.cgroupsPerQOS"
		enforceNodeAllocatable: "kubelet.enforceNodeAllocatable"
		qosWritten:             "kubelet.cgroupsPerQOS | written | present"
		enforceWritten:         "kubelet.enforceNodeAllocatable | written | present"
	}
	let enforced = *got.enforceNodeAllocatable | []
	let qos = *got.cgroupsPerQOS | false
	let faults = [
		if qos {field: "cgroupsPerQOS", text: "true", written: got.qosWritten != _|_},
		if len(enforced) > 0 && (got.minor < 31 || qos && enforced != ["none"]) {
			field: "enforceNodeAllocatable", text: "[\(strings.Join(enforced, ", "))]", written: got.enforceWritten != _|_
		},
	]
	let defaults = [for fault in faults if !fault.written {"`\(fault.field)` defaults to `\(fault.text)`"}]
	let fix = "set `cgroupsPerQOS: false` and `enforceNodeAllocatable: []` for Windows nodes"
	hits: [
		for fault in faults if fault.written {
			at:      fault.field
			message: "`\(fault.field)` is `\(fault.text)`, which Windows does not support; the kubelet exits at start up to 1.30, and ignores it from 1.31"
			help:    fix
			if got.minor >= 31 {severity: "warning"}
		},
		if len(defaults) > 0 && got.minor < 31 {
			at:      "cgroupsPerQOS"
			message: "\(strings.Join(defaults, " and ")), which Windows does not support; up to 1.30 the kubelet would exit at start"
			help:    fix

			// The service that starts the kubelet may pass both as flags, as PrepareNode.ps1's does.
			if got.tool == "kubeadm" && !got.fromSpec {severity: "warning"}
		},
	]
}

rules: "windows-setting-refused": {
	scope:    "kubelet"
	severity: "error"
	os:       "windows"
	summary:  "The Windows kubelet exits on some settings that only Linux has."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/kubelet/apis/config/validation/validation_windows.go"
	needs: {names: "changed.names"}
	hits: [for name in ["singleProcessOOMKill", "userNamespaces", "defaultPodSysctls"] if got.names[name] != _|_ if got.names[name] || name != "defaultPodSysctls" {
		at: ["names", name]
		message: "`\(name)` is not supported on Windows; the kubelet would exit at start"
		help:    "set it for Linux nodes only"
	}]
}

rules: "windows-limited-swap": {
	scope:    "kubelet"
	severity: "error"
	os:       "windows"
	since:    30
	summary:  "`LimitedSwap` needs cgroup v2, which Windows lacks."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/server.go"
	needs: {behavior: "kubelet.memorySwap.swapBehavior | nonEmpty", gate: "gates.NodeSwap"}
	hits: [if got.gate && got.behavior == "LimitedSwap" {
		at:      "behavior"
		message: "`memorySwap.swapBehavior` cannot be `LimitedSwap` on Windows; the kubelet would exit at start"
		help:    "set it for Linux nodes only"
	}]
}

rules: "windows-reserved-cpus": {
	scope:    "kubelet"
	severity: "error"
	os:       "windows"
	summary:  "Without the gate WindowsCPUAndMemoryAffinity, the Windows kubelet knows no CPU by number."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubelet/app/server.go"
	needs: {cpus: "changed.texts.reservedSystemCPUs", minor: "kubernetes.minor"}
	wants: {affinity: "gates.WindowsCPUAndMemoryAffinity"}
	hits: [if !(*got.affinity | got.minor >= 32) {
		at:      "cpus"
		message: "`reservedSystemCPUs` cannot be `\(got.cpus)` on Windows, where the kubelet knows no CPU by number; it would exit at start"
		help:    "reserve an amount such as `systemReserved: {cpu: \"1\"}` in place of `reservedSystemCPUs`; from 1.32 the gate `WindowsCPUAndMemoryAffinity` allows CPU numbers"
	}]
}

// The settings that Windows honours only behind a gate, with the gate's first minor.
windowsGatedSettings: {
	let affinity = {gate: "WindowsCPUAndMemoryAffinity", since: 32}
	let shutdown = {gate: "WindowsGracefulNodeShutdown", since: 32}
	cpuManagerPolicy:                 affinity
	memoryManagerPolicy:              affinity
	topologyManagerPolicy:            affinity
	shutdownGracePeriod:              shutdown
	shutdownGracePeriodByPodPriority: shutdown
}

rules: "windows-setting-needs-gate": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "runs"
	os:       "windows"
	summary:  "Windows ignores the CPU, memory and topology policies and graceful shutdown, unless a gate of 1.32 or later is on."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/container_manager_windows.go"
	needs: {names: "changed.names", minor: "kubernetes.minor"}
	wants: {WindowsCPUAndMemoryAffinity: "gates.WindowsCPUAndMemoryAffinity", WindowsGracefulNodeShutdown: "gates.WindowsGracefulNodeShutdown"}
	hits: [for name, row in windowsGatedSettings if got.names[name] != _|_ if !(*got[row.gate] | got.minor >= row.since) {
		at: ["names", name]
		message: "`\(name)` does nothing on Windows without the feature gate `\(row.gate)`, which exists from 1.\(row.since)"
		help:    "set it for Linux nodes only\([if got.minor >= row.since {", or set `featureGates: {\(row.gate): true}`"}, ""][0])"
	}]
}

// Left out: what describes a Linux host and asks nothing of the node, such as cgroupDriver and failSwapOn.
windowsIdleSettings: [
	"allowedUnsafeSysctls", "cgroupRoot", "cpuCFSQuota", "cpuCFSQuotaPeriod", "kernelMemcgNotification", "kubeReservedCgroup", "kubeletCgroups",
	"maxOpenFiles", "memoryReservationPolicy", "memoryThrottlingFactor", "oomScoreAdj", "podPidsLimit", "protectKernelDefaults",
	"qosReserved", "seccompDefault", "systemCgroups", "systemReservedCgroup",
]

rules: "windows-setting-ignored": {
	scope:    "kubelet"
	severity: "warning"
	os:       "windows"
	summary:  "The Windows kubelet accepts a setting that only Linux acts on."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/container_manager_windows.go"
	needs: {names: "changed.names"}
	wants: {systemReserved: "kubelet.systemReserved.pid", kubeReserved: "kubelet.kubeReserved.pid"}
	hits: [
		for name, set in got.names if set && list.Contains(windowsIdleSettings, name) {
			at: ["names", name]
			message: "`\(name)` does nothing on Windows"
			help:    "set it for Linux nodes only"
		},
		for field in ["systemReserved", "kubeReserved"] if got[field] != _|_ {
			at:      field
			message: "`pid` in `\(field)` does nothing on Windows"
			help:    "set it for Linux nodes only"
		},
	]
}

rules: "windows-eviction-signal-unobserved": {
	scope:    "kubelet"
	severity: "warning"
	os:       "windows"
	summary:  "Windows reports neither inodes nor process IDs, so a threshold on them never fires."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/eviction/defaults_windows.go"
	wants: {evictionHard: "kubelet.evictionHard | written", evictionSoft: "kubelet.evictionSoft | written"}
	hits: [for field, thresholds in got for signal, value in thresholds if signal =~ #"^((node|image)fs\.inodesFree|pid\.available)$"# && value != "0%" && value != "100%" {
		at: [field, signal]
		key:     true
		message: "Windows does not report `\(signal)`, so that threshold in `\(field)` never fires"
		help:    "set it for Linux nodes only"
	}]
}

rules: "windows-resolv-conf-missing": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "runs"
	os:       "windows"
	summary:  "A `resolvConf` that names a Linux file keeps every pod on a Windows node from starting."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/network/dns/dns_windows.go"
	needs: {file: "kubelet.resolvConf | nonEmpty"}
	wants: {written: "kubelet.resolvConf | written | present"}
	hits: [if got.file =~ "^/(etc|run|var/run)/(.*/)?[^/]*resolv[^/]*$" && got.file !~ "^/etc/kubernetes/" {
		at:      "file"
		message: "`resolvConf` \([if got.written != _|_ {"is"}, "defaults to"][0]) `\(got.file)`, which Windows does not have; no pod sandbox could be created"
		help:    "set `resolvConf: \"\"` for Windows nodes"

		// The service that starts the kubelet usually passes an empty flag.
		if got.written == _|_ {severity: "warning"}
	}]
}

rules: "windows-path-without-drive": {
	scope:    "kubelet"
	severity: "error"
	os:       "windows"
	until:    29
	summary:  "Up to 1.29, the Windows kubelet takes a path with no drive letter as relative to its config file."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.29.15/pkg/kubelet/kubeletconfig/configfiles/configfiles.go"
	needs: {texts: "changed.texts"}
	wants: {flagged: "flagged"}
	// Whether the kubelet exits if the file is missing.
	let fields = {"authentication.x509.clientCAFile": true, tlsCertFile: true, tlsPrivateKeyFile: true, staticPodPath: false}
	hits: [for field, fatal in fields if (*got.texts[field] | "") =~ #"^[/\\]([^/\\]|$)"# && got.flagged[field] == _|_ {
		at: ["texts", field]
		message: "`\(field)` is `\(got.texts[field])`, with no drive; before 1.30 the Windows kubelet looks for it below its config file's folder\([if fatal {", and would exit at start"}, ""][0])"
		help:    "write `C:\(got.texts[field])`"
		if !fatal {severity: "warning"}
	}]
}

rules: "windows-default-runtime-endpoint": {
	scope:    "kubelet"
	severity: "error"
	os:       "windows"
	summary:  "The default `containerRuntimeEndpoint` is a Unix socket even on Windows, so a file that spells it out cannot work there."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/apis/config/v1beta1/defaults.go"
	needs: {endpoint: "kubelet.containerRuntimeEndpoint | written", usual: "defaults.containerRuntimeEndpoint", tool: "tool"}
	hits: [if got.tool == "standalone" && got.endpoint == got.usual {
		at:      "endpoint"
		message: "`containerRuntimeEndpoint` cannot be `\(got.endpoint)` on Windows; the kubelet would exit at start"
		help:    "write `npipe:////./pipe/containerd-containerd`, or the like for another runtime"
	}]
}
