package load

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io"

	"go.yaml.in/yaml/v3"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

const (
	quotedStyles = yaml.SingleQuotedStyle | yaml.DoubleQuotedStyle
	blockStyles  = yaml.LiteralStyle | yaml.FoldedStyle
)

func (r *reader) documents() []*tree.Node {
	if !r.checkEntries() {
		return nil
	}
	var documents []*tree.Node
	for root := range r.parse {
		c := converter{reader: r}
		if document := c.value(root, r.root, tree.Span{}, 0); document != nil && document.Kind != tree.Null {
			documents = append(documents, document)
		}
		if r.stopped {
			break
		}
	}
	if r.broken {
		return nil
	}
	return documents
}

// parse yields the root of each document, and reports the syntax error that ends them early.
func (r *reader) parse(yield func(*yaml.Node) bool) {
	if root := r.parseJSON(); root != nil {
		yield(root)
		return
	}
	text := r.text
	if rest, declared := bytes.CutPrefix(text, []byte("%YAML 1.2")); declared && r.dialect == Spec {
		text = append([]byte("%YAML 1.1"), rest...) // the only version that the parser lets pass
	}
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return
		case err != nil:
			r.explain(r.failureOf(decoder, err))
			return
		case !yield(document.Content[0]):
			return
		}
	}
}

// converter turns one parsed document into a tree. Its methods return nil once the reading has stopped.
type converter struct {
	*reader
	anchored map[*yaml.Node]*tree.Node
}

func (c *converter) value(n *yaml.Node, path string, key tree.Span, depth int) *tree.Node {
	start, end := c.extent(n)
	span := c.span(start, end)
	if n.Kind == yaml.AliasNode {
		return c.alias(n, span, path, key, depth)
	}
	if !c.afford(path, n.Value, depth, span) {
		return nil
	}
	node := &tree.Node{Origin: &tree.Origin{File: c.file, Path: path, Value: c.relocate(span), Key: key}}
	switch n.Kind {
	case yaml.MappingNode:
		c.fillMap(node, n, start, depth)
	case yaml.SequenceNode:
		node.Kind, node.Items = tree.List, make([]*tree.Node, len(n.Content))
		for i := 0; i < len(n.Content) && !c.stopped; i++ {
			node.Items[i] = c.value(n.Content[i], tree.IndexPath(path, i), tree.Span{}, depth+1)
			n.Content[i] = nil // the parser's nodes are freed as the tree grows
		}
	default:
		c.fillScalar(node, n, span)
		c.checkValue(node, n, start, end)
	}
	if n.Style&yaml.TaggedStyle != 0 && c.dialect == Spec && !coreTags[n.Tag] {
		c.fail(c.syntaxf("`%s` is read as a YAML tag, and a spec has none", shorten(n.Tag)).
			Helpf("put text that starts with `!` in quotes"), span)
	}
	if c.stopped {
		return nil
	}
	c.remember(n, node)
	return node
}

var coreTags = map[string]bool{
	"!!str": true, "!!int": true, "!!float": true, "!!bool": true, "!!null": true, "!!map": true, "!!seq": true,
}

func (c *converter) fillScalar(node *tree.Node, n *yaml.Node, span tree.Span) {
	node.Kind, node.Text = tree.String, n.Value
	switch {
	case isUnknown(n.Value):
		node.Kind, node.Text = tree.Unknown, Hole
	case n.Style == 0:
		node.Origin.Plain = n.Value
		node.Kind, node.Text = c.dialect.resolve(n.Value)
		if c.dialect == Kubernetes && len(n.Value) <= len("-.inf") && nonFinitePattern.MatchString(n.Value) {
			c.fail(c.syntaxf("`%s` is read as a number that Kubernetes cannot hold", n.Value).
				Helpf("write a finite number, or put the text in quotes"), span)
		}
	case n.Style&yaml.TaggedStyle == 0 || n.Tag == "!!str":
	case n.Tag == "!!binary" && c.dialect != Spec:
		decoded, err := base64.StdEncoding.DecodeString(n.Value)
		if node.Text = string(decoded); err != nil {
			c.fail(c.syntaxf("the value after `!!binary` is not base64").Helpf("remove the tag"), span)
		}
	case coreTags[n.Tag]:
		node.Kind, node.Text = c.dialect.resolve(n.Value)
		tags := map[tree.Kind]string{tree.Null: "!!null", tree.Bool: "!!bool", tree.Int: "!!int", tree.Float: "!!float"}
		if tags[node.Kind] != n.Tag && (node.Kind != tree.Int || n.Tag != "!!float") {
			c.fail(c.syntaxf("%q does not suit its tag `%s`", shorten(n.Value), n.Tag).
				Helpf("remove the tag"), span)
		}
	}
}

