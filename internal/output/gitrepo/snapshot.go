package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

// Snapshot is a source.FS that shows one work tree as it was at a commit. It reads all other paths from disk.
type Snapshot struct {
	// Commit is the commit's full hash.
	Commit string

	repo *repository
	tree *entry
	// submodules holds a *Snapshot by path, once it is needed.
	submodules sync.Map
}

// Revision opens the repository that holds path at a revision such as HEAD~1, origin/main, a tag or a short hash.
func Revision(path, revision string) (*Snapshot, error) {
	repo, _, err := open(path)
	if err != nil {
		return nil, err
	}
	if err := repo.checkFormat(); err != nil {
		return nil, fmt.Errorf("cannot read %q, because %w", revision, err)
	}
	commit, err := repo.commitAt(revision)
	if err != nil {
		repo.objects.close()
		return nil, err
	}
	return &Snapshot{Commit: commit.Hash.String(), repo: repo, tree: newTree(repo.objects, commit.TreeHash)}, nil
}

// Close closes git's packfiles.
func (s *Snapshot) Close() {
	s.repo.objects.close()
	for _, submodule := range s.submodules.Range {
		submodule.(*Snapshot).Close()
	}
}

// ReadFile implements source.FS.
func (s *Snapshot) ReadFile(name string) ([]byte, error) {
	return access(s, name, source.Disk{}.ReadFile, func(e *entry) ([]byte, error) {
		if e.IsDir() {
			return nil, syscall.EISDIR
		}
		return e.objects.blob(e.Hash)
	})
}

// ReadDir implements source.FS.
func (s *Snapshot) ReadDir(name string) ([]fs.DirEntry, error) {
	return access(s, name, source.Disk{}.ReadDir, func(e *entry) ([]fs.DirEntry, error) {
		if !e.IsDir() {
			return nil, syscall.ENOTDIR
		}
		children, err := e.List()
		entries := make([]fs.DirEntry, len(children))
		for i, child := range children {
			if e.children[child.Name()].isSubmodule() {
				folder := newTree(e.objects, plumbing.ZeroHash)
				folder.TreeEntry.Name, child = child.Name(), folder
			}
			entries[i] = fs.FileInfoToDirEntry(child)
		}
		return entries, err
	})
}

// Stat implements source.FS.
func (s *Snapshot) Stat(name string) (fs.FileInfo, error) {
	return access(s, name, source.Disk{}.Stat, func(e *entry) (fs.FileInfo, error) { return e, nil })
}

// IsSubmodule implements source.Versioned.
func (s *Snapshot) IsSubmodule(name string) bool {
	inside, ok := s.inside(name)
	found, _ := s.tree.find(inside)
	return ok && found != nil && found.isSubmodule()
}

// RealPath implements source.Linked.
func (s *Snapshot) RealPath(name string) (string, error) {
	found, resolved, err := s.locate(name)
	if err == nil && found == nil {
		return source.RealPath(resolved)
	}
	return resolved, err
}

func access[T any](
	s *Snapshot, name string, onDisk func(string) (T, error), inCommit func(*entry) (T, error),
) (result T, err error) {
	found, outside, err := s.locate(name)
	if err == nil && found == nil {
		return onDisk(outside)
	}
	if err == nil {
		result, err = inCommit(found)
	}
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		err = errors.New("this partial clone has not fetched it")
	}
	if err != nil {
		err = &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return result, err
}

// locate follows links and submodules to a path. The entry is nil if that lies outside the work tree.
func (s *Snapshot) locate(name string) (found *entry, resolved string, err error) {
	const maxLinks = 40
	current := s
	for range maxLinks {
		inside, ok := current.inside(name)
		if !ok && current != s {
			current = s // A link has led out of a submodule.
			continue
		}
		if !ok {
			return nil, name, nil
		}
		found, rest, err := current.tree.descend(inside)
		if err != nil {
			return nil, "", err
		}
		at := filepath.Join(current.repo.top, strings.TrimSuffix(inside, rest))
		switch {
		case found.isSubmodule():
			if current, err = s.submodule(at, found.Hash); err != nil {
				return nil, "", err
			}
			name = filepath.Join(at, rest)
		case found.Mode()&fs.ModeSymlink != 0:
			target, err := found.objects.blob(found.Hash)
			if err != nil {
				return nil, "", err
			}
			name = filepath.Join(source.RelativeTo(filepath.Dir(at), string(target)), rest)
		case rest != "":
			return nil, "", syscall.ENOENT
		default:
			return found, at, nil
		}
	}
	return nil, "", syscall.ELOOP
}

// inside returns name relative to the top of the work tree. It follows symbolic links on disk only until the path
// enters the work tree; from there on, the commit's links apply.
func (s *Snapshot) inside(name string) (string, bool) {
	name, err := filepath.Abs(name)
	if err != nil {
		return "", false
	}
	if inside, ok := source.Within(s.repo.top, name); ok || filepath.Dir(name) == name {
		return inside, ok
	}
	if parent, ok := s.inside(filepath.Dir(name)); ok {
		return path.Join(parent, filepath.Base(name)), true
	}
	resolved, err := filepath.EvalSymlinks(name)
	if err != nil {
		return "", false
	}
	return source.Within(s.repo.top, resolved)
}

func (s *Snapshot) submodule(top string, commit plumbing.Hash) (*Snapshot, error) {
	known, ok := s.submodules.Load(top)
	if !ok {
		if found, _ := Root(top); found != top {
			return nil, fmt.Errorf("the submodule %s is not checked out", top)
		}
		opened, err := Revision(top, commit.String())
		if err != nil {
			return nil, fmt.Errorf("in the submodule %s: %w", top, err)
		}
		if known, ok = s.submodules.LoadOrStore(top, opened); ok {
			opened.Close()
		}
	}
	return known.(*Snapshot), nil
}
