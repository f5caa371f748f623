package lsp

import (
	"runtime"
	"testing"

	"github.com/nodecfg/nodecfg/internal/dev/lsptest"
)

func TestARunawayEditLeavesNothingBehind(t *testing.T) {
	const spec = "apiVersion: \"nodecfg/v1\"\nname: \"prod\"\nkubernetes: \"1.34.3\"\n"
	const runaway = "import \"list\"\n" + spec + `_r: list.Range(0, 1000, 1)
pools: a: nodes: {for i in _r for j in _r for k in _r {"n\(i)-\(j)-\(k)": {}}}`
	editor, uri := start(t, Options{}), lsptest.URI(t.TempDir(), "nodecfg.cue")
	wantRules(t, editor.Check(uri, spec))
	wantRules(t, editor.Check(uri, runaway), "input-limit")
	wantRules(t, editor.Check(uri, spec))

	var memory runtime.MemStats
	runtime.GC()
	if runtime.ReadMemStats(&memory); memory.HeapAlloc > 200<<20 {
		t.Errorf("the server still holds %d MiB", memory.HeapAlloc>>20)
	}
}
