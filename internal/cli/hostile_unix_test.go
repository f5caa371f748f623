//go:build unix

package cli

import (
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const hostileHead = "apiVersion: nodecfg/v1\nname: prod\nkubernetes: 1.34.3\ntargets: [kubeadm, helm]\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestANamedPipeIsRefused(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, syscall.Mkfifo("pipe.yaml", 0o600))
	for _, entry := range []string{
		"policies: [pipe.yaml]", "controlPlane: {files: [pipe.yaml]}", "controlPlane: {audit: {policy: pipe.yaml}}",
		"charts: {a: {chart: pipe.yaml}}", "charts: {a: {schema: pipe.yaml, values: {a: 1}}}",
	} {
		must(t, os.WriteFile("nodecfg.yaml", []byte(hostileHead+entry), 0o600))
		var out strings.Builder
		if status := Run([]string{"check", "."}, nil, &out, &out); status != exitFindings ||
			!strings.Contains(out.String(), "not a regular file") {
			t.Errorf("%s: exit status %d\n%s", entry, status, &out)
		}
	}
}

func TestASignalReleasesTheLocksOfGit(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		t.Setenv("GIT_"+who+"_NAME", "CI")
		t.Setenv("GIT_"+who+"_EMAIL", "ci@example.com")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	must(t, exec.Command("git", "init", "-q", "-b", "main").Run())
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
