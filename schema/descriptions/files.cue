package descriptions

// Fields as they stand in hand-written files: those that a spec has no place for, and those whose line in the other
// files speaks of a spec. An older kubeadm API's field is described by its namesake in v1beta4.
inFiles: {
	// Fields that mean the same in each type that has them, and that have no line of their own.
	anywhere: {
		allowExperimentalUpgrades: "Allows an upgrade to an alpha, a beta or a release candidate."
		allowRCUpgrades:           "Allows an upgrade to a release candidate."
		certificateRenewal:        "Renews the certificates on the way."
		criSocket:                 "The container runtime's socket. kubeadm looks for one if none is named."
		dryRun:                    "Shows what kubeadm would do, and changes nothing."
		effect:                    "What happens to a pod that does not tolerate the taint."
		etcdUpgrade:               "Upgrades the local etcd too."
		extraArgs:                 "Flags for the component, without dashes. They override kubeadm's own."
		extraVolumes:              "Host paths to mount into the component's pod."
		ignorePreflightErrors:     "Preflight checks that only warn, such as NumCPU."
		imagePullPolicy:           "When kubeadm pulls the images that it needs."
		imagePullSerial:           "Pulls those images one at a time."
		kubernetesVersion:         "The release to upgrade to."
		optional:                  "Lets the source, or its key, be absent."
		patches:                   "Patches for the static pods and the kubelet's configuration on this node."
		printConfig:               "Prints the configuration that the upgrade will use."
		skipPhases:                "Steps of the command to leave out."
		timeAdded:                 "When the taint was put on the node. Kubernetes sets it."
		timeouts:                  "How long kubeadm waits at each step."

		kubeadmConfigPatches:         "Merge patches for the kubeadm documents that kind generates, each with the kind that it is for."
		kubeadmConfigPatchesJSON6902: "JSON patches for the kubeadm documents that kind generates."
	}

	KindCluster: {
		containerdConfigPatches:         "TOML patches for containerd's configuration on every node."
		containerdConfigPatchesJSON6902: "JSON patches for containerd's configuration on every node."
		featureGates:                    "Feature gates for every component."
		name:                            "The cluster's name. kind's flag --name overrides it."
		networking:                      "The cluster's address ranges, IP families and kube-proxy mode."
		nodes:                           "The nodes, each a container. The default is one control plane."
		runtimeConfig:                   "API groups to switch on or off."
	}
	KindNetworking: {
		ipFamily:      "The IP families of the cluster."
		kubeProxyMode: "kube-proxy's mode; none leaves kube-proxy out."
		podSubnet:     "The pods' address ranges, with a comma between two."
		serviceSubnet: "The services' address ranges, with a comma between two."
	}
	KindNode: {
		extraMounts:       "Paths of the host to mount into the node."
		extraPortMappings: "Ports of the node to publish on the host."
		image:             "The node's image, which decides its Kubernetes release."
		labels:            "The node's labels."
		role:              "Whether the node is a control plane or a worker."
	}

	KubeletTaint: {key: "The taint's key.", value: "The taint's value."}
	V1beta4Taint: {key: "The taint's key.", value: "The taint's value."}

	V1beta3APIServer: timeoutForControlPlane: "The wait for the API server to answer."
	V1beta3Discovery: timeout:                "The wait to find and verify the cluster."
	V1beta3LocalEtcd: extraArgs:              "Flags for etcd, without dashes."

	V1beta4APIEndpoint: advertiseAddress: "The address that the API server tells others. The default is that of the default route."
	V1beta4APIServer: certSANs:           "More names and addresses for the serving certificate."
	V1beta4BootstrapToken: token:         "The token, as in abcdef.0123456789abcdef. kubeadm makes one up if none is named."
	V1beta4BootstrapTokenDiscovery: {
		apiServerEndpoint:        "The API server to ask, as host:port."
		caCertHashes:             "Digests of the certificate authority's public key, each as sha256:HEX."
		token:                    "The token that proves the cluster's answer."
		unsafeSkipCAVerification: "Joins without caCertHashes, so that anyone with the token can pose as the cluster."
	}
	V1beta4ClusterConfiguration: {
		apiServer:            "Settings of kube-apiserver."
		clusterName:          "The cluster's name in the kubeconfig files."
		controlPlaneEndpoint: "The API server's shared address, as host or host:port. It is needed with more than one control plane."
		controllerManager:    "Settings of kube-controller-manager."
		kubernetesVersion:    "The control plane's release."
		networking:           "The cluster's address ranges and DNS domain."
		scheduler:            "Settings of kube-scheduler."
	}
	V1beta4ConfigMapKeySelector: {key: "The key to read.", name: "The ConfigMap's name."}
	V1beta4Discovery: {
		bootstrapToken:    "Finds the cluster with a token. It excludes file."
		file:              "Finds the cluster with a kubeconfig file. It excludes bootstrapToken."
		tlsBootstrapToken: "The token with which the kubelet asks for its certificate. The default is bootstrapToken's."
	}
	V1beta4EnvVarSource: {
		configMapKeyRef:  "A key of a ConfigMap."
		fieldRef:         "A field of the pod."
		fileKeyRef:       "A key of a file in one of the pod's volumes."
		resourceFieldRef: "A container's request or limit."
		secretKeyRef:     "A key of a Secret."
	}
	V1beta4FileDiscovery: kubeConfigPath: "The path or https URL of that file."
	V1beta4FileKeySelector: {
		key:        "The key to read."
		path:       "The file's path in the volume."
		volumeName: "The volume that holds the file."
	}
	V1beta4InitConfiguration: {
		bootstrapTokens:  "The first join tokens, with their lifetimes and uses."
		certificateKey:   "The key that encrypts the certificates which --upload-certs stores in the cluster."
		nodeRegistration: "How this machine becomes a node: its name, runtime, taints and kubelet flags."
	}
	V1beta4JoinConfiguration: {
		controlPlane:     "Makes the machine join as a control plane."
		discovery:        "How the machine finds the cluster, and comes to trust it."
		nodeRegistration: "How this machine becomes a node: its name, runtime, taints and kubelet flags."
	}
	V1beta4JoinControlPlane: certificateKey: "The key that decrypts the certificates which kubeadm init uploaded."
	V1beta4Networking: {
		dnsDomain:     "The DNS domain of services."
		podSubnet:     "The pods' address ranges, with a comma between two."
		serviceSubnet: "The services' address ranges, with a comma between two."
	}
	V1beta4NodeRegistrationOptions: {
		kubeletExtraArgs: "Kubelet flags for this node, without dashes. A flag overrides its field."
		name:             "The node's name. The default is the machine's host name."
		taints:           "The node's taints. Without the key a control plane gets kubeadm's own; [] gives none."
	}
	V1beta4ObjectFieldSelector: {apiVersion: "The API version that fieldPath is for.", fieldPath: "The field, such as status.podIP."}
	V1beta4Patches: directory: "The machine's folder of patch files, named as in kube-apiserver+merge.yaml."
	V1beta4ResetConfiguration: {
		certificatesDir: "The folder of certificates to empty."
		cleanupTmpDir:   "Empties /etc/kubernetes/tmp too."
		force:           "Asks for no confirmation."
		unmountFlags:    "Flags for unmounting what lies below /var/lib/kubelet, such as MNT_DETACH."
	}
	V1beta4ResourceFieldSelector: {
		containerName: "The container to read it from."
		divisor:       "The unit to give it in."
		resource:      "The request or limit, such as limits.memory."
	}
	V1beta4SecretKeySelector: {key: "The key to read.", name: "The Secret's name."}
	V1beta4UpgradeApplyConfiguration: forceUpgrade: "Goes on where some requirement is not met, and asks for no confirmation."
	V1beta4UpgradeConfiguration: {
		apply: "Settings of kubeadm upgrade apply."
		diff:  "Settings of kubeadm upgrade diff."
		node:  "Settings of kubeadm upgrade node."
		plan:  "Settings of kubeadm upgrade plan."
	}
	V1beta4UpgradeDiffConfiguration: contextLines: "The unchanged lines to show around each change."
}
