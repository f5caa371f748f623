package host

import (
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

func emitted(planeAddresses *tree.Node, worker *cluster.Machine) map[string]string {
	planes, pool := &cluster.Pool{Name: cluster.ControlPlanePool}, &cluster.Pool{Name: "w", Unnamed: worker}
	planes.Nodes = []*cluster.Machine{{Pool: planes, Name: tree.NewString("cp1", nil), Addresses: planeAddresses}}
	worker.Pool = pool
	files, _ := Emit(&cluster.Cluster{Pools: []*cluster.Pool{planes, pool}})
	texts := map[string]string{}
	for _, file := range files {
		if texts[file.Path] = string(file.Data); file.Executable {
			texts[file.Path] += "(executable)"
		}
	}
	return texts
}

func TestFilesLieAsOnTheMachine(t *testing.T) {
	worker := &cluster.Machine{
		Host: tree.MustJSON(`{"modules": ["a", "b"], "sysctls": {"vm.a": 1, "net.b": "1 2"},
			"proxy": {"https": "http://a%40b@proxy:1", "noProxy": ["x", "::1"]}}`, nil),
		HostFiles: []cluster.File{{Path: "/opt/run", Data: []byte("#!/bin/sh\n")}, {Path: "/opt/empty"}},
	}
	const root, kubelet = "pools/w/root/", "etc/systemd/system/kubelet.service.d/nodecfg-proxy.conf"
	proxy := artifact.Header +
		"[Service]\nEnvironment=\"HTTPS_PROXY=http://a%%40b@proxy:1\"\nEnvironment=\"NO_PROXY=x,::1\"\n"
	want := map[string]string{
		"etc/modules-load.d/nodecfg.conf": artifact.Header + "a\nb\n",
		"etc/sysctl.d/99-nodecfg.conf":    artifact.Header + "vm.a = 1\nnet.b = 1 2\n",
		"opt/run":                         "#!/bin/sh\n(executable)",
		"opt/empty":                       "",
		kubelet:                           proxy,

		"etc/systemd/system/containerd.service.d/nodecfg-proxy.conf": proxy,
	}
	got := emitted(tree.NewStrings(nil, "192.0.2.11"), worker)
	for path, text := range want {
		if have, ok := got[root+path]; !ok || have != text {
			t.Errorf("%s is %q, want %q", path, have, text)
		}
	}
	if len(got) != len(want) {
		t.Errorf("got %q", got)
	}
	if _, ok := emitted(nil, worker)[root+kubelet]; ok {
		t.Error("the kubelet has a proxy, although the API server's address is not known")
	}
}
