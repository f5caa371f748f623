package gitrepo

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

var _ source.FS = (*Snapshot)(nil)

func TestRoot(t *testing.T) {
	c := newClone(t).seeded()
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(c.top))
	c.git("worktree", "add", "docs/linked")
	t.Chdir(c.path("docs"))
	roots := map[string]string{
		".": c.top, "a.md": c.top, "no/such": c.top, "linked/docs": c.path("docs/linked"), "../../x": "",
	}
	for path, want := range roots {
		if got, ok := Root(path); got != want || ok != (want != "") {
			t.Errorf("Root(%q) = %q, want %q", path, got, want)
		}
	}
}

func TestRevisionsAreGits(t *testing.T) {
	origin := newClone(t).seeded()
	for _, command := range []string{
		"tag -a v1 -m v1", "switch -c side", "commit --allow-empty -m side",
		"switch main", "commit --allow-empty -m second",
		"tag light", "merge --no-ff -m merge side",
	} {
		origin.git(strings.Fields(command)...)
	}
	c := origin.cloned()
	c.git("commit", "--allow-empty", "-m", "loose")
	c.git("fetch", "origin", "side")
	packed, loose := c.git("rev-parse", "HEAD~1"), c.git("rev-parse", "HEAD")
	c.git("branch", packed[:2], "v1")
	for _, revision := range []string{
		"HEAD", "@", "HEAD~", "HEAD~3", "HEAD^^2", "main~1^2~1", "HEAD^0",
		"origin/main", "origin", "refs/heads/main", "v1", "v1^{}",
		"v1^{commit}", "light~1", "FETCH_HEAD", packed, packed[:7], strings.ToUpper(loose[:9]) + "^", packed[:2],
	} {
		snapshot, err := Revision(c.path("docs"), revision)
		must(t, err)
		c.want(snapshot.Commit, "rev-parse", revision+"^{commit}")
		snapshot.Close()
	}
	for _, revision := range []string{"nope", "HEAD~9", "HEAD^2", "config", "0000000", strings.Repeat("1", 40)} {
		if _, err := Revision(c.top, revision); !errors.Is(err, ErrUnknownRevision) {
			t.Errorf("%q: %v", revision, err)
		}
	}
	for _, revision := range []string{"", "HEAD@{1}", "main..side", "HEAD:docs", "HEAD^{tree}", "../HEAD"} {
		if _, err := Revision(c.top, revision); err == nil || !strings.Contains(err.Error(), "git rev-parse") {
			t.Errorf("%q: %v", revision, err)
		}
	}
}

func TestShallowCloneIsNamed(t *testing.T) {
	c := newClone(t).seeded()
	c.git("commit", "--allow-empty", "-m", "second")
	_, err := Revision(c.cloned("--depth=1").top, "HEAD~1")
	if err == nil || !strings.Contains(err.Error(), "shallow") {
		t.Errorf("got %v", err)
	}
}

func TestSnapshot(t *testing.T) {
	c := newClone(t).seeded()
	c.git("submodule", "add", c.cloned().top, "sub")
	c.put("../outside.txt", "outside\n")
	for name, target := range map[string]string{
		"docs/spec": "../nodecfg.yaml", "folder": "docs", "out": "../outside.txt", "loop": "loop", "../alias": c.top,
	} {
		if err := os.Symlink(target, c.path(name)); err != nil {
			t.Skip("no symbolic links here:", err)
		}
	}
	c.git("add", ".")
	c.git("commit", "-m", "links")
	c.git("gc")
	c.git("rm", "folder", "docs/a.md")
	for _, name := range []string{"nodecfg.yaml", "sub/nodecfg.yaml", "docs/new.md"} {
		c.put(name, "changed\n")
	}
	t.Chdir(c.path("docs"))
	snapshot, err := Revision(".", "HEAD")
	must(t, err)
	defer snapshot.Close()

	for name, want := range map[string]string{
		"a.md": "a\n", "../nodecfg.yaml": "one\n", c.path("nodecfg.yaml"): "one\n",
		"spec": "one\n", "../folder/spec": "one\n",
		"../../alias/folder/a.md": "a\n", "../sub/nodecfg.yaml": "one\n",
		"../out": "outside\n", "../../outside.txt": "outside\n",
	} {
		data, err := snapshot.ReadFile(name)
		info, statErr := snapshot.Stat(name)
		if string(data) != want || err != nil || statErr != nil ||
			info.Size() != int64(len(want)) || !info.Mode().IsRegular() {
			t.Errorf("%s: %q, %v, %v", name, data, err, statErr)
		}
	}
	if _, err := snapshot.Stat("new.md"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("new.md: %v", err)
	}
	for _, name := range []string{"../loop", ".", "a.md/x"} {
		if _, err := snapshot.ReadFile(name); err == nil {
			t.Errorf("%s was read", name)
		}
	}
	entries, err := snapshot.ReadDir("..")
	must(t, err)
	var got []string
	for _, entry := range entries {
		got = append(got, fs.FormatDirEntry(entry))
	}
	want := []string{"- .gitmodules", "d docs/", "L folder", "L loop", "- nodecfg.yaml", "L out", "d sub/"}
	if !slices.Equal(got, want) {
		t.Errorf("entries: %q", got)
	}
}
