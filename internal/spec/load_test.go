package spec

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// header takes lines 1 to 3, so the body of each test's spec starts on line 4.
const header = "apiVersion: nodecfg/v1\nname: prod\nkubernetes: 1.34.3\n"

// loadSpec loads a spec from memory. files holds the other files that it names, by path.
func loadSpec(t *testing.T, text string, files map[string]string) (*Spec, diag.List) {
	t.Helper()
	memory := source.Overlay{FS: source.Disk{}, Files: map[string][]byte{"nodecfg.yaml": []byte(text)}}
	for name, content := range files {
		memory.Files[name] = []byte(content)
	}
	s, err := Load(build.Request{Path: "nodecfg.yaml", Files: memory})
	if err != nil {
		t.Fatal(err)
	}
	return s, s.Report(nil)
}

// summary gives each finding as "LINE severity rule", followed by the line of each related place.
func summary(found diag.List) string {
	var all []string
	for _, d := range found {
		text := fmt.Sprintf("%d %s %s", d.Line, d.Severity, d.Rule)
		for _, related := range d.Related {
			text += fmt.Sprintf(" (see %d)", related.Line)
		}
		all = append(all, text)
	}
	return strings.Join(all, "; ")
}

func TestVersion(t *testing.T) {
	for version, want := range map[string]string{
		"1.34.3": "",
		"latest": "3 error spec-version-invalid",
		"1.34":   "3 error spec-version-invalid",
		"1.10.0": "3 error spec-version-invalid",
		"1.99.0": "3 warning spec-version-newer",
	} {
		_, found := loadSpec(t, strings.Replace(header, "1.34.3", version, 1), nil)
		if got := summary(found); got != want {
			t.Errorf("%s: got %q, want %q", version, got, want)
		}
	}
}

func TestFindings(t *testing.T) {
	files := map[string]string{"a.pem": "one", "A.pem": "two", "audit.yaml": `
apiVersion: audit.k8s.io/v1
kind: Policy
rules: [{level: Metadata}]`}
	for _, c := range []struct{ name, body, want string }{
		{"no targets", "targets: []", "4 error target-missing"},
		{"powershell alone", "targets: [powershell]", "4 error target-missing"},
		{"second document", "---\na: 1", "5 error syntax"},
		{"key twice", "endpoint: a\nendpoint: b", "5 error duplicate-key (see 4)"},
		{"upper-case pool", "pools: {Big: {}}", "4 error invalid-name"},
		{"pool named as a device", "pools: {nul: {}}", "4 error invalid-name"},
		{"pool named as the control planes", "pools: {control-plane: {}}", "4 error invalid-name"},
		{"node twice", "pools:\n  a: {nodes: {n1: {}}}\n  b: {nodes: {n1: {}}}", "6 error duplicate-name (see 5)"},
		{"environment named as the spec", "environments: {prod: {}}", "4 error duplicate-name (see 2)"},
		{"null for no pool", "environments: {dev: {pools: {gpu: null}}}", "4 error deletes-nothing"},
		{"blank label", "labels:\n  tier:", "5 warning empty-value"},
		{"comma in a flow map", "labels: {tier: a,b}", "4 error empty-value"},
		{"blank over a value", "labels: {tier: a}\npools:\n  a:\n    labels:", "7 warning empty-value (see 4)"},
		{"bad taint", "taints: ['a:Never']", "4 error taint-syntax"},
		{"taint not inherited", "taints: ['a:NoSchedule-']", "4 warning taint-not-removed"},
		{"empty taints", "taints: ['a:NoSchedule']\npools: {a: {taints: []}}", "5 warning taint-not-removed (see 4)"},
		{"raw form", "kubeadm: {cluster: {controlPlaneEndpoint: a}}", "4 error raw-form"},
		{
			"flag beside its key",
			"controlPlane:\n  audit: {policy: audit.yaml, maxAge: 1}\n  apiServer: {extraArgs: {audit-log-maxage: 2}}",
			"6 error raw-form (see 5)",
		},
		{
			"relative audit log", "controlPlane: {audit: {policy: audit.yaml, logPath: a.log}}",
			"4 error audit-log-misplaced",
		},
		{"missing file", "controlPlane: {files: [none.pem]}", "4 error file-unreadable"},
		{
			"files of one name", "controlPlane:\n  files:\n  - a.pem\n  - A.pem",
			"6 warning setting-unused; 7 error duplicate-name (see 6)",
		},
		{"token", "labels: {a: join abcdef.0123456789abcdef}", "4 error secret-in-spec"},
		{"chart password", "charts: {db: {values: {password: hunter22}}}", "4 warning possible-secret"},
		{"Windows key on Linux", "pools: {a: {windows: {cniBinPath: x}}}", "4 error windows-only-setting"},
		{
			"Linux key on Windows", "pools: {w: {os: windows, kubelet: {cgroupsPerQOS: true}}}",
			"4 error linux-only-setting",
		},
		{
			"Linux key inherited", "kubelet: {cgroupsPerQOS: true}\npools: {w: {os: windows}}",
			"4 note linux-only-setting-left-out",
		},
		{"no Windows pool", "os: {windows: {labels: {a: b}}}", "4 warning setting-unused"},
		{
			"Windows pool in one environment",
			"os: {windows: {labels: {a: b}}}\nenvironments: {dev: {pools: {w: {os: windows}}}}", "",
		},
		{"ignored", "taints: ['a:NoSchedule-']\nignore: [{rule: taint-not-removed, reason: x}]", ""},
		{"ignores nothing", "ignore: [{rule: taint-not-removed, reason: x}]", "4 warning ignore-unused"},
		{"ignores a mandatory rule", "ignore: [{rule: syntax, reason: x}]", "4 error ignore-invalid"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if _, found := loadSpec(t, header+c.body, files); summary(found) != c.want {
				t.Errorf("got %q, want %q\n%v", summary(found), c.want, found)
			}
		})
	}
}

