package live

import (
	"cmp"
	"context"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/internal/spec/lock"
	"github.com/nodecfg/nodecfg/targets/helm"
)

const (
	ruleRelease = "drift-release"
	installHelp = "install it as the cluster's README says, or put what runs into the spec"
)

func (v *verification) compareReleases(ctx context.Context, client *snapshot.Client) {
	if !v.spec.InstallsCharts() {
		return
	}
	for _, release := range helm.Releases(v.spec.Cluster) {
		// Helm's command line takes the context's namespace where the spec names none.
		got, failure := client.ReadRelease(ctx, release.TargetNamespace(), release.Name)
		if failure != nil && release.Namespace == "" && client.Namespace != release.TargetNamespace() {
			if other, failed := client.ReadRelease(ctx, client.Namespace, release.Name); failed == nil {
				got, failure = other, nil
			}
		}
		for _, d := range v.releaseDrifts(release, got, failure) {
			d.value = written(d.value, release.Variant, release.Entry)
			d.Subjects = []diag.Subject{{Kind: diag.Release, Cluster: v.spec.Name, Name: release.Name}}
			v.add(nil, d)
		}
	}
}

func (v *verification) releaseDrifts(want helm.Release, got *snapshot.Release, failure *snapshot.Failure) []drift {
	var drifts []drift
	add := func(at *tree.Node, finding diag.Diagnostic) {
		finding.Help = cmp.Or(finding.Help, installHelp)
		drifts = append(drifts, drift{Diagnostic: finding, value: at})
	}
	name := "the release `" + want.Name + "`"
	switch {
	case failure.Is(snapshot.Absent) && v.spec.Has(cluster.ArgoCD):
		add(nil, diag.Warningf("live-unchecked", "%s went unchecked: Argo CD keeps no record of Helm's", name).
			Helpf("Argo CD reports this drift itself; `ignore` this finding for the path `charts`"))
	case failure.Is(snapshot.Absent):
		add(nil, diag.Errorf(ruleRelease, "%s is not installed in the namespace `%s`", name, want.TargetNamespace()))
	case failure != nil:
		add(nil, unchecked(name, failure))
	case strings.HasPrefix(got.Status, "pending"):
		add(nil, diag.Warningf(ruleRollout, "in the middle of a rollout, %s is `%s`", name, got.Status).
			Helpf("if that lasts, Helm was interrupted: `helm rollback` frees the release"))
	case got.Status != "deployed":
		add(nil, diag.Errorf(ruleRelease, "%s is `%s`, and not deployed", name, got.Status))
	}
	if failure != nil {
		return drifts
	}
	chart := v.spec.Charts.Settled[want.Name]
	version := cmp.Or(chart.Version, want.Entry.Get("version").Str())
	// Flux appends the source's revision to the version, as build metadata.
	release, _, _ := strings.Cut(got.Version, "+")
	switch {
	case chart.Chart != "" && chart.Chart != got.Chart:
		add(want.Entry.Get("chart"),
			diag.Errorf(ruleRelease, "%s is of the chart `%s`, but the spec gives `%s`", name, got.Chart, chart.Chart))
	case version != "" && !lock.SameVersion(version, got.Version) && !lock.SameVersion(version, release):
		add(cmp.Or(want.Entry.Get("version"), want.Entry.Get("chart")), diag.Errorf(ruleRelease,
			"%s has version `%s` of its chart, but the spec gives `%s`", name, got.Version, version))
	}
	for _, d := range types(untyped).differences(want.Values, got.Values) {
		add(written(d.Want, nearValue(want.Values, d.Path)),
			diag.Errorf(ruleRelease, "in %s, the value `%s` %s", name, d.name(), valueContrast(d)))
	}
	return drifts
}

// nearValue returns the innermost map of the values that a path leads through.
func nearValue(values *tree.Node, path []string) *tree.Node {
	for len(path) > 0 && values.Get(path...) == nil {
		path = path[:len(path)-1]
	}
	return values.Get(path...)
}

// valueContrast is [Difference.contrast] for a chart's value. That comes out of a Secret, and any key may hold a
// password, so it quotes only a switch, or a number where the spec has one too.
func valueContrast(d Difference) string {
	isNumber := func(n *tree.Node) bool { return n.Is(tree.Int) || n.Is(tree.Float) }
	switch {
	case d.Got == nil:
		return "is not set, but the spec gives it"
	case d.Want == nil:
		return "is set, but the spec does not set it"
	case d.Got.Is(tree.Bool) && d.Want.Is(tree.Bool), isNumber(d.Got) && isNumber(d.Want):
		return d.contrast()
	}
	return "is not what the spec gives"
}
