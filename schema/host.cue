package schema

// What a Linux machine needs to become a node. #ResolvedHost in spec_host.cue describes the result.

// The distributions. `docker` is the distribution's folder at download.docker.com.
distributions: {
	"debian-12": {manager: "apt", osIDs: ["debian"], osVersion: "12", cgroups: "v2", oldestKernel: "6.1", docker: "debian", codename: "bookworm"}
	"debian-13": {manager: "apt", osIDs: ["debian"], osVersion: "13", cgroups: "v2", oldestKernel: "6.12", docker: "debian", codename: "trixie"}
	"ubuntu-22.04": {manager: "apt", osIDs: ["ubuntu"], osVersion: "22.04", cgroups: "v2", oldestKernel: "5.15", docker: "ubuntu", codename: "jammy"}
	"ubuntu-24.04": {manager: "apt", osIDs: ["ubuntu"], osVersion: "24.04", cgroups: "v2", oldestKernel: "6.8", docker: "ubuntu", codename: "noble"}
	"rhel-9": {manager: "dnf", osIDs: ["rhel", "rocky", "almalinux"], osVersion: "9", cgroups: "v2", oldestKernel: "5.14", docker: "rhel"}
	"rhel-10": {manager: "dnf", osIDs: ["rhel", "rocky", "almalinux"], osVersion: "10", cgroups: "v2", oldestKernel: "6.12", docker: "rhel"}
}

// Upstream's repositories. A mirror replaces `base`. `path` follows the base, and `key` the path.
// A name in braces is the Kubernetes minor, or a field of the distribution.
repositories: {
	kubernetes: {
		base: "https://pkgs.k8s.io"
		apt: {path: "/core:/stable:/v{minor}/deb", key: "/Release.key", suite: "/", fingerprint: "DE15B14486CD377B9E876E1A234654DA9A296436"}
		dnf: {path: "/core:/stable:/v{minor}/rpm", key: "/repodata/repomd.xml.key", fingerprint: "DE15B14486CD377B9E876E1A234654DA9A296436"}
	}
	// containerd's makers publish no packages, and point to Docker's. For dnf the packages lie `below` the key's folder.
	containerd: {
		base: "https://download.docker.com"
		apt: {path: "/linux/{docker}", key: "/gpg", suite: "{codename}", component: "stable", fingerprint: "9DC858229FC7DD38854AE2D88D81803C0EBFCD88"}
		dnf: {path: "/linux/{docker}", key: "/gpg", below: "/{osVersion}/$basearch/stable", fingerprint: "060A61C51B558A7F742B77AAC52FEB6B621E9F35"}
	}
}

// The pinned packages, with the program whose release each one has.
pinned: {
	"containerd.io": {repository: "containerd", program: "containerd"}
	kubelet: {repository: "kubernetes", program: "kubelet"}
	kubeadm: {repository: "kubernetes", program: "kubeadm"}
	kubectl: {repository: "kubernetes", program: "kubeadm"}
}

// Each row adds to the machines that its condition holds for; internal/spec/host.go works the conditions out.
//   when:     always, ipv6, ipvs, nftables, protectKernelDefaults, a distribution, or the start of a written sysctl
//   until:    the last Kubernetes minor that needs it
//   reason:   the origin that `explain` shows
//   apt, dnf: packages, as in #ResolvedPackage
needs: [
	{
		when:   "always"
		reason: "containerd's snapshotter needs it"
		modules: ["overlay"]
	},
	{
		when:   "always"
		reason: "pods on a bridge need it to reach a Service"
		modules: ["br_netfilter"]
		sysctls: "net.bridge.bridge-nf-call-iptables": 1
	},
	{
		when:   "always"
		reason: "the node routes its pods' traffic"
		sysctls: "net.ipv4.ip_forward": 1
	},
	{
		when:   "always"
		reason: "kubeadm, the kubelet or the network plugins run it"
		apt: {iproute2: {}, iptables: {}, kmod: {}, mount: {}, procps: {}}
		dnf: {iproute: {}, "iptables-nft": {}, kmod: {}, "procps-ng": {}, "util-linux": {}}
	},
	{
		when:   "always"
		reason: "crictl and the standard network plugins"
		apt: {"cri-tools": repository: "kubernetes", "kubernetes-cni": repository: "kubernetes"}
		dnf: {"cri-tools": repository: "kubernetes", "kubernetes-cni": repository: "kubernetes"}
	},
	{
		when:   "always"
		until:  31
		reason: "kubeadm's preflight requires it up to 1.31"
		apt: conntrack: {}
		dnf: "conntrack-tools": {}
	},
	{
		// https://github.com/kubernetes/kops/pull/18724
		when:   "rhel-10"
		reason: "RHEL 10 keeps br_netfilter and the iptables modules in it"
		dnf: "kernel-modules-extra": ofKernel: true
	},
	{
		when:   "ipv6"
		reason: "the node routes IPv6"
		sysctls: {
			"net.bridge.bridge-nf-call-ip6tables": 1
			"net.ipv6.conf.all.forwarding":        1
			"net.ipv6.conf.default.forwarding":    1
		}
	},
	{
		when:   "ipvs"
		reason: "kube-proxy's ipvs mode needs it"
		modules: ["ip_vs", "ip_vs_{scheduler}", "nf_conntrack"]
		apt: ipset: {}
		dnf: ipset: {}
	},
	{
		when:   "nftables"
		reason: "kube-proxy's nftables mode needs it"
		modules: ["nf_tables", "nf_conntrack"]
	},
	{
		when:   "net.netfilter.nf_conntrack_"
		reason: "the parameter exists only once this module is loaded"
		modules: ["nf_conntrack"]
	},
	{
		when:   "net.nf_conntrack_"
		reason: "the parameter exists only once this module is loaded"
		modules: ["nf_conntrack"]
	},
	{
		when:   "net.ipv4.vs."
		reason: "the parameter exists only once this module is loaded"
		modules: ["ip_vs"]
	},
	{
		// https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/container_manager_linux.go
		when:   "protectKernelDefaults"
		reason: "with `protectKernelDefaults` the kubelet exits on any other value"
		sysctls: {
			"kernel.keys.root_maxbytes": 25000000
			"kernel.keys.root_maxkeys":  1000000
			"kernel.panic":              10
			"kernel.panic_on_oops":      1
			"vm.overcommit_memory":      1
			"vm.panic_on_oom":           0
		}
	},
]

