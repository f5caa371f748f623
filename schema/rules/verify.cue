// What `nodecfg verify` finds in a running cluster. A build finds none of these, so it never calls an `ignore` entry
// for one of them unused.
package rules

rules: "drift-version": {
	scope:    "builtin"
	severity: "error"
	summary:  "A kubelet, a server or the uploaded configuration is of another Kubernetes release than the spec."
}

rules: "rollout-unfinished": {
	scope:    "builtin"
	severity: "error"
	summary:  "Some of the cluster has the spec's release and some an older one, or Helm is still at work on a release."
}

rules: "drift-machine": {
	scope:    "builtin"
	severity: "error"
	summary:  "A node's OS, distribution, runtime, address or hardware is not the spec's."
}

rules: "drift-label": {
	scope:    "builtin"
	severity: "error"
	summary:  "A node lacks a label of the spec, has another value, or has a label that somebody added by hand."
}

rules: "drift-taint": {
	scope:    "builtin"
	severity: "error"
	summary:  "A node lacks a taint of the spec, has another value, or has a taint that somebody added by hand."
}

rules: "drift-kubelet": {
	scope:    "builtin"
	severity: "error"
	summary:  "A kubelet runs with another setting than the spec gives it."
}

rules: "drift-static-pod": {
	scope:    "builtin"
	severity: "error"
	summary:  "A static pod is missing, or its image, a flag or a volume is not the spec's."
}

rules: "static-pod-unknown": {
	scope:    "builtin"
	severity: "warning"
	summary:  "A node runs a static pod that the spec does not have."
}

rules: "drift-configmap": {
	scope:    "builtin"
	severity: "error"
	summary:  "The ConfigMap of kubeadm, the kubelet or kube-proxy is missing, or has another setting than the spec."
}

rules: "drift-release": {
	scope:    "builtin"
	severity: "error"
	summary:  "A Helm release is missing or has failed, or its chart or a value is not the spec's."
}

rules: "node-missing": {
	scope:    "builtin"
	severity: "error"
	summary:  "A node that the spec names is not in the cluster."
}

rules: "node-unknown": {
	scope:    "builtin"
	severity: "error"
	summary:  "The cluster has a node that the spec does not name, and that fits no pool."
}

rules: "node-pool-unclear": {
	scope:    "builtin"
	severity: "note"
	summary:  "An unnamed node fits several pools equally well."
}

rules: "live-unchecked": {
	scope:    "builtin"
	severity: "error"
	summary:  "A part of the cluster could not be read, because a right is missing or a node does not answer."
}
