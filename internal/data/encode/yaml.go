// Package encode writes values as YAML, and text so that it stays text in a shell, PowerShell or Markdown.
package encode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

const (
	// longestImplicitKey stays below the 1024 characters within which a YAML reader looks for a key's colon.
	longestImplicitKey = 1000
	// Ordered puts a list or map on one line if it ends before flowWidth, and a map has at most flowFields keys.
	flowWidth  = 100
	flowFields = 3
)

// YAML writes documents in block style, with keys sorted except that apiVersion, kind and name lead.
func YAML(documents ...*tree.Node) []byte { return appendDocuments(nil, documents) }

// File returns a file's bytes. No `---` follows the notice: kubeadm would take the comment for a document.
func File(f artifact.File) []byte {
	if f.Documents == nil {
		return f.Data
	}
	return appendDocuments(append(make([]byte, 0, 1024), artifact.Header...), f.Documents)
}

// Ordered writes a document for people to edit: keys in their own order, and small lists and maps on one line.
func Ordered(document *tree.Node) []byte {
	w := writer{forPeople: true}
	w.document(document)
	return w.out
}

// Flow writes a value on one line.
func Flow(n *tree.Node) string { return string(appendFlow(nil, n, false)) }

func appendDocuments(out []byte, documents []*tree.Node) []byte {
	w := writer{out: out}
	for _, document := range documents {
		if document != nil && len(w.out) > len(out) {
			w.out = append(w.out, "---\n"...)
		}
		w.document(document)
	}
	return w.out
}

type writer struct {
	out       []byte
	forPeople bool
}

func (w *writer) document(n *tree.Node) {
	switch {
	case n.Len() > 0:
		w.block(n, 0)
	case n != nil:
		w.out = append(appendFlow(w.out, n, false), '\n')
	}
}

// block writes a list or map that has entries. The first line is already indented.
func (w *writer) block(n *tree.Node, indent int) {
	for i, item := range n.Items {
		if i > 0 {
			w.pad(indent)
		}
		w.out = append(w.out, "- "...)
		if !w.inline(item, indent+2) {
			w.block(item, indent+2)
		}
	}
	for i, field := range w.fields(n) {
		if i > 0 {
			w.pad(indent)
		}
		w.key(field.Key, indent)
		if !w.inline(field.Value, indent+2) {
			w.out[len(w.out)-1] = '\n'
			w.pad(indent + 2)
			w.block(field.Value, indent+2)
		}
	}
}

func (w *writer) key(key string, indent int) {
	start := len(w.out)
	w.out = appendString(w.out, key, false)
	if len(w.out)-start > longestImplicitKey {
		w.out = append(slices.Insert(w.out, start, '?', ' '), '\n')
		w.pad(indent)
	}
	w.out = append(w.out, ": "...)
}

// inline writes a value that starts on the current line, and reports false for one that needs a block.
func (w *writer) inline(n *tree.Node, indent int) bool {
	switch {
	case n.Is(tree.String) && fitsLiteral(n.Text):
		w.literal(n.Text, indent)
	case n.Len() == 0 || w.forPeople && fitsFlow(n, flowWidth-w.column()):
		w.out = append(appendFlow(w.out, n, false), '\n')
	default:
		return false
	}
	return true
}

func (w *writer) literal(text string, indent int) {
	text, endsLine := strings.CutSuffix(text, "\n")
	if endsLine {
		w.out = append(w.out, "|\n"...)
	} else {
		w.out = append(w.out, "|-\n"...)
	}
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			w.pad(indent)
		}
		w.out = append(append(w.out, line...), '\n')
	}
}

func (w *writer) pad(indent int) {
	for range indent {
		w.out = append(w.out, ' ')
	}
}

func (w *writer) column() int {
	column := 0
	for column < len(w.out) && w.out[len(w.out)-1-column] != '\n' {
		column++
	}
	return column
}

func (w *writer) fields(n *tree.Node) []tree.Field {
	if w.forPeople || slices.IsSortedFunc(n.Fields, compareFields) {
		return n.Fields
	}
	sorted := slices.Clone(n.Fields)
	slices.SortFunc(sorted, compareFields)
	return sorted
}

func compareFields(a, b tree.Field) int {
	return cmp.Or(keyRank(a.Key)-keyRank(b.Key), strings.Compare(a.Key, b.Key))
}

func keyRank(key string) int {
	switch key {
	case "apiVersion":
		return 0
	case "kind":
		return 1
	case "name":
		return 2
	}
	return 3
}

func fitsFlow(n *tree.Node, width int) bool {
	needsLines := func(n *tree.Node) bool { return n.Len() > 0 || strings.Contains(n.Str(), "\n") }
	return len(n.Fields) <= flowFields && len(n.Items) < width &&
		!slices.ContainsFunc(n.Items, needsLines) &&
		!slices.ContainsFunc(n.Fields, func(f tree.Field) bool { return needsLines(f.Value) }) &&
		len(Flow(n)) <= width
}

func appendFlow(out []byte, n *tree.Node, nested bool) []byte {
	switch {
	case !n.IsSet():
		return append(out, "null"...)
	case n.Kind == tree.String:
		return appendString(out, n.Text, nested)
	case n.Kind == tree.List:
		out = append(out, '[')
		for i, item := range n.Items {
			if i > 0 {
				out = append(out, ", "...)
			}
			out = appendFlow(out, item, true)
		}
		return append(out, ']')
	case n.Kind == tree.Map:
		out = append(out, '{')
		for i, field := range n.Fields {
			if i > 0 {
				out = append(out, ", "...)
			}
			start := len(out)
			if out = appendString(out, field.Key, true); len(out)-start > longestImplicitKey {
				out = slices.Insert(out, start, '?', ' ')
			}
			out = appendFlow(append(out, ": "...), field.Value, true)
		}
		return append(out, '}')
	}
	return append(out, n.Text...)
}
