package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/go-git/go-git/v5/plumbing"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

const (
	headRef        = "HEAD"
	branchPrefix   = "refs/heads/"
	symbolicPrefix = "ref: "
)

// ref is a ref that is not symbolic. The hash is zero if it does not exist, as on a branch with no commit.
type ref struct {
	name string
	hash plumbing.Hash
}

// dirOf returns the folder that holds a ref and its log.
func (r *repository) dirOf(name string) string {
	if strings.HasPrefix(name, "refs/") {
		return r.commonDir
	}
	return r.gitDir
}

func (r *repository) refFile(name string) string { return filepath.Join(r.dirOf(name), name) }

// resolve follows symbolic refs. It reads the files itself because go-git falls back to packed-refs when a ref's file
// cannot be read. A damaged ref must be an error: taken for a missing one, it would start a new history.
func (r *repository) resolve(name string) (ref, error) {
	const maxSymbolicDepth = 5 // the same limit as git's
	for range maxSymbolicDepth {
		data, err := os.ReadFile(r.refFile(name))
		if err != nil {
			info, _ := os.Stat(r.refFile(name))
			isFolder := info != nil && info.IsDir()
			if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || isFolder {
				packed, err := r.packedRefs()
				return ref{name, packed[name]}, err
			}
			return ref{}, err
		}
		// FETCH_HEAD has more text after the hash.
		words := append(strings.Fields(string(data)), "", "")
		if plumbing.IsHash(words[0]) {
			return ref{name, plumbing.NewHash(words[0])}, nil
		}
		if words[0]+" " != symbolicPrefix || !isRefName(words[1]) {
			break
		}
		name = words[1]
	}
	return ref{}, fmt.Errorf("git's ref %s is damaged", name)
}

func isRefName(name string) bool {
	return strings.HasPrefix(name, "refs/") && plumbing.ReferenceName(name).Validate() == nil
}

func (r *repository) packedRefs() (map[string]plumbing.Hash, error) {
	data, err := os.ReadFile(filepath.Join(r.commonDir, "packed-refs"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	refs := map[string]plumbing.Hash{}
	for line := range strings.Lines(string(data)) {
		if hash, name, _ := strings.Cut(strings.TrimSpace(line), " "); plumbing.IsHash(hash) {
			refs[name] = plumbing.NewHash(hash)
		}
	}
	return refs, err
}

// remoteBranch returns where a branch stands on the remote that has it, as `git switch` would guess, or zero.
func (r *repository) remoteBranch(settings config, branch string) (plumbing.Hash, error) {
	found := map[string]plumbing.Hash{}
	for key := range settings {
		remote, isRemote := strings.CutPrefix(key, "remote.")
		if remote, isURL := strings.CutSuffix(remote, ".url"); isRemote && isURL {
			tracking, err := r.resolve("refs/remotes/" + remote + "/" + branch)
			if err != nil {
				return plumbing.ZeroHash, err
			}
			if !tracking.hash.IsZero() {
				found[remote] = tracking.hash
			}
		}
	}
	for _, preferred := range []string{settings["checkout.defaultremote"], "origin"} {
		if hash, ok := found[preferred]; ok {
			return hash, nil
		}
	}
	if len(found) > 1 {
		return plumbing.ZeroHash, fmt.Errorf(
			"several remotes have a branch %q: choose one with `git branch %s REMOTE/%[2]s`", branch, quote(branch))
	}
	for _, hash := range found {
		return hash, nil
	}
	return plumbing.ZeroHash, nil
}

// checkNewRef refuses a name such as a/b beside a, which git cannot store.
func (r *repository) checkNewRef(name string) error {
	names, err := r.packedRefs()
	if err != nil {
		return err
	}
	if names == nil {
		names = map[string]plumbing.Hash{}
	}
	_ = fs.WalkDir(os.DirFS(r.commonDir), "refs/heads", func(loose string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			names[loose] = plumbing.ZeroHash
		}
		return nil
	})
	for other := range names {
		if strings.HasPrefix(other, name+"/") || strings.HasPrefix(name, other+"/") {
			return fmt.Errorf("git cannot have a branch %q beside %q", shortName(name), shortName(other))
		}
	}
	return nil
}

func shortName(name string) string { return strings.TrimPrefix(name, branchPrefix) }

// checkNotInUse refuses a branch that a work tree has checked out, or is rebasing or bisecting: moving it would
// leave that work tree looking as if it had undone the commit.
func (r *repository) checkNotInUse(name string) error {
	workTrees := map[string]string{}
	if format, _ := r.readFormat(); !format.isTrue("core.bare") {
		workTrees[r.commonDir] = filepath.Dir(r.commonDir)
	}
	linked, _ := os.ReadDir(filepath.Join(r.commonDir, "worktrees"))
	for _, folder := range linked {
		gitDir := filepath.Join(r.commonDir, "worktrees", folder.Name())
		workTrees[gitDir] = filepath.Dir(source.RelativeTo(gitDir, source.ReadLine(filepath.Join(gitDir, "gitdir"))))
	}
	for gitDir, top := range workTrees {
		for _, file := range []string{headRef, "rebase-merge/head-name", "rebase-apply/head-name", "BISECT_START"} {
			branch := strings.TrimPrefix(source.ReadLine(filepath.Join(gitDir, file)), symbolicPrefix)
			if shortName(branch) == shortName(name) {
				return fmt.Errorf("the branch %q is in use in the work tree %s: "+
					"commit from there, or choose another branch",
					shortName(name), top)
			}
		}
	}
	return nil
}

// appendLogs adds a line to the reflog of every ref, or of none if a write fails. Unless create is set, it skips a ref
// that has no reflog.
func (r *repository) appendLogs(names []string, line string, create bool) error {
	if len(names) == 0 {
		return nil
	}
	file := filepath.Join(r.dirOf(names[0]), "logs", names[0])
	if !create && !exists(file) {
		return r.appendLogs(names[1:], line, create)
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return err
	}
	log, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer log.Close()
	before, err := log.Stat()
	if err != nil {
		return err
	}
	if _, err = log.WriteString(line); err == nil {
		err = r.appendLogs(names[1:], line, create)
	}
	if err != nil {
		_ = os.Truncate(file, before.Size())
	}
	return err
}
