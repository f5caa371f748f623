package gitrepo

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/object"
)

// ErrUnknownRevision reports a revision that names no commit, such as HEAD before the first one.
var ErrUnknownRevision = errors.New("unknown revision")

// The part of https://git-scm.com/docs/gitrevisions that is understood: a name or hash, then steps to parents.
// go-git's ResolveRevision skips what it does not know, such as @{1}, and takes a branch "ab" for a hash.
var (
	revisionSyntax = regexp.MustCompile(`^([^~^]+)((?:[~^]\d{0,9}|\^\{(?:commit)?\})*)$`)
	revisionStep   = regexp.MustCompile(`\^\{\w*\}|[~^]\d*`)
	shortHash      = regexp.MustCompile(`^[0-9a-fA-F]{4,40}$`)
	pseudoRef      = regexp.MustCompile(`^[A-Z_]*HEAD$`)
)

func (r *repository) commitAt(revision string) (*object.Commit, error) {
	parts := revisionSyntax.FindStringSubmatch(revision)
	if parts == nil || !isRefName("refs/tags/"+parts[1]) && parts[1] != "@" {
		return nil, fmt.Errorf("%q is not a branch, tag or hash, with or without ~N or ^N: "+
			"pass what `git rev-parse` makes of it", revision)
	}
	commit, err := r.commitNamed(parts[1])
	for _, step := range revisionStep.FindAllString(parts[2], -1) {
		count, _ := strconv.Atoi(cmp.Or(step[1:], "1")) // 0 for ^{commit}
		steps, parent := count, 1
		if step[0] == '^' {
			steps, parent = min(count, 1), count
		}
		for ; steps > 0 && err == nil; steps-- {
			if parent > len(commit.ParentHashes) {
				err = plumbing.ErrObjectNotFound
				break
			}
			commit, err = r.objects.commit(commit.ParentHashes[parent-1])
		}
	}
	switch {
	case !errors.Is(err, plumbing.ErrObjectNotFound):
		return commit, err
	case exists(filepath.Join(r.commonDir, "shallow")):
		return nil, fmt.Errorf("%w %q: the clone is shallow, so fetch that commit first", ErrUnknownRevision, revision)
	}
	return nil, fmt.Errorf("%w %q", ErrUnknownRevision, revision)
}

func (r *repository) commitNamed(name string) (*object.Commit, error) {
	if plumbing.IsHash(name) {
		return r.objects.commit(plumbing.NewHash(name))
	}
	if name == "@" {
		name = headRef
	}
	for _, rule := range plumbing.RefRevParseRules {
		if full := fmt.Sprintf(rule, name); isRefName(full) || pseudoRef.MatchString(full) {
			found, err := r.resolve(full)
			if err != nil {
				return nil, err
			}
			if !found.hash.IsZero() {
				return r.objects.commit(found.hash)
			}
		}
	}
	if !shortHash.MatchString(name) {
		return nil, plumbing.ErrObjectNotFound
	}
	hashes, err := r.objects.withPrefix(strings.ToLower(name))
	if err != nil {
		return nil, err
	}
	var found *object.Commit
	for _, hash := range hashes {
		if commit, err := r.objects.commit(hash); err == nil {
			if found != nil {
				return nil, fmt.Errorf("several commits start with %q: give more of the hash", name)
			}
			found = commit
		}
	}
	if found == nil {
		return nil, plumbing.ErrObjectNotFound
	}
	return found, nil
}
