package placement

import (
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

func newPool(name string, os kube.OS, labels, taints string, nodes ...string) *cluster.Pool {
	pool := &cluster.Pool{Name: name, OS: os}
	pool.Unnamed = &cluster.Machine{Pool: pool, Labels: tree.MustJSON(labels, nil), Taints: tree.MustJSON(taints, nil)}
	for _, node := range nodes {
		machine := *pool.Unnamed
		machine.Name = tree.NewString(node, nil)
		pool.Nodes = append(pool.Nodes, &machine)
	}
	return pool
}

func newFleet(spec string) *Fleet {
	return NewFleet(&cluster.Cluster{Spec: tree.MustJSON(spec, nil), Pools: []*cluster.Pool{
		newPool("web", kube.Linux, `{"tier": "web"}`, `[{"key": "agent-not-ready", "effect": "NoSchedule"}]`),
		newPool("gpu", kube.Linux, `{"cards": "4"}`, `[{"key": "gpu", "value": "a", "effect": "NoSchedule"}]`, "gpu1"),
		newPool("win", kube.Windows, `{}`, `[{"key": "slow", "effect": "PreferNoSchedule"}]`),
	}})
}

func place(t *testing.T, spec string) *Placement {
	t.Helper()
	var pod corev1.PodSpec
	if err := json.Unmarshal([]byte(spec), &pod); err != nil {
		t.Fatal(err)
	}
	return newFleet(`{}`).Place(&pod)
}

func affinity(terms string) string {
	return `{"affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [` +
		terms + `]}}}}`
}

func requiring(key, operator, values string) string {
	return fmt.Sprintf(`{"matchExpressions": [{"key": %q, "operator": %q, "values": [%s]}]}`, key, operator, values)
}

func TestPlace(t *testing.T) {
	const onGPU = `{"nodeSelector": {"cards": "4"}, "tolerations": `
	// Each want lists the selected, the possible and the certain pools.
	for pod, want := range map[string]string{
		`{}`: "[web gpu win] [web win] [web win]",
		`{"nodeSelector": {"kubernetes.io/os": "windows"}}`: "[win] [win] [win]",
		`{"nodeSelector": {"kubernetes.io/arch": "arm64"}}`: "[web gpu] [web] []",
		`{"nodeSelector": {"tier": "db"}}`:                  "[] [] []",
		`{"nodeSelector": {"zone": "a"}}`:                   "[web gpu win] [web win] []",
		`{"nodeName": "gpu1"}`:                              "[web gpu win] [web gpu win] [gpu]",

		onGPU + `[{"key": "gpu", "value": "a"}]}`:                  "[gpu] [gpu] [gpu]",
		onGPU + `[{"key": "gpu", "value": "b"}]}`:                  "[gpu] [] []",
		onGPU + `[{"operator": "Exists"}]}`:                        "[gpu] [gpu] [gpu]",
		onGPU + `[{"operator": "Exists", "effect": "NoExecute"}]}`: "[gpu] [] []",

		affinity(`{}`): "[] [] []",
		affinity(requiring("cards", "Gt", `"3"`)):     "[gpu] [] []",
		affinity(requiring("cards", "Lt", `"4"`)):     "[] [] []",
		affinity(requiring("tier", "NotIn", `"web"`)): "[gpu win] [win] [win]",

		affinity(requiring("tier", "Exists", "") + "," + requiring("cards", "Exists", "")): "[web gpu] [web] [web]",
	} {
		p := place(t, pod)
		got := fmt.Sprint(slices.Concat(p.Linux.Selected, p.Windows.Selected),
			slices.Concat(p.Linux.Possible, p.Windows.Possible), slices.Concat(p.Linux.Certain, p.Windows.Certain))
		if got != want {
			t.Errorf("%s: got %s, want %s", pod, got, want)
		}
	}
}

func TestPlaceNotesWhatThePodNames(t *testing.T) {
	for _, c := range []struct {
		pod            string
		linux, windows bool
		unknown        []string
	}{
		{`{"nodeSelector": {"kubernetes.io/os": "linux", "zone": "a"}}`, true, false, []string{"zone"}},
		{affinity(requiring(corev1.LabelOSStable, "NotIn", `"windows"`)), true, false, nil},
		{affinity(requiring(corev1.LabelOSStable, "NotIn", `"Windows"`)), false, false, nil},
		{affinity(requiring(corev1.LabelOSStable, "In", `"linux", "windows"`)), true, true, nil},
		{affinity(requiring("zone", "DoesNotExist", "")), false, false, nil},
	} {
		p := place(t, c.pod)
		if p.Linux.Named != c.linux || p.Windows.Named != c.windows || !slices.Equal(p.Unknown, c.unknown) {
			t.Errorf("%s: got %+v", c.pod, p)
		}
	}
}

func TestAMalformedTaintMakesTheFleetDoubtful(t *testing.T) {
	for spec, want := range map[string]bool{
		`{"pools": {"a": {"taints": ["a=b:NoSchedule", "c-"]}}}`: false,
		`{"pools": {"a": {"taints": ["a=b:Never"]}}}`:            true,
		`{"charts": {"a": {"values": {"taints": ["any"]}}}}`:     false,
	} {
		if got := newFleet(spec).Doubtful; got != want {
			t.Errorf("%s: got %t, want %t", spec, got, want)
		}
	}
}
