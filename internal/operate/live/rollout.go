package live

import (
	"cmp"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/replay"
)

const ruleRollout = "rollout-unfinished"

// rollout is how far the cluster has come towards the spec's release.
type rollout struct {
	// begun is set if a kubelet or an API server has that release.
	begun bool
	// severity is that of being behind. A cordoned node shows that somebody is at work, and makes it a warning.
	severity diag.Severity
}

func (v *verification) findRollout() rollout {
	r := rollout{severity: diag.Error}
	if slices.ContainsFunc(v.got.Nodes, func(node *snapshot.Node) bool { return node.Cordoned }) {
		r.severity = diag.Warning
	}
	r.begun = slices.ContainsFunc(v.got.Nodes, func(node *snapshot.Node) bool {
		pod := v.got.Pod(node.Name, snapshot.System, replay.APIServer)
		return v.isWanted(node.Version()) || pod != nil && v.isWanted(RunningServer(pod).Version())
	})
	return r
}

// order is below zero for a release that is older than the spec's. A vendor's suffix does not count.
func (v *verification) order(version kube.Version) int {
	return cmp.Or(version.Minor-v.want.Version.Minor, version.Patch-v.want.Version.Patch)
}

func (v *verification) isWanted(version kube.Version) bool { return v.order(version) == 0 }

// isBehind reports whether a release is one that a rollout has yet to replace.
func (v *verification) isBehind(version kube.Version) bool {
	return v.rollout.begun && version.Known() && v.order(version) < 0
}

// compareVersion judges the release of something on a node, or with a nil member of the whole cluster.
func (v *verification) compareVersion(m *member, what, running string) {
	version, _ := kube.ParseVersion(running)
	if v.isWanted(version) {
		return
	}
	finding := diag.Errorf("drift-version", "%s is of the release `%s`, but the spec gives `%s`",
		what, running, v.want.Version).
		Helpf("take the steps that `nodecfg diff` lists, or put that release into the spec")
	if v.isBehind(version) {
		finding = diag.Errorf(ruleRollout, "in the middle of a rollout to `%s`, %s is still of the release `%s`",
			v.want.Version, what, running).
			Helpf("apply the folders of the remaining machines, control planes first")
		finding.Severity = v.rollout.severity
	}
	v.add(m, drift{Diagnostic: finding, value: v.near("kubernetes")})
}
