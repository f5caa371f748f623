package lost

import (
	"iter"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// Loss is a kubelet setting that somebody wrote, and that the kubelet would not run with.
type Loss struct {
	Path []string
	// Got is what the kubelet runs with in place of Want. It is nil if the setting is dropped.
	Want, Got *tree.Node
}

// Name returns the setting's dotted path.
func (l Loss) Name() string { return strings.Join(l.Path, ".") }

// losses returns the written settings whose effective value means something else.
func losses(written iter.Seq2[[]string, *tree.Node], effective *tree.Node) (found []Loss) {
	config := shape.Lookup("#KubeletConfiguration")
	for path, want := range written {
		if got := effective.Get(path...); !shape.Same(config.At(path...), want, got) {
			found = append(found, Loss{append([]string(nil), path...), want, got})
		}
	}
	return found
}

// HandWritten returns the lost settings of a hand-written file: those that the kubelet replaces with its default,
// and those that kubeadm replaces. The rules in schema/rules/kubelet_ignored.cue report them.
func HandWritten(c *replay.Cluster, kubelet *replay.Kubelet) (toDefault, toKubeadm []Loss) {
	replaced := func(loss Loss) bool {
		blank := loss.Want.Is(tree.String) && loss.Want.Text == ""
		return !blank && loss.Got.IsSet()
	}
	for _, loss := range losses(replay.WrittenSettings(kubelet.File), kubelet.Effective) {
		switch {
		case !replaced(loss):
		case loss.Name() == "containerRuntimeEndpoint":
			toKubeadm = append(toKubeadm, loss)
		case loss.Want.IsScalar():
			toDefault = append(toDefault, loss)
		}
	}
	isWritten := func(n *tree.Node) bool { return n.Origin.Written() != nil }
	for _, loss := range losses(replay.WrittenSettings(c.KubeletDocument), kubelet.Effective) {
		passedOn := tree.Equal(loss.Want, c.Kubelet.Get(loss.Path...))
		if replaced(loss) && !passedOn && loss.Got.Find(isWritten) == nil {
			toKubeadm = append(toKubeadm, loss)
		}
	}
	return toDefault, toKubeadm
}
