package schema

// What a rule of the workload scope sees: one pod template of a rendered chart. The rule's `os` is the one that the
// pod is meant for. A hit points at a field of the pod, and its `fix` is the JSON that this field needs: nodecfg then
// looks for the chart value that brings that about, and moves the finding to the spec.
#WorkloadView: {
	#View

	// The object as a message names it, such as "DaemonSet `agent`".
	title: string
	kind:  string
	// The pod's spec.os.name.
	podOS?: string
	// These three are there even if the pod leaves them out.
	nodeSelector: [string]: string
	tolerations: [...{[string]: _}]
	hostNetwork: bool
	// Whether the pod mounts a service account token.
	token: bool
	// A list of every value that the pod or a container gives to a field of securityContext or windowsOptions, or to
	// hostPID, hostIPC, hostUsers, shareProcessNamespace or mountPropagation, by the field's name.
	set: [string]: _
	// Init containers too, each with the pod's settings filled in.
	containers?: [...{
		program?:       string
		runAsUser?:     int
		runAsNonRoot?:  bool
		runAsUserName?: string
		hostProcess:    bool
	}]
	hostPaths?: [...{path: string, type?: string}]

	// The pools of the pod's own OS that its selectors match, in words. Absent if there are none.
	lands?: string

	// At most one of the following fields is present.
	// The pod can be scheduled on machines of the other OS, perhaps by tolerating a taint, and declares no OS itself.
	stray?: {pools: string, os: string, despite?: string, affinity: bool}
	// The pod can be scheduled on machines of the other OS, although it declares its own OS.
	rejected?: {pools: string, os: string, despite?: string, by: "field" | "label" | "hostProcess" | "program"}
	// Taints keep the pod off every machine that it selects. workers says whether the spec has a worker pool.
	blocked?: {pools: string, workers: bool, taints: [...{text: string, key: string, value: string, effect: string}]}
	// The selectors match no machine. hasOS says whether any pool runs the pod's OS.
	unmatched?: {hasOS: bool, affinity: bool}
	// The labels that the pod requires and the spec does not know, each with the known one that it may misspell, or "".
	unknownLabels?: [string]: string
}

// What a rule of the values scope sees: one release. `os` is empty unless the release stands under `os`.
#ValuesView: {
	#View

	// The scalars that are meant for one OS, keyed by their key without any prefix up to a slash. Present only for
	// a release without `chart`; a release that is rendered is judged by its pods.
	settings?: [string]: [...{
		path:  string
		value: _
		os:    string
		// Whether the value stands at the top or under a key that names the OS, and not under some component's key.
		direct: bool
	}]
	// Has one entry, for the rules about a particular chart. Its key is the name in Chart.yaml or, for a release
	// without `chart`, the release's key in the spec.
	chart: [string]: {
		// The spec's values, and the path at which to add more.
		values: _
		under:  string
		// With `chart`: its version, and the values over its defaults.
		version?: string
		merged?:  _
	}
}