// kube-vip as a static pod. internal/spec/virtualip.go adds the image and the variables of the address.
// https://github.com/kube-vip/kube-vip/blob/v1.0.3/pkg/kubevip/config_generator.go
kubeVIP: {
	apiVersion: "v1"
	kind:       "Pod"
	metadata: {name: "kube-vip", namespace: "kube-system"}
	spec: {
		hostNetwork:       true
		priorityClassName: "system-node-critical"
		// kube-vip reaches the API server of its own machine under this name, as the virtual IP is not up yet.
		hostAliases: [{ip: "127.0.0.1", hostnames: ["kubernetes"]}]
		containers: [{
			name: "kube-vip"
			args: ["manager"]
			env: [
				{name: "cp_enable", value: "true"},
				{name: "cp_namespace", value: "kube-system"},
				{name: "vip_arp", value: "true"},
				{name: "vip_leaderelection", value: "true"},
				{name: "vip_leaseduration", value: "15"},
				{name: "vip_renewdeadline", value: "10"},
				{name: "vip_retryperiod", value: "2"},
				{name: "vip_nodename", valueFrom: fieldRef: fieldPath: "spec.nodeName"},
			]
			securityContext: capabilities: {add: ["NET_ADMIN", "NET_RAW"], drop: ["ALL"]}
			volumeMounts: [{name: "kubeconfig", mountPath: "/etc/kubernetes/admin.conf", readOnly: true}]
		}]
		// From 1.29 admin.conf has no rights until init has bound it, through the virtual IP. So for init and restore
		// the scripts turn this `path` into super-admin.conf: https://github.com/kube-vip/kube-vip/issues/684
		// Without the type, the runtime would create a folder where kubeadm has yet to write the file.
		volumes: [{name: "kubeconfig", hostPath: {path: "/etc/kubernetes/admin.conf", type: "File"}}]
	}
}

// The paths that `host.files` and `staticPods` may not take, each with what to do instead.
ownedPaths: {
	"/etc/containerd/config.toml":                                 "set what you need under `containerd.config`"
	"/etc/modules-load.d/nodecfg.conf":                            "list the modules under `host.modules`"
	"/etc/sysctl.d/99-nodecfg.conf":                               "set the parameters under `host.sysctls`"
	"/etc/systemd/system/containerd.service.d/nodecfg-proxy.conf": "set `host.proxy`"
	"/etc/systemd/system/kubelet.service.d/nodecfg-proxy.conf":    "set `host.proxy`"
	"/var/lib/kubelet/config.yaml":                                "kubeadm writes it: set the fields under `kubelet`"
	"/var/lib/kubelet/instance-config.yaml":                       "kubeadm writes it: set `criSocket`"
	"/var/lib/kubelet/kubeadm-flags.env":                          "kubeadm writes it: set the flags under `kubeletExtraArgs`"
	"/etc/kubernetes/manifests/etcd.yaml":                         "kubeadm writes it: use `controlPlane.patches`, or another name"
	"/etc/kubernetes/manifests/kube-apiserver.yaml":               "kubeadm writes it: use `controlPlane.patches`, or another name"
	"/etc/kubernetes/manifests/kube-controller-manager.yaml":      "kubeadm writes it: use `controlPlane.patches`, or another name"
	"/etc/kubernetes/manifests/kube-scheduler.yaml":               "kubeadm writes it: use `controlPlane.patches`, or another name"
	"/etc/kubernetes/admin.conf":                                  "kubeadm writes it"
	"/etc/kubernetes/kubelet.conf":                                "kubeadm writes it"
	"/etc/kubernetes/discovery.conf":                              "it holds a credential, so deliver it outside git"
	"/dev":                                                        "it is gone after a reboot: choose a path on the disk"
	"/proc":                                                       "set kernel parameters under `host.sysctls`"
	"/run":                                                        "it is gone after a reboot: choose a path on the disk"
	"/sys":                                                        "it is gone after a reboot: install a file in /etc/tmpfiles.d that writes it"
}
