package embedded

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
)

// fix moves a fix to the outer file. It returns nil unless the container is sure to pass the new text on as it is.
func (m mover) fix(fix *diag.Fix) *diag.Fix {
	switch {
	case fix == nil:
		return nil
	case fix.Reach == diag.Lines{}:
		return m.words(*fix)
	}
	return m.wholeLines(*fix)
}

// What an edit may write: the first in any container, and the second where no quotes surround it.
var (
	safeInQuotes = regexp.MustCompile(`^[\w./=+-]*$`)
	safeInPlace  = regexp.MustCompile("^[^$`\\\\\n{}]*$")
)

// words moves edits within a line. Each must replace text that stands in the outer file as it is.
func (m mover) words(fix diag.Fix) *diag.Fix {
	fix.Edits = slices.Clone(fix.Edits)
	for i := range fix.Edits {
		edit := &fix.Edits[i]
		start, end := m.inner.offset(edit.Line, edit.Column), m.inner.offset(edit.EndLine, edit.EndColumn)
		if start >= end || !safeInPlace.MatchString(edit.Text) {
			return nil
		}
		first, safe := m.from[start].offset, safeInQuotes.MatchString(edit.Text)
		for i, p := range m.from[start:end] {
			if p.offset != first+int32(i) || p.how > quoted || p.how == quoted && !safe {
				return nil
			}
		}
		edit.Line, edit.Column = m.outer.position(first)
		edit.EndLine, edit.EndColumn = m.outer.position(first + int32(end-start))
	}
	return &fix
}

var (
	// active holds what some container acts on. A separator counts, since a ConfigMap's key holds one document.
	active = []string{"$", "`", `\`, "{{", "}}", "{%", "{#", "<%", "---"}
	// holeInComment is a placeholder that may have moved with its comment.
	holeInComment = regexp.MustCompile(`#.*` + load.Hole)
)

// wholeLines moves a change of structure. All the lines that it relies on must stand in the outer file one after the
// other, as they are but for indentation and placeholders. A template's statement among them might add any others.
func (m mover) wholeLines(fix diag.Fix) *diag.Fix {
	lines, last := m.lines(), fix.Edits[len(fix.Edits)-1]
	from, to := min(fix.Reach.First, fix.Edits[0].Line), min(max(fix.Reach.Last, lastLine(last)), len(lines))
	if from > to {
		return nil
	}
	indent, placeholders, ok := m.verbatim(lines[from-1 : to])
	if !ok {
		return nil
	}
	distance := m.outer.line(lines[from-1].at(0).offset) - from
	fix.Edits, fix.Reach = slices.Clone(fix.Edits), diag.Lines{First: from + distance, Last: to + distance}
	var removed, written string
	for i := range fix.Edits {
		edit := &fix.Edits[i]
		if edit.Column != 1 {
			return nil
		}
		old := string(m.data[m.inner.offset(edit.Line, 1):m.inner.offset(edit.EndLine, edit.EndColumn)])
		own := slices.Concat(placeholders[edit.Line-from : lastLine(*edit)-from+1]...)
		if strings.Count(edit.Text, load.Hole) != len(own) || len(own) > 1 && holeInComment.MatchString(old) {
			return nil
		}
		removed, written = removed+old, written+edit.Text
		var text strings.Builder
		for line := range strings.Lines(edit.Text) {
			if line != "\n" {
				text.WriteString(indent)
			}
			text.WriteString(line)
		}
		edit.Text = text.String()
		for _, placeholder := range own {
			edit.Text = strings.Replace(edit.Text, load.Hole, placeholder, 1)
		}
		edit.Line, edit.EndLine = edit.Line+distance, edit.EndLine+distance
		if edit.EndColumn > 1 {
			_, edit.EndColumn = m.outer.position(int32(m.outer.offset(edit.EndLine, len(m.outer.data))))
		}
	}
	isAdded := func(word string) bool { return strings.Count(written, word) > strings.Count(removed, word) }
	if slices.ContainsFunc(active, isAdded) {
		return nil
	}
	return &fix
}

// lastLine returns the last line that an edit of whole lines takes away.
func lastLine(edit diag.Edit) int {
	if edit.EndColumn == 1 {
		return edit.EndLine - 1
	}
	return edit.EndLine
}

// verbatim reports whether some lines follow each other in the outer file. It returns the indentation that they have
// there besides their own, and the placeholders of each.
func (m mover) verbatim(lines []text) (indent string, placeholders [][]string, ok bool) {
	number, indented := m.outer.line(lines[0].at(0).offset), false
	for i, line := range lines {
		isQuoted := slices.ContainsFunc(line.from, func(p place) bool { return p.how == quoted })
		if number+i > len(m.outer.starts) || isQuoted {
			return "", nil, false
		}
		start := m.outer.starts[number+i-1]
		end := m.outer.advance(start, len(m.outer.data))
		own, restored := []string(nil), ""
		for at := 0; at < len(line.data) && line.data[at] != '\n'; at++ {
			from := int(line.from[at].offset)
			if from < start || from >= end || line.from[at].how == added {
				return "", nil, false
			}
			if line.from[at].how != unknown {
				restored += string(line.data[at : at+1])
				continue
			}
			to := end
			if at += len(load.Hole) - 1; at+1 < len(line.data) {
				to = min(max(int(line.from[at+1].offset), from), end)
			}
			own = append(own, string(m.outer.data[from:to]))
			restored += own[len(own)-1]
		}
		placeholders = append(placeholders, own)
		before, matches := strings.CutSuffix(string(m.outer.data[start:end]), restored)
		isBlank := strings.TrimSpace(restored) == ""
		if !matches || strings.TrimSpace(before) != "" || !isBlank && indented && before != indent {
			return "", nil, false
		}
		if !isBlank {
			indent, indented = before, true
		}
	}
	return indent, placeholders, true
}
