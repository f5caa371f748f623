//go:build conformance

package conformance

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// TestHelm3AndNulls holds what the manual says: only a chart's own nulls tell Helm 3 from Helm 4.
func TestHelm3AndNulls(t *testing.T) {
	t.Parallel()
	render := func(group, defaults string) string {
		const dump = "values: {{ toJson .Values }}\n"
		dir := writeFiles(t, map[string]string{
			"chart/Chart.yaml":                  "{apiVersion: v2, name: chart, version: 1.0.0}",
			"chart/values.yaml":                 "gone: 1\nmap: {gone: 1, kept: 2}\nsub: {both: 1}\n" + defaults,
			"chart/templates/a.yaml":            dump,
			"chart/charts/sub/Chart.yaml":       "{apiVersion: v2, name: sub, version: 1.0.0}",
			"chart/charts/sub/values.yaml":      "gone: 1\nboth: 2\nmap: {gone: 1, kept: 2}\n",
			"chart/charts/sub/templates/a.yaml": dump,
			"values.yaml": "gone: null\nnew: null\nmap: {gone: null, new: null}\n" +
				"sub: {gone: null, both: null, new: null, map: {gone: null, new: null}}\n",
		})
		return strings.Join(strings.Fields(stdout(t, exec.Command(tool(t, group, "helm"),
			"template", filepath.Join(dir, "chart"), "--values", filepath.Join(dir, "values.yaml")))), " ")
	}
	if three, four := render("helm3", ""), render("other", ""); three != four || strings.Contains(four, "gone") {
		t.Errorf("Helm 3 gives\n%s\nand Helm 4\n%s", three, four)
	}
	const own = "own: null\n"
	if three, four := render("helm3", own), render("other", own); !strings.Contains(three, `"own":null`) ||
		strings.Contains(four, "own") {
		t.Errorf("with a null of the chart's own, Helm 3 gives\n%s\nand Helm 4\n%s", three, four)
	}
}
