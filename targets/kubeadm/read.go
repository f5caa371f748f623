package kubeadm

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// prepareNodeFlags are what the service that PrepareNode.ps1 installs adds after kubeadm's flags.
// https://github.com/kubernetes-sigs/sig-windows-tools/blob/master/hostprocess/PrepareNode.ps1
var prepareNodeFlags = tree.MustJSON(`{
	"cgroups-per-qos": ["false"], "enforce-node-allocatable": [""], "resolv-conf": [""],
	"enable-debugging-handlers": ["true"], "cert-dir": ["C:/var/lib/kubelet/pki"]
}`, tree.Default("a flag of the service that PrepareNode.ps1 installs"))

// Read reads back the machine folders that [Emit] returned, as kubeadm would.
func Read(c *cluster.Cluster, files []artifact.File, _ source.FS) manifest.Input {
	folders := artifact.ByMachine(files)
	setup := replay.Setup{Subject: diag.OfCluster(c.Name), Tool: replay.Kubeadm, Version: c.Version, OS: kube.Linux}
	setup.VirtualIP = c.VirtualIP
	shipped := installed(c.Files)
	for i, file := range c.Files {
		shipped[i].Path = cluster.HostOf(kube.Linux).Files() + "/" + file.Name
	}
	for m := range c.Machines() {
		machine := replay.Machine{Subject: m.In(c.Name), OS: m.Pool.OS, Anchor: m.Origin}
		machine.Host, machine.Containerd, machine.Hardware = m.Host, m.Containerd, m.Hardware
		machine.StaticPods, machine.HostFiles = installed(m.StaticPods), installed(m.HostFiles)
		if m.Pool.OS == kube.Windows && c.Has(cluster.PowerShell) {
			machine.ServiceFlags = prepareNodeFlags
		}
		machine.OperatorLabels = m.OperatorLabels()
		if m.Pool.IsControlPlane() {
			machine.Files = shipped
		}
		var initial, join *tree.Node
		for _, file := range folders[m.Folder()] {
			switch {
			case file.Path == "init.yaml":
				initial = readInit(file.Documents, &setup)
			case file.Path == "join.yaml":
				join = file.Documents[0]
			case strings.HasPrefix(file.Path, "patches/kubeletconfiguration"):
				machine.Patches = append(machine.Patches, file.Documents...)
			case strings.HasPrefix(file.Path, "patches/"):
				patch := replay.File{Path: strings.TrimPrefix(file.Path, "patches/"), Data: file.Data}
				machine.PodPatches = append(machine.PodPatches, patch)
			}
		}
		for _, config := range []*tree.Node{initial, join} {
			if machine.Config = config; config != nil {
				setup.Machines = append(setup.Machines, machine)
				machine.Alternate = true
			}
		}
	}
	return manifest.Input{Setup: setup}
}

func installed(files []cluster.File) (read []replay.File) {
	for _, file := range files {
		read = append(read, replay.File{
			Path: file.Path, Data: file.Data, Source: file.Source, Documents: file.Documents, Origin: file.Origin,
		})
	}
	return read
}

// readInit gives the cluster's documents to setup, and returns the InitConfiguration.
func readInit(documents []*tree.Node, setup *replay.Setup) (initial *tree.Node) {
	for _, document := range documents {
		switch document.Get("kind").Str() {
		case "InitConfiguration":
			initial = document
		case "ClusterConfiguration":
			setup.Config = document
		case "KubeletConfiguration":
			setup.Kubelet = document
		case "KubeProxyConfiguration":
			setup.Proxy = document
		}
	}
	return initial
}
