package cli

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/dev/lsptest"
)

// TestLanguageServer drives the real command, which TestMain puts on the PATH.
func TestLanguageServer(t *testing.T) {
	cmd := exec.Command("nodecfg", "lsp", "--stdio")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	editor := lsptest.Start(t, cmd)
	editor.Initialize("null")

	uri := lsptest.URI(t.TempDir(), "nodecfg.yaml")
	text := "apiVersion: nodecfg/v1\nname: prod\nkubernetes: 1.34.3\nkubelet:\n  maxPod: 60\n"
	found := editor.Check(uri, text)
	const help = "did you mean `maxPods`?"
	if len(found) != 1 || found[0].Rule() != "unknown-field" || !strings.Contains(found[0].Message, help) {
		t.Fatalf("got %+v", found)
	}
	fixes := editor.Fixes(uri, found[0].Range)
	if len(fixes) != 1 {
		t.Fatalf("got the fixes %+v", fixes)
	}
	if found := editor.Check(uri, lsptest.Apply(text, fixes[0])); len(found) != 0 {
		t.Errorf("after the fix: %+v", found)
	}

	editor.Call("shutdown", nil, nil)
	editor.Notify("exit", nil)
	if err := cmd.Wait(); err != nil || stderr.Len() > 0 {
		t.Errorf("at exit: %v %s", err, &stderr)
	}
}
