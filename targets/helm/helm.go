// Package helm works out a cluster's Helm releases, and emits one values file for each.
package helm

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/internal/spec/lock"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// Release is one installation of a chart.
type Release struct {
	Name string
	// Namespace is empty where the spec leaves it to the kubeconfig.
	Namespace string
	// Chart is the path from the spec's folder, even if a base names it, or that of the vendored archive.
	// It may be empty.
	Chart string
	// Source says where a vendored chart comes from.
	Source lock.Source
	// OS is empty for a release that serves every OS.
	OS kube.OS
	// Values is always a map. Its nulls are kept: they remove the chart's defaults.
	Values *tree.Node
	// NetworkPlugin means that the release gives pods their network.
	NetworkPlugin bool
	// After names the releases that must be installed first.
	After []string

	// Key and Entry are the chart's key and value under `charts`. Variant is its entry under `os`, or nil.
	Key            string
	Entry, Variant *tree.Node
	// NamedBy is the `release` value that Name stems from, or else the entry whose key it stems from.
	NamedBy *tree.Node
}

// File returns the path of the release's values in the cluster's folder.
func (r Release) File() string { return "helm/" + r.Name + ".yaml" }

// Releases returns the cluster's releases in the order in which to install them: one for each chart, or for each of
// its listed operating systems that has nodes.
func Releases(c *cluster.Cluster) []Release {
	var releases []Release
	for key, entry := range c.Spec.Get("charts").Sorted().All() {
		if entry.Is(tree.Unknown) {
			continue
		}
		whole := Release{
			Name: key, Namespace: entry.Get("namespace").Str(), Chart: entry.Get("chart").Str(),
			Source: lock.SourceOf(entry), Key: key, Entry: entry, NamedBy: entry,
		}.namedIn(entry)
		if whole.Source.Repository != "" {
			whole.Chart = whole.Source.Archive()
		} else if whole.Chart != "" {
			whole.Chart = named.From(c.Charts.SpecFile, entry.Get("chart"))
		}
		if entry.Get("os").Len() == 0 {
			releases = append(releases, whole.settled(c))
		}
		for name, variant := range entry.Get("os").Sorted().All() {
			if os := kube.OS(name); HasNodes(c, os) {
				part := whole
				part.Name, part.OS, part.Variant = whole.Name+"-"+name, os, variant
				releases = append(releases, part.namedIn(variant).settled(c))
			}
		}
	}
	slices.SortStableFunc(releases, func(a, b Release) int { return strings.Compare(a.Name, b.Name) })
	return inInstallOrder(releases)
}

func (r Release) namedIn(level *tree.Node) Release {
	if name := level.Get("release"); name.IsScalar() {
		r.Name, r.NamedBy = name.Text, name
	}
	return r
}

// settled adds what the check of the charts has found out. Before that check, it goes by the spec alone.
func (r Release) settled(c *cluster.Cluster) Release {
	if known, ok := c.Charts.Settled[r.Name]; ok {
		r.Values, r.NetworkPlugin, r.After = known.Values, known.NetworkPlugin, known.Uses
		return r
	}
	r.Values = r.Layer(c, func(values, _ *tree.Node) *tree.Node { return values })
	r.NetworkPlugin = r.looksLikePlugin()
	return r
}

// Layer returns the release's values: those of the chart's entry, and over them those of its entry under `os`.
// Each such level has its files, then its `values`, and then whatever finish adds.
func (r Release) Layer(c *cluster.Cluster, finish func(values, level *tree.Node) *tree.Node) *tree.Node {
	values := tree.NewMap(r.Entry.Origin)
	lay := func(layer *tree.Node) {
		switch {
		case !layer.Is(tree.Map):
		case values.Len() == 0:
			values = layer
		default:
			values = tree.Overlay(values, layer)
		}
	}
	for _, level := range []*tree.Node{r.Entry, r.Variant} {
		for _, file := range level.Get("valuesFiles").List() {
			lay(c.Charts.Files[file.Origin])
		}
		lay(level.Get("values"))
		values = finish(values, level)
	}
	return values
}

// HasNodes reports whether any of the cluster's pools runs the operating system.
func HasNodes(c *cluster.Cluster, os kube.OS) bool {
	return slices.ContainsFunc(c.Pools, func(pool *cluster.Pool) bool { return pool.OS == os })
}

// Emit returns the values files.
func Emit(c *cluster.Cluster) []artifact.File {
	var files []artifact.File
	for _, release := range Releases(c) {
		files = append(files, artifact.YAML(release.File(), release.Values))
	}
	return files
}
