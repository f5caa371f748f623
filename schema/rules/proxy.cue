// kube-proxy's validation and start-up. Its feature gates are in gates.cue.
package rules

import (
	"list"
	"strings"
)

let exits = "kube-proxy would exit at start"

// The section whose sync periods count. Windows reads those of iptables.
let section = [if (*got.mode | "") =~ "^(ipvs|nftables)$" {got.mode}, "iptables"][0]

rules: "proxy-mode-unavailable": {
	scope:    "proxy"
	severity: "error"
	summary:  "kube-proxy exits on a mode that its OS, release or feature gates do not offer."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/proxy/apis/config/validation/validation.go"
	needs: {mode: "proxy.mode | nonEmpty", os: "os", minor: "kubernetes.minor", newer: "kubernetes.newer"}
	wants: {nftables: "featureGates.NFTablesProxyMode", ipvs: "featureGates.KubeProxyIPVS"}
	let linux = ["iptables", "ipvs", "nftables"]
	hits: [for hit in list.Take([
		if got.os == "windows" && got.mode != "kernelspace" {
			message: "kube-proxy on Windows has only the `mode` `kernelspace`, not `\(got.mode)`; it would exit at start"
			help:    "write `kernelspace`"
			fix:     "kernelspace"
		},
		if got.os == "linux" && got.mode == "kernelspace" {
			message: "the `mode` `kernelspace` exists only on Windows; on Linux \(exits)"
			help:    "write `iptables`, `ipvs` or `nftables`; kube-proxy on Windows needs a configuration of its own"
		},
		if !list.Contains(linux, got.mode) && got.mode != "kernelspace" {
			if got.newer {severity: "warning"}
			message: "kube-proxy has no `mode` `\(got.mode)`; it would exit at start"
			help: [if got.mode =~ "^(none|disabled?|off)$" {"to run without kube-proxy, skip kubeadm's phase `addon/kube-proxy`"}, "write `iptables`, `ipvs` or `nftables`"][0]
			suggest: {word: got.mode, among: linux}
		},
		if got.mode == "nftables" && got.minor < 29 {
			message: "the `mode` `nftables` exists only from 1.29; before that, \(exits)"
			help:    "write `iptables` or `ipvs`"
		},
		for gate in [
			if got.mode == "nftables" && got.minor < 33 && !(*got.nftables | got.minor >= 31) {"NFTablesProxyMode"},
			if got.mode == "ipvs" && !(*got.ipvs | true) {"KubeProxyIPVS"},
		] {
			message: "the `mode` `\(got.mode)` needs the feature gate `\(gate)`, which is off; \(exits)"
			help:    "add `\(gate): true` to `featureGates`"
		},
	], 1) {hit, at: "mode"}]
}

// A row holds only in its `mode`, if it has one.
let numbers = {
	"clientConnection.burst": {min: 0}
	"conntrack.maxPerCore": {min: 0}
	"conntrack.min": {min: 0}
	"iptables.masqueradeBit": {min: 0, max: 31}
	"nftables.masqueradeBit": {min: 0, max: 31, mode: "nftables"}
	"logging.verbosity": {min: 0, max: 2147483647}
	oomScoreAdj: {min: -1000, max: 1000}
}

rules: "proxy-number-out-of-range": {
	scope:    "proxy"
	severity: "error"
	summary:  "kube-proxy exits on a number outside a setting's range."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/proxy/apis/config/validation/validation.go"
	needs: {changed: "changed"}
	wants: {mode: "proxy.mode"}
	hits: [for name, value in got.changed if numbers[name] != _|_ let row = numbers[name]
		if (*row.mode | section) == section if value < row.min || value > (*row.max | value) {
			at: ["changed", name]
			message: "`\(name)` cannot be \(value); \(exits)"
			help: "write " + [if row.max != _|_ {"a number from \(row.min) to \(row.max)"}, "\(row.min) or more"][0]
		}]
}

