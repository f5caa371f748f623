package containerd

import (
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// OfSpec replays a machine's `containerd` settings, in which `config` is the whole config.toml.
// It returns nil if there are none, or if they name no release.
func OfSpec(settings *tree.Node, os kube.OS) *Config {
	release, ok := ParseRelease(settings.Get("version").Str())
	if !ok || !settings.Get("config").Is(tree.Map) {
		return nil
	}
	c := Run(release, os, settings.Get("config"))
	c.Named, c.Partial = settings.Get("version"), settings.Get("config", "imports").Len() > 0
	for name, registry := range settings.Get("registries").All() {
		if registry.Is(tree.Map) {
			c.AddHosts(HostsFolder(name), HostsOf(registry))
		}
	}
	return c
}

// hostKeys pairs the spec's keys for a host with those of hosts.toml, in the order in which they are written.
var hostKeys = [][2]string{
	{"server", "server"}, {"capabilities", "capabilities"}, {"overridePath", "override_path"}, {"ca", "ca"},
	{"client", "client"}, {"skipVerify", "skip_verify"}, {"dialTimeout", "dial_timeout"}, {"headers", "header"},
}

// HostsOf returns the hosts.toml for an entry of a machine's `containerd.registries`, whose mirrors are all maps.
func HostsOf(registry *tree.Node) *tree.Node {
	// The table is written even if it is empty: before 1.7.32, containerd drops a file that has none.
	mirrors := tree.NewMap(registry.Origin)
	for _, mirror := range registry.Get("mirrors").List() {
		if url := mirror.Get("url"); url.Is(tree.String) {
			host := hostOf(mirror)
			host.Origin = url.Origin
			mirrors = mirrors.With(url.Text, host)
		}
	}
	return hostOf(registry).With("host", mirrors)
}

// SettingsOf returns a host of a hosts.toml under the spec's keys, with its values as they are.
func SettingsOf(host *tree.Node) *tree.Node {
	settings := tree.NewMap(host.Origin)
	for _, names := range hostKeys {
		settings = settings.With(names[0], host.Get(names[1]))
	}
	return settings
}

func hostOf(settings *tree.Node) *tree.Node {
	host := tree.NewMap(settings.Origin)
	for _, names := range hostKeys {
		value := settings.Get(names[0])
		if names[0] == "client" && value.Is(tree.Map) {
			value = tree.NewList(value.Origin, tree.NewList(value.Origin, value.Get("cert"), value.Get("key")))
		}
		if value != nil {
			host.Fields = append(host.Fields, tree.F(names[1], value))
		}
	}
	return host
}
