package lost_test

import (
	"slices"
	"testing"

	"github.com/nodecfg/nodecfg/internal/check/lost"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

func TestSettingsOfASpec(t *testing.T) {
	for _, test := range []struct{ spec, want string }{
		{"kubelet: {maxPods: 60, syncFrequency: 90s}", ""},
		{"kubelet: {maxPods: 0}", "`maxPods` is `0` here, but the kubelet would run with `110`"},
		{
			"kubelet: {maxPods: 60}\nkubeletExtraArgs: {max-pods: 70}",
			"`maxPods` is `60` here, but the kubelet would run with `70`",
		},
		{"kubelet: {maxPods: 60}\nkubeletExtraArgs: {max-pods: 60}", ""},
	} {
		built := buildtest.Compile(t, buildtest.Head+"1.34.3\n"+test.spec).Clusters[0]
		got := ""
		for _, finding := range lost.Settings(built.Cluster, built.Replays[0]).Merged() {
			got += finding.Message
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", test.spec, got, test.want)
		}
	}
}

func TestHandWritten(t *testing.T) {
	const head = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n---\n" +
		"apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	names := func(losses []lost.Loss) (names []string) {
		for _, loss := range losses {
			names = append(names, loss.Name())
		}
		return names
	}
	for _, test := range []struct {
		setting              string
		toDefault, toKubeadm []string
	}{
		{"maxPods: 60", nil, nil},
		{"syncFrequency: 60s", nil, nil},
		{"maxPods: 0", []string{"maxPods"}, nil},
		{"enforceNodeAllocatable: []", nil, []string{"enforceNodeAllocatable"}},
	} {
		file, _ := manifest.Read("init.yaml", []byte(head+test.setting), false)
		c := file.Input(kube.Version{Minor: 34}, kube.Linux).Replay(nil).Cluster
		toDefault, toKubeadm := lost.HandWritten(c, c.Nodes[0].Kubelet)
		if !slices.Equal(names(toDefault), test.toDefault) || !slices.Equal(names(toKubeadm), test.toKubeadm) {
			t.Errorf("%s: lost %v to defaults and %v to kubeadm", test.setting, names(toDefault), names(toKubeadm))
		}
	}
}
