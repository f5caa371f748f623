package cli

import (
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check/fix"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/output/inplace"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// fixAll applies the safe fixes in memory, to the files that the paths name or hold.
func (c *checkCommand) fixAll(request build.Request, paths []string, results []*build.Result) (fix.Outcome, error) {
	// Of a large folder, only the specs and the files with findings are read again.
	inspect := func(request build.Request) (again []*build.Result, err error) {
		if c.together {
			again, _ = compiler.Together(request, paths) // what it cannot read is reported already
			return again, nil
		}
		for _, result := range results {
			if len(result.Findings)+len(result.Clusters) == 0 {
				continue
			}
			check := compiler.InspectIfKnown
			if request.Path = result.Spec; slices.Contains(paths, result.Spec) {
				check = compiler.Inspect
			}
			inspected, failed := check(request)
			again, err = append(again, inspected...), build.Join(err, failed)
		}
		return again, err
	}
	isNamed := func(file string) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			top, _ := filepath.Abs(path)
			below, _ := filepath.Abs(file)
			_, within := source.Within(top, below)
			return within
		})
	}
	return fix.All(request, inspect, isNamed)
}

// save writes the fixed files, and says what it fixed in each. Of those that it cannot write, outcome keeps nothing.
func save(status io.Writer, outcome fix.Outcome) (failures error) {
	for _, path := range slices.Sorted(maps.Keys(outcome.Files)) {
		if path != stdinName {
			if err := inplace.Replace(path, outcome.Before[path], outcome.Files[path]); err != nil {
				failures = build.Join(failures, err)
				delete(outcome.Files, path)
				continue
			}
		}
		for _, d := range outcome.Fixed {
			if filepath.Clean(d.File) == path {
				place := strings.TrimSuffix(path+": "+d.Path, ": ")
				fmt.Fprintf(status, "fixed %s: %s\n", printableName(place), printableName(d.Fix.Title))
			}
		}
	}
	return failures
}

// printDiff shows the fixes as a patch. That of a file in UTF-16 is for reading only, since no patch can hold it.
func printDiff(out io.Writer, outcome fix.Outcome, found diag.List) error {
	for _, path := range slices.Sorted(maps.Keys(outcome.Files)) {
		before, after := outcome.Before[path], outcome.Files[path]
		if load.UTF16Order(before) != nil {
			before, after = load.Text(before), load.Text(after)
		}
		around := udiff.DefaultContextLines
		if slices.ContainsFunc(found, func(d diag.Diagnostic) bool {
			return filepath.Clean(d.File) == path && strings.Contains(d.Rule, "secret")
		}) {
			around = 0 // the output may go to a CI log
		}
		name := printableName(filepath.ToSlash(path))
		patch, err := udiff.ToUnified(name, name, string(before), udiff.Lines(string(before), string(after)), around)
		if err != nil {
			return err
		}
		if _, err := io.WriteString(out, patch); err != nil {
			return err
		}
	}
	return nil
}
