package jsonschema

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"testing"

	validator "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

var compiled sync.Map

// schemaFor returns the schema of a minor, or of all for 0, as read by a validator that checks it against its draft.
func schemaFor(t *testing.T, minor int) *validator.Schema {
	t.Helper()
	once, _ := compiled.LoadOrStore(minor, sync.OnceValues(func() (*validator.Schema, error) {
		data, err := Generate(kube.Version{Minor: minor})
		document, parseErr := validator.UnmarshalJSON(bytes.NewReader(data))
		c := validator.NewCompiler()
		if err := errors.Join(err, parseErr, c.AddResource(FileName, document)); err != nil {
			return nil, err
		}
		return c.Compile(FileName)
	}))
	s, err := once.(func() (*validator.Schema, error))()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parse(t *testing.T, name string, data []byte) *tree.Node {
	t.Helper()
	documents, found := load.Documents(name, data, load.Spec)
	if len(documents) != 1 || found.HasErrors() {
		t.Fatalf("%v in\n%s", found, data)
	}
	return documents[0]
}

func validate(t *testing.T, spec *tree.Node, minor int) error {
	t.Helper()
	instance, err := validator.UnmarshalJSON(bytes.NewReader(spec.AppendJSON(nil)))
	if err != nil {
		t.Fatal(err)
	}
	return schemaFor(t, minor).Validate(instance)
}

// objections returns the compiler's errors and warnings on a text that stands at a path.
func objections(t *testing.T, path string, data []byte) (found diag.List) {
	t.Helper()
	files := source.Overlay{FS: source.Disk{}, Files: map[string][]byte{path: data}}
	result, err := compiler.Compile(build.Request{Path: path, Files: files})
	if err != nil {
		t.Fatalf("%v, on\n%s", err, data)
	}
	for _, d := range result.Findings {
		if d.Severity != diag.Note || d.Rule == "rule-failed" {
			found.Add(d)
		}
	}
	return found
}

func specOf(version, body string) []byte {
	return []byte("apiVersion: nodecfg/v1\nname: prod\nkubernetes: " + version + "\n" + body + "\n")
}

func minorOf(version string) int {
	parsed, _ := kube.ParseVersion(version)
	return parsed.Minor
}

// TestAgreesWithTheCompiler gives each case to the compiler, the wide schema and the version's own.
func TestAgreesWithTheCompiler(t *testing.T) {
	const (
		fine       = iota
		refused    // by all three
		wrongMinor // by all but the wide schema
	)
	const windows, graceful = "pools: {w: {os: windows, ", "WindowsGracefulNodeShutdown"
	for _, c := range []struct {
		want          int
		version, body string
	}{
		{fine, "v1.34.3", "kind: Cluster"},
		{fine, "1.35.0-rc.1", ""},
		{fine, "1.34.3", "kubelet:\nnetwork:\ntargets:\nos:\nenvironments:\npools: {a: , b: {os: , nodes: {n1: }}}"},
		{fine, "1.34.3", `kubelet: {maxPods: "60", podsPerCore: 2.0, failSwapOn: "false", ` +
			`imageMaximumGCAge: 0, memorySwap: {swapBehavior: ""}}`},
		{fine, "1.34.3", "labels: {a: 1, b: true, c: 1.5, d: null}\nkubeletExtraArgs: {v: 2}\n" +
			"kubelet: {systemReserved: {cpu: 1}}"},
		{fine, "1.34.3", "kubelet: {logging: {flushFrequency: 5000000000}, evictionHard: {imagefs.available: null}}"},
		{fine, "1.34.3", "pools:\n  a: &a {labels: {x: z}}\n" +
			"  b: {<<: *a, taints: [a:NoSchedule, {key: b, effect: NoExecute}]}"},
		{fine, "1.34.3", "controlPlane: {taints: [node-role.kubernetes.io/control-plane-]}"},
		{fine, "1.34.3", "controlPlane: {oidc: {issuerURL: 'https://a.example', clientID: a}}\n" +
			"environments: {b: {controlPlane: {oidc: {clientID: b}}}, c: }"},
		{fine, "1.30.3", "kubelet: {singleProcessOOMKill: null}\n" +
			"environments: {b: {kubernetes: 1.34.3, kubelet: {singleProcessOOMKill: true}}}"},
		{fine, "1.34.3", windows + `kubelet: {cgroupsPerQOS: "false", podPidsLimit: -1, ` +
			`enforceNodeAllocatable: [], memorySwap: {}, resolvConf: ""}}}`},
		{fine, "1.34.3", windows + "kubelet: {shutdownGracePeriod: 30s}}}"},
		{fine, "1.34.3", windows + `kubelet: {enforceNodeAllocatable: [none], ` +
			`memorySwap: {swapBehavior: NoSwap}, resolvConf: 'C:\k\resolv.conf'}}}` + "\ntargets: [kubeadm]"},
		{fine, "1.32.3", windows + "}}\n" +
			"environments: {b: {kubernetes: 1.34.3, os: {windows: {kubelet: {shutdownGracePeriod: 30s}}}}}"},
		{fine, "1.32.3", windows + "}}\nfeatureGates: {" + graceful + ": true}\n" +
			"environments: {b: {os: {windows: {kubelet: {shutdownGracePeriod: 30s}}}}}"},
		{fine, "1.32.3", windows + "kubelet: {shutdownGracePeriod: 30s}}}\nfeatureGates: {" + graceful + ": true}"},
		{fine, "1.32.3", windows + "nodes: {n: {kubelet: {shutdownGracePeriod: 30s, " +
			"featureGates: {" + graceful + ": 'true'}}}}}}"},
		{fine, "1.32.3", windows + "kubelet: {shutdownGracePeriod: 30s}, " +
			"kubeletExtraArgs: {feature-gates: " + graceful + "=true}}}"},
		{fine, "1.34.3", windows + "}}\n" +
			"environments: {b: {pools: {w: {windows: {skipHypervisorSupportCheck: true}}}}}"},
		{fine, "1.34.3", windows + "}}\nenvironments: {b: {pools: {w: {os: null, kubelet: {podPidsLimit: 4096}}}}}"},
		{fine, "1.34.3", windows + "}}\nkubelet: {podPidsLimit: 4096}"},

		{refused, "1.34", ""},
		{refused, "1.34.3", "kubelet: {maxPod: 60}"},
		{refused, "1.34.3", "kubelet: {maxPods: many}"},
		{refused, "1.34.3", "kubelet: {syncFrequency: 30}"},
		{refused, "1.34.3", "kubelet: {syncFrequency: 1d}"},
		{refused, "1.34.3", "kubelet: {cpuManagerPolicy: Static}"},
		{refused, "1.34.3", "kubelet: {registerWithTaints: []}"},
		{refused, "1.34.3", "kubeletExtraArgs: {node-ip: 192.0.2.1}"},
		{refused, "1.34.3", "kubeadm: {cluster: {networking: {dnsDomain: a}}}"},
		{refused, "1.34.3", "featureGates: {NoSuchGate: true}"},
		{refused, "1.34.3", "taints: [a=b]"},
		{refused, "1.34.3", "pools: {Big_Pool: {}}"},
		{refused, "1.34.3", "pools: {a: {os: Windows}}"},
		{refused, "1.34.3", "controlPlane: {oidc: {clientID: a}}"},
		{refused, "1.34.3", "environments: {b: {kubelet: {maxPod: 1}}}"},
		{refused, "1.34.3", "environments: {b: {kubernetes: 1.30.3, taints: [{key: a}]}}"},
		{refused, "1.34.3", "pools: {a: {windows: {skipHypervisorSupportCheck: true}}}"},
		{refused, "1.34.3", windows + "kubelet: {cgroupsPerQOS: true}}}"},
		{refused, "1.34.3", windows + "nodes: {n: {kubelet: {evictionHard: {pid.available: 5%}}}}}}"},
		{refused, "1.34.3", windows + "}}\nos: {windows: {kubelet: {memorySwap: {swapBehavior: LimitedSwap}}}}"},
		{refused, "1.34.3", windows + "kubelet: {podPidsLimit: -1}}}\nos: {windows: {kubelet: {podPidsLimit: 4096}}}"},
		{refused, "1.30.3", windows + "kubelet: {enforceNodeAllocatable: [none]}}}"},
		{refused, "1.34.3", windows + "kubelet: {resolvConf: /etc/resolv.conf}}}"},
		{refused, "1.32.3", windows + "kubelet: {shutdownGracePeriod: 30s}}}"},
		{refused, "1.34.3", "environments: {b: {" + windows + "kubelet: {podPidsLimit: 4096}}}}}"},

		{wrongMinor, "1.30.3", "kubelet: {singleProcessOOMKill: true}"},
		{wrongMinor, "1.30.3", "environments: {b: {pools: {a: {kubelet: {singleProcessOOMKill: true}}}}}"},
		{wrongMinor, "1.30.3", "featureGates: {" + graceful + ": true}"},
	} {
		data := specOf(c.version, c.body)
		spec := parse(t, "nodecfg.yaml", data)
		if found := objections(t, "nodecfg.yaml", data); (len(found) == 0) != (c.want == fine) {
			t.Errorf("the compiler says %v of\n%s", found, data)
		}
		// The oldest minor's schema is tried too: after an upgrade, a spec still has the old schema beside it.
		wide := c.want != refused
		verdicts := map[int]bool{0: wide, kube.OldestMinor: wide, minorOf(c.version): c.want == fine}
		for minor, accepts := range verdicts {
			if err := validate(t, spec, minor); (err == nil) != accepts {
				t.Errorf("the schema of minor %d says %v of\n%s", minor, err, data)
			}
		}
	}
}

func TestAnIgnoredLimitIsLifted(t *testing.T) {
	const pool = "pools: {w: {os: windows, kubelet: {podPidsLimit: 4096}}}\n"
	for rule, accepts := range map[string]bool{"linux-only-setting": true, "setting-unused": false} {
		data := specOf("1.34.3", pool+"ignore: [{rule: "+rule+", reason: a test}]")
		if err := validate(t, parse(t, "nodecfg.yaml", data), 0); (err == nil) != accepts {
			t.Errorf("%v, on\n%s", err, data)
		}
	}
}

// Editors match patterns as JavaScript does; these constructs are Go's alone.
func TestOutputIsStableAndPortable(t *testing.T) {
	for minor := kube.OldestMinor; minor <= kube.NewestMinor; minor += 5 {
		first, _ := Generate(kube.Version{Minor: minor})
		if second, err := Generate(kube.Version{Minor: minor}); err != nil || !bytes.Equal(first, second) {
			t.Errorf("1.%d differs between runs: %v", minor, err)
		}
		if found := regexp.MustCompile(`\(\?[a-zP]|\\\\[AzQ]|\[\[:`).Find(first); found != nil {
			t.Errorf("1.%d holds %s", minor, found)
		}
		if !strings.Contains(string(first), fmt.Sprintf("--kubernetes 1.%d`", minor)) {
			t.Errorf("1.%d does not say how to generate it", minor)
		}
	}
}
