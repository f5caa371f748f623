// Package containerd emits containerd's config.toml, and a hosts.toml for each registry.
package containerd

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	replayed "github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/host"
)

// windowsFolder is the folder, in a Windows machine's folder, that stands for containerd's own.
const windowsFolder = "containerd"

// Emit returns the files of every machine that has `host` or `containerd`.
func Emit(c *cluster.Cluster) ([]artifact.File, diag.List) {
	var files []artifact.File
	shared := map[*tree.Node][]artifact.File{}
	for m := range c.Machines() {
		config := m.Containerd.Get("config")
		if config == nil {
			continue
		}
		if shared[m.Containerd] == nil {
			shared[m.Containerd] = append(artifact.Under("certs.d", Registries(m)), toml("config.toml", config))
		}
		folder := host.Root + replayed.Folder(kube.Linux)
		if m.Pool.OS == kube.Windows {
			folder = windowsFolder
		}
		files = append(files, artifact.Under(m.Folder()+"/"+folder, shared[m.Containerd])...)
	}
	return files, nil
}

// Registries returns what belongs in a machine's certs.d: each registry's hosts.toml and certificate authorities.
func Registries(m *cluster.Machine) (files []artifact.File) {
	for name, registry := range m.Containerd.Get("registries").All() {
		files = append(files, toml(replayed.HostsFolder(name)+"/"+replayed.HostsFile, replayed.HostsOf(registry)))
	}
	for _, file := range m.Certificates {
		path := strings.TrimPrefix(file.Path, replayed.CertsFolder(m.Pool.OS)+"/")
		files = append(files, artifact.File{Path: path, Data: file.Data})
	}
	return files
}

func toml(path string, table *tree.Node) artifact.File {
	return artifact.Text(path, artifact.Header+string(encode.TOML(table)))
}
