package load

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// FuzzDocuments checks that any bytes give valid values or findings, each at a line of the file.
func FuzzDocuments(f *testing.F) {
	files := []string{"a.yaml", "a.json", "a.cue"}
	for i, m := range brokenYAML {
		f.Add([]byte(m.text), uint8(0), uint8(i))
	}
	for _, m := range brokenCUE {
		f.Add([]byte(m.text), uint8(2), uint8(Spec))
	}
	f.Add([]byte(`{"a": [1.5e3, "\/", {"b": null}]}`), uint8(1), uint8(Spec))
	seed := []byte("apiVersion: kubeadm.k8s.io/v1\na: &a {b: !!int 010}\n? c\n: {<<: [*a]}\n" +
		"d: |\n  e: 'f'\n---\n- >\n  g\n")
	f.Add(seed, uint8(0), uint8(Kubernetes))
	f.Fuzz(func(t *testing.T, data []byte, format, dialect uint8) {
		file, lines := files[int(format)%len(files)], bytes.Count(Text(data), newline)+1
		documents, found := Documents(file, data, Dialect(dialect%3))
		inFile := func(name string, line, column int) bool {
			return name == file && line >= 1 && line <= lines && column >= 1
		}
		for _, document := range slices.Clone(documents) {
			document.Find(func(n *tree.Node) bool {
				embedded, more := Embedded(n, data, Kubernetes)
				documents, found = append(documents, embedded...), append(found, more...)
				return false
			})
		}
		for _, d := range found {
			if !inFile(d.File, d.Line, d.Column) || d.Message == "" || d.Help == "" {
				t.Errorf("got the finding %+v", d)
			}
		}
		for _, document := range documents {
			misplaced := document.Find(func(n *tree.Node) bool {
				return !inFile(n.Origin.File, int(n.Origin.Value.Line), int(n.Origin.Value.Column))
			})
			if misplaced != nil || !json.Valid(document.AppendJSON(nil)) {
				t.Errorf("got the document %s, with a value at %+v", document, misplaced.From())
			}
		}
	})
}
