// Package gitrepo commits an output folder and reads old revisions, with no git binary.
//
// It uses go-git for git's file formats, and follows git's own protocol for locks, refs and configuration, which
// go-git's Repository does not.
package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// repository is one work tree of a git repository. All paths are absolute and free of symbolic links.
type repository struct {
	top string
	// gitDir holds what belongs to this work tree, such as HEAD; commonDir holds what all work trees share.
	gitDir, commonDir string
	objects           *objects
}

// Root returns the absolute path of the top of the work tree that holds path, which need not exist.
// It is spelt like path, so that filepath.Rel relates the two.
func Root(path string) (string, bool) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return "", false
	}
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for gitDirOf(dir) == "" {
		parent := filepath.Dir(dir)
		if parent == dir || slices.Contains(ceilings, parent) {
			return "", false
		}
		dir = parent
	}
	return dir, true
}

// gitDirOf returns the git directory of the work tree whose top is dir, or "".
func gitDirOf(dir string) string {
	gitDir := filepath.Join(dir, ".git")
	if linked, ok := strings.CutPrefix(readLine(gitDir), "gitdir: "); ok {
		gitDir = relativeTo(dir, linked)
	}
	if !exists(filepath.Join(gitDir, "HEAD")) {
		return ""
	}
	return gitDir
}

// open finds the repository that holds path. It also returns path relative to the work tree, with forward slashes.
func open(path string) (*repository, string, error) {
	resolved, err := realPath(path)
	if err != nil {
		return nil, "", err
	}
	top, ok := Root(resolved)
	if !ok {
		return nil, "", fmt.Errorf("%s is not in a git work tree", path)
	}
	r := &repository{top: top}
	if r.gitDir, err = realPath(gitDirOf(top)); err != nil {
		return nil, "", err
	}
	r.commonDir = relativeTo(r.gitDir, readLine(filepath.Join(r.gitDir, "commondir")))
	r.objects = &objects{dir: filepath.Join(r.commonDir, "objects")}
	inside, _ := within(top, resolved)
	return r, inside, nil
}

// realPath resolves the symbolic links in as much of path as exists.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		resolved, err = realPath(filepath.Dir(path))
		resolved = filepath.Join(resolved, filepath.Base(path))
	}
	return resolved, err
}

// within returns path relative to top, with forward slashes. For top itself it returns "".
func within(top, path string) (string, bool) {
	inside, err := filepath.Rel(top, path)
	if err != nil || !filepath.IsLocal(inside) {
		return "", false
	}
	if inside == "." {
		return "", true
	}
	return filepath.ToSlash(inside), true
}

func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// readLine returns the content of a one-line file, or "" if there is none.
func readLine(file string) string {
	data, _ := os.ReadFile(file)
	return strings.TrimSpace(string(data))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
