package gitrepo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"github.com/go-git/gcfg"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

// config is git's configuration from all scopes: https://git-scm.com/docs/git-config#FILES
// A key is section.name or section.subsection.name, with section and name in lower case.
type config map[string]string

func (c config) isTrue(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(c[key]))
}

// configReader reads files in git's order, so that the last value wins. It uses only go-git's parser, because
// go-git's loader ignores includeIf and the settings that `git -c` and GIT_CONFIG_COUNT pass down. Either can change
// the author or turn on signing.
type configReader struct {
	repo   *repository
	values config
	// urls are the remotes' addresses, for includeIf "hasconfig:remote.*.url:…".
	urls []string
}

func (r *repository) readConfig() (config, error) {
	// Read everything twice: a global file may include another depending on a remote's URL, which is only known once
	// the repository's own file has been read.
	reader := configReader{repo: r}
	for range 2 {
		reader.values = config{}
		if err := reader.readScopes(); err != nil {
			return nil, err
		}
	}
	return reader.values, nil
}

// readFormat reads only the repository's own config file, since git takes the repository's format from no other.
func (r *repository) readFormat() (config, error) {
	reader := configReader{repo: r, values: config{}}
	return reader.values, reader.readFile(filepath.Join(r.commonDir, "config"), 0)
}

func (c *configReader) readScopes() error {
	local := filepath.Join(c.repo.commonDir, "config")
	for _, file := range slices.Concat(systemConfigFiles(), globalConfigFiles(), []string{local}) {
		if err := c.readFile(file, 0); err != nil {
			return err
		}
	}
	if c.values.isTrue("extensions.worktreeconfig") {
		if err := c.readFile(filepath.Join(c.repo.gitDir, "config.worktree"), 0); err != nil {
			return err
		}
	}
	for _, pair := range environmentConfig() {
		if err := c.set(pair[0], pair[1], "", 0); err != nil {
			return err
		}
	}
	return nil
}

func systemConfigFiles() []string {
	switch file, named := os.LookupEnv("GIT_CONFIG_SYSTEM"); {
	case config{"skip": os.Getenv("GIT_CONFIG_NOSYSTEM")}.isTrue("skip"):
		return nil
	case named:
		return []string{file}
	case runtime.GOOS == "windows":
		return []string{filepath.Join(os.Getenv("ProgramFiles"), "Git", "etc", "gitconfig")}
	case runtime.GOOS == "darwin":
		return []string{"/etc/gitconfig", "/usr/local/etc/gitconfig", "/opt/homebrew/etc/gitconfig"}
	}
	return []string{"/etc/gitconfig"}
}

func globalConfigFiles() []string {
	if file, named := os.LookupEnv("GIT_CONFIG_GLOBAL"); named {
		return []string{file}
	}
	return []string{userFile("config"), expandHome("~/.gitconfig")}
}

func userFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expandHome("~/.config")), "git", name)
}

func expandHome(file string) string {
	if rest, ok := strings.CutPrefix(file, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.ToSlash(cmp.Or(os.Getenv("HOME"), home)) + "/" + rest
	}
	return file
}

// configParameter matches what `git -c` hands down: 'key'='value', 'key'= or 'key=value', quoted as for a shell.
var configParameter = regexp.MustCompile(`(?:'[^']*'|\\.|=)+`)

func environmentConfig() [][2]string {
	var pairs [][2]string
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	for i := range count {
		key := os.Getenv(fmt.Sprint("GIT_CONFIG_KEY_", i))
		value := os.Getenv(fmt.Sprint("GIT_CONFIG_VALUE_", i))
		pairs = append(pairs, [2]string{key, value})
	}
	unquote := strings.NewReplacer(`'\''`, "'", `'\!'`, "!", "'", "")
	for _, word := range configParameter.FindAllString(os.Getenv("GIT_CONFIG_PARAMETERS"), -1) {
		key, value, ok := strings.Cut(unquote.Replace(word), "=")
		if !ok || strings.HasSuffix(word, "=") {
			value = "true"
		}
		pairs = append(pairs, [2]string{key, value})
	}
	return pairs
}

