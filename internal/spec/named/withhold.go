package named

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
)

func (r *Reader) noteOutside(location string, entry *tree.Node, copied bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.outside[location] == nil {
		r.outside[location] = entry
	}
	r.leadOutside[entry.Origin.Written()] = true
	r.copiesOutside = r.copiesOutside || copied
}

// Screen returns a finding that is safe to print. One that stands in a file outside the repository, or refers to one,
// may quote it, so another takes its place that has only the rule and the line number.
func (r *Reader) Screen(finding diag.Diagnostic) diag.Diagnostic {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	for _, related := range finding.Related {
		if entry := r.outside[related.File]; entry != nil {
			finding = withheld(finding, entry, related.Line)
			break
		}
	}
	// The entry that names the file may itself stand in an outside file, and those may form a cycle.
	for range len(r.outside) {
		entry := r.outside[finding.File]
		if entry == nil {
			break
		}
		finding = withheld(finding, entry, finding.Line).At(entry)
	}
	return finding
}

// ScreenUnder is Screen for a finding that any file named below a section may have gone into, as with a chart's.
func (r *Reader) ScreenUnder(section *tree.Node, finding diag.Diagnostic) diag.Diagnostic {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if len(r.leadOutside) == 0 || finding.Rule == ruleOutside || r.outside[finding.File] != nil {
		return finding
	}
	if entry := section.Find(func(n *tree.Node) bool { return r.leadOutside[n.Origin.Written()] }); entry != nil {
		return withheld(finding, entry, 0)
	}
	return finding
}

func withheld(finding diag.Diagnostic, entry *tree.Node, line int) diag.Diagnostic {
	where, summary := "`"+entry.Text+"`", "a check fails"
	if line > 0 {
		where = fmt.Sprintf("line %d of %s", line, where)
	}
	if rule := rules.Lookup(finding.Rule); rule != nil {
		summary = strings.TrimSuffix(rule.Summary, ".")
	}
	return diag.Diagnostic{
		Rule: finding.Rule, Severity: finding.Severity, Subjects: finding.Subjects,
		File: finding.File, Path: finding.Path, Line: finding.Line, Column: finding.Column, Width: finding.Width,
		Message: fmt.Sprintf("%s (see %s)", summary, where),
		Help:    "the details could quote a file outside the repository; copy it into the repository to see them",
	}
}

// Mask returns a value that is safe to show in a diff: the value itself, or its digest if any part of it was read from
// a file outside the repository.
func (r *Reader) Mask(value *tree.Node) *tree.Node {
	if !r.findsOutside(value, func(*tree.Node) bool { return false }) {
		return value
	}
	digest := sha256.Sum256(value.AppendJSON(nil))
	return tree.NewString(fmt.Sprintf("sha256:%.6x, with values from outside the repository", digest), nil)
}

// Taints reports whether an output file may hold the text of a file outside the repository. Finished text does not
// say where it came from, so once any such file is copied, all of it counts, even as a string inside a document.
func (r *Reader) Taints(file artifact.File) bool {
	embedded := func(n *tree.Node) bool { return len(n.Text) > longestSetting || strings.Contains(n.Text, "\n") }
	whole := tree.NewList(nil, file.Documents...)
	return r.findsOutside(whole, func(n *tree.Node) bool { return file.Data != nil || embedded(n) })
}

// longestSetting is the length beyond which a string is taken for an encoded file.
const longestSetting = 256

func (r *Reader) findsOutside(value *tree.Node, suspect func(*tree.Node) bool) bool {
	if r == nil {
		return false
	}
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.copiesOutside && value.Find(func(n *tree.Node) bool {
		origin := n.Origin.Written()
		return suspect(n) || origin != nil && r.outside[origin.File] != nil
	}) != nil
}
