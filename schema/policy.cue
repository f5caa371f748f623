package schema

import "github.com/nodecfg/nodecfg/schema/upstream"

// What a user's policy sees as `node`. This view is a contract: it may gain fields, and loses none.
#PolicyNode: {
	// The cluster's folder: `name`, or an environment's key.
	cluster: string
	// The release, without a leading v: 1.34.3.
	kubernetes: string
	os:         "linux" | "windows"
	role:       "control-plane" | "worker"
	// The pool's name; control-plane for a control plane.
	pool: string
	// What the kubelet runs, with defaults and with its flags folded in.
	kubelet: upstream.#KubeletConfiguration
	// The kubelet's flags, without those for the node's name, address, labels and taints. A repeated flag is a list.
	flags: #Arguments
	labels: {[string]: string}
	taints: [...#Taint]
	// The spec's `machine`, and its `host` and `containerd` with what is derived. Each is absent if the node has none.
	machine?:    #Hardware
	host?:       #ResolvedHost
	containerd?: #ContainerdSettings
	// The file names of the node's static pods, besides kubeadm's own.
	staticPods: [...string]
}
