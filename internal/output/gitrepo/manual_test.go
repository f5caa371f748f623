package gitrepo

import (
	"errors"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/output/outdir"
)

// byHand checks that Commit leaves the git directory alone, and then runs the commands that it gives.
func (c clone) byHand(version string, options Options, reason string) {
	c.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		c.Skip("no shell")
	}
	before := c.contents(".git")
	_, _, err := commitOne(c.path("generated"), versions[version], options)
	manual, ok := errors.AsType[*ManualError](err)
	if !ok || !strings.Contains(manual.Reason, reason) {
		c.Fatalf("got %v, want a ManualError for %q", err, reason)
	}
	if c.contents(".git") != before {
		c.Error("the git directory changed")
	}
	self, err := os.Executable()
	must(c, err)
	shell := exec.Command("sh", "-ec", `nodecfg() { "$0" "$@"; }`+"\n"+strings.Join(manual.Commands, "\n"), self)
	shell.Dir, shell.Env = c.top, childEnvironment(version)
	if said, err := shell.CombinedOutput(); err != nil {
		c.Fatalf("%v\n%v: %s", manual, err, said)
	}
}

// withOutput commits version a with git.
func (c clone) withOutput() clone {
	_, _, err := outdir.Write(c.path("generated"), versions["a"], nil)
	must(c, err)
	return c.seeded()
}

// requireSigning turns signing on, with a stand-in for gpg.
func (c clone) requireSigning() {
	c.put("../gpg", "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho signature\n")
	must(c, os.Chmod(c.path("../gpg"), 0o755))
	c.git("config", "gpg.program", c.path("../gpg"))
	c.put(".git/config", source.ReadLine(c.path(".git/config"))+"\n[commit]\ngpgSign\n")
}

func TestHandsOverToGit(t *testing.T) {
	type handOver struct {
		reason   string
		initArgs []string
		prepare  func(clone)
	}
	running := func(reason string, commands ...string) handOver {
		return handOver{reason: reason, prepare: func(c clone) {
			for _, command := range commands {
				c.git(strings.Fields(command)...)
			}
		}}
	}
	for name, h := range map[string]handOver{
		"signing":          {reason: "signed", prepare: clone.requireSigning},
		"sha256":           {"sha256", []string{"--object-format=sha256"}, func(clone) {}},
		"reftable":         {"reftable", []string{"--ref-format=reftable"}, func(clone) {}},
		"sparse":           running("sparse", "sparse-checkout set generated"),
		"outside the cone": running("sparse", "sparse-checkout set docs generated/prod"),
		"sparse index":     running("sparse", "sparse-checkout set --sparse-index generated"),
		"split index":      running("split", "update-index --split-index"),
		"assume-unchanged": running("assume-unchanged", "update-index --assume-unchanged nodecfg.yaml"),
		"shared":           running("shared", "config core.sharedRepository group"),
		"merge": running("`git merge`",
			"switch -c side", "commit --allow-empty -m side", "switch main", "merge --no-ff --no-commit side"),
		"filter": {reason: `filter "crypt"`, prepare: func(c clone) {
			c.put(".git/info/attributes", "*.yaml filter=crypt\n")
			c.git("config", "filter.crypt.clean", "cat")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			c := newClone(t, h.initArgs...).withOutput()
			h.prepare(c)
			c.put("generated/mine.txt", "")
			c.byHand("b", Options{}, h.reason)
			c.wantOutput("HEAD:generated", "b")
			c.want("?? generated/mine.txt", "status", "--porcelain")
		})
	}
}

func TestHandsOverABranch(t *testing.T) {
	c := newClone(t).seeded()
	c.requireSigning()
	for _, version := range []string{"a", "b"} {
		c.byHand(version, Options{Branch: "rendered", Message: "it's $HOME"}, "signed")
		c.wantOutput("rendered:generated", version)
	}
	c.want("it's $HOME\nit's $HOME", "log", "--format=%s", "rendered")
	c.want("", "status", "--porcelain")
	if exists(c.top + "-nodecfg") {
		t.Error("the second work tree is left")
	}
}

func TestNoNeedToHandOver(t *testing.T) {
	c := newClone(t).seeded()
	c.git("config", "--global", "commit.gpgSign", "true")
	c.git("config", "commit.gpgSign", "no")
	c.git("config", "filter.lfs.clean", "false")
	c.put(".gitattributes", "*.tgz filter=lfs\n*.sh filter=lfs\ngenerated/**/*.sh -filter\n")
	c.commit("generated", "a", Options{})
	c.git("sparse-checkout", "set", "docs")
	c.commit("generated", "b", Options{Branch: "rendered"})
	c.wantOutput("rendered:generated", "b")
}
