// The base names this policy, so every cluster inherits it. With --policy in CI, no spec could drop it.

node: kubelet: {
	// Each node has a /24 for its pods.
	maxPods: <=200
	// The read-only port has no authentication.
	readOnlyPort: 0
}

if node.role == "worker" {
	// Every worker has a team that answers for it.
	node: labels: "example.com/owner"!: string
}
