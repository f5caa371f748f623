package change

import (
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/helm"
)

func releasesOf(c *build.Cluster) []helm.Release {
	if !c.Has(cluster.Helm) {
		return nil
	}
	releases := helm.Releases(c.Cluster)
	for i := range releases {
		releases[i].Values = c.Named.Mask(releases[i].Values)
	}
	return releases
}

// compareReleases treats a release in another namespace as another release, as Helm does.
func (p *planner) compareReleases(was, is *build.Cluster) {
	before, after := releasesOf(was), releasesOf(is)
	twin := func(among []helm.Release, release helm.Release) *tree.Node {
		sameRelease := func(r helm.Release) bool { return r.Name == release.Name && r.Namespace == release.Namespace }
		if i := slices.IndexFunc(among, sameRelease); i >= 0 {
			return releaseSettings(among[i])
		}
		return nil
	}
	add := func(release helm.Release, changes []Change, action string, values blanks) {
		for i := range changes {
			changes[i].Action = action
		}
		if len(changes) > 0 {
			group := &Group{Release: release.Name, Machines: []string{}, Changes: changes}
			p.cluster.Groups = append(p.cluster.Groups, group)
			p.act(action, kube.Linux, values)
		}
	}
	commands, _ := helm.Commands(is.Cluster)
	for i, release := range after {
		changes := presenceChange(false)
		if old := twin(before, release); old != nil {
			changes = differences(old, releaseSettings(release))
			from, to := was.ChartContent[release.Key], is.ChartContent[release.Key]
			if from != to && from != "" && to != "" {
				changes = append(changes, Change{
					Setting: "chartContent", From: tree.NewString(from, nil), To: tree.NewString(to, nil),
				})
			}
		}
		add(release, changes, "helm-upgrade", blanks{"command": commands[i]})
	}
	for _, release := range before {
		if twin(after, release) == nil {
			arguments := encode.Shell(release.Name)
			if release.Namespace != "" {
				arguments += " --namespace " + encode.Shell(release.Namespace)
			}
			add(release, presenceChange(true), "helm-uninstall", blanks{"release": arguments})
		}
	}
}

// presenceChange says that a machine or a release comes, or if it was there, goes.
func presenceChange(was bool) []Change {
	return []Change{{Setting: "present", From: tree.NewBool(was, nil), To: tree.NewBool(!was, nil)}}
}

func releaseSettings(release helm.Release) *tree.Node {
	return tree.NewMap(nil, tree.F("chart", release.Entry.Get("chart")), tree.F("values", release.Values))
}
