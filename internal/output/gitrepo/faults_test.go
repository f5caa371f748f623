package gitrepo

import (
	"bufio"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nodecfg/nodecfg/internal/dev/soak"
)

func (c clone) startCommit(version, branch string) *exec.Cmd {
	child := exec.Command(os.Args[0], "commit", branch, c.path("generated"))
	child.Env, child.Stderr = childEnvironment(version), os.Stderr
	stdout, err := child.StdoutPipe()
	must(c, err)
	must(c, child.Start())
	_, err = bufio.NewReader(stdout).ReadString('\n')
	must(c, err)
	return child
}

func (c clone) wantNoLitter() {
	c.Helper()
	for line := range strings.Lines(c.contents(".git")) {
		name, _, _ := strings.Cut(strings.TrimPrefix(line, c.top), " ")
		if strings.Contains(name, "tmp") || strings.HasSuffix(name, ".lock") {
			c.Errorf("%s is left", name)
		}
	}
}

func TestKillAtAnyPoint(t *testing.T) {
	c := newClone(t).seeded()
	random, interrupted := rand.New(rand.NewPCG(1, 2)), 0
	// The kill comes at a random time within this window. To suit the machine's speed, the window shrinks when a build
	// finishes before the kill, and grows otherwise.
	window := 20 * time.Millisecond
	for range soak.Rounds(10, 40) {
		child := c.startCommit("b", "")
		time.Sleep(time.Duration(random.Int64N(int64(window))))
		_ = child.Process.Kill()
		if child.Wait() == nil {
			window /= 2
		} else {
			window += window / 5
			interrupted++
		}
		c.git("fsck", "--strict", "--full")
		c.commit("generated", "a", Options{})
		c.want("", "status", "--porcelain")
		c.wantNoLitter()
	}
	c.wantOutput("HEAD:generated", "a")
	if interrupted == 0 {
		t.Error("no build was interrupted")
	}
}

func TestLocksOfAKilledBuildAreTakenOver(t *testing.T) {
	c := newClone(t).seeded()
	for _, name := range []string{"index", "HEAD", "refs/heads/main"} {
		c.put(".git/"+name+".lock", lockMark+"\n")
	}
	c.commit("generated", "a", Options{})
	c.wantNoLitter()
}

func TestGitsLocksAreRespected(t *testing.T) {
	for _, name := range []string{"index", "HEAD", "refs/heads/main"} {
		c := newClone(t).seeded()
		c.put(".git/"+name+".lock", "")
		before := c.contents(".git")
		_, _, err := commitOne(c.path("generated"), versions["a"], Options{})
		if err == nil || !strings.Contains(err.Error(), ".lock exists") {
			t.Errorf("%s: got %v", name, err)
		}
		if c.contents(".git") != before {
			t.Errorf("%s: the git directory changed", name)
		}
	}
}

func TestARefThatMovedIsKept(t *testing.T) {
	for _, move := range []string{"commit --allow-empty -m theirs", "switch -c side"} {
		c := newClone(t).seeded()
		moved := ""
		meanwhile := func(int, int) {
			if moved == "" {
				c.git(strings.Fields(move)...)
				moved = c.contents(".git")
			}
		}
		_, _, err := commitOne(c.path("generated"), versions["a"], Options{Progress: meanwhile})
		if err == nil || !strings.Contains(err.Error(), "moved") || c.contents(".git") != moved {
			t.Errorf("after git %s: %v", move, err)
		}
	}
}

func TestTwoCommitsDoNotMix(t *testing.T) {
	for _, branch := range []string{"main", "rendered"} {
		c := newClone(t)
		children := []*exec.Cmd{c.startCommit("a", branch), c.startCommit("b", branch), c.startCommit("c", branch)}
		for _, child := range children {
			must(t, child.Wait())
		}
		c.want("3", "rev-list", "--count", branch)
		c.want("", "status", "--porcelain")
		for commit := range strings.FieldsSeq(c.git("rev-list", branch)) {
			name := c.git("ls-tree", "--name-only", commit+":generated/prod/pools/web/files")
			c.wantOutput(commit+":generated", name[len(name)-1:])
		}
	}
}

// A limit on file size fails a write half-way, as a full disk does. Rising limits stop at each of git's files.
func TestFullDisk(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no ulimit")
	}
	c := newClone(t).seeded()
	c.commit("generated", "a", Options{})
	for range 30 {
		c.git("checkout", "main") // This makes HEAD's log the largest file.
	}
	head, log, failures := c.git("rev-parse", "HEAD"), c.contents(".git/logs"), 0
	for ; ; failures++ {
		limited := exec.Command("sh", "-c", `ulimit -f "$1" && exec "$0" commit "" "$2"`,
			os.Args[0], strconv.Itoa(failures), c.path("generated"))
		limited.Env = childEnvironment("b")
		said, err := limited.CombinedOutput()
		if err == nil {
			break
		}
		if !strings.Contains(string(said), "too large") || c.contents(".git/logs") != log {
			t.Fatalf("with %d blocks: %s\n%s", failures, said, c.contents(".git/logs"))
		}
		c.git("fsck", "--strict", "--full")
		c.want(head, "rev-parse", "HEAD")
		c.want("", "diff", "--cached")
		c.wantNoLitter()
	}
	c.wantOutput("HEAD:generated", "b")
	c.want("", "status", "--porcelain")
	if failures < 3 {
		t.Errorf("only %d builds failed", failures)
	}
}
