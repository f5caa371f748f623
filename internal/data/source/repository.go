package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WorkTree is one work tree of a git repository.
type WorkTree struct {
	// Top is absolute. It is spelt like the path that it was found from, so that filepath.Rel relates the two.
	Top string
	// GitDir holds what belongs to this work tree, such as HEAD, and CommonDir what all work trees share.
	// Both are free of symbolic links.
	GitDir, CommonDir string
}

// FindWorkTree returns the work tree that holds a path, which need not exist.
func FindWorkTree(path string) (WorkTree, bool) {
	dir, err := filepath.Abs(path)
	if err != nil {
		return WorkTree{}, false
	}
	ceilings := filepath.SplitList(os.Getenv("GIT_CEILING_DIRECTORIES"))
	for {
		gitDir := filepath.Join(dir, ".git")
		if linked, ok := strings.CutPrefix(ReadLine(gitDir), "gitdir: "); ok {
			gitDir = RelativeTo(dir, linked)
		}
		if _, err := os.Lstat(filepath.Join(gitDir, "HEAD")); err == nil {
			gitDir, err = RealPath(gitDir)
			return WorkTree{dir, gitDir, RelativeTo(gitDir, ReadLine(filepath.Join(gitDir, "commondir")))}, err == nil
		}
		parent := filepath.Dir(dir)
		if parent == dir || slices.Contains(ceilings, parent) {
			return WorkTree{}, false
		}
		dir = parent
	}
}

// RealPath returns an absolute path, with the symbolic links resolved in as much of it as exists.
func RealPath(path string) (string, error) {
	// The working directory may itself be named through a link, and then ".." is not its lexical parent.
	if here, err := os.Getwd(); err == nil && strings.HasPrefix(path, "..") {
		if here, err = filepath.EvalSymlinks(here); err == nil {
			path = filepath.Join(here, path)
		}
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) && filepath.Dir(path) != path {
		resolved, err = RealPath(filepath.Dir(path))
		resolved = filepath.Join(resolved, filepath.Base(path))
	}
	return resolved, err
}

// Linked is an FS whose symbolic links are not those on the disk, such as a git revision.
type Linked interface {
	// RealPath is the package's RealPath, for this FS.
	RealPath(name string) (string, error)
}

// Versioned is an FS in which a submodule has no .git to tell it by, such as a git revision.
type Versioned interface {
	IsSubmodule(name string) bool
}

// Within returns path relative to top, with forward slashes. For top itself it returns "".
func Within(top, path string) (string, bool) {
	inside, err := filepath.Rel(top, path)
	if err != nil || !filepath.IsLocal(inside) {
		return "", false
	}
	if inside == "." {
		return "", true
	}
	return filepath.ToSlash(inside), true
}

// RelativeTo returns what a path means when it is read from dir.
func RelativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// ReadLine returns the content of a one-line file, or "" if there is none.
func ReadLine(file string) string {
	data, _ := os.ReadFile(file)
	return strings.TrimSpace(string(data))
}
