package change

import (
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/act"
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
func (c *comparison) compareReleases() {
	before, after := releasesOf(c.was), releasesOf(c.is)
	if !c.is.Has(cluster.Helm) {
		if len(before) > 0 {
			c.remark("none", sentence("helmDropped"), nil)
		}
		return
	}
	commands, _ := helm.Commands(c.is.Cluster)
	var coming []helm.Release
	for i, release := range after {
		changes := presenceChange(false)
		if old := twin(before, release); old == nil {
			coming = append(coming, release)
		} else {
			changes = differences(releaseSettings(*old), releaseSettings(release))
			from, to := c.was.ChartContent[old.Key], c.is.ChartContent[release.Key]
			if from != to && from != "" && to != "" {
				changes = append(changes, Change{
					Setting: "chartContent", From: tree.NewString(from, nil), To: tree.NewString(to, nil),
				})
			}
		}
		if len(changes) > 0 {
			c.addRelease(release, changes, "helm-upgrade")
			c.add(step{name: "helm-upgrade", words: act.Words{"command": commands[i]}}, nil)
		}
	}
	for _, old := range before {
		if twin(after, old) != nil {
			continue
		}
		if i := slices.IndexFunc(coming, func(r helm.Release) bool { return mayBeRenamed(old, r) }); i >= 0 {
			c.addRelease(old, presenceChange(true), "unclear")
			c.remark("unclear", sentence("releaseRenamed", coming[i].Name, old.Name), nil)
			continue
		}
		arguments := []string{old.Name}
		if old.Namespace != "" {
			arguments = append(arguments, "--namespace", old.Namespace)
		}
		c.addRelease(old, presenceChange(true), "helm-uninstall")
		c.add(step{name: "helm-uninstall", words: act.Words{"release": encode.ShellWords(arguments)}}, nil)
	}
}

// twin returns the release that Helm takes for the same one, or nil.
func twin(among []helm.Release, release helm.Release) *helm.Release {
	for i, r := range among {
		if r.Name == release.Name && r.Namespace == release.Namespace {
			return &among[i]
		}
	}
	return nil
}

// mayBeRenamed reports whether a new release may be meant as an old one. The same name in two namespaces is a move,
// unless one of them is left to the kubeconfig.
func mayBeRenamed(old, release helm.Release) bool {
	if old.Name == release.Name {
		return old.Namespace == "" || release.Namespace == ""
	}
	return old.Key == release.Key ||
		old.Chart == release.Chart && (old.Chart != "" || tree.Equal(old.Values, release.Values))
}

func (c *comparison) addRelease(release helm.Release, changes []Change, action string) {
	for i := range changes {
		changes[i].Action = action
	}
	c.cluster.Groups = append(c.cluster.Groups, &Group{Release: release.Name, Machines: []string{}, Changes: changes})
}

// presenceChange says that a machine or a release comes, or if it was there, goes.
func presenceChange(was bool) []Change {
	return []Change{{Setting: "present", From: tree.NewBool(was, nil), To: tree.NewBool(!was, nil)}}
}

func releaseSettings(release helm.Release) *tree.Node {
	return tree.NewMap(nil, tree.F("chart", release.Entry.Get("chart")), tree.F("values", release.Values),
		tree.F("repository", release.Entry.Get("repository")), tree.F("version", release.Entry.Get("version")))
}
