package outdir

import (
	"bufio"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/nodecfg/nodecfg/internal/dev/soak"
)

// Each version adds, changes and removes files of the others.
var versions = map[string]Output{
	"a": fleet(1, 40, "a"), "b": fleet(15, 55, "b"), "c": fleet(30, 70, "c"),
	"large": {Files: append(fleet(15, 55, "b").Files, generated("prod/z.yaml", strings.Repeat("z", 1<<20)))},
}

// TestMain lets the test binary act as one build, so that a test can kill it.
func TestMain(m *testing.M) {
	if dir := os.Getenv("OUTDIR_TEST_DIR"); dir != "" {
		fmt.Println("ready")
		_, findings, err := Write(dir, versions[os.Getenv("OUTDIR_TEST_VERSION")], nil)
		if err != nil || len(findings) > 0 {
			fmt.Fprintln(os.Stderr, findings, err)
			os.Exit(1)
		}
		os.Exit(0)
	}
	os.Exit(m.Run())
}

func asBuild(child *exec.Cmd, dir, version string) *exec.Cmd {
	child.Env = append(os.Environ(), "OUTDIR_TEST_DIR="+dir, "OUTDIR_TEST_VERSION="+version, "GORACE=atexit_sleep_ms=0")
	return child
}

func startBuild(t *testing.T, dir, version string) *exec.Cmd {
	child := asBuild(exec.Command(os.Args[0]), dir, version)
	child.Stderr = os.Stderr
	stdout, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return child
}

func TestKillAtAnyPoint(t *testing.T) {
	a, b, c := fresh(t, versions["a"]), fresh(t, versions["b"]), fresh(t, versions["c"])
	random, interrupted := rand.New(rand.NewPCG(1, 2)), 0
	// The kill comes at a random time within this window. To suit the machine's speed, the window shrinks when a build
	// finishes before the kill, and grows otherwise.
	window := 20 * time.Millisecond
	for round := range soak.Rounds(10, 30) {
		dir := t.TempDir()
		if round%5 > 0 {
			build(t, dir, versions["a"])
		}
		child := startBuild(t, dir, "b")
		time.Sleep(time.Duration(random.Int64N(int64(window))))
		_ = child.Process.Kill()
		if child.Wait() == nil {
			window /= 2
		} else {
			window += window / 5
			interrupted++
		}
		for path, text := range snapshot(t, dir) {
			isOutput := !strings.HasPrefix(path, stagingName) && !isBookkeeping(path)
			if isOutput && (text == "" || text != a[path] && text != b[path]) {
				t.Fatalf("after a kill, %s holds %q", path, text)
			}
		}
		// The next build is of another spec, so it must also own what the killed one wrote.
		build(t, dir, versions["c"])
		wantSnapshot(t, dir, c)
	}
	if interrupted == 0 {
		t.Error("no build was interrupted")
	}
}

func TestTwoBuildsDoNotMix(t *testing.T) {
	a, b := fresh(t, versions["a"]), fresh(t, versions["b"])
	for range 5 {
		dir := t.TempDir()
		for _, child := range []*exec.Cmd{startBuild(t, dir, "a"), startBuild(t, dir, "b"), startBuild(t, dir, "a")} {
			must(t, child.Wait())
		}
		if !maps.Equal(snapshot(t, dir), a) {
			wantSnapshot(t, dir, b)
		}
	}
}

func TestBuildWaitsForTheLock(t *testing.T) {
	dir := t.TempDir()
	unlock, err := lock(dir, true)
	must(t, err)
	child := startBuild(t, dir, "a")
	time.Sleep(200 * time.Millisecond)
	if entries, _ := os.ReadDir(dir); len(entries) > 0 && entries[len(entries)-1].Name() != lockName {
		t.Errorf("the build did not wait: %v", entries)
	}
	unlock()
	must(t, child.Wait())
	wantSnapshot(t, dir, fresh(t, versions["a"]))
}

// A limit on file size fails a write half-way, as a full disk does.
func TestFullDisk(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no ulimit")
	}
	for _, blocks := range []string{"0", "1", "100"} {
		dir := t.TempDir()
		build(t, dir, versions["a"])
		before := snapshot(t, dir)
		limited := exec.Command("sh", "-c", `ulimit -f "$1" && exec "$0"`, os.Args[0], blocks)
		said, err := asBuild(limited, dir, "large").CombinedOutput()
		if err == nil || !strings.Contains(string(said), "too large") {
			t.Fatalf("with %s blocks: %v: %s", blocks, err, said)
		}
		wantSnapshot(t, dir, before)
		build(t, dir, versions["large"])
		wantSnapshot(t, dir, fresh(t, versions["large"]))
	}
}
