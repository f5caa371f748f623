package gitrepo

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/output/outdir"
)

func (c clone) cloned(args ...string) clone {
	other := clone{c.TB, c.path("../other")}
	c.git(append(append([]string{"clone"}, args...), "file://"+filepath.ToSlash(c.top), other.top)...)
	return other
}

func TestRepositoryShapes(t *testing.T) {
	after := func(commands ...string) func(clone) clone {
		return func(c clone) clone {
			c.seeded()
			for _, command := range commands {
				c.git(strings.Fields(command)...)
			}
			return c
		}
	}
	for name, shape := range map[string]func(clone) clone{
		"empty":         func(c clone) clone { return c },
		"plain":         after(),
		"packed":        after("gc"),
		"maintained":    after("maintenance run --task=loose-objects", "prune-packed"),
		"detached":      after("switch --detach"),
		"nested branch": after("switch -c a/b/c", "pack-refs --all"),
		"index v4":      after("update-index --index-version 4"),
		"many files":    after("config feature.manyFiles true", "read-tree HEAD", "status"),
		"autocrlf":      after("config core.autocrlf true"),
		"shallow": func(c clone) clone {
			return after("commit --allow-empty -m second")(c).cloned("--depth=1")
		},
		"alternates": func(c clone) clone {
			c.seeded().git("clone", "--shared", ".", "../other")
			return clone{c.TB, c.path("../other")}
		},
		"linked worktree": func(c clone) clone {
			c.seeded().git("worktree", "add", "-b", "side", "../linked")
			return clone{c.TB, c.path("../linked")}
		},
		"submodule": func(c clone) clone {
			c.git("submodule", "add", c.seeded().cloned().top, "sub")
			return clone{c.TB, c.path("sub")}
		},
		"ignored": func(c clone) clone {
			c.put(".git/info/exclude", "generated/\n")
			return c.seeded()
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := shape(newClone(t))
			before, _ := c.try("rev-parse", "--verify", "--quiet", "HEAD")
			first := c.commit("infra/generated", "a", Options{})
			c.want(strings.TrimSpace(first.Hash+" "+before), "rev-list", "--parents", "-1", "HEAD")
			c.wantOutput("HEAD:infra/generated", "a")

			second := c.commit("infra/generated", "b", Options{})
			c.want("", "diff-files") // Unlike status, this trusts the recorded times and sizes.
			c.want("", "status", "--porcelain")
			c.wantOutput("HEAD:infra/generated", "b")
			c.want(second.Hash+" commit: "+second.Subject, "reflog", "-1", "--format=%H %gs")
			c.want(first.Hash, "rev-parse", "@{1}")
			c.want(second.Branch, "branch", "--show-current")

			again := c.commit("infra/generated", "b", Options{})
			if again.Hash != "" || c.git("rev-parse", "HEAD") != second.Hash {
				t.Errorf("an empty commit: %+v", again)
			}
			c.git("gc", "--prune=now")
			c.commit("infra/generated", "c", Options{})
			c.wantOutput("HEAD:infra/generated", "c")
		})
	}
}

func TestOutputAtTheTop(t *testing.T) {
	c := newClone(t)
	c.commit(".", "a", Options{})
	c.commit(".", "b", Options{})
	c.wantOutput("HEAD", "b")
	c.want("", "status", "--porcelain")
}

func TestOtherWorkIsLeftAsItWas(t *testing.T) {
	c := newClone(t).seeded()
	c.commit("generated", "a", Options{})
	c.put("generated/tracked.txt", "mine\n")
	c.git("add", ".")
	c.git("commit", "-m", "mine")
	for _, name := range []string{"nodecfg.yaml", "generated/staged.txt", "generated/tracked.txt", "generated.txt"} {
		c.put(name, "staged\n")
	}
	c.git("add", ".")
	c.git("rm", "docs/a.md")
	c.put("nodecfg.yaml", "not staged\n")
	c.put("generated/prod/untracked.txt", "")
	c.put("later.txt", "later\n")
	c.git("add", "--intent-to-add", "later.txt")
	status, staged := c.git("status", "--porcelain=v2"), c.git("diff", "--cached")

	result := c.commit("generated", "b", Options{Message: " Mine\n\nBody\n"})
	c.want(status, "status", "--porcelain=v2")
	c.want(staged, "diff", "--cached")
	c.want("Mine\n\nBody", "log", "-1", "--format=%B")
	own := slices.Concat(result.Committed.Added, result.Committed.Modified, result.Committed.Removed)
	slices.Sort(own)
	c.want(strings.Join(own, "\n"), "diff", "--name-only", "--no-renames", "--relative=generated/", "HEAD~1", "HEAD")
	c.want("", "diff", "HEAD~1", "HEAD", "--", ":!generated/")
}

