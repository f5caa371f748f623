package importer

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// nodeFields are kubelet fields that the spec sets per node, through keys of its own.
var nodeFields = []string{"containerRuntimeEndpoint", "registerWithTaints"}

// clusterKubelet returns the top-level kubelet settings. defaults is what the tool gives kubeadm unasked.
func (im *importer) clusterKubelet(defaults *tree.Node) *tree.Node {
	return im.kubeletChange(replay.ClusterKubelet(defaults, im.cluster.Config), im.cluster.Kubelet, kube.Linux)
}

// kubeletChange returns the fewest settings that turn one configuration file into another. It compares what the
// kubelet makes of each, so a default is left out, and an eviction signal that the kubelet would drop becomes a null.
func (im *importer) kubeletChange(from, to *tree.Node, os kube.OS) *tree.Node {
	effective := func(file *tree.Node) *tree.Node {
		return replay.RunKubelet(file, nil, im.cluster.Version, os).Effective.Without(nodeFields...)
	}
	holds := func(config *tree.Node, path []string, leaf *tree.Node) bool {
		return shape.Same(shape.Lookup("#KubeletConfiguration").At(path...), leaf, config.Get(path...))
	}
	have, want := effective(from), effective(to)
	change := prune(tree.Diff(have, want, nil), func(path []string, leaf *tree.Node) bool {
		follows := !inFile(leaf) && leaf.Origin.Written() != nil
		return !follows && !leaf.HasUnknown() && !holds(have, path, leaf) && !leaf.Is(tree.Map)
	})
	// Keep a value that equals its default if another setting would change that default.
	moved := effective(tree.Merge(from, change))
	for path, leaf := range to.Without("evictionHard").Without(nodeFields...).Leaves() {
		if leaf.IsScalar() && holds(want, path, leaf) && !holds(moved, path, leaf) {
			change = change.WithPath(path, leaf)
		}
	}
	return change.Sorted()
}

// patchedKubelet returns what a node's patches change in the cluster's kubelet configuration.
func (im *importer) patchedKubelet(node *replay.Node) *tree.Node {
	if node.Patches == nil {
		return nil
	}
	file := im.cluster.Kubelet
	for _, patch := range node.Patches {
		file = tree.Merge(file, patch.Without("apiVersion", "kind"))
	}
	change := im.kubeletChange(im.cluster.Kubelet, file, node.OS)
	if node.OS != kube.Windows {
		return change
	}
	// The build derives what Windows needs, and leaves out the Linux-only settings that a patch had to undo.
	return prune(change, func(path []string, leaf *tree.Node) bool {
		return !slices.ContainsFunc(cluster.LinuxOnlySettings(), func(setting cluster.LinuxOnly) bool {
			return len(path) >= len(setting.Path) && slices.Equal(path[:len(setting.Path)], setting.Path) &&
				(!inFile(leaf) || setting.Allows(leaf))
		})
	})
}

// withoutOverridden drops the fields that a layer's flags override, which a spec would report as lost.
func withoutOverridden(layer *tree.Node) *tree.Node {
	for name := range layer.Get("kubeletExtraArgs").All() {
		field := upstream.Flags("kubelet")[strings.ReplaceAll(name, "_", "-")].Field
		if field != "" && field != "featureGates" {
			layer = without(layer, "kubelet."+field)
		}
	}
	return layer
}
