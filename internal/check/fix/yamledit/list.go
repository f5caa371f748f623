package yamledit

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// ListEntries turns maps into lists of `name` and `value`, in the same order. It takes them all at once, since one
// may be an alias of another.
func (t *Text) ListEntries(paths ...Path) *Text {
	if t == nil {
		return nil
	}
	var splices []splice
	want, done := t.root, map[tree.Span]bool{}
	for _, path := range paths {
		node, list := t.Get(path), tree.NewList(nil)
		if !node.Is(tree.Map) {
			return nil
		}
		for key, value := range node.All() {
			if value.Kind == tree.Null {
				value = tree.NewString("", nil)
			}
			item := tree.NewMap(nil, tree.F("name", tree.NewString(key, nil)), tree.F("value", value))
			list.Items = append(list.Items, item)
		}
		if want = with(want, path, list); !done[node.Origin.Value] && t.isWrittenHere(path) {
			done[node.Origin.Value] = true
			splices = append(splices, t.listed(path)...)
		}
	}
	return t.edited(want, splices...)
}

func (t *Text) listed(path Path) (splices []splice) {
	node := t.Get(path)
	name, value := t.spell(tree.NewString("name", nil)), t.spell(tree.NewString("value", nil))
	if t.isFlow(node) {
		opening := t.content(node)
		end := t.flowEnd(opening, ",]}\n")
		splices = append(splices, splice{opening, opening + 1, "["}, splice{end - 1, end, "]"})
	}
	// Splices at one offset are made in this order, and the closing bracket must come last.
	var inner []splice
	for key, old := range node.All() {
		e, ok := t.entry(path.With(key))
		if !ok {
			return nil
		}
		if old.Kind == tree.Null { // kubeadm reads it as an empty text
			e.value = min(t.flowEnd(e.value, ",]}\n"), e.end)
		}
		text := t.source[e.value:e.end]
		if old.Kind == tree.Null {
			text = ` ""` + text
		}
		written := t.source[e.start:e.keyEnd]
		if e.inFlow {
			text = "{" + name + ": " + written + ", " + value + ": " + strings.TrimLeft(text, " ") + "}"
		} else {
			text = "- name: " + written + shift("\n"+spaces(t.column(e.start))+"value:"+text, len("- "))
		}
		inner = append(inner, splice{e.start, e.end, text})
	}
	return append(inner, splices...)
}
