// Package helm emits one values file for each Helm release of a cluster.
package helm

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Release is one installation of a chart.
type Release struct {
	Name string
	// Namespace is empty where the spec leaves it to the kubeconfig.
	Namespace string
	// Chart is the path as written, relative to the spec. It may be empty.
	Chart string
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
			Values: tree.NewMap(entry.Origin), Key: key, Entry: entry, NamedBy: entry,
		}.refine(entry)
		whole.NetworkPlugin = whole.looksLikePlugin()
		if entry.Get("os").Len() == 0 {
			releases = append(releases, whole)
		}
		for name, variant := range entry.Get("os").Sorted().All() {
			if os := kube.OS(name); HasNodes(c, os) {
				part := whole
				part.Name, part.OS, part.Variant = whole.Name+"-"+name, os, variant
				releases = append(releases, part.refine(variant))
			}
		}
	}
	slices.SortStableFunc(releases, func(a, b Release) int { return strings.Compare(a.Name, b.Name) })
	return inInstallOrder(releases)
}

// refine applies the keys that a chart's entry and its `os` entries share.
func (r Release) refine(entry *tree.Node) Release {
	if name := entry.Get("release"); name.IsScalar() {
		r.Name, r.NamedBy = name.Text, name
	}
	switch values := entry.Get("values"); {
	case !values.Is(tree.Map):
	case r.Values.Len() == 0:
		r.Values = values
	default:
		r.Values = tree.Overlay(r.Values, values)
	}
	return r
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
