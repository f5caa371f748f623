package fix

import (
	"maps"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// running is what the programs of some specs run with, in a form that does not depend on how it was written.
type running struct {
	settings map[program]*tree.Node
	errors   int
}

type program struct {
	spec, cluster string
	tool          replay.Tool
	name          string
}

func (r running) sameAs(before running) bool {
	return r.errors <= before.errors && maps.EqualFunc(r.settings, before.settings, tree.Equal)
}

func whatRuns(results []*build.Result) running {
	r := running{settings: map[program]*tree.Node{}}
	for _, result := range results {
		for _, built := range result.Clusters {
			for _, replayed := range built.Replays {
				for name, settings := range programsOf(replayed) {
					r.settings[program{result.Spec, built.Name, replayed.Tool, name}] = settings
				}
			}
		}
		if len(result.Clusters) > 0 {
			r.errors += result.Findings.Count(diag.Error)
		}
	}
	return r
}

func programsOf(c *replay.Cluster) map[string]*tree.Node {
	const gatesField, gatesFlag = "featureGates", "feature-gates"
	minor := c.Version.Table()
	programs := map[string]*tree.Node{
		"kube-proxy": c.Proxy.With(gatesField, switched(c.Proxy.Get(gatesField), "kube-proxy", minor)),
		"kubeadm":    switched(c.Config.Get(gatesField), "kubeadm", minor),
	}
	for _, component := range c.Components {
		var gates *tree.Node
		for _, value := range component.Flags.Get(gatesFlag).List() {
			gates = tree.Merge(gates, replay.Pairs(value))
		}
		programs[component.Name] = component.Flags.With(gatesFlag, switched(gates, component.Name, minor))
	}
	kubelets := map[*replay.Kubelet]*tree.Node{}
	for i, node := range c.Nodes {
		if k := node.Kubelet; kubelets[k] == nil {
			fields := k.Effective.With(gatesField, switched(k.Effective.Get(gatesField), "kubelet", minor))
			flags := k.Flags.Rewrite(func(name string, values *tree.Node) *tree.Node {
				if upstream.Flags("kubelet")[name].Field != "" {
					return nil // the fields have it
				}
				return values
			})
			kubelets[k] = tree.NewList(nil, fields, flags.OrNil())
		}
		programs[strconv.Itoa(i)] = kubelets[node.Kubelet]
	}
	return programs
}

// switched leaves out the gates that do nothing: those that the release lacks, and those at their default.
func switched(gates *tree.Node, component string, minor int) *tree.Node {
	table := upstream.Gates()
	if component == "kubeadm" {
		table = upstream.KubeadmGates()
	}
	return gates.Rewrite(func(name string, value *tree.Node) *tree.Node {
		state := table[strings.TrimPrefix(name, "kube:")].At(minor)
		on, err := strconv.ParseBool(value.Str())
		byStage := gates.Get("All"+state.Stage) != nil || strings.HasPrefix(name, "All"+state.Stage)
		if !state.Exists || err == nil && on == state.DefaultIn(component) && !byStage {
			return nil
		}
		return value
	}).OrNil()
}
