package replay

import (
	"cmp"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// PauseImage returns the sandbox image that a release of kubeadm pulls from an imageRepository, which may be nil.
func PauseImage(repository *tree.Node, version kube.Version) *tree.Node {
	if repository.Is(tree.Unknown) {
		return repository
	}
	image := cmp.Or(repository.Str(), "registry.k8s.io") + "/pause:" + upstream.PauseTag(version.Table())
	return tree.NewString(image, tree.Derived("kubeadm's pause image", repository.From()))
}
