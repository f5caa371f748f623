package spec

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// blankDiscards is the finding for a key with nothing after its colon, which discards an inherited value.
func blankDiscards(key string, value, inherited *tree.Node) diag.Diagnostic {
	return diag.Warningf("empty-value",
		"`%s` has nothing after its colon, so it is null, and discards what is inherited here", key).
		AtKey(value).Relate(inherited.From(), "the inherited value").
		Helpf("remove the line to keep what is inherited, or write `%s: null` to discard it", key)
}

// blanksOver reports each blank at or below a key that discards an inherited value.
func (r *resolver) blanksOver(key string, value, inherited *tree.Node) {
	if !inherited.OrNil().IsSet() {
		return
	}
	if load.IsBlank(value) {
		r.found.Add(blankDiscards(key, value, inherited))
	}
	for name, entry := range value.All() {
		r.blanksOver(name, entry, inherited.Get(name))
	}
}

// blankEntries reports the labels, flags or gates that are named without a value, and so not set at all.
func (r *resolver) blankEntries(entries, inherited *tree.Node, example string) {
	for name, value := range entries.All() {
		if !load.IsBlank(value) || inherited.Get(name) != nil {
			continue
		}
		const message = "`%s` has no value, so it is null, and is not set"
		if help := load.StrayKey(entries, name); help != "" {
			r.found.Add(diag.Errorf("empty-value", message, name).AtKey(value).Helpf("%s", help))
			continue
		}
		r.found.Add(diag.Warningf("empty-value", message, name).AtKey(value).
			Helpf("give it a value, such as `%s: %s`, or remove it", name, example))
	}
}

// blanksInLayer checks a layer against the machine that it is laid over.
func (l *layers) blanksInLayer(m cluster.Machine, layer *tree.Node) {
	if m.Kubelet.Wanted != l.gates.Wanted {
		l.blanksOver("kubelet", layer.Get("kubelet"), m.Kubelet.Wanted)
	}
	if taints := layer.Get("taints"); load.IsBlank(taints) && !tree.Equal(m.Taints, defaultTaints(m.Pool)) {
		l.blanksOver("taints", taints, m.Taints)
	}
	l.blanksOver("kubeletExtraArgs", layer.Get("kubeletExtraArgs"), m.Args)
	l.blanksOver("labels", layer.Get("labels"), m.Labels)
	l.blanksOver("criSocket", layer.Get("criSocket"), m.CRISocket)
	l.blanksOver("windows", layer.Get("windows"), m.Windows)
	l.blanksOver("host", layer.Get("host"), m.Host)
	l.blanksOver("containerd", layer.Get("containerd"), m.Containerd)
	l.blanksOver("machine", layer.Get("machine"), m.Hardware)
	l.blanksOver("staticPods", layer.Get("staticPods"), m.StaticPodEntries)
	l.blankEntries(layer.Get("host", "sysctls"), m.Host.Get("sysctls"), "1")
	l.blankEntries(layer.Get("host", "files"), m.Host.Get("files"), "FILE")
	l.blankEntries(layer.Get("kubeletExtraArgs"), m.Args, "true")
	l.blankEntries(layer.Get("labels"), m.Labels, `""`)
}

// blanksInCluster checks the cluster-wide maps: the feature gates and the control plane's flags.
func (r *resolver) blanksInCluster(root *tree.Node) {
	r.blankEntries(root.Get("featureGates"), nil, "true")
	for _, name := range components {
		r.blankEntries(root.Get("controlPlane", name, "extraArgs"), nil, "true")
	}
}
