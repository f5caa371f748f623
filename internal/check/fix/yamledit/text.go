// Package yamledit changes the structure of YAML or JSON, and leaves every other byte as it is, comments included.
// No YAML library does that: they all write the whole file anew.
//
// Each change is made twice, in the text and in the data. It counts only if the new text reads as the new data, so a
// form that is not foreseen here, such as a shared anchor, gives no result and never a wrong one.
package yamledit

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Text is a parsed text. A change returns a new Text, or nil if it cannot be made; any change of nil gives nil.
type Text struct {
	// source ends in a line break.
	source string
	// lines holds the offset of each line.
	lines []int
	// root is the list of the documents.
	root *tree.Node
}

// Path leads to a value: the number of its document, and then keys and list indexes.
type Path []string

// Parent returns the path of the list or map that holds the value.
func (p Path) Parent() Path { return slices.Clip(p[:len(p)-1]) }

// Key returns the last step.
func (p Path) Key() string { return p[len(p)-1] }

// With returns a path further down.
func (p Path) With(keys ...string) Path { return slices.Concat(p, keys) }

// Parse reads UTF-8 with LF line ends, and adds a last line break if there is none. It returns nil if that fails.
func Parse(source string) *Text {
	if !strings.HasSuffix(source, "\n") {
		source += "\n"
	}
	documents, _ := load.YAML("text", []byte(source), load.Spec)
	if len(documents) == 0 {
		return nil
	}
	t := &Text{source: source, lines: []int{0}, root: tree.NewList(nil, documents...)}
	for line := range strings.Lines(source) {
		t.lines = append(t.lines, t.lines[len(t.lines)-1]+len(line))
	}
	return t
}

// String returns the text.
func (t *Text) String() string { return t.source }

// Get returns a value, or with an empty path the list of the documents.
func (t *Text) Get(path Path) *tree.Node {
	if t == nil {
		return nil
	}
	return t.root.Get(path...)
}

// Find returns the path of the key or scalar that starts at a line and column, or nil.
func (t *Text) Find(line, column int) Path {
	is := func(span tree.Span) bool { return int(span.Line) == line && int(span.Column) == column }
	return search(t.root, nil, func(n *tree.Node) bool {
		return n.Origin != nil && (is(n.Origin.Key) || n.IsScalar() && is(n.Origin.Value))
	})
}

func search(node *tree.Node, path Path, match func(*tree.Node) bool) Path {
	if match(node) {
		return slices.Clone(path)
	}
	for i := range node.Len() {
		key, value := child(node, i)
		if found := search(value, append(path, key), match); found != nil {
			return found
		}
	}
	return nil
}

func child(node *tree.Node, i int) (key string, value *tree.Node) {
	if node.Kind == tree.List {
		return strconv.Itoa(i), node.Items[i]
	}
	return node.Fields[i].Key, node.Fields[i].Value
}

// Lines returns the first and the last line of an entry. For a document, or no path, it returns those of all the text.
func (t *Text) Lines(path Path) (first, last int) {
	start, end := len(t.source)-len(strings.TrimLeft(t.source, " \n")), len(strings.TrimRight(t.source, " \n"))
	if e, ok := t.entry(path); ok {
		start, end = e.start, e.end
	}
	return t.lineOf(start), t.lineOf(end)
}

// lineOf counts from 1.
func (t *Text) lineOf(offset int) int {
	line, _ := slices.BinarySearch(t.lines, offset+1)
	return line
}

func (t *Text) lineStart(offset int) int { return t.lines[t.lineOf(offset)-1] }

// lineEnd returns the offset of the line break.
func (t *Text) lineEnd(offset int) int { return offset + strings.IndexByte(t.source[offset:], '\n') }

func (t *Text) column(offset int) int { return offset - t.lineStart(offset) }

// offset returns where a span starts and ends.
func (t *Text) offset(span tree.Span) (start, end int) {
	advance := func(offset int, characters int32) int {
		for ; characters > 0 && t.source[offset] != '\n'; characters-- {
			_, size := utf8.DecodeRuneInString(t.source[offset:])
			offset += size
		}
		return offset
	}
	start = advance(t.lines[min(max(int(span.Line), 1), len(t.lines)-1)-1], span.Column-1)
	return start, advance(start, span.Width)
}

// splice puts text in place of the bytes from start up to end.
type splice struct {
	start, end int
	text       string
}

func insertion(offset int, text string) splice { return splice{offset, offset, text} }

// edited returns the text with the splices made, if it then reads as want.
func (t *Text) edited(want *tree.Node, splices ...splice) *Text {
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	var out strings.Builder
	copied := 0
	for _, s := range splices {
		if s.start < copied || s.end < s.start {
			return nil
		}
		out.WriteString(t.source[copied:s.start] + s.text)
		copied = s.end
	}
	if after := Parse(out.String() + t.source[copied:]); after != nil && tree.Equal(after.root, want) {
		return after
	}
	return nil
}

// with returns the data with another value at a path, or without it if value is nil. It creates the maps on the way.
func with(node *tree.Node, path Path, value *tree.Node) *tree.Node {
	if len(path) == 0 {
		return value
	}
	value = with(node.Get(path[0]), path[1:], value)
	if i, err := strconv.Atoi(path[0]); err == nil && node.Is(tree.List) && i >= 0 && i <= node.Len() {
		rest := node.Items[min(i+1, node.Len()):]
		return tree.NewList(nil, slices.Concat(node.Items[:i], []*tree.Node{value}, rest)...)
	}
	return node.With(path[0], value)
}
