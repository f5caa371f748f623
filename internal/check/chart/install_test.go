package chart_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
)

// built builds a spec beside other files, and returns each output file's YAML documents as a list, by its path.
func built(t *testing.T, spec string, files map[string]string) map[string]*tree.Node {
	t.Helper()
	dir := t.TempDir()
	files["nodecfg.yaml"] = buildtest.Head + "1.34.3\n" + spec
	for name, text := range files {
		name = filepath.Join(dir, name)
		if os.MkdirAll(filepath.Dir(name), 0o755) != nil || os.WriteFile(name, []byte(text), 0o644) != nil {
			t.Fatal("cannot write", name)
		}
	}
	result, err := compiler.Build(dir, compiler.Options{})
	if err != nil || len(result.Diagnostics) > 0 {
		t.Fatal(err, result.Diagnostics)
	}
	out := map[string]*tree.Node{}
	for _, file := range result.Files {
		out[file.Path] = tree.NewList(nil)
		for document := range strings.SplitSeq(string(file.Data), "\n---\n") {
			if data, err := yaml.YAMLToJSON([]byte(document)); err == nil {
				out[file.Path].Items = append(out[file.Path].Items, tree.MustJSON(string(data), nil))
			}
		}
	}
	return out
}

// expect takes keys of the form "FILE DOCUMENT KEY…", and values in JSON.
func expect(t *testing.T, out map[string]*tree.Node, want map[string]string) {
	t.Helper()
	for place, value := range want {
		path := strings.Fields(place)
		if got := out[path[0]].Get(path[1:]...).String(); got != value {
			t.Errorf("%s is %s, want %s", place, got, value)
		}
	}
}

func TestFactsFollowEachEnvironment(t *testing.T) {
	out := built(t, `targets: [helm]
endpoint: "[2001:db8::1]:8443"
network: {pods: ["fd00:1::/56", 10.1.0.0/16], services: ["fd00:2::/112", 10.2.0.0/16], dnsDomain: corp.example}
pools: {general: {}, win: {os: windows}}
os: {linux: {kubeletExtraArgs: {root-dir: /data}, criSocket: "unix:///run/crio.sock"}}
charts:
  all:
    valuesFromCluster:
      a: [name, kubernetes, endpoint.host, endpoint.port, network.dnsDomain, clusterDNS]
      b: [network.pods, network.podsV4, network.services, network.servicesV4]
      c: [network.podsV6, network.servicesV6]
  node: {valuesFromCluster: {a: [kubelet.rootDir, criSocket.path]}, os: {linux: {}, windows: {}}}
environments:
  dev:
    targets: [kind, helm]
    endpoint: null
    network: null
    pools: {win: null}
    charts: {node: null, all: {valuesFromCluster: {c: null}}}
`, map[string]string{})
	expect(t, out, map[string]string{
		"demo/helm/all.yaml 0 a":          `["demo","1.34.3","2001:db8::1",8443,"corp.example","fd00:2::a"]`,
		"demo/helm/all.yaml 0 b":          `["fd00:1::/56","10.1.0.0/16","fd00:2::/112","10.2.0.0/16"]`,
		"demo/helm/all.yaml 0 c":          `["fd00:1::/56","fd00:2::/112"]`,
		"demo/helm/node-linux.yaml 0 a":   `["/data","/run/crio.sock"]`,
		"demo/helm/node-windows.yaml 0 a": `["C:\\var\\lib\\kubelet","\\\\.\\pipe\\containerd-containerd"]`,
		"dev/helm/all.yaml 0 a":           `["dev","1.34.3","dev-control-plane",6443,"cluster.local","10.96.0.10"]`,
		"dev/helm/all.yaml 0 b":           `["10.244.0.0/16","10.244.0.0/16","10.96.0.0/16","10.96.0.0/16"]`,
		"dev/helm/all.yaml 0 c":           `null`,
	})
}

func TestValuesAreLayered(t *testing.T) {
	out := built(t, `targets: [helm]
charts:
  app:
    valuesFiles: [a.yaml, empty.yaml, b.yaml]
    values: {c: spec, pools: [{mode: vxlan}]}
    valuesFromCluster: {d: name, e: name, pools: [{name: name}]}
    os: {linux: {valuesFiles: [linux.yaml]}}
`, map[string]string{
		"a.yaml":     "\uFEFFa: yes\r\nb: first\r\nc: first\r\nd: first\r\n---\r\nf: null\r\n",
		"empty.yaml": "# nothing\n", "b.yaml": "b: second", "linux.yaml": "e: linux",
	})
	expect(t, out, map[string]string{"demo/helm/app-linux.yaml 0": `{"a":true,"b":"second","c":"spec","d":"demo",` +
		`"e":"linux","f":null,"pools":[{"mode":"vxlan","name":"demo"}]}`})
}

func TestControllersGetWhatWasChecked(t *testing.T) {
	files := map[string]string{
		"net/templates/a.yaml": `{apiVersion: apps/v1, kind: DaemonSet, metadata: {name: net}, spec: {template: {spec: {
  containers: [{name: a, image: a}], volumes: [{name: a, hostPath: {path: /etc/cni/net.d}}]}}}}`,
		"crds/crds/a.yaml": `{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {name: a},
  spec: {group: example.com, names: {kind: Monitor}, versions: [{name: v1, served: true}]}}`,
		"app/templates/a.yaml": `# {{ .Capabilities.APIVersions.Has "example.com/v1" }} {{ .Values.a }}`,
	}
	for _, name := range []string{"net", "crds", "app"} {
		files[name+"/Chart.yaml"] = "{apiVersion: v2, name: " + name + ", version: 1.0.0}"
	}
	out := built(t, `targets: [flux, argocd]
pools: {general: {}}
flux: {path: clusters/prod}
argocd: {path: ., repoURL: "https://git.example.com/a.git"}
charts:
  crds: {chart: crds}
  user: {chart: app, namespace: apps, values: {a: null}}
  zeta: {chart: net, release: network}
  late: {chart: app, after: [user], values: {a: 1}}
`, files)
	expect(t, out, map[string]string{
		"demo/flux/kustomization.yaml 0 resources":      `["network.yaml","crds.yaml","user.yaml","late.yaml"]`,
		"demo/flux/user.yaml 0 data":                    `{"values.yaml":"a: null\n"}`,
		"demo/flux/user.yaml 1 spec valuesFrom":         `[{"kind":"ConfigMap","name":"user-values"}]`,
		"demo/flux/user.yaml 1 spec dependsOn":          `[{"name":"crds"},{"name":"network"}]`,
		"demo/flux/user.yaml 1 spec targetNamespace":    `"apps"`,
		"demo/flux/late.yaml 0 spec values":             `{"a":1}`,
		"demo/flux/late.yaml 0 spec chart spec chart":   `"./clusters/prod/app"`,
		"demo/flux/network.yaml 0 spec releaseName":     `"network"`,
		"demo/flux/network.yaml 0 spec targetNamespace": `"default"`,
		"demo/argocd/user.yaml 0 spec source helm":      `{"releaseName":"user","values":"a: null\n"}`,
		"demo/argocd/late.yaml 0 spec source helm":      `{"releaseName":"late","valuesObject":{"a":1}}`,
		"demo/argocd/late.yaml 0 spec source path":      `"app"`,
		"demo/argocd/late.yaml 0 metadata annotations":  `{"argocd.argoproj.io/sync-wave":"3"}`,
	})
}
