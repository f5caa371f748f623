package outline

import (
	"bytes"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

const (
	// maxDepth bounds the nesting, and maxAliased the values that aliases may repeat.
	maxDepth   = 200
	maxAliased = 100_000
)

// parser holds the state of one reading.
type parser struct {
	text   []byte
	syntax Syntax
	// pos is the next byte to read, line the start of its line, and last the end of the last token.
	pos, line, last int
	// margin is the column in which --- ends a document.
	margin int
	path   []string
	// brackets counts those that are open. embedded is as in Cursor.
	brackets, embedded int

	anchors map[string]anchor
	// words counts those read so far, each repeat by an alias included, and aliased only the repeats.
	words, aliased int

	// cursor is an offset, or -1. filled says that the filler stands there.
	cursor int
	filled bool
	found  *Cursor
	// holder is the document that holds the cursor.
	holder *tree.Node

	repairs []repair
}

type anchor struct {
	value *tree.Node
	words int
}

// repair puts a text in place of some bytes.
type repair struct {
	start, end int
	text       string
}

func newParser(text []byte, syntax Syntax) *parser {
	start := len(text) - len(bytes.TrimLeft(text, "\uFEFF"))
	return &parser{
		text: text, syntax: syntax, pos: start, line: start, last: start, cursor: -1, anchors: map[string]anchor{},
	}
}

func (p *parser) file() []*tree.Node {
	if p.syntax != CUE {
		return p.documents(-1)
	}
	p.holder = p.entries(0, -1) // a CUE file is a map without its braces
	return []*tree.Node{p.holder}
}

func (p *parser) insert(offset int, text string) {
	p.repairs = append(p.repairs, repair{offset, offset, text})
}

func (p *parser) remove(start, end int) { p.repairs = append(p.repairs, repair{start, end, ""}) }

// peek returns the byte at an offset, and a line break beyond the end.
func (p *parser) peek(offset int) byte {
	if offset >= len(p.text) {
		return '\n'
	}
	return p.text[offset]
}

func (p *parser) at(chars string) bool { return strings.IndexByte(chars, p.peek(p.pos)) >= 0 }

func (p *parser) startsWith(prefix string) bool {
	return bytes.HasPrefix(p.text[p.pos:], []byte(prefix))
}

func (p *parser) isSpace(offset int) bool { return strings.IndexByte(" \t\r\n", p.peek(offset)) >= 0 }

func (p *parser) column() int { return p.pos - p.line }

// startsLine reports whether the next token is the first of its line.
func (p *parser) startsLine() bool { return p.last <= p.line }

// take passes over a token of some bytes.
func (p *parser) take(length int) {
	p.pos += length
	p.last = p.pos
}

func (p *parser) atComment() bool {
	if p.syntax == YAML {
		return p.at("#") && (p.pos == p.line || p.isSpace(p.pos-1))
	}
	return p.startsWith("//")
}

// skip moves on to the next token.
func (p *parser) skip() {
	for p.pos < len(p.text) {
		switch {
		case p.at("\r\n"):
			p.pos++
			p.line = p.pos
		case p.at(" \t"):
			p.pos++
		case p.atComment():
			p.toLineEnd()
		default:
			return
		}
	}
}

func (p *parser) toLineEnd() {
	for !p.at("\r\n") {
		p.pos++
	}
}

// dropLine passes over the rest of a line that fits nowhere.
func (p *parser) dropLine() {
	start := p.pos
	p.toLineEnd()
	p.remove(start, p.pos)
}

// atMarker reports whether the next token starts or ends a document.
func (p *parser) atMarker() bool {
	return p.startsLine() && p.column() <= p.margin && (p.startsWith("---") || p.startsWith("...")) &&
		p.isSpace(p.pos+len("---"))
}

// outside reports whether the next token lies beyond the value of a key or a dash in the column parent.
func (p *parser) outside(parent int) bool {
	return p.pos == len(p.text) || p.atMarker() || p.startsLine() && p.column() <= parent
}

// endsKey reports whether a colon that ends a key stands at an offset. start is where that key began.
func (p *parser) endsKey(start, offset int) bool {
	switch {
	case p.peek(offset) != ':':
		return false
	case p.syntax != YAML || p.isSpace(offset+1):
		return true
	case p.filled && p.cursor == offset+1: // after the colon of a taint, key=value:, comes no value
		return !bytes.Contains(p.text[start:offset], []byte("="))
	}
	return p.brackets > 0 && strings.IndexByte(",[]{}", p.peek(offset+1)) >= 0
}

// word reads a scalar. Unless it is in quotes, it ends at a key's colon if mayBeKey is set.
func (p *parser) word(mayBeKey bool) Word {
	p.words++
	w := Word{Start: p.pos}
	if p.at(`"'`) {
		w.Quote = string(p.text[p.pos : p.pos+1])
		if end := p.closingQuote(); end >= 0 {
			p.take(end + 1 - p.pos)
			w.End, w.Text = p.pos, string(p.text[w.Start+1:end])
			return w
		}
		p.take(1)
	}
	w.End = p.pos
	for !p.at("\r\n") && !p.atComment() && (p.brackets == 0 || !p.at(",[]{}")) &&
		(!mayBeKey || !p.endsKey(w.Start, p.pos)) {
		if p.pos++; !p.isSpace(p.pos - 1) {
			w.End = p.pos
		}
	}
	p.pos, p.last = w.End, w.End
	w.Text = string(p.text[w.Start+len(w.Quote) : w.End])
	if w.Quote != "" {
		p.insert(w.End, w.Quote)
	}
	return w
}

// closingQuote returns the offset of the quote that closes the one at hand on its line, or -1. A quote with a letter
// right after it opens the next word, and so is not taken.
func (p *parser) closingQuote() int {
	quote := p.text[p.pos]
	for i := p.pos + 1; p.peek(i) != '\n' && p.peek(i) != '\r'; i++ {
		switch c := p.text[i]; {
		case c == '\\' && quote == '"' && !p.isSpace(i+1), c == '\'' && quote == '\'' && p.peek(i+1) == '\'':
			i++
		case c == quote && (p.isSpace(i+1) || strings.IndexByte(":,]}?!)", p.peek(i+1)) >= 0):
			return i
		case c == quote:
			return -1
		}
	}
	return -1
}

// colon passes over the colon after a word, and reports whether there was one.
func (p *parser) colon(w Word) bool {
	offset := p.pos
	for strings.IndexByte(" \t", p.peek(offset)) >= 0 {
		offset++
	}
	if !p.endsKey(w.Start, offset) && (w.Quote == "" || p.peek(offset) != ':') {
		return false
	}
	p.take(offset + 1 - p.pos)
	return true
}

// mark notes a word if the cursor is in it, and returns its text.
func (p *parser) mark(w Word, role Cursor) string {
	if p.cursor < w.Start || p.cursor > w.End || p.found != nil {
		return w.Text
	}
	if p.filled {
		at := p.cursor - w.Start - len(w.Quote)
		if at < 0 || at >= len(w.Text) {
			return w.Text
		}
		w.Text, w.End = w.Text[:at]+w.Text[at+len(filler):], w.End-len(filler)
		if w.Quote == "" && strings.ContainsAny(w.Text, " \t") { // the cursor is beside a word, not in it
			return strings.TrimSpace(w.Text)
		}
		role.Tight = at == 0 && w.Start > 0 && p.text[w.Start-1] == ':'
	}
	role.Word, role.Path, role.InBrackets, role.Embedded = w, slices.Clone(p.path), p.brackets > 0, p.embedded
	p.found = &role
	return w.Text
}

var constants = map[string]*tree.Node{
	"true": tree.NewBool(true, nil), "false": tree.NewBool(false, nil), "": null, "~": null, "null": null,
}

var null = tree.NewNull(nil)

// scalar returns the value of a word.
func (p *parser) scalar(w Word, role Cursor) *tree.Node {
	role.Value = true
	text := p.mark(w, role)
	if constant := constants[text]; constant != nil && w.Quote == "" {
		return constant
	}
	name, isAlias := strings.CutPrefix(text, "*")
	if !isAlias || w.Quote != "" || p.syntax != YAML {
		return tree.NewString(text, nil)
	}
	target, known := p.anchors[name]
	if !known || p.aliased+target.words > maxAliased {
		return null
	}
	p.words, p.aliased = p.words+target.words, p.aliased+target.words
	return target.value
}

// anchored reads a value after its anchor and tag, if it has any.
func (p *parser) anchored(read func() *tree.Node) *tree.Node {
	name, line := "", p.line
	for p.skip(); p.syntax == YAML && p.line == line && p.at("&!"); p.skip() {
		start := p.pos
		for !p.isSpace(p.pos) && (p.brackets == 0 || !p.at(",]}")) {
			p.take(1)
		}
		if p.text[start] == '&' {
			name = string(p.text[start+1 : p.pos])
		}
	}
	before := p.words
	value := read()
	if name != "" {
		p.anchors[name] = anchor{value, p.words - before}
	}
	return value
}

// below reads the value one step down the path.
func (p *parser) below(step string, read func() *tree.Node) *tree.Node {
	if len(p.path) >= maxDepth {
		p.dropLine()
		return null
	}
	p.path = append(p.path, step)
	defer func() { p.path = p.path[:len(p.path)-1] }()
	return read()
}

// fields collects a map's entries.
type fields struct {
	list  []tree.Field
	index map[string]int
	// merged holds the maps after YAML's <<.
	merged []*tree.Node
}

// add joins the values of a repeated key, as CUE does.
func (f *fields) add(key string, value *tree.Node) {
	if f.index == nil {
		f.index = map[string]int{}
	}
	switch i, repeats := f.index[key]; {
	case key == "<<":
		f.merged = append(append(f.merged, value), value.List()...)
	case repeats && value.IsSet():
		f.list[i].Value = tree.Overlay(f.list[i].Value, value)
	case !repeats:
		f.index[key], f.list = len(f.list), append(f.list, tree.F(key, value))
	}
}

func (f *fields) node() *tree.Node {
	for _, other := range f.merged {
		for key, value := range other.All() {
			if _, has := f.index[key]; !has {
				f.add(key, value)
			}
		}
	}
	return tree.NewMap(nil, f.list...)
}
