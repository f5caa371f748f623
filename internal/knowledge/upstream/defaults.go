package upstream

import (
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var (
	defaultsFile = file("defaults")

	linuxKubeletDefaults   = patched(defaultsFile, "linuxKubeletDefaults", "the kubelet's default")
	windowsKubeletDefaults = patched(defaultsFile, "windowsKubeletDefaults", "the kubelet's default")
	kubeProxyDefaults      = patched(defaultsFile, "kubeProxyDefaults", "kube-proxy's default")
	kubeadmDefaults        = patched(defaultsFile, "kubeadmDefaults", "kubeadm's default")
)

// patched applies a table's merge patches up to a minor. Minors with the same defaults share one node.
func patched(source func() *tree.Node, name, reason string) func(minor int) *tree.Node {
	documents := sync.OnceValue(func() timeline {
		origin := tree.Default(reason)
		var document *tree.Node
		return timeline{source().Get(name).Rewrite(func(_ string, patch *tree.Node) *tree.Node {
			document = tree.Merge(document, patch).At(origin)
			return document
		})}
	})
	return func(minor int) *tree.Node { return documents().at(minor) }
}

// KubeletDefaults returns what the kubelet takes for the fields that its configuration file omits. A default that
// depends on another field or on a feature gate is the one for an empty file. An unknown OS counts as Linux.
func KubeletDefaults(minor int, os kube.OS) *tree.Node {
	if os == kube.Windows {
		return windowsKubeletDefaults(minor)
	}
	return linuxKubeletDefaults(minor)
}

// ProxyDefaults is KubeletDefaults for kube-proxy.
func ProxyDefaults(minor int) *tree.Node { return kubeProxyDefaults(minor) }

// KubeadmDefaults returns what kubeadm on Linux fills into an empty document of a kind, such as
// "ClusterConfiguration", in v1beta4's shape. What kubeadm finds out on the machine is left out, and
// etcd.local applies only where etcd.external is absent.
func KubeadmDefaults(kind string, minor int) *tree.Node { return kubeadmDefaults(minor).Get(kind) }
