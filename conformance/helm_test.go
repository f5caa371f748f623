//go:build conformance

package conformance

import (
	"encoding/json"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/targets/helm"
)

var moreCharts = flag.String("charts", "", "a pattern of absolute paths of more charts to compare")

// umbrella uses what a render depends on: subcharts, aliases, conditions, globals, hooks, nulls, `tpl`, files,
// the Kubernetes version, and values whose type a careless file would change.
var umbrella = map[string]string{
	"chart/Chart.yaml": `{apiVersion: v2, name: umbrella, version: 1.0.0, dependencies: [
  {name: store, version: 1.0.0, alias: hot},
  {name: store, version: 1.0.0, alias: cold, condition: cold.enabled,
      import-values: [{child: limits, parent: coldLimits}]}]}`,
	"chart/.helmignore": "*.orig\n",
	"chart/values.yaml": "global: {zone: a}\ncold: {enabled: false}\n" +
		"context: {runAsUser: 1, runAsGroup: 2}\nbanner: plain\n",
	"chart/motd.txt":                 "hello from {{ .Release.Name }}\n",
	"chart/templates/NOTES.txt":      "not: [yaml",
	"chart/templates/old.yaml.orig":  `{{ fail "ignored" }}`,
	"chart/templates/_names.tpl":     `{{- define "name" -}} {{ .Release.Name }}-{{ .Chart.Name }} {{- end }}`,
	"chart/charts/store/Chart.yaml":  "{apiVersion: v2, name: store, version: 1.0.0}",
	"chart/charts/store/values.yaml": "size: 1\nlimits: {cpu: 2}\n",
	"chart/charts/store/templates/a.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ include "name" . }} }
data: {all: {{ toJson .Values | quote }} }`,
	"chart/templates/all.yaml": `apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ template "name" . }}
  namespace: {{ .Release.Namespace }}
data:
  version: {{ .Capabilities.KubeVersion.Version }} {{ .Capabilities.APIVersions.Has "apps/v1" }}
  banner: {{ tpl .Values.banner . | quote }}
  motd: {{ tpl (.Files.Get "motd.txt") $ | quote }}
  limits: {{ toJson .Values.coldLimits | quote }}
  {{- range $key, $value := .Values.texts -}}
    {{- printf "%s: %q" $key (printf "%T %v" $value $value) | nindent 2 }}
  {{- end }}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: {{ template "name" . }}
  annotations: {helm.sh/hook: pre-install}
spec:
  template:
    spec:
      nodeSelector: {kubernetes.io/os: linux}
      containers: [{name: a, image: a, securityContext: {{ toJson .Values.context }} }]`,
	"nodecfg.yaml": `apiVersion: nodecfg/v1
name: demo
kubernetes: 1.31.4
targets: [helm]
pools: {general: {}}
charts:
  folder:
    chart: chart
    namespace: apps
    values:
      global: {zone: b}
      context: {runAsUser: null}
      banner: "{{ range until 2 }}{{ $.Values.global.zone }}{{ end }}"
      cold: {enabled: true, size: 3}
      hot: {limits: null}
      texts: {a: "no", b: "1.30", c: "0755", d: 1.5, e: 12345678,
        f: "two\nlines ", g: "~", h: "é: #", i: "1e3", j: "12:30"}
  archive: {chart: "packed charts/umbrella-1.0.0.tgz"}
environments:
  old: {kubernetes: 1.27.16, charts: {folder: {values: {context: {runAsGroup: null}}}}}
`,
}

func TestHelmRendersTheSameObjects(t *testing.T) {
	dir := writeFiles(t, umbrella)
	packed := filepath.Join(dir, "packed charts")
	stdout(t, helmCommand(t, "package", filepath.Join(dir, "chart"), "--destination", packed))
	t.Run("umbrella", func(t *testing.T) { compareWithHelm(t, dir) })
	t.Run("example", func(t *testing.T) { compareWithHelm(t, repoPath(t, "examples", "windows-daemonset")) })
	for _, chart := range chartsOfFlag(t) {
		t.Run(filepath.Base(chart), func(t *testing.T) { compareWithHelm(t, chartSpec(t, chart)) })
	}
}

// compareWithHelm runs each command of the README as `helm template`, on the emitted values.
func compareWithHelm(t *testing.T, dir string) {
	out := buildSpec(t, dir)
	compiled, err := compiler.Compile(build.Request{Path: dir, Files: source.Disk{}})
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range compiled.Clusters {
		commands, variables := helm.Commands(c.Cluster)
		for i, release := range helm.Releases(c.Cluster) {
			if !strings.Contains(readFile(t, out, c.Name, "README.md"), commands[i]) {
				t.Errorf("the README lacks %s", commands[i])
			}
			path, variable := source.Resolve(compiled.Spec, release.Chart), dir
			if filepath.IsAbs(release.Chart) {
				variable = path
			}
			template := `"$0" template --kube-version ` + c.Version.String()
			asTemplate := strings.NewReplacer("helm upgrade --install", template, " --reset-values", "")
			script := asTemplate.Replace(commands[i])
			command := exec.Command("sh", "-c", script, tool(t, "other", "helm"))
			command.Dir = filepath.Join(out, c.Name)
			command.Env = []string{variables[0].Name + "=" + variable, "HOME=" + t.TempDir()}
			want := canonical(t, regexp.MustCompile(`(?m)^---\n`).Split(stdout(t, command), -1))

			got := canonical(t, rendered(t, path, render.Release{
				Name:      release.Name,
				Namespace: release.Namespace,
				Version:   c.Version,
				Values:    release.Values,
				APIs:      common.DefaultVersionSet, // what `helm template` assumes
			}))
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s in %s: nodecfg renders\n%s\nand Helm\n%s",
					release.Name, c.Name, strings.Join(got, "\n"), strings.Join(want, "\n"))
			}
		}
	}
}

func rendered(t *testing.T, path string, release render.Release) (documents []string) {
	t.Helper()
	chart, err := render.Load(source.Disk{}, path)
	if err != nil {
		t.Fatal(err)
	}
	for _, object := range chart.Render(release).Objects {
		documents = append(documents, string(object.JSON))
	}
	return documents
}

// canonical returns the documents that are not empty as JSON, in order.
func canonical(t *testing.T, documents []string) (objects []string) {
	t.Helper()
	for _, document := range documents {
		var object map[string]any
		if err := yaml.Unmarshal([]byte(document), &object); err != nil {
			t.Fatal(err)
		}
		if data, _ := json.Marshal(object); len(object) > 0 {
			objects = append(objects, string(data))
		}
	}
	slices.Sort(objects)
	return objects
}

func helmCommand(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(tool(t, "other", "helm"), args...)
	command.Env = []string{"HOME=" + os.TempDir()}
	return command
}

func chartsOfFlag(t *testing.T) []string {
	t.Helper()
	charts, err := filepath.Glob(*moreCharts)
	if err != nil || *moreCharts != "" && len(charts) == 0 {
		t.Fatalf("-charts %s matches nothing", *moreCharts)
	}
	return charts
}

// chartSpec writes a spec with one release of a chart.
func chartSpec(t *testing.T, chart string) string {
	t.Helper()
	spec := "apiVersion: nodecfg/v1\nname: demo\nkubernetes: " + serverVersion + "\n" +
		"targets: [helm]\npools: {general: {}}\n" +
		"charts: {app: {chart: " + strconv.Quote(chart) + ", values: {nameOverride: probe}}}\n"
	return writeFiles(t, map[string]string{"nodecfg.yaml": spec})
}
