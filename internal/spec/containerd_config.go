package spec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

const ruleContainerdConflict = "containerd-spec-conflict"

// containerdFile builds one config.toml. Settings are named as in version 2, and land where the release reads them.
type containerdFile struct {
	*layers
	release containerd.Release
	os      kube.OS
	table   *tree.Node
}

func (f *containerdFile) derive(key containerdKey, written *tree.Node, origin *tree.Origin) *tree.Node {
	version := tree.NewInt(f.release.ConfigVersion(), tree.Default("the newest that this containerd reads"))
	f.table = tree.NewMap(origin, tree.F("version", version))
	repository := f.root.Get("kubeadm", "cluster", "imageRepository")
	f.set(containerd.Path("$cri.sandbox_image"), replay.PauseImage(repository, f.c.Version))
	// One folder only: from 2.1, containerd takes its own default, a list, for a single name.
	f.set(containerd.Path("$cri.registry.config_path"),
		tree.NewString(containerd.CertsFolder(f.os), tree.Default("where nodecfg puts each hosts.toml")))
	f.setCNI(key)
	f.setRuntimes(written)
	f.setOwn(written.Get("config"))
	if f.os == kube.Linux {
		f.setCgroupDriver(f.systemdCgroup(key))
	}
	return f.table
}

// set writes one setting. It may replace what is derived, but not what the spec says elsewhere.
func (f *containerdFile) set(path []string, value *tree.Node) {
	path, value = f.release.Place(path, value)
	if value == nil {
		return
	}
	value = f.release.Coerce(path, value)
	old := f.table.Get(path...)
	if value.Is(tree.Map) && old != nil {
		return
	}
	if old.From().InFile() && !strings.Contains(old.Origin.Path, "containerd.config.") && !tree.Equal(old, value) {
		f.found.Add(diag.Errorf(ruleContainerdConflict, "this sets `%s`, which `%s` sets otherwise",
			path[len(path)-1], old.Origin.Path).At(value).Relate(old.Origin, "the other value").
			Helpf("remove one of them"))
	}
	f.table = f.table.WithPath(path, value.Over(old))
}

// setCNI names the folders even where they are upstream's default, because Debian's containerd has another built in.
func (f *containerdFile) setCNI(key containerdKey) {
	origin := tree.Default("where network plugins install")
	binaries, configs := tree.NewString("/opt/cni/bin", origin), tree.NewString("/etc/cni/net.d", origin)
	if f.os == kube.Windows {
		origin = tree.Default("the default of Install-Containerd.ps1")
		binaries = cmp.Or(key.windows.Get("cniBinPath"), tree.NewString("c:/opt/cni/bin", origin))
		configs = cmp.Or(key.windows.Get("cniConfigPath"), tree.NewString("c:/etc/cni/net.d", origin))
	}
	path, value := f.release.Place(containerd.Path("$cri.cni.bin_dir"), binaries)
	family, _, _ := strings.Cut(key.distribution.Str(), "-")
	if packaged := containerd.PackagedCNI(family); packaged != "" && value.Is(tree.List) {
		value = tree.NewList(origin, binaries,
			tree.NewString(packaged, tree.Derived("the distribution's own CNI plugins", key.distribution.Origin)))
	}
	f.set(path, value)
	f.set(containerd.Path("$cri.cni.conf_dir"), configs)
}

// setRuntimes restates the built-in runtimes, which containerd 1 forgets once a file names any.
func (f *containerdFile) setRuntimes(written *tree.Node) {
	builtIn := containerd.Run(f.release, f.os, tree.NewMap(nil))
	name, runtimes := builtIn.Runtimes()
	f.set(containerd.Path("$cri.containerd.default_runtime_name"), cmp.Or(written.Get("defaultRuntime"), name))
	under := func(path ...string) []string { return append(containerd.Path("$cri.containerd.runtimes"), path...) }
	for path, value := range runtimes.Leaves() {
		if f.os == kube.Windows || path[1] == "runtime_type" {
			f.set(under(path...), value)
		}
	}
	usual := runtimes.Get(name.Text, "runtime_type")
	for name, runtime := range written.Get("runtimes").All() {
		f.set(under(name, "runtime_type"), cmp.Or(runtime.Get("type"),
			tree.NewString(usual.Text, tree.Derived("the usual type of runtime", runtime.Origin))))
		for path, value := range runtime.Get("options").Leaves() {
			f.set(slices.Concat(under(name, "options"), path), f.expanded(value))
		}
	}
}

// setOwn lays the spec's `config` over what is derived.
func (f *containerdFile) setOwn(config *tree.Node) {
	if version := config.Get("version"); version != nil && version.Str() != strconv.Itoa(f.release.ConfigVersion()) {
		f.found.Add(diag.Warningf("setting-unused",
			"`%s` has no effect: nodecfg writes the version that suits the release", version.Origin.Path).
			AtKey(version).Helpf("remove it; `config` takes the names of any version"))
	}
	for path, value := range config.Without("version").Leaves() {
		if isRegistryLogin(path, value) {
			f.found.Add(registrySecret(value))
			continue
		}
		f.set(slices.Clone(path), f.expanded(value))
	}
}

// expanded reports a text that holds a variable, as the type check does where it knows that a key takes text.
func (f *containerdFile) expanded(value *tree.Node) *tree.Node {
	if !value.Is(tree.String) {
		return value
	}
	value, found := (&shape.Type{Kind: shape.String}).Check(value,
		shape.Options{Dialect: load.Spec, Accepted: readIgnores(f.root).covers})
	f.found.Add(found...)
	return value
}

// setCgroupDriver gives the option to each runtime of runc's type, since none inherits it from another.
func (f *containerdFile) setCgroupDriver(systemd *tree.Node) {
	path, _ := f.release.Place(containerd.Path("$cri.containerd.runtimes"), nil)
	for name, runtime := range f.table.Get(path...).All() {
		options := runtime.Get("options")
		written := options.Get("SystemdCgroup") != nil
		if runtime.Get("runtime_type").Str() == containerd.Runc && !written &&
			(options == nil || options.Is(tree.Map)) {
			f.set(slices.Concat(path, []string{name, "options", "SystemdCgroup"}), systemd)
		}
	}
}