// extent returns the bytes of a scalar or an alias, or the first byte of a list or map.
func (c *converter) extent(n *yaml.Node) (start, end int) {
	start = c.offset(mark{n.Line - 1, n.Column - 1})
	if n.Kind == yaml.ScalarNode && n.Value == "" && n.Style&(quotedStyles|blockStyles) == 0 {
		if start == len(c.text) && start > 0 && c.text[start-1] == '\n' {
			start--
		}
		return start, start
	}
	if n.Kind == yaml.ScalarNode {
		start = skipProperties(c.text, start)
	}
	rest := c.text[start:]
	switch {
	case n.Kind == yaml.AliasNode:
		return start, start + 1 + len(n.Value)
	case n.Kind != yaml.ScalarNode || n.Style&blockStyles != 0 || len(rest) == 0:
		return start, start + 1
	case n.Style&quotedStyles != 0:
		length, _ := quotedLength(rest)
		return start, start + length
	}
	firstLine, _, _ := bytes.Cut(rest[:min(len(n.Value), len(rest))], newline)
	return start, start + len(bytes.TrimRight(firstLine, " \t"))
}

// skipProperties passes over a scalar's anchor and tag, which the parser counts as its start.
func skipProperties(text []byte, offset int) int {
	for offset < len(text) && (text[offset] == '&' || text[offset] == '!' || text[offset] == '#') {
		ends := " \t\n"
		if text[offset] == '#' {
			ends = "\n"
		}
		length := bytes.IndexAny(text[offset:], ends)
		if length < 0 {
			break
		}
		offset = len(text) - len(bytes.TrimLeft(text[offset+length:], " \t\n"))
	}
	return offset
}

func (c *converter) remember(n *yaml.Node, node *tree.Node) {
	if n.Anchor == "" {
		return
	}
	if c.anchored == nil {
		c.anchored = map[*yaml.Node]*tree.Node{}
	}
	c.anchored[n] = node
}

func (c *converter) alias(n *yaml.Node, use tree.Span, path string, key tree.Span, depth int) *tree.Node {
	target := c.anchored[n.Alias]
	if target == nil {
		c.fail(c.syntaxf(
			"`*%s` stands inside the value that it names, or in another document", shorten(n.Value)).
			Helpf("use an alias after the end of its anchor's value, in the same document"), use)
		return nil
	}
	node := c.copy(target, use, path, depth)
	if node != nil {
		node.Origin.Key = key
	}
	return node
}

// copy expands an alias. The copy keeps the anchor's lines and columns, and gets the paths of the alias.
func (c *converter) copy(from *tree.Node, use tree.Span, path string, depth int) *tree.Node {
	if !c.afford(path, from.Text, depth, use) {
		return nil
	}
	origin := *from.Origin
	origin.Path = path
	node := &tree.Node{Kind: from.Kind, Text: from.Text, Origin: &origin}
	for i := 0; i < len(from.Items) && !c.stopped; i++ {
		node.Items = append(node.Items, c.copy(from.Items[i], use, tree.IndexPath(path, i), depth+1))
	}
	for i := 0; i < len(from.Fields) && !c.stopped; i++ {
		field := from.Fields[i]
		value := c.copy(field.Value, use, tree.KeyPath(path, field.Key), depth+1)
		node.Fields = append(node.Fields, tree.F(field.Key, value))
	}
	if c.stopped {
		return nil
	}
	return node
}
