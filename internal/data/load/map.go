package load

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// entries builds a map whose keys stay cheap to find however many there are.
type entries struct {
	fields []tree.Field
	index  map[string]int
	// merged holds the keys that came from `<<`.
	merged map[string]bool
}

const smallMap = 16

func (e *entries) find(key string) int {
	if e.index == nil {
		return slices.IndexFunc(e.fields, func(f tree.Field) bool { return f.Key == key })
	}
	return e.index[key] - 1
}

func (e *entries) add(field tree.Field) {
	e.fields = append(e.fields, field)
	switch {
	case e.index != nil:
		e.index[field.Key] = len(e.fields)
	case len(e.fields) > smallMap:
		e.index = make(map[string]int, cap(e.fields))
		for i, field := range e.fields {
			e.index[field.Key] = i + 1
		}
	}
}

func (c *converter) fillMap(node *tree.Node, n *yaml.Node, start, depth int) {
	e := entries{fields: make([]tree.Field, 0, len(n.Content)/2)}
	for i := 0; i+1 < len(n.Content) && !c.stopped; i += 2 {
		keyNode, valueNode := n.Content[i], n.Content[i+1]
		n.Content[i], n.Content[i+1] = nil, nil
		key, span := c.key(keyNode, node.Origin.Path, start)
		at := c.relocate(span)
		if at.Line == node.Origin.Value.Line && at.Column == node.Origin.Value.Column {
			node.Origin.Value = at
		}
		if keyNode.Tag == "!!merge" {
			c.merge(&e, valueNode, node.Origin.Path, span, depth)
		} else if value := c.value(valueNode, tree.KeyPath(node.Origin.Path, key), at, depth+1); value != nil {
			c.set(&e, tree.F(key, value))
		}
	}
	node.Kind, node.Fields = tree.Map, e.fields
}

// key returns a key's text as written. mapStart is the offset of its map.
func (c *converter) key(n *yaml.Node, path string, mapStart int) (string, tree.Span) {
	start, end := c.extent(n)
	span := c.span(start, end)
	switch {
	case n.Kind == yaml.AliasNode && n.Alias.Kind == yaml.ScalarNode:
		return n.Alias.Value, span
	case n.Kind != yaml.ScalarNode:
		if !c.blameTemplate(c.lineAt(mapStart)) {
			c.fail(c.syntaxf("a key must be text, not a list or a map").
				Helpf("put the key in quotes"), span)
		}
		return "", span
	}
	if n.Anchor != "" {
		value := &tree.Node{Origin: &tree.Origin{File: c.file, Value: c.relocate(span)}}
		c.fillScalar(value, n, span)
		c.remember(n, value)
	}
	c.checkKey(n, path, start)
	return n.Value, span
}

func (c *converter) set(e *entries, field tree.Field) {
	if HasHole(field.Key) {
		field = tree.F(Hole, NewHole(field.Value.Origin))
	}
	i := e.find(field.Key)
	if i < 0 {
		e.add(field)
		return
	}
	if !e.merged[field.Key] && field.Key != Hole {
		c.add(c.duplicate(field.Key, e.fields[i].Value, field.Value))
	}
	delete(e.merged, field.Key)
	e.fields[i] = field
}

func (c *converter) duplicate(key string, first, second *tree.Node) diag.Diagnostic {
	newFinding, outcome := diag.Errorf, ""
	switch {
	case c.dialect == Kind:
		outcome = "; kind refuses the file"
	case c.dialect == Kubernetes && tree.Equal(first, second):
		// kubeadm and the kubelet log the repeat and run on with the last value.
		newFinding = diag.Warningf
	case c.dialect == Kubernetes:
		outcome = "; the first value is lost"
	}
	d := newFinding(ruleDuplicate, "`%s` is set twice in this map, first on line %d%s",
		shorten(key), first.Origin.Key.Line, outcome).AtKey(second).Relate(first.Origin, "first set here")
	if first.Is(tree.Map) && second.Is(tree.Map) {
		return d.Helpf("move the keys of both under one `%s`", shorten(key))
	}
	return d.Helpf("remove one of the two")
}

// merge applies `<<`. Among several maps the first wins, and the map's own keys win over all.
func (c *converter) merge(e *entries, n *yaml.Node, path string, at tree.Span, depth int) {
	sources := []*yaml.Node{n}
	if n.Kind == yaml.SequenceNode {
		sources = n.Content
	}
	if e.merged == nil {
		e.merged = map[string]bool{}
	} else if c.dialect != Kubernetes {
		c.report(diag.Errorf(ruleDuplicate, "`<<` is set twice in this map").
			Helpf("merge several maps with `<<: [*a, *b]`"), at, path)
	}
	taken := map[string]bool{}
	for _, source := range sources {
		value := c.value(source, path, tree.Span{}, depth)
		if !value.Is(tree.Map) {
			c.fail(c.syntaxf("`<<` merges only a map, or a list of maps").
				Helpf("write `<<: *name`, where `&name` marks a map"), at)
			return
		}
		if source.Kind != yaml.AliasNode {
			c.spent.values += value.Len() // each level of `<<: {<<: …}` handles the same keys again
		}
		if !c.afford(path, "", depth, at) {
			return
		}
		for _, field := range value.Fields {
			switch i := e.find(field.Key); {
			case i < 0:
				e.add(field)
			case c.dialect == Kubernetes && !taken[field.Key]:
				c.overrule(e, i, field)
			default:
				continue
			}
			e.merged[field.Key], taken[field.Key] = true, true
		}
	}
}

// overrule follows sigs.k8s.io/yaml, which applies `<<` where it stands, over the keys above it.
func (c *converter) overrule(e *entries, i int, field tree.Field) {
	if own := e.fields[i].Value; !e.merged[field.Key] && !tree.Equal(own, field.Value) {
		c.add(diag.Errorf(ruleDuplicate,
			"`%s` is lost: Kubernetes lets the `<<` below it set the key again", shorten(field.Key)).
			AtKey(own).Relate(field.Value.Origin, "the value that replaces it").
			Helpf("move `<<` to the top of the map"))
	}
	e.fields[i] = field
}
