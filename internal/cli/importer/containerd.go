package importer

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

// portFolder matches the folder of a registry that has a port: host_5000_.
var portFolder = regexp.MustCompile(`_(\d+)_$`)

// containerd turns one machine's config.toml and hosts.toml files into `containerd`.
func (im *importer) containerd(documents []source.Document) {
	files := containerd.Read(source.Disk{}, documents...)
	im.faults.Add(files.Faults...)
	os, settings := files.GuessOS(), tree.NewMap(nil)
	if os != kube.Windows {
		os = kube.Linux
	}
	// The files name no release. The spec needs one only if they are not for the default.
	release, _ := containerd.ParseRelease(containerd.LinuxDefault(im.cluster.Version))
	isUsual := func(r containerd.Release) bool { return r.Minor == release.Minor }
	if candidates := files.Candidates(); len(candidates) > 0 && !slices.ContainsFunc(candidates, isUsual) {
		release = candidates[0]
		settings = settings.With("version", text(release.String()))
	}
	config, faults := files.Run(release, os)
	im.faults.Add(faults...)
	for _, ignored := range config.Ignored {
		im.leaveOut(ignored.Value, strings.Join(ignored.Path, "."), "containerd ignores it")
	}
	for _, mistyped := range config.Mistyped {
		im.leaveOut(mistyped.Value, strings.Join(mistyped.Path, "."), "containerd takes a "+mistyped.Want+" there")
	}
	settings = im.containerdConfig(settings, config)
	for _, hosts := range config.Hosts {
		if name := portFolder.ReplaceAllString(hosts.Folder, ":$1"); name == "." || name == "/" {
			im.leaveOut(hosts.Table, containerd.HostsFile, "give its path with its folder, which names the registry")
		} else {
			settings = settings.WithPath([]string{"registries", name}, im.registry(hosts.Table))
		}
	}
	place := []string{"containerd"}
	if slices.ContainsFunc(im.cluster.Nodes, func(n *replay.Node) bool { return n.OS == kube.Windows }) {
		place = []string{"os", string(os), "containerd"}
	}
	im.spec = im.spec.WithPath(place, settings)
}

// containerdConfig adds what config.toml sets, less containerd's defaults and what a spec derives.
func (im *importer) containerdConfig(settings *tree.Node, config *containerd.Config) *tree.Node {
	defaults := containerd.Run(config.Release, config.OS, tree.NewMap(nil)).Filled()
	for path, value := range config.Effective.Leaves() {
		if !value.Origin.InFile() || tree.Equal(value, defaults.Get(path...)) || value.OrNil() == nil {
			continue
		}
		name, last := strings.Join(path, "."), path[len(path)-1]
		registry := slices.Index(path, "registry")
		switch runtimes := slices.Index(path, "runtimes"); {
		case name == "version", last == "SystemdCgroup", registry > 0 && last == "config_path",
			(last == "sandbox_image" || last == "sandbox") && strings.HasPrefix(value.Str(), im.imageRepository()+"/"):
		case name == "imports":
			im.leaveOut(value, name, "a spec writes one config.toml; give the files that it imports to `import` too")
		case registry > 0 && path[registry+1] == "mirrors" && last == "endpoint":
			host := strings.Replace(path[registry+2], "*", "_default", 1)
			settings = settings.WithPath([]string{"registries", host, "mirrors"}, value)
		case registry > 0:
			im.leaveOut(value, name, "logins do not belong in git, and the rest goes under `containerd.registries`")
		case last == "default_runtime_name":
			settings = settings.With("defaultRuntime", value)
		case runtimes > 0 && len(path) == runtimes+3 && last == "runtime_type":
			settings = settings.WithPath([]string{"runtimes", path[runtimes+1], "type"}, value)
		case runtimes > 0 && len(path) > runtimes+3 && path[runtimes+2] == "options":
			if value.Str() != "" || !value.IsScalar() {
				settings = settings.WithPath(append([]string{"runtimes"}, path[runtimes+1:]...), value)
			}
		default:
			settings = settings.WithPath(append([]string{"config"}, path...), value)
		}
	}
	return settings
}

func (im *importer) imageRepository() string {
	if written := im.cluster.Config.Get("imageRepository").Str(); written != "" {
		return written
	}
	return "registry.k8s.io"
}

// registry turns a hosts.toml into an entry of `containerd.registries`.
func (im *importer) registry(table *tree.Node) *tree.Node {
	mirrors := tree.NewList(nil)
	for url, host := range table.Get("host").All() {
		mirror := text(url)
		if own := im.registryHost(host); own.Len() > 0 {
			mirror = tree.Merge(tree.NewMap(nil, tree.F("url", mirror)), own)
		}
		mirrors.Items = append(mirrors.Items, mirror)
	}
	return im.registryHost(table).With("mirrors", mirrors.OrNil())
}

func (im *importer) registryHost(host *tree.Node) *tree.Node {
	settings := containerd.SettingsOf(host)
	im.leaveOut(settings.Get("ca"), "ca", "copy that file beside the spec, and name it as `ca`")
	im.leaveOut(settings.Get("headers"), "header", "it may hold a credential; add harmless ones as `headers`")
	im.leaveOut(settings.Get("client"), "client", "write it as `client: {cert: PATH, key: PATH}`")
	if slices.Equal(settings.Get("capabilities").Strings(), []string{"pull", "resolve"}) {
		settings = settings.Without("capabilities")
	}
	return settings.Without("ca", "headers", "client")
}
