package schema

// What a Windows node installs, by Kubernetes minor, unless the spec says otherwise.
// A version below `oldest` is outside its project's support matrix:
// https://github.com/containerd/containerd/blob/main/RELEASES.md#kubernetes-support
// https://github.com/kubernetes-sigs/cri-tools#compatibility-matrix-cri-tools--kubernetes
windowsRuntime: {
	"26": {containerdVersion: {default: "1.7.34"}, crictlVersion: {default: "1.26.1"}}
	"27": {containerdVersion: {default: "1.7.34"}, crictlVersion: {default: "1.27.1", oldest: "1.27.0"}}
	"28": {containerdVersion: {default: "1.7.34"}, crictlVersion: {default: "1.28.0", oldest: "1.27.0"}}
	"29": {containerdVersion: {default: "1.7.34"}, crictlVersion: {default: "1.29.0", oldest: "1.27.0"}}
	"30": {containerdVersion: {default: "1.7.34"}, crictlVersion: {default: "1.30.1", oldest: "1.27.0"}}
	"31": {containerdVersion: {default: "1.7.34"}, crictlVersion: {default: "1.31.1", oldest: "1.27.0"}}
	"32": {containerdVersion: {default: "1.7.34"}, crictlVersion: {default: "1.32.0", oldest: "1.27.0"}}
	"33": {containerdVersion: {default: "1.7.34"}, crictlVersion: {default: "1.33.0", oldest: "1.27.0"}}
	"34": {containerdVersion: {default: "1.7.34"}, crictlVersion: {default: "1.34.0", oldest: "1.27.0"}}
	"35": {containerdVersion: {default: "2.2.7", oldest: "1.7.0"}, crictlVersion: {default: "1.35.0", oldest: "1.27.0"}}
	"36": {containerdVersion: {default: "2.3.4", oldest: "2.2.0"}, crictlVersion: {default: "1.36.0", oldest: "1.27.0"}}
	"37": {containerdVersion: {default: "2.3.4", oldest: "2.2.0"}, crictlVersion: {default: "1.37.0", oldest: "1.27.0"}}
}

// The first containerd with CRI v1, the only CRI that a kubelet speaks from 1.26.
firstUsableContainerd: "1.6.0"

// The revision of the scripts that Join.ps1 was written for.
windowsScripts: "https://raw.githubusercontent.com/kubernetes-sigs/sig-windows-tools/401ee6fcd8369cd8c293bd361275fdbe6f24ed07/hostprocess"

// The kubelet flags that kubeadm adds by itself at the join. Apply.ps1 keeps them for as long as the kubelet has them.
// https://github.com/kubernetes/kubernetes/blob/v1.33.4/cmd/kubeadm/app/phases/kubelet/flags.go
kubeadmFlags: ["container-runtime-endpoint", "hostname-override", "pod-infra-container-image", "register-with-taints"]

// The kubelet exits if one of these state files stems from another policy or reservation.
managerState: {
	cpu_manager_state: {policy: "cpuManagerPolicy", reserved: ["reservedSystemCPUs", "kubeReserved.cpu", "systemReserved.cpu"]}
	memory_manager_state: {policy: "memoryManagerPolicy", reserved: ["reservedMemory"]}
}