func (c *configReader) readFile(file string, depth int) error {
	const maxIncludeDepth = 10 // the same limit as git's
	data, err := os.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) ||
		depth == 0 && errors.Is(err, fs.ErrPermission):
		return nil
	case err != nil:
		return err
	case depth > maxIncludeDepth:
		return fmt.Errorf("%s includes itself", file)
	}
	text := bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff")))
	err = gcfg.ReadWithCallback(text, func(section, subsection, name, value string, bare bool) error {
		if name == "" {
			return nil
		}
		if bare {
			value = "true"
		}
		if subsection != "" {
			section += "." + subsection
		}
		return c.set(section+"."+name, value, file, depth)
	})
	if err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

func (c *configReader) set(key, value, file string, depth int) error {
	first, last := strings.IndexByte(key, '.'), strings.LastIndexByte(key, '.')
	if first < 0 {
		return fmt.Errorf("%q is not a git setting", key)
	}
	section, middle, name := strings.ToLower(key[:first]), key[first:last], strings.ToLower(key[last:])
	c.values[section+middle+name] = value
	switch {
	case section == "remote" && name == ".url":
		c.urls = append(c.urls, value)
	case name != ".path":
	case section == "include" && middle == "", section == "includeif" && c.holds(strings.TrimPrefix(middle, "."), file):
		return c.readFile(source.RelativeTo(filepath.Dir(file), expandHome(value)), depth+1)
	}
	return nil
}

// holds evaluates an includeIf condition: https://git-scm.com/docs/git-config#_conditional_includes
func (c *configReader) holds(condition, file string) bool {
	kind, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") && kind != "hasconfig" {
		pattern += "**"
	}
	switch kind {
	case "gitdir", "gitdir/i":
		return slices.ContainsFunc(gitDirPatterns(pattern, file), func(pattern string) bool {
			gitDir := filepath.ToSlash(c.repo.gitDir)
			return matches(pattern, gitDir) ||
				kind == "gitdir/i" && matches(strings.ToLower(pattern), strings.ToLower(gitDir))
		})
	case "onbranch":
		branch, ok := strings.CutPrefix(source.ReadLine(filepath.Join(c.repo.gitDir, headRef)),
			symbolicPrefix+branchPrefix)
		return ok && matches(pattern, branch)
	case "hasconfig":
		pattern, ok := strings.CutPrefix(pattern, "remote.*.url:")
		return ok && slices.ContainsFunc(c.urls, func(url string) bool { return matches(pattern, url) })
	}
	return false
}

// gitDirPatterns anchors a pattern, and adds the form without symbolic links, since git accepts either.
func gitDirPatterns(pattern, file string) []string {
	pattern = expandHome(pattern)
	if rest, ok := strings.CutPrefix(pattern, "./"); ok {
		pattern = filepath.ToSlash(filepath.Dir(file)) + "/" + rest
	}
	if !filepath.IsAbs(pattern) {
		return []string{"**/" + pattern}
	}
	resolved, _ := source.RealPath(pattern)
	return []string{pattern, filepath.ToSlash(resolved)}
}

// matches is path.Match with git's **, which stands for any number of folders.
func matches(pattern, name string) bool {
	first, restOfPattern, patternGoesOn := strings.Cut(pattern, "/")
	head, restOfName, nameGoesOn := strings.Cut(name, "/")
	if first == "**" {
		return !patternGoesOn || matches(restOfPattern, name) || nameGoesOn && matches(pattern, restOfName)
	}
	ok, _ := path.Match(first, head)
	return ok && patternGoesOn == nameGoesOn && (!nameGoesOn || matches(restOfPattern, restOfName))
}
