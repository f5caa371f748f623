package yamledit

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Remove takes an entry out of its map or list, and leaves its comments. If that empties a value whose key is one of
// prune, that goes too. Any other becomes {} or [], because a null would mean something else.
func (t *Text) Remove(path Path, prune ...string) *Text { return t.remove(path, prune, false) }

// remove is Remove for an entry whose comments may have moved elsewhere.
func (t *Text) remove(path Path, prune []string, withComments bool) *Text {
	e, ok := t.entry(path)
	if !ok {
		return nil
	}
	cut, want := t.cut(path, e, withComments), with(t.root, path, nil)
	if t.Get(path.Parent()).Len() > 1 {
		return t.edited(want, cut)
	}
	var emptied *Text
	empty := want.Get(path.Parent()...).String()
	switch owner, hasOwner := t.entry(path.Parent()); {
	case e.inFlow:
		emptied = t.edited(want, cut)
	case hasOwner && t.startsLine(e.start):
		emptied = t.edited(want, insertion(owner.value, " "+empty), cut)
	default:
		words := append([]string{empty}, t.comments(e.start, e.end)...)
		emptied = t.edited(want, splice{e.start, e.end, strings.Join(words, " ")})
	}
	if len(path) > 2 && slices.Contains(prune, path.Parent().Key()) {
		return emptied.remove(path.Parent(), prune, false)
	}
	return emptied
}

// cut returns the splice that deletes an entry.
func (t *Text) cut(path Path, e entry, withComments bool) splice {
	if e.inFlow {
		return t.cutFromFlow(path, e)
	}
	indent, kept := spaces(t.column(e.start)), ""
	if !withComments {
		for _, comment := range t.comments(e.start, e.end) {
			kept += indent + comment + "\n"
		}
	}
	switch {
	case !t.startsLine(e.start): // the next key moves up behind the dash
		next := len(t.source) - len(strings.TrimLeft(t.source[e.end:], " \n"))
		return splice{e.start, next, strings.TrimPrefix(kept+indent, indent)}
	case withComments:
		return splice{t.head(e), e.end + 1, ""}
	}
	return splice{t.lineStart(e.start), e.end + 1, kept}
}

// cutFromFlow deletes an entry with one comma, and its line if nothing else stands there.
func (t *Text) cutFromFlow(path Path, e entry) splice {
	start, end := e.start, e.end
	rest, hasComma := strings.CutPrefix(strings.TrimLeft(t.source[end:], " \t"), ",")
	if hasComma {
		end = len(t.source) - len(strings.TrimLeft(rest, " \t"))
	} else if previous, ok := t.before(path.Parent(), e.start); ok {
		comments := ""
		for _, comment := range t.comments(previous.end, e.end) {
			comments += " " + comment + "\n" + spaces(t.column(e.start))
		}
		return splice{previous.end, end, comments}
	}
	if t.startsLine(start) && t.source[end] == '\n' {
		start, end = t.lineStart(start), end+1
	}
	return splice{start, end, ""}
}

// before returns the last entry of a list or map that starts before an offset.
func (t *Text) before(path Path, offset int) (entry, bool) {
	node := t.Get(path)
	for i := node.Len() - 1; i >= 0; i-- {
		key, value := child(node, i)
		span := value.Origin.Key
		if node.Kind == tree.List {
			span = value.Origin.Value
		}
		if start, _ := t.offset(span); start < offset {
			if e, ok := t.entry(path.With(key)); ok {
				return e, true
			}
		}
	}
	return entry{}, false
}
