package named

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// place is where a file lies, once its links are resolved.
type place uint8

const (
	inside place = iota
	outside
	inGit
)

const ruleOutside = "file-outside-repository"

func workTreeOf(spec string) (source.WorkTree, bool) {
	folder, err := source.RealPath(filepath.Dir(spec))
	if err != nil {
		return source.WorkTree{}, false
	}
	return source.FindWorkTree(folder)
}

// RealPath returns one name for a file, whatever links and folders lead to it.
func (r *Reader) RealPath(location string) string {
	if resolved, err := r.resolve(location); err == nil {
		return resolved
	}
	return location
}

func (r *Reader) resolve(location string) (string, error) {
	if linked, ok := r.files.(source.Linked); ok {
		return linked.RealPath(location)
	}
	return source.RealPath(location)
}

// placeOf takes every file to be inside if the spec is in no repository, as in an unpacked archive.
func (r *Reader) placeOf(location string) place {
	resolved, err := r.resolve(location)
	if err != nil {
		return outside
	}
	workTree, inRepository := r.workTree()
	below, isInside := source.Within(workTree.Top, resolved)
	if !isInside {
		below = filepath.ToSlash(resolved)
	}
	// Git's folder can have any name, and a work tree can lie inside it.
	_, inCommonDir := source.Within(workTree.CommonDir, resolved)
	_, gitHoldsTop := source.Within(workTree.CommonDir, workTree.Top)
	switch {
	case slices.ContainsFunc(strings.Split(below, "/"), isGitName),
		inRepository && inCommonDir && (!gitHoldsTop || !isInside):
		return inGit
	case inRepository && !isInside:
		return outside
	}
	return inside
}

// isGitName ignores case, as macOS and Windows do.
func isGitName(name string) bool { return strings.EqualFold(name, ".git") }

func inGitFinding(entry *tree.Node) diag.Diagnostic {
	return diag.Errorf("file-in-git-folder", "`%s` leads into git's own folder, which can hold credentials",
		entry.Text).
		At(entry).Helpf("name a file of the work tree")
}

func outsideFinding(entry *tree.Node) diag.Diagnostic {
	return diag.Warningf(ruleOutside,
		"`%s` leads outside the repository, so no review sees what it holds, and it may differ on another machine",
		entry.Text).At(entry).Helpf("copy it into the repository")
}

func unreadable(entry *tree.Node, err error) diag.Diagnostic {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return diag.Errorf("file-unreadable", "cannot read `%s`: %v", entry.Text, err).At(entry).
		Helpf("name a file, relative to the one that this line stands in")
}

// siblings lists the files beside the one that an entry names, spelt as the entry would spell them.
func (r *Reader) siblings(entry *tree.Node) (names []string) {
	folder := filepath.Dir(Location(entry))
	if info, err := r.files.Stat(folder); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := r.files.ReadDir(folder)
	for _, sibling := range entries {
		names = append(names, entry.Text[:strings.LastIndexAny(entry.Text, `/\`)+1]+sibling.Name())
	}
	return names
}
