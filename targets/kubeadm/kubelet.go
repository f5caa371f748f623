package kubeadm

import (
	"cmp"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Patches splits the spec's kubelet settings into the cluster's configuration and one patch per machine.
type Patches struct {
	version kube.Version
	// base is what a node downloads if the spec says nothing, and uploaded is what it does download.
	base, uploaded *tree.Node
	cluster        *tree.Node
	known          map[patchKey]*tree.Node
}

type patchKey struct {
	kubelet *cluster.Kubelet
	args    *tree.Node
	os      kube.OS
}

var notForThisMachine = tree.Default("the cluster's setting, which this machine does not have")

// NewPatches prepares the split. defaults is the KubeletConfiguration that the target would give kubeadm
// unasked (nil for kubeadm itself), and config is the result of replay.ClusterConfig.
func NewPatches(c *cluster.Cluster, defaults, config *tree.Node) *Patches {
	p := &Patches{version: c.Version, base: replay.ClusterKubelet(defaults, config), known: map[patchKey]*tree.Node{}}
	whole := p.complete(c.Kubelet.Wanted, nil, kube.Linux)
	changes := tree.Diff(p.base, whole, notForThisMachine)
	p.cluster = tree.Overlay(tree.NewMap(cmp.Or(c.Kubelet.Wanted.Origin, layout)), changes)
	// A setting of the spec is written out even where it equals the target's default.
	for path, value := range c.Kubelet.Wanted.Leaves() {
		if value.IsSet() && p.cluster.Get(path...) == nil {
			p.cluster = p.cluster.WithPath(path, value)
		}
	}
	p.uploaded = replay.ClusterKubelet(tree.Merge(defaults, p.cluster), config)
	return p
}

// Cluster returns the body of the cluster's KubeletConfiguration, as a merge patch over the target's defaults.
func (p *Patches) Cluster() *tree.Node { return p.cluster }

// For returns what the spec wants for a machine, less what the cluster's configuration already gives.
// Machines with the same settings get the same node.
func (p *Patches) For(m *cluster.Machine) *tree.Node {
	key := patchKey{m.Kubelet, m.Args, m.Pool.OS}
	if p.known[key] == nil {
		patch := tree.Diff(p.uploaded, p.complete(m.Kubelet.Wanted, m.Args, m.Pool.OS), notForThisMachine)
		p.known[key] = cmp.Or(patch, tree.NewMap(layout))
	}
	return p.known[key]
}

// complete returns the whole configuration file that gives the wanted settings.
func (p *Patches) complete(wanted, flags *tree.Node, os kube.OS) *tree.Node {
	file := p.base
	if os == kube.Windows {
		for _, setting := range cluster.LinuxOnlySettings() {
			if setting.Windows != nil {
				file = file.WithPath(setting.Path, setting.Windows)
			}
		}
	}
	file = tree.Merge(file, withoutNulls(wanted))
	// The kubelet drops its default signals as soon as one is given, so they are spelled out.
	if signals := wanted.Get("evictionHard"); signals.Is(tree.Map) && signals.Len() > 0 {
		builtIn := upstream.KubeletDefaults(p.version.Table(), cmp.Or(os, kube.Linux))
		defaults := cmp.Or(p.base.Get("evictionHard"), builtIn.Get("evictionHard"))
		file = file.With("evictionHard", tree.Merge(defaults, signals))
	}
	if reserved := reservedMemory(file, flags, p.version, os); reserved != nil {
		file = file.With("reservedMemory", reserved)
	}
	return file
}

// withoutNulls drops each null, and each map that then says nothing.
func withoutNulls(settings *tree.Node) *tree.Node {
	return settings.Rewrite(func(_ string, value *tree.Node) *tree.Node {
		switch value.Kind {
		case tree.Null:
			return nil
		case tree.Map:
			return withoutNulls(value).OrNil()
		}
		return value
	})
}

// reservedMemory returns the one value that the memory manager accepts: both reservations plus the hard
// threshold. It is nil if none is needed, or if it depends on the machine's size.
func reservedMemory(file, flags *tree.Node, version kube.Version, os kube.OS) *tree.Node {
	noPolicy := file.Get("memoryManagerPolicy") == nil && flags.Get("memory-manager-policy") == nil
	if file.Get("reservedMemory") != nil || noPolicy {
		return nil
	}
	effective := replay.RunKubelet(file, flags, version, os).Effective
	policy := effective.Get("memoryManagerPolicy")
	if !slices.Contains([]string{"Static", "BestEffort"}, policy.Str()) || flags.Get("reserved-memory") != nil {
		return nil
	}
	total := resource.NewQuantity(0, resource.BinarySI)
	summands := [][]string{
		{"kubeReserved", "memory"}, {"systemReserved", "memory"}, {"evictionHard", "memory.available"},
	}
	for _, path := range summands {
		part := effective.Get(path...)
		if part == nil || part.Str() == "0%" || part.Str() == "100%" { // the two ways to switch a signal off
			continue
		}
		amount, err := shape.ParseQuantity(part.Str())
		if err != nil {
			return nil
		}
		total.Add(amount)
	}
	if total.Sign() <= 0 {
		return nil
	}
	at := tree.Derived("both memory reservations plus the hard eviction threshold", policy.Origin)
	limits := tree.NewMap(at, tree.F("memory", tree.NewString(total.String(), at)))
	return tree.NewList(at, tree.NewMap(at, tree.F("numaNode", tree.NewInt(0, at)), tree.F("limits", limits)))
}
