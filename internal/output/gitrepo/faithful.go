package gitrepo

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

// unfaithful is an error that says why a commit by nodecfg would differ from the one that git makes here.
type unfaithful string

func (u unfaithful) Error() string { return string(u) }

// harmlessExtensions are the repository extensions that do not change the files that nodecfg reads and writes.
var harmlessExtensions = []string{
	"noop", "noop-v1", "partialclone", "preciousobjects", "relativeworktrees", "worktreeconfig",
}

// checkFormat refuses a repository whose files go-git would misread: https://git-scm.com/docs/gitrepository-layout
func (r *repository) checkFormat() error {
	format, err := r.readFormat()
	if err != nil {
		return unfaithful("git's configuration is beyond nodecfg's reader: " + err.Error())
	}
	if version := format["core.repositoryformatversion"]; !slices.Contains([]string{"", "0", "1"}, version) {
		return unfaithful("the repository has format version " + version)
	}
	for _, key := range slices.Sorted(maps.Keys(format)) {
		extension, ok := strings.CutPrefix(key, "extensions.")
		switch value := format[key]; {
		case !ok, extension == "objectformat" && value == "sha1", extension == "refstorage" && value == "files":
		case extension == "objectformat", extension == "refstorage":
			return unfaithful("the repository uses " + value)
		case !slices.Contains(harmlessExtensions, extension):
			return unfaithful("the repository uses the extension " + extension)
		}
	}
	return nil
}

func (c *committer) checkFaithful() error {
	variables := []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY"}
	for _, variable := range variables {
		if os.Getenv(variable) != "" {
			return unfaithful(variable + " is set")
		}
	}
	encoding := strings.ToLower(cmp.Or(c.settings["i18n.commitencoding"], "utf8"))
	switch {
	case c.settings.isTrue("commit.gpgsign"):
		return unfaithful("commits must be signed (commit.gpgSign)")
	case c.settings.isTrue("core.sharedrepository") && c.settings["core.sharedrepository"] != "umask":
		return unfaithful("the repository is shared between users (core.sharedRepository)")
	case encoding != "utf8" && encoding != "utf-8":
		return unfaithful("commit messages must be in " + encoding)
	case !c.onHead:
		return nil // The rest concerns the work tree and the index.
	case c.isSparse():
		return unfaithful("the checkout is sparse")
	case c.operation() != "":
		return unfaithful(fmt.Sprintf("a `git %s` is in progress", c.operation()))
	case c.settings["core.worktree"] != "" && c.gitDir == c.commonDir &&
		source.RelativeTo(c.gitDir, c.settings["core.worktree"]) != c.top:
		return unfaithful("core.worktree names another folder")
	}
	if _, err := c.readIndex(); err != nil {
		return err
	}
	for _, f := range c.folders {
		if err := c.checkAttributes(f); err != nil {
			return err
		}
	}
	return nil
}

func (c *committer) isSparse() bool { return c.settings.isTrue("core.sparsecheckout") }

// operation names the git command that waits for --continue, if any.
func (r *repository) operation() string {
	for _, sign := range [][2]string{
		{"rebase-apply/applying", "am"}, {"rebase-apply", "rebase"}, {"rebase-merge", "rebase"},
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if exists(filepath.Join(r.gitDir, sign[0])) {
			return sign[1]
		}
	}
	return ""
}

// checkAttributes refuses files that git would pass through a filter, such as LFS or git-crypt, or re-encode.
// Line endings need no check: the output's own .gitattributes overrides core.autocrlf.
func (c *committer) checkAttributes(f *folder) error {
	rules := c.conversionRules(f.prefix)
	if len(rules) == 0 {
		return nil
	}
	for _, file := range f.Files {
		names, values := strings.Split(path.Join(f.prefix, file.Path), "/"), map[string]string{}
		for _, rule := range rules {
			if rule.Pattern.Match(names) {
				for _, attribute := range rule.Attributes {
					values[attribute.Name()] = attribute.Value()
				}
			}
		}
		if filter := "filter." + values["filter"]; c.settings[filter+".clean"]+c.settings[filter+".process"] != "" {
			return unfaithful(fmt.Sprintf("git passes %s through the filter %q", file.Path, values["filter"]))
		}
		if encoding := values["working-tree-encoding"]; encoding != "" && !strings.EqualFold(encoding, "UTF-8") {
			return unfaithful(fmt.Sprintf("git reads %s as %s", file.Path, encoding))
		}
	}
	return nil
}

// conversionRules returns the attribute lines that may convert content, from the lowest precedence to the highest.
func (c *committer) conversionRules(prefix string) []gitattributes.MatchAttribute {
	var rules []gitattributes.MatchAttribute
	read := func(file string, domain []string) {
		for line := range strings.Lines(source.ReadLine(file)) {
			if strings.Contains(line, "filter") || strings.Contains(line, "working-tree-encoding") {
				rule, err := gitattributes.ParseAttributesLine(line, domain, true)
				if err == nil && rule.Pattern != nil {
					rules = append(rules, rule)
				}
			}
		}
	}
	read(expandHome(cmp.Or(c.settings["core.attributesfile"], userFile("attributes"))), nil)
	above := strings.Split(prefix, "/")
	for depth := range above {
		read(filepath.Join(c.top, filepath.Join(above[:depth]...), ".gitattributes"), above[:depth])
	}
	read(filepath.Join(c.commonDir, "info", "attributes"), nil)
	return rules
}

// hooks names the installed hooks that `git commit` runs.
func (c *committer) hooks() []string {
	dir := source.RelativeTo(c.top,
		expandHome(cmp.Or(c.settings["core.hookspath"], filepath.Join(c.commonDir, "hooks"))))
	names := []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"}
	return slices.DeleteFunc(names, func(hook string) bool {
		info, err := os.Stat(filepath.Join(dir, hook))
		return err != nil || info.Mode()&0o111 == 0 && runtime.GOOS != "windows"
	})
}
