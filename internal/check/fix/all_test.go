package fix_test

import (
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check/fix"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

const header = "apiVersion: nodecfg/v1\nname: prod\nkubernetes: 1.34.3\ntargets: [kubeadm]\n"

func TestAllGoesOnUntilNoSafeFixIsLeft(t *testing.T) {
	const rest = "  syncFrequency: 30\n  cpuCFSQuta: true\n  cpuCFSQuot: false\n"
	files := map[string][]byte{"nodecfg.yaml": []byte(header + "kubelt:\n  maxPod: 60 # why\n" + rest)}
	request := build.Request{Path: "nodecfg.yaml", Files: source.Overlay{FS: source.Disk{}, Files: files}}
	outcome, err := fix.All(request, compiler.Inspect, nil)
	want := header + "kubelet:\n  maxPods: 60 # why\n" + rest
	if got := string(outcome.Files["nodecfg.yaml"]); err != nil || got != want || len(outcome.Fixed) != 2 {
		t.Errorf("got %v after %d fixes, and\n%s", err, len(outcome.Fixed), got)
	}
	outcome, err = fix.All(request, compiler.Inspect, func(string) bool { return false })
	if err != nil || len(outcome.Files) > 0 {
		t.Errorf("a file that may not be edited gives %v, %v", outcome, err)
	}
}
