package diag

import (
	"cmp"
	"slices"
)

// Checked is a document that was judged, as `--format json` prints it.
type Checked struct {
	File string `json:"file"`
	Line int    `json:"line"`
	// Kind is the document's own `kind`, or a name for a format that has none.
	Kind string `json:"kind"`
}

// Skipped is a document that looks like node configuration and was not judged, as `--format json` prints it.
type Skipped struct {
	File   string `json:"file"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
}

// Coverage says what a run has read, and what it could not.
type Coverage struct {
	Checked []Checked `json:"checked"`
	Skipped []Skipped `json:"skipped"`
}

// Merged returns the entries in file order, each once. Neither list is nil.
func (c Coverage) Merged() Coverage {
	checked, skipped := append([]Checked{}, c.Checked...), append([]Skipped{}, c.Skipped...)
	slices.SortFunc(checked, func(a, b Checked) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Kind, b.Kind))
	})
	slices.SortFunc(skipped, func(a, b Skipped) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.Reason, b.Reason))
	})
	return Coverage{slices.Compact(checked), slices.Compact(skipped)}
}

// Verdict is what a reader makes of a text. The zero value means that the text is of another kind.
type Verdict struct {
	Coverage
	Findings List
}

// Judged returns the verdict on a text that is one document.
func Judged(file string, line int, kind string, found List) Verdict {
	return Verdict{Coverage{Checked: []Checked{{file, line, kind}}}, found}
}

// Unread returns the verdict on a document that cannot be judged.
func Unread(file string, line int, reason string) Verdict {
	return Verdict{Coverage: Coverage{Skipped: []Skipped{{file, line, reason}}}}
}

// Empty reports whether the verdict says nothing.
func (v *Verdict) Empty() bool { return len(v.Checked)+len(v.Skipped)+len(v.Findings) == 0 }

// Add appends another verdict.
func (v *Verdict) Add(other Verdict) {
	v.Checked, v.Skipped = append(v.Checked, other.Checked...), append(v.Skipped, other.Skipped...)
	v.Findings.Add(other.Findings...)
}
