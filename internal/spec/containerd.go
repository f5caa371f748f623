package spec

import (
	"cmp"
	"strconv"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// containerdKey is all that a machine's containerd depends on, besides the cluster.
type containerdKey struct {
	settings, windows, distribution, args *tree.Node
	kubelet                               *cluster.Kubelet
	os                                    kube.OS
}

type resolvedContainerd struct {
	settings, windows *tree.Node
	certificates      []cluster.File
}

// resolveContainerd works the derived values into a machine's containerd: the release, and the whole of `config`.
func (l *layers) resolveContainerd(m *cluster.Machine) {
	if m.Containerd.Is(tree.Unknown) || m.Containerd == nil && m.Host == nil {
		return
	}
	key := containerdKey{m.Containerd, m.Windows, m.Host.Get("distribution"), m.Args, m.Kubelet, m.Pool.OS}
	resolved, known := l.containerds[key]
	if !known {
		resolved = l.deriveContainerd(key, cmp.Or(m.Containerd, m.Host).Origin)
		l.containerds[key] = resolved
	}
	m.Containerd, m.Windows, m.Certificates = resolved.settings, resolved.windows, resolved.certificates
}

func (l *layers) deriveContainerd(key containerdKey, origin *tree.Origin) resolvedContainerd {
	written, resolved := key.settings, resolvedContainerd{windows: key.windows}
	version := l.containerdVersion(key)
	if key.os == kube.Windows {
		written = l.withoutLinuxRuntimes(written)
		if version.Origin.InFile() && key.windows.Get("containerdVersion") == nil {
			resolved.windows = key.windows.With("containerdVersion", version)
		}
	}
	registries, certificates := l.registries(written.Get("registries"), key.os)
	resolved.certificates = certificates
	resolved.settings = tree.NewMap(origin,
		tree.F("version", version), tree.F("registries", registries.OrNil()),
		tree.F("runtimes", written.Get("runtimes").OrNil()), tree.F("defaultRuntime", written.Get("defaultRuntime")))
	if release, ok := containerd.ParseRelease(version.Str()); ok && !release.TooOld() {
		file := containerdFile{layers: l, release: release, os: key.os}
		config := file.derive(key, written, origin)
		name, _ := release.Place(containerd.Path("$cri.containerd.default_runtime_name"), nil)
		resolved.settings = resolved.settings.With("defaultRuntime", config.Get(name...)).With("config", config)
	}
	return resolved
}

var windowsTables = sync.OnceValue(func() *tree.Node { return cuefile.Data("powershell.cue", nil) })

// DefaultContainerd returns the release that a machine gets if its spec names none.
func DefaultContainerd(kubernetes kube.Version, os kube.OS) string {
	if os != kube.Windows {
		return containerd.LinuxDefault(kubernetes)
	}
	return windowsTables().Get("windowsRuntime", strconv.Itoa(kubernetes.Table()), "containerdVersion", "default").Str()
}

// containerdVersion returns the release that a machine gets. On Windows, `windows.containerdVersion` names it too, and
// overrides one that is written for all machines.
func (l *layers) containerdVersion(key containerdKey) *tree.Node {
	version := key.settings.Get("version")
	if own := key.windows.Get("containerdVersion"); own != nil {
		inherited := version.From() == l.root.Get("containerd", "version").From()
		if version.IsScalar() && own.IsScalar() && !inherited &&
			strings.TrimPrefix(version.Text, "v") != strings.TrimPrefix(own.Text, "v") {
			l.found.Add(diag.Errorf(ruleContainerdConflict,
				"`windows.containerdVersion` is `%s`, but `containerd.version` is `%s`", own.Text, version.Text).
				At(own).Relate(version.Origin, "the other version").Helpf("remove one of them: they mean the same"))
		}
		return own.Over(version)
	}
	suits := tree.Default("the release that suits the cluster's Kubernetes")
	switch release, ok := containerd.ParseRelease(version.Str()); {
	case version == nil:
		return tree.NewString(DefaultContainerd(l.c.Version, key.os), suits)
	case !version.IsScalar() || ok && !release.TooOld():
		return version
	case ok:
		l.found.Add(diag.Errorf("containerd-version-invalid",
			"containerd `%s` has no CRI v1; the kubelet would exit at start", version.Text).At(version).
			Helpf("use %s, or remove `version`", containerd.LinuxDefault(l.c.Version)))
	default:
		l.found.Add(diag.Errorf("containerd-version-invalid", "`%s` is not a containerd release", version.Text).
			At(version).Helpf("write one such as `%s`, or remove `version`", containerd.LinuxDefault(l.c.Version)))
	}
	return &tree.Node{Kind: tree.Unknown, Origin: version.Origin}
}

// withoutLinuxRuntimes leaves out the runtimes that a Windows machine inherits from the top level, and cannot run.
func (l *layers) withoutLinuxRuntimes(settings *tree.Node) *tree.Node {
	top := l.root.Get("containerd")
	runtimes := settings.Get("runtimes").Rewrite(func(name string, runtime *tree.Node) *tree.Node {
		if runtime.Origin != top.Get("runtimes", name).From() || runtime.Get("type").Str() == containerd.Runhcs {
			return runtime
		}
		l.found.Add(linuxOnlyFinding("containerd.runtimes."+name, runtime, true, ""))
		return nil
	})
	name := settings.Get("defaultRuntime")
	if name != nil && name.Origin == top.Get("defaultRuntime").From() && runtimes.Get(name.Text) == nil {
		settings = settings.Without("defaultRuntime")
	}
	return settings.With("runtimes", runtimes)
}

// systemdCgroup returns runc's option that agrees with a kubelet's driver. kubeadm's default is systemd.
func (l *layers) systemdCgroup(key containerdKey) *tree.Node {
	wanted := tree.Merge(tree.NewMap(nil), key.kubelet.Wanted)
	driver := replay.RunKubelet(wanted, key.args, l.c.Version, kube.Linux).Written.Get("cgroupDriver")
	return tree.NewBool(driver.Str() != "cgroupfs", tree.Derived("the kubelet's cgroup driver", driver.From()))
}
