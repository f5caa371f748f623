// Package live compares a running cluster with what the replay predicts for its spec. Package snapshot does the
// reading. The comparisons that `import --live` builds on are exported, so that an imported spec verifies clean.
package live

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

var knowledge = sync.OnceValue(func() *tree.Node { return cuefile.Data("live.cue", nil) })

// Outcome is the result of [Verify].
type Outcome struct {
	Findings diag.List
	// Nodes counts the cluster's nodes.
	Nodes int
}

// verification is one run.
type verification struct {
	spec     *build.Cluster
	want     *replay.Cluster
	got      *snapshot.Cluster
	rollout  rollout
	kubelets map[kubeletPair][]Difference
	report
}

// Verify compares the first of a spec's clusters with the one that the client reads. The others serve only to tell
// the user which one they may have meant. It calls progress with what it is doing, from several goroutines.
func Verify(
	ctx context.Context, clusters []*build.Cluster, client *snapshot.Client, progress func(string),
) (*Outcome, error) {
	c := clusters[0]
	if !c.Has(cluster.Kubeadm) {
		return nil, fmt.Errorf("the cluster %s lacks the target kubeadm, so the spec does not say what its nodes run",
			c.Name)
	}
	got, err := client.Read(ctx, podNamespaces(c.Replays[0])...)
	if err != nil {
		return nil, err
	}
	if err := checkIdentity(clusters, got); err != nil {
		return nil, err
	}
	if err := client.ReadKubelets(ctx, got.Nodes, progress); err != nil {
		return nil, err
	}
	v := &verification{spec: c, want: c.Replays[0], got: got, kubelets: map[kubeletPair][]Difference{}}
	v.rollout = v.findRollout()
	members := v.members()
	for _, m := range members {
		v.compareNode(m)
		v.comparePods(m)
	}
	v.compareConfigMaps()
	progress("reading the releases")
	v.compareReleases(ctx, client)
	found := append(v.findings(members), Unchecked(got, c.Name, v.near())...)
	return &Outcome{Findings: spec.Unignored(c.Cluster, found).Merged(), Nodes: len(got.Nodes)}, ctx.Err()
}

// podNamespaces returns the namespaces in which the spec has static pods.
func podNamespaces(c *replay.Cluster) []string {
	namespaces := []string{snapshot.System}
	for _, node := range c.Nodes {
		for _, file := range node.StaticPods {
			if namespace, _ := podName(file); !slices.Contains(namespaces, namespace) {
				namespaces = append(namespaces, namespace)
			}
		}
	}
	return namespaces
}

// near returns the longest part of a path that the spec has, or else the cluster's name.
func (v *verification) near(path ...string) *tree.Node {
	for end := len(path); end > 0; end-- {
		if value := v.spec.Spec.Get(path[:end]...); value.From().Written() != nil {
			return value
		}
	}
	return v.spec.Spec.Get("name")
}