rules: "proxy-duration-negative": {
	scope:    "proxy"
	severity: "error"
	summary:  "kube-proxy exits on a negative period or timeout."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/proxy/apis/config/validation/validation.go"
	needs: {changed: "changed", minor: "kubernetes.minor"}
	wants: {mode: "proxy.mode"}
	let checked = "^(configSync|conntrack[.]|\(section)[.]" + [if got.minor < 31 {"|iptables[.]"}, ""][0] + ")"
	hits: [for name, value in got.changed if name =~ "(Period|Timeout)$" && name =~ checked if "\(value)" =~ "^-" {
		at: ["changed", name]
		message: "`\(name)` cannot be negative, as `\(value)` is; \(exits)"
		help:    "write a duration above zero, or remove it"
	}]
}

rules: "proxy-sync-periods-reversed": {
	scope:    "proxy"
	severity: "error"
	summary:  "A mode's `minSyncPeriod` cannot exceed its `syncPeriod`."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/proxy/apis/config/validation/validation.go"
	needs: {minor: "kubernetes.minor"}
	wants: {mode: "proxy.mode"}
	each: {iptables: "proxy.iptables | written | duration", ipvs: "proxy.ipvs | written | duration", nftables: "proxy.nftables | written | duration"}
	hits: [for name, periods in got.each if name == section || name == "iptables" && got.minor < 31
		let least = *periods.minSyncPeriod | {seconds: [if name == "ipvs" {0}, 1][0], text: "\(seconds)s by default"}
		let most = *periods.syncPeriod | {seconds: 30, text: "30s by default"}
		if most.seconds > 0 && least.seconds > most.seconds {
			at: ["each", name, [if periods.minSyncPeriod != _|_ {"minSyncPeriod"}, "syncPeriod"][0]]
			message: "`\(name).minSyncPeriod` (\(least.text)) is longer than `\(name).syncPeriod` (\(most.text)); \(exits)"
			help:    "keep `minSyncPeriod` at or below `syncPeriod`"
		}]
}

rules: "proxy-address-malformed": {
	scope:    "proxy"
	severity: "error"
	summary:  "kube-proxy listens on IP addresses, not on names, and only the health and metrics addresses take a port."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/proxy/apis/config/validation/validation.go"
	each: {
		bindAddress:        "proxy.bindAddress | ip | invalid"
		healthzBindAddress: "proxy.healthzBindAddress | listen | invalid"
		metricsBindAddress: "proxy.metricsBindAddress | listen | invalid"
	}
	let examples = {bindAddress: "0.0.0.0", healthzBindAddress: "0.0.0.0:10256", metricsBindAddress: "0.0.0.0:10249"}
	hits: [for name, address in got.each {
		at: ["each", name]
		message: "`\(name)` cannot be `\(address.text)`; \(exits)"
		help: "write an IP address " + [if name == "bindAddress" {"without a port"}, "and a port from 1 to 65535"][0] + ", such as `\(examples[name])`"
	}]
}

rules: "proxy-ports-collide": {
	scope:    "proxy"
	severity: "warning"
	summary:  "kube-proxy's health and metrics servers need a port each."
	needs: {health: "proxy.healthzBindAddress | listen", metrics: "proxy.metricsBindAddress | listen"}
	hits: [if got.health.ok && got.metrics.ok
		let port = [if got.metrics.port == 0 {10249}, got.metrics.port][0]
		if port == [if got.health.port == 0 {10256}, got.health.port][0]
		if got.health.unspecified || got.metrics.unspecified || got.health.canonical == got.metrics.canonical {
			at:      "metrics"
			message: "`metricsBindAddress` and `healthzBindAddress` both use port \(port); one of the two servers would not start"
			help:    "use 10249 for metrics and 10256 for health"
			related: [{at: "health", message: "the health server's address is set here"}]
		}]
}

