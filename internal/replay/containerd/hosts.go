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

// AddHosts replays one hosts.toml.
func (c *Config) AddHosts(folder string, file *tree.Node) {
	host := c.Release.hostType()
	types := host.With("server", tree.NewString("string", nil)).With("host", tree.NewMap(nil, tree.F(anyKey, host)))
	c.Hosts = append(c.Hosts, Hosts{folder, c.decode(types, []string{HostsFile}, file, nil)})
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

// HostsFile is the name of a registry's file. It also starts the Path of what is ignored or mistyped in one.
const HostsFile = "hosts.toml"
