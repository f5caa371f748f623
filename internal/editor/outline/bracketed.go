package outline

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// bracketed reads {…} or […]. In YAML, one that is left open ends before a line that is indented no more than parent.
func (p *parser) bracketed(parent int) *tree.Node {
	isMap := p.at("{")
	p.take(1)
	if isMap {
		return p.entries('}', parent)
	}
	list := tree.NewList(nil)
	p.each(']', parent, func() {
		list.Items = append(list.Items, p.below(strconv.Itoa(list.Len()), func() *tree.Node { return p.item(parent) }))
	})
	return list
}

// each calls read for every entry up to a closing bracket, or with closer 0 up to the end of the text.
func (p *parser) each(closer byte, parent int, read func()) {
	p.brackets++
	defer func() { p.brackets-- }()
	for separated := true; ; {
		switch p.skip(); {
		case closer != 0 && p.peek(p.pos) == closer:
			p.take(1)
			return
		case closer == 0 && p.pos == len(p.text):
			return
		case closer != 0 && (p.at("]}") || p.outside(parent)):
			p.insert(p.last, string(closer))
			return
		case p.at(",:]}"):
			p.take(1)
			separated = true
		case p.brackets > maxDepth:
			p.dropLine()
		default:
			if !separated && p.syntax != CUE {
				p.insert(p.last, ",")
			}
			read()
			separated = false
		}
	}
}

func (p *parser) entries(closer byte, parent int) *tree.Node {
	var entries fields
	p.each(closer, parent, func() {
		if p.at("{[") { // in CUE, the body of an `if`, or what follows a `&`
			entries.merged = append(entries.merged, p.bracketed(parent))
			return
		}
		w := p.word(true)
		if p.colon(w) {
			entries.add(p.entry(w, parent))
			return
		}
		p.mark(w, Cursor{Key: true})
		if p.syntax == CUE && w.Quote == "" && plainName.MatchString(w.Text) {
			p.insert(w.End, ": null")
		}
	})
	return entries.node()
}

var plainName = regexp.MustCompile(`^[a-z]\w*$`)

// entry reads the value of a key whose colon has been passed.
func (p *parser) entry(w Word, parent int) (key string, value *tree.Node) {
	if key = p.mark(w, Cursor{Key: true, HasColon: true}); p.syntax == CUE && w.Quote == "" {
		key = strings.TrimRight(key, "?!")
	}
	return key, p.below(key, func() *tree.Node {
		if p.skip(); p.at(",]}\n") || p.startsLine() && (!p.at("{[") || p.outside(parent)) {
			if p.syntax == CUE {
				p.insert(p.last, " null")
			}
			return null
		}
		return p.item(parent)
	})
}

// item reads a value inside brackets.
func (p *parser) item(parent int) *tree.Node {
	return p.anchored(func() *tree.Node {
		switch {
		case p.at("{["):
			return p.bracketed(parent)
		case p.syntax == CUE && p.startsWith(`"""`):
			inside, _, _ := bytes.Cut(p.text[p.pos+len(`"""`):], []byte(`"""`))
			p.take(min(len(inside)+2*len(`"""`), len(p.text)-p.pos))
			return null
		}
		w := p.word(true)
		if p.colon(w) { // CUE's a: b: c, and YAML's [a: b]
			return tree.NewMap(nil, tree.F(p.entry(w, parent)))
		}
		if p.skip(); p.syntax == CUE && !p.startsLine() && p.at("{[") { // #Pool & {…}
			return p.bracketed(parent)
		}
		return p.scalar(w, Cursor{Key: p.syntax == CUE})
	})
}
