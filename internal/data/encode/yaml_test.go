package encode_test

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/dev/soak"
)

var sample = tree.MustJSON(`{"z": {"b": 1.50, "a": null}, "name": "no",
	"args": [{"value": "1.30", "name": "v"}, ["--x", "100Mi"], {}],
	"kind": "K", "apiVersion": "k8s.io/v1", "ip": "10.0.0.1:6443", "none": [],
		"text": "a:\n  b\n\nc\n", "cut": "a\nb"}`, nil)

func wantText(t *testing.T, got []byte, want string) {
	t.Helper()
	if string(got) != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestYAML(t *testing.T) {
	wantText(t, encode.YAML(nil, sample, tree.NewMap(nil)), `apiVersion: k8s.io/v1
kind: K
name: "no"
args:
  - name: v
    value: "1.30"
  - - --x
    - 100Mi
  - {}
cut: |-
  a
  b
ip: 10.0.0.1:6443
none: []
text: |
  a:
    b

  c
z:
  a: null
  b: 1.50
---
{}
`)
}

func TestOrdered(t *testing.T) {
	long := strings.Repeat("x", encode.FlowWidth)
	document := sample.Without("text", "cut", "none").With("long", tree.NewStrings(nil, long))
	wantText(t, encode.Ordered(document), `z: {b: 1.50, a: null}
name: "no"
args:
  - {value: "1.30", name: v}
  - [--x, 100Mi]
  - {}
kind: K
apiVersion: k8s.io/v1
ip: 10.0.0.1:6443
long:
  - `+long+"\n")
}

func TestFlow(t *testing.T) {
	nested := tree.MustJSON(`{"b": ["x,y", "l\n", true], "a": {}}`, nil)
	wantText(t, []byte(encode.Flow(nested)), `{b: ["x,y", "l\n", true], a: {}}`)
	wantText(t, []byte(encode.Flow(nil)), "null")
}

func TestFile(t *testing.T) {
	document := tree.MustJSON(`{"a": 1}`, nil)
	wantText(t, encode.File(artifact.YAML("f", document, document)), "# "+artifact.Notice+"\na: 1\n---\na: 1\n")
	wantText(t, encode.File(artifact.Text("f", "as is")), "as is")
}

var fragments = append(strings.Split("0 1 7 9 . . - - + _ e E x o b : , ? # & * ! | > < = ~ ' \" % "+
	"@ ` \\ / [ ] { } a Z é 日 😀 “ ” ‘ ’ ‚ ‛ $ ; ( ) "+
	"y No ON true NULL .inf .NaN << --- ... 2001-02-03 T04:05:06Z ${X} {{x}} ======= <<<<<<<", " "),
	" ", " ", "\n", "\n", "\t", "\r", "\x01", "\x1b", "\x7f",
	"\u0085", "\u00a0", "\u200b", "\u2028", "\uFEFF", "\uFFFD", "\U000E0001")

func randomText(random *rand.Rand) string {
	var text strings.Builder
	pool := fragments
	if random.IntN(3) == 0 {
		pool = fragments[:16] // those that make up numbers
	}
	for range random.IntN(7) {
		text.WriteString(pool[random.IntN(len(pool))])
	}
	return text.String()
}

func TestAnyStringReadsBack(t *testing.T) {
	texts := []string{"\x00", strings.Repeat("k", 2000), strings.Repeat("\x01", 300)}
	texts = append(texts, "a\n\tb\n", "a\n---\n# b\n", "a\n b")
	texts = append(texts, fragments...)
	random := rand.New(rand.NewPCG(1, 2))
	for range soak.Rounds(300, 3000) {
		texts = append(texts, randomText(random))
	}
	for _, text := range texts {
		value := tree.NewString(text, nil)
		small := tree.NewMap(nil, tree.F(text, value))
		document := small.With("list", tree.NewList(nil, value, small, tree.NewList(nil, value, value)))
		for _, encoded := range [][]byte{encode.YAML(document), encode.Ordered(document),
			[]byte(encode.Flow(document))} {
			for reader, got := range readBack(encoded) {
				if !tree.Equal(got, document) {
					t.Fatalf("%q: %s read %s from\n%s", text, reader, got, encoded)
				}
			}
		}
	}
}

// readBack gives what each reader makes of the text, with nil where it complains.
func readBack(encoded []byte) map[string]*tree.Node {
	read := map[string]*tree.Node{"sigs.k8s.io/yaml": nil, "yaml.v3": nil}
	if converted, err := kubeyaml.YAMLToJSONStrict(encoded); err == nil {
		read["sigs.k8s.io/yaml"], _ = tree.FromJSON(converted, nil)
	}
	var value any
	if yaml.Unmarshal(encoded, &value) == nil {
		converted, _ := json.Marshal(value)
		read["yaml.v3"], _ = tree.FromJSON(converted, nil)
	}
	dialects := map[string]load.Dialect{"Spec": load.Spec, "Kubernetes": load.Kubernetes, "Kind": load.Kind}
	for name, dialect := range dialects {
		read[name] = nil
		if documents, found := load.Documents("a.yaml", encoded, dialect); len(found) == 0 {
			read[name] = documents[0]
		}
	}
	return read
}

func BenchmarkYAML(b *testing.B) {
	b.Run("direct", func(b *testing.B) {
		for b.Loop() {
			encode.File(artifact.YAML("f", sample))
		}
	})
	b.Run("yaml.v3", func(b *testing.B) {
		var document yaml.Node
		if err := yaml.Unmarshal(encode.YAML(sample), &document); err != nil {
			b.Fatal(err)
		}
		for b.Loop() {
			if _, err := yaml.Marshal(&document); err != nil {
				b.Fatal(err)
			}
		}
	})
}
