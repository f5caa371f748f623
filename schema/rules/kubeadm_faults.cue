// Faults of particular kubeadm releases that a configuration can run into.
package rules

import "strings"

// One row for each fault, under the name of the fact in `exposed` that says a configuration would meet it.
// `fixed` gives, for each affected minor, the first patch release without the fault; Never marks a minor that has none.
// `source` is the number of the pull request in kubernetes/kubernetes that mended it.
let Never = 1000
let Faults = {
	leakedPatch: {
		fixed: {"27": 11, "28": 7, "29": 2}
		source: 123093
		effect: "uploads the first control plane's kubelet patch, so every other node gets this setting too"
		other:  "give each pool its own value for the setting"
	}
	upgradesKubelet: {
		fixed: "30": 1
		source: 124480
		effect: "writes the kubelet's defaults in place of the cluster's configuration on `kubeadm upgrade`"
		other:  "never run `kubeadm upgrade` with this release"
	}
	discoveryTimeout: {
		fixed: "30": 3
		source: 125480
		effect: "ignores `discovery.timeout`, and waits 5 minutes"
		other:  "remove the timeout"
	}
	patchedHealthOnJoin: {
		// Before 1.30.2, the rule kubelet-health-check-moved reports it.
		since: 2
		fixed: "30": 4
		source:   126224
		severity: "error"
		effect:   "checks the kubelet's health where the cluster's configuration says, not where this node's does, so `kubeadm join` would time out"
		other:    "give every node the same value"
	}
	controlPlaneTimeout: {
		fixed: {"30": Never, "31": 13, "32": 9, "33": 5, "34": 1}
		source: 133513
		effect: "ignores v1beta3's `timeoutForControlPlane`, and waits 4 minutes"
		other:  "use v1beta4's `timeouts`, from Kubernetes 1.31"
	}
	nodeSkipPhases: {
		fixed: {"31": 5, "32": 1}
		source: 129452
		effect: "ignores `node.skipPhases` on `kubeadm upgrade node`"
		other:  "pass `--skip-phases`"
	}
	etcdTimeout: {
		fixed: {"31": 6, "32": 2}
		source: 129859
		effect: "ignores `timeouts.etcdAPICall`, and waits 2 minutes"
		other:  "remove the timeout"
	}
	noKubeletFlags: {
		fixed: "35": 1
		source: 136127
		effect: "fails in `kubeadm upgrade` on a node whose kubelet has no flag, as these have none"
		other:  "upgrade such nodes with a later kubeadm"
	}
}

rules: "kubeadm-release-fault": {
	scope:    "document"
	severity: "warning"
	summary:  "This release of kubeadm has a fault that the configuration runs into; an error where a node would not join."
	upstream: "https://github.com/kubernetes/kubernetes/tree/master/CHANGELOG"
	since:    27
	until:    35
	needs: {exposed: "exposed | nonEmpty", minor: "kubernetes.minor", patch: "kubernetes.patch"}
	hits: [for name, fault in Faults if got.exposed[name] != _|_ if fault.fixed["\(got.minor)"] != _|_
		let fixed = fault.fixed["\(got.minor)"]
		if got.patch < fixed && got.patch >= (*fault.since | 0) {
			at: ["exposed", name]
			severity: *fault.severity | "warning"
			message:  "kubeadm 1.\(got.minor)\([if fixed != Never {" before 1.\(got.minor).\(fixed)"}, ""][0]) \(fault.effect)"
			help: strings.Join([if fixed != Never {"use 1.\(got.minor).\(fixed) or later"}, fault.other], ", or ") +
				" (kubernetes/kubernetes#\(fault.source))"
		}]
}

rules: "kubelet-health-check-patched": {
	scope:    "document"
	severity: "error"
	summary:  "`kubeadm init` checks the kubelet's health where the cluster's configuration says, whatever a patch says."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/cmd/phases/init/waitcontrolplane.go"
	since:    30
	needs: {moved: "exposed.patchedHealthOnInit", minor: "kubernetes.minor", patch: "kubernetes.patch"}
	hits: [if got.minor > 30 || got.patch >= 2 {
		at:      "moved"
		message: "this moves the kubelet's health check on the control plane alone, but `kubeadm init` asks at the cluster's port and address, and would time out"
		help:    "set it for the whole cluster, in the top-level `kubelet`, or remove it"
	}]
}
