package schema

#ContainerdSettings: {
	// The containerd release, such as 2.1.9. The default suits the Kubernetes release.
	version?: string
	// Mirrors and certificates, by the registry's name in an image, such as docker.io. `_default` serves all others.
	registries?: {[string]: #Registry}
	// Runtimes besides the built-in one, by the handler that a RuntimeClass names.
	runtimes?: {[string]: #Runtime}
	// The runtime of a pod that has no RuntimeClass. The default is runc, and on Windows runhcs-wcow-process.
	defaultRuntime?: string
	// Any other setting of config.toml, under containerd's own names. Those of any version of the file will do.
	config?: {[string]: _}
}

#Registry: {
	// What to try first, in order. The registry itself is tried last.
	mirrors?: [...string | #Mirror]
	// The URL to try last, in place of the registry itself.
	server?: string
	#RegistryHost
}

#Mirror: {
	// The mirror's URL.
	url!: string @example("https://mirror.example.com")
	#RegistryHost
}

#RegistryHost: {
	// The URL has the whole path of the API, as for a Harbor project: https://harbor.example.com/v2/PROJECT.
	overridePath?: bool
	// A file beside the spec with the certificate authority to trust. It is shipped to the machine.
	ca?: string
	// A client certificate that the machine has already.
	client?: #ClientCertificate
	// Accepts any certificate.
	skipVerify?: bool
	// What the host is trusted with. A mirror's default is pull and resolve.
	capabilities?: [..."pull" | "resolve" | "push" | "referrers"]
	// How long to wait for a connection, such as 5s. It needs containerd 2.
	dialTimeout?: string
	// HTTP headers to send. Credentials are refused.
	headers?: {[string]: string | [...string]}
}

#ClientCertificate: {
	// The certificate's path on the machine.
	cert!: string @example("/etc/ssl/registry.crt")
	// The key's path on the machine.
	key!: string @example("/etc/ssl/private/registry.key")
}

#Runtime: {
	// The shim. The default is io.containerd.runc.v2, and on Windows io.containerd.runhcs.v1.
	type?: string
	// The shim's own options, such as BinaryName. runc's SystemdCgroup is derived.
	options?: {[string]: _}
}
