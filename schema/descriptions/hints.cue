package descriptions

// What an editor offers where a type takes any key or any text.
//
//	keys, values  a list under `words` below; a definition, such as #KindRole; or a list that
//	              internal/editor/assist/words.go makes from the upstream tables or from the user's own files
//	of            the component whose flags or gates are meant
//	separator     what stands between the words of one value
//	setting       what `nodecfg explain` calls the key, where that is not its path
//	limits        the minors (since, until) or the one OS that a value of values.cue is for
//
// `values` also holds for the items and entries below its key.
hints: {
	// By the key's path in a spec, with * for a name or an index. A node setting's path starts at its layer.
	// A hand-written document stands where a spec has its fields: kind's at kindCluster.
	keys: {
		"extends": {values: "files"}
		"kubernetes": {values: "releases"}
		"featureGates": {keys: "gates", setting: "kubelet.featureGates"}
		"policies": {values: "files"}
		"ignore.*.rule": {values: "rules"}

		"taints": {values: "effects", separator: ":"}
		"staticPods": {values: "files"}
		"host.files": {values: "files"}
		"containerd.version": {values: "containerdReleases"}
		"containerd.config": {keys: "containerd"}
		"containerd.runtimes.*.options": {keys: "runc"}
		"containerd.registries.*.ca": {values: "files"}
		"containerd.registries.*.mirrors.*.ca": {values: "files"}
		"windows.containerdVersion": {values: "containerdReleases"}

		"kubeletExtraArgs": {keys: "flags", of: "kubelet"}
		"kubelet.featureGates": {keys: "gates", of: "kubelet"}
		"kubelet.evictionHard": {keys: "signals"}
		"kubelet.evictionSoft": {keys: "signals"}
		"kubelet.evictionSoftGracePeriod": {keys: "signals"}
		"kubelet.evictionMinimumReclaim": {keys: "signals"}
		"kubelet.systemReserved": {keys: "resources"}
		"kubelet.kubeReserved": {keys: "resources"}
		"kubelet.cpuManagerPolicyOptions": {keys: "cpuManagerPolicyOptions"}
		"kubelet.topologyManagerPolicyOptions": {keys: "topologyManagerPolicyOptions"}
		"kubelet.enforceNodeAllocatable": {values: "enforcements"}
		"kubelet.tlsCipherSuites": {values: "cipherSuites"}
		"kubelet.registerWithTaints.*.effect": {values: "effects"}
		"kubelet.memoryManagerPolicy": limits: {Static: os: "linux", BestEffort: os: "windows"}
		"kubelet.memorySwap.swapBehavior": limits: {NoSwap: since: 30, UnlimitedSwap: until: 29}

		"kubeProxy.featureGates": {keys: "gates", of: "kube-proxy"}
		"kubeProxy.mode": limits: {
			iptables: os:    "linux"
			ipvs: os:        "linux"
			kernelspace: os: "windows"
			nftables: {os: "linux", since: 29}
		}

		"controlPlane.apiServer.extraArgs": {keys: "flags", of: "kube-apiserver"}
		"controlPlane.controllerManager.extraArgs": {keys: "flags", of: "kube-controller-manager"}
		"controlPlane.scheduler.extraArgs": {keys: "flags", of: "kube-scheduler"}
		"controlPlane.audit.policy": {values: "files"}
		"controlPlane.oidc.caFile": {values: "files"}
		"controlPlane.files": {values: "files"}
		"controlPlane.patches": {values: "files"}

		"kubeadm.cluster.kubernetesVersion": {values: "releaseTags"}
		"kubeadm.cluster.featureGates": {keys: "kubeadmGates"}
		"kubeadm.cluster.encryptionAlgorithm": limits: "ECDSA-P384": since: 34
		"kubeadm.cluster.apiServer.extraArgs": {keys: "flags", of: "kube-apiserver"}
		"kubeadm.cluster.controllerManager.extraArgs": {keys: "flags", of: "kube-controller-manager"}
		"kubeadm.cluster.scheduler.extraArgs": {keys: "flags", of: "kube-scheduler"}
		"kubeadm.init.nodeRegistration.kubeletExtraArgs": {keys: "flags", of: "kubelet"}
		"kubeadm.init.nodeRegistration.criSocket": {setting: "criSocket"}
		"kubeadm.init.nodeRegistration.taints.*.effect": {values: "effects"}
		"kubeadm.join.nodeRegistration.kubeletExtraArgs": {keys: "flags", of: "kubelet"}
		"kubeadm.join.nodeRegistration.criSocket": {setting: "criSocket"}
		"kubeadm.join.nodeRegistration.taints.*.effect": {values: "effects"}

		"kindCluster.workers": {keys: "linuxPools"}
		"kindCluster.featureGates": {keys: "gates"}
		"kindCluster.networking.kubeProxyMode": limits: nftables: since: 29
		"kindCluster.extraMounts.*.hostPath": {values: "files"}
		"kindCluster.extraMounts.*.propagation": {values: "#KindPropagation"}
		"kindCluster.extraPortMappings.*.protocol": {values: "#KindProtocol"}
		"kindCluster.nodes.*.role": {values: "#KindRole"}
		"kindCluster.nodes.*.extraMounts.*.hostPath": {values: "files"}
		"kindCluster.nodes.*.extraMounts.*.propagation": {values: "#KindPropagation"}
		"kindCluster.nodes.*.extraPortMappings.*.protocol": {values: "#KindProtocol"}

		"pools": {keys: "inherited"}
		"charts": {keys: "inherited"}
		"charts.*.chart": {values: "files"}
		"charts.*.after": {values: "charts"}
		"charts.*.schema": {values: "files"}
		"charts.*.valuesFiles": {values: "files"}
		"charts.*.valuesFromCluster": {values: "facts"}
		"charts.*.os.linux.valuesFiles": {values: "files"}
		"charts.*.os.linux.valuesFromCluster": {values: "facts"}
		"charts.*.os.windows.valuesFiles": {values: "files"}
		"charts.*.os.windows.valuesFromCluster": {values: "facts"}
	}

	// By the flag's name. A flag of the kubelet that has a field takes that field's values.
	flags: {
		"feature-gates": {values: "gateSettings", separator: ","}
		"authorization-mode": {values: "authorizers", separator: ","}
		"controllers": {values: "controllers", separator: ","}
		"disable-admission-plugins": {values: "admissionPlugins", separator: ","}
		"enable-admission-plugins": {values: "admissionPlugins", separator: ","}
		"tls-cipher-suites": {values: "cipherSuites", separator: ","}
	}
}

