package fix

import (
	"cmp"
	"crypto/sha256"
	"path/filepath"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Inspect checks a request, as compiler.Inspect does.
type Inspect func(build.Request) ([]*build.Result, error)

// Outcome is what [All] made of some files.
type Outcome struct {
	// Files holds the new content of each file that changed, by clean path, in its own encoding and line ends.
	Files map[string][]byte
	// Fixed holds the findings that were mended. Their places are those of the round in which they were found.
	Fixed diag.List
}

// All applies the safe fixes of a request's findings, and checks again, until none is left. It writes nothing.
// If editable is not nil, only the files that it accepts are changed.
func All(request build.Request, inspect Inspect, editable func(path string) bool) (Outcome, error) {
	outcome := Outcome{Files: map[string][]byte{}}
	request.Files = source.Overlay{FS: request.Files, Files: outcome.Files}
	// No file returns to a content that it had, so two fixes that undo each other cannot go on for ever.
	type state struct {
		path string
		sum  [sha256.Size]byte
	}
	seen := map[state]bool{}
	for changed := true; changed; {
		results, err := inspect(request)
		if err = cmp.Or(request.Ctx().Err(), err); err != nil {
			return Outcome{}, err
		}
		found := build.Findings(results)
		Fill(found, request.Files)
		changed = false
		for _, batch := range compatible(found, editable) {
			path := filepath.Clean(batch[0].Fix.Edits[0].File)
			before, err := request.Files.ReadFile(path)
			if err != nil {
				return Outcome{}, err
			}
			after, err := Apply(before, editsOf(batch))
			if err != nil {
				return Outcome{}, err
			}
			seen[state{path, sha256.Sum256(before)}] = true
			if !seen[state{path, sha256.Sum256(after)}] {
				outcome.Files[path], changed = after, true
				outcome.Fixed.Add(batch...)
			}
		}
	}
	return outcome, nil
}

func editsOf(batch diag.List) (edits []diag.Edit) {
	for _, d := range batch {
		edits = append(edits, d.Fix.Edits...)
	}
	return edits
}

// compatible returns, for each file, findings whose safe fixes can be applied together. Of two that meet, the first
// is taken; the next round finds the other again if it still holds.
func compatible(found diag.List, editable func(path string) bool) (batches []diag.List) {
	found = slices.DeleteFunc(slices.Clone(found), func(d diag.Diagnostic) bool {
		return d.Fix == nil || !d.Fix.Safe || editable != nil && !editable(filepath.Clean(d.File))
	})
	slices.SortStableFunc(found, func(a, b diag.Diagnostic) int {
		startA, _ := reach(a.Fix)
		startB, _ := reach(b.Fix)
		return cmp.Or(cmp.Compare(filepath.Clean(a.File), filepath.Clean(b.File)), startA.compare(startB))
	})
	var free position
	for i, d := range found {
		if i == 0 || filepath.Clean(d.File) != filepath.Clean(found[i-1].File) {
			batches, free = append(batches, nil), position{}
		}
		if start, end := reach(d.Fix); free.compare(start) < 0 {
			batches[len(batches)-1].Add(d)
			free = end
		}
	}
	return batches
}

// reach returns the stretch of text that must stay as it is for a fix to be right.
func reach(fix *diag.Fix) (start, end position) {
	start, end = startOf(fix.Edits[0]), endOf(fix.Edits[0])
	for _, edit := range fix.Edits[1:] {
		if startOf(edit).compare(start) < 0 {
			start = startOf(edit)
		}
		if endOf(edit).compare(end) > 0 {
			end = endOf(edit)
		}
	}
	return start, end
}
