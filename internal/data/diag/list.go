package diag

import (
	"cmp"
	"slices"
)

// List collects findings.
type List []Diagnostic

// Add appends findings.
func (l *List) Add(found ...Diagnostic) { *l = append(*l, found...) }

// Count counts the findings of one severity.
func (l List) Count(severity Severity) int {
	count := 0
	for i := range l {
		if l[i].Severity == severity {
			count++
		}
	}
	return count
}

// HasErrors reports whether any finding is an error.
func (l List) HasErrors() bool { return l.Count(Error) > 0 }

// OrAffecting gives a subject to each finding that has none, and returns the list.
func (l List) OrAffecting(subject Subject) List {
	for i := range l {
		if len(l[i].Subjects) == 0 {
			l[i].Subjects = []Subject{subject}
		}
	}
	return l
}

// Merged returns the findings in file order, each once. Repeats join their subjects, and keep the worst severity.
func (l List) Merged() List {
	type identity struct {
		rule, file, message, where string
		line, column               int
	}
	merged, index := List{}, map[identity]int{}
	for _, d := range l {
		id := identity{d.Rule, d.File, d.Message, d.Caveat.Where, d.Line, d.Column}
		i, seen := index[id]
		if !seen {
			index[id] = len(merged)
			d.Subjects = slices.Clone(d.Subjects)
			merged = append(merged, d)
			continue
		}
		merged[i].Subjects = append(merged[i].Subjects, d.Subjects...)
		merged[i].Certain = merged[i].Certain && d.Certain // a fix must be right for every subject
		if d.Severity.rank() > merged[i].Severity.rank() {
			merged[i].Severity = d.Severity
		}
	}
	for i := range merged {
		slices.SortFunc(merged[i].Subjects, Subject.compare)
		merged[i].Subjects = slices.Compact(merged[i].Subjects)
	}
	slices.SortStableFunc(merged, func(a, b Diagnostic) int {
		if order := cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Text(), b.Text()))
	})
	return merged
}
