package lsp

import (
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/dev/lsptest"
	"github.com/nodecfg/nodecfg/internal/dev/soak"
)

func TestQuickFixes(t *testing.T) {
	const jsonHead = `{"apiVersion": "nodecfg/v1", "name": "prod", "kubernetes": "1.34.3", `
	const cueHead = "apiVersion: \"nodecfg/v1\"\nname: \"prod\"\nkubernetes: \"1.34.3\"\n"
	editor, dir := start(t, Options{}), t.TempDir()
	for _, c := range []struct{ name, head, bad, good string }{
		{"a.yaml", head, `kubelet: {"maxPod": 60}`, `kubelet: {"maxPods": 60}`},
		{"a.yaml", head, `kubelet: {hairpinMode: 'hairpin-vet'}`, `kubelet: {hairpinMode: 'hairpin-veth'}`},
		{"a.yaml", head, `kubelet: {hairpinMode: hairpin-vet}`, `kubelet: {hairpinMode: hairpin-veth}`},
		{"a.yaml", head, `kubelet: {failSwapOn: "no"}`, `kubelet: {failSwapOn: false}`},
		{"a.yaml", head, `taints: [a=b:NoSchedul]`, `taints: ["a=b:NoSchedule"]`},
		{"a.yaml", head, `targets: kind`, `targets: [kind]`},
		{"a.yaml", head, `pools: {"Big Pool": {}}`, `pools: {"big-pool": {}}`},
		{"a.yaml", kubeletHead, `maxPods: "60"`, `maxPods: 60`},
		{"a.yaml", kubeletHead, `systemReserved: {cpu: 1}`, `systemReserved: {cpu: "1"}`},
		{"a.json", jsonHead, `"kubelet": {"maxPod": 60}}`, `"kubelet": {"maxPods": 60}}`},
		{"a.json", jsonHead, `"kubelet": {"syncFrequency": 30}}`, `"kubelet": {"syncFrequency": "30s"}}`},
		{"a.json", jsonHead, `"targets": "kind"}`, `"targets": ["kind"]}`},
		{"a.cue", cueHead, `kubelet: maxPod: 60`, `kubelet: maxPods: 60`},
		{"a.cue", cueHead, `kubelet: syncFrequency: 30`, `kubelet: syncFrequency: "30s"`},
		// No fix: it would repeat a key.
		{"a.yaml", head, `kubelet: {maxPod: 60, maxPods: 60}`, ""},
	} {
		uri, text := lsptest.URI(dir, c.name), c.head+c.bad+"\n"
		found := editor.Check(uri, text)
		if len(found) == 0 {
			t.Errorf("%s: no finding", c.bad)
			continue
		}
		var fixed string
		for _, edit := range editor.Fixes(uri, found[0].Range) {
			fixed = lsptest.Apply(text, edit)
		}
		if got := strings.TrimSpace(strings.TrimPrefix(fixed, c.head)); got != c.good {
			t.Errorf("%s became %s, want %s; %s", c.bad, got, c.good, asJSON(found))
		} else if fixed != "" {
			wantRules(t, editor.Check(uri, fixed))
		}
	}
}

var realChecker = checker{
	inspect: compiler.InspectIfKnown,
	version: kube.Version{Minor: 34, Patch: 3},
	log:     log.New(io.Discard, "", 0),
}

// TestEveryFixMendsItsFinding applies each fix that the rules' own bad fixtures give.
func TestEveryFixMendsItsFinding(t *testing.T) {
	archives, _ := filepath.Glob("../../../schema/rules/testdata/*.txtar")
	applied := 0
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		dir := t.TempDir()
		if err != nil || txtar.Write(archive, dir) != nil {
			t.Fatalf("cannot unpack %s: %v", name, err)
		}
		for _, file := range archive.Files {
			if path := filepath.Join(dir, file.Name); strings.HasPrefix(filepath.Base(path), "bad") {
				applied += applyEachFix(t, path, file.Data)
			}
		}
	}
	if applied < 30 {
		t.Errorf("only %d fixes were tried", applied)
	}
}

func applyEachFix(t *testing.T, path string, data []byte) (applied int) {
	before := realChecker.check(t.Context(), path, snapshot{texts: map[string][]byte{path: data}}).findings
	for _, found := range before {
		if found.fix == nil {
			continue
		}
		applied++
		saved, err := os.ReadFile(found.path)
		edits := found.fix.edits[uriOf(found.path)]
		if err != nil || len(edits) == 0 {
			t.Fatalf("%s: %v, with the edits %v", found.path, err, edits)
		}
		fixed := edits[0].NewText
		for _, edit := range slices.Backward(edits) {
			saved = newText(saved).replace(edit.Range, edit.NewText)
		}
		unsaved := map[string][]byte{path: data, found.path: saved}
		for _, after := range realChecker.check(t.Context(), path, snapshot{texts: unsaved}).findings {
			same := func(other finding) bool {
				return other.Message == after.Message && other.Range.Start == after.Range.Start
			}
			malformed := after.Code.Value == "syntax" || after.Code.Value == "wrong-type"
			broke := malformed && after.Range.Start == found.Range.Start
			if same(found) || broke && !slices.ContainsFunc(before, same) {
				line := found.Range.Start.Line + 1
				t.Errorf("%s:%d: %q for %q leaves: %s", path, line, fixed, found.Message, after.Message)
			}
		}
	}
	return applied
}

// TestHalfTypedFiles checks each example as it would stand after every keystroke, or outside a soak, after a
// sample of them.
func TestHalfTypedFiles(t *testing.T) {
	specs, _ := filepath.Glob("../../../examples/*/nodecfg.*")
	const prod = "../../../examples/mixed/generated/prod/"
	for _, name := range append(specs, prod+"nodes/cp1/init.yaml", prod+"nodes/win1/join.yaml", prod+"kind/kind.yaml") {
		t.Run(strings.TrimPrefix(name, "../../../examples/"), func(t *testing.T) {
			t.Parallel()
			data, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			path := filepath.Clean(name)
			step := 13
			if soak.Enabled() {
				step = 1
			}
			for end := len(data); end >= 0; end -= step {
				// Typing inside a comment changes no finding, so those keystrokes are skipped.
				line := data[strings.LastIndexByte(string(data[:end]), '\n')+1 : end]
				if !strings.Contains(string(line), "# ") {
					survives(t, path, data[:end])
				}
			}
		})
	}
}

func survives(t *testing.T, path string, data []byte) {
	open := snapshot{texts: map[string][]byte{path: data}}
	for _, found := range realChecker.check(t.Context(), path, open).findings {
		if found.Code == nil || found.Code.Value == "rule-failed" {
			t.Fatalf("%s, in:\n%s", found.Message, data)
		}
	}
}
