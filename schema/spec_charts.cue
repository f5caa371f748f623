package schema

#Chart: {
	// The chart's folder or .tgz file, or with `repository` its name there. With it, each release is rendered and checked.
	chart?: string
	// Where `nodecfg vendor` fetches the chart: an http, https or oci URL.
	repository?: string @example("https://charts.example.com")
	// The chart's exact version. It is needed with `repository`; a chart in a folder must have it.
	version?: string
	// The namespace to install into.
	namespace?: string
	// The release's name. The default is the chart's key.
	release?: string
	// The keys of the charts to install before this one.
	after?: [...string]
	// A CUE file with your own constraints on the values, at its top level or under `values`.
	schema?: string
	// Files of Helm values. Each is laid over the one before, and `values` over them all.
	valuesFiles?: [...string]
	// Helm values, passed on as written. A null removes a default of the chart.
	values?: {[string]: _}
	// Shaped like `values`, but each leaf names a fact of the cluster, such as network.pods.
	valuesFromCluster?: {[string]: _}
	// One release for each listed OS that has nodes.
	os?: #ChartPerOS
}

#ChartPerOS: {
	// The release for Linux nodes.
	linux?: #ChartVariant
	// The release for Windows nodes.
	windows?: #ChartVariant
}

#ChartVariant: {
	// The release's name. The default is the chart's key, a dash and the OS.
	release?: string
	// Files of values to lay over the chart's own entry.
	valuesFiles?: [...string]
	// Values to lay over those.
	values?: {[string]: _}
	// Values that are facts of the cluster, for this release alone.
	valuesFromCluster?: {[string]: _}
}

#Flux: {
	// The namespace of the generated objects.
	namespace?: string @default("flux-system")
	// How often Flux reconciles each release.
	interval?: string @default("10m")
	// The Secret with the credentials of each private chart repository, by the repository's URL.
	secrets?: {[string]: string}
	// For a chart in a folder: the GitRepository, in that namespace, that holds it.
	gitRepository?: string @default("flux-system")
	// For a chart in a folder: the spec's folder in that repository. The default is where it lies in the work tree.
	path?: string
}

#ArgoCD: {
	// The namespace of the Applications.
	namespace?: string @default("argocd")
	// Their project.
	project?: string @default("default")
	// The cluster to install into, as Argo CD knows it.
	server?: string @default("https://kubernetes.default.svc")
	// For a chart in a folder: the URL of the git repository that holds it.
	repoURL?: string
	// For a chart in a folder: the branch, tag or commit.
	revision?: string @default("HEAD")
	// For a chart in a folder: the spec's folder in that repository. The default is where it lies in the work tree.
	path?: string
}
