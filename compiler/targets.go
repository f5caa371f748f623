package compiler

import (
	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/ansible"
	"github.com/nodecfg/nodecfg/targets/apply"
	"github.com/nodecfg/nodecfg/targets/argocd"
	"github.com/nodecfg/nodecfg/targets/cloudinit"
	"github.com/nodecfg/nodecfg/targets/containerd"
	"github.com/nodecfg/nodecfg/targets/flux"
	"github.com/nodecfg/nodecfg/targets/helm"
	"github.com/nodecfg/nodecfg/targets/host"
	"github.com/nodecfg/nodecfg/targets/kind"
	"github.com/nodecfg/nodecfg/targets/kubeadm"
	"github.com/nodecfg/nodecfg/targets/powershell"
	"github.com/nodecfg/nodecfg/targets/runbook"
)

// target is one kind of output. A new one is a folder under targets/ and a row below.
type target struct {
	// name is what a spec lists under `targets`.
	name cluster.Target
	// emit returns the files, with paths below the cluster's folder, and what the target cannot express.
	emit func(*cluster.Cluster) ([]artifact.File, diag.List)
	// bundle takes the place of emit for a target that also needs the files of the rows above it.
	bundle func(*cluster.Cluster, []artifact.File) ([]artifact.File, diag.List)
	// read turns those files into the replay's input. It is nil for a target that sets up no nodes.
	read func(*cluster.Cluster, []artifact.File, source.FS) manifest.Input
}

// run returns the target's files, given those of the rows above it.
func (t target) run(c *cluster.Cluster, earlier []artifact.File) ([]artifact.File, diag.List) {
	if t.bundle != nil {
		return t.bundle(c, earlier)
	}
	return t.emit(c)
}

// always is the name of a target that every cluster gets.
const always cluster.Target = ""

// targets run in this order. The real machines are replayed before the kind twin, whose findings refer to theirs.
var targets = []target{
	{name: cluster.Kubeadm, emit: kubeadm.Emit, read: kubeadm.Read},
	{name: cluster.Kubeadm, emit: host.Emit},
	{name: cluster.Kubeadm, emit: containerd.Emit},
	{name: cluster.Kubeadm, emit: apply.Emit},
	{name: cluster.PowerShell, emit: func(c *cluster.Cluster) ([]artifact.File, diag.List) {
		return powershell.Emit(c), powershell.Check(c)
	}},
	{name: cluster.CloudInit, bundle: cloudinit.Emit}, // after every row that writes into a Linux machine's folder
	{name: cluster.Ansible, emit: ansible.Emit},
	{name: cluster.Kind, emit: kind.Emit, read: kind.Read},
	{name: cluster.Helm, emit: func(c *cluster.Cluster) ([]artifact.File, diag.List) {
		return helm.Emit(c), nil
	}},
	{name: cluster.Flux, emit: flux.Emit},
	{name: cluster.ArgoCD, emit: argocd.Emit},
	{name: always, emit: func(c *cluster.Cluster) ([]artifact.File, diag.List) {
		return []artifact.File{runbook.Emit(c)}, nil
	}},
}
