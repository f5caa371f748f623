package compiler

import (
	"github.com/nodecfg/nodecfg/internal/check/chart"
	"github.com/nodecfg/nodecfg/internal/check/lost"
	"github.com/nodecfg/nodecfg/internal/check/policy"
	"github.com/nodecfg/nodecfg/internal/check/upgrade"
	"github.com/nodecfg/nodecfg/internal/check/view"
	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/helm"
	"github.com/nodecfg/nodecfg/targets/kind"
	"github.com/nodecfg/nodecfg/targets/kubeadm"
	"github.com/nodecfg/nodecfg/targets/powershell"
	"github.com/nodecfg/nodecfg/targets/runbook"
)

// Compile is the pipeline: load and resolve the spec, emit each target, replay what was emitted, and run
// the rules on that. It serves nodecfg's own commands, as its internal types say; other programs call [Build].
func Compile(request build.Request) (*build.Result, error) {
	resolved, err := spec.Load(request)
	if err != nil {
		return nil, err
	}
	result := &build.Result{Spec: resolved.File}
	found := map[*cluster.Cluster]diag.List{}
	for _, c := range resolved.Clusters {
		built, faults := emit(c, request.Files)
		found[c] = append(faults, check(built, request.Files)...)
		result.Clusters = append(result.Clusters, built)
	}
	result.Findings = resolved.Report(found)
	return result, guard(result)
}

// emit runs the cluster's targets, and replays those that set up nodes.
func emit(c *cluster.Cluster, files source.FS) (*build.Cluster, diag.List) {
	built := &build.Cluster{Cluster: c}
	var found diag.List
	add := func(files []artifact.File, faults diag.List) []artifact.File {
		built.Artifacts, found = append(built.Artifacts, files...), append(found, faults...)
		return files
	}
	if c.Has(cluster.Kubeadm) {
		built.Replays = append(built.Replays, manifest.ReplayFolders(c, add(kubeadm.Emit(c))))
	}
	if c.Has(cluster.PowerShell) {
		add(powershell.Emit(c), powershell.Check(c))
	}
	if c.Has(cluster.Kind) {
		replayed, faults := manifest.ReplayTwin(c, add(kind.Emit(c)), files)
		if found.Add(faults...); replayed != nil {
			built.Replays = append(built.Replays, replayed)
		}
	}
	if c.Has(cluster.Helm) {
		add(helm.Emit(c), nil)
	}
	built.Artifacts = append(built.Artifacts, runbook.Emit(c))
	return built, found
}

// check judges what the machines would run.
func check(built *build.Cluster, files source.FS) (found diag.List) {
	for _, replayed := range built.Replays {
		faults := append(view.Check(replayed), lost.Settings(built.Cluster, replayed)...)
		if replayed.Tool == replay.Kind && built.Has(cluster.Kubeadm) {
			faults = kind.Beside(found, faults)
		}
		found.Add(faults...)
	}
	found.Add(policy.Check(built, files)...)
	found.Add(upgrade.Preview(built)...)
	if built.Has(cluster.Helm) {
		found.Add(chart.Check(built.Cluster, files)...)
	}
	return found
}

// guard has upstream's own decoder read a result that passed every check.
func guard(result *build.Result) error {
	if result.Findings.HasErrors() {
		return nil
	}
	for _, built := range result.Clusters {
		for _, replayed := range built.Replays {
			if err := lost.Decodable(replayed); err != nil {
				return err
			}
		}
	}
	return nil
}
