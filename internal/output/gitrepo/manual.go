package gitrepo

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
// builds the folder first.
func (c *committer) handOver(out outdir.Output, reason unfaithful) (diag.List, error) {
	if c.settings == nil {
		c.settings, _ = c.readConfig() // Only to refine the commands.
	}
	if !c.onHead && source.ReadLine(c.refFile(headRef)) != symbolicPrefix+branchPrefix+c.options.Branch {
		return nil, &ManualError{string(reason), c.branchCommands()}
	}
	if findings, err := c.write(out); err != nil || findings.HasErrors() {
		return findings, err
	}
	subject, _, _ := strings.Cut(describe(c.result.Written, out.Files), "\n")
	commands := c.commitCommands(c.dir, subject)
	if operation := c.operation(); operation != "" {
		// During a merge, rebase or the like, git refuses to commit only some paths.
		commands = []string{
			commands[0],
			gitIn(c.dir, "add", "--update", "--", "."),
			command("git", operation, "--continue"),
		}
	}
	return nil, &ManualError{string(reason), commands}
}

func (c *committer) commitCommands(dir, subject string) []string {
	add := []string{"add", "--force", "--pathspec-from-file=" + outdir.ManifestName}
	if c.isSparse() {
		add = append(add, "--sparse")
	}
	return []string{gitIn(dir, add...), gitIn(dir, "commit", "-m", cmp.Or(c.options.Message, subject), "--", ".")}
}

// branchCommands commit to another branch through a temporary work tree, so that the user's own is left alone.
func (c *committer) branchCommands() []string {
	workTree, branch := filepath.ToSlash(c.top)+"-nodecfg", c.options.Branch
	dir := path.Join(workTree, c.prefix)
	commands := []string{
		gitIn(c.top, "worktree", "add", "--detach", workTree),
		gitIn(workTree, "switch", branch) + " || " + gitIn(workTree, "switch", "--orphan", branch),
	}
	if c.isSparse() {
		commands = append(commands, gitIn(workTree, "sparse-checkout", "disable"))
	}
	build := slices.Concat([]string{"nodecfg", "build"}, c.options.BuildArgs, []string{"-o", dir})
	commands = append(commands, command(build...))
	commands = append(commands, c.commitCommands(dir, plainSubject)...)
	return append(commands, gitIn(c.top, "worktree", "remove", workTree))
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
