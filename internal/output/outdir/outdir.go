// Package outdir keeps an output folder equal to a build's files, and touches no file that it did not write.
//
// Anyone can edit the manifest, so being listed there is not enough to make a file nodecfg's own. It must also carry
// the notice of a generated file, or be recorded as a copy of a user's file: see owns.
package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// Output is what a build wants in the folder.
type Output struct {
	// Files hold final Data. The manifest and .gitattributes are added to them.
	Files []artifact.File
	// Only, if set, is the one cluster folder in scope. Other clusters keep their files and manifest lines.
	Only string
	// Specs maps each cluster folder in Files to the file of its spec; one build may have several. The clusters of all
	// other specs keep their files.
	Specs map[string]string
}

// Changes lists paths relative to the output folder, sorted, with forward slashes.
type Changes struct {
	Added, Modified, Removed []string

	edits []edit
}

// Count counts the changed files.
func (c Changes) Count() int { return len(c.Added) + len(c.Modified) + len(c.Removed) }

// Write brings dir up to date. With an error among the findings, it writes nothing.
// It waits for any other build of the same folder.
// progress may be nil; it is called from one goroutine at a time.
func Write(dir string, out Output, progress func(done, total int)) (Changes, diag.List, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return Changes{}, nil, fmt.Errorf("cannot create the output folder: %w", err)
	}
	unlock, err := lock(dir, true)
	if err != nil {
		return Changes{}, nil, fmt.Errorf("cannot lock %s: %w", dir, err)
	}
	defer unlock()
	root, err := os.OpenRoot(dir)
	if err != nil {
		return Changes{}, nil, fmt.Errorf("cannot open the output folder: %w", err)
	}
	defer root.Close()

	s, err := survey(diskFolder{root}, dir, out, false)
	if err != nil {
		return Changes{}, nil, err
	}
	if len(s.findings) > 0 {
		return Changes{}, s.findings, nil
	}
	changes := s.changes()
	if err := apply(root, s, changes, progress); err != nil {
		return Changes{}, nil, fmt.Errorf("cannot write to %s: %w", dir, err)
	}
	return changes, s.notes, nil
}

// Check reports what Write would change, also as stale-output findings. Line endings are not a change.
func Check(dir string, out Output) (Changes, diag.List, error) {
	var top Folder
	root, err := os.OpenRoot(dir)
	switch {
	case err == nil:
		defer root.Close()
		unlock, err := lock(dir, false)
		if err != nil {
			return Changes{}, nil, fmt.Errorf("cannot lock %s: %w", dir, err)
		}
		defer unlock()
		top = diskFolder{root}
	case !errors.Is(err, fs.ErrNotExist):
		return Changes{}, nil, fmt.Errorf("cannot open the output folder: %w", err)
	}
	s, err := survey(top, dir, out, true)
	if err != nil {
		return Changes{}, nil, err
	}
	changes := s.changes()
	if top == nil {
		missing := diag.Errorf(ruleStale, "the output folder %q does not exist", dir)
		return changes, diag.List{missing.InFile(s.display(ManifestName)).Helpf(helpStale)}, nil
	}
	return changes, slices.Concat(s.findings, changes.findings(), s.notes), nil
}

// Plan is the work that brings a Folder up to date.
type Plan struct {
	Changes
	// Files are all the files in scope, changed or not, with the manifest and .gitattributes.
	Files []artifact.File
	// Findings report the files that are in the way and are not nodecfg's. If a caller applies Changes anyway, it
	// overwrites such files, but never removes them.
	Findings diag.List
}

// Compare plans a build into a folder that is not on disk. top is nil if it does not exist; findings call it dir.
func Compare(top Folder, dir string, out Output) (Plan, error) {
	s, err := survey(top, dir, out, false)
	if err != nil {
		return Plan{}, err
	}
	plan := Plan{Changes: s.changes(), Findings: s.findings}
	s.top.walk(func(n *node) {
		if n.want != nil {
			plan.Files = append(plan.Files, *n.want)
		}
	})
	return plan, nil
}
