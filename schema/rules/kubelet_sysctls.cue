package rules

import "strings"

sysctlNames: {
	let segment = "[a-z0-9]([-_a-z0-9]*[a-z0-9])?"
	plain:   "^(\(segment)[./])*\(segment)$"
	pattern: "^(\(segment)[./])*([a-z0-9][-_a-z0-9]*)?[a-z0-9*]$"
}

// The sysctls that belong to a namespace, by the first minor that takes this view.
namespacedSysctls: [
	{since: 37, names: #"^((net|user)[./]|fs(\.mqueue\.|/mqueue/)|kernel[./](domainname|sem|shm(all|max|mni|_rmid_forced)?|msg(max|mnb|mni)?)\*?$)"#},
	{since: 29, names: #"^(net[./]|fs(\.mqueue\.|/mqueue/)|kernel[./](sem|shm(all|max|mni|_rmid_forced)?|msg(max|mnb|mni)?)\*?$)"#},
	{since: 0, names: #"^(net[./]|fs(\.mqueue\.|/mqueue/)|kernel[./](shm|msg|sem\*?$))"#},
]
namespacedNow: [for row in namespacedSysctls if got.minor >= row.since {row.names}][0]
sysctlHelp: "name sysctls under `net.`, `fs.mqueue.`, `kernel.shm`, `kernel.msg` or `kernel.sem`; set any other on the machine itself, in /etc/sysctl.d"

rules: "unsafe-sysctl-not-allowable": {
	scope:    "kubelet"
	severity: "error"
	summary:  "`allowedUnsafeSysctls` takes only sysctls that belong to a namespace."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/sysctl/allowlist.go"
	needs: {sysctls: "kubelet.allowedUnsafeSysctls | nonEmpty", minor: "kubernetes.minor", os: "os"}
	hits: [if got.os != "windows" for i, name in got.sysctls let malformed = name !~ sysctlNames.pattern || len(name) > 253 if malformed || name !~ namespacedNow {
		at: ["sysctls", i]
		message: "`allowedUnsafeSysctls` holds `\(name)`, which \([if malformed {"is no sysctl name or prefix"}, "is not namespaced"][0]); the kubelet would exit at start"
		help: [if malformed {"write one lower-case name an entry, with no value; a `*` may end it"}, sysctlHelp][0]
	}]
}

rules: "default-pod-sysctl-invalid": {
	scope:    "kubelet"
	severity: "error"
	since:    37
	summary:  "`defaultPodSysctls` takes only sysctls that belong to a namespace, each once."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/kubelet/apis/config/validation/validation.go"
	needs: {sysctls: "kubelet.defaultPodSysctls | nonEmpty | keys", minor: "kubernetes.minor"}
	hits: [for name in got.sysctls
		let dotted = strings.Replace(strings.Replace(strings.Replace(name, ".", " ", -1), "/", ".", -1), " ", "/", -1)
		let twice = name =~ "^[^.]*/" && got.sysctls[dotted] != _|_
		if twice || name !~ sysctlNames.plain || len(name) > 253 || name !~ namespacedNow {
			at: ["sysctls", name]
			key:     true
			message: "`defaultPodSysctls` holds `\(name)`, which is \([if twice {"`\(dotted)` again"}, "no namespaced sysctl"][0]); the kubelet would exit at start"
			help: [if twice {"remove one of the two"}, sysctlHelp][0]
		}]
}

rules: "kind-host-sysctls": {
	scope:    "kubelet"
	severity: "note"
	summary:  "With `protectKernelDefaults`, a kind node starts only if the machine that runs kind has the kubelet's sysctls."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/cm/container_manager_linux.go"
	needs: {protects: "kubelet.protectKernelDefaults | written", tool: "tool"}
	hits: [if got.tool == "kind" && got.protects {
		at:      "protects"
		message: "a kind node has the sysctls of the machine that runs kind, and with `protectKernelDefaults` its kubelet exits unless they are the ones it wants"
		help:    "on that machine, set `vm.overcommit_memory=1`, `kernel.panic=10` and `kernel.panic_on_oops=1`"
	}]
}
