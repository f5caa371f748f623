//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check/chart/facts"
	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
	"github.com/nodecfg/nodecfg/internal/spec/lock"
)

var (
	variations = flag.Int("variations", 3, "how many sets of varied values to try on each chart of -charts")
	crdFolder  = flag.String("crds", "", "the absolute path of a folder with the CRDs of Flux and Argo CD")
)

// picky fails in each way that depends on the API server, and in some that only seem to.
var picky = map[string]string{
	"Chart.yaml":  "{apiVersion: v2, name: picky, version: 1.0.0}",
	"values.yaml": "needs: v1\napi: v1\nkind: ConfigMap\nmode: new\nca: ''\n",
	"templates/a.yaml": `{{- $unused := lookup "v1" "Secret" "default" "earlier" }}
{{- if not (.Capabilities.APIVersions.Has .Values.needs) }}{{ fail "no such API" }}{{ end }}
{{- if ne .Values.mode "new" }}{{ fail "mode must be new" }}{{ end }}
{{- with .Values.ca }}{{ $unused = buildCustomCert . . }}{{ end }}
apiVersion: {{ .Values.api }}
kind: {{ .Values.kind }}
metadata: {name: a}`,
}

var pickyValues = []string{
	"{}", "mode: old", "ca: abc", "needs: apps/v1/DaemonSet", "needs: policy/v1beta1", "needs: example.com/v1",
	"{api: policy/v1beta1, kind: PodDisruptionBudget}", "{api: example.com/v1, kind: Monitor}",
	"{api: resource.k8s.io/v1, kind: DeviceClass}", "{api: resource.k8s.io/v1beta2, kind: DeviceClass}",
}

// helmRefusals are the rules that say that Helm would refuse a release.
// A dry run validates no pod, and knows no node.
var helmRefusals = []string{
	"api-not-served", "chart-dependency-missing", "chart-invalid", "chart-needs-other-kubernetes",
	"chart-render-failed", "chart-value-refused",
}

// dryRuns first has kubeadm publish the ConfigMap cluster-info, which each of its clusters has and Cilium looks up.
const dryRuns = `cd "$1"
kubeadm init phase bootstrap-token --kubeconfig "$KUBECONFIG" >/dev/null
helm install a apis --dry-run=server >apis.out
printf '%s\n' case-* | xargs -P 4 -I {} sh -c \
  'helm install app "$(cat {}/chart)" -n kube-system -f {}/values.yaml --dry-run=server \
     >/dev/null 2>{}/log || touch {}/failed'`

func TestHelmOnTheAPIServerFailsAlike(t *testing.T) {
	if *moreCharts == "" {
		t.Skip("-charts names no charts")
	}
	t.Parallel()
	dir := writeFiles(t, map[string]string{
		"apis/Chart.yaml":          "{apiVersion: v2, name: apis, version: 1.0.0}",
		"apis/templates/NOTES.txt": `{{ .Capabilities.APIVersions | sortAlpha | join " " }}`,
	})
	var cases []string
	add := func(chart, values string) {
		folder := filepath.Join(dir, fmt.Sprintf("case-%03d-%s", len(cases), filepath.Base(chart)))
		writeFile(t, filepath.Join(folder, "chart"), chart)
		writeFile(t, filepath.Join(folder, "values.yaml"), values)
		writeFile(t, filepath.Join(folder, "nodecfg.yaml"), buildtest.Head+serverVersion+
			"\ntargets: [kubeadm, helm]\nnetwork: {pods: 10.244.0.0/16}\npools: {general: {}}\nextraAPIs: []\n"+
			"charts: {app: {chart: "+strconv.Quote(chart)+", namespace: kube-system, valuesFiles: [values.yaml]}}\n")
		cases = append(cases, folder)
	}
	own := writeFiles(t, picky)
	for _, values := range pickyValues {
		add(own, values)
	}
	for _, chart := range chartsOfFlag(t) {
		for _, values := range variedValues(t, chart) {
			add(chart, values)
		}
	}
	stdout(t, sandboxed(t, serverVersion, "api-server", "bash", "-ec", dryRuns, "-", dir))

	_, listed, _ := strings.Cut(readFile(t, dir, "apis.out"), "NOTES:\n")
	ours := facts.Of(buildtest.Valid(t, buildtest.Head+serverVersion).Clusters[0].Cluster).APIs()
	if theirs := strings.Fields(listed); !slices.Equal(ours, theirs) {
		t.Errorf("nodecfg has the APIs\n%v\nand Helm finds\n%v", ours, theirs)
	}
	refused := 0
	for _, folder := range cases {
		if compareDryRun(t, folder) {
			refused++
		}
	}
	t.Logf("Helm refuses %d of %d releases", refused, len(cases))
}

