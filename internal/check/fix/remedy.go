package fix

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/nodecfg/nodecfg/internal/check/fix/yamledit"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// maxRemedied bounds the text that is parsed for one file's remedies, since each parses the file anew.
// The findings beyond that get their fixes once the first are mended.
const maxRemedied = 2 << 20

// DropRemedies keeps findings from changing the structure of a text that is only a part of a document.
func DropRemedies(found diag.List) {
	for i := range found {
		found[i].Remedy = nil
	}
}

// remedy writes the findings' remedies as edits.
func (f file) remedy(found []*diag.Diagnostic) {
	if len(found) == 0 || f.isCUE {
		return
	}
	text := yamledit.Parse(string(f.text))
	if text == nil {
		return
	}
	made := map[*diag.Remedy]*diag.Fix{}
	for _, d := range found {
		fix, tried := made[d.Remedy]
		if !tried && len(made) <= max(maxTrials, maxRemedied/len(f.text)) {
			fix = f.write(text, d.Remedy)
			made[d.Remedy] = fix
		}
		if fix != nil {
			d.Fix = new(*fix)
			d.Fix.Safe = isSafe(d)
		}
	}
}

func (f file) write(text *yamledit.Text, remedy *diag.Remedy) *diag.Fix {
	first := remedy.Changes[0].Places()[0].From
	if !first.InFile() || first.File != f.path {
		return nil
	}
	e := editor{before: text}
	block := text.BlockAt(int(first.Value.Line))
	if block != nil {
		e = editor{before: block.Text, above: block.Above, indent: block.Indent}
	}
	after := e.before
	for _, change := range remedy.Changes {
		after = e.change(after, change)
	}
	if block != nil {
		after, e.scope = block.Outer(after), block.Holder
	}
	if after == nil || after.String() == text.String() {
		return nil
	}
	fix := &diag.Fix{Title: remedy.Title, Edits: f.editsTo(after.String()), Neutral: remedy.Neutral}
	fix.Reach.First, fix.Reach.Last = text.Lines(e.scope)
	return fix
}

// editsTo returns the edits, of whole lines, that turn the file into another text.
func (f file) editsTo(after string) (edits []diag.Edit) {
	before := string(f.text)
	if !strings.HasSuffix(before, "\n") {
		after = strings.TrimSuffix(after, "\n")
	}
	at := newCursor(f.text)
	for _, edit := range udiff.Lines(before, after) {
		start, end := at.advance(edit.Start), at.advance(edit.End)
		edits = append(edits, diag.Edit{
			File: f.path, Line: start.line, Column: start.column, EndLine: end.line, EndColumn: end.column,
			Text: edit.New,
		})
	}
	return edits
}

// editor makes the changes of one remedy.
type editor struct {
	before *yamledit.Text
	// above and indent say where the text lies in the file.
	above, indent int
	// scope leads to the smallest value that holds all the changes.
	scope  yamledit.Path
	scoped bool
}

func (e *editor) change(text *yamledit.Text, change diag.Change) *yamledit.Text {
	var paths []yamledit.Path
	for _, place := range change.Places() {
		paths = append(paths, e.resolve(place))
	}
	if text == nil || slices.ContainsFunc(paths, func(path yamledit.Path) bool { return len(path) < 2 }) {
		return nil
	}
	switch c := change.(type) {
	case diag.Remove:
		e.widen(paths[0], c.Prune...)
		return remove(text, paths[0], c)
	case diag.Set:
		e.widen(paths[0])
		return text.Set(paths[0], c.Value)
	case diag.Move:
		// A placeholder stays where it is, because only its container knows what stands there.
		if text.Get(paths[0]).Find(load.IsHole) != nil {
			return nil
		}
		if c.Document != nil {
			text, paths[1] = text.AddDocument(c.Document)
			paths[1] = paths[1].With(c.To.Down...)
		}
		e.widen(paths[0], c.Prune...)
		e.widen(paths[1])
		return text.Move(paths[0], paths[1], c.Value, c.Prune...)
	case diag.ListFlags:
		for _, path := range paths {
			e.widen(path)
		}
		return text.ListEntries(paths...)
	}
	return nil
}

// resolve returns nil for a place that the text does not have.
func (e *editor) resolve(place diag.Place) yamledit.Path {
	if !place.From.InFile() {
		return nil
	}
	span := place.From.Key
	if span.Line == 0 {
		span = place.From.Value
	}
	path := e.before.Find(int(span.Line)-e.above, int(span.Column)-e.indent)
	if path == nil {
		return nil
	}
	switch written := e.before.Get(path).Str(); {
	case place.Name == "" || path.Key() == place.Name:
	case path.Key() == "name" && written == place.Name:
		path = path.Parent()
	case place.Up > 0 || !strings.Contains(written, place.Name):
		return nil
	}
	if place.Up >= len(path) {
		return nil
	}
	return path[:len(path)-place.Up].With(place.Down...)
}

// widen makes the scope hold the map that a change alters.
func (e *editor) widen(path yamledit.Path, prune ...string) {
	path = path.Parent()
	for len(path) > 1 && (slices.Contains(prune, path.Key()) || e.before.Get(path) == nil) {
		path = path.Parent()
	}
	shared := 0
	for shared < len(path) && (!e.scoped || shared < len(e.scope) && e.scope[shared] == path[shared]) {
		shared++
	}
	e.scope, e.scoped = path[:shared], true
}

// remove takes out an entry, or one part of a flag's value.
func remove(text *yamledit.Text, path yamledit.Path, c diag.Remove) *yamledit.Text {
	written, name := text.Get(path), c.At.Name
	if name == "" || path.Key() == name || !written.IsScalar() {
		return text.Remove(path, c.Prune...)
	}
	flag, value := "", written.Text
	if strings.HasPrefix(value, "--") { // a word of a static pod's command
		flag, value, _ = strings.Cut(value, "=")
		if flag += "="; flag == "--"+name+"=" && value != "" {
			return text.Remove(path)
		}
	}
	parts := strings.Split(value, ",")
	kept := slices.DeleteFunc(slices.Clone(parts), func(part string) bool {
		key, _, isPair := strings.Cut(part, "=")
		return isPair && strings.TrimPrefix(strings.TrimSpace(key), "kube:") == name
	})
	switch rest := strings.TrimSpace(strings.Join(kept, ",")); {
	case len(kept) == len(parts):
		return nil
	case rest != "":
		return text.Set(path, tree.NewString(flag+rest, nil))
	case path.Key() == "value":
		path = path.Parent()
	}
	return text.Remove(path, c.Prune...)
}
