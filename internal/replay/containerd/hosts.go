package containerd

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// Hosts is one hosts.toml.
type Hosts struct {
	// Folder is the name of its folder, which says what registry it is for.
	Folder string
	// Table holds the keys that containerd knows.
	Table *tree.Node
}

// HostsFolder returns the folder of a registry's hosts.toml. containerd finds a port in this form on both systems.
func HostsFolder(registry string) string {
	if i := strings.LastIndex(registry, ":"); i > 0 {
		return registry[:i] + "_" + registry[i+1:] + "_"
	}
	return registry
}

// Folder returns the folder of config.toml on a machine.
func Folder(os kube.OS) string {
	if os == kube.Windows {
		return "C:/Program Files/containerd"
	}
	return "/etc/containerd"
}

// CertsFolder returns the folder that has a folder for each registry.
func CertsFolder(os kube.OS) string { return Folder(os) + "/certs.d" }

func (r Release) hostType() *tree.Node { return upstream.ContainerdTypes(r.Minor).Get("host") }

// hostsType describes a hosts.toml: the server's own settings, and the mirrors.
func (r Release) hostsType() *tree.Node {
	host := r.hostType()
	return host.With("server", tree.NewString("string", nil)).With("host", tree.NewMap(nil, tree.F(anyKey, host)))
}

// AddHosts replays one hosts.toml.
func (c *Config) AddHosts(folder string, file *tree.Node) {
	table := c.decode(c.Release.hostsType(), []string{HostsFile}, file, nil)
	c.Hosts = append(c.Hosts, Hosts{folder, table})
	c.checkTexts(table)
	for _, mirror := range table.Get("host").All() {
		c.checkTexts(mirror)
	}
	for _, d := range c.dropped {
		key := d.Path[len(d.Path)-1]
		d.Nearest = diag.Nearest(key, d.table.Keys())
		for _, r := range Releases() {
			if d.Reason == Unknown && r.hostType().Get(key) != nil {
				d.Reason, d.Release = TooNew, r
			}
		}
		if key == "server" {
			d.Instead = []string{key}
		}
		c.Ignored = append(c.Ignored, d.Ignored)
	}
	c.dropped = nil
}

// checkTexts checks the settings of a host that take a text or a list, which containerd decodes by hand.
func (c *Config) checkTexts(host *tree.Node) {
	settings := []tree.Field{tree.F("ca", host.Get("ca")), tree.F("client", host.Get("client"))}
	for name, value := range host.Get("header").All() {
		settings = append(settings, tree.F(name, value))
	}
	for _, setting := range settings {
		isPair := func(n *tree.Node) bool { return setting.Key == "client" && n.Len() == 2 }
		wrong := setting.Value.Find(func(n *tree.Node) bool {
			return n.Kind != tree.String && n.Kind != tree.Unknown &&
				(n.Kind != tree.List || n != setting.Value && !isPair(n))
		})
		if wrong != nil {
			c.Mistyped = append(c.Mistyped, Mistyped{[]string{HostsFile, setting.Key}, wrong, "string or a list"})
		}
	}
}

// PullsLocally reports whether the CRI plugin pulls images itself. From 2.1 it leaves that to the transfer service,
// unless it has a setting which that lacks.
func (c *Config) PullsLocally() bool {
	for _, name := range []string{
		"use_local_image_pull", "discard_unpacked_layers", "image_pull_with_sync_fs",
		"registry.mirrors", "registry.configs", "registry.auths",
	} {
		if !isZero(c.Get("$images." + name)) {
			return true
		}
	}
	return c.Get("$images.max_concurrent_downloads").Str() != "3" ||
		c.Get("$images.disable_snapshot_annotations").True() == (c.OS == kube.Windows)
}

// HostsFile is the name of a registry's file. It also starts the Path of what is ignored or mistyped in one.
const HostsFile = "hosts.toml"