func compareDryRun(t *testing.T, folder string) (helmRefuses bool) {
	result, err := compiler.Check(filepath.Join(folder, "nodecfg.yaml"), compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	refuses := false
	for _, d := range result.Diagnostics {
		if d.Severity == "error" && slices.Contains(helmRefusals, d.Rule) {
			refuses = true
		} else if d.Severity != "note" {
			t.Logf("%s: %s[%s]: %s", filepath.Base(folder), d.Severity, d.Rule, d.Message)
		}
	}
	_, err = os.Stat(filepath.Join(folder, "failed"))
	if helmRefuses = err == nil; refuses != helmRefuses {
		t.Errorf("%s with %s: Helm says %q, and nodecfg %v",
			filepath.Base(folder), readFile(t, folder, "values.yaml"), readFile(t, folder, "log"), result.Err())
	}
	return helmRefuses
}

// variedValues returns no values, then sets that each flip a few of the chart's switches, and then the files
// that the chart keeps in its ci folder.
func variedValues(t *testing.T, path string) []string {
	chart, err := render.Load(source.Disk{}, path)
	if err != nil {
		t.Fatal(err)
	}
	var switches [][]string
	for key, value := range chart.Defaults.Leaves() {
		if value.Is(tree.Bool) {
			switches = append(switches, slices.Clone(key))
		}
	}
	sets, random := []string{"{}"}, rand.New(rand.NewPCG(1, 2))
	for round := 1; round <= *variations && switches != nil; round++ {
		var values *tree.Node
		for range 3 * round {
			key := switches[random.IntN(len(switches))]
			values = values.WithPath(key, tree.NewBool(!chart.Defaults.Get(key...).True(), nil))
		}
		sets = append(sets, values.String())
	}
	files, _ := filepath.Glob(filepath.Join(path, "ci", "*.yaml"))
	for _, file := range files {
		sets = append(sets, readFile(t, file))
	}
	return sets
}

const controlledSpec = buildtest.Head + serverVersion + `
targets: [flux, argocd]
pools: {general: {}}
flux: {path: prod, interval: 1.5h, secrets: {"https://charts.example.com": charts}}
argocd: {path: prod, repoURL: "https://git.example.com/clusters.git"}
charts:
  web: {repository: "https://charts.example.com", chart: picky, version: 1.0.0, values: {ca: null}}
  registry: {repository: "oci://registry.example.com/charts", chart: picky, version: 1.0.0, namespace: a, after: [web]}
  folder: {chart: picky, namespace: b, values: {kind: Secret}}
`

const applyStrictly = `kubectl create --validate=false -f "$1" >/dev/null
kubectl wait --for condition=established --timeout 5m crd --all >/dev/null
kubectl create namespace flux-system && kubectl create namespace argocd
kubectl apply --validate=strict --server-side -k "$2/flux"
kubectl apply --validate=strict --server-side -f "$2/argocd"
for file in flux/web.yaml argocd/web.yaml; do
  sed s/releaseName/releaseNam/ "$2/$file" | kubectl apply --validate=strict -f - 2>&1 | grep 'unknown field'
done`

func TestAPIServerAcceptsFluxAndArgoCD(t *testing.T) {
	if *crdFolder == "" {
		t.Skip("-crds names no folder")
	}
	t.Parallel()
	dir := writeFiles(t, map[string]string{"nodecfg.yaml": controlledSpec})
	for name, text := range picky {
		writeFile(t, filepath.Join(dir, "picky", name), text)
	}
	vendored := filepath.Join(dir, "vendor", "charts")
	stdout(t, helmCommand(t, "package", filepath.Join(dir, "picky"), "--destination", vendored))
	var locked lock.Lock
	for _, repository := range []string{"https://charts.example.com", "oci://registry.example.com/charts"} {
		locked.Charts = append(locked.Charts, lock.Entry{
			Source: lock.Source{Repository: repository, Chart: "picky", Version: "1.0.0"},
			Digest: lock.Digest([]byte(readFile(t, vendored, "picky-1.0.0.tgz"))),
		})
	}
	writeFile(t, filepath.Join(dir, lock.FileName), string(locked.Encode()))
	result, err := compiler.Build(dir, compiler.Options{})
	if err != nil || result.Err() != nil {
		t.Fatal(err, result)
	}
	for _, file := range result.Files {
		writeFile(t, filepath.Join(dir, file.Path), string(file.Data))
	}
	out := stdout(t, sandboxed(t, serverVersion,
		"api-server", "bash", "-ec", applyStrictly, "-", *crdFolder, filepath.Join(dir, "demo")))
	// Three releases for each controller, two repositories, and the ConfigMap of the values with a null.
	if applied := strings.Count(out, "serverside-applied"); applied != 9 {
		t.Errorf("%d objects were applied:\n%s", applied, out)
	}
}
