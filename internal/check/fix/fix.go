// Package fix turns a finding's replacement or remedy into text edits in the syntax of the user's file,
// and applies edits.
package fix

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
)

// Fill sets Fix on each finding that has a Replacement or a Remedy, and no Fix yet. It leaves out a fix that
// cannot be written at the finding's place, or that would add a syntax error or a duplicate key.
//
// Each fix is sound by itself. Two may still exclude each other; [All] applies those that go together.
func Fill(found diag.List, files source.FS) {
	byFile := map[string][]*diag.Diagnostic{}
	for i := range found {
		if d := &found[i]; d.Fix == nil && d.File != "" && (d.Replacement != "" && d.Width > 0 || d.Remedy != nil) {
			byFile[d.File] = append(byFile[d.File], d)
		}
	}
	for path, inFile := range byFile {
		// A file that cannot be read, such as a template in a chart's archive, cannot be edited either.
		if data, err := files.ReadFile(path); err == nil {
			newFile(path, data).fill(inFile)
		}
	}
}

// file is a user's file as the loader sees it: UTF-8, with LF line ends and no byte order mark.
type file struct {
	path          string
	text          []byte
	isCUE, isJSON bool
}

func newFile(path string, data []byte) file {
	text, extension := load.Text(data), strings.ToLower(filepath.Ext(path))
	return file{path: path, text: text, isCUE: extension == ".cue", isJSON: extension == ".json" || json.Valid(text)}
}

// proposal is an edit that has not been tried on the file yet.
type proposal struct {
	finding *diag.Diagnostic
	edit    diag.Edit
	// newKey is set if the edit renames a key.
	newKey string
	// hasRival is set if another key of the map would get the same name. Only the user knows which is meant.
	hasRival bool
}

func (p proposal) accept(title string) {
	p.finding.Fix = &diag.Fix{Title: title, Edits: []diag.Edit{p.edit}, Safe: isSafe(p.finding) && !p.hasRival}
}

// isSafe leaves out a finding that holds only in some circumstance, such as on a release that nobody named.
func isSafe(d *diag.Diagnostic) bool { return d.Certain && d.Caveat == diag.Caveat{} }

// longestValue bounds the search for a misspelt word in a file that is one long line.
const longestValue = 4096

func (f file) fill(found []*diag.Diagnostic) {
	slices.SortStableFunc(found, func(a, b *diag.Diagnostic) int {
		return cmp.Or(a.Line-b.Line, a.Column-b.Column)
	})
	var proposals []proposal
	var remedied []*diag.Diagnostic
	start := newCursor(f.text)
	for _, d := range found {
		if d.Remedy != nil {
			remedied = append(remedied, d)
			continue
		}
		p := proposal{finding: d, edit: diag.Edit{
			File: d.File, Line: d.Line, Column: d.Column, EndLine: d.Line, EndColumn: d.Column + d.Width,
		}}
		if !start.seek(startOf(p.edit)) {
			continue
		}
		end := start
		if !end.seek(endOf(p.edit)) {
			continue
		}
		if strings.TrimSpace(d.Replacement) == "" { // a space in place of a tab or a no-break space
			p.edit.Text = d.Replacement
			p.accept("Change to a space")
			continue
		}
		old := f.text[start.offset:end.offset]
		isKey := bytes.HasPrefix(bytes.TrimLeft(f.text[end.offset:], " \t"), []byte(":"))
		if isKey && d.Misspelt != "" && !bytes.Contains(old, []byte(d.Misspelt)) { // it is in the key's value
			old, _, _ = bytes.Cut(f.text[start.offset:min(end.offset+longestValue, len(f.text))], []byte("\n"))
			old, _, _ = bytes.Cut(old, []byte(" #"))
		}
		if from, to, isPart := partOf(string(old), d.Misspelt); isPart {
			if from < to && plainWord.MatchString(d.Replacement) {
				p.edit.Column = d.Column + utf8.RuneCount(old[:from])
				p.edit.EndColumn = d.Column + utf8.RuneCount(old[:to])
				p.edit.Text = d.Replacement
				proposals = append(proposals, p)
			}
			continue
		}
		value := valueFor(d.Replacement, isKey)
		if value == nil || notOneValue.Match(old) {
			continue
		}
		if isKey {
			p.newKey = value.Text
		}
		if p.edit.Text = f.spell(value, d.Replacement, old[0], isKey); p.edit.Text != string(old) {
			proposals = append(proposals, p)
		}
	}
	for _, p := range f.harmless(proposals) {
		p.accept("Change to " + p.edit.Text)
	}
	// The safe ones come first, so that the limit on trials never keeps them from being applied.
	for _, safe := range []bool{true, false} {
		f.remedy(slices.DeleteFunc(slices.Clone(remedied), func(d *diag.Diagnostic) bool { return isSafe(d) != safe }))
	}
}
