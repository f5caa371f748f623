//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/operate/live"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// prediction is what the replay says that the machines of a spec's own cluster run under kubeadm.
type prediction struct {
	t       *testing.T
	cluster *replay.Cluster
}

func predict(t *testing.T, spec string) prediction {
	t.Helper()
	result, err := compiler.Compile(build.Request{Path: spec, Files: source.Disk{}})
	if err != nil {
		t.Fatal(err)
	}
	return prediction{t, result.Clusters[0].Replays[0]}
}

// uncompared are the fields that lab/mock/systemctl overrides.
var uncompared = []string{"cgroupsPerQOS", "enforceNodeAllocatable", "cgroupDriver", "failSwapOn"}

func (p prediction) node(folder string) *replay.Node {
	p.t.Helper()
	i := slices.IndexFunc(p.cluster.Nodes, func(node *replay.Node) bool { return node.ID() == folder })
	if i < 0 {
		p.t.Fatalf("the replay has no %s", folder)
	}
	return p.cluster.Nodes[i]
}

// verify waits for a Node to be Ready, and compares it and its kubelet's /configz with the prediction for a folder.
func (p prediction) verify(controlPlane *machine, folder, name string) {
	p.t.Helper()
	controlPlane.eventually(admin + "wait --for condition=Ready --timeout 10s node/" + name)
	differences := p.configDifferences(controlPlane, folder, name)

	want, got := p.node(folder), get[corev1.Node](controlPlane, "/api/v1/nodes/"+name)
	wantLabels := map[string]string{}
	for key, value := range want.Labels.All() {
		wantLabels[key] = value.Text
	}
	maps.DeleteFunc(got.Labels, func(key, _ string) bool {
		return strings.Contains(key, "kubernetes.io/") && want.OperatorLabels.Get(key) == nil
	})
	if !maps.Equal(got.Labels, wantLabels) {
		differences = append(differences, fmt.Sprintf("labels: got %v, predicted %v", got.Labels, wantLabels))
	}
	var gotTaints, wantTaints []string
	for _, taint := range got.Spec.Taints {
		if !live.IsControllerKey(taint.Key) {
			gotTaints = append(gotTaints, fmt.Sprintf("%s=%s:%s", taint.Key, taint.Value, taint.Effect))
		}
	}
	for _, taint := range want.Taints.List() {
		wantTaints = append(wantTaints, fmt.Sprintf("%s=%s:%s",
			taint.Get("key").Str(), taint.Get("value").Str(), taint.Get("effect").Str()))
	}
	if !slices.Equal(slices.Sorted(slices.Values(gotTaints)), slices.Sorted(slices.Values(wantTaints))) {
		differences = append(differences, fmt.Sprintf("taints: got %v, predicted %v", gotTaints, wantTaints))
	}
	for _, difference := range differences {
		p.t.Errorf("%s: %s", name, difference)
	}
}

// configDifferences compares every predicted field, be it the spec's, kubeadm's or a default, with /configz.
func (p prediction) configDifferences(controlPlane *machine, folder, name string) (differences []string) {
	p.t.Helper()
	configz := tree.MustJSON(string(get[json.RawMessage](controlPlane, "/api/v1/nodes/"+name+"/proxy/configz")), nil)
	got := configz.Get("kubeletconfig").Without(uncompared...)
	got = got.With("featureGates", got.Get("featureGates").Without("KubeletInUserNamespace"))
	want := p.node(folder).Kubelet.Effective.Without(uncompared...)
	if want.Len() < 50 {
		p.t.Fatalf("the prediction for %s has only %d fields", folder, want.Len())
	}
	for _, d := range live.KubeletDifferences(want, got, kube.Linux) {
		differences = append(differences,
			fmt.Sprintf("%s: got %s, predicted %s", strings.Join(d.Path, "."), d.Got, d.Want))
	}
	return differences
}
