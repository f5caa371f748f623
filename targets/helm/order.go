package helm

import (
	"path"
	"slices"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

var networkPlugins = sync.OnceValue(func() *tree.Node { return cuefile.Data("charts.cue", nil).Get("networkPlugins") })

// PluginNamed returns the well-known network plugin whose chart or program has one of these names, or "".
func PluginNamed(names ...string) string {
	for plugin, own := range networkPlugins().All() {
		if slices.ContainsFunc(own.Strings(), func(name string) bool { return slices.Contains(names, name) }) {
			return plugin
		}
	}
	return ""
}

// HasNetworkPlugin reports whether one of the cluster's releases is its network plugin.
func HasNetworkPlugin(c *cluster.Cluster) bool {
	return slices.ContainsFunc(Releases(c), func(r Release) bool { return r.NetworkPlugin })
}

// looksLikePlugin goes by names alone, for a release whose objects are not known.
func (r Release) looksLikePlugin() bool {
	return PluginNamed(r.Key, path.Base(r.Entry.Get("chart").Str())) != ""
}

// inInstallOrder sorts releases that are in order of name, and completes each one's After. The network plugin comes
// as early as its own `after` allows, since no other pod starts without it. A cycle, which the spec's own check
// reports, is cut where it closes.
func inInstallOrder(releases []Release) []Release {
	var ordered []Release
	var plugins []string
	entered := make([]bool, len(releases))
	var install func(i int)
	install = func(i int) {
		if entered[i] {
			return
		}
		entered[i] = true
		r := releases[i]
		r.After = slices.Concat(r.After, plugins)
		for j, other := range releases {
			if slices.Contains(r.Entry.Get("after").Strings(), other.Key) {
				install(j)
				r.After = append(r.After, other.Name)
			}
		}
		slices.Sort(r.After)
		r.After = slices.Compact(r.After)
		ordered = append(ordered, r)
	}
	var first []string
	for i, r := range releases {
		if r.NetworkPlugin {
			install(i)
			first = append(first, r.Name)
		}
	}
	plugins = first
	for i := range releases {
		install(i)
	}
	return ordered
}
