package schema

// What only the machine knows, as internal/operate/doctor finds it. A fact is absent if it is unknown or in order.
#MachineFacts: {
	// Whether the machine is a node already.
	joined: bool
	// Swap that the kubelet would refuse: it is on while the kubelet's settings are unknown, or /etc/fstab brings it back.
	swap?: "on" | "at boot"
	// The cgroup controllers that are off, the sysctls that differ from `needs` in host.cue, and its modules that are absent.
	cgroupControllers?: [...string]
	sysctls?: [...{name: string, value: string, needed: string, reason: string}]
	modules?: [...{name: string, reason: string}]
	// The ports that `program` needs, and on which something else listens.
	ports?: [...{port: string, program: string, holder?: string, pid?: string}]
	// The file that pods get their resolver from, with its servers, and those of them that are on the loopback address.
	resolver?: {file: string, servers?: [...string], loops?: [...string]}
	// `none` is the folder that has no network, and `broken` the first file if it is invalid. `missing` are that file's
	// programs which the runtime's `folder` lacks.
	cni?: {none?: string, broken?: string, missing?: [...{name: string, folder: string, elsewhere?: string}]}
	// The state of kubelet.service.
	service?: "masked" | "disabled"
	// The settings that name a path at which nothing is.
	missing?: [...{setting: string, path: string}]
	// `other` is a second network, which `path` hides.
	leftovers?: [...{what: "etcd" | "kubeadm" | "cni", path: string, other?: string}]
	// A manager's state file that was saved under another policy. One that is damaged has only `file`.
	managers?: [...{file: string, field?: string, saved?: string, policy?: string}]
	certificates?: [...{file: string, state: "expired" | "early" | "ending" | "foreign", when: string, authority: bool}]
	// The version of the kubelet, kubeadm and each server.
	releases?: [string]: string
}
