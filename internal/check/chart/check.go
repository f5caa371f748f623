// Package chart checks a cluster's Helm releases: their names and values, and where each rendered pod would land.
package chart

import (
	"context"
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/chart/placement"
	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/helm"
)

// Check returns the findings on the cluster's releases. Charts are read through files, and never from the network.
func Check(ctx context.Context, c *cluster.Cluster, files source.FS) diag.List {
	if c.Spec.Get("charts").Len() == 0 {
		return nil
	}
	specified := helm.Releases(c)
	found := slices.Concat(checkNames(specified), idleVariants(c))
	fleet := placement.NewFleet(c)
	charts := map[string]loadedChart{}
	var rendered []*release
	for _, spec := range specified {
		if ctx.Err() != nil {
			break
		}
		r := &release{Release: spec, cluster: c, fleet: fleet, files: files}
		if _, loaded := charts[r.Key]; !loaded {
			charts[r.Key] = r.load()
		}
		r.chart = charts[r.Key].chart
		for _, finding := range slices.Concat(charts[r.Key].found, r.check()) {
			found.Add(c.Named.ScreenUnder(r.Entry, finding).Affecting(r.subject()))
		}
		if r.result != nil {
			rendered = append(rendered, r)
		}
	}
	return append(found, sharedObjects(rendered)...)
}

// release is a release under check.
type release struct {
	helm.Release
	cluster *cluster.Cluster
	fleet   *placement.Fleet
	files   source.FS
	// chart is nil if the spec names none, or it did not load. result is nil unless it was rendered.
	chart  *render.Chart
	result *render.Result
	// trials counts the renders spent on finding causes and fixes.
	trials int
}

func (r *release) subject() diag.Subject {
	return diag.Subject{Kind: diag.Release, Cluster: r.cluster.Name, Name: r.Name}
}

func (r *release) check() diag.List {
	found := r.ambiguousValues()
	if r.Entry.Find(func(n *tree.Node) bool { return n.Kind == tree.Unknown }) != nil || !r.cluster.Version.Known() {
		return found
	}
	if r.chart == nil {
		return slices.Concat(found, r.valueRules(), r.userConstraints(r.Values))
	}
	if !r.chart.Supports(r.cluster.Version) {
		return append(found, diag.Errorf("chart-needs-other-kubernetes",
			"the chart `%s` takes Kubernetes `%s`, so Helm refuses it on %s",
			r.chart.Name, r.chart.KubeVersion, r.cluster.Version).At(r.Entry.Get("chart")).
			Helpf("use a version of the chart that supports Kubernetes %s", r.cluster.Version))
	}
	r.result = r.render(r.Values)
	unread := r.unreadValues()
	found = firstAtEachPlace(found, unread, r.schemaViolations())
	found = slices.Concat(found, r.valueRules(), r.userConstraints(r.result.Values))
	if r.result.Failure != nil {
		// Helm renders no template once the schema refuses a value, so a failure after that is no second mistake.
		if len(r.result.Violations) == 0 {
			found = firstAtEachPlace(found, diag.List{r.renderFailure()})
		}
		return found
	}
	return firstAtEachPlace(append(found, r.checkWorkloads(len(unread) == 0)...), r.emptyMaps())
}

func (r *release) render(values *tree.Node) *render.Result {
	return r.chart.Render(render.Release{
		Name: r.Name, Namespace: r.Namespace, Version: r.cluster.Version, Values: values,
	})
}

// firstAtEachPlace joins lists. It drops a finding if an earlier list has an error,
// or a finding of the same severity, at the same value.
func firstAtEachPlace(lists ...diag.List) diag.List {
	var joined diag.List
	for _, list := range lists {
		earlier := joined
		for _, d := range list {
			if !slices.ContainsFunc(earlier, func(e diag.Diagnostic) bool {
				return e.Path == d.Path && (e.Severity == diag.Error || e.Severity == d.Severity)
			}) {
				joined.Add(d)
			}
		}
	}
	return joined
}

type loadedChart struct {
	chart *render.Chart
	found diag.List
}

var remoteChart = regexp.MustCompile(`^[a-z][a-z0-9+]+://`)

