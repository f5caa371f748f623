// Package diag defines findings. A finding is data; a Go error means that nodecfg could not run.
package diag

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Severity says what a finding costs.
type Severity string

// The severities.
const (
	// Error breaks a node or loses a setting on the version at hand.
	Error Severity = "error"
	// Warning is probably unintended, or breaks on a later version.
	Warning Severity = "warning"
	// Note is information.
	Note Severity = "note"
)

func (s Severity) rank() int { return slices.Index([]Severity{Note, Warning, Error}, s) }

// Diagnostic is one finding. Its JSON form is a public contract.
type Diagnostic struct {
	Rule     string   `json:"rule"`
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	// Line and Column count from 1. Column and Width count Unicode code points.
	Line   int `json:"line"`
	Column int `json:"column"`
	Width  int `json:"-"`
	// Path is the place in the document, such as pools.numa.kubelet.maxPods.
	Path    string `json:"path"`
	Message string `json:"message"`
	Help    string `json:"help"`
	// Affects names machine folders and releases, such as prod/pools/numa.
	Affects []string `json:"affects"`
	// Replacement is the text that mends the span, where the help names one value.
	Replacement string `json:"-"`
}

// Errorf returns an error with no place yet.
func Errorf(rule, format string, args ...any) Diagnostic {
	return Diagnostic{Rule: rule, Severity: Error, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning with no place yet.
func Warningf(rule, format string, args ...any) Diagnostic {
	return Diagnostic{Rule: rule, Severity: Warning, Message: fmt.Sprintf(format, args...)}
}

// Notef returns a note with no place yet.
func Notef(rule, format string, args ...any) Diagnostic {
	return Diagnostic{Rule: rule, Severity: Note, Message: fmt.Sprintf(format, args...)}
}

// At places the finding at a scalar, or at the key of a list or map.
func (d Diagnostic) At(node *tree.Node) Diagnostic {
	return d.place(node.From(), !node.IsScalar())
}

// AtKey places the finding at a value's key.
func (d Diagnostic) AtKey(node *tree.Node) Diagnostic { return d.place(node.From(), true) }

// AtOrigin places the finding at the key of an origin, or at its value if it has no key.
func (d Diagnostic) AtOrigin(origin *tree.Origin) Diagnostic { return d.place(origin, true) }

// InFile places the finding at the start of a file.
func (d Diagnostic) InFile(file string) Diagnostic {
	d.File, d.Line, d.Column = file, 1, 1
	return d
}

func (d Diagnostic) place(origin *tree.Origin, atKey bool) Diagnostic {
	if origin = origin.Written(); origin == nil {
		return d
	}
	span := origin.Value
	if atKey && origin.Key.Line > 0 {
		span = origin.Key
	}
	d.File, d.Path = origin.File, origin.Path
	d.Line, d.Column, d.Width = int(span.Line), int(span.Column), int(span.Width)
	return d
}

// Helpf sets the fix, in words.
func (d Diagnostic) Helpf(format string, args ...any) Diagnostic {
	d.Help = fmt.Sprintf(format, args...)
	return d
}

// Replace sets the text that mends the span.
func (d Diagnostic) Replace(text string) Diagnostic {
	d.Replacement = text
	return d
}

// Suggest makes the candidate nearest to word the help and the replacement. With none near, it changes nothing.
func (d Diagnostic) Suggest(word string, candidates []string) Diagnostic {
	if nearest := Nearest(word, candidates); nearest != "" {
		return d.Helpf("did you mean `%s`?", nearest).Replace(nearest)
	}
	return d
}

// Affecting sets the machines or releases that the finding concerns.
func (d Diagnostic) Affecting(names ...string) Diagnostic {
	d.Affects = names
	return d
}

// Error gives the finding on one line, so that it can travel as a Go error.
func (d Diagnostic) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s[%s]: %s", d.File, d.Line, d.Column, d.Severity, d.Rule, d.Message)
}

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

// Merged returns the findings in file order, each once: repeats join their Affects and keep the worst severity.
func (l List) Merged() List {
	type identity struct {
		rule, file, message string
		line, column        int
	}
	merged, index := List{}, map[identity]int{}
	for _, d := range l {
		id := identity{d.Rule, d.File, d.Message, d.Line, d.Column}
		i, seen := index[id]
		if !seen {
			index[id] = len(merged)
			d.Affects = append([]string{}, d.Affects...)
			merged = append(merged, d)
			continue
		}
		merged[i].Affects = append(merged[i].Affects, d.Affects...)
		if d.Severity.rank() > merged[i].Severity.rank() {
			merged[i].Severity = d.Severity
		}
	}
	for i := range merged {
		slices.Sort(merged[i].Affects)
		merged[i].Affects = slices.Compact(merged[i].Affects)
	}
	slices.SortStableFunc(merged, func(a, b Diagnostic) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, a.Column-b.Column,
			cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	return merged
}
