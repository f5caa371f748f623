package outline

import (
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// In this file, parent is the column of the key or dash that a value belongs to, or -1 at the top.

// documents reads those of a file, or of a `|` block.
func (p *parser) documents(parent int) (all []*tree.Node) {
	for p.skip(); p.pos < len(p.text) && (!p.startsLine() || p.column() > parent); p.skip() {
		if p.atMarker() {
			p.take(len("---"))
			continue
		}
		seen := p.found != nil
		document := p.value(parent, false)
		for p.skip(); !p.outside(parent); p.skip() {
			p.dropLine()
		}
		if all = append(all, document); !seen && p.found != nil {
			p.holder = document
		}
	}
	return all
}

func (p *parser) atDash() bool { return p.at("-") && p.isSpace(p.pos+1) }

func (p *parser) value(parent int, afterKey bool) *tree.Node {
	return p.anchored(func() *tree.Node {
		switch {
		case afterKey && p.startsLine() && p.column() == parent && p.atDash():
			return p.list(parent)
		case p.outside(parent):
			return null
		case p.at("{["):
			return p.bracketed(parent)
		case p.at("|>"):
			return p.literal(parent)
		case afterKey && !p.startsLine():
			w := p.word(false)
			if w.Quote == "" && strings.Contains(w.Text+" ", ": ") { // YAML would take it for a second key
				p.remove(w.Start, w.End)
			}
			return p.scalar(w, Cursor{})
		case p.atDash():
			return p.list(parent)
		}
		return p.mapping(parent)
	})
}

// literal reads a `|` block as YAML. Of several documents it returns the one with the cursor, or else the first.
func (p *parser) literal(parent int) *tree.Node {
	p.toLineEnd()
	p.last = p.pos
	if p.skip(); p.outside(parent) || len(p.path) == 0 {
		return null
	}
	margin, embedded, seen := p.margin, p.embedded, p.found != nil
	p.margin, p.embedded = p.column(), len(p.path)
	documents := append(p.documents(parent), null)
	p.margin, p.embedded = margin, embedded
	if !seen && p.found != nil {
		return p.holder
	}
	return documents[0]
}

func (p *parser) list(parent int) *tree.Node {
	list, indent := tree.NewList(nil), p.column()
	for first := true; ; first = false {
		switch p.skip(); {
		case p.column() == indent && p.atDash() && (first || p.startsLine()):
			p.take(1)
			list.Items = append(list.Items, p.below(strconv.Itoa(list.Len()), func() *tree.Node {
				return p.value(indent, false)
			}))
		case p.outside(parent):
			return list
		case p.column() == indent && p.startsLine(): // an item that lacks its dash yet
			w := p.word(true)
			p.mark(w, Cursor{Key: true, Value: true})
			p.pos = w.Start
			p.dropLine()
		default:
			p.dropLine()
		}
	}
}

// mapping reads a map, or the one word that stands in its place.
func (p *parser) mapping(parent int) *tree.Node {
	var entries fields
	indent := p.column()
	for first := true; first || !p.outside(parent); first = false {
		if !first && (p.column() != indent || !p.startsLine() || p.atDash()) {
			p.dropLine()
			p.skip()
			continue
		}
		w := p.word(true)
		hasColon := p.colon(w)
		if !hasColon {
			p.skip()
		}
		switch hasValue := hasColon || p.startsLine() && !p.outside(indent); {
		case hasValue:
			if !hasColon {
				p.insert(w.End, ":")
			}
			key := p.mark(w, Cursor{Key: true, HasColon: hasColon})
			entries.add(key, p.below(key, func() *tree.Node { return p.value(indent, true) }))
		case first && (p.outside(parent) || p.atDash()):
			if !p.outside(parent) { // above a list's first item
				p.mark(w, Cursor{Key: true, Value: true})
				p.remove(w.Start, w.End)
				return p.list(parent)
			}
			return p.scalar(w, Cursor{Key: true})
		default:
			p.mark(w, Cursor{Key: true})
			p.remove(w.Start, w.End)
		}
		p.skip()
	}
	return entries.node()
}
