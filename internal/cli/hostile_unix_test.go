//go:build unix

package cli

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestANamedPipeIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe.yaml", 0o600))
	entries := []string{"policies: [%s]", "charts: {a: {chart: %s}}", "charts: {a: {schema: %s, values: {a: 1}}}"}
	for _, file := range copiedFiles {
		entries = append(entries, file.entry)
	}
	for _, entry := range entries {
		must(t, os.WriteFile("nodecfg.yaml", fmt.Appendf(nil, hostileHead+entry, "pipe.yaml"), 0o600))
		if output, status := run("check ."); status != exitFindings || !strings.Contains(output, "not a regular file") {
			t.Errorf("%s: exit status %d\n%s", entry, status, output)
		}
	}
}

func TestASignalReleasesTheLocksOfGit(t *testing.T) {
	enterRepository(t)
	must(t, os.WriteFile("nodecfg.yaml", []byte(hostileHead), 0o600))
	// Opening this reflog waits for ever, which holds the build at a point where it has every lock.
	must(t, os.MkdirAll(".git/logs/refs/heads", 0o777))
	must(t, syscall.Mkfifo(".git/logs/refs/heads/main", 0o600))
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		if signal.Ignored(sent) { // as in a shell's background job; nodecfg would ignore it too
			continue
		}
		build := exec.CommandContext(t.Context(), "nodecfg", "build", "--commit")
		must(t, build.Start())
		ended := make(chan error, 1)
		go func() { ended <- build.Wait() }()
		for _, err := os.Stat(".git/refs/heads/main.lock"); err != nil; _, err = os.Stat(".git/refs/heads/main.lock") {
			select {
			case err := <-ended:
				t.Fatalf("the build ended before it took the locks: %v", err)
			case <-time.After(10 * time.Millisecond):
			}
		}
		must(t, build.Process.Signal(sent))
		<-ended
		top, _ := filepath.Glob(".git/*.lock")
		refs, _ := filepath.Glob(".git/refs/heads/*")
		if build.ProcessState.Success() || len(top)+len(refs) > 0 {
			t.Errorf("%v: the build ended with %v, and left %v %v", sent, build.ProcessState, top, refs)
		}
		must(t, exec.Command("git", "add", "nodecfg.yaml").Run())
	}
}
