package yamledit

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// piece is a value on its way to a new place.
type piece struct {
	value *tree.Node
	// head holds the comment lines above the key, and block what follows its colon, both for a key in column 0.
	head, block string
	// flow is the value as it would stand between brackets.
	flow string
}

// newPiece writes a value in the text's style.
func (t *Text) newPiece(value *tree.Node) piece {
	p := piece{value: value, flow: t.spell(value)}
	p.block = " " + p.flow
	if value.Is(tree.Map) && value.Len() > 0 {
		p.block = ""
		for key, inner := range value.All() {
			p.block += shift("\n"+t.spell(tree.NewString(key, nil))+":"+t.newPiece(inner).block, t.step())
		}
	}
	return p
}

func (t *Text) isJSON() bool { return json.Valid([]byte(t.source)) }

// spell writes a value on one line.
func (t *Text) spell(value *tree.Node) string {
	if t.isJSON() {
		return string(value.AppendJSON(nil))
	}
	listed := encode.Flow(tree.NewList(nil, value)) // so that it is right between brackets too
	return listed[1 : len(listed)-1]
}

// Set gives a key a value, and creates the maps on the way. With the length of a list as the last step, it appends.
func (t *Text) Set(path Path, value *tree.Node) *Text {
	if t == nil {
		return nil
	}
	old := t.Get(path)
	if old == nil {
		return t.insert(path, t.newPiece(value), len(t.source))
	}
	e, ok := t.entry(path)
	if !ok {
		return nil
	}
	text, want := t.spell(value), with(t.root, path, value)
	start, end := t.offset(old.Origin.Value)
	if old.Kind != tree.List && old.Kind != tree.Map && start > e.value && start < end {
		if quote := t.source[start]; value.Is(tree.String) && (quote == '"' || quote == '\'') && text[0] != '"' {
			text = string(quote) + value.Text + string(quote)
		}
		if replaced := t.edited(want, splice{start, end, text}); replaced != nil {
			return replaced
		}
	}
	words := append([]string{"", t.spell(value)}, t.comments(e.value, e.end)...)
	return t.edited(want, splice{e.value, e.end, strings.Join(words, " ")})
}

// Move takes a map's entry, with its comments, to a path that has no value yet. If value is not nil, it replaces the
// entry's own. prune is as for [Text.Remove].
func (t *Text) Move(from, to Path, value *tree.Node, prune ...string) *Text {
	e, ok := t.entry(from)
	if !ok || t.Get(to) != nil || len(to) > len(from) && slices.Equal(to[:len(from)], from) {
		return nil
	}
	p := t.pieceOf(from, e, value)
	holder, _ := t.holder(to)
	takesComments := !e.inFlow && !t.isFlow(t.Get(holder))
	near := e.start
	if to[0] != from[0] {
		near = len(t.source)
	}
	return t.insert(to, p, near).remove(from, prune, takesComments)
}

func (t *Text) pieceOf(path Path, e entry, value *tree.Node) piece {
	if value != nil {
		p := t.newPiece(value)
		if comments := t.comments(e.start, e.end); len(comments) > 0 && !e.inFlow {
			first, rest, _ := strings.Cut(p.block, "\n")
			p.block = strings.TrimSuffix(first+" "+strings.Join(comments, " ")+"\n"+rest, "\n")
		}
		p.head = t.headOf(e)
		return p
	}
	p := t.newPiece(t.Get(path))
	written := strings.TrimSpace(t.source[e.value:min(t.flowEnd(e.value, ",]}\n"), e.end)])
	if alone := Parse("[" + written + "]"); tree.Equal(alone.Get(Path{"0"}), tree.NewList(nil, p.value)) {
		p.flow, p.block = written, " "+written
	}
	if !e.inFlow {
		p.head, p.block = t.headOf(e), shift(t.source[e.value:e.end], -t.column(e.start))
	}
	return p
}

func (t *Text) headOf(e entry) string {
	if e.inFlow {
		return ""
	}
	return shift("\n"+t.source[t.head(e):t.lineStart(e.start)], -t.column(e.start))[1:]
}

// holder cuts a path into the part that exists, and the keys that do not.
func (t *Text) holder(path Path) (Path, []string) {
	length := 1
	for length < len(path)-1 && t.Get(path[:length+1]) != nil {
		length++
	}
	return slices.Clip(path[:length]), path[length:]
}

// insert adds an entry, as near to an offset as its map allows.
func (t *Text) insert(path Path, p piece, near int) *Text {
	holder, keys := t.holder(path)
	node, want := t.Get(holder), with(t.root, path, p.value)
	appends := len(keys) == 1 && keys[0] == strconv.Itoa(node.Len())
	if node == nil || node.IsScalar() || node.Kind == tree.List && !appends {
		return nil
	}
	var block, flow string
	for i, key := range slices.Backward(keys) {
		key = t.spell(tree.NewString(key, nil))
		if i == len(keys)-1 {
			block, flow = p.head+key+":"+p.block, key+": "+p.flow
		} else {
			block, flow = key+":"+shift("\n"+block, t.step()), key+": {"+flow+"}"
		}
	}
	if node.Kind == tree.List {
		block, flow, near = "- "+p.flow, p.flow, len(t.source)
	}
	if node.Kind == tree.Null {
		e, ok := t.entry(holder)
		if !ok || e.inFlow {
			return nil
		}
		return t.edited(want, insertion(e.end, shift("\n"+block, t.column(e.start)+t.step())))
	}
	previous, hasPrevious := t.before(holder, near+1)
	if !hasPrevious && (t.isFlow(node) || !t.startsLine(t.content(node))) {
		previous, hasPrevious = t.before(holder, len(t.source))
	}
	switch first := t.content(node); {
	case hasPrevious && previous.inFlow && t.startsLine(previous.start):
		return t.edited(want, insertion(previous.end, ",\n"+t.source[t.lineStart(previous.start):previous.start]+flow))
	case hasPrevious && previous.inFlow:
		return t.edited(want, insertion(previous.end, ", "+flow))
	case hasPrevious:
		return t.edited(want, insertion(previous.end, shift("\n"+block, t.column(previous.start))))
	case t.isFlow(node):
		return t.edited(want, insertion(first+1, flow))
	default:
		return t.edited(want, insertion(t.head(entry{start: first}), shift("\n"+block, t.column(first))[1:]+"\n"))
	}
}

// AddDocument appends a document, and returns its path too.
func (t *Text) AddDocument(document *tree.Node) (*Text, Path) {
	if t == nil || t.isFlow(t.root.Items[0]) {
		return nil, nil
	}
	text, path := shift(t.newPiece(document).block, -t.step())[1:]+"\n", Path{strconv.Itoa(t.root.Len())}
	if !strings.HasSuffix(strings.TrimRight(t.source, " \n"), "\n---") {
		text = "---\n" + text
	}
	return t.edited(with(t.root, path, document), insertion(len(t.source), text)), path
}
