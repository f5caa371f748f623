// Package view turns a replayed cluster into what the rules read, and runs them. Each scope's view is
// declared in schema/view_*.cue. A view holds the facts that CUE cannot work out, such as those across nodes.
package view

import (
	"context"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// nodesPerTask keeps the cost of scheduling small beside the cost of checking.
const nodesPerTask = 256

// Check runs every rule on a cluster. The result does not depend on the number of cores.
// Once ctx is cancelled, the result is incomplete.
func Check(ctx context.Context, c *replay.Cluster) diag.List {
	shared := clusterFacts(c)
	tasks := []func() diag.List{
		func() diag.List { return checkCluster(c, shared) },
		func() diag.List { return checkComponents(c, shared) },
		func() diag.List { return checkProxy(c, shared) },
		func() diag.List { return checkReleaseFaults(c) },
		func() diag.List { return append(checkServers(c), checkSideFiles(c)...) },
		func() diag.List { return checkHosts(c, shared) },
		func() diag.List { return checkContainerds(c) },
	}
	for _, group := range Kubelets(c) {
		tasks = append(tasks, func() diag.List { return checkKubelet(c.On(group.First), group, shared) })
	}
	for start := 0; start < len(c.Nodes); start += nodesPerTask {
		tasks = append(tasks, func() (found diag.List) {
			for _, node := range c.Nodes[start:min(start+nodesPerTask, len(c.Nodes))] {
				found.Add(checkNode(c.On(node), node, shared)...)
			}
			return found
		})
	}

	results := make([]diag.List, len(tasks))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, task := range tasks {
		group.Go(func() error {
			if ctx.Err() == nil {
				results[i] = task()
			}
			return nil
		})
	}
	_ = group.Wait() // no task fails
	var found diag.List
	for _, result := range results {
		found.Add(result...)
	}
	return found
}

// Group is the nodes that share one kubelet.
type Group struct {
	*replay.Kubelet
	// First stands for the group.
	First   *replay.Node
	Affects []diag.Subject
}

// Kubelets groups a cluster's nodes, in order of first appearance.
func Kubelets(c *replay.Cluster) []*Group {
	var groups []*Group
	index := map[*replay.Kubelet]*Group{}
	for _, node := range c.Nodes {
		if index[node.Kubelet] == nil {
			index[node.Kubelet] = &Group{Kubelet: node.Kubelet, First: node}
			groups = append(groups, index[node.Kubelet])
		}
		index[node.Kubelet].Affects = append(index[node.Kubelet].Affects, node.Subject)
	}
	return groups
}

// subject starts a subject that stands for the whole cluster, with the fields that every view has.
func subject(c *replay.Cluster, scope string, shared *tree.Node, fields ...tree.Field) rules.Subject {
	s := rules.Subject{Scope: scope, Version: c.Version, Anchor: c.Config.From()}
	s.View = tree.NewMap(nil, append(fields,
		tree.F("tool", text(string(c.Tool))),
		tree.F("fromSpec", tree.NewBool(!c.HandWritten(), nil)),
		tree.F("cluster", shared))...)
	s.Affects = []diag.Subject{c.Subject}
	return s
}

func text(value string) *tree.Node { return tree.NewString(value, nil) }