func TestEditInTheSecondOfTheIndexStaysVisible(t *testing.T) {
	c := newClone(t).seeded()
	c.git("config", "core.trustCtime", "false")
	then := time.Now().Add(-time.Minute)
	must(t, os.Chtimes(c.path("nodecfg.yaml"), then, then))
	c.git("add", ".")
	c.put("nodecfg.yaml", "two\n")
	must(t, os.Chtimes(c.path("nodecfg.yaml"), then, then))
	must(t, os.Chtimes(c.path(".git/index"), then, then))
	c.commit("generated", "a", Options{})
	c.want(" M nodecfg.yaml", "status", "--porcelain")
}

func TestStagedOutputThatIsStaleGoes(t *testing.T) {
	c := newClone(t).seeded()
	c.commit("generated", "a", Options{})
	_, _, err := outdir.Write(c.path("generated"), versions["c"], nil)
	must(t, err)
	c.git("add", ".")
	if result := c.commit("generated", "a", Options{}); result.Hash != "" {
		t.Errorf("an empty commit: %+v", result)
	}
	c.want("", "status", "--porcelain")
}

func TestOnlyCommitsOneCluster(t *testing.T) {
	c := newClone(t).seeded()
	c.commit("generated", "a", Options{})
	staging := outdir.Output{Files: []artifact.File{generated("staging/README.md", "")}, Only: "staging"}
	_, _, err := commitOne(c.path("generated"), staging, Options{})
	must(t, err)
	c.want("M\tgenerated/.gitattributes\nM\tgenerated/.nodecfg-files\nA\tgenerated/staging/README.md",
		"diff", "--name-status", "HEAD~1")
	c.want("", "status", "--porcelain")
}

func TestBranch(t *testing.T) {
	c := newClone(t).seeded()
	c.put("nodecfg.yaml", "staged\n")
	c.git("add", ".")
	untouched := func() string {
		return c.contents(".git/index") + c.contents(".git/logs/HEAD") + c.git("rev-parse", "HEAD")
	}
	before := untouched()
	first := c.commit("infra/generated", "a", Options{Branch: "out/rendered"})
	second := c.commit("infra/generated", "b", Options{Branch: "out/rendered"})
	if untouched() != before || exists(c.path("infra")) {
		t.Error("HEAD, the index or the work tree changed")
	}
	c.want(second.Hash+"\n"+first.Hash, "rev-list", "out/rendered")
	c.want(first.Hash, "rev-parse", "out/rendered@{1}")
	c.want("infra", "ls-tree", "--name-only", "out/rendered")
	c.wantOutput("out/rendered:infra/generated", "b")

	t.Run("continues the remote's", func(t *testing.T) {
		other := clone{t, c.top}.cloned()
		if result := other.commit("infra/generated", "b", Options{Branch: "out/rendered"}); result.Hash != "" {
			t.Errorf("an empty commit: %+v", result)
		}
		other.want(second.Hash, "rev-parse", "refs/heads/out/rendered")
		other.git("branch", "-D", "out/rendered")
		other.commit("infra/generated", "c", Options{Branch: "out/rendered"})
		other.git("push", "origin", "out/rendered")
		other.wantOutput("out/rendered:infra/generated", "c")
	})
}

func TestCurrentBranchIsAPlainCommit(t *testing.T) {
	c := newClone(t).seeded()
	c.commit("generated", "a", Options{Branch: "main"})
	c.wantOutput("HEAD:generated", "a")
	c.want("", "status", "--porcelain")
}

