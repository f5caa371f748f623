package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// How many names a line spells out before it counts the rest.
const (
	namedNodes   = 3
	namedEntries = 6
)

// target is one pool, release or kind worker, across the clusters in which it is affected.
type target struct {
	clusters map[string]bool
	nodes    []string
	// itself is false for a pool of which only some named nodes are affected.
	itself bool
}

// condense turns any number of entries such as prod/nodes/n1 into "pools/numa (40 nodes) in prod and staging".
func condense(affects []string, poolOf func(string) string) string {
	targets := gather(affects, poolOf)
	byClusters := map[string][]string{}
	var order []string
	for _, name := range slices.Sorted(maps.Keys(targets)) {
		clusters := enumerate(slices.Sorted(maps.Keys(targets[name].clusters)))
		if byClusters[clusters] == nil {
			order = append(order, clusters)
		}
		byClusters[clusters] = append(byClusters[clusters], targets[name].describe(name)...)
	}
	parts := make([]string, len(order))
	for i, clusters := range order {
		if parts[i] = enumerate(byClusters[clusters]); clusters != "" {
			parts[i] += " in " + clusters
		}
	}
	return strings.Join(parts, "; ")
}

func gather(affects []string, poolOf func(string) string) map[string]*target {
	targets := map[string]*target{}
	for _, affected := range affects {
		cluster, name := splitCluster(affected)
		group := name
		if poolOf != nil {
			if pool := poolOf(affected); pool != "" {
				_, group = splitCluster(pool)
			}
		}
		if targets[group] == nil {
			targets[group] = &target{clusters: map[string]bool{}}
		}
		t := targets[group]
		t.clusters[cluster] = true
		if group == name {
			t.itself = true
		} else {
			t.nodes = append(t.nodes, name)
		}
	}
	return targets
}

// splitCluster takes prod off prod/pools/numa. A name of any other shape has no cluster.
func splitCluster(affected string) (cluster, name string) {
	if cluster, name, _ = strings.Cut(affected, "/"); strings.Contains(name, "/") {
		return cluster, name
	}
	return "", affected
}

func (t *target) describe(name string) []string {
	switch {
	case len(t.nodes) == 0:
		return []string{name}
	case t.itself:
		return []string{fmt.Sprintf("%s (%s)", name, count(len(t.nodes), "node"))}
	case len(t.nodes) <= namedNodes && len(t.clusters) == 1:
		return t.nodes
	}
	return []string{fmt.Sprintf("%s of %s", count(len(t.nodes), "node"), name)}
}

func enumerate(names []string) string {
	if len(names) > namedEntries {
		names = append(names[:namedEntries-1:namedEntries-1], fmt.Sprintf("%d more", len(names)-namedEntries+1))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " and " + names[len(names)-1]
}

func count(number int, noun string) string {
	if number != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", number, noun)
}
