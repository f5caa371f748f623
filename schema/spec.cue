package schema

import (
	"github.com/nodecfg/nodecfg/schema/published"
	"github.com/nodecfg/nodecfg/schema/upstream"
)

// A cluster spec, as CUE's own tools must see it. Most of that package is generated from the types below.
#Spec: published.#Spec

// A cluster spec, as nodecfg reads it. The comment on each key is its description in the reference and in editors.
// Any key but a required one may be null, and a scalar may stand in quotes.
_#Spec: {
	// The JSON Schema's path, by which an editor finds it in a JSON spec. nodecfg does not read it.
	$schema?: string
	// The version of the spec's format.
	apiVersion!: "nodecfg/v1" @example("nodecfg/v1")
	// Optional, for tools that expect one.
	kind?: "Cluster"
	// Files to lay this spec over, each over the one before: maps merge, lists replace, and null deletes a key.
	extends?: [...string]
	// The cluster's name, and its folder in the output: a lower-case DNS label.
	name!: string @example("prod")
	// The Kubernetes release, with its patch number.
	kubernetes!: string @example("1.34.3")
	#ClusterSettings

	// More clusters, by name. Each is this spec with an overlay: maps merge, lists replace, and null deletes a key.
	environments?: {[string]: #Environment}
}

#Environment: {
	// The name that kubeadm and kind give the cluster. Its default, and the output folder, is the environment's key.
	name?: string
	// This environment's Kubernetes release.
	kubernetes?: string
	#ClusterSettings
}

#ClusterSettings: {
	// What to generate. The default is kubeadm, powershell, kind and helm. powershell, cloud-init and ansible need kubeadm.
	targets?: [..."kubeadm" | "powershell" | "kind" | "helm" | "cloud-init" | "ansible" | "flux" | "argocd"]
	// The API server's shared address, as host or host:port. It is needed with more than one control plane.
	endpoint?: string
	// The cluster's address ranges and DNS domain.
	network?: #Network
	// Feature gates for every component.
	featureGates?: {[string]: bool}
	// Fields of KubeProxyConfiguration.
	kubeProxy?: upstream.#KubeProxyConfiguration
	#NodeSettings

	// Node settings for one operating system. Control planes are Linux nodes.
	os?: #PerOS
	// The control planes: their machines, node settings and components.
	controlPlane?: #ControlPlane
	// Groups of like workers, by name.
	pools?: {[string]: #Pool}
	// Any other kubeadm field, in the shape of v1beta4.
	kubeadm?: #Passthrough
	// The cluster's local twin in kind.
	kindCluster?: #Twin
	// Helm charts, by release name.
	charts?: {[string]: #Chart}
	// The APIs that the cluster gets from outside `charts`, as GROUP/VERSION or GROUP/VERSION/KIND. With this key, even
	// if it is empty, a chart that needs any other API is an error.
	extraAPIs?: [...string]
	// Settings of the `flux` target.
	flux?: #Flux
	// Settings of the `argocd` target.
	argocd?: #ArgoCD
	// CUE files with your own constraints on each node.
	policies?: [...string]
	// Findings to accept. Syntax, type and secret errors cannot be ignored.
	ignore?: [...#Ignore]
}

#NodeSettings: {
	// Fields of KubeletConfiguration. Null restores upstream's default, or removes an eviction signal.
	kubelet?: upstream.#KubeletConfiguration
	// Kubelet flags, without dashes. A list repeats the flag.
	kubeletExtraArgs?: #Arguments
	// The node's labels. The README's kubectl step sets those of node-role.kubernetes.io and
	// node-restriction.kubernetes.io, which a kubelet may not give itself.
	labels?: {[string]: string}
	// Taints to add, as "key=value:Effect" or as a map. "key:Effect-" removes an inherited one.
	taints?: [...string | #Taint]
	// The container runtime's socket. The default is containerd's, for the node's OS.
	criSocket?: string
	// Prepares a Linux machine. Without it, nodecfg leaves the machine's packages and kernel settings alone.
	host?: #Host
	// containerd's configuration. It is written for a machine that has this key or `host`.
	containerd?: #ContainerdSettings
	// What is known of the hardware, for the checks. What is left out raises nothing.
	machine?: #Hardware
	// Files with static pods for a Linux machine.
	staticPods?: [...string]
}

#Arguments: {[string]: string | [...string]}

#Taint: {
	// The taint's key.
	key!: string @example("dedicated")
	// The taint's value.
	value?: string
	// What happens to a pod that does not tolerate the taint.
	effect!: "NoSchedule" | "PreferNoSchedule" | "NoExecute" @example("NoSchedule")
}

#Network: {
	// The pods' address range, or a list of two for dual-stack.
	pods?: string | [...string]
	// The services' address range, or a list of two for dual-stack. kubeadm's default is 10.96.0.0/12.
	services?: string | [...string]
	// The DNS domain of services.
	dnsDomain?: string @default("cluster.local")
}

