package gitrepo

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// MergeBase returns the hash of the commit at which two revisions parted, as `git merge-base` does.
func MergeBase(path, left, right string) (string, error) {
	repo, _, err := open(path)
	if err != nil {
		return "", err
	}
	defer repo.objects.close()
	if err := repo.checkFormat(); err != nil {
		return "", fmt.Errorf("cannot read %q, because %w", left, err)
	}
	w := walk{objects: repo.objects, marks: map[plumbing.Hash]mark{}, open: map[plumbing.Hash]*object.Commit{}}
	for i, revision := range []string{left, right} {
		tip, err := repo.commitAt(revision)
		if err != nil {
			return "", err
		}
		w.marks[tip.Hash] |= fromLeft << i
		w.open[tip.Hash] = tip
	}
	base, err := w.mergeBase()
	switch {
	case err != nil:
		return "", err
	case base != nil:
		return base.Hash.String(), nil
	case exists(filepath.Join(repo.commonDir, "shallow")):
		return "", fmt.Errorf("%s and %s share no commit in this shallow clone: fetch more of their history",
			left, right)
	}
	return "", fmt.Errorf("%s and %s share no commit", left, right)
}

// mark says how a commit was reached.
type mark uint8

const (
	fromLeft mark = 1 << iota
	fromRight
	// belowBase marks the ancestors of a commit that both sides reach.
	belowBase
)

// walk goes down both histories, newest commit first, and stops where they have met. go-git's own MergeBase reads the
// whole history, and so fails in the shallow clones that CI makes.
type walk struct {
	objects *objects
	marks   map[plumbing.Hash]mark
	// open holds the commits whose marks have yet to reach their parents.
	open map[plumbing.Hash]*object.Commit
}

func (w *walk) mergeBase() (*object.Commit, error) {
	var bases []*object.Commit
	superseded := func(c *object.Commit) bool { return w.marks[c.Hash]&belowBase != 0 }
	byAge := func(a, b *object.Commit) int { return a.Committer.When.Compare(b.Committer.When) }
	for len(w.open) > 0 {
		open := slices.Collect(maps.Values(w.open))
		// With several bases the walk goes on, as commit dates do not prove that one is not below another.
		if len(bases) < 2 && !slices.ContainsFunc(open, func(c *object.Commit) bool { return !superseded(c) }) {
			break
		}
		commit := slices.MaxFunc(open, byAge)
		delete(w.open, commit.Hash)
		reached := w.marks[commit.Hash]
		if reached == fromLeft|fromRight {
			bases, reached = append(bases, commit), reached|belowBase
		}
		if err := w.markParents(commit, reached); err != nil {
			return nil, err
		}
		bases = slices.DeleteFunc(bases, superseded)
	}
	if len(bases) == 0 {
		return nil, nil
	}
	return slices.MaxFunc(bases, byAge), nil
}

func (w *walk) markParents(commit *object.Commit, reached mark) error {
	for _, hash := range commit.ParentHashes {
		if w.marks[hash]&reached == reached {
			continue
		}
		parent, err := w.objects.commit(hash)
		if errors.Is(err, plumbing.ErrObjectNotFound) {
			continue // the edge of a shallow clone
		} else if err != nil {
			return err
		}
		w.marks[hash] |= reached
		w.open[hash] = parent
	}
	return nil
}
