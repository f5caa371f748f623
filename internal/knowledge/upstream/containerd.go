package upstream

import (
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// A minor of containerd is given as 100 * major + minor: 107 is 1.7.
var (
	containerdFile = file("containerd")

	containerdTypes           = patched(containerdFile, "containerdTypes", "")
	linuxContainerdDefaults   = patched(containerdFile, "linuxContainerdDefaults", "containerd's default")
	windowsContainerdDefaults = patched(containerdFile, "windowsContainerdDefaults", "containerd's default")
	kubeadmPause              = patched(containerdFile, "kubeadmPause", "")
)

// ContainerdMinors lists the minors of containerd that the tables know, oldest first.
var ContainerdMinors = sync.OnceValue(func() (minors []int) {
	for _, item := range containerdFile().Get("containerdMinors").List() {
		minor, _ := item.Int()
		minors = append(minors, int(minor))
	}
	return minors
})

// ContainerdTypes describes config.toml under `config`, a host of a hosts.toml under `host`, and runc's options under
// `runc`. A type is a word for a scalar, [T] for a list, {"*": T} for a table with any keys, or a table of its keys.
func ContainerdTypes(minor int) *tree.Node { return containerdTypes(minor) }

// ContainerdDefaults returns containerd's defaults, less the zero values. `plugins` has an entry for each plugin of the
// OS, and `version` is the newest that the release reads. An unknown OS counts as Linux.
func ContainerdDefaults(minor int, os kube.OS) *tree.Node {
	if os == kube.Windows {
		return windowsContainerdDefaults(minor)
	}
	return linuxContainerdDefaults(minor)
}

// PauseTag returns the tag of the pause image that the kubeadm of a Kubernetes minor pulls.
func PauseTag(minor int) string { return kubeadmPause(minor).Get("tag").Str() }