#PerOS: {
	// Settings for every Linux node, control planes included.
	linux?: #NodeSettings
	// Settings for every Windows node.
	windows?: #WindowsSettings
}

#WindowsSettings: {
	#NodeSettings

	// Parameters of Install-Containerd.ps1, for Windows nodes.
	windows?: #Containerd
}

#Containerd: {
	// The containerd release to install. The default suits the Kubernetes version.
	containerdVersion?: string
	// The crictl release to install. The default suits the Kubernetes version.
	crictlVersion?: string
	// Installs on a machine that has no nested virtualization.
	skipHypervisorSupportCheck?: bool
	// The folder of the CNI plugins.
	cniBinPath?: string
	// The folder of the CNI configuration.
	cniConfigPath?: string
}

#Pool: {
	// The operating system of the pool's nodes.
	os?: "linux" | "windows" @default("linux")
	#WindowsSettings

	// Named machines. Any other machine may join with the pool's own folder.
	nodes?: {[string]: #Node}
}

#Node: {
	// The node's IP address, or a list of two for dual-stack.
	address?: string | [...string]
	#WindowsSettings
}

#ControlPlane: {
	#NodeSettings

	// The control planes, by node name.
	nodes?: {[string]: #Node}
	// An address for the API server that moves between the control planes, held by kube-vip as a static pod.
	virtualIP?: #VirtualIP
	// Settings of kube-apiserver.
	apiServer?: #APIServer
	// Settings of kube-controller-manager.
	controllerManager?: #Component
	// Settings of kube-scheduler.
	scheduler?: #Component
	// Audit logging: becomes the flags, the volumes and the file on every control plane.
	audit?: #Audit
	// Sign-in through an OpenID Connect provider.
	oidc?: #OIDC
	// Files for flags to name. Each is mounted as /etc/kubernetes/nodecfg/files/NAME.
	files?: [...string]
	// kubeadm patches for the static pods, named as kubeadm wants: kube-apiserver+merge.yaml.
	patches?: [...string]
}

#Component: {
	// Flags, without dashes. A list repeats the flag.
	extraArgs?: #Arguments
	// Host paths to mount into the pod.
	extraVolumes?: [...upstream.#V1beta4HostPathMount]
}

#APIServer: {
	// More names and addresses for the serving certificate.
	certSANs?: [...string]
	#Component
}

// @flag names the API server's flag that a key becomes, and @file marks a file that is shipped with it.
#Audit: {
	// The audit policy's file.
	policy!: string @flag(audit-policy-file) @file() @example("audit.yaml")
	// Where the log goes on the control plane; "-" is standard output.
	logPath?: string @flag(audit-log-path) @default("/var/log/kubernetes/audit.log")
	// The days to keep rotated logs for.
	maxAge?: uint32 @flag(audit-log-maxage)
	// The number of rotated logs to keep.
	maxBackup?: uint32 @flag(audit-log-maxbackup)
	// The megabytes at which the log is rotated.
	maxSize?: uint32 @flag(audit-log-maxsize)
}

#OIDC: {
	// The provider's https URL.
	issuerURL!: string @flag(oidc-issuer-url) @example("https://id.example.com")
	// The client that tokens must be issued for.
	clientID!: string @flag(oidc-client-id) @example("kubernetes")
	// A file with the certificate authority that signed the provider's certificate.
	caFile?: string @flag(oidc-ca-file) @file()
	// The claim that holds the user's name.
	usernameClaim?: string @flag(oidc-username-claim)
	// Text to put before each user's name.
	usernamePrefix?: string @flag(oidc-username-prefix)
	// The claim that holds the user's groups.
	groupsClaim?: string @flag(oidc-groups-claim)
	// Text to put before each group's name.
	groupsPrefix?: string @flag(oidc-groups-prefix)
	// The signing algorithms to accept.
	signingAlgs?: [...string] @flag(oidc-signing-algs)
	// Claims that a token must have, with their values.
	requiredClaims?: {[string]: string} @flag(oidc-required-claim)
}

#Passthrough: {
	// Fields of ClusterConfiguration.
	cluster?: upstream.#V1beta4ClusterConfiguration
	// Fields of InitConfiguration.
	init?: upstream.#V1beta4InitConfiguration
	// Fields of JoinConfiguration. Its controlPlane section reaches control planes alone.
	join?: upstream.#V1beta4JoinConfiguration
}

#Ignore: {
	// The rule's id.
	rule!: string @example("RULE")
	// Limits the entry to findings at or below this path, such as pools.numa.
	path?: string
	// Why the finding is acceptable.
	reason!: string @example("WHY")
}
