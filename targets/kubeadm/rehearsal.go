package kubeadm

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// RehearsalPath is the file of a Linux worker's folder from which apply.sh has kubeadm write the kubelet's files in a
// dry run. Only `kubeadm init` can do that without a cluster, so it is an init file that says what the join would.
const RehearsalPath = "apply/kubelet.kubeadm"

// anyAddress keeps kubeadm from looking for a default route. It reaches none of the kubelet's files.
var anyAddress = tree.NewMap(layout, tree.F("advertiseAddress", tree.NewString("192.0.2.1", layout)))

func (e *emitter) rehearsal(m *cluster.Machine, h host) artifact.File {
	flags := KubeletFlags(m)
	if taints := taintFlag(m.Taints); taints != "" {
		flags = flags.With("register-with-taints", tree.NewStrings(m.Taints.Origin, taints))
	}
	node := registration(m).Without("taints").With("kubeletExtraArgs", replay.FlagList(flags).OrNil())
	body := tree.NewMap(m.Origin,
		tree.F("localAPIEndpoint", anyAddress), tree.F("nodeRegistration", node), tree.F("patches", h.patches))
	return artifact.YAML(RehearsalPath, e.api.document("InitConfiguration", body), e.forKubelet, e.clusterDocuments[1])
}

// kubeletsPart returns the fields of a ClusterConfiguration that kubeadm reads to set up a kubelet.
func kubeletsPart(config *tree.Node) *tree.Node {
	return config.Rewrite(func(key string, value *tree.Node) *tree.Node {
		switch key {
		case "apiVersion", "kind", "kubernetesVersion", "imageRepository", "networking", "featureGates":
			return value
		}
		return nil
	})
}

// taintFlag spells taints as `kubeadm join` passes them to a worker's kubelet.
func taintFlag(taints *tree.Node) string {
	var spelt []string
	for _, taint := range taints.List() {
		text := taint.Get("key").Str()
		if value := taint.Get("value").Str(); value != "" {
			text += "=" + value
		}
		spelt = append(spelt, text+":"+taint.Get("effect").Str())
	}
	return strings.Join(spelt, ",")
}
