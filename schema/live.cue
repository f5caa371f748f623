// What `nodecfg verify` and `nodecfg import --live` know of a running cluster.
package schema

// The keys of the labels and taints that Kubernetes and common add-ons put on nodes, or take off again.
// Each is a regular expression for the start of a key.
controllerKeys: [
	// The kubelet, kubeadm, the node controller, and a cloud's controller.
	"(beta\\.|failure-domain\\.beta\\.|topology\\.)?kubernetes\\.io/",
	"node\\.kubernetes\\.io/(not-ready|unreachable|unschedulable|network-unavailable|out-of-service|\\w+-pressure)$",
	"node\\.kubernetes\\.io/(instance-type|windows-build|exclude-from-external-load-balancers)$",
	"node\\.cloudprovider\\.kubernetes\\.io/",
	// Kubernetes' own projects: Node Feature Discovery, Cluster API, the autoscalers.
	"([^/]*\\.)?(feature|nfd)\\.node\\.kubernetes\\.io/",
	"([^/]*\\.)?(x-)?k8s\\.io/",
	"(ToBeDeletedBy|DeletionCandidateOf)ClusterAutoscaler$",
	"([^/]*\\.)?karpenter\\.(sh|k8s\\.aws)/",
	// The topology and the start-up taints of CSI drivers.
	"topology\\.[^/]*/",
	"([^/]*\\.)?csi(\\.[^/]*)?/",
	// Network plugins, device operators, and the tools that restart or manage nodes.
	"([^/]*\\.)?(cilium\\.io|projectcalico\\.org|kube-vip\\.io|ovn\\.org|longhorn\\.io)/",
	"nvidia\\.com/(gpu|cuda|mig|gfd|mps|vgpu)[.-]",
	"([^/]*\\.)?(kubevirt\\.io|cattle\\.io|kubeone\\.io|k8s\\.aws|weave\\.works|kured\\.dev)/",
	"aws-node-termination-handler/",
]

// The programs through which a person sets a label, as `managedFields` names them, by the start of the name.
// A label that any other program has set is a controller's.
personalManagers: [
	"kubelet", "kubeadm", "kubectl", "oc$", "k9s", "headlamp", "dashboard", "node-fetch", "Mozilla", "curl",
	"OpenAPI-Generator", "Terraform", "HashiCorp", "pulumi", "before-first-apply", "unknown$",
]

// How each ID of os-release starts its PRETTY_NAME, which is all that a Node tells of its distribution.
osNames: {
	debian:    "Debian GNU/Linux"
	ubuntu:    "Ubuntu"
	rhel:      "Red Hat Enterprise Linux"
	rocky:     "Rocky Linux"
	almalinux: "AlmaLinux"
}

// kubeadm's flags that differ by machine. {host} is the address that the API server announces and {loopback} that of
// its family, both as in a URL.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/phases/etcd/local.go
machineFlags: {
	"kube-apiserver": {
		"advertise-address": "{address}"
		"secure-port":       "{port}"
		"etcd-servers":      "https://{loopback}:2379"
	}
	etcd: {
		"advertise-client-urls":       "https://{host}:2379"
		"initial-advertise-peer-urls": "https://{host}:2380"
		"listen-client-urls":          "https://{loopback}:2379,https://{host}:2379"
		"listen-metrics-urls":         "http://{loopback}:2381"
		"listen-peer-urls":            "https://{host}:2380"
	}
}

// The flags that kubeadm gives only some machines, each with the one value that it gives, or null for any.
occasionalFlags: {
	// With an external CA.
	"kube-controller-manager": {"cluster-signing-cert-file": "", "cluster-signing-key-file": ""}
	etcd: {
		// These follow from when the member joined.
		name:                    null
		"initial-cluster":       null
		"initial-cluster-state": null
		// These follow from etcd's release.
		"experimental-initial-corrupt-check":          "true"
		"experimental-watch-progress-notify-interval": "5s"
		"feature-gates":                               "InitialCorruptCheck=true"
		"watch-progress-notify-interval":              "5s"
	}
}

// The resources that kubeadm gives each server.
serverResources: {
	"kube-apiserver": requests: cpu:          "250m"
	"kube-controller-manager": requests: cpu: "200m"
	"kube-scheduler": requests: cpu:          "100m"
	etcd: requests: {cpu: "100m", memory: "100Mi"}
}
