package replay_test

import (
	"slices"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

func replayOne(version string, os kube.OS, config string) *replay.Node {
	parsed, _ := kube.ParseVersion(version)
	machine := replay.Machine{OS: os, Config: tree.MustJSON(config, nil)}
	return replay.Run(replay.Setup{Tool: replay.Kubeadm, Version: parsed, Machines: []replay.Machine{machine}}).Nodes[0]
}

func TestRepeatedFlagsTakeKubeadmsOrder(t *testing.T) {
	const config = `{"nodeRegistration": {"kubeletExtraArgs": [
		{"name": "max-pods", "value": "50"}, {"name": "max-pods", "value": "200"}]}}`
	for version, want := range map[string]string{
		"1.31.14": "50", "1.32.11": "50", "1.32.12": "200", "1.33.8": "200",
		"1.34.3": "50", "1.35.0": "50", "1.35": "200", "1.36.0": "200",
	} {
		if got := replayOne(version, kube.Linux, config).Kubelet.Effective.Get("maxPods").Str(); got != want {
			t.Errorf("on %s, maxPods is %s, want %s", version, got, want)
		}
	}
}

func TestLabelsAddUp(t *testing.T) {
	node := replayOne("1.35.1", kube.Linux, `{"nodeRegistration": {"kubeletExtraArgs": [
		{"name": "node-labels", "value": "a=1,bare,,b=x=y"}, {"name": "node-labels", "value": "a=2"}]}}`)
	if want := tree.MustJSON(`{"a": "2", "bare": "", "b": "x=y"}`, nil); !tree.Equal(node.Labels, want) {
		t.Errorf("got %s", node.Labels.AppendJSON(nil))
	}
}

func TestSocketGetsItsScheme(t *testing.T) {
	for _, c := range []struct {
		os            kube.OS
		written, want string
	}{
		{kube.Linux, "/run/crio/crio.sock", "unix:///run/crio/crio.sock"},
		{kube.Linux, "unix:///run/crio/crio.sock", "unix:///run/crio/crio.sock"},
		{kube.Windows, "//./pipe/containerd", "npipe:////./pipe/containerd"},
		{kube.Linux, "", ""},
	} {
		node := replayOne("1.34.3", c.os, `{"nodeRegistration": {"criSocket": "`+c.written+`"}}`)
		if got := node.Kubelet.Effective.Get("containerRuntimeEndpoint").Str(); got != c.want {
			t.Errorf("%q becomes %q, want %q", c.written, got, c.want)
		}
	}
}

func TestOnlyAnAbsentListKeepsTheControlPlaneTaint(t *testing.T) {
	for config, want := range map[string]int{
		`{"kind": "InitConfiguration"}`:                                     1,
		`{"kind": "InitConfiguration", "nodeRegistration": {"taints": []}}`: 0,
		`{"kind": "JoinConfiguration", "controlPlane": {}}`:                 1,
		`{"kind": "JoinConfiguration"}`:                                     0,
	} {
		if got := replayOne("1.34.3", kube.Linux, config).Taints.Len(); got != want {
			t.Errorf("%s has %d taints, want %d", config, got, want)
		}
	}
}

func TestBothFormsOfFlagsAgree(t *testing.T) {
	asMap := replayOne("1.34.3", kube.Linux,
		`{"nodeRegistration": {"kubeletExtraArgs": {"v": "2", "node-ip": "192.0.2.1,2001:db8::1"}}}`)
	asList := replayOne("1.34.3", kube.Linux, `{"nodeRegistration": {"kubeletExtraArgs": [
		{"name": "v", "value": "2"}, {"name": "node-ip", "value": "192.0.2.1,2001:db8::1"}]}}`)
	addresses := []string{"192.0.2.1", "2001:db8::1"}
	if !tree.Equal(asMap.Flags, asList.Flags) || !slices.Equal(asMap.Addresses.Strings(), addresses) {
		t.Errorf("got %s and %s", asMap.Flags.AppendJSON(nil), asList.Flags.AppendJSON(nil))
	}
}
