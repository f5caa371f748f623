package gitrepo

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/output/outdir"
)

// ManualError says that only git itself can make the commit.
type ManualError struct {
	Reason string
	// Commands make the commit when run in order, in a POSIX shell, from the current folder.
	Commands []string
}

// Error gives the reason and the commands, ready to print.
func (e *ManualError) Error() string {
	return "cannot commit, because " + e.Reason + ". To commit with git, run:\n\n  " + strings.Join(e.Commands, "\n  ")
}

// handOver returns the git commands with which the user can make the commit. For a commit to the current branch, it
// builds the folders first.
func (c *committer) handOver(reason unfaithful) (diag.List, error) {
	if c.settings == nil {
		c.settings, _ = c.readConfig() // Only to refine the commands.
	}
	if !c.onHead && source.ReadLine(c.refFile(headRef)) != symbolicPrefix+branchPrefix+c.options.Branch {
		return nil, &ManualError{string(reason), c.branchCommands()}
	}
	if findings, err := c.write(); err != nil || findings.HasErrors() {
		return findings, err
	}
	var files []artifact.File
	var commands []string
	operation := c.operation()
	for _, f := range c.folders {
		files, commands = append(files, f.Files...), append(commands, c.addCommand(f.Dir))
		if operation != "" {
			commands = append(commands, gitIn(f.Dir, "add", "--update", "--", "."))
		}
	}
	subject, _, _ := strings.Cut(describe(c.result.Written, files), "\n")
	last := c.commitCommand(c.folders[0].Dir, subject)
	if operation != "" { // During a merge, rebase or the like, git refuses to commit only some paths.
		last = command("git", operation, "--continue")
	}
	return nil, &ManualError{string(reason), append(commands, last)}
}

func (c *committer) addCommand(dir string) string {
	add := []string{"add", "--force", "--pathspec-from-file=" + outdir.ManifestName}
	if c.isSparse() {
		add = append(add, "--sparse")
	}
	return gitIn(dir, add...)
}

// commitCommand commits all folders. It runs in the first one, which dir leads to.
func (c *committer) commitCommand(dir, subject string) string {
	commit := []string{"commit", "-m", cmp.Or(c.options.Message, subject), "--", "."}
	for _, f := range c.folders[1:] {
		commit = append(commit, ":(top,literal)"+f.prefix)
	}
	return gitIn(dir, commit...)
}

// branchCommands commit to another branch through a temporary work tree, so that the user's own is left alone.
func (c *committer) branchCommands() []string {
	workTree, branch := filepath.ToSlash(c.top)+"-nodecfg", c.options.Branch
	commands := []string{
		gitIn(c.top, "worktree", "add", "--detach", workTree),
		gitIn(workTree, "switch", branch) + " || " + gitIn(workTree, "switch", "--orphan", branch),
	}
	if c.isSparse() {
		commands = append(commands, gitIn(workTree, "sparse-checkout", "disable"))
	}
	for _, f := range c.folders {
		dir, specs := path.Join(workTree, f.prefix), slices.Compact(slices.Sorted(maps.Values(f.Specs)))
		if len(specs) == 0 {
			specs = []string{"."}
		}
		for _, spec := range specs {
			build := slices.Concat([]string{"nodecfg", "build", spec}, c.options.BuildArgs, []string{"-o", dir})
			commands = append(commands, command(build...))
		}
		commands = append(commands, c.addCommand(dir))
	}
	return append(commands, c.commitCommand(path.Join(workTree, c.folders[0].prefix), plainSubject),
		gitIn(c.top, "worktree", "remove", workTree))
}

func gitIn(dir string, args ...string) string {
	return command(append([]string{"git", "-C", filepath.ToSlash(dir)}, args...)...)
}

func command(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}

var plainWord = regexp.MustCompile(`^[\w@%+=:,./-]+$`)

func quote(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
