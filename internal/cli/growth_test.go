package cli

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
)

// These tests hold the results of the inputs whose speed the benchmark's `growth` workload measures.

func repeated(count int, format string) (text string) {
	for i := range count {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func TestManyTaintsIgnoresAndFindings(t *testing.T) {
	t.Chdir(t.TempDir())
	const count = 200
	for _, c := range []struct{ spec, command, want, unwanted string }{
		{
			hostileHead + "pools: {a: {taints: [" + repeated(count, `"t%d=a:NoSchedule", `) + "], " +
				`nodes: {w: {taints: [t0-, "t1=b:NoSchedule", "t0=c:NoExecute"]}}}}`,
			"explain nodes/w taints", "\n\ntaints.t1:NoSchedule: b", "t0:NoSchedule: a",
		},
		{
			hostileHead + "pools: {a: {nodes: {" + repeated(count, "n%d: {kubelet: {patchedIn: 5}}, ") +
				"}}}\nignore:\n" +
				repeated(count-1, "- {rule: unknown-field, path: pools.a.nodes.n%d, reason: x}\n"),
			"check", "\n1 error", "ignore-unused", // the entry for n19 does not cover n199
		},
		{
			`{"apiVersion": "nodecfg/v1", "name": "a", "kubernetes": "1.34.3", "pools": {"a": {"nodes": {` +
				repeated(count, `"n%d": {"kubelet": {"maxPod": 5}}, `) + `"last": {"é": 1}}}}}`,
			"check", `"last": {"é": 1}}}}}` + "\n", "input-limit",
		},
	} {
		must(t, os.WriteFile("nodecfg.yaml", []byte(c.spec), 0o600))
		if output, _ := run(c.command); !strings.Contains(output, c.want) || strings.Contains(output, c.unwanted) {
			t.Errorf("%s: want %q and no %q in\n%.2000s", c.command, c.want, c.unwanted, output)
		}
	}
}

// Allocations stand in for time here, because they do not depend on the machine's load.
func TestImportGrowsLinearly(t *testing.T) {
	t.Chdir(t.TempDir())
	allocations := func(files int) uint64 {
		for i := range files {
			must(t, os.WriteFile(fmt.Sprint(i), fmt.Appendf(nil, `apiVersion: kubeadm.k8s.io/v1beta4
kind: JoinConfiguration
discovery: {file: {kubeConfigPath: /etc/discovery.conf}}
nodeRegistration: {name: n%d}`, i), 0o600))
		}
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		if output, status := run("import --kubernetes 1.34.3" + repeated(files, " %d")); status != exitFine {
			t.Fatal(output)
		}
		runtime.ReadMemStats(&after)
		return after.Mallocs - before.Mallocs
	}
	allocations(1) // loads the tables
	if small, large := allocations(60), allocations(600); large > 12*small {
		t.Errorf("10 times the files take %d allocations, against %d", large, small)
	}
}
