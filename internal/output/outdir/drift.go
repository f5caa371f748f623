package outdir

import (
	"bytes"
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

const (
	ruleStale = "stale-output"
	helpStale = "run `nodecfg build` and commit the result"

	// A change to the top of a spec can touch every file of 50,000 nodes; nobody reads that much.
	maxFilesShown = 20
	maxLinesShown = 80
	maxDiffInput  = 1 << 20
)

// edit is one drifted file.
type edit struct {
	kind editKind
	// path is relative to the output folder; file is the path to show.
	path, file string
	old, new   []byte
	withheld   bool
}

type editKind uint8

const (
	modified editKind = iota
	added
	removed
)

// sortEdits puts the ledger's files last, because they change only as a result of the other changes.
func sortEdits(edits []edit) {
	rank := func(e edit) int {
		if isBookkeeping(e.path) {
			return 1
		}
		return 0
	}
	slices.SortFunc(edits, func(a, b edit) int { return cmp.Or(rank(a)-rank(b), strings.Compare(a.path, b.path)) })
}

// Diff shows the changes that Check found as a unified diff from the folder to the build, cut short if long.
func (c Changes) Diff() string {
	var text strings.Builder
	for _, e := range c.edits[:min(len(c.edits), maxFilesShown)] {
		text.WriteString(e.diff())
	}
	if len(c.edits) > maxFilesShown {
		fmt.Fprintf(&text, "... only the first %d of %d files are shown\n", maxFilesShown, len(c.edits))
	}
	return text.String()
}

func (e edit) diff() string {
	from, to := filepath.ToSlash(e.file), filepath.ToSlash(e.file)
	switch e.kind {
	case added:
		from = "/dev/null"
	case removed:
		to = "/dev/null"
	}
	header := fmt.Sprintf("--- %s\n+++ %s\n", from, to)
	switch {
	case e.lacksOnlyMode():
		return header + "(the file is not executable)\n"
	case e.withheld:
		return header + "(not shown, since the spec copies files from outside the repository)\n"
	case !isText(e.old) || !isText(e.new):
		return header + "(binary content differs)\n"
	case len(e.old)+len(e.new) > maxDiffInput:
		return header + "(too large to show)\n"
	}
	lines := slices.Collect(strings.Lines(udiff.Unified(from, to, string(withLF(e.old)), string(withLF(e.new)))))
	if len(lines) > maxLinesShown {
		lines = append(lines[:maxLinesShown], fmt.Sprintf("... %d lines in all\n", len(lines)))
	}
	return cmp.Or(strings.Join(lines, ""), header)
}

func (e edit) lacksOnlyMode() bool { return e.kind == modified && sameText(e.old, e.new) }

// isText reports whether content is fit for a terminal.
func isText(data []byte) bool {
	isBinary := func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }
	return utf8.Valid(data) && !bytes.ContainsFunc(data, isBinary)
}

func (c Changes) findings() diag.List {
	var list diag.List
	for i, e := range c.edits {
		switch {
		case isBookkeeping(e.path) && !isBookkeeping(c.edits[0].path):
			return list // One report per cause.
		case i == maxFilesShown:
			all := diag.Errorf(ruleStale,
				"%d files are out of date in all: %d differ, %d are missing and %d are left over",
				c.Count(), len(c.Modified), len(c.Added), len(c.Removed))
			return append(list, all.InFile(e.file).Helpf(helpStale))
		}
		list.Add(e.finding())
	}
	return list
}

func (e edit) finding() diag.Diagnostic {
	problem, line := "differs from what the spec gives", 1
	switch {
	case e.kind == added:
		problem = "is missing"
	case e.kind == removed:
		problem = "is left over: the spec no longer gives it"
	case e.lacksOnlyMode():
		problem = "is not executable"
	default:
		before, after := splitLines(e.old), splitLines(e.new)
		for line < min(len(before), len(after)) && before[line-1] == after[line-1] {
			line++
		}
	}
	finding := diag.Errorf(ruleStale, "%q %s", e.path, problem).InFile(e.file).Helpf(helpStale)
	finding.Line = line
	if parts := strings.Split(MachineOf(parentOf(e.path)), "/"); len(parts) == 3 {
		return finding.Affecting(diag.Subject{Cluster: parts[0], Kind: diag.SubjectKind(parts[1]), Name: parts[2]})
	}
	return finding
}
