package spec_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// machinesOf resolves a spec, and returns its machines by folder.
func machinesOf(t *testing.T, release, body string) map[string]*cluster.Machine {
	t.Helper()
	path := filepath.Join(t.TempDir(), "nodecfg.yaml")
	text := "apiVersion: nodecfg/v1\nname: a\nkubernetes: " + release + "\n" + body
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	s, err := spec.Load(build.Request{Path: path, Files: source.Disk{}})
	if err != nil {
		t.Fatal(err)
	}
	if found := slices.Concat(s.Findings, s.ClusterFindings[s.Clusters[0]]); found.HasErrors() {
		t.Fatal(found)
	}
	machines := map[string]*cluster.Machine{}
	for m := range s.Clusters[0].Machines() {
		machines[m.Folder()] = m
	}
	return machines
}

func TestHostIsDerived(t *testing.T) {
	const debian, rhel = "host: {distribution: debian-13}\n", "host: {distribution: rhel-10}\n"
	mirror := func(name, url string) string {
		return "host: {distribution: ubuntu-24.04, repositories: {" + name + ": '" + url + "'}}\n"
	}
	// The path's keys are separated by spaces, as some hold dots.
	for _, c := range []struct{ release, body, path, want string }{
		{"1.34.3", debian, "modules", `["overlay","br_netfilter"]`},
		{"1.34.3", debian, "sysctls", `{"net.bridge.bridge-nf-call-iptables":1,"net.ipv4.ip_forward":1}`},
		{"1.34.3", debian, "swap", `"off"`},
		{"1.34.3", debian + "kubeletExtraArgs: {fail-swap-on: false}\n", "swap", `"keep"`},
		{"1.34.3", debian, "install kubelet", `{"repository":"kubernetes","pin":"1.34.3-*"}`},
		{"1.35.0-rc.1", debian, "install kubelet pin", `"1.35.0~rc.1-*"`},
		{"1.34.3", debian + "containerd: {version: 2.1.5}\n", "install containerd.io pin", `"2.1.5-*"`},
		{"1.31.4", debian, "install conntrack", `{}`},
		{"1.32.3", debian, "install conntrack", `null`},
		{"1.34.3", rhel, "install kernel-modules-extra", `{"ofKernel":true}`},
		{"1.34.3", "host: {distribution: rhel-9, packages: preinstalled}\n", "install", `null`},
		{"1.34.3", "host: {}\n", "packages", `"preinstalled"`},
		{"1.34.3", debian, "repositories kubernetes url", `"https://pkgs.k8s.io/core:/stable:/v1.34/deb/"`},
		{"1.34.3", debian, "repositories containerd suite", `"trixie"`},
		{"1.34.3", rhel, "repositories containerd url", `"https://download.docker.com/linux/rhel/10/$basearch/stable"`},
		{"1.34.3", rhel, "repositories containerd key", `"https://download.docker.com/linux/rhel/gpg"`},
		{"1.34.3", mirror("kubernetes", "https://m.test/k8s/"), "repositories kubernetes key",
			`"https://m.test/k8s/core:/stable:/v1.34/deb/Release.key"`},
		{"1.33.4", mirror("kubernetes", "https://m.test/v{minor}/deb"), "repositories kubernetes url",
			`"https://m.test/v1.33/deb/"`},
		{"1.34.3", mirror("containerd", "https://m.test/linux/ubuntu"), "repositories containerd url",
			`"https://m.test/linux/ubuntu/"`},
		{"1.34.3", debian + "kubeProxy: {mode: ipvs, ipvs: {scheduler: sh}}\n", "modules",
			`["overlay","br_netfilter","ip_vs","ip_vs_sh","nf_conntrack"]`},
		{"1.34.3", "host: {modules: [overlay, a], sysctls: {net.netfilter.nf_conntrack_max: 9}}\n", "modules",
			`["overlay","br_netfilter","nf_conntrack","a"]`},
		{"1.34.3", debian + "network: {pods: 'fd00::/56'}\n", "sysctls net.ipv6.conf.default.forwarding", `1`},
		{"1.34.3", debian + "kubelet: {protectKernelDefaults: true}\n", "sysctls kernel.panic", `10`},
		{"1.34.3", debian + "kubelet: {port: 10251}\n", "ports 10251/tcp", `"the kubelet"`},
		{"1.34.3", debian, "ports 6443/tcp", `null`},
		{"1.34.3", "endpoint: api.test:6443\nhost: {proxy: {http: 'http://p.test', noProxy: 'a, localhost'}}\n",
			"proxy",
			`{"http":"http://p.test","https":"http://p.test","noProxy":` +
				`["a","localhost","127.0.0.1","::1",".svc",".cluster.local","10.96.0.0/12","api.test"]}`},
	} {
		host := machinesOf(t, c.release, c.body+"pools: {w: {}}\n")["pools/w"].Host
		if got := host.Get(strings.Fields(c.path)...).String(); got != c.want {
			t.Errorf("%s%s is %s, want %s", c.body, c.path, got, c.want)
		}
	}
}

func TestHostIsLayeredAndShared(t *testing.T) {
	machines := machinesOf(t, "1.34.3", `
host: {distribution: debian-13, sysctls: {vm.swappiness: 1}}
controlPlane: {virtualIP: {address: "2001:db8::10", image: "kube-vip:v0.8.9"}}
pools:
  win: {os: windows}
  bare: {host: null}
  w:
    machine: {cpus: 4}
    nodes: {a: {}, b: {labels: {x: y}}, c: {host: {sysctls: {vm.swappiness: null}}, machine: {memory: 8Gi}}}
`)
	a, b, c := machines["nodes/a"], machines["nodes/b"], machines["nodes/c"]
	if a.Host != b.Host || a.Hardware != b.Hardware || a.Host.Get("sysctls", "vm.swappiness") == nil {
		t.Error("like machines do not share the host that they inherit")
	}
	if c.Host.Get("sysctls", "vm.swappiness") != nil || c.Hardware.String() != `{"cpus":4,"memory":"8Gi"}` {
		t.Errorf("the node's own layer gives %s and %s", c.Host, c.Hardware)
	}
	if machines["pools/win"].Host != nil || machines["pools/bare"].Host != nil || len(a.StaticPods) > 0 {
		t.Error("a setting reached machines that it is not for")
	}
	pod := machines["pools/control-plane"].StaticPods[0]
	if pod.Path != "/etc/kubernetes/manifests/kube-vip.yaml" ||
		!strings.Contains(pod.Documents[0].String(), `{"name":"vip_cidr","value":"128"}`) {
		t.Errorf("kube-vip is %s at %s", pod.Documents[0], pod.Path)
	}
}