// The rules judge these words; a test holds the two together.
words: {
	signals: {
		"memory.available": text:            "The node's memory, less what is in use."
		"allocatableMemory.available": text: "The memory that pods may have, less what they use."
		"nodefs.available": text:            "The free space on the kubelet's file system."
		"nodefs.inodesFree": text:           "The free inodes on the kubelet's file system."
		"imagefs.available": text:           "The free space on the file system of the images."
		"imagefs.inodesFree": text:          "The free inodes on the file system of the images."
		"pid.available": text:               "The process ids that are left."
	}
	resources: {
		"cpu": text:               "Processor time, such as 500m."
		"memory": text:            "Memory, such as 1Gi."
		"ephemeral-storage": text: "Space on the kubelet's file system, such as 1Gi."
		"pid": text:               "A number of process ids."
	}
	enforcements: {
		"pods": text:            "Holds all pods together to what is allocatable."
		"none": text:            "Enforces nothing. It must stand alone."
		"system-reserved": text: "Holds systemReservedCgroup to systemReserved."
		"kube-reserved": text:   "Holds kubeReservedCgroup to kubeReserved."
		"system-reserved-compressible": {text: "Holds systemReservedCgroup to the CPU of systemReserved alone.", since: 32}
		"kube-reserved-compressible": {text: "Holds kubeReservedCgroup to the CPU of kubeReserved alone.", since: 32}
	}
	effects: {
		NoSchedule: text:       "No new pod comes to the node unless it tolerates the taint."
		PreferNoSchedule: text: "The scheduler avoids the node for a pod that does not tolerate the taint."
		NoExecute: text:        "As NoSchedule, and running pods that do not tolerate the taint are evicted."
	}
	authorizers: {
		Node: text:        "Lets each kubelet reach what its own pods need."
		RBAC: text:        "Decides by roles and their bindings."
		Webhook: text:     "Asks another service."
		ABAC: text:        "Decides by a policy file."
		AlwaysAllow: text: "Allows every request."
		AlwaysDeny: text:  "Allows no request."
	}
}
