package schema

import "github.com/nodecfg/nodecfg/schema/upstream"

// One distinct machine of a spec: its hardware and host, with the kubelet and the static pods that run on it.
#HostView: {
	#ReplayView
	role: "control-plane" | "worker"
	// The spec's `host` with what is derived from it, and its `machine`.
	host?:    #ResolvedHost
	machine?: #Hardware
	// The cgroup version: that of `machine`, or else the distribution's.
	cgroups?: "v1" | "v2"
	// What `doctor` found on a real machine. `machine` is then measured too, and `host` is absent.
	found?: #MachineFacts
	// As in #KubeletView.
	kubelet: upstream.#KubeletConfiguration
	// kube-proxy's mode, if kubeadm installs it.
	proxyMode?: string
	// The preflight checks that kubeadm skips, in lower case.
	skipped: [...string]
	// The sysctls that the spec sets to other than what Kubernetes needs.
	overriddenSysctls?: {[string]: {value: string, needed: string, reason: string}}
	// The kubelet's settings that name a path in the machine's folder at which nothing is shipped.
	unshipped?: [...{setting: string, path: string}]

	// Each static pod's file. `pod` is its first document, and `count` the number of them.
	// `overLimit` is a resource of which a container requests more than its limit.
	staticPods?: [...{file: string, count: int, pod?: _, overLimit?: string}]
	// What listens on the machine's ports, if it has static pods: first the components, and then those pods.
	listeners?: [...#Listener]
}

#Listener: {
	owner:    string
	port:     int
	protocol: string
	// Empty for every address.
	address: string
	// Set for a static pod of the spec.
	ofSpec: bool
}

// A spec's controlPlane.virtualIP.
#VirtualIPFacts: {
	#VirtualIP

	// The node that has this address too, and the range of pods or services that holds it.
	owner?: string
	range?: string
	// The endpoint without its port.
	endpointHost?: string
	// The API server's port, and whether another static pod could pass a different port on to it.
	port:      int
	otherPods: bool
}