rules: "proxy-range-malformed": {
	scope:    "proxy"
	severity: "error"
	summary:  "`nodePortAddresses` and `ipvs.excludeCIDRs` take address ranges; the first also takes a few keywords."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/proxy/apis/config/validation/validation.go"
	needs: {minor: "kubernetes.minor"}
	wants: {mode: "proxy.mode", count: "proxy.nodePortAddresses | count"}
	each: {nodePortAddresses: "proxy.nodePortAddresses | cidr | invalid", "ipvs.excludeCIDRs": "proxy.ipvs.excludeCIDRs | cidr | invalid"}
	let keywords = {primary: 31, localhost: 37, all: 37}
	hits: [for name, entries in got.each if name == "nodePortAddresses" || section == "ipvs" for i, entry in entries
		let from = [if name == "nodePortAddresses" {*keywords[entry.text] | 0}, 0][0]
		for hit in list.Take([
			if from == 0 {
				message: "`\(name)` holds `\(entry.text)`, which is not an address range; \(exits)"
				help:    "write a range with its prefix length, such as `192.0.2.0/24`"
			},
			if got.minor < from {
				message: "`\(name)` takes `\(entry.text)` only from 1.\(from); before that, \(exits)"
				help:    "write the nodes' address range, such as `192.0.2.0/24`"
			},
			if got.minor < 37 && (*got.count | 0) > 1 || list.Contains([for other in list.Take(entries, i) {other.text}], entry.text) {
				message: "`\(name)` cannot hold `\(entry.text)` beside these other entries; \(exits)"
				help:    "list `\(entry.text)` alone, or ranges alone"
			},
		], 1) {hit, at: ["each", name, i]}]
}

rules: "proxy-cluster-range-malformed": {
	scope:    "proxy"
	severity: "error"
	summary:  "`clusterCIDR` is one address range, or one of each family."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/proxy/apis/config/validation/validation.go"
	needs: {text: "changed.clusterCIDR", ranges: "changed.clusterCIDR | split | cidr", minor: "kubernetes.minor", os: "os"}
	wants: {detect: "changed.detectLocalMode"}
	let families = [for entry in got.ranges if entry.ok {entry.family}]

	// From 1.31 it is validated only where it is used, which Windows must ask for.
	let used = got.minor < 31 || (*got.detect | [if got.os == "windows" {""}, "ClusterCIDR"][0]) == "ClusterCIDR"
	hits: [if len(families) < len(got.ranges) || !list.UniqueItems(families) || got.text =~ #"\s"# {
		at: "text"
		if !used {severity: "warning"}
		message: "`clusterCIDR` is `\(got.text)`, which is not one address range or one of each family" + [if used {"; \(exits)"}, ""][0]
		help: "write the pod range, such as `10.244.0.0/16` or `10.244.0.0/16,fd00:10:244::/56`, with no space"
	}]
}

rules: "proxy-cluster-range-not-pods": {
	scope:    "proxy"
	severity: "warning"
	summary:  "kube-proxy tells pod traffic from outside traffic by `clusterCIDR`, so that must be the pod range."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/componentconfigs/kubeproxy.go"
	needs: {text: "changed.clusterCIDR", ranges: "ranges"}
	wants: {detect: "changed.detectLocalMode"}
	hits: [if (*got.detect | "ClusterCIDR") == "ClusterCIDR" {
		let fault = [
			if got.ranges.withinServices != _|_ {"lies in the service range `\(got.ranges.withinServices)`"},
			"does not cover the pod range `\(*got.ranges.missedPods | "")`",
		][0]
		at:      "text"
		message: "`clusterCIDR` is `\(got.text)`, which \(fault); kube-proxy would masquerade pods' traffic to services as if it came from outside"
		help:    "remove it: kubeadm fills in the pod range"
	}]
}

rules: "proxy-local-detection-unusable": {
	scope:    "proxy"
	severity: "error"
	summary:  "`detectLocalMode` must be a known mode, with the setting that it needs."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/proxy/apis/config/validation/validation.go"
	needs: {detect: "changed.detectLocalMode"}
	wants: {settings: "proxy.detectLocal", known: "cluster.config.clusterName | present", pods: "cluster.pods | present", blocks: "cluster.nodeBlocks | present"}
	let modes = ["ClusterCIDR", "NodeCIDR", "BridgeInterface", "InterfaceNamePrefix"]
	let fields = {BridgeInterface: "bridgeInterface", InterfaceNamePrefix: "interfaceNamePrefix"}
	hits: [for hit in [
		if !list.Contains(modes, got.detect) {
			message: "`detectLocalMode` cannot be `\(got.detect)`; \(exits)"
			help:    "choose one of \(strings.Join(modes, ", "))"
			suggest: {word: got.detect, among: modes}
		},
		if fields[got.detect] != _|_ if (*got.settings[fields[got.detect]] | "") == "" {
			message: "`detectLocalMode` is `\(got.detect)`, but `detectLocal.\(fields[got.detect])` is empty; \(exits)"
			help:    "set it to the network plugin's interface"
		},
		if got.detect == "NodeCIDR" && got.known != _|_ && got.pods == _|_ && got.blocks == _|_ {
			severity: "warning"
			message:  "`detectLocalMode` is `NodeCIDR`, but without a pod range no node is given one; kube-proxy would wait for it and never start"
			help:     "set the cluster's pod range, or choose another mode"
		},
	] {hit, at: "detect"}]
}

