package kubeadm

import (
	"path"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// init returns the body of a control plane's InitConfiguration, in v1beta4's shape.
func (e *emitter) init(m *cluster.Machine, h host) *tree.Node {
	return overlayPassthrough(tree.NewMap(m.Origin,
		tree.F("localAPIEndpoint", e.localEndpoint(m).OrNil()),
		tree.F("nodeRegistration", registration(m)),
		tree.F("patches", h.patches)), e.c.Spec.Get("kubeadm", "init"))
}

// join returns the body of a machine's JoinConfiguration, in v1beta4's shape.
func (e *emitter) join(m *cluster.Machine, h host) *tree.Node {
	body := tree.NewMap(m.Origin,
		tree.F("discovery", h.discovery),
		tree.F("nodeRegistration", registration(m)),
		tree.F("patches", h.patches))
	passthrough := e.c.Spec.Get("kubeadm", "join")
	if !m.Pool.IsControlPlane() {
		return overlayPassthrough(body.With("caCertPath", e.authority()), passthrough.Without("controlPlane"))
	}
	controlPlane := tree.NewMap(m.Origin, tree.F("localAPIEndpoint", e.localEndpoint(m).OrNil()))
	return overlayPassthrough(body.With("controlPlane", controlPlane), passthrough)
}

// authority returns where a worker must keep the cluster's CA, or nil where kubeadm's default is right. Each kubelet
// reads it from the cluster's certificatesDir, and exits if it is not there, but a join does not follow that setting.
func (e *emitter) authority() *tree.Node {
	folder := e.c.Spec.Get("kubeadm", "cluster", "certificatesDir")
	if !folder.Is(tree.String) || !path.IsAbs(folder.Str()) {
		return nil
	}
	origin := tree.Derived("the cluster's `certificatesDir`", folder.Origin)
	return tree.NewString(path.Join(folder.Str(), "ca.crt"), origin)
}

// localEndpoint gives a control plane the same port whether it inits or joins.
func (e *emitter) localEndpoint(m *cluster.Machine) *tree.Node {
	return tree.NewMap(m.Origin,
		tree.F("advertiseAddress", advertised(m, e.c.ServiceRanges)),
		tree.F("bindPort", e.c.Spec.Get("kubeadm", "init", "localAPIEndpoint", "bindPort")))
}

func registration(m *cluster.Machine) *tree.Node {
	return tree.NewMap(m.Origin,
		tree.F("name", m.Name),
		tree.F("criSocket", m.CRISocket),
		tree.F("kubeletExtraArgs", replay.FlagList(KubeletFlags(m)).OrNil()),
		tree.F("taints", Taints(m)))
}

// KubeletFlags returns a machine's kubelet flags, with its address and labels, as a map of lists.
func KubeletFlags(m *cluster.Machine) *tree.Node {
	flags := m.Args
	add := func(name string, parts *tree.Node) {
		if value := replay.Joined(parts); value != nil && flags.Get(name) == nil {
			flags = flags.With(name, tree.NewList(value.Origin, value))
		}
	}
	add("node-ip", m.Addresses)
	add("node-labels", m.KubeletLabels())
	return flags
}

// Taints returns nodeRegistration.taints, or nil where kubeadm's default is right.
// Any list replaces that default, so an empty one matters on a control plane.
func Taints(m *cluster.Machine) *tree.Node {
	switch {
	case !m.Pool.IsControlPlane():
		return m.Taints.OrNil()
	case m.Taints == replay.ControlPlaneTaints:
		return nil
	}
	return m.Taints
}
