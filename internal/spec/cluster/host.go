package cluster

import "github.com/nodecfg/nodecfg/internal/data/kube"

// Host holds the paths that a machine has on one OS.
type Host struct {
	// Folder is where the machine's folder is synced to.
	Folder string
	// Discovery is the kubeconfig that `kubeadm join` reads. On Windows it has no drive letter, because kubeadm
	// would take such a path for a URL.
	Discovery string
	// CRISocket is containerd's socket.
	CRISocket string
}

// HostOf returns the paths for an OS.
func HostOf(os kube.OS) Host {
	if os == kube.Windows {
		return Host{"C:/k/nodecfg", "/k/discovery.conf", "npipe:////./pipe/containerd-containerd"}
	}
	return Host{"/etc/kubernetes/nodecfg", "/etc/kubernetes/discovery.conf", "unix:///run/containerd/containerd.sock"}
}

// Patches returns the directory that kubeadm reads patches from.
func (h Host) Patches() string { return h.Folder + "/patches" }

// Files returns the directory of the files that flags name.
func (h Host) Files() string { return h.Folder + "/files" }