rules: "proxy-ipvs-scheduler-unknown": {
	scope:    "proxy"
	severity: "error"
	summary:  "An IPVS scheduler must be one of the kernel's; 1.26 takes only ten of them. From 1.27 an unknown one is a warning."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.26.15/pkg/proxy/apis/config/validation/validation.go"
	needs: {scheduler: "proxy.ipvs.scheduler | nonEmpty", mode: "proxy.mode", minor: "kubernetes.minor"}
	let known = ["rr", "wrr", "lc", "wlc", "lblc", "lblcr", "sh", "dh", "sed", "nq", if got.minor > 26 for later in ["mh", "fo", "ovf", "twos"] {later}]
	hits: [if got.mode == "ipvs" && !list.Contains(known, got.scheduler) {
		at: "scheduler"

		// A module of the machine's own may add one, under a short lower-case name.
		if got.minor > 26 && got.scheduler =~ "^[a-z0-9]{1,6}$" {severity: "warning"}
		message: "`ipvs.scheduler` is `\(got.scheduler)`, which is not a known IPVS scheduler; \(exits)"
		help:    "choose one of \(strings.Join(known, ", "))"
	}]
}

rules: "proxy-value-refused": {
	scope:    "proxy"
	severity: "error"
	summary:  "kube-proxy exits on a log format, log option, hidden-metrics version or port range that it does not take."
	upstream: "https://github.com/kubernetes/component-base/blob/v0.34.3/logs/api/v1/options.go"
	needs: {changed: "changed", minor: "kubernetes.minor", newer: "kubernetes.newer"}
	wants: {ports: "changed.portRange | portRange", alpha: "featureGates.LoggingAlphaOptions", beta: "featureGates.LoggingBetaOptions"}
	let format = *got.changed["logging.format"] | "text"
	hits: [for name, value in got.changed for fault in [
		if name == "logging.format" if value != "json" {["cannot be `\(value)`", "write `text` or `json`"]},
		if name == "logging.format" if value == "json" && !(*got.beta | true) {["`json` needs the feature gate `LoggingBetaOptions`, which is off", "turn the gate on"]},
		if name == "logging.vmodule" && format == "json" {["works only with the text format", "remove it, or `logging.format`"]},
		if name == "logging.vmodule" for item in value if (*item.filePattern | "") !~ "^[^=,]+$" {
			["cannot take the `filePattern` `\(*item.filePattern | "")`", "give each entry one pattern, without `=` or `,`"]
		},
		if name =~ "^logging[.]options[.]" && name !~ "splitStream$" && !(*got.alpha | false) {["needs the feature gate `LoggingAlphaOptions`, which is off", "add `LoggingAlphaOptions: true` to `featureGates`"]},
		if name == "showHiddenMetricsForVersion" if !got.newer && value != "1.\(got.minor-1)" {
			["is `\(value)`, not the minor before kube-proxy's own", "write \"1.\(got.minor-1)\", or remove it"]
		},
		if name == "portRange" && got.minor < 31 if !got.ports.ok {["cannot be `\(value)`", "remove it: it has no effect"]},
	] {
		at: ["changed", name]
		message: "`\(name)` \(fault[0]); \(exits)"
		help:    fault[1]
	}]
}

