package tree

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"
)

// AppendJSON appends the value as compact JSON, in the map's own order. Unknown and absent values are null.
func (n *Node) AppendJSON(out []byte) []byte {
	switch {
	case !n.IsSet():
		return append(out, "null"...)
	case n.Kind == String:
		return appendJSONString(out, n.Text)
	case n.Kind == List:
		out = append(out, '[')
		for i, item := range n.Items {
			if i > 0 {
				out = append(out, ',')
			}
			out = item.AppendJSON(out)
		}
		return append(out, ']')
	case n.Kind == Map:
		out = append(out, '{')
		for i, field := range n.Fields {
			if i > 0 {
				out = append(out, ',')
			}
			out = field.Value.AppendJSON(append(appendJSONString(out, field.Key), ':'))
		}
		return append(out, '}')
	}
	return append(out, n.Text...)
}

// appendJSONString differs from encoding/json in leaving <, > and & readable, and in not allocating.
func appendJSONString(out []byte, text string) []byte {
	out = append(out, '"')
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out = append(out, '\\', byte(r))
		case r == '\n':
			out = append(out, `\n`...)
		case r < ' ':
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, '"')
}

// MarshalJSON implements json.Marshaler.
func (n *Node) MarshalJSON() ([]byte, error) { return n.AppendJSON(nil), nil }

// String gives the value as JSON.
func (n *Node) String() string { return string(n.AppendJSON(nil)) }

// FromJSON converts trusted JSON, giving every value one origin.
func FromJSON(data []byte, origin *Origin) (*Node, error) {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	return decodeJSON(decoder, origin)
}

// MustJSON is FromJSON for a constant.
func MustJSON(text string, origin *Origin) *Node {
	node, err := FromJSON([]byte(text), origin)
	if err != nil {
		panic(fmt.Sprintf("%s: %v", text, err))
	}
	return node
}

func decodeJSON(decoder *json.Decoder, origin *Origin) (*Node, error) {
	token, err := decoder.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return NewString(token, origin), nil
	case bool:
		return NewBool(token, origin), nil
	case json.Number:
		if strings.ContainsAny(token.String(), ".eE") {
			return &Node{Kind: Float, Text: token.String(), Origin: origin}, nil
		}
		return &Node{Kind: Int, Text: token.String(), Origin: origin}, nil
	case json.Delim:
		var children []*Node
		for decoder.More() {
			child, err := decodeJSON(decoder, origin)
			if err != nil {
				return nil, err
			}
			children = append(children, child)
		}
		if _, err := decoder.Token(); err != nil {
			return nil, err
		}
		if token == '[' {
			return NewList(origin, children...), nil
		}
		node := NewMap(origin)
		for i := 0; i+1 < len(children); i += 2 {
			node.Fields = append(node.Fields, Field{children[i].Text, children[i+1]})
		}
		return node, nil
	}
	return NewNull(origin), nil
}
