//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
)

// knob is one thing that the generator changes. Its first value is always "", which leaves it out of the spec.
type knob struct {
	values []string
	// minors limits it to the releases that have it. Such a knob is set on the near side of the upgrade that crosses
	// its limit, as that is where the order of steps matters.
	minors kube.Span
	// drains is set if a worker must be drained for it.
	drains bool
}

func anyOf(layer string, values ...string) knob {
	k := knob{values: []string{""}}
	for _, value := range values {
		k.values = append(k.values, strings.Replace(layer, "?", value, 1))
	}
	return k
}

func (k knob) in(minors kube.Span) knob { k.minors = minors; return k }
func (k knob) draining() knob           { k.drains = true; return k }

func inPool(layer string) string { return "pools: {general: {" + layer + "}}" }

// knobs starts with the CPU policy, which changes with every upgrade.
var knobs = []knob{
	anyOf(inPool("kubelet: {cpuManagerPolicy: static, reservedSystemCPUs: '?'}"), "0").draining(),
	anyOf(inPool("kubelet: {memoryManagerPolicy: Static, kubeReserved: {memory: ?}}"), "200Mi", "300Mi").draining(),
	anyOf("kubelet: {maxPods: ?}", "60", "200"),
	anyOf("kubelet: {imageMinimumGCAge: ?, serializeImagePulls: false}", "90s", "5m"),
	anyOf("kubelet: {singleProcessOOMKill: ?}", "true").in(kube.Span{Since: 32}),
	anyOf(inPool("kubelet: {maxPods: ?}"), "30", "110"),
	anyOf(inPool("kubelet: {evictionHard: {nodefs.available: ?}}"), "2%", "1Gi"),
	anyOf(inPool("kubelet: {topologyManagerPolicy: ?}"), "best-effort", "restricted"),
	anyOf("controlPlane: {kubelet: {containerLogMaxFiles: ?}}", "3", "8"),
	anyOf("kubeletExtraArgs: {v: ?}", "1", "2"),
	anyOf(inPool("kubeletExtraArgs: {registry-qps: ?}"), "7", "20"),
	anyOf(inPool("kubeletExtraArgs: {keep-terminated-pod-volumes: '?'}"), "false").in(kube.Span{Until: 30}),
	anyOf("labels: {example.com/site: ?}", "north", "south"),
	anyOf(inPool("taints: ?"), "['a=b:NoSchedule']", "['a:PreferNoSchedule', 'c=d:NoExecute']"),
	anyOf("featureGates: {RotateKubeletServerCertificate: ?}", "true"),
	anyOf("kubeProxy: {conntrack: {maxPerCore: ?}}", "1000", "65536"),
	anyOf("kubeProxy: {mode: ?}", "ipvs", "iptables"),
	anyOf("kubeProxy: {featureGates: {KubeProxyDrainingTerminatingNodes: ?}}", "true").in(kube.Span{Until: 32}),
	anyOf("controlPlane: {apiServer: {extraArgs: {event-ttl: ?}}}", "2h", "30m"),
	anyOf("controlPlane: {apiServer: {certSANs: ?}}", "[a.example.com]", "[b.example.com, 192.0.2.99]"),
	anyOf("{controlPlane: {audit: {policy: audit.yaml}}, beside: {audit.yaml: "+
		`"apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata, verbs: [?]}]"}}`, "delete", "create"),
	anyOf("controlPlane: {controllerManager: {extraArgs: {terminated-pod-gc-threshold: ?}}}", "100", "500"),
	anyOf("controlPlane: {patches: [?]}", "kube-scheduler+merge.yaml"),
	anyOf("kubeadm: {cluster: {etcd: {local: {extraArgs: [{name: snapshot-count, value: '?'}]}}}}", "5000"),
	anyOf("kubeadm: {cluster: {etcd: {local: {serverCertSANs: [?]}}}}", "etcd.example.com"),
	anyOf("kubeadm: {cluster: {dns: {imageRepository: ?}}}", "mirror.example.com/dns"),
	anyOf("containerd: {registries: {docker.io: {mirrors: ['https://?.example.com']}}}", "near", "far"),
	anyOf("containerd: {runtimes: {?: {type: io.containerd.runsc.v1}}}", "gvisor", "sandboxed"),
	anyOf("host: {sysctls: {fs.inotify.max_user_instances: ?}}", "512", "8192"),
	anyOf("host: {modules: [?]}", "nvme_tcp"),
	anyOf("host: {proxy: {http: 'http://?.example.com:3128'}}", "proxy", "other"),
	anyOf("host: {files: {/etc/example/?: motd}}", "motd", "deeper/motd"),
	anyOf("staticPods: [?]", "idle.yaml"),
}

const withHost = "{host: {packages: preinstalled}, containerd: {version: 2.1.5}}"

// position has the value of each knob.
type position []int

