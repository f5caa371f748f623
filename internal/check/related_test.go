package check_test

import (
	"slices"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
)

func TestAClashPointsAtItsOtherPlace(t *testing.T) {
	const (
		kubelet  = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
		proxy    = "apiVersion: kubeproxy.config.k8s.io/v1alpha1\nkind: KubeProxyConfiguration\n"
		kind     = "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\nnodes:\n- extraPortMappings:\n"
		mapping  = "  - {containerPort: 80, hostPort: 80}\n"
		ranges   = "networking:\n  podSubnet: 10.96.0.0/16\n"
		register = initHead + "nodeRegistration:\n"
	)
	file := func(text string) diag.List { return checkText(text, kube.Version{Minor: 34}, kube.Linux, false) }
	flag := func(name, value string) string {
		return "  kubeletExtraArgs: [{name: " + name + ", value: '" + value + "'}]"
	}
	spec := buildtest.Compile(t, buildtest.Head+`1.34.3
pools:
  a: {nodes: {n1: {address: 192.0.2.1}}}
  b: {nodes: {n2: {address: 192.0.2.1}}}
`)
	for _, test := range []struct {
		rule  string
		found diag.List
		lines []int
	}{
		{"ranges-overlap", file(clusterHead + ranges + "  serviceSubnet: 10.96.0.0/12"), []int{5}},
		{"ranges-overlap", file(clusterHead + ranges), nil}, // nobody wrote the service range
		{"kubelet-ports-collide", file(kubelet + "port: 9000\nhealthzPort: 9000"), []int{3}},
		{
			"proxy-ports-collide",
			file(proxy + "healthzBindAddress: 0.0.0.0:9000\nmetricsBindAddress: 0.0.0.0:9000"), []int{3},
		},
		{"kind-port-taken", file(kind + mapping + mapping), []int{5}},
		{"document-repeated", file(clusterHead + "---\n" + clusterHead), []int{2}},
		{"node-name-overridden", file(register + "  name: a\n" + flag("hostname-override", "b")), []int{4}},
		{
			"cri-socket-overridden",
			file(register + "  criSocket: unix:///a.sock\n" + flag("container-runtime-endpoint", "unix:///b.sock")),
			[]int{4},
		},
		{"node-address-repeated", spec.Findings, []int{5}},
	} {
		i := slices.IndexFunc(test.found, func(d diag.Diagnostic) bool { return d.Rule == test.rule })
		if i < 0 {
			t.Errorf("no %s among %v", test.rule, test.found)
			continue
		}
		var lines []int
		for _, related := range test.found[i].Related {
			lines = append(lines, related.Line)
		}
		if !slices.Equal(lines, test.lines) {
			t.Errorf("%s: the related lines are %v, want %v", test.rule, lines, test.lines)
		}
	}
}
