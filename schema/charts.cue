// What nodecfg knows about particular charts, besides the rules. It is read without evaluation.
package schema

// The network plugins that give pods their addresses, each with the names of its charts, images and containers.
networkPlugins: {
	Antrea: ["antrea", "antrea-agent"]
	Calico: ["calico", "calico-node", "tigera-operator", "canal"]
	Cilium: ["cilium", "cilium-agent"]
	flannel: ["flannel", "kube-flannel"]
	"Kube-OVN": ["kube-ovn"]
	"kube-router": ["kube-router"]
	"the AWS VPC CNI": ["aws-vpc-cni", "aws-node"]
	"Weave Net": ["weave-net", "weave-kube"]
}

// Programs that write to the CNI folder, but run beside a network plugin. The pattern is for the names of charts,
// workloads, images and containers.
networkAddOns: "multus|whereabouts|sriov|spiderpool|istio|linkerd|kuma|consul|ovs-cni|cni-plugins"

// The host paths that the rules of rules/release_nodes.cue judge. A pod with none of them costs no evaluation.
nodePaths: #"plugins_registry|pod-resources|device-plugins|\.sock|cni"#
