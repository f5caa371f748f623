package schema

// Upstream fields that the spec has its own key for, each mapped to that key. They are refused, because two sources
// for one setting would disagree sooner or later. An empty key marks a field that nodecfg always sets itself.
rawForms: {
	// Paths within any section that takes node settings.
	node: {
		"kubeletExtraArgs.node-labels":                "labels"
		"kubeletExtraArgs.node-ip":                    "nodes.NAME.address"
		"kubeletExtraArgs.register-with-taints":       "taints"
		"kubeletExtraArgs.hostname-override":          "nodes.NAME"
		"kubeletExtraArgs.container-runtime-endpoint": "criSocket"
		"kubelet.registerWithTaints":                  "taints"
		"kubelet.containerRuntimeEndpoint":            "criSocket"
	}
	cluster: {
		"controlPlane.apiServer.extraArgs.advertise-address":                "controlPlane.nodes.NAME.address"
		"controlPlane.apiServer.extraArgs.service-cluster-ip-range":         "network.services"
		"controlPlane.controllerManager.extraArgs.service-cluster-ip-range": "network.services"
		"controlPlane.controllerManager.extraArgs.cluster-cidr":             "network.pods"
		"kubeadm.cluster.networking":                                        "network"
		"kubeadm.cluster.kubernetesVersion":                                 "kubernetes"
		"kubeadm.cluster.controlPlaneEndpoint":                              "endpoint"
		"kubeadm.cluster.clusterName":                                       "name"
		"kubeadm.cluster.apiServer.certSANs":                                "controlPlane.apiServer.certSANs"
		"kubeadm.cluster.apiServer.extraArgs":                               "controlPlane.apiServer.extraArgs"
		"kubeadm.cluster.apiServer.extraVolumes":                            "controlPlane.apiServer.extraVolumes"
		"kubeadm.cluster.controllerManager.extraArgs":                       "controlPlane.controllerManager.extraArgs"
		"kubeadm.cluster.controllerManager.extraVolumes":                    "controlPlane.controllerManager.extraVolumes"
		"kubeadm.cluster.scheduler.extraArgs":                               "controlPlane.scheduler.extraArgs"
		"kubeadm.cluster.scheduler.extraVolumes":                            "controlPlane.scheduler.extraVolumes"
		"kubeadm.init.localAPIEndpoint.advertiseAddress":                    "controlPlane.nodes.NAME.address"
		"kubeadm.init.nodeRegistration.name":                                "controlPlane.nodes.NAME"
		"kubeadm.init.nodeRegistration.criSocket":                           "criSocket"
		"kubeadm.init.nodeRegistration.taints":                              "taints"
		"kubeadm.init.nodeRegistration.kubeletExtraArgs":                    "kubeletExtraArgs"
		"kubeadm.init.patches":                                              "controlPlane.patches"
		"kubeadm.join.controlPlane.localAPIEndpoint.advertiseAddress":       "controlPlane.nodes.NAME.address"
		"kubeadm.join.nodeRegistration.name":                                "pools.POOL.nodes.NAME"
		"kubeadm.join.nodeRegistration.criSocket":                           "criSocket"
		"kubeadm.join.nodeRegistration.taints":                              "taints"
		"kubeadm.join.nodeRegistration.kubeletExtraArgs":                    "kubeletExtraArgs"
		"kubeadm.join.patches":                                              "controlPlane.patches"
		"kubeadm.join.discovery.file":                                       ""
		"kubeadm.join.discovery.bootstrapToken":                             ""
	}
}

// More of upstream's names, for the help on an unknown key.
otherNames: {
	podSubnet:     "network.pods"
	serviceSubnet: "network.services"
}

// Keys that people expect in a definition but that were left out on purpose, each with the help to show.
absentKeys: {
	"#Node": os: "a node has its pool's OS: move it to a pool that has this `os`"
	"#ControlPlane": {
		os:   "remove it: control planes run on Linux"
		port: "the API server's port is part of `endpoint`, and the kubelet's is `kubelet.port`"
	}
	"#Spec": {
		address: "a machine's is `pools.POOL.nodes.NAME.address` or `controlPlane.nodes.NAME.address`, and the cluster's is `endpoint`"
		nodes:   "workers go under `pools.POOL.nodes`, and control planes under `controlPlane.nodes`"
		version: "the release of Kubernetes is `kubernetes`, and containerd's is `containerd.version`"
	}
	"#KubeletConfiguration": {
		nodeLabels: "labels are the kubelet's flag `node-labels`, which a spec has as `labels`"
		nodeIP:     "that is the kubelet's flag `node-ip`, which a spec has as a node's `address`"
	}
	"#V1beta4APIServer": timeoutForControlPlane: "v1beta4 has it as `timeouts.controlPlaneComponentHealthCheck`, in the init or join configuration"
	"#V1beta4Discovery": timeout:                "v1beta4 has it as `timeouts.discovery`"
	"#Twin": nodes:                              "the twin's nodes follow the pools: set `workers` and `controlPlanes`"
	"#NodeSettings": windows:                    "it sets up Windows nodes: move it under `os.windows`"
}
