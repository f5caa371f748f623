package diag

import "slices"

// Record is a finding as `--format json` prints it. Its fields are a public contract.
type Record struct {
	Rule     string    `json:"rule"`
	Severity Severity  `json:"severity"`
	File     string    `json:"file"`
	Line     int       `json:"line"`
	Column   int       `json:"column"`
	Path     string    `json:"path"`
	Message  string    `json:"message"`
	Help     string    `json:"help"`
	Affects  []string  `json:"affects"`
	Related  []Related `json:"related,omitempty"`
	Fix      *Fix      `json:"fix,omitempty"`
}

// Record puts the finding into words.
func (d Diagnostic) Record() Record {
	affects := []string{}
	for _, subject := range d.Subjects {
		if subject.Kind != Document {
			affects = append(affects, subject.String())
		}
	}
	slices.Sort(affects)
	return Record{
		Rule: d.Rule, Severity: d.Severity, File: d.File, Line: d.Line, Column: d.Column, Path: d.Path,
		Message: d.Text(), Help: d.Advice(), Affects: affects, Related: d.Related, Fix: d.Fix,
	}
}

// Text returns the message as it is printed, with the finding's caveat.
func (d Diagnostic) Text() string {
	if d.Caveat.Where == "" {
		return d.Message
	}
	return d.Caveat.Where + ", " + d.Message
}

// Advice returns the help as it is printed, with the finding's caveat.
func (d Diagnostic) Advice() string {
	if d.Caveat.Help == "" || d.Help == "" {
		return d.Help + d.Caveat.Help
	}
	return d.Help + "; " + d.Caveat.Help
}