rules: "proxy-dsr-without-gate": {
	scope:    "proxy"
	severity: "error"
	summary:  "Direct server return on Windows needs the gate WinDSR, which is off by default before 1.33."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.32.13/pkg/proxy/winkernel/proxier.go"
	os:       "windows"
	until:    33
	needs: {dsr: "proxy.winkernel.enableDSR", minor: "kubernetes.minor"}
	wants: {gate: "featureGates.WinDSR"}
	hits: [if got.dsr && !(*got.gate | got.minor >= 33) {
		at:      "dsr"
		message: "`winkernel.enableDSR` needs the feature gate `WinDSR`, which is off; \(exits)"
		help:    "add `WinDSR: true` to `featureGates`"
	}]
}

rules: "proxy-overlay-unusable": {
	scope:    "proxy"
	severity: "warning"
	summary:  "On a Windows overlay network, kube-proxy needs the gate WinOverlay and an IP address as `sourceVip`."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.32.13/pkg/proxy/winkernel/proxier.go"
	os:       "windows"
	needs: {vip: "proxy.winkernel.sourceVip | nonEmpty | ip"}
	wants: {gate: "featureGates.WinOverlay"}
	hits: [
		if !got.vip.ok {
			at:      "vip"
			message: "`winkernel.sourceVip` is `\(got.vip.text)`, which is not an IP address; on an overlay network no service would work"
			help:    "write a free address from the node's pod range"
		},
		if !(*got.gate | true) {
			at:      "gate"
			message: "`winkernel.sourceVip` is for an overlay network, but the feature gate `WinOverlay` is off; on such a network \(exits)"
			help:    "leave the gate on"
		},
	]
}

rules: "proxy-setting-without-effect": {
	scope:    "proxy"
	severity: "warning"
	summary:  "kube-proxy reads only the section of its mode and OS."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/proxy/apis/config/v1alpha1/conversion.go"
	needs: {changed: "changed", os: "os", tool: "tool", windows: "mayServeWindows"}
	wants: {mode: "proxy.mode", absent: "absent"}
	let chosen = [if (*got.mode | "") != "" {got.mode}, if got.os == "windows" {"kernelspace"}, "iptables"][0]
	let unread = {
		iptables:    "^(ipvs|nftables)[.]"
		ipvs:        "^nftables[.]|^iptables[.](syncPeriod|minSyncPeriod|localhostNodePorts)"
		nftables:    "^(ipvs|iptables)[.]"
		kernelspace: "^(ipvs|nftables|conntrack)[.]"
	}
	let detector = *got.changed.detectLocalMode | "ClusterCIDR"
	hits: [if got.absent == _|_ && unread[chosen] != _|_ for name, _ in got.changed for fault in [
		if name =~ unread[chosen] {
			let own = strings.Split(name, ".")[0]
			["in the mode `\(chosen)`", [if chosen != "kernelspace" {"set `mode: \(own)`, or remove it"}, "remove it"][0]]
		},
		if name =~ "^(winkernel[.]|windowsRunAsService)" && got.os == "linux" && !got.windows {["on Linux", "remove it"]},
		for field, mode in {bridgeInterface: "BridgeInterface", interfaceNamePrefix: "InterfaceNamePrefix"} if name == "detectLocal.\(field)" && detector != mode {
			["unless `detectLocalMode` is `\(mode)`", "set `detectLocalMode: \(mode)`, or remove it"]
		},
		if name == "hostnameOverride" && got.tool != "standalone" {["under kubeadm, which passes each node's name as a flag", "remove it"]},
	] {
		at: ["changed", name]
		key:     true
		message: "kube-proxy's `\(name)` has no effect \(fault[0])"
		help:    fault[1]
	}]
}

rules: "proxy-kubeconfig-not-mounted": {
	scope:    "proxy"
	severity: "error"
	summary:  "The kube-proxy pod that kubeadm creates has one kubeconfig, at a fixed path."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/phases/addons/proxy/manifests.go"
	needs: {path: "proxy.clientConnection.kubeconfig | nonEmpty", tool: "tool"}
	wants: {absent: "absent"}
	hits: [if got.tool != "standalone" && got.absent == _|_ && got.path != "/var/lib/kube-proxy/kubeconfig.conf" {
		at:      "path"
		message: "`clientConnection.kubeconfig` is `\(got.path)`, which kubeadm's kube-proxy pod does not have; \(exits)"
		help:    "remove it: kubeadm fills in `/var/lib/kube-proxy/kubeconfig.conf`"
	}]
}

