// Package powershell emits what a Windows machine needs beside its kubeadm files: the parameters of
// kubernetes-sigs/sig-windows-tools' two scripts, Join.ps1, which runs them and then kubeadm, and Apply.ps1,
// which also changes and upgrades a machine that has joined.
package powershell

import (
	_ "embed"
	"fmt"
	"path"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

var (
	//go:embed Join.ps1
	joinSource string
	//go:embed Apply.ps1
	applySource string
)

// script returns a script that is the same on every machine: all that differs is in the data files, where it cannot
// become code.
func script(source string) []byte {
	host := cluster.HostOf(kube.Windows)
	folder := strings.ReplaceAll(host.Folder, "/", `\`)
	paths := strings.NewReplacer("{{.Folder}}", folder, "{{.Discovery}}", path.Base(host.Discovery))
	// Get-Help passes over a help block that touches another comment.
	return []byte(artifact.Header + "\n" + paths.Replace(source))
}

var (
	joinScript  = sync.OnceValue(func() []byte { return script(joinSource) })
	applyScript = sync.OnceValue(func() []byte { return script(applySource) })
)

var tables = sync.OnceValue(func() *tree.Node { return cuefile.Data("powershell.cue", nil) })

// ScriptsURL returns the address of the folder that has the upstream scripts which Join.ps1 runs.
func ScriptsURL() string { return tables().Get("windowsScripts").Str() }

// runtimeTable has the default and the oldest supported release under containerdVersion and crictlVersion.
func runtimeTable(version kube.Version) *tree.Node {
	return tables().Get("windowsRuntime", strconv.Itoa(version.Table()))
}

// Emit returns the files of every Windows machine, with paths relative to the cluster's folder.
func Emit(c *cluster.Cluster) []artifact.File {
	var files []artifact.File
	installs := map[*tree.Node][]byte{}
	data := applyData{version: c.Version, kubelets: map[kubeletKey][]parameter{}}
	for machine := range c.Machines() {
		if machine.Pool.OS != kube.Windows {
			continue
		}
		if installs[machine.Windows] == nil {
			installs[machine.Windows] = dataFile(installParameters(c.Version, machine.Windows))
		}
		folder := machine.Folder()
		files = append(files,
			artifact.File{Path: folder + "/Apply.ps1", Data: applyScript()},
			artifact.File{Path: folder + "/Apply.psd1", Data: dataFile(data.parameters(machine))},
			artifact.File{Path: folder + "/Install-Containerd.psd1", Data: installs[machine.Windows]},
			artifact.File{Path: folder + "/Join.ps1", Data: joinScript()},
			artifact.File{Path: folder + "/PrepareNode.psd1", Data: dataFile(prepareParameters(c.Version, machine))},
		)
	}
	return files
}

// parameter is a script's parameter with its value as a PowerShell literal.
type parameter struct{ name, literal string }

// WithReleases returns a machine's `windows` settings with the releases of containerd and crictl that it gets.
func WithReleases(version kube.Version, settings *tree.Node) *tree.Node {
	for key, releases := range runtimeTable(version).All() {
		value := settings.Get(key)
		if !value.IsSet() {
			value = releases.Get("default").At(tree.Default("the release that suits the cluster's Kubernetes"))
		}
		// Install-Containerd.ps1 puts its own v before the number.
		settings = settings.With(key, tree.NewString(strings.TrimPrefix(value.Str(), "v"), value.Origin))
	}
	return settings
}

func installParameters(version kube.Version, settings *tree.Node) []parameter {
	settings = WithReleases(version, settings)
	release := func(key string) string { return encode.PowerShell(settings.Get(key).Str()) }
	parameters := []parameter{
		{"ContainerDVersion", release("containerdVersion")},
		{"crictlVersion", release("crictlVersion")},
	}
	if skip := settings.Get("skipHypervisorSupportCheck"); skip.Is(tree.Bool) {
		parameters = append(parameters, parameter{"skipHypervisorSupportCheck", "$" + skip.Text})
	}
	for _, folder := range cniFolders {
		if value := settings.Get(folder.key); value.IsSet() {
			parameters = append(parameters, parameter{folder.parameter, encode.PowerShell(value.Str())})
		}
	}
	return parameters
}

var cniFolders = []struct{ key, parameter string }{{"cniBinPath", "CNIBinPath"}, {"cniConfigPath", "CNIConfigPath"}}

// prepareParameters leaves an unnamed machine's name to Join.ps1, which takes the host's, as kubeadm does.
func prepareParameters(version kube.Version, machine *cluster.Machine) []parameter {
	parameters := []parameter{{"KubernetesVersion", encode.PowerShell(version.Tag())}}
	if machine.Name != nil {
		parameters = append(parameters, parameter{"HostnameOverride", encode.PowerShell(machine.Name.Text)})
	}
	return parameters
}

func dataFile(parameters []parameter) []byte {
	width := 0
	for _, p := range parameters {
		width = max(width, len(p.name))
	}
	text := artifact.Header + "@{\n"
	for _, p := range parameters {
		text += fmt.Sprintf("    %-*s = %s\n", width, p.name, p.literal)
	}
	// Windows PowerShell 5.1 reads a file without a byte order mark as ANSI, where a UTF-8 byte can be a quote.
	if !isASCII(text) {
		text = "\uFEFF" + text
	}
	return []byte(text + "}\n")
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}