func TestBranchKeepsForeignFiles(t *testing.T) {
	c := newClone(t).seeded()
	c.git("switch", "-c", "rendered")
	c.put("generated/prod/nodes/n1/join.yaml", "mine\n")
	c.git("add", ".")
	c.git("commit", "-m", "mine")
	c.git("switch", "main")
	before := c.contents(".")
	_, findings, err := commitOne(c.path("generated"), versions["a"], Options{Branch: "rendered"})
	if err != nil || len(findings) != 1 || findings[0].Rule != "foreign-file" || c.contents(".") != before {
		t.Fatalf("got %v, %v", findings, err)
	}
	c.commit("generated", "b", Options{Branch: "rendered"})
	c.want("mine", "show", "rendered:generated/prod/nodes/n1/join.yaml")
	c.want("one", "show", "rendered:nodecfg.yaml")
}

func TestRefusals(t *testing.T) {
	c := newClone(t).seeded()
	c.git("worktree", "add", "-b", "busy", "../linked")
	c.git("branch", "packed/x")
	c.git("pack-refs", "--all")
	c.git("branch", "loose")
	c.put(".git/refs/heads/broken", "")
	before := c.contents(".")
	for _, refusal := range [][3]string{
		{"generated", "busy", "in use"},
		{"../linked/generated", "main", "in use"},
		{"generated", "packed", "beside"},
		{"generated", "loose/x", "beside"},
		{"generated", "broken", "damaged"},
		{"generated", "../../x", "not a valid name"},
		{"generated", "a b", "not a valid name"},
		{"generated", "HEAD", "not a valid name"},
		{"nodecfg.yaml/x", "loose", "not a"},
		{".git/generated", "", "inside a git directory"},
		{"../nowhere", "", "not in a git work tree"},
	} {
		t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(c.top))
		_, _, err := commitOne(c.path(refusal[0]), versions["a"], Options{Branch: refusal[1]})
		if err == nil || !strings.Contains(err.Error(), refusal[2]) {
			t.Errorf("%q: %v", refusal, err)
		}
	}
	if c.contents(".") != before {
		t.Error("the repository changed")
	}
}

func TestHooksAreNamed(t *testing.T) {
	c := newClone(t)
	c.put(".git/hooks/commit-msg", "#!/bin/sh\nexit 1\n")
	must(t, os.Chmod(c.path(".git/hooks/commit-msg"), 0o755))
	if hooks := c.commit("generated", "a", Options{}).SkippedHooks; !slices.Equal(hooks, []string{"commit-msg"}) {
		t.Errorf("hooks: %v", hooks)
	}
}

