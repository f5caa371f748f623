package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// Destination is an output folder, and what a build wants in it.
type Destination struct {
	Dir string
	Output
}

// With returns the changes of two folders together. Each path stays relative to its own folder.
func (c Changes) With(other Changes) Changes {
	return Changes{
		append(c.Added, other.Added...), append(c.Modified, other.Modified...), append(c.Removed, other.Removed...),
		append(c.edits, other.edits...),
	}
}

// outcome is what became of one folder.
type outcome struct {
	changes Changes
	found   diag.List
}

func sum(outcomes []outcome) (changes Changes, found diag.List) {
	for _, one := range outcomes {
		changes = changes.With(one.changes)
		found.Add(one.found...)
	}
	return changes, found
}

// CheckAll is [Check] for several folders.
func CheckAll(destinations []Destination) (Changes, diag.List, error) {
	outcomes := make([]outcome, len(destinations))
	err := each(len(destinations), func(i int) (err error) {
		outcomes[i].changes, outcomes[i].found, err = Check(destinations[i].Dir, destinations[i].Output)
		return err
	})
	changes, found := sum(outcomes)
	return changes, found, err
}

// WriteAll is [Write] for several folders. With an error among the findings of any, it writes to none.
func WriteAll(destinations []Destination, progress func(done, total int)) (Changes, diag.List, error) {
	if len(destinations) == 1 {
		return Write(destinations[0].Dir, destinations[0].Output, progress)
	}
	outcomes := make([]outcome, len(destinations))
	err := each(len(destinations), func(i int) (err error) {
		outcomes[i], err = rehearse(destinations[i])
		return err
	})
	planned, found := sum(outcomes)
	if err != nil || found.HasErrors() {
		return Changes{}, found, err
	}
	var mutex sync.Mutex
	written := 0
	err = each(len(destinations), func(i int) (err error) {
		d, one := destinations[i], &outcomes[i]
		if _, err := os.Lstat(filepath.Join(d.Dir, stagingName)); err != nil && one.changes.Count() == 0 {
			return nil //nolint:nilerr // the folder is up to date, and no killed build has left anything in it
		}
		one.changes, one.found, err = Write(d.Dir, d.Output, nil)
		mutex.Lock()
		defer mutex.Unlock()
		if written += one.changes.Count(); progress != nil {
			progress(written, planned.Count())
		}
		return err
	})
	changes, found := sum(outcomes)
	return changes, found, err
}

// rehearse finds out what Write would do, and changes nothing.
func rehearse(d Destination) (outcome, error) {
	root, err := os.OpenRoot(d.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		var changes Changes
		for _, file := range d.Files {
			changes.Added = append(changes.Added, file.Path)
		}
		changes.Added = append(changes.Added, ManifestName, attributesName)
		return outcome{changes: changes}, nil
	} else if err != nil {
		return outcome{}, fmt.Errorf("cannot open the output folder: %w", err)
	}
	defer root.Close()
	unlock, err := lock(d.Dir, false)
	if err != nil {
		return outcome{}, fmt.Errorf("cannot lock %s: %w", d.Dir, err)
	}
	defer unlock()
	s, err := survey(diskFolder{root}, d.Dir, d.Output, false)
	if err != nil {
		return outcome{}, err
	}
	return outcome{s.changes(), slices.Concat(s.findings, s.notes)}, nil
}
