package schema

// The actions that an operator takes after a change, in the order in which to take them. `nodecfg diff` reads this.
// {NAME} in a command is filled in for each change. A command is left out if its {NAME} has no value.
actions: [
	{
		kind:    "impossible"
		summary: "Not possible on a live cluster: create a new one, or undo the change"
	},
	{
		kind:    "create-cluster"
		summary: "Create the cluster, as its README.md says"
	},
	{
		kind:    "sync"
		summary: "Sync the machine's folder"
		linux: ["rsync --recursive --perms --checksum --delete {folder}/ /etc/kubernetes/nodecfg/"]
		windows: ["robocopy {folder} C:\\k\\nodecfg /MIR"]
	},
	{
		kind:    "upload-config"
		summary: "Upload the cluster's config, from one control plane"
		linux: ["kubeadm init phase upload-config all --config /etc/kubernetes/nodecfg/init.yaml"]
	},
	{
		kind:    "upgrade"
		summary: "Upgrade one machine at a time, control planes first, as the cluster's README.md says"
		linux: ["kubeadm upgrade apply {version} {keep}  # the first control plane", "kubeadm upgrade node {keep}  # every other machine"]
		windows: ["kubeadm upgrade node {keep}"]
	},
	{
		kind:    "renew-certificate"
		summary: "Make a certificate anew, on one control plane at a time"
		linux: [
			"rm {pki}/{certificate}.crt {pki}/{certificate}.key",
			"kubeadm init phase certs {phase} --config /etc/kubernetes/nodecfg/init.yaml",
			"crictl stop $(crictl ps --quiet --name {server})",
		]
	},
	{
		kind:    "update-control-plane"
		summary: "Rewrite the static pods, on one control plane at a time"
		linux: ["kubeadm init phase {phase} --config /etc/kubernetes/nodecfg/init.yaml"]
	},
	{
		kind:    "restart-control-plane"
		summary: "Restart the servers that read the changed files, on one control plane at a time"
		linux: ["crictl stop $(crictl ps --quiet --name {server})"]
	},
	{
		kind:    "update-addon"
		summary: "Update the add-on, from one control plane"
		linux: [
			"kubeadm init phase addon {addon} --config /etc/kubernetes/nodecfg/init.yaml",
			"kubectl --namespace kube-system rollout restart {workload}",
		]
	},
	{
		kind:    "edit-flags"
		summary: "Edit the kubelet's flags, which no upgrade applies"
		linux: ["# in /var/lib/kubelet/kubeadm-flags.env: {edits}", "{restart}"]
		windows: ["# in C:\\var\\lib\\kubelet\\kubeadm-flags.env: {edits}", "{restart}"]
	},
	{
		kind:    "restart-kubelet"
		summary: "Apply the patch and restart the kubelet"
		linux: ["kubeadm upgrade node phase kubelet-config --patches /etc/kubernetes/nodecfg/patches", "systemctl restart kubelet"]
		windows: ["kubeadm upgrade node phase kubelet-config --patches C:\\k\\nodecfg\\patches", "Restart-Service kubelet"]
	},
	{
		kind:    "drain"
		summary: "Drain, apply the patch and restart the kubelet, one machine at a time"
		linux: [
			"kubectl drain {node} --ignore-daemonsets --delete-emptydir-data",
			"kubeadm upgrade node phase kubelet-config --patches /etc/kubernetes/nodecfg/patches",
			"systemctl stop kubelet",
			"rm -f {stateFiles}",
			"systemctl start kubelet",
			"kubectl uncordon {node}",
		]
		windows: [
			"kubectl drain {node} --ignore-daemonsets --delete-emptydir-data",
			"kubeadm upgrade node phase kubelet-config --patches C:\\k\\nodecfg\\patches",
			"Stop-Service kubelet",
			"Remove-Item -ErrorAction Ignore {stateFiles}",
			"Start-Service kubelet",
			"kubectl uncordon {node}",
		]
	},
	{
		kind:    "label"
		summary: "Label or taint with kubectl, since kubeadm does so only at join"
		linux: ["kubectl label node {node} --overwrite {labels}", "kubectl taint node {node} --overwrite {taints}"]
		windows: ["kubectl label node {node} --overwrite {labels}", "kubectl taint node {node} --overwrite {taints}"]
	},
	{
		kind:    "rejoin"
		summary: "Drain and reset one machine at a time, then join it again as the cluster's README.md says"
		linux: ["kubectl drain {node} --ignore-daemonsets --delete-emptydir-data", "kubeadm reset", "kubectl delete node {node}"]
		windows: ["kubectl drain {node} --ignore-daemonsets --delete-emptydir-data", "kubeadm reset", "kubectl delete node {node}"]
	},
	{
		kind:    "join"
		summary: "Join the machine, after the steps that the cluster's README.md gives"
		linux: ["kubeadm join --config /etc/kubernetes/nodecfg/join.yaml"]
		windows: ["powershell -NoProfile -ExecutionPolicy Bypass -File C:\\k\\nodecfg\\Join.ps1"]
	},
	{
		kind:    "remove"
		summary: "Take the machine out of the cluster"
		linux: ["kubectl drain {node} --ignore-daemonsets --delete-emptydir-data", "kubeadm reset", "kubectl delete node {node}"]
		windows: ["kubectl drain {node} --ignore-daemonsets --delete-emptydir-data", "kubeadm reset", "kubectl delete node {node}"]
	},
	{
		kind:    "helm-uninstall"
		summary: "Uninstall the release"
		linux: ["helm uninstall {release}"]
	},
	{
		kind:    "helm-upgrade"
		summary: "Upgrade the release, from the cluster's folder"
		linux: ["{command}"]
	},
	{
		kind:    "recreate-kind"
		summary: "Create the kind twin anew, from the cluster's folder"
		linux: ["kind delete cluster --name {name}", "(cd kind && kind create cluster --config kind.yaml)"]
	},
	{
		kind:    "remove-cluster"
		summary: "The spec no longer has this cluster; its machines run on until you reset them"
	},
	{
		kind:    "none"
		summary: "Nothing to do on a running machine"
	},
]