func TestIdentityIsGits(t *testing.T) {
	const other = "[user]\nname = \"Zoë O'Other\" ; comment\n"
	including := func(header string) func(clone) {
		return func(c clone) {
			c.git("remote", "add", "origin", "https://example.com/team/infra.git")
			c.put("../other", other)
			c.put("../.gitconfig", source.ReadLine(c.path("../.gitconfig"))+"\n["+header+"]\npath = other\n")
		}
	}
	setting := func(pairs ...string) func(clone) {
		return func(c clone) {
			for pair := range slices.Chunk(pairs, 2) {
				c.Setenv(pair[0], pair[1])
			}
		}
	}
	for name, prepare := range map[string]func(clone){
		"local":           func(c clone) { c.git("config", "User.Email", "local@example.com") },
		"author":          func(c clone) { c.git("config", "--global", "author.name", "<Author>") },
		"xdg is weaker":   func(c clone) { c.put("../.config/git/config", other+"[committer]\nname = C\n") },
		"aliases":         func(c clone) { c.git("config", "alias.x", "!f() { echo \"a;b\" \\\\ #\n}; f") },
		"include":         including("include"),
		"gitdir":          including(`includeIf "gitdir:~/it's a repo/"`),
		"relative gitdir": including(`includeIf "gitdir/i:IT*/.git"`),
		"other gitdir":    including(`includeIf "gitdir:~/work/"`),
		"onbranch":        including(`includeIf "onbranch:ma*"`),
		"other branch":    including(`includeIf "onbranch:main/"`),
		"hasconfig":       including(`includeIf "hasconfig:remote.*.url:https://example.com/**"`),
		"variables": setting(
			"GIT_AUTHOR_NAME",
			"A",
			"GIT_COMMITTER_EMAIL",
			"c@example.com",
			"EMAIL",
			"weak@example.com",
		),
		"config variables": setting(
			"GIT_CONFIG_COUNT",
			"1",
			"GIT_CONFIG_KEY_0",
			"user.name",
			"GIT_CONFIG_VALUE_0",
			"Counted",
		),
		"git -c": setting("GIT_CONFIG_PARAMETERS", `'user.name'='O'\''C a=b' 'user.email=old@example.com'`),
		"dates": setting(
			"GIT_AUTHOR_DATE",
			"Thu, 07 Apr 2005 22:13:13 +0200",
			"GIT_COMMITTER_DATE",
			"2005-04-07 22:13:13 -0330",
		),
		"worktree": func(c clone) {
			c.git("config", "extensions.worktreeConfig", "true")
			c.put(".git/config.worktree", other)
		},
		"system": func(c clone) {
			c.put("../system", "[author]\nname = System\n")
			setting("GIT_CONFIG_NOSYSTEM", "0", "GIT_CONFIG_SYSTEM", c.path("../system"))(c)
		},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClone(t)
			setting("GIT_AUTHOR_DATE", "@1700000000 +0530", "GIT_COMMITTER_DATE", "2024-02-29T12:00:00Z")(c)
			prepare(c)
			result := c.commit("generated", "a", Options{Message: "m"})
			byGit := c.git("commit-tree", "-m", "m", "HEAD^{tree}")
			c.want(c.git("cat-file", "commit", byGit), "cat-file", "commit", result.Hash)
		})
	}
	t.Run("nobody", func(t *testing.T) {
		c := newClone(t)
		c.put("../.gitconfig", "")
		_, _, err := commitOne(c.path("generated"), versions["a"], Options{})
		if err == nil || !strings.Contains(err.Error(), "git config user.name") {
			t.Errorf("got %v", err)
		}
	})
}

func TestMessage(t *testing.T) {
	c := newClone(t)
	c.commit("generated", "a", Options{})
	c.want("Add pool web and nodes n1, n2, n3 in prod", "log", "-1", "--format=%s")
	c.commit("generated", "b", Options{})
	c.want("Remove node n1 in prod; update pool web and nodes n2, n3, n4 in prod\n\n"+
		"prod:\n- Update pool web\n- Add node n4\n- Update nodes n2, n3\n- Remove node n1\n"+
		"- Remove from machines that stay: file files/é a",
		"log", "-1", "--format=%B")

	files := fleet(1, 5000, "a").Files
	changes := outdir.Changes{Modified: []string{"ci/kind/kind.yaml", ".nodecfg-files"}}
	got := describe(changes, append(files, generated("ci/kind/kind.yaml", "")))
	if got != "Update node configuration in ci\n\nci:\n- Update file kind/" {
		t.Errorf("message:\n%s", got)
	}
	for _, file := range files {
		changes.Modified = append(changes.Modified, file.Path)
	}
	got = describe(changes, append(files, generated("ci/kind/kind.yaml", "")))
	if !strings.HasPrefix(got, "Update 1 pool and 5000 nodes in ci, prod\n") ||
		!strings.Contains(got, "4950") || len(got) > 1000 {
		t.Errorf("message:\n%s", got)
	}
}

// BenchmarkCommit commits a built folder of 15,000 files, with nodecfg and with git.
func BenchmarkCommit(b *testing.B) {
	out := fleet(1, 5000, "a")
	for _, tool := range []string{"nodecfg", "git"} {
		b.Run(tool, func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				c := newClone(b)
				_, _, err := outdir.Write(c.path("generated"), out, nil)
				must(b, err)
				runtime.GC()
				b.StartTimer()
				if tool == "git" {
					c.git("add", "generated")
					c.git("commit", "--quiet", "-m", "m")
				} else {
					_, _, err = commitOne(c.path("generated"), out, Options{})
					must(b, err)
				}
			}
		})
	}
}
