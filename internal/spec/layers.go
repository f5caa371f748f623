package spec

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// layers applies node settings, lowest first: top level, os, pool, node.
// A layer that does not change a setting passes on the same pointer, so later stages can use it as a cache key.
type layers struct {
	*resolver
	root    *tree.Node
	gates   *cluster.Kubelet
	starts  map[start]cluster.Machine
	windows map[windowsKey]windowsSettings
	hosts   map[hostKey]resolvedHost

	containerds map[containerdKey]resolvedContainerd
}

type start struct {
	os           kube.OS
	controlPlane bool
}

func newLayers(r *resolver, root *tree.Node) *layers {
	l := &layers{
		resolver: r, root: root,
		starts: map[start]cluster.Machine{}, windows: map[windowsKey]windowsSettings{},
		hosts:       map[hostKey]resolvedHost{},
		containerds: map[containerdKey]resolvedContainerd{},
	}
	l.gates = &cluster.Kubelet{Wanted: tree.NewMap(nil, tree.F("featureGates", root.Get("featureGates").OrNil()))}
	r.c.Kubelet = l.overlayKubelet(l.gates, root.Get("kubelet"), nil)
	return l
}

// start returns what every machine of a pool's OS and role inherits.
func (l *layers) start(pool *cluster.Pool) cluster.Machine {
	key := start{pool.OS, pool.IsControlPlane()}
	machine, known := l.starts[key]
	if !known {
		machine = cluster.Machine{Pool: pool, Kubelet: l.gates, Taints: defaultTaints(pool)}
		machine = l.apply(l.apply(machine, l.root, false), l.root.Get("os", string(pool.OS)), false)
		l.starts[key] = machine
	}
	machine.Pool = pool
	return machine
}

// apply lays one layer over a machine. own is set for the layers of one pool or node.
func (l *layers) apply(m cluster.Machine, layer *tree.Node, own bool) cluster.Machine {
	if layer.Len() == 0 {
		return m
	}
	l.rawForms(layer, "node")
	if m.Pool.OS == kube.Windows {
		layer = l.linuxOnlyKeys(layer)
	}
	l.blanksInLayer(m, layer)
	below := m
	args := layer.Get("kubeletExtraArgs")
	m.Kubelet = l.overlayKubelet(m.Kubelet, layer.Get("kubelet"), args)
	m.Args = tree.Merge(withoutRestored(m.Args, layer.Get("kubelet")), listValues(args))
	m.Labels = tree.Merge(m.Labels, layer.Get("labels"))
	m.CRISocket = tree.Merge(m.CRISocket, layer.Get("criSocket"))
	m.Host = tree.Merge(m.Host, layer.Get("host"))
	m.Containerd = tree.Merge(m.Containerd, layer.Get("containerd"))
	m.Hardware = tree.Merge(m.Hardware, layer.Get("machine"))
	m.StaticPodEntries = tree.Merge(m.StaticPodEntries, layer.Get("staticPods")).OrNil()
	m.Taints = l.taints(m, layer.Get("taints"), own)
	if windows := layer.Get("windows"); windows.IsSet() && m.Pool.OS == kube.Linux {
		l.found.Add(diag.Errorf("windows-only-setting", "`windows` sets up Windows nodes, but these run Linux").
			AtKey(windows).Helpf("add `os: windows` to the pool, or remove this"))
	} else if windows != nil {
		m.Windows = tree.Merge(m.Windows, windows)
		l.track(windows, l.c.Has(cluster.PowerShell), "no cluster has the `powershell` target")
	}
	m.Removed = removed(below, m, layer)
	return m
}

// finish applies what depends on all layers together.
func (l *layers) finish(m cluster.Machine) *cluster.Machine {
	if m.Pool.OS == kube.Windows {
		l.forWindows(&m)
	}
	if m.CRISocket == nil {
		m.CRISocket = defaultSockets[m.Pool.OS]
	}
	l.resolveContainerd(&m)
	l.resolveHost(&m) // last, as it pins the package to the version in m.Containerd
	return &m
}

var defaultSockets = map[kube.OS]*tree.Node{
	kube.Linux: tree.NewString(cluster.HostOf(kube.Linux).CRISocket, tree.Default("containerd's socket")),
	kube.Windows: tree.NewString(cluster.HostOf(kube.Windows).CRISocket,
		tree.Default("containerd's socket on Windows")),
}

func (l *layers) overlayKubelet(below *cluster.Kubelet, settings, args *tree.Node) *cluster.Kubelet {
	wanted := below.Wanted
	// A flag overrides the same setting from a lower layer, so that field is dropped.
	// Feature gates are the exception: the kubelet merges the flag with the field.
	for name, value := range args.All() {
		if field := upstream.Flags("kubelet")[name].Field; field != "" && field != "featureGates" && value.IsSet() {
			if path := strings.Split(field, "."); wanted.Get(path...) != nil {
				wanted = wanted.WithPath(path, nil)
			}
		}
	}
	switch {
	case settings.Is(tree.Null):
		wanted = l.gates.Wanted
	case settings.Is(tree.Map):
		wanted = tree.Overlay(wanted, settings)
	}
	if signals := settings.Get("evictionHard"); signals.Is(tree.Map) && signals.Len() == 0 {
		l.found.Add(diag.Warningf("setting-unused",
			"an empty `evictionHard` switches nothing off in a spec: maps merge with the defaults").
			At(signals).Helpf("set each signal that you do not want to `null`"))
	}
	if wanted == below.Wanted {
		return below
	}
	return &cluster.Kubelet{Wanted: wanted}
}

// withoutRestored drops each inherited flag whose field a layer sets to null. The null asks for the default,
// and the flag would override it.
func withoutRestored(args, settings *tree.Node) *tree.Node {
	if settings.Len() == 0 {
		return args
	}
	return args.Rewrite(func(name string, values *tree.Node) *tree.Node {
		field := upstream.Flags("kubelet")[name].Field
		if field != "" && settings.Get(strings.Split(field, ".")...).Is(tree.Null) {
			return nil
		}
		return values
	})
}

// listValues gives each flag a list of values. An empty list removes the flag, as null does.
func listValues(args *tree.Node) *tree.Node {
	return args.Rewrite(func(_ string, value *tree.Node) *tree.Node {
		if list := asList(value); list != nil {
			return list
		}
		return tree.NewNull(value.Origin)
	})
}

func defaultTaints(pool *cluster.Pool) *tree.Node {
	if pool.IsControlPlane() {
		return replay.ControlPlaneTaints
	}
	return nil
}
