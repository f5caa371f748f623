package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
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

// condense sums up any number of subjects in one line: "pools/numa (40 nodes) in prod and staging".
func condense(subjects []diag.Subject) string {
	targets := gather(subjects)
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

// gather groups subjects by their folder, and named nodes by their pool's.
func gather(subjects []diag.Subject) map[string]*target {
	targets := map[string]*target{}
	for _, subject := range subjects {
		if subject.Kind == diag.Document {
			continue
		}
		cluster, name := subject.Cluster, subject.Folder()
		if subject.Name == "" { // a whole cluster or twin is named in full
			cluster, name = "", subject.String()
		}
		group := name
		if subject.Kind == diag.Node && subject.Pool != "" {
			group = diag.Subject{Kind: diag.Pool, Name: subject.Pool}.Folder()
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
