// Package host emits the files that prepare a Linux machine, under root/ in its folder, as they lie on the machine.
package host

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Root is the folder, in a machine's folder, that stands for the machine's own root.
const Root = "root"

// Emit returns the modules, sysctls, proxy settings, files and static pods of every machine that has any.
func Emit(c *cluster.Cluster) ([]artifact.File, diag.List) {
	var files []artifact.File
	settings := map[*tree.Node][]artifact.File{}
	for m := range c.Machines() {
		if _, known := settings[m.Host]; !known && m.Host.Is(tree.Map) {
			settings[m.Host] = settingFiles(c, m.Host)
		}
		own := slices.Clip(settings[m.Host])
		for _, file := range slices.Concat(m.HostFiles, m.StaticPods) {
			own = append(own, shipped(file))
		}
		if len(own) > 0 {
			files = append(files, artifact.Under(m.Folder()+"/"+Root, own)...)
		}
	}
	return files, nil
}

func settingFiles(c *cluster.Cluster, host *tree.Node) []artifact.File {
	var sysctls strings.Builder
	for name, value := range host.Get("sysctls").All() {
		fmt.Fprintf(&sysctls, "%s = %s\n", name, value.Str())
	}
	modules := strings.Join(host.Get("modules").Strings(), "\n")
	files := []artifact.File{
		artifact.Text("etc/modules-load.d/nodecfg.conf", artifact.Header+modules+"\n"),
		artifact.Text("etc/sysctl.d/99-nodecfg.conf", artifact.Header+sysctls.String()),
	}
	proxy := host.Get("proxy")
	if proxy == nil {
		return files
	}
	dropIn := proxyDropIn(proxy)
	files = append(files, artifact.Text("etc/systemd/system/containerd.service.d/nodecfg-proxy.conf", dropIn))
	// The kubelet needs the proxy only for its credential providers, and must never reach the API server through it.
	if apiServerKnown(c) {
		files = append(files, artifact.Text("etc/systemd/system/kubelet.service.d/nodecfg-proxy.conf", dropIn))
	}
	return files
}

// apiServerKnown reports whether the spec has every address that a kubelet may use for the API server.
// From 1.31 that of a control plane uses its own machine's, and not the endpoint.
func apiServerKnown(c *cluster.Cluster) bool {
	nodes := c.ControlPlane().Nodes
	return len(nodes) > 0 && !slices.ContainsFunc(nodes, func(m *cluster.Machine) bool { return m.Addresses == nil })
}

// inUnit escapes a value for a quoted word of a systemd unit, where % starts a specifier.
var inUnit = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%")

func proxyDropIn(proxy *tree.Node) string {
	text := artifact.Header + "[Service]\n"
	set := func(name, value string) {
		if value != "" {
			text += fmt.Sprintf("Environment=\"%s=%s\"\n", name, inUnit.Replace(value))
		}
	}
	set("HTTP_PROXY", proxy.Get("http").Str())
	set("HTTPS_PROXY", proxy.Get("https").Str())
	set("NO_PROXY", strings.Join(proxy.Get("noProxy").Strings(), ","))
	return text
}

// shipped returns one of the user's files, or kube-vip's pod. A program is told by its first bytes, as a checkout
// on Windows keeps no file modes.
func shipped(file cluster.File) artifact.File {
	path := strings.TrimPrefix(file.Path, "/")
	if file.Data == nil && file.Documents != nil {
		return artifact.YAML(path, file.Documents...)
	}
	program := bytes.HasPrefix(file.Data, []byte("#!")) || bytes.HasPrefix(file.Data, []byte("\x7fELF"))
	return artifact.File{Path: path, Data: file.Data, Executable: program}
}
