package kind

import (
	"net"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// This file adapts settings that are right for real machines but would break the kind twin,
// and reconciles the findings on the two.

// machineFlags name the real cluster's etcd and its API server's port. The twin has its own of both.
var machineFlags = []string{
	"etcd-servers", "etcd-servers-overrides", "etcd-cafile", "etcd-certfile", "etcd-keyfile", "secure-port",
}

// withoutMachineFlags drops the flags of a component that hold on the real machines only.
func (t *twin) withoutMachineFlags(binary string, args *tree.Node) *tree.Node {
	if !t.c.Has(cluster.Kubeadm) {
		return args
	}
	return args.Rewrite(func(name string, values *tree.Node) *tree.Node {
		ownAddress := name == "bind-address" && net.ParseIP(values.Get("0").Str()).IsGlobalUnicast()
		if !ownAddress && (binary != "kube-apiserver" || !slices.Contains(machineFlags, name)) {
			return values
		}
		t.found.Add(diag.Notef(ruleDiffers,
			"the kind twin leaves out `%s`: its nodes have addresses, ports and an etcd of their own", name).
			AtKey(values).Helpf("it applies to real machines only"))
		return nil
	})
}

// withMemoryThreshold gives a machine the kubelet's default for memory.available, which kind leaves out, where
// other settings count on it: above all a reservedMemory, whose sum must include the threshold.
func (t *twin) withMemoryThreshold(m *cluster.Machine) *cluster.Machine {
	signal := []string{"evictionHard", "memory.available"}
	settings := replay.RunKubelet(m.Kubelet.Wanted, m.Args, t.c.Version, kube.Linux).Written
	reserves := settings.Get("systemReserved", "memory") != nil || settings.Get("kubeReserved", "memory") != nil
	cannotDerive := settings.Get("reservedMemory") != nil || m.Args.Get("reserved-memory") != nil || !reserves
	static := settings.Get("memoryManagerPolicy").Str() == "Static"
	counted := static && cannotDerive || settings.Get("evictionMinimumReclaim", signal[1]) != nil
	if !counted || !t.c.Has(cluster.Kubeadm) || m.Kubelet.Wanted.Get(signal...) != nil {
		return m
	}
	threshold := upstream.KubeletDefaults(t.c.Version.Table(), kube.Linux).Get(signal...)
	adapted := *m
	adapted.Kubelet = &cluster.Kubelet{Wanted: m.Kubelet.Wanted.WithPath(signal, threshold)}
	return &adapted
}

// kubeletFlags returns a machine's flags. A null removes kind's provider-id, which would beat the spec's field.
func kubeletFlags(m *cluster.Machine) *tree.Node {
	if id := m.Kubelet.Wanted.Get("providerID"); id.IsSet() && m.Args.Get("provider-id") == nil {
		return m.Args.With("provider-id", tree.NewList(layout, tree.NewNull(layout)))
	}
	return m.Args
}

var twinOnly = diag.Caveat{
	Where: "in the kind twin",
	Help:  "or change the twin under `kindCluster`, or leave `kind` out of `targets`",
}

// Beside compares the twin's findings with those on the real machines. A finding that both have takes the
// machines' words, so that it is reported once. One that only the twin has says so.
func Beside(machines, twin diag.List) diag.List {
	type place struct {
		rule, file   string
		line, column int
	}
	at := func(d diag.Diagnostic) place { return place{d.Rule, d.File, d.Line, d.Column} }
	shared, said := map[place]diag.Diagnostic{}, map[string]bool{}
	for _, d := range machines {
		shared[at(d)], said[d.Message] = d, true
	}
	for i, d := range twin {
		switch same, ok := shared[at(d)]; {
		case ok && said[d.Message]:
		case ok && (same.Severity == diag.Error || d.Severity != diag.Error):
			twin[i] = same.Affecting(d.Subjects...)
		default:
			twin[i].Caveat = twinOnly
		}
	}
	return twin
}
