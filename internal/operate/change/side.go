package change

import (
	"crypto/sha256"
	"fmt"

	"github.com/nodecfg/nodecfg/internal/check/lost"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/powershell"
)

// machine is a named node, or all the unnamed machines of a pool, in one version of the spec.
type machine struct {
	*replay.Node
	spec *cluster.Machine
	// settings has all but the kubelet's fields, which are compared once for each pair of kubelets.
	settings *tree.Node
}

// name returns the node's name, or "" for a pool's unnamed machines.
func (m *machine) name() string {
	if m.Subject.Kind != diag.Node {
		return ""
	}
	return m.Subject.Name
}

func (m *machine) isControlPlane() bool { return m.Role == replay.ControlPlane }

// isLike reports whether two machines run the same, whichever pools they are in.
func (m *machine) isLike(other *machine) bool {
	return tree.Equal(m.settings.Without("pool"), other.settings.Without("pool")) &&
		tree.Equal(m.Kubelet.Effective, other.Kubelet.Effective)
}

// side is one version of a cluster's machines.
type side struct {
	machines      []*machine
	byID          map[string]*machine
	byAddress     map[string]*machine
	controlPlanes []*machine
	hasEndpoint   bool
}

// hostFacts are the parts of a resolved `host` that follow from others, and that apply.sh does not act on.
var hostFacts = []string{"manager", "osIDs", "osVersion", "cgroups", "oldestKernel", "versions", "ports"}

func newSide(c *build.Cluster) *side {
	s := &side{byID: map[string]*machine{}, byAddress: map[string]*machine{}}
	s.hasEndpoint = c.Spec.Get("endpoint") != nil
	specOf, known := lost.Machines(c.Cluster), map[*cluster.File]*tree.Node{}
	sharedDigests := func(files []cluster.File) *tree.Node {
		if len(files) == 0 {
			return nil
		}
		if known[&files[0]] == nil {
			known[&files[0]] = digests(files)
		}
		return known[&files[0]].OrNil()
	}
	for _, node := range kubeadmReplay(c).Nodes {
		if node.Alternate {
			continue
		}
		text := func(value string) *tree.Node { return tree.NewString(value, node.Anchor) }
		m := &machine{Node: node, spec: specOf(node)}
		var windows *tree.Node
		if node.OS == kube.Windows && c.Has(cluster.PowerShell) {
			windows = powershell.WithReleases(c.Version, m.spec.Windows)
		}
		m.settings = node.Settings().Without("name", "kubelet").
			With("os", text(string(node.OS))).With("role", text(node.Role)).With("pool", text(node.Subject.Pool)).
			With("windows", windows).With("containerd", m.spec.Containerd).With("machine", m.spec.Hardware).
			With("host", m.spec.Host.Without(hostFacts...).With("files", sharedDigests(m.spec.HostFiles))).
			With("staticPods", sharedDigests(m.spec.StaticPods))
		s.machines, s.byID[node.ID()] = append(s.machines, m), m
		for _, address := range node.Addresses.Strings() {
			s.byAddress[address] = m
		}
		if m.isControlPlane() {
			s.controlPlanes = append(s.controlPlanes, m)
		}
	}
	return s
}

// isIrreplaceable reports whether resetting a machine would end the cluster. kubeadm joins no control plane to a
// cluster without an endpoint.
func (s *side) isIrreplaceable(m *machine) bool {
	return m.isControlPlane() && (!s.hasEndpoint || len(s.controlPlanes) == 1 && m.name() != "")
}

// at returns the machine that has one of another's addresses, or nil.
func (s *side) at(other *machine) *machine {
	for _, address := range other.Addresses.Strings() {
		if m := s.byAddress[address]; m != nil {
			return m
		}
	}
	return nil
}

// digests stands a short hash in for each shipped file's content. A file that nodecfg makes, such as kube-vip's pod,
// shows in the settings that it is made from.
func digests(files []cluster.File) *tree.Node {
	hashes := tree.NewMap(nil)
	for _, file := range files {
		name := file.Name
		if file.Path != "" {
			name = file.Path
		}
		if file.Data != nil || file.Documents == nil {
			hash := fmt.Sprintf("sha256:%.6x", sha256.Sum256(file.Data))
			hashes = hashes.With(name, tree.NewString(hash, file.Origin))
		}
	}
	return hashes
}