func TestPatches(t *testing.T) {
	const refused = "1 error patch-not-applied"
	for _, c := range []struct{ file, text, want string }{
		{"etcd.yaml", "metadata: {labels: {a: b}}", ""},
		{"etcd.yaml", "spec: {containers: [{name: etcd, $patch: merge}]}", ""},
		{"etcd.yaml", "spec: {containers: [{name: other}]}", refused},
		{"etcd+merge.yaml", "spec: {containers: [{name: etcd}]}", refused},
		{"apiserver.yaml", "spec: {}", "4 error patch-not-applied"},
		{"etcd+json.yaml", "spec: {}", "4 error patch-not-applied"},
		{"kubeletconfiguration.yaml", "maxPods: 1", "4 error raw-form"},
		{"etcd+json.yaml", "- {op: add, path: /metadata/labels/a~1b, value: c}", ""},
		{"etcd+json.yaml", "- {op: add, path: /metadata/labels/a/b, value: c}", refused},
		{"etcd+json.yaml", "- {op: add, path: /metadata/name}", refused},
		{"kube-scheduler.yaml", "spec: {containers: [{name: kube-scheduler, args: [--nope]}]}", "1 error flag-unknown"},
	} {
		_, found := loadSpec(t, header+"controlPlane: {patches: ["+c.file+"]}", map[string]string{c.file: c.text})
		if got := summary(found); got != c.want {
			t.Errorf("%s with %s: got %q, want %q", c.file, c.text, got, c.want)
		}
	}
}

func TestLayersAndEnvironments(t *testing.T) {
	s, found := loadSpec(t, header+`
endpoint: api.example.com
kubelet: {maxPods: 10}
labels: {tier: all, zone: a}
taints: ["old:NoSchedule"]
os: {linux: {kubelet: {maxPods: 20}}}
pools:
  web:
    labels: {tier: web}
    taints: ["old-", "new=1:NoExecute"]
    nodes:
      own: {kubelet: {maxPods: 30}, labels: {zone: null}}
      plain:
  win: {os: windows}
environments:
  dev: {labels: {zone: b}, pools: {win: null}}
`, nil)
	if len(found) > 0 {
		t.Fatal(found)
	}
	prod, dev := s.Clusters[0], s.Clusters[1]
	web, win := prod.Pools[1], prod.Pools[2]
	for _, c := range []struct {
		name                   string
		machine                *cluster.Machine
		maxPods, labels, taint string
	}{
		{"pool", web.Unnamed, "20", `{"tier":"web","zone":"a"}`, "new"},
		{"node", web.Nodes[0], "30", `{"tier":"web"}`, "new"},
		{"other OS", win.Unnamed, "10", `{"tier":"all","zone":"a"}`, "old"},
		{"environment", dev.Pools[1].Unnamed, "20", `{"tier":"web","zone":"b"}`, "new"},
	} {
		m := c.machine
		got := []string{m.Kubelet.Wanted.Get("maxPods").Str(), m.Labels.String(), m.Taints.Get("0", "key").Str()}
		if want := []string{c.maxPods, c.labels, c.taint}; !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", c.name, got, want)
		}
	}
	if web.Nodes[1].Kubelet != web.Unnamed.Kubelet {
		t.Error("a node with no settings does not share its pool's kubelet")
	}
	if got := web.Nodes[0].Removed.Keys(); !slices.Equal(got, []string{"taints.old:NoSchedule", "labels.zone"}) {
		t.Errorf("removed: got %v", got)
	}
	if len(dev.Pools) != 2 || len(dev.Pools[1].Nodes) > 0 || dev.Spec.Get("endpoint") != nil {
		t.Errorf("the environment kept a deleted pool, a node or the endpoint: %v", dev.Spec)
	}
}
