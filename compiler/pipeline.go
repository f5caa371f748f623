package compiler

import (
	"slices"

	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/check/chart"
	"github.com/nodecfg/nodecfg/internal/check/policy"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Compile is the pipeline: load and resolve the spec, emit each target, replay what was emitted, and check that.
// It takes internal types, so only nodecfg's own commands can call it; other programs call [Build].
func Compile(request build.Request) (*build.Result, error) {
	ctx := request.Ctx()
	chart.Anticipate(request)
	resolved, err := spec.Load(request)
	if err != nil {
		return nil, err
	}
	result := &build.Result{Spec: resolved.File}
	found := map[*cluster.Cluster]diag.List{}
	var imposed diag.List // what the request's own policies find, which no spec can ignore
	for _, c := range resolved.Clusters {
		// The charts come first: the releases' order and some of their values follow from what they render.
		inCharts := chart.Check(ctx, c)
		built, faults := emit(c, request.Files)
		found[c] = slices.Concat(inCharts, faults, check.Cluster(ctx, built))
		imposed.Add(policy.Imposed(request, built)...)
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		result.Clusters = append(result.Clusters, built)
	}
	result.Findings = append(resolved.Report(found), imposed...).Merged()
	return result, check.Guard(result)
}

// emit runs the cluster's targets, and replays the output of those that set up nodes.
func emit(c *cluster.Cluster, files source.FS) (built *build.Cluster, found diag.List) {
	built = &build.Cluster{Cluster: c}
	for _, target := range targets {
		if target.name != always && !c.Has(target.name) {
			continue
		}
		emitted, faults := target.run(c, built.Artifacts)
		built.Artifacts = append(built.Artifacts, emitted...)
		if found.Add(faults...); target.read == nil {
			continue
		}
		replayed, faults := check.Replay(target.read(c, emitted, files))
		if found.Add(faults...); replayed != nil {
			built.Replays = append(built.Replays, replayed)
		}
	}
	return built, found
}
