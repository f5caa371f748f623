package gitrepo

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/output/outdir"
)

// TestMain lets the test binary act as `nodecfg build`, so that a test can kill it or run printed commands.
func TestMain(m *testing.M) {
	version := os.Getenv("GITREPO_TEST_VERSION")
	if version == "" {
		os.Exit(m.Run())
	}
	out, dir := versions[version], os.Args[len(os.Args)-1]
	fmt.Println("ready")
	var findings diag.List
	var err error
	if os.Args[1] == "commit" {
		_, findings, err = commitOne(dir, out, Options{Branch: os.Args[2]})
	} else {
		_, findings, err = outdir.Write(dir, out, nil)
	}
	if err != nil || len(findings) > 0 {
		fmt.Fprintln(os.Stderr, findings, err)
		os.Exit(1)
	}
}

func commitOne(dir string, out outdir.Output, options Options) (Result, diag.List, error) {
	return Commit([]outdir.Destination{{Dir: dir, Output: out}}, options)
}

func childEnvironment(version string) []string {
	return append(os.Environ(), "GITREPO_TEST_VERSION="+version, "GORACE=atexit_sleep_ms=0")
}

// Each version adds, changes and removes files of the others.
var versions = map[string]outdir.Output{"a": fleet(1, 3, "a"), "b": fleet(2, 4, "b"), "c": fleet(3, 5, "c")}

func generated(path, body string) artifact.File {
	return artifact.Text(path, "# "+artifact.Notice+"\n"+body+"\n")
}

func fleet(first, last int, version string) outdir.Output {
	script := generated("prod/pools/web/restore.sh", "true")
	script.Executable = true
	versioned := artifact.Text("prod/pools/web/files/é "+version, version+"\n")
	out := outdir.Output{Files: []artifact.File{script, versioned}}
	for i := first; i <= last; i++ {
		for _, name := range []string{"join.yaml", "patches.yaml", "patches/kubelet.yaml"} {
			body := strings.Repeat(fmt.Sprintf("%s: %d %s\n", name, i, version), 20)
			out.Files = append(out.Files, generated(fmt.Sprintf("prod/nodes/n%d/%s", i, name), body))
		}
	}
	return out
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// clone is a work tree that the tests set up and inspect with the real git.
type clone struct {
	testing.TB
	top string
}

// newClone returns an empty repository, and shuts out the machine's git settings.
func newClone(t testing.TB, initArgs ...string) clone {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "GIT_") || name == "EMAIL" || name == "XDG_CONFIG_HOME" {
			t.Setenv(name, "")
			must(t, os.Unsetenv(name))
		}
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_EDITOR", "true")
	c := clone{t, filepath.Join(home, "it's a repo")}
	c.put("../.gitconfig", "[user]\nname = Test\nemail = test@example.com\n"+
		"[gc]\nauto = 0\n[maintenance]\nauto = false\n"+
		"[protocol \"file\"]\nallow = always\n")
	must(t, os.Mkdir(c.top, 0o777))
	if said, err := c.try(append([]string{"init", "--initial-branch=main"}, initArgs...)...); err != nil {
		t.Skip("git is too old:", said)
	}
	return c
}

// seeded gives the repository a first commit.
func (c clone) seeded() clone {
	c.put("nodecfg.yaml", "one\n")
	c.put("docs/a.md", "a\n")
	c.git("add", ".")
	c.git("commit", "-m", "first")
	return c
}

func (c clone) path(name string) string { return filepath.Join(c.top, name) }

func (c clone) put(name, text string) {
	c.Helper()
	must(c, os.MkdirAll(filepath.Dir(c.path(name)), 0o777))
	must(c, os.WriteFile(c.path(name), []byte(text), 0o666))
}

func (c clone) try(args ...string) (string, error) {
	args = append([]string{"-C", c.top, "-c", "core.quotePath=false"}, args...)
	said, err := exec.Command("git", args...).CombinedOutput()
	return strings.TrimRight(string(said), "\n"), err
}

func (c clone) git(args ...string) string {
	c.Helper()
	said, err := c.try(args...)
	if err != nil {
		c.Fatalf("git %q: %v: %s", args, err, said)
	}
	return said
}

func (c clone) want(want string, args ...string) {
	c.Helper()
	if got := c.git(args...); got != want {
		c.Errorf("git %q:\n%s\nwant:\n%s", args, got, want)
	}
}

func (c clone) commit(dir, version string, options Options) Result {
	c.Helper()
	result, findings, err := commitOne(c.path(dir), versions[version], options)
	if err != nil || len(findings) > 0 {
		c.Fatalf("Commit: %v, %v", findings, err)
	}
	return result
}

// wantOutput checks that a folder of a revision is the tree that git itself makes of a build.
func (c clone) wantOutput(folder, version string) {
	c.Helper()
	judge := clone{c.TB, c.TempDir()}
	_, _, err := outdir.Write(judge.top, versions[version], nil)
	must(c, err)
	judge.git("init", "--object-format="+c.git("rev-parse", "--show-object-format"))
	judge.git("add", "--force", ".")
	judge.git("update-index", "--chmod=+x", "prod/pools/web/restore.sh")
	c.want(judge.git("ls-tree", "-r", judge.git("write-tree")), "ls-tree", "-r", folder)
	c.git("fsck", "--strict", "--full")
}

// contents prints every file below a folder.
func (c clone) contents(dir string) string {
	var all strings.Builder
	must(c, filepath.WalkDir(c.path(dir), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != "mutex" {
			fmt.Fprintf(&all, "%s %q\n", path, source.ReadLine(path))
		}
		return err
	}))
	return all.String()
}
