package schema

// The keys that belong in a unit's [Service] section and decide what runs. Others are not judged.
serviceKeys: [
	"Environment", "EnvironmentFile", "ExecCondition", "ExecReload", "ExecStart", "ExecStartPost", "ExecStartPre",
	"ExecStop", "ExecStopPost", "PassEnvironment", "Restart", "RestartSec", "UnsetEnvironment",
]

// The variables that kubeadm's drop-in passes to the kubelet, in order.
// https://github.com/kubernetes/release/blob/master/cmd/krel/templates/latest/kubeadm/10-kubeadm.conf
kubeadmVariables: ["KUBELET_KUBECONFIG_ARGS", "KUBELET_CONFIG_ARGS", "KUBELET_KUBEADM_ARGS", "KUBELET_EXTRA_ARGS"]

// The values of Restart.
restarts: ["", "no", "always", "on-success", "on-failure", "on-abnormal", "on-abort", "on-watchdog"]
