package fix

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"path/filepath"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Inspect checks a request, as compiler.Inspect does.
type Inspect func(build.Request) ([]*build.Result, error)

// Outcome is what [All] made of some files.
type Outcome struct {
	// Files holds the new content of each file that changed, by clean path, in its own encoding and line ends.
	Files map[string][]byte
	// Before holds the content that the fixes started from.
	Before map[string][]byte
	// Fixed holds the findings that were mended. Their places are those of the round in which they were found.
	Fixed diag.List
}

// All applies the safe fixes of a request's findings, and checks again, until none is left. It writes nothing.
// If editable is not nil, only the files that it accepts are changed.
//
// A line of a spec serves many machines, of clusters on different releases. So a fix that is meant to change nothing
// is kept only if each machine of each cluster, on its own release, then runs what it ran before.
func All(request build.Request, inspect Inspect, editable func(path string) bool) (Outcome, error) {
	f := fixer{request: request, inspect: inspect, seen: map[content]bool{}}
	f.Files, f.Before = map[string][]byte{}, map[string][]byte{}
	var err error
	f.results, err = f.check(request, f.Files)
	for changed := true; changed && err == nil; {
		found := build.Findings(f.results)
		Fill(found, source.Overlay{FS: request.Files, Files: f.Files})
		found = slices.DeleteFunc(found, func(d diag.Diagnostic) bool {
			return d.Fix == nil || !d.Fix.Safe || editable != nil && !editable(filepath.Clean(d.File))
		})
		changed, err = f.round(found)
	}
	if err != nil {
		return Outcome{}, err
	}
	return f.Outcome, nil
}

type fixer struct {
	Outcome
	request build.Request
	inspect Inspect
	// results are those of the files as they are now.
	results []*build.Result
	// seen keeps a file from returning to an earlier content, so two fixes that undo each other cannot go on for ever.
	seen map[content]bool
}

type content struct {
	path string
	sum  [sha256.Size]byte
}

func (f *fixer) check(request build.Request, files map[string][]byte) ([]*build.Result, error) {
	request.Files = source.Overlay{FS: request.Files, Files: files}
	results, err := f.inspect(request)
	return results, cmp.Or(request.Ctx().Err(), err)
}

// round applies the fixes of one kind. Names come first, then places, and last what only changes the form: a key
// that is misspelt or misplaced would be left behind when its file moves to another API version.
func (f *fixer) round(found diag.List) (changed bool, err error) {
	var replaced, moved, neutral diag.List
	for _, d := range found {
		switch {
		case d.Fix.Reach == diag.Lines{}:
			replaced.Add(d)
		case !d.Fix.Neutral:
			moved.Add(d)
		default:
			neutral.Add(d)
		}
	}
	for _, kind := range []diag.List{replaced, moved} {
		if changed, err := f.try(kind, nil); changed || err != nil {
			return changed, err
		}
	}
	results := f.results
	if len(neutral) == 0 || !slices.ContainsFunc(results, func(r *build.Result) bool { return len(r.Clusters) > 0 }) {
		return f.try(neutral, nil)
	}
	asWritten := f.request
	asWritten.Kubernetes, asWritten.Environment = kube.Version{}, ""
	isOther := f.request.Kubernetes.Known() || f.request.Environment != ""
	if isOther {
		if results, err = f.check(asWritten, f.Files); err != nil {
			return false, err
		}
	}
	before := whatRuns(results)
	return f.try(neutral, func(files map[string][]byte, results []*build.Result) (same bool, err error) {
		if isOther {
			results, err = f.check(asWritten, files)
		}
		return whatRuns(results).sameAs(before), err
	})
}

// condition judges the files that some fixes give, and their results.
type condition func(files map[string][]byte, results []*build.Result) (bool, error)

// try applies those of the fixes that go together. If that makes a file unreadable, or fails the condition, it tries
// each half of them.
func (f *fixer) try(found diag.List, passes condition) (bool, error) {
	if len(found) == 0 {
		return false, nil
	}
	files, fixed, ok := maps.Clone(f.Files), diag.List{}, true
	for path, batch := range compatible(found) {
		before, err := source.Overlay{FS: f.request.Files, Files: f.Files}.ReadFile(path)
		if err != nil {
			return false, err
		}
		if f.Files[path] == nil {
			f.Before[path] = before
		}
		var edits []diag.Edit
		for _, d := range batch {
			edits = append(edits, d.Fix.Edits...)
		}
		files[path], err = Apply(before, edits)
		f.seen[content{path, sha256.Sum256(before)}] = true
		ok = ok && err == nil && !f.seen[content{path, sha256.Sum256(files[path])}]
		fixed.Add(batch...)
	}
	results, err := f.check(f.request, files)
	if ok = ok && err == nil && unreadable(results) <= unreadable(f.results); ok && passes != nil {
		ok, err = passes(files, results)
	}
	switch {
	case err != nil || !ok && len(found) == 1:
		return false, err
	case ok:
		f.Files, f.Fixed, f.results = files, append(f.Fixed, fixed.Merged()...), results
		return true, nil
	}
	if changed, err := f.try(found[:len(found)/2], passes); changed || err != nil {
		return changed, err
	}
	return f.try(found[len(found)/2:], passes)
}

// unreadable counts the signs that a text is not read as it was meant.
func unreadable(results []*build.Result) (count int) {
	for _, result := range results {
		count += len(result.Coverage.Skipped)
		for _, d := range result.Findings {
			if d.Rule == "syntax" || d.Rule == "duplicate-key" {
				count++
			}
		}
	}
	return count
}

// compatible returns, for each file, findings whose fixes can be applied together. Of two that meet, the first is
// taken; the next round finds the other again if it still holds.
func compatible(found diag.List) map[string]diag.List {
	found = slices.SortedStableFunc(slices.Values(found), func(a, b diag.Diagnostic) int {
		startA, _ := reach(a.Fix)
		startB, _ := reach(b.Fix)
		return startA.compare(startB)
	})
	batches, free := map[string]diag.List{}, map[string]position{}
	for _, d := range found {
		path := filepath.Clean(d.File)
		if start, end := reach(d.Fix); free[path].compare(start) < 0 {
			batches[path], free[path] = append(batches[path], d), end
		}
	}
	return batches
}

// reach returns the stretch of text that must stay as it is for a fix to be right.
func reach(fix *diag.Fix) (start, end position) {
	places := []position{}
	if fix.Reach != (diag.Lines{}) {
		places = append(places, position{fix.Reach.First, 1}, position{fix.Reach.Last + 1, 0})
	}
	for _, edit := range fix.Edits {
		places = append(places, startOf(edit), endOf(edit))
	}
	return slices.MinFunc(places, position.compare), slices.MaxFunc(places, position.compare)
}
