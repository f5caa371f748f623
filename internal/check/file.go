package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/nodecfg/nodecfg/internal/check/policy"
	"github.com/nodecfg/nodecfg/internal/check/view"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

const dependsOnVersion = "this depends on the Kubernetes version, which `--kubernetes` gives"

// File judges a hand-written file. If neither the caller nor the file gives a version, it is checked as the newest
// that fits, and an error that some other version would not give becomes a warning.
func File(ctx context.Context, file *manifest.File, version kube.Version, os kube.OS) diag.List {
	own, candidates := file.Versions()
	if !version.Known() {
		version = own
	}
	switch {
	case version.Known() && version.Minor != version.Table():
		return fileOutsideTables(ctx, file, version, os)
	case version.Known():
		return fileAt(ctx, file, version, os)
	}
	found := fileAt(ctx, file, kube.Version{Minor: candidates.Until, Patch: kube.AnyPatch}, os)
	for minor := candidates.Since; minor < candidates.Until && found.HasErrors() && ctx.Err() == nil; minor++ {
		other := fileAt(ctx, file, kube.Version{Minor: minor, Patch: kube.AnyPatch}, os)
		for i, finding := range found {
			if finding.Severity == diag.Error && !slices.ContainsFunc(other, func(d diag.Diagnostic) bool {
				return d.Severity == diag.Error && d.Line == finding.Line && d.Column == finding.Column
			}) {
				found[i].Severity, found[i].Caveat.Help = diag.Warning, dependsOnVersion
			}
		}
		// A type lists the fields of every minor, so one that the oldest and the newest lack is in none between.
		if !slices.ContainsFunc(found, func(d diag.Diagnostic) bool {
			return d.Severity == diag.Error && d.Rule != "unknown-field"
		}) {
			break
		}
	}
	return found
}

// requested is [File] with the request's policies. Their findings stay errors whatever the version.
func requested(request build.Request, file *manifest.File) diag.List {
	found := File(request.Ctx(), file, request.Kubernetes, request.OS)
	if len(request.Policies) == 0 {
		return found
	}
	own, candidates := file.Versions()
	version := cmp.Or(request.Kubernetes, own, kube.Version{Minor: candidates.Until, Patch: kube.AnyPatch})
	if replayed := file.Input(version, request.OS).Replay(found).Cluster; replayed != nil {
		var written *tree.Origin
		if own.Known() {
			written = file.Naming(own)
		}
		for _, finding := range policy.OnFiles(request, replayed, written) {
			if finding.File == "" {
				finding = finding.InFile(file.Name)
			}
			found.Add(finding)
		}
	}
	return found.Merged()
}

// fileOutsideTables checks for a version that nodecfg has no tables for. A release older than the tables may
// accept what the oldest known one refuses, so its errors become warnings.
func fileOutsideTables(ctx context.Context, file *manifest.File, version kube.Version, os kube.OS) diag.List {
	found := fileAt(ctx, file, version, os)
	for i := range found {
		if !version.Newer() && found[i].Severity == diag.Error {
			found[i].Severity, found[i].Certain = diag.Warning, false
		}
	}
	return append(found, view.CheckRelease(version, file.Naming(version))...).Merged()
}

func fileAt(ctx context.Context, file *manifest.File, version kube.Version, os kube.OS) diag.List {
	replayed, found := Replay(file.Input(version, os))
	if replayed != nil {
		found.Add(view.Check(ctx, replayed)...)
	}
	for i := range found {
		if found[i].File == "" {
			found[i] = found[i].InFile(file.Name)
		}
	}
	return found.Merged()
}
