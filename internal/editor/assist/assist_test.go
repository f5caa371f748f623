package assist

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/dev/soak"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

const (
	head     = "apiVersion: nodecfg/v1\nname: prod\nkubernetes: 1.34.3\n"
	windows  = head + "pools:\n  win:\n    os: windows\n"
	kubelet  = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
	join3    = "apiVersion: kubeadm.k8s.io/v1beta3\nkind: JoinConfiguration\n"
	join4    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\n"
	cluster4 = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	kind     = "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n"
)

// folder writes files, given as names and texts in turn, and returns their folder.
func folder(t *testing.T, files ...string) string {
	dir := t.TempDir()
	for pair := range slices.Chunk(files, 2) {
		path := filepath.Join(dir, pair[0])
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(pair[1]), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// ask asks about the ‸ in a text.
func ask(path, text string) Question {
	before, after, _ := strings.Cut(text, "‸")
	return askAt(path, before+after, len(before))
}

func askAt(path, text string, offset int) Question {
	files := source.Overlay{FS: source.Disk{}, Files: map[string][]byte{path: []byte(text)}}
	return Question{Request: build.Request{Path: path, Files: files}, Text: []byte(text), Offset: offset}
}

func labels(q Question) (names []string) {
	for _, c := range Complete(q) {
		names = append(names, c.Label)
	}
	return names
}

// wantOffers takes names that must be offered, and after a ! those that must not. No name at all stands for no offer.
func wantOffers(t *testing.T, q Question, want string) {
	t.Helper()
	got := labels(q)
	if want == "" && len(got) > 0 {
		t.Errorf("%s\nwant nothing, got %q", q.Text, got)
	}
	for name := range strings.FieldsSeq(want) {
		if name, withheld := strings.CutPrefix(name, "!"); slices.Contains(got, name) == withheld {
			t.Errorf("%s\n%s is offered: %v, among %.200q", q.Text, name, withheld, strings.Join(got, " "))
		}
	}
}

func TestCompletion(t *testing.T) {
	dir := folder(t, "audit.yaml", "", "policies/a.cue", "", ".git/x", "",
		"base.yaml", "kubernetes: 1.30.3\npools: {win: {os: windows}}\n")
	const older = "environments:\n  old:\n    kubernetes: 1.29.4\n"
	const cri = "containerd:\n  config:\n    plugins:\n      "
	for _, c := range []struct{ text, want string }{
		// Keys.
		{head + "‸", "pools extends kubelet !name !maxPods"},
		{head + "kubelet:\n  maxPods: 1\n  sin‸\n",
			"singleProcessOOMKill !maxPods !registerWithTaints !defaultPodSysctls"},
		{head + "kubelet: {authentication: {‸", "anonymous x509"},
		{head + older + "    kubelet:\n      ‸", "maxPods !singleProcessOOMKill"},
		{head + "pools: {a: {}}\n" + older + "    pools:\n      ‸", "a"},
		{head + "pools:\n  a:\n    ‸", "nodes host !windows"},
		{head + "kubelet:\n  evictionHard:\n    ‸", "memory.available pid.available"},
		{head + "kubelet:\n  cpuManagerPolicyOptions: {‸}", "full-pcpus-only strict-cpu-reservation"},
		{head + "taints:\n  - ‸", "key effect"},
		{head + "pools: {a: {}, w: {os: windows}}\nkindCluster: {workers: {‸}}", "a !w"},
		{head + "charts: {a: {values: {‸}}}", ""},
		{head + "kubelet:\n  maxPods: 1 # ‸", ""},
		{head + "kubelt:\n  ‸", ""},
		// The OS.
		{windows + "    ‸", "windows kubelet !host !staticPods"},
		{windows + "    kubelet:\n      ‸", "maxPods resolvConf !podPidsLimit !cgroupsPerQOS !cpuManagerPolicy"},
		{head + "pools:\n  win:\n    nodes: {w1: {kubelet: {‸\n    os: windows\n", "maxPods !podPidsLimit"},
		{head + "os: {windows: {kubelet: {evictionHard: {‸}}}}", "memory.available !pid.available"},
		{windows + "environments: {e: {pools: {win: {kubelet: {‸}}}}}", "maxPods !podPidsLimit"},
		{windows + "    kubelet:\n      ‸\nfeatureGates: {WindowsCPUAndMemoryAffinity: true}", "cpuManagerPolicy"},
		{windows + "    kubelet: {memoryManagerPolicy: ‸}", "BestEffort !Static"},
		{windows + "    kubelet: {enforceNodeAllocatable: [‸]}", "none !pods"},
		{windows + "    kubeletExtraArgs:\n      ‸", "windows-priorityclass !pod-max-pids"},
		// Values.
		{head + "kubelet:\n  topologyManagerPolicy: ‸", "single-numa-node"},
		{head + "kubelet:\n  failSwapOn: f‸", "true false"},
		{head + "kubelet:\n  maxPods: ‸", "110"},
		{head + "kubelet: {memoryManagerPolicy: ‸}", "Static !BestEffort"},
		{head + older + "    kubelet: {memorySwap: {swapBehavior: ‸}}", "UnlimitedSwap !NoSwap"},
		{head + "targets: [kind, ‸]", "kubeadm !kind"},
		{"apiVersion: nodecfg/v1\nkubernetes: ‸", "1.34.3"},
		{head + "taints: [\"a=b:‸\"]", "NoSchedule"},
		{head + "taints: [\"a‸\"]", ""},
		{head + "ignore:\n- rule: ‸", "unknown-field !syntax"},
		{head + "charts: {a: {}, b: {after: [‸]}}", "a !b"},
		{head + "charts: {a: {valuesFromCluster: {x: {y: ‸}}}}", "network.pods"},
		{head + "controlPlane: {audit: {policy: ‸}}", "audit.yaml policies/ !.git/"},
		{head + "policies:\n- policies/‸", "policies/a.cue"},
		// Gates and flags.
		{head + "featureGates:\n  ‸", "NodeSwap !DynamicKubeletConfig !EtcdLearnerMode"},
		{head + older + "    featureGates:\n      ‸", "NodeSwap !WindowsGracefulNodeShutdown"},
		{head + "featureGates:\n  NodeSwap: ‸", "true !false"},
		{head + "kubeadm: {cluster: {featureGates: {‸}}}", "RootlessControlPlane !NodeSwap"},
		{head + "kubeletExtraArgs:\n  ‸", "root-dir max-pods !node-ip !network-plugin !windows-service"},
		{head + "kubeletExtraArgs:\n  cgroup-driver: ‸", "systemd"},
		{head + "controlPlane:\n  apiServer:\n    extraArgs:\n      ‸", "audit-log-path !root-dir !advertise-address"},
		{head + "controlPlane: {apiServer: {extraArgs: {enable-admission-plugins: \"A,‸\"}}}", "NodeRestriction"},
		{head + "controlPlane:\n  scheduler:\n    extraArgs:\n      feature-gates: ‸", "AllAlpha=true"},
		// containerd.
		{head + "containerd:\n  config:\n    ‸", "oom_score plugins !version"},
		{head + cri + "io.containerd.grpc.v1.cri:\n        ‸", "max_concurrent_downloads !pinned_images"},
		{head + cri + "‸", "io.containerd.grpc.v1.cri !io.containerd.cri.v1.images !io.containerd.differ.v1.windows"},
		{head + cri + "‸\n  version: 2.1.9", "io.containerd.cri.v1.images"},
		{head + cri + "io.containerd.grpc.v1.cri: {enable_selinux: ‸}\n  version: 2.1.9", "true"},
		{head + "containerd: {runtimes: {a: {options: {‸}}}}", "BinaryName"},
		// What a base says.
		{"apiVersion: nodecfg/v1\nextends: [base.yaml]\nkubelet:\n  a: 1\n  s‸\n", "maxPods !singleProcessOOMKill"},
		{head + "extends: [base.yaml]\npools: {win: {kubelet: {‸\n", "maxPods !podPidsLimit"},
		{head + "extends: [base.yaml]\npools:\n  ‸", "win"},
		{head + "extends: [base.yaml]\npools:\n  win:\n    ‸", "windows !host"},
		{head + "kindCluster:\n  kubeadmConfigPatches:\n  - |\n    kind: KubeletConfiguration\n    ‸",
			"registerWithTaints"},

		// Hand-written files.
		{kubelet + "‸", "maxPods registerWithTaints podPidsLimit !kind"},
		{kubelet + "containerRuntimeEndpoint: npipe:////./pipe/a\n‸", "cgroupsPerQOS !podPidsLimit"},
		{cluster4 + "kubernetesVersion: v1.31.4\n---\n" + kubelet + "‸", "failCgroupV1 !singleProcessOOMKill"},
		{cluster4 + "---\n‸", "apiVersion kind"},
		{cluster4 + "---\napiVersion: kubeadm.k8s.io/v1beta4\nkind: ‸", "InitConfiguration !KubeletConfiguration"},
		{"kind: KubeletConfiguration\napiVersion: ‸", "kubelet.config.k8s.io/v1beta1 !nodecfg/v1"},
		{"apiVersion: ‸", "nodecfg/v1 kind.x-k8s.io/v1alpha4"},
		{cluster4 + "apiServer:\n  extraArgs:\n  - ‸", "name value"},
		{cluster4 + "apiServer:\n  extraArgs:\n  - name: ‸", "advertise-address"},
		{cluster4 + "apiServer:\n  extraArgs:\n  - name: authorization-mode\n    value: Node,‸", "RBAC"},
		{join4 + "‸", "timeouts discovery"},
		{join3 + "‸", "discovery !timeouts"},
		{join3 + "nodeRegistration:\n  kubeletExtraArgs:\n    ‸", "node-ip"},
		{join3 + "nodeRegistration:\n  imagePullPolicy: ‸", "Never"},
		{kind + "nodes:\n- role: ‸", "worker"},
		{kind + "nodes:\n- role: worker\n  ‸", "extraMounts !role"},
		{kind + "kubeadmConfigPatches:\n- |\n  kind: ‸", "JoinConfiguration !ResetConfiguration"},
		{kind + "nodes:\n- image: kindest/node:v1.31.4\n  kubeadmConfigPatches:\n  - |\n" +
			"    kind: KubeletConfiguration\n    ‸", "failCgroupV1 !singleProcessOOMKill"},
		{kind + "kubeadmConfigPatches:\n- |\n  kind: InitConfiguration\n  nodeRegistration:\n" +
			"    kubeletExtraArgs:\n      ‸", "node-labels"},
		{kind + "containerdConfigPatches:\n- |\n  ‸", ""},
		{"apiVersion: v1\nkind: ConfigMap\ndata:\n  kubelet: |\n    kind: KubeletConfiguration\n    ‸", "maxPods"},
		{"apiVersion: apps/v1\nkind: Deployment\n‸", ""},
		{cluster4 + "---\napiVersion: apps/v1\nkind: Deployment\n‸", ""},
		{"‸", ""},
	} {
		wantOffers(t, ask(filepath.Join(dir, "a.yaml"), c.text), c.want)
	}
	wantOffers(t, ask(filepath.Join(dir, "nodecfg.yaml"), "‸"), "apiVersion name")
	wantOffers(t, ask(filepath.Join(dir, "kubeletconfiguration+merge.yaml"), "‸"), "maxPods")
}

func TestWhatACompletionWrites(t *testing.T) {
	const json, cue = `{"apiVersion": "nodecfg/v1", `, "apiVersion: \"nodecfg/v1\"\n"
	for _, c := range []struct{ name, head, text, label, want string }{
		{"a.yaml", head, "kubelet:\n  max‸", "maxPods", "kubelet:\n  maxPods: "},
		{"a.yaml", head, "kubelet:\n  ma‸xP: 1", "maxPods", "kubelet:\n  maxPods: 1"},
		{"a.yaml", head, "kub‸", "kubelet", "kubelet:"},
		{"a.yaml", head, "kubelet: {'m‸'}", "maxPods", "kubelet: {'maxPods': }"},
		{"a.yaml", head, "kubelet:\n  failSwapOn:‸", "false", "kubelet:\n  failSwapOn: false"},
		{"a.yaml", head, "kubelet: {cgroupDriver: \"s‸}", "systemd", "kubelet: {cgroupDriver: \"systemd\"}"},
		{"a.yaml", head, "targets: ‸", "kind", "targets: [kind]"},
		{"a.yaml", head, "targets:\n  - helm\n  ‸", "kind", "targets:\n  - helm\n  - kind"},
		{"a.yaml", head, "ignore:\n  ‸", "rule", "ignore:\n  - rule: "},
		{"a.yaml", head, "taints: ['é=b:No‸']", "NoExecute", "taints: ['é=b:NoExecute']"},
		{"a.yaml", kubelet, "enforceNodeAllocatable: [‸]", "pods", "enforceNodeAllocatable: [pods]"},
		{
			"a.yaml", join3 + "nodeRegistration:\n  kubeletExtraArgs:\n", "    fail-swap-on: ‸",
			"false", `    fail-swap-on: "false"`,
		},
		{
			"a.yaml", head + "kubeletExtraArgs:\n", "  feature-gates: A=true,All‸,B=true",
			"AllBeta=false", "  feature-gates: A=true,AllBeta=false,B=true",
		},
		{"a.json", json, `"kubelet": {‸}}`, "maxPods", `"kubelet": {"maxPods": }}`},
		{"a.json", json, `"kubelet": {"cgroupDriver": ‸}}`, "systemd", `"kubelet": {"cgroupDriver": "systemd"}}`},
		{"a.cue", cue, "kubelet: max‸", "maxPods", "kubelet: maxPods: "},
		{"a.cue", cue, "kubelet: evictionHard: {‸}", "pid.available", `kubelet: evictionHard: {"pid.available": }`},
		{"a.cue", cue, "kubelet: cgroupDriver: ‸", "systemd", `kubelet: cgroupDriver: "systemd"`},
	} {
		q, got := ask(filepath.Join(t.TempDir(), c.name), c.head+c.text), "no offer"
		for _, offer := range Complete(q) {
			if offer.Label == c.label {
				got = string(q.Text[len(c.head):offer.Start]) + offer.Text + string(q.Text[offer.End:])
				if typed := string(q.Text[offer.Start:q.Offset]); !strings.HasPrefix(offer.Filter, typed) {
					t.Errorf("%q: an editor would not show %q after %q", c.text, offer.Filter, typed)
				}
			}
		}
		if got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func mixed(t testing.TB) (path, text string) {
	path, _ = filepath.Abs("../../../examples/mixed/nodecfg.yaml")
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return path, string(data)
}

func wantHover(t *testing.T, q Question, want ...string) {
	t.Helper()
	got := "nothing"
	if described := Hover(q); described != nil {
		got = described.Markdown
	}
	for _, part := range want {
		if part, withheld := strings.CutPrefix(part, "!"); strings.Contains(got+"\n", part) == withheld {
			t.Errorf("%q is there: %v, in\n%s", part, withheld, got)
		}
	}
}

func TestHoverOnTheMixedExample(t *testing.T) {
	path, text := mixed(t)
	at := func(marked string) Question {
		return ask(path, strings.Replace(text, strings.Replace(marked, "‸", "", 1), marked, 1))
	}
	const maxPods = "The kubelet's default is `110`.\n\n" +
		"In force in `prod`:\n" +
		"- `50` on `control-plane`, from `nodecfg.yaml:18`\n" +
		"- `120` on `general`, `numa`, `win`, from `nodecfg.yaml:12`\n" +
		"- `60` on node `numa1`, from `nodecfg.yaml:35`\n\n" +
		"In force in `staging`:\n"
	wantHover(t, at("max‸Pods: 120"), "`maxPods` integer\n\nThe most pods that the node runs.", maxPods)
	wantHover(t, at("maxPods: 6‸0"), maxPods)
	wantHover(t, at("single‸ProcessOOMKill: true"), "Kubernetes 1.32 and later. Linux only.",
		"- left out on `win`, since Windows lacks it\n")
	wantHover(t, at("{single‸ProcessOOMKill: null"), "**Kubernetes 1.30 does not have it.**", "!`prod`")
	wantHover(t, at("cpuManager‸Policy"), "- `none` on `control-plane`, `general`, `win`: the kubelet's default\n")
	wantHover(t, at("‸evictionHard"), "- `memory.available: 200Mi` on `numa`, from `nodecfg.yaml:33`\n")
	wantHover(t, at("os=windows:NoSch‸edule"), "`NoSchedule`: No new pod", "- not set on `general`\n")
	wantHover(t, at("‸kubernetes: 1.34.3"), "- `1.34.3`, from `nodecfg.yaml:5`\n", "- `1.30.3`, from")
	wantHover(t, at("{‸policy: audit"), "audit.yaml` on `control-plane`", "!`general`")
	wantHover(t, at("‸kubelet:\n  maxPods"), "Fields of KubeletConfiguration.", "!In force")
	wantHover(t, at("# A ‸production"), "nothing")

	// Lines that are still being typed change nothing else.
	for _, typed := range []string{"  cgr", "  evictionSoft: {a: \"", "  systemReserved:"} {
		edit := strings.NewReplacer("\n\ncontrolPlane:", "\n"+typed+"\ncontrolPlane:", "Pods: 120", "‸Pods: 120")
		wantHover(t, ask(path, edit.Replace(text)), maxPods)
	}
}

func TestHover(t *testing.T) {
	dir := folder(t, "base.yaml", "kubelet:\n  maxPods: 70\npools: {a: {}}\n")
	for _, c := range []struct {
		text string
		want []string
	}{
		{head + "extends: [base.yaml]\ncontrolPlane: {kubelet: {max‸Pods: null}}",
			[]string{"`70` on `a`, from `base.yaml:2`", "the kubelet's default, restored by the null at `a.yaml:5`"}},
		{head + "featureGates: {Memory‸QoS: true}",
			[]string{"Alpha and off by default in 1.34.", "`true` on `control-plane`"}},
		{head + "featureGates: {Dynamic‸KubeletConfig: true}", []string{"It was removed in Kubernetes 1.26."}},
		{head + "kubeletExtraArgs: {max-‸pods: 9}",
			[]string{"The most pods", "overrides the field `maxPods`", "- `9` on"}},
		{head + "kubeletExtraArgs: {node-‸ip: a}", []string{"In a spec, set `nodes.NAME.address` instead."}},
		{head + "ignore: [{rule: unknown‸-field, reason: a}]", []string{"`unknown-field`: "}},
		{head + "targets: [kind]\nkubelet: {max‸Pods: 9}", []string{"- `9` on `control-plane`, from `a.yaml:5`"}},
		{head + "pools: {a: {}}\nenvironments: {e: {pools: {a: {o‸s: windows}}}}",
			[]string{"`e`:\n- `windows`", "!`prod`"}},
		{head + "targets: [helm]\nkubelet: {max‸Pods: 9}", []string{"- `9`, from `a.yaml:5`"}},
		{head + "labels: {‸a: \"`[x](y)|\"}", []string{"``\"`[x](y)|\"``"}},
		{
			head + "containerd:\n  version: 2.1.9\n  config:\n    plugins:\n" +
				"      io.containerd.grpc.v1.cri: {max_concurrent_‸downloads: 7}",
			[]string{"containerd's default is `3`", "io.containerd.cri.v1.images",
				"- `7` on `control-plane`, from `a.yaml:8`"},
		},
		{kubelet + "max‸Pods: 9\nevic", []string{"The most pods", "In force:\n- `9`, from `a.yaml:3`"}},
		{cluster4 + "api‸Server: {}", []string{"Settings of kube-apiserver."}},
		{
			"apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nnodeRegistration:\n  kubeletExtraArgs:\n" +
				"  - {name: max-pods, value: \"20\"}\n---\n" + kubelet + "max‸Pods: 9\n",
			[]string{"- `20`, from `a.yaml:5`"},
		},
		{join4 + "nodeRegistration:\n  kubeletExtraArgs:\n  - name: max-‸pods\n    value: \"20\"",
			[]string{"`max-pods`: The most pods", "- `20`, from `a.yaml:6`"}},
		{
			kind + "kubeadmConfigPatches:\n- |\n  kind: KubeletConfiguration\n  max‸Pods: 9\n  evic\n" +
				"nodes:\n- role: control-plane\n- role: worker\n",
			[]string{"- `9` on `control-plane`, `worker`, from `a.yaml:6`"},
		},
		{"apiVersion: apps/v1\nkind: Deploy‸ment\n", []string{"nothing"}},
	} {
		wantHover(t, ask(filepath.Join(dir, "a.yaml"), c.text), c.want...)
	}
}

func TestASpecInCUE(t *testing.T) {
	const text = "let minor = \"30\"\napiVersion: \"nodecfg/v1\"\nname: \"a\"\nkubernetes: \"1.\\(minor).3\"\n" +
		"kubelet: {\n\tmax‸Pods: 2 * 30\n\tev\n}\n"
	q := ask(filepath.Join(t.TempDir(), "nodecfg.cue"), text)
	wantOffers(t, q, "podLogsDir !failCgroupV1")
	wantHover(t, q, "- `60` on `control-plane`, from `nodecfg.cue:6`")
}

func TestDefinitions(t *testing.T) {
	dir := folder(t, "base.yaml", "kubelet:\n  maxPods: 70\nendpoint: a.example\n",
		"audit.yaml", "", "c/Chart.yaml", "")
	const layers = head + "kubelet: {maxPods: 1}\npools:\n  a:\n    kubelet: {maxPods: 2}\n" +
		"    nodes: {n: {kubelet: {maxPods: 3}}}\n"
	in := func(old, marked string) string { return strings.Replace(layers, old, marked, 1) }
	for _, c := range []struct{ text, want string }{
		{in("maxPods: 3", "max‸Pods: 3"), "a.yaml:7:15"},
		{in("maxPods: 2", "maxPods: ‸2"), "a.yaml:4:11"},
		{in("maxPods: 2", "maxPods: ‸null"), "a.yaml:4:11"},
		{in("maxPods: 1", "‸maxPods: 1"), "a.yaml:7:15"},
		{in("maxPods: 1", "‸maxPods: 1") + "extends: [base.yaml]\nlab", "base.yaml:2:3"},
		{layers + "environments: {e: {kubelet: {max‸Pods: 4}}}", "a.yaml:4:11"},
		{layers + "environments: {e: {kuber‸netes: 1.33.4}}", "a.yaml:3:1"},
		{head + "extends: [base.yaml]\nend‸point: b.example", "base.yaml:3:1"},
		{head + "labels: {a: b}\npools: {p: {labels: {‸a: c}}}", "a.yaml:4:10"},
		{head + "kubelet: {maxPods: 1}\npools: {p: {kubeletExtraArgs: {max‸-pods: 2}}}", "a.yaml:4:11"},
		{head + "kubelet: {max‸Pods: 1}", ""},
		{head + "extends: [./ba‸se.yaml", "base.yaml:0:0"},
		{head + "extends: [go‸ne.yaml]", ""},
		{head + "controlPlane:\n  audit: {policy: \"audit‸.yaml\"}", "audit.yaml:0:0"},
		{head + "charts: {a: {chart: ‸c}}", "c/Chart.yaml:0:0"},
		{head + "charts:\n  a: {}\n  b: {after: [‸a]}", "a.yaml:5:3"},
		{
			"apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\nnodeRegistration:\n  kubeletExtraArgs:\n" +
				"  - {name: max‸-pods, value: \"20\"}\n---\n" + kubelet + "maxPods: 9\n", "a.yaml:9:1",
		},
	} {
		var got []string
		for _, place := range Definitions(ask(filepath.Join(dir, "a.yaml"), c.text)) {
			name, _ := filepath.Rel(dir, place.File)
			got = append(got, fmt.Sprintf("%s:%d:%d", filepath.ToSlash(name), place.Line, place.Column))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s\ngot %q, want %s", c.text, got, c.want)
		}
	}
}

// answersSensibly asks all three questions, and holds the ranges to what the protocol demands.
func answersSensibly(t *testing.T, q Question) (offers int) {
	holds := func(start, end int) bool {
		return start <= q.Offset && q.Offset <= end && end <= len(q.Text) &&
			!strings.ContainsAny(string(q.Text[start:end]), "\r\n")
	}
	all := Complete(q)
	for _, c := range all {
		if !holds(c.Start, c.End) || c.Label == "" {
			t.Fatalf("at %d of %q: %+v", q.Offset, q.Text, c)
		}
	}
	if described := Hover(q); described != nil && !holds(described.Start, described.End) {
		t.Fatalf("at %d of %q: %+v", q.Offset, q.Text, described)
	}
	Definitions(q)
	return len(all)
}

var samples = []string{
	head + "labels: {é: \"😀\"}\r\npools:\r\n  w:\r\n    os: windows\r\n    kubelet: {maxPods: 9}\r\n" +
		"    taints: ['a=b:NoExecute']\r\n",
	cluster4 + "apiServer:\n  extraArgs:\n  - name: feature-gates\n    value: A=true,B\n---\n" + kubelet + "port: 1\n",
	kind + "nodes:\n- role: worker\n  kubeadmConfigPatches:\n  - |\n    kind: JoinConfiguration\n" +
		"    nodeRegistration: {kubeletExtraArgs: {v: \"2\"}}\n",
	`{"apiVersion": "nodecfg/v1", "containerd": {"config": {"debug": {"level": "info"}}}, "targets": ["kind"]}`,
}

// TestEveryPositionOfEveryPrefix takes a sample of both outside a soak, but always the end of each prefix.
func TestEveryPositionOfEveryPrefix(t *testing.T) {
	for i, text := range samples {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), map[bool]string{false: "a.yaml", true: "a.json"}[text[0] == '{'])
			answered := 0
			for end := range len(text) + 1 {
				for offset := end; offset >= 0; offset -= soak.Rounds(47, 1) {
					answered += min(answersSensibly(t, askAt(path, text[:end], offset)), 1)
				}
			}
			if answered < len(text)/3 {
				t.Errorf("only %d positions had offers", answered)
			}
		})
	}
}

func FuzzAssist(f *testing.F) {
	_, example := mixed(f)
	for _, text := range append(samples, example) {
		f.Add(text, uint(len(text)-9))
	}
	path := filepath.Join(f.TempDir(), "a.yaml")
	f.Fuzz(func(t *testing.T, text string, at uint) {
		answersSensibly(t, askAt(path, text, int(at%uint(len(text)+1))))
	})
}
