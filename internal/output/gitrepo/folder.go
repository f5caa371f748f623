package gitrepo

import (
	"fmt"
	"path"
	"slices"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/output/outdir"
)

// folder is one output folder of the commit.
type folder struct {
	outdir.Destination
	// prefix is Dir from the top of the work tree.
	prefix      string
	oldManifest plumbing.Hash
	plan        outdir.Plan
}

// plan compares a folder of the parent commit with its build.
func (c *committer) plan(tree *entry, f *folder) error {
	last, _, err := tree.descend(f.prefix)
	if err != nil {
		return err
	}
	if last.isSubmodule() || !last.IsDir() && !c.onHead {
		return fmt.Errorf("cannot commit %s: in %s, %q is not a folder", f.Dir, shortName(c.target.name), last.Name())
	}
	manifest, err := tree.find(path.Join(f.prefix, outdir.ManifestName))
	if err != nil {
		return err
	}
	if manifest != nil {
		f.oldManifest = manifest.Hash
	}
	f.plan, err = tree.plan(f.prefix, f.Dir, f.Output)
	return err
}

// edit applies the plan to the tree. It works out the list of changes itself, because git counts any change of the
// executable bit and the plan does not.
func (f *folder) edit(tree *entry, objects *pack) (outdir.Changes, error) {
	changes := outdir.Changes{Removed: f.plan.Removed}
	for _, name := range f.plan.Removed {
		tree.remove(path.Join(f.prefix, name))
	}
	for _, file := range f.plan.Files {
		name := path.Join(f.prefix, file.Path)
		old, err := tree.find(name)
		switch {
		case err != nil:
			return changes, err
		case old == nil:
			changes.Added = append(changes.Added, file.Path)
		case old.TreeEntry.Mode != modeOf(file) || old.Hash != hashOf(plumbing.BlobObject, file.Data):
			changes.Modified = append(changes.Modified, file.Path)
		default:
			continue
		}
		if err := tree.set(name, modeOf(file), objects.add(plumbing.BlobObject, file.Data)); err != nil {
			return changes, err
		}
	}
	slices.Sort(changes.Added)
	slices.Sort(changes.Modified)
	return changes, nil
}

func modeOf(file artifact.File) filemode.FileMode {
	if file.Executable {
		return filemode.Executable
	}
	return filemode.Regular
}
