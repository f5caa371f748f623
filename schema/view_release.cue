package schema

// What a rule of the release scope sees: the objects that one release renders, beside the cluster. A hit on something
// rendered is moved to the value of the spec that causes it; see `mend` in rules/rule.cue. A list that would be empty
// is absent.
#ReleaseView: {
	#View

	// The chart's key in the spec.
	key: string
	// Whether the kubeadm or the kind target sets the cluster up.
	setUp:   bool
	cluster: #ChartCluster

	// The data of all ConfigMaps, with "_" for each dot in a key. The value of a key that ends in .json is parsed.
	data: [string]: _
	// The custom resources, by kind.
	resources?: [string]: [...{title: string, group: string, spec: _}]
	// Each container, under the names of its image, of itself and, for the first, of its workload.
	// `args` starts with the command. A variable that has a valueFrom is true.
	programs: [string]: {title: string, args: [...string], env: [string]: string | bool, envFrom: bool}
	// Each address, CIDR or FIRST-LAST in those three, without spaces.
	ranges: [string]: #Range
	// The values of KUBERNETES_SERVICE_HOST and KUBERNETES_SERVICE_PORT.
	apiServers?: [...{host: string, port: string}]

	// One object of each API version that the cluster does not serve by then. Its API is one of Kubernetes' own that is
	// `absent` from this release or switched `off`; or its CRD is in the release's `own` templates, or in a `later`
	// release; or no release has it, which is `unlisted` if the spec has `extraAPIs`, and else `unknown`.
	unserved?: [...{title: string, api: string, state: string, provider?: string, instead?: string}]
	// Set for a network plugin. `rival` is an earlier one on the same nodes, unless Multus is installed too.
	plugin?: {name: string, known: bool, multus?: bool, rival?: {release: string, name: string, known: bool}}

	// The pods that use one of nodePaths in charts.cue, with the kinds of machine that they reach.
	mounting?: [...{
		title:  string
		daemon: bool
		os:     string
		mounts: [...{#HostPath, target: string, type: string}]
		// `certain` is false if the pod selects by a label that the spec does not know. `ownRuntime` says whether the spec
		// configures containerd; if not, the CNI folders are only the usual ones.
		hosts: [...{pool: string, certain: bool, rootDir?: #HostPath, socket?: #HostPath, cniConfig?: #HostPath, cniBinaries?: [...#HostPath], ownRuntime?: bool}]
	}]
	// A port that a program of the machine has too, perhaps on the loopback address alone, or else a pod of a release.
	portClashes?: [...{#Affected, port: int, protocol: string, hostNetwork: bool, program?: string, local?: bool, pod?: string, release?: string}]
	// A RuntimeClass whose handler is missing. Without a pod that uses it, there is no `title`, and it is missing everywhere.
	unhandled?: [...{#Affected, class: string, handler: string, handlers: [...string]}]
	// `room` is what the machine has for pods, and `taken` what earlier DaemonSets request of that.
	tooLarge?: [...{#Affected, resource: string, declared: _, wants: string, room: string, taken: string}]
}

// A workload, and the pools on which it has a fault. It is `sure` to get there: it is a DaemonSet, or has no other nodes.
#Affected: {title?: string, pools?: string, sure?: bool}

// `path` has one spelling for each place, and on Windows no drive C:.
#HostPath: {path: string, written: string}

// Each of the four relations gives the cluster's range for which it holds.
#Range: {
	single:            bool
	ipv6:              bool
	holdsPods?:        string
	withinPods?:       string
	overlapsPods?:     string
	overlapsServices?: string
	// The lowest address of a named node in it. `early` means that it shares the first half of its bits with the start.
	node?: {name: string, address: string, early: bool}
}

// Without the kubeadm or the kind target, only what the spec writes is known. A flag that would be false is absent.
#ChartCluster: {
	pods?: [...string]
	podsV4?: string
	podsV6?: string
	// The cluster has no pod range; nodes get no podCIDR; kube-proxy is not installed; kind installs its own network.
	noPodRange?:   bool
	noNodeRanges?: bool
	noProxy?:      bool
	kindnet?:      bool
	proxy?: {mode?: string, strictARP: bool}
	// `serverPort` is that of each API server, and `names` are those that their certificates are known to have.
	endpoint?: {host: string, port: int, serverPort: int, isIP: bool, names: [...string]}
	// The pools whose kubelets sign their own serving certificates. It is worked out only for metrics-server.
	selfSigned?: string
}
