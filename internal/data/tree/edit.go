package tree

import (
	"slices"
	"strings"
)

// With returns the map with key set to value, or removed if value is nil. A nil map counts as empty.
func (n *Node) With(key string, value *Node) *Node {
	if n.child(key) == value {
		return n
	}
	edited := &Node{Kind: Map, Origin: value.From()}
	if n.Is(Map) {
		edited.Origin = n.Origin
		edited.Fields = append(make([]Field, 0, len(n.Fields)+1), n.Fields...)
	}
	i := slices.IndexFunc(edited.Fields, func(f Field) bool { return f.Key == key })
	switch {
	case i < 0 && value != nil:
		edited.Fields = append(edited.Fields, Field{key, value})
	case i >= 0 && value == nil:
		edited.Fields = slices.Delete(edited.Fields, i, i+1)
	case i >= 0:
		edited.Fields[i].Value = value
	}
	return edited
}

// WithPath is With for a nested key. It creates the maps on the way.
func (n *Node) WithPath(path []string, value *Node) *Node {
	if len(path) == 0 {
		return value
	}
	return n.With(path[0], n.child(path[0]).WithPath(path[1:], value))
}

// Without returns the map less these keys.
func (n *Node) Without(keys ...string) *Node {
	return n.Rewrite(func(key string, value *Node) *Node {
		if slices.Contains(keys, key) {
			return nil
		}
		return value
	})
}

// Rewrite passes each entry of a map through edit, and drops those for which it returns nil.
// It returns n itself if nothing changed.
func (n *Node) Rewrite(edit func(key string, value *Node) *Node) *Node {
	if !n.Is(Map) {
		return n
	}
	var edited *Node
	for i, field := range n.Fields {
		value := edit(field.Key, field.Value)
		if edited == nil && value != field.Value {
			fields := append(make([]Field, 0, len(n.Fields)), n.Fields[:i]...)
			edited = &Node{Kind: Map, Origin: n.Origin, Fields: fields}
		}
		if edited != nil && value != nil {
			edited.Fields = append(edited.Fields, Field{field.Key, value})
		}
	}
	if edited == nil {
		return n
	}
	return edited
}

// OrNil returns nil in place of an empty list or map.
func (n *Node) OrNil() *Node {
	if (n.Is(Map) || n.Is(List)) && n.Len() == 0 {
		return nil
	}
	return n
}

// Sorted returns the map with its own keys in order.
func (n *Node) Sorted() *Node {
	byKey := func(a, b Field) int { return strings.Compare(a.Key, b.Key) }
	if !n.Is(Map) || slices.IsSortedFunc(n.Fields, byKey) {
		return n
	}
	sorted := *n
	sorted.Fields = slices.SortedStableFunc(slices.Values(n.Fields), byKey)
	return &sorted
}

// At returns the value with one new origin throughout.
func (n *Node) At(origin *Origin) *Node {
	if n == nil {
		return nil
	}
	moved := &Node{Kind: n.Kind, Text: n.Text, Origin: origin}
	for _, item := range n.Items {
		moved.Items = append(moved.Items, item.At(origin))
	}
	for _, field := range n.Fields {
		moved.Fields = append(moved.Fields, Field{field.Key, field.Value.At(origin)})
	}
	return moved
}

// Over returns the value, marked as having replaced old.
func (n *Node) Over(old *Node) *Node {
	if n == nil || old == nil || n == old {
		return n
	}
	marked := *n
	marked.Overrode = old
	if n.Overrode != nil {
		marked.Overrode = n.Overrode.Over(old)
	}
	return &marked
}

// Merge applies patch as RFC 7386 does: maps merge, anything else replaces, and null deletes.
func Merge(base, patch *Node) *Node { return merge(base, patch, false) }

// Overlay is Merge, except that a null stays in the result.
func Overlay(base, patch *Node) *Node { return merge(base, patch, true) }

func merge(base, patch *Node, keepNull bool) *Node {
	switch {
	case patch == nil:
		return base
	case patch.Kind == Null && !keepNull:
		return nil
	case patch.Kind != Map:
		return patch.Over(base)
	case !base.Is(Map):
		return patch.Rewrite(func(_ string, value *Node) *Node { return merge(nil, value, keepNull) }).Over(base)
	case len(patch.Fields) == 0:
		return base
	}
	pending := make(map[string]*Node, len(patch.Fields))
	for _, field := range patch.Fields {
		pending[field.Key] = field.Value
	}
	merged := &Node{Kind: Map, Origin: patch.Origin, Overrode: base.Overrode}
	if patch.Origin.Written() == nil && base.Origin != nil {
		merged.Origin = base.Origin
	}
	merged.Fields = make([]Field, 0, len(base.Fields)+len(patch.Fields))
	add := func(key string, old *Node) {
		if value := merge(old, pending[key], keepNull); value != nil {
			merged.Fields = append(merged.Fields, Field{key, value})
		}
		delete(pending, key)
	}
	for _, field := range base.Fields {
		add(field.Key, field.Value)
	}
	for _, field := range patch.Fields {
		add(field.Key, nil)
	}
	return merged
}

// Diff returns the merge patch that turns the map from into the map to, or nil if they are equal.
// Its nulls take the origin removed.
func Diff(from, to *Node, removed *Origin) *Node {
	patch := NewMap(to.From())
	for key, want := range to.All() {
		switch have := from.child(key); {
		case Equal(have, want):
		case have.Is(Map) && want.Is(Map):
			patch.Fields = append(patch.Fields, Field{key, Diff(have, want, removed)})
		default:
			patch.Fields = append(patch.Fields, Field{key, want})
		}
	}
	for key := range from.All() {
		if to.child(key) == nil {
			patch.Fields = append(patch.Fields, Field{key, NewNull(removed)})
		}
	}
	return patch.OrNil()
}

// Equal compares values, whatever their origins and the order of their keys.
func Equal(a, b *Node) bool {
	if a == b || a == nil || b == nil {
		return a == b
	}
	if a.Kind != b.Kind || a.Text != b.Text || a.Len() != b.Len() || !slices.EqualFunc(a.Items, b.Items, Equal) {
		return false
	}
	return slices.EqualFunc(a.Sorted().Fields, b.Sorted().Fields, func(x, y Field) bool {
		return x.Key == y.Key && Equal(x.Value, y.Value)
	})
}
