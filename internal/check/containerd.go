package check

import (
	"cmp"
	"slices"

	"github.com/nodecfg/nodecfg/internal/check/policy"
	"github.com/nodecfg/nodecfg/internal/check/view"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

const dependsOnContainerd = "this depends on the containerd release, which `--containerd` gives"

// Containerd judges a text that may be a config.toml or a hosts.toml, with nothing known of its machine.
func Containerd(request build.Request, document source.Document) diag.Verdict {
	if containerd.Recognise(document) == "" {
		return diag.Verdict{}
	}
	return ContainerdBeside(request, containerd.Read(request.Files, document), nil)
}

// ContainerdBeside judges containerd's files together with the kubelet and kubeadm of the same machine, which is the
// first node of kubernetes. That may be nil, or have no node.
//
// If the request names no release, the files are checked as the one that they were most likely written for, and an
// error that another release would not give becomes a warning.
func ContainerdBeside(request build.Request, files *containerd.Files, kubernetes *replay.Cluster) diag.Verdict {
	os := cmp.Or(request.OS, files.GuessOS())
	at := func(release containerd.Release) diag.List {
		config, found := files.Run(release, os)
		config.Assumed = !request.Containerd.Known()
		found.Add(view.CheckContainerd(config, request.Kubernetes, kubernetes)...)
		return found
	}
	releases := []containerd.Release{request.Containerd}
	if !request.Containerd.Known() {
		releases = files.Candidates()
	}
	found := at(releases[0])
	for _, release := range releases[1:] {
		if !found.HasErrors() || request.Ctx().Err() != nil {
			break
		}
		other := at(release)
		for i, finding := range found {
			if finding.Severity == diag.Error && !slices.ContainsFunc(other, func(d diag.Diagnostic) bool {
				return d.Severity == diag.Error && d.File == finding.File && d.Line == finding.Line
			}) {
				found[i].Severity, found[i].Caveat.Help = diag.Warning, dependsOnContainerd
			}
		}
	}
	if len(request.Policies) > 0 {
		config, _ := files.Run(releases[0], os)
		found.Add(policy.OnContainerd(request, config)...)
	}
	return diag.Verdict{Coverage: diag.Coverage{Checked: files.Checked}, Findings: slices.Concat(files.Faults, found)}
}
