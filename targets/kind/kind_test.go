package kind_test

import (
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

func compile(t *testing.T, version, settings string) *build.Result {
	t.Helper()
	spec := "apiVersion: nodecfg/v1\nname: demo\nkubernetes: " + version + "\n" + settings
	result, err := compiler.Compile(build.Request{
		Path:  "nodecfg.yaml",
		Files: source.Overlay{FS: source.Disk{}, Files: map[string][]byte{"nodecfg.yaml": []byte(spec)}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// runs returns what the twin runs: the cluster's settings, and each node's under its number.
func runs(c *replay.Cluster) *tree.Node {
	all := tree.NewMap(nil, tree.F("config", c.Config), tree.F("proxy", c.Proxy), tree.F("nodes", tree.NewList(nil)))
	for _, name := range []string{"apiServer", "scheduler"} {
		all = all.With(name, replay.FlagMap(c.Config.Get(name, "extraArgs")))
	}
	for _, node := range c.Nodes {
		all.Get("nodes").Items = append(all.Get("nodes").Items, tree.NewMap(nil,
			tree.F("kubelet", node.Kubelet.Effective), tree.F("labels", node.Labels),
			tree.F("taints", node.Taints), tree.F("flags", node.Flags)))
	}
	return all
}

func TestTwinRunsTheSpec(t *testing.T) {
	for name, test := range map[string]struct {
		spec string
		// want maps paths, with slashes, to JSON.
		want map[string]string
	}{
		"each pool's settings reach its workers alone": {
			`kubelet: {maxPods: 100}
controlPlane: {kubelet: {maxPods: 30}, labels: {tier: system}}
pools:
  a: {kubelet: {maxPods: 50}, taints: ["a:NoSchedule"], labels: {on: "no"}, kubeletExtraArgs: {v: 2}}
  b: {}
  c: {kubelet: {maxPods: null}}
  none: {}
kindCluster: {controlPlanes: 2, workers: {a: 2, none: 0}}`,
			map[string]string{
				"nodes/0/kubelet/maxPods": "30", "nodes/1/kubelet/maxPods": "30", "nodes/1/labels": `{"tier":"system"}`,
				"nodes/3/kubelet/maxPods": "50", "nodes/3/taints/0/key": `"a"`,
				"nodes/3/labels": `{"on":"no"}`, "nodes/3/flags/v": `["2"]`,
				"nodes/4/kubelet/maxPods": "100", "nodes/4/taints": "null",
				"nodes/5/kubelet/maxPods": "110", "nodes/6": "null",
			},
		},
		"reservedMemory follows kind's own thresholds": {
			"kubelet: {memoryManagerPolicy: Static, systemReserved: {memory: 1Gi}}",
			map[string]string{
				"nodes/0/kubelet/reservedMemory/0/limits/memory": `"1Gi"`,
				"nodes/0/kubelet/evictionHard/nodefs.available":  `"0%"`,
			},
		},
		"a written reservedMemory gets the threshold that it counts on": {
			"kubelet: {memoryManagerPolicy: Static, systemReserved: {memory: 1Gi}, " +
				"reservedMemory: [{numaNode: 0, limits: {memory: 1124Mi}}]}",
			map[string]string{"nodes/0/kubelet/evictionHard/memory.available": `"100Mi"`},
		},
		"what kubeadm or kind would drop survives": {
			"kubelet: {enforceNodeAllocatable: [], providerID: own, evictionHard: {imagefs.available: null}}",
			map[string]string{
				"nodes/0/kubelet/enforceNodeAllocatable": "[]", "nodes/0/kubelet/providerID": `"own"`,
				"nodes/0/kubelet/evictionHard/imagefs.available": "null",
			},
		},
		"a component's gates add to the cluster's": {
			"featureGates: {MemoryQoS: true}\n" +
				"controlPlane: {apiServer: {extraArgs: {feature-gates: ComponentFlagz=true}}}",
			map[string]string{
				"apiServer/feature-gates":      `["ComponentFlagz=true,MemoryQoS=true"]`,
				"scheduler/feature-gates":      `["MemoryQoS=true"]`,
				"proxy/featureGates/MemoryQoS": "true", "nodes/0/kubelet/featureGates/MemoryQoS": "true",
			},
		},
		"dual-stack that leads with IPv6": {
			`targets: [kind]
network: {pods: ["fd00:1::/56", 10.1.0.0/16], dnsDomain: corp.local}
kubeProxy: {mode: nftables, metricsBindAddress: "::"}`,
			map[string]string{
				"config/networking/serviceSubnet": `"fd00:10:96::/112,10.96.0.0/16"`,
				"nodes/0/kubelet/clusterDNS":      `["fd00:10:96::a"]`,
				"nodes/0/kubelet/clusterDomain":   `"corp.local"`, "proxy/mode": `"nftables"`,
				"proxy/metricsBindAddress": `"::"`,
			},
		},
		"the real machines' addresses stay out": {
			"controlPlane: {scheduler: {extraArgs: {bind-address: 192.0.2.11}}, " +
				"apiServer: {extraArgs: {bind-address: 0.0.0.0}}}",
			map[string]string{"scheduler/bind-address": "null", "apiServer/bind-address": `["0.0.0.0"]`},
		},
	} {
		for _, version := range []string{"1.34.3", "1.36.1"} {
			t.Run(name+" on "+version, func(t *testing.T) {
				result := compile(t, version, test.spec)
				if result.Findings.HasErrors() {
					t.Fatal(result.Findings)
				}
				replays := result.Clusters[0].Replays
				twin := runs(replays[len(replays)-1])
				for path, want := range test.want {
					if got := twin.Get(strings.Split(path, "/")...).String(); got != want {
						t.Errorf("%s is %s, want %s", path, got, want)
					}
				}
				checkWrittenFile(t, result, twin)
			})
		}
	}
}

// checkWrittenFile reads kind.yaml back: its text must say what the trees said. The mounted patches are unknown to it.
func checkWrittenFile(t *testing.T, result *build.Result, twin *tree.Node) {
	t.Helper()
	for _, file := range result.Files() {
		if file.Path != "demo/kind/kind.yaml" {
			continue
		}
		read, _ := manifest.Read(file.Path, file.Data, false)
		replayed, _ := check.Replay(read.Input(read.Version(), kube.Linux))
		again := runs(replayed)
		found := check.File(t.Context(), read, kube.Version{}, "")
		if found.HasErrors() || !tree.Equal(again.Get("proxy"), twin.Get("proxy")) ||
			!tree.Equal(again.Get("config"), twin.Get("config")) {
			t.Errorf("%v\nread back: %s\n  emitted: %s", found, again.Without("nodes"), twin.Without("nodes"))
		}
		for i, node := range again.Get("nodes").Items {
			if emitted := twin.Get("nodes").Items[i]; !tree.Equal(node.Without("kubelet"), emitted.Without("kubelet")) {
				t.Errorf("node %d reads back as %s", i, node.Without("kubelet"))
			}
		}
		return
	}
	t.Error("there is no kind.yaml")
}

func TestRepeatedFlags(t *testing.T) {
	const spec = `controlPlane: {apiServer: {extraArgs: {` +
		`service-account-issuer: ["https://a.example", "https://b.example"], api-audiences: [a, b]}}}`
	for version, want := range map[string]string{
		"1.35.1": `{"api-audiences":["a,b"],"service-account-issuer":["https://a.example"]}`,
		"1.36.1": `{"api-audiences":["a","b"],"service-account-issuer":["https://a.example","https://b.example"]}`,
	} {
		twin := runs(compile(t, version, spec).Clusters[0].Replays[1])
		if got := twin.Get("apiServer").Without("runtime-config").Sorted().String(); got != want {
			t.Errorf("on %s: got %s, want %s", version, got, want)
		}
	}
}

func TestFindingsBesideKubeadm(t *testing.T) {
	shared := compile(t, "1.34.3", "kubelet: {clusterDNS: [10.100.0.10]}").Findings
	if len(shared) != 1 || len(shared[0].Subjects) != 2 {
		t.Errorf("want one finding for both targets, got %+v", shared)
	}
	// The service range is where kind puts its pods.
	alone := compile(t, "1.34.3", "network: {services: 10.244.0.0/16}").Findings
	if len(alone) != 1 || !strings.HasPrefix(alone[0].Text(), "in the kind twin") ||
		!strings.Contains(alone[0].Advice(), "`targets`") {
		t.Errorf("want one finding that names the twin, got %+v", alone)
	}
}
