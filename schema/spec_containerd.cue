package schema

#ContainerdSettings: {
	// The containerd release. The default suits the Kubernetes release.
	version?: string
}
