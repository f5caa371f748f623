package schema

import "github.com/nodecfg/nodecfg/schema/upstream"

#Host: {
	// The Linux distribution. The two of RHEL also stand for Rocky Linux and AlmaLinux.
	distribution?: "debian-12" | "debian-13" | "ubuntu-22.04" | "ubuntu-24.04" | "rhel-9" | "rhel-10"
	// Whether apply.sh installs Kubernetes and containerd, or only checks the versions that the image has.
	// The default is install if the distribution is named, and otherwise preinstalled.
	packages?: "install" | "preinstalled"
	// Where the packages come from, in place of upstream's repositories.
	repositories?: #Repositories
	// The proxy for image pulls and packages.
	proxy?: #HTTPProxy
	// Kernel modules to load, on top of those that Kubernetes needs.
	modules?: [...string]
	// Kernel parameters, on top of those that Kubernetes needs.
	sysctls?: {[string]: string | number}
	// Files to install: each path on the machine, with the file's path beside the spec.
	files?: {[string]: string}
}

#Repositories: {
	// A mirror of https://pkgs.k8s.io, or one repository whose URL ends in /deb or /rpm.
	kubernetes?: string | #Repository
	// A mirror of https://download.docker.com, which has the package containerd.io.
	containerd?: string | #Repository
}

#Repository: {
	// The mirror's URL. {minor} in it stands for the Kubernetes minor, such as 1.34.
	url?: string
	// The URL of the signing key. The default is where upstream keeps it in the repository.
	key?: string
	// The signing key's fingerprint, if you sign the repository yourself. The default is that of upstream's key.
	fingerprint?: string
}

#HTTPProxy: {
	// The proxy for http URLs.
	http?: string
	// The proxy for https URLs. The default is the one for http.
	https?: string
	// Names, domains and ranges to reach directly. The cluster's own are added.
	noProxy?: string | [...string]
}

#Hardware: {
	// The number of logical CPUs.
	cpus?: uint16 & >=1
	// The memory, such as 64Gi.
	memory?: upstream.#Quantity
	// The number of NUMA nodes.
	numaNodes?: uint16 & >=1
	// The cgroup version. The default is that of the distribution.
	cgroups?: "v1" | "v2"
	// The kernel's version, such as "6.12".
	kernel?: string
	// The size of the swap space; 0 for none.
	swap?: upstream.#Quantity
	// The processor's architecture.
	arch?: "amd64" | "arm64" | "ppc64le" | "s390x"
}

#VirtualIP: {
	// The address that one control plane holds at a time. `endpoint` must be it, or a name for it.
	address!: string @example("192.0.2.10")
	// The network interface that gets the address. The default is that of the default route.
	interface?: string
	// kube-vip's image.
	image?: string @default("ghcr.io/kube-vip/kube-vip:v1.0.3")
}

// A machine's `host` with everything derived worked in: what targets, rules and policies read.
#ResolvedHost: {
	distribution?: string
	packages:      "install" | "preinstalled"
	// What the distribution implies: its package manager, the IDs of /etc/os-release that it stands for, their
	// VERSION_ID up to any minor release, its cgroup version, and the oldest kernel that it ships.
	manager?: "apt" | "dnf"
	osIDs?: [...string]
	osVersion?:    string
	cgroups?:      "v1" | "v2"
	oldestKernel?: string
	// The release that each of kubeadm, kubelet and containerd must have. A minor alone, such as 2.2, takes any patch.
	versions: {[string]: string}
	// With `packages: install`, the repositories and the packages, by name.
	repositories?: {[string]: #ResolvedRepository}
	install?: {[string]: #ResolvedPackage}
	// https is always set, and noProxy has the cluster's own addresses.
	proxy?: {http?: string, https: string, noProxy: [...string]}
	modules: [...string]
	sysctls: {[string]: string | number}
	// Swap is switched off, unless the kubelet is set to start with it.
	swap: "off" | "keep"
	// What a firewall must let in, as "6443/tcp" or "30000-32767/udp", with what listens there.
	ports: {[string]: string}
	files?: {[string]: string}
}

#ResolvedRepository: {
	// For apt, the URI, suite and component of a source; a flat repository has the suite "/" and no component.
	// For dnf, the baseurl, in which $basearch may stand.
	url:        string
	suite?:     string
	component?: string
	// The URL of the signing key, in ASCII armour, and its fingerprint in 40 upper-case digits.
	key:         string
	fingerprint: string
}

#ResolvedPackage: {
	// The repository that has it. Without one, it is the distribution's.
	repository?: string
	// The versions to choose from, as a pattern: apt takes NAME=PIN and dnf NAME-PIN. A pinned package is also held.
	pin?: string
	// The package holds kernel modules, so it must be that of the running kernel: NAME-$(uname -r).
	ofKernel?: bool
}
