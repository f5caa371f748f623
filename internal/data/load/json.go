package load

import (
	"bytes"
	"encoding/json"
	"errors"
	"regexp"

	"go.yaml.in/yaml/v3"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// parseJSON returns the nodes of a spec that is a JSON object, or nil. The YAML parser refuses some JSON that
// serialisers write, such as \/ and surrogate pairs. The real tools refuse those too, so only specs come here.
func (r *reader) parseJSON() *yaml.Node {
	if r.dialect != Spec || !bytes.HasPrefix(bytes.TrimLeft(r.text, " \t\n"), []byte("{")) || !json.Valid(r.text) {
		return nil
	}
	document := &yaml.Node{}
	open := []*yaml.Node{document}
	for i := 0; i < len(r.text); {
		n, length := jsonToken(r.text[i:])
		if n != nil {
			at := r.seek(i).mark
			n.Line, n.Column = at.line+1, at.column+1
			parent := open[len(open)-1]
			parent.Content = append(parent.Content, n)
		}
		switch r.text[i] {
		case '{', '[':
			open = append(open, n)
		case '}', ']':
			open = open[:len(open)-1]
		}
		i += length
	}
	return document.Content[0]
}

// jsonToken reads the next token of valid JSON. It returns no node for punctuation and space.
func jsonToken(text []byte) (n *yaml.Node, length int) {
	switch text[0] {
	case ' ', '\t', '\n', ',', ':', '}', ']':
		return nil, 1
	case '{':
		return &yaml.Node{Kind: yaml.MappingNode}, 1
	case '[':
		return &yaml.Node{Kind: yaml.SequenceNode}, 1
	case '"':
		length, _ = quotedLength(text)
		n = &yaml.Node{Kind: yaml.ScalarNode, Style: yaml.DoubleQuotedStyle, Value: string(text[1 : length-1])}
		if bytes.IndexByte(text[:length], '\\') >= 0 {
			_ = json.Unmarshal(text[:length], &n.Value) // the whole text is valid
		}
		return n, length
	}
	length = bytes.IndexAny(text, " \t\n,}]")
	return &yaml.Node{Kind: yaml.ScalarNode, Value: string(text[:length])}, length
}

// MistakenForJSON reports each document that starts with `{` and is not JSON. Kubernetes' decoders choose their
// parser by that character, and do not fall back to YAML. Patches are always read as YAML.
func MistakenForJSON(file string, data []byte) diag.List {
	if bytes.HasPrefix(data, utf8BOM) || UTF16Order(data) != nil {
		return nil // the first character is the byte order mark, so the file is read as YAML
	}
	r := newReader(file, Text(data), Kubernetes)
	start := 0
	for _, cut := range append(separatorLine.FindAllIndex(r.text, -1), []int{len(r.text), len(r.text)}) {
		part := r.text[start:cut[0]]
		var fault *json.SyntaxError
		looksLikeJSON := bytes.HasPrefix(bytes.TrimSpace(part), []byte("{"))
		if looksLikeJSON && errors.As(json.Unmarshal(part, new(json.RawMessage)), &fault) {
			at := start + int(fault.Offset) - 1
			d := diag.Errorf(ruleSyntax,
				"Kubernetes reads a document that starts with `{` as JSON, and this one is not JSON from here on").
				Helpf("use double quotes around every key and text, and no comment or trailing comma; " +
					"or write block YAML")
			r.report(d, r.span(at, at+1), "")
		}
		// A separator that ends no document is the first line of the next.
		if len(part) > 0 {
			start = cut[1]
		}
	}
	return r.found
}

var separatorLine = regexp.MustCompile(`(?m)^---.*\n`)
