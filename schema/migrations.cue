package schema

// How a kubeadm file moves from one API version to the next, oldest first. Every field that is not named keeps its
// place and its meaning.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/apis/kubeadm/v1beta3/conversion.go
//
// An entry of `fields` is one that the next version lacks. With `to` it moves there, in the document of the kind
// `into`. It is dropped if it has its default and nowhere to go; with any other value, the file is not converted.
kubeadmMigrations: [
	{
		from: "v1beta2"
		to:   "v1beta3"
		fields: [
			{kind: "ClusterConfiguration", path: "dns.type", default: "CoreDNS"},
			{kind: "ClusterConfiguration", path: "useHyperKubeImage", default: false},
		]
	},
	{
		from: "v1beta3"
		to:   "v1beta4"
		// Each map of flags becomes a list of names and values.
		listsFlags: true
		fields: [
			{kind: "ClusterConfiguration", path: "apiServer.timeoutForControlPlane", default: "4m0s", into: "InitConfiguration", to: "timeouts.controlPlaneComponentHealthCheck"},
			{kind: "JoinConfiguration", path: "discovery.timeout", default: "5m0s", into: "JoinConfiguration", to: "timeouts.discovery"},
		]
	},
]