// The action for a changed cluster setting. The first entry whose prefix matches is used. `with` fills in the
// action's commands, and `also` lists further actions. An action is left out if the cluster skips its kubeadm phase.
clusterChanges: [
	{prefix: "network", action: "impossible"},
	{prefix: "endpoint", action: "impossible"},
	{prefix: "kubeadm.cluster.certificatesDir", action: "impossible"},
	{prefix: "kubeadm.cluster.encryptionAlgorithm", action: "impossible"},
	{prefix: "kubeadm.cluster.etcd.local.dataDir", action: "impossible"},
	{prefix: "kubeadm.init.localAPIEndpoint.bindPort", action: "impossible"},
	{prefix: "etcd", action: "impossible"},
	{prefix: "kubernetes", action: "upgrade"},
	{prefix: "controlPlane.apiServer.certSANs", action: "renew-certificate", with: {certificate: "apiserver", phase: "apiserver", server: "kube-apiserver"}},
	{prefix: "kubeadm.cluster.etcd.local.serverCertSANs", action: "renew-certificate", with: {certificate: "etcd/server", phase: "etcd-server", server: "etcd"}},
	{prefix: "kubeadm.cluster.etcd.local.peerCertSANs", action: "renew-certificate", with: {certificate: "etcd/peer", phase: "etcd-peer", server: "etcd"}},
	{prefix: "controlPlane.apiServer", action: "update-control-plane", with: {phase: "control-plane apiserver"}},
	{prefix: "controlPlane.controllerManager", action: "update-control-plane", with: {phase: "control-plane controller-manager"}},
	{prefix: "controlPlane.scheduler", action: "update-control-plane", with: {phase: "control-plane scheduler"}},
	{prefix: "controlPlane.files", action: "restart-control-plane", with: {server: "'kube-(apiserver|controller-manager|scheduler)'"}},
	{prefix: "controlPlane.patches.etcd", action: "update-control-plane", with: {phase: "etcd local"}},
	{prefix: "controlPlane.patches.coredns", action: "update-addon", with: {addon: "coredns"}},
	{prefix: "controlPlane.patches", action: "update-control-plane", with: {phase: "control-plane all"}},
	{prefix: "kubeadm.cluster.etcd.local", action: "update-control-plane", with: {phase: "etcd local"}},
	{prefix: "kubeadm.cluster.etcd.external", action: "update-control-plane", with: {phase: "control-plane apiserver"}},
	{prefix: "kubeadm.cluster.imageRepository", action: "update-control-plane", with: {phase: "control-plane all"}, also: [
		{action: "update-control-plane", with: {phase: "etcd local"}},
		{action: "update-addon", with: {addon: "coredns"}},
		{action: "update-addon", with: {addon: "kube-proxy"}},
	]},
	{prefix: "kubeadm.cluster.proxy", action: "update-addon", with: {addon: "kube-proxy"}},
	{prefix: "kubeadm.cluster.featureGates", action: "update-control-plane", with: {phase: "control-plane all"}},
	{prefix: "kubeadm.cluster.dns", action: "update-addon", with: {addon: "coredns"}},
	{prefix: "kubeProxy", action: "update-addon", with: {addon: "kube-proxy", workload: "daemonset kube-proxy"}},
	{prefix: "kubeadm.init", action: "none"},
	{prefix: "kubeadm.join", action: "none"},
	{prefix: "", action: "upload-config"},
]

// The action for a changed machine setting. The kubelet's CPU and memory managers compare their `stateFile` with
// their settings, and stop the kubelet if the two differ. `when` gives a setting and its default: the entry applies
// only to machines where that setting has, or had, another value.
machineChanges: [
	{prefix: "os", action: "rejoin"},
	{prefix: "role", action: "rejoin"},
	{prefix: "criSocket", action: "rejoin"},
	{prefix: "kubelet.providerID", action: "rejoin"},
	{prefix: "kubeletExtraArgs.root-dir", action: "rejoin"},
	{prefix: "pool", action: "none"},
	{prefix: "windows", action: "none"},
	{prefix: "labels", action: "label"},
	{prefix: "taints", action: "label"},
	{prefix: "address", action: "edit-flags"},
	{prefix: "kubeletExtraArgs", action: "edit-flags"},
	{prefix: "kubelet.cpuManagerPolicy", action: "drain", stateFile: "cpu_manager_state"},
	{prefix: "kubelet.reservedSystemCPUs", action: "drain", stateFile: "cpu_manager_state", when: {cpuManagerPolicy: "none"}},
	{prefix: "kubelet.kubeReserved.cpu", action: "drain", stateFile: "cpu_manager_state", when: {cpuManagerPolicy: "none"}},
	{prefix: "kubelet.systemReserved.cpu", action: "drain", stateFile: "cpu_manager_state", when: {cpuManagerPolicy: "none"}},
	{prefix: "kubelet.memoryManagerPolicy", action: "drain", stateFile: "memory_manager_state"},
	{prefix: "kubelet.reservedMemory", action: "drain", stateFile: "memory_manager_state", when: {memoryManagerPolicy: "None"}},
	{prefix: "kubelet.cgroupDriver", action: "drain"},
	{prefix: "kubelet.cgroupsPerQOS", action: "drain"},
	{prefix: "kubelet.cgroupRoot", action: "drain"},
	{prefix: "", action: "restart-kubelet"},
]