func (p position) layers() []string {
	layers := []string{withHost}
	for i, value := range p {
		layers = append(layers, knobs[i].values[value])
	}
	return layers
}

// turn changes several knobs of those that the release has.
func (p position) turn(random *rand.Rand, minor, count int) position {
	next := slices.Clone(p)
	for _, i := range random.Perm(len(knobs)) {
		if values := len(knobs[i].values); count > 0 && knobs[i].minors.Has(minor) {
			next[i] = (next[i] + 1 + random.IntN(values-1)) % values
			count--
		}
	}
	return next
}

// only sets the knobs that the first minor has and the second lacks, and clears those that the first lacks.
func (p position) only(minor, other int) position {
	for i, k := range knobs {
		if !k.minors.Has(minor) {
			p[i] = 0
		} else if !k.minors.Has(other) {
			p[i] = 1
		}
	}
	return p
}

// TestApplyEqualsFreshJoin takes running clusters along chains of seeded specs. After each step, the control plane
// and a worker must run what fresh machines would. The second step of a chain is also an upgrade.
// Without -apply-all, only the chain of the newest minor step runs.
func TestApplyEqualsFreshJoin(t *testing.T) {
	t.Parallel()
	upgrades := [][2]string{{"1.34.0", serverVersion}}
	for i := range len(kubeVersions) - 1 {
		upgrades = append(upgrades, [2]string{kubeVersions[i], kubeVersions[i+1]})
	}
	for seed, upgrade := range upgrades {
		if !*allOfApply && seed < len(upgrades)-1 {
			continue
		}
		t.Run(upgrade[0], func(t *testing.T) {
			t.Parallel()
			walkChain(t, rand.New(rand.NewPCG(uint64(seed), 13)), upgrade[0], upgrade[1], *pairsInChain)
		})
	}
}

var pairsInChain = flag.Int("apply-pairs", 2, "the pairs of specs in each chain of TestApplyEqualsFreshJoin")

func minorOf(version string) int {
	parsed, _ := kube.ParseVersion(version)
	return parsed.Minor
}

func walkChain(t *testing.T, random *rand.Rand, version, newer string, pairs int) {
	older := version
	now := make(position, len(knobs)).turn(random, minorOf(version), 10)
	built := buildLayers(t, version, now.layers()...)
	lan := newNetwork(t, version)
	cp1, worker := lan.bootHost("first", "192.0.2.11"), lan.bootHost("worker", "192.0.2.21")
	cp1.apply(built+"/nodes/cp1", 0, "create the cluster", "--init")
	invite(cp1, worker)
	worker.apply(built+"/pools/general", 0, "join the cluster")

	for pair := 1; pair <= pairs && !t.Failed(); pair++ {
		next := now.turn(random, minorOf(version), 3+random.IntN(4))
		switch pair {
		case 1:
			next = next.only(minorOf(older), minorOf(newer))
		case 2:
			version = newer
			next = next.only(minorOf(newer), minorOf(older))
			next[0] = 1 - now[0]
			cp1.install(version)
			worker.install(version)
		}
		var changes []string
		mustDrain := pair == 2 && minorOf(older) != minorOf(newer)
		for i, k := range knobs {
			if now[i] != next[i] {
				changes = append(changes, fmt.Sprintf("%q to %q", k.values[now[i]], k.values[next[i]]))
				mustDrain = mustDrain || k.drains
			}
		}
		t.Logf("pair %d, at %s:\n%s", pair, version, strings.Join(changes, "\n"))
		now, built = next, buildLayers(t, version, next.layers()...)

		steps, _ := cp1.converge(built + "/nodes/cp1")
		if _, after, _ := strings.Cut(steps, "finish the upgrade"); pair == 2 &&
			(after == "" || strings.Contains(after, "kube-proxy") || strings.Contains(after, "upload")) {
			t.Error("kubeadm must finish the upgrade, after the cluster and kube-proxy have their new configuration")
		}
		// Every other time, the worker's folder is synced over the installed one and run there.
		folder := built + "/pools/general"
		if pair%2 == 1 {
			worker.sync(folder)
			folder = "/etc/kubernetes/nodecfg"
		}
		if _, drained := worker.converge(folder); drained != mustDrain {
			t.Errorf("the worker asked for a drain: %t, want %t", drained, mustDrain)
		}
		worker.untouched(folder, 0, "[apply] unchanged")
		if pair == 2 || pair == pairs {
			cp1.untouched(built+"/nodes/cp1", 0, "[apply] unchanged")
		}
		wantLikeFreshControlPlane(t, cp1, version, built+"/nodes/cp1")
		wantLikeFreshWorker(lan, cp1, worker, built+"/pools/general")
		if !t.Failed() {
			t.Logf("pair %d holds", pair)
		}
	}
	worker.powerOff()
	wantLikeFreshCluster(t, cp1, version, built+"/nodes/cp1")
}
