package replay

import (
	"path"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Settings returns what a node runs under the spec's names, for people to read and compare.
// Its taints are a map from key:Effect to the value.
func (n *Node) Settings() *tree.Node {
	taints := tree.NewMap(n.Taints.From())
	for _, taint := range n.Taints.List() {
		value := tree.NewString(taint.Get("value").Str(), taint.Origin)
		for old := taint.Overrode; old != nil; old = old.Overrode {
			value = value.Over(tree.NewString(old.Get("value").Str(), old.Origin))
		}
		taints = taints.With(taint.Get("key").Str()+":"+taint.Get("effect").Str(), value)
	}
	return tree.NewMap(n.Anchor,
		tree.F("name", n.Name),
		tree.F("address", single(n.Addresses)),
		tree.F("criSocket", n.CRISocket),
		tree.F("labels", n.Labels.Sorted().OrNil()),
		tree.F("taints", taints.OrNil()),
		tree.F("kubeletExtraArgs", SingleValues(n.Kubelet.Flags).OrNil()),
		tree.F("kubelet", n.Kubelet.Effective))
}

// HostSettings returns what a spec says of a node's machine, under the spec's names and with what is derived.
// Its staticPods are their files' names.
func (n *Node) HostSettings() *tree.Node {
	pods := tree.NewList(nil)
	for _, pod := range n.StaticPods {
		pods.Origin = pod.Origin
		pods.Items = append(pods.Items, tree.NewString(path.Base(pod.Path), pod.Origin))
	}
	return tree.NewMap(n.Anchor,
		tree.F("machine", n.Hardware),
		tree.F("host", n.Host),
		tree.F("containerd", n.Containerd),
		tree.F("staticPods", pods.OrNil()))
}

// EffectiveContainerd returns the node's `containerd`, with containerd's defaults in its `config`.
func (n *Node) EffectiveContainerd() *tree.Node {
	if n.Runtime == nil {
		return n.Containerd
	}
	return n.Containerd.With("config", n.Runtime.Filled())
}

var specNames = map[string]string{
	"kube-apiserver":          "apiServer",
	"kube-controller-manager": "controllerManager",
	"kube-scheduler":          "scheduler",
	"etcd":                    "etcd",
}

// SpecName returns the key under which [Cluster.ComponentFlags] has a component, such as apiServer.
func SpecName(component string) string { return specNames[component] }

// ComponentFlags returns the flags of each static pod, as apiServer.extraArgs and so on.
func (c *Cluster) ComponentFlags() *tree.Node {
	flags := tree.NewMap(nil)
	for _, component := range c.Components {
		if component.Flags.Len() > 0 {
			flags = flags.WithPath([]string{specNames[component.Name], "extraArgs"}, SingleValues(component.Flags))
		}
	}
	return flags
}

// SingleValues writes flags as a spec does: a list only for a flag that is repeated.
func SingleValues(flags *tree.Node) *tree.Node {
	return flags.Sorted().Rewrite(func(_ string, values *tree.Node) *tree.Node { return single(values) })
}

func single(list *tree.Node) *tree.Node {
	if list.Len() != 1 {
		return list
	}
	return list.Items[0].Over(list.Overrode)
}