rules: "proxy-settings-without-proxy": {
	scope:    "proxy"
	severity: "warning"
	summary:  "kube-proxy's settings do nothing while kubeadm is told not to install it."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/cmd/phases/init/addons.go"
	needs: {changed: "changed", absent: "absent"}
	hits: [for name in list.Take([for name, _ in got.changed {name}], 1) {
		at: ["changed", name]
		key:     true
		message: "kube-proxy's settings, such as `\(name)`, have no effect: by `\(got.absent)`, kubeadm does not install kube-proxy"
		help:    "remove the settings, or let kubeadm install it"
	}]
}

rules: "proxy-port-taken": {
	scope:    "proxy"
	severity: "warning"
	summary:  "A port of kube-proxy is one that the kubelet listens on by default."
	upstream: "https://kubernetes.io/docs/reference/networking/ports-and-protocols/"
	each: {healthzBindAddress: "proxy.healthzBindAddress | written | listen", metricsBindAddress: "proxy.metricsBindAddress | written | listen"}
	hits: [for name, address in got.each if address.ok if address.port == 10250 || address.port == 10248 && (address.loopback || address.unspecified) {
		at: ["each", name]
		message: "`\(name)` has port \(address.port), where the kubelet listens by default; one of the two could not"
		help:    "use 10249 for metrics and 10256 for health"
	}]
}

rules: "proxy-content-type-unknown": {
	scope:    "proxy"
	severity: "error"
	summary:  "kube-proxy can send its requests only in a media type that the API server reads."
	needs: {type: "proxy.clientConnection.contentType | written | nonEmpty"}
	hits: [if got.type !~ #"^application/(json|yaml|cbor|vnd\.kubernetes\.protobuf)\s*(;|$)"# {
		at: "type"

		// The default Accept header ends in */*, so reading may still work.
		severity: "warning"
		message:  "`clientConnection.contentType` is `\(got.type)`, in which kube-proxy could not encode a request"
		help:     "use `application/vnd.kubernetes.protobuf` or `application/json`"
	}]
}

rules: "proxy-localhost-node-ports-unserved": {
	scope:    "proxy"
	severity: "warning"
	until:    36
	summary:  "The modes `ipvs` and `nftables` serve no node port on a loopback address."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/proxy/nftables/proxier.go"
	needs: {ranges: "proxy.nodePortAddresses | nonEmpty", mode: "proxy.mode"}
	hits: [if got.mode =~ "^(ipvs|nftables)$" for i, range in got.ranges if range =~ #"^(127\.|::1/)"# {
		at: ["ranges", i]
		message: "`nodePortAddresses` holds `\(range)`, but the mode `\(got.mode)` serves no node port on a loopback address"
		help:    "use the mode `iptables`, or reach node ports at the node's own address"
	}]
}

rules: "proxy-address-of-one-machine": {
	scope:    "proxy"
	severity: "warning"
	summary:  "Every node's kube-proxy reads the cluster's one configuration, and takes `bindAddress` for its own address."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kube-proxy/app/server.go"
	needs: {address: "changed.bindAddress | ip", tool: "tool"}
	hits: [if got.tool != "standalone" && got.address.ok if !got.address.unspecified && !got.address.loopback {
		at:      "address"
		message: "`bindAddress` is `\(got.address.text)`, so kube-proxy on every node would take that for its node's address"
		help:    "remove it: kube-proxy finds the node's address itself"
	}]
}

rules: "proxy-split-stream-reset": {
	scope:    "proxy"
	severity: "warning"
	summary:  "kube-proxy resets `splitStream` after it reads its file, so only the flag works."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kube-proxy/app/options.go"
	needs: {changed: "changed"}
	hits: [for name, _ in got.changed if name =~ "^logging[.]options[.].*splitStream$" {
		at: ["changed", name]
		message: "`\(name)` has no effect in a file; kube-proxy resets it as it reads its flags"
		help:    "remove it"
	}]
}
