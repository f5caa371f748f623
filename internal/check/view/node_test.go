package view_test

import (
	"fmt"
	"maps"
	"testing"

	"github.com/nodecfg/nodecfg/internal/check/view"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/replay"
)

var written = &tree.Origin{File: "nodecfg.yaml", Value: tree.Span{Line: 1, Column: 1}}

// fleet replays workers that differ in name, addresses, labels and taints. Every other one runs Windows.
func fleet(count int, pods string) *replay.Cluster {
	setup := replay.Setup{
		Subject: diag.OfCluster("prod"), Tool: replay.Kubeadm, Version: kube.Version{Minor: 34, Patch: 3},
		Config: tree.MustJSON(`{"networking": {"podSubnet": "`+pods+`", "serviceSubnet": "172.16.0.0/16"}}`, written),
	}
	systems := []kube.OS{kube.Linux, kube.Windows}
	sockets := tree.NewStrings(written,
		"unix:///run/containerd/containerd.sock", "npipe:////./pipe/containerd-containerd")
	for i := range count {
		config := tree.MustJSON(fmt.Sprintf(`{"kind": "JoinConfiguration",
			"discovery": {"file": {"kubeConfigPath": "/discovery.conf"}},
			"nodeRegistration": {"name": "node-%[1]d",
			"taints": [{"key": "slot-%[1]d", "value": "v%[1]d", "effect": "NoSchedule"}],
				"kubeletExtraArgs": {"node-ip": "100.64.%[2]d.%[3]d,2001:db8::%[1]x",
				"node-labels": "rack-%[1]d=a,node.kubernetes.io/slot=s%[1]d"}}}`,
			i+1, i/250, i%250+1), written).WithPath([]string{"nodeRegistration", "criSocket"}, sockets.Items[i%2])
		subject := diag.Subject{Kind: diag.Node, Cluster: "prod", Name: fmt.Sprint("node-", i+1)}
		machine := replay.Machine{Subject: subject, OS: systems[i%2], Config: config, Anchor: written}
		setup.Machines = append(setup.Machines, machine)
	}
	return replay.Run(setup)
}

func TestSoundNodesCostNoEvaluation(t *testing.T) {
	view.Check(t.Context(), fleet(2, "10.0.0.0/8"))
	before := rules.Evaluations()
	for _, d := range view.Check(t.Context(), fleet(500, "10.0.0.0/8")) {
		if scope := rules.Lookup(d.Rule).Scope; scope == "node" || scope == "cluster" {
			t.Errorf("unexpected: %v", d)
		}
	}
	before["pod-range-too-few-nodes"]++ // it reads the number of nodes
	if after := rules.Evaluations(); !maps.Equal(before, after) {
		for id := range after {
			if after[id] != before[id] {
				t.Errorf("500 nodes took %d more evaluations of %s than 2 did", after[id]-before[id], id)
			}
		}
	}
}

func TestOneFindingServesAllNodesInARange(t *testing.T) {
	var messages []string
	for _, d := range view.Check(t.Context(), fleet(300, "100.64.0.0/10")) {
		if d.Rule == "node-address-in-cluster-range" {
			messages = append(messages, d.Message)
		}
	}
	const want = "the address `100.64.0.1`, like 299 more, lies in `network.pods` (100.64.0.0/10), " +
		"so a pod could be given it too"
	if len(messages) != 1 || messages[0] != want {
		t.Errorf("got %q", messages)
	}
}

func BenchmarkCheck5000Nodes(b *testing.B) {
	cluster := fleet(5000, "10.0.0.0/8")
	for b.Loop() {
		view.Check(b.Context(), cluster)
	}
}
