package chart_test

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
)

// Each rule has its own fixtures in schema/rules/testdata. These tests are about the findings as a whole.

// check edits the example, and returns each finding as "rule affects…".
func check(t *testing.T, edits ...string) (found []string, help string) {
	t.Helper()
	example, _ := filepath.Abs(filepath.Join("..", "..", "..", "examples", "windows-daemonset"))
	data, err := os.ReadFile(filepath.Join(example, "nodecfg.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	chart := strconv.Quote(filepath.Join(example, "chart"))
	text := strings.NewReplacer(append(edits, "chart: chart", "chart: "+chart)...).Replace(string(data))
	spec := filepath.Join(t.TempDir(), "nodecfg.yaml")
	if err := os.WriteFile(spec, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	result, err := compiler.Check(spec, compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range result.Diagnostics {
		found, help = append(found, strings.Join(append([]string{d.Rule}, d.Affects...), " ")), d.Help
	}
	return found, help
}

func TestExampleFailsWithoutItsNull(t *testing.T) {
	found, help := check(t, "securityContext: {runAsUser: null}", "", "charts:", "environments: {staging: {}}\ncharts:")
	want := []string{"run-as-user-on-windows mixed/helm/watcher-windows staging/helm/watcher-windows"}
	if !slices.Equal(found, want) ||
		help != "set `securityContext: {runAsUser: null}` under `charts.watcher.os.windows.values`" {
		t.Errorf("got %q with the help %q", found, help)
	}
}

func TestOneReportPerCause(t *testing.T) {
	for _, c := range []struct {
		want  string
		edits []string
	}{
		{"chart-value-unread", []string{"logLevel", "loglevel"}},
		{"chart-not-found", []string{"chart: chart", "chart: absent"}},
		{"run-as-user-on-windows", []string{"{runAsUser: null}", "{}"}},
		{"workload-invalid", []string{"{systems: [linux]}", "{systems: [linux, linux2], tolerations: 1}"}},
		{"taint-syntax", []string{"general: {}", `general: {taints: ["a:NoSchedule", "a:NoSchedul"]}`}},
		{"wrong-type", []string{"general: {}", `general: {taints: ["a:NoSchedule"], nodes: {n1: {taints: 1}}}`}},
	} {
		if found, _ := check(t, c.edits...); len(found) != 1 || strings.Fields(found[0])[0] != c.want {
			t.Errorf("%q: got %q, want %s alone", c.edits, found, c.want)
		}
	}
}
