//go:build conformance

package conformance

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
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

var uncompared = []string{
	"cgroupsPerQOS", "enforceNodeAllocatable", "cgroupDriver", "failSwapOn", // lab/mock/systemctl overrides them
	"tlsCertFile", "tlsPrivateKeyFile", // the kubelet fills them in with the pair that it makes
	"registerWithTaints", // compared on the Node
}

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
		if !strings.HasPrefix(taint.Key, "node.kubernetes.io/") { // these follow the node's conditions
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
	want := p.node(folder).Kubelet.Effective.Without("apiVersion", "kind").Without(uncompared...)
	if want.Len() < 50 {
		p.t.Fatalf("the prediction for %s has only %d fields", folder, want.Len())
	}
	for path, value := range want.Leaves() {
		if !sameSetting(value, got.Get(path...)) {
			difference := fmt.Sprintf("%s: got %s, predicted %s", strings.Join(path, "."), got.Get(path...), value)
			differences = append(differences, difference)
		}
	}
	for path, value := range got.Leaves() {
		if want.Get(path...) == nil && !sameSetting(value, nil) {
			difference := fmt.Sprintf("%s: got %s, predicted nothing", strings.Join(path, "."), value)
			differences = append(differences, difference)
		}
	}
	return differences
}

// sameSetting allows for how the kubelet prints its configuration: without zero values, and with durations in full.
func sameSetting(a, b *tree.Node) bool {
	canonical := func(value *tree.Node) string {
		if duration, err := time.ParseDuration(value.Str()); err == nil && value.Is(tree.String) {
			value = tree.NewInt(int64(duration), nil)
		}
		if value == nil {
			return ""
		}
		var plain any
		_ = json.Unmarshal(value.AppendJSON(nil), &plain) // a tree is always valid JSON
		if text := fmt.Sprint(plain); !slices.Contains([]string{"<nil>", "0", "false", "[]", "map[]"}, text) {
			return text
		}
		return ""
	}
	return canonical(a) == canonical(b)
}
