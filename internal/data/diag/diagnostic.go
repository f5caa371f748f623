// Package diag defines findings. A finding is data; a Go error means that nodecfg could not run.
package diag

import (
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

// Diagnostic is one finding. Its words are chosen when it is made: later stages may move it, change its
// severity or give it a [Caveat], but they never edit or parse its message.
type Diagnostic struct {
	Rule     string
	Severity Severity
	File     string
	// Line and Column count from 1. Column and Width count Unicode code points.
	Line, Column, Width int
	// Path is the place in the document, such as pools.numa.kubelet.maxPods.
	Path          string
	Message, Help string
	Caveat        Caveat
	// Subjects are the machines, releases or documents that the finding concerns.
	Subjects []Subject
	// Related are other places that take part in the mistake, such as the first of two equal keys.
	Related []Related
	// Replacement is the value or key that belongs at the finding's span, in YAML, where the help names one.
	// A rule does not know the syntax of the user's file, so a later stage turns this into Fix.
	Replacement string
	// Misspelt, if set, is the word that Replacement is for. The span may hold more, as --max-pod=60 does.
	Misspelt string
	// Remedy is set in place of Replacement where more than the span must change.
	Remedy *Remedy
	// Certain says that the mistake has one right answer, which the fix gives. It makes the fix safe.
	Certain bool
	Fix     *Fix
}

// Caveat says that a finding holds only in some circumstance, which the code that made it could not know.
type Caveat struct {
	// Where is printed before the message: "in the kind twin".
	Where string
	// Help is printed after the help.
	Help string
}

// Related is a second place that a finding refers to.
type Related struct {
	File    string `json:"file"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Width   int    `json:"-"`
	Message string `json:"message"`
}

// Fix mends a finding. Its edits do not overlap, and are applied together.
type Fix struct {
	Title string `json:"title"`
	Edits []Edit `json:"edits"`
	// Safe says that the fix may be applied unasked: it is the one right answer, and chooses no value for the user.
	// Any other fix is only offered.
	Safe bool `json:"safe"`
	// Reach holds the lines that a change of structure relies on, and Neutral is its [Remedy.Neutral].
	Reach   Lines `json:"-"`
	Neutral bool  `json:"-"`
}

// Lines is a range of lines, both ends included.
type Lines struct{ First, Last int }

// Edit replaces the text from one position up to, but not including, another. Positions count as a finding's do.
type Edit struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"endLine"`
	EndColumn int    `json:"endColumn"`
	Text      string `json:"text"`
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

// Helpf sets the help, which says what to do.
func (d Diagnostic) Helpf(format string, args ...any) Diagnostic {
	d.Help = fmt.Sprintf(format, args...)
	return d
}

// Replace sets the text that mends the span.
func (d Diagnostic) Replace(text string) Diagnostic {
	d.Replacement, d.Misspelt, d.Certain, d.Remedy = text, "", false, nil
	return d
}

// Surely says whether the finding's fix is the one right answer.
func (d Diagnostic) Surely(certain bool) Diagnostic {
	d.Certain = certain
	return d
}

// Suggest offers the candidate that word most likely misspells, as the help and as the replacement.
// If no candidate is near, it changes nothing.
func (d Diagnostic) Suggest(word string, candidates []string) Diagnostic {
	if nearest := Nearest(word, candidates); nearest != "" {
		d = d.Helpf("did you mean `%s`?", nearest).Replace(nearest)
		d.Misspelt = word
	}
	return d
}

// Affecting sets the subjects that the finding concerns.
func (d Diagnostic) Affecting(subjects ...Subject) Diagnostic {
	d.Subjects = subjects
	return d
}

// Relate adds a second place, at the key of an origin. An origin that leads to no file adds nothing.
func (d Diagnostic) Relate(origin *tree.Origin, message string) Diagnostic {
	if at := (Diagnostic{}).AtOrigin(origin); at.File != "" {
		d.Related = append(slices.Clip(d.Related), Related{at.File, at.Line, at.Column, at.Width, message})
	}
	return d
}

// Error gives the finding on one line, so that it can travel as a Go error.
func (d Diagnostic) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s[%s]: %s", d.File, d.Line, d.Column, d.Severity, d.Rule, d.Text())
}
