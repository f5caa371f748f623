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

type windowsKey struct {
	kubelet      *cluster.Kubelet
	args, socket *tree.Node
}

// windowsSettings holds the settings of a windowsKey without those that Windows lacks, and the findings about them.
type windowsSettings struct {
	windowsKey
	found diag.List
}

// forWindows removes the Linux-only settings from a machine. A setting inherited from the top level is left out
// with a note. One that was written for Windows nodes is an error.
func (l *layers) forWindows(m *cluster.Machine) {
	key := windowsKey{m.Kubelet, m.Args, m.CRISocket}
	settings, known := l.windows[key]
	if !known {
		settings = l.withoutLinux(key)
		l.windows[key] = settings
	}
	m.Kubelet, m.Args, m.CRISocket = settings.kubelet, settings.args, settings.socket
	for _, finding := range settings.found {
		l.found.Add(finding.Affecting(m.In(l.c.Name)))
	}
}

func (l *layers) withoutLinux(key windowsKey) windowsSettings {
	settings := windowsSettings{windowsKey: key}
	wanted, leftOut := key.kubelet.Wanted, tree.NewMap(nil)
	// leave reports a setting, and returns whether to leave it out. It stays if the spec ignores the error.
	leave := func(name string, value, top *tree.Node, gate string) bool {
		finding := linuxOnlyFinding(name, value, top.From() == value.Origin, gate)
		settings.found.Add(finding)
		return finding.Severity == diag.Note || !readIgnores(l.root).covers(finding)
	}
	asFields := replay.RunKubelet(nil, key.args, l.c.Version, kube.Windows).Written
	gates := tree.Merge(wanted.Get("featureGates"), asFields.Get("featureGates"))
	for _, setting := range cluster.LinuxOnlySettings() {
		minor := l.c.Version.Table()
		if !setting.Span.Has(minor) {
			continue
		}
		works := replay.KubeletGate(setting.UnlessGate, gates, minor).True()
		if written := l.root.Get("os", "windows", "kubelet").Get(setting.Path...); !setting.Allows(written) {
			used := works || !setting.Allows(wanted.Get(setting.Path...))
			l.track(written, used, "it is for Linux, and every Windows pool overrides it")
		}
		if works {
			continue
		}
		name := strings.Join(setting.Path, ".")
		value, top := wanted.Get(setting.Path...), l.root.Get("kubelet").Get(setting.Path...)
		if !setting.Allows(value) && leave(name, value, top, setting.UnlessGate) {
			wanted = without(wanted, setting.Path)
			leftOut = leftOut.WithPath(append([]string{"kubelet"}, setting.Path...), value)
		}
		for flag, values := range key.args.All() {
			if upstream.Flags("kubelet")[flag].Field == name && !setting.Allows(asFields.Get(setting.Path...)) &&
				leave(flag, values, l.root.Get("kubeletExtraArgs", flag), setting.UnlessGate) {
				settings.args = settings.args.Without(flag)
				leftOut = leftOut.WithPath([]string{"kubeletExtraArgs", flag}, values)
			}
		}
	}
	if socket := key.socket; socket != nil && socket.Origin == l.root.Get("criSocket").From() &&
		(strings.HasPrefix(socket.Text, "unix:") || strings.HasPrefix(socket.Text, "/")) {
		settings.found.Add(linuxOnlyFinding("criSocket", socket, true, ""))
		settings.socket, leftOut = nil, leftOut.With("criSocket", socket)
	}
	settings.kubelet = &cluster.Kubelet{Wanted: wanted, LeftOut: leftOut.OrNil()}
	return settings
}

// without removes a nested key, and each map above it that becomes empty.
func without(node *tree.Node, path []string) *tree.Node {
	if len(path) == 1 {
		return node.Without(path[0])
	}
	return node.With(path[0], without(node.Get(path[0]), path[1:]).OrNil())
}

func linuxOnlyFinding(name string, value *tree.Node, inherited bool, gate string) diag.Diagnostic {
	if inherited {
		return diag.Notef("linux-only-setting-left-out",
			"`%s` is left out for Windows nodes, where it does not work", name).
			AtKey(value).Helpf("move it under `os.linux` to say so")
	}
	written := strings.Trim(value.String(), `"`)
	finding := diag.Errorf("linux-only-setting",
		"`%s` cannot be `%s` on Windows: the kubelet would exit or ignore it", name, written).AtKey(value)
	if gate != "" {
		return finding.Helpf("remove it here, or switch on the feature gate `%s`, which Kubernetes has from 1.%d",
			gate, upstream.Gates()[gate].Span.Since)
	}
	return finding.Helpf("remove it here, or move it under `os.linux`; nodecfg sets what Windows needs")
}