func (r *release) load() loadedChart {
	written := r.Entry.Get("chart")
	if !written.IsScalar() {
		return loadedChart{}
	}
	fail := func(d diag.Diagnostic) loadedChart { return loadedChart{found: diag.List{d.At(written)}} }
	if r.Chart == "" {
		return fail(diag.Errorf("chart-not-found", "`chart` is empty").
			Helpf("name the chart's folder or archive, or remove the key"))
	}
	if remoteChart.MatchString(r.Chart) {
		return fail(diag.Errorf("chart-not-found", "`%s` is an address, and a build never uses the network", r.Chart).
			Helpf("run `helm pull %s --untar --untardir charts` beside the spec, and name the folder that it makes",
				encode.Shell(r.Chart)))
	}
	folder := r.cluster.Named.Folder(written)
	chart, err := render.Load(folder, resolve(written))
	switch {
	case folder.Findings().HasErrors():
		return loadedChart{found: folder.Findings()}
	case errors.Is(err, fs.ErrNotExist):
		return fail(diag.Errorf("chart-not-found", "there is no chart at `%s`", r.Chart).
			Helpf("mend the path, or fetch the chart beside the spec: `%s`", pullCommand(r.Chart)))
	case err != nil:
		return fail(diag.Errorf("chart-invalid", "the chart `%s` cannot be loaded: %v", r.Chart, err).
			Helpf("mend the chart, or fetch it again: `%s`", pullCommand(r.Chart)))
	case len(chart.Missing) > 0:
		help := "run `helm dependency build " + encode.Shell(r.Chart) + "`"
		if path.Ext(r.Chart) == ".tgz" {
			help = "run `helm dependency build` in the chart's source folder, and package it again"
		}
		return fail(diag.Errorf("chart-dependency-missing",
			"the chart `%s` depends on `%s`, which its charts folder lacks",
			r.Chart, strings.Join(chart.Missing, "`, `")).Helpf("%s", help))
	}
	return loadedChart{chart, folder.Findings()}
}

// resolve turns a path in the spec into one to read.
func resolve(written *tree.Node) string {
	from := ""
	if origin := written.From().Written(); origin != nil {
		from = origin.File
	}
	return source.Resolve(from, written.Text)
}

var archiveName = regexp.MustCompile(`^(.+?)(?:-(v?\d+\.\d+\.\d+.*))?\.tgz$`)

// pullCommand returns the command that puts a chart at this path.
func pullCommand(written string) string {
	written = path.Clean(strings.ReplaceAll(written, `\`, "/"))
	folder, name := encode.Shell(path.Dir(written)), path.Base(written)
	match := archiveName.FindStringSubmatch(name)
	if match == nil {
		return "helm pull " + encode.Shell("REPOSITORY/"+name) + " --untar --untardir " + folder
	}
	command := "helm pull " + encode.Shell("REPOSITORY/"+match[1])
	if match[2] != "" {
		command += " --version " + encode.Shell(match[2])
	}
	return command + " --destination " + folder
}

// inChart returns the path of one of the chart's files, as the spec would write it.
func (r *release) inChart(file string) string {
	return path.Join(strings.ReplaceAll(r.Chart, `\`, "/"), file)
}

func (r *release) renderFailure() diag.Diagnostic {
	failure := r.result.Failure
	d := diag.Errorf("chart-render-failed", "the chart does not render: `%s`: %s",
		r.inChart(failure.File), failure.Reason).At(r.Entry.Get("chart"))
	switch {
	case failure.OverLimit:
		return d.Helpf("end the loop in that template, or lower the value that drives it")
	case failure.Unsupported:
		return diag.Warningf("chart-not-rendered",
			"the chart's pods are not checked: `%s`: %s", r.inChart(failure.File), failure.Reason).
			At(r.Entry.Get("chart")).Helpf("ignore this rule, or have the template store a `deepCopy`")
	case failure.NeedsCluster:
		return diag.Warningf("chart-not-rendered",
			"the chart asks about a live cluster and stops without one, so its pods are not checked: `%s`: %s",
			r.inChart(failure.File), failure.Reason).At(r.Entry.Get("chart")).
			Helpf("if the cluster has what the chart looks for, ignore this rule; " +
				"otherwise give the value that it asks for")
	}
	renders := func(result *render.Result) bool { return result.Failure == nil }
	if cause := r.blame(failure.Reason, renders); cause.node != nil {
		d = d.At(cause.node)
		if cause.node.Is(tree.Null) {
			return d.Helpf("the template needs `%s` itself: set each key in it to null instead", dotted(cause.path))
		}
		return d.Helpf("the chart renders without your `%s`: change or remove it", dotted(cause.path))
	}
	if failure.Refused {
		return d.Helpf("give the chart what it asks for, under `%s`", r.valuesPath())
	}
	return d.Helpf("mend the template, or set the value that it needs under `%s`", r.valuesPath())
}
