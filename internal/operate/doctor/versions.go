package doctor

import (
	"context"
	"os/exec"
	"regexp"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

// versionCommands print a program's version, and do nothing else.
var versionCommands = [][]string{
	{"kubelet", "--version"}, {"kubeadm", "version", "-o", "short"}, {"containerd", "--version"},
}

var versionNumber = regexp.MustCompile(`\d+\.\d+\.\d+`)

// binaries maps each installed program to its version. The programs of a copy are never run: dpkg's list stands in.
func (d *disk) binaries(ctx context.Context) *tree.Node {
	versions := tree.NewMap(nil)
	add := func(program, text string, at *tree.Origin) {
		if number := versionNumber.FindString(text); number != "" {
			versions = versions.With(program, tree.NewString(number, at))
		}
	}
	if d.live {
		ctx, cancel := context.WithTimeout(ctx, time.Minute)
		defer cancel()
		for _, command := range versionCommands {
			cmd := exec.CommandContext(ctx, command[0], command[1:]...)
			if output, err := cmd.Output(); err == nil {
				add(command[0], string(output), d.at(cmd.Path, 1))
			}
		}
		return versions
	}
	const status = "/var/lib/dpkg/status"
	program, installed := "", false
	for i, row := range d.rows(status) {
		switch {
		case len(row) < 2:
		case row[0] == "Package:":
			program, installed = strings.TrimSuffix(row[1], ".io"), false
		case row[0] == "Status:":
			installed = row[len(row)-1] == "installed"
		case row[0] == "Version:" && installed &&
			(program == "kubelet" || program == "kubeadm" || program == "containerd"):
			add(program, row[1], d.at(status, i+1))
		}
	}
	return versions
}

// releases gives the Kubernetes release of the kubelet, kubeadm and each server.
func (e *examination) releases(binaries *tree.Node, kubelet kube.Version) *tree.Node {
	releases := binaries.Without("containerd")
	if releases.Get("kubelet") == nil && kubelet.Known() {
		releases = releases.With("kubelet", tree.NewString(kubelet.String(), nil))
	}
	for _, pod := range e.node.StaticPods {
		if version, image := manifest.ImageVersion(pod.Documents[0]); version.Known() {
			program, _ := manifest.ServerOf(pod.Documents[0])
			releases = releases.With(program, tree.NewString(version.String(), image.Origin))
		}
	}
	return releases
}
