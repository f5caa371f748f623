package load

import (
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func mustLoad(t *testing.T, file, text string, dialect Dialect) *tree.Node {
	t.Helper()
	documents, found := Documents(file, []byte(text), dialect)
	if len(documents) != 1 || len(found) > 0 {
		t.Fatalf("%q: got documents %v and findings %v", text, documents, found)
	}
	return documents[0]
}

func toUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

// places lists each value below the root as "path key value", with a span as line:column+width.
func places(document *tree.Node) []string {
	var list []string
	show := func(s tree.Span) string { return fmt.Sprintf("%d:%d+%d", s.Line, s.Column, s.Width) }
	document.Find(func(n *tree.Node) bool {
		list = append(list, n.Origin.Path+" "+show(n.Origin.Key)+" "+show(n.Origin.Value))
		return false
	})
	return list[1:]
}

func wantPlaces(t *testing.T, document *tree.Node, want ...string) {
	t.Helper()
	if got := places(document); !slices.Equal(got, want) {
		t.Errorf("got places\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "name: é😀\npools:\n  a: {max: 1, os: linux}\n  b: {max: 2, os: linux}\nnote: |\n  x\n  y\n"
	want := mustLoad(t, "a.yaml", clean, Spec)
	crlf := strings.ReplaceAll(clean, "\n", "\r\n")
	samePlaces := map[string]string{
		"CRLF": crlf, "CR": strings.ReplaceAll(clean, "\n", "\r"), "BOM": "\uFEFF" + crlf,
		"UTF-16 LE":         toUTF16("\uFEFF"+crlf, binary.LittleEndian),
		"UTF-16 LE, no BOM": toUTF16(crlf, binary.LittleEndian),
		"UTF-16 BE":         toUTF16("\uFEFF"+crlf, binary.BigEndian),
		"UTF-16 BE, no BOM": toUTF16(clean, binary.BigEndian),
		"trailing ---":      clean + "---\n# end\n", "comments": clean + "# “注释”\u00a0تعليق\u200b\n",
	}
	for name, text := range samePlaces {
		t.Run(name, func(t *testing.T) {
			got := mustLoad(t, "a.yaml", text, Spec)
			if !tree.Equal(got, want) {
				t.Errorf("got %s", got)
			}
			wantPlaces(t, got, places(want)...)
		})
	}
	for file, text := range map[string]string{
		"leading.yaml":   "# top\n---\n" + clean,
		"directive.yaml": "%YAML 1.2\n---\n" + clean + "...\n",
		"anchors.yaml": "note: \"x\\ny\\n\"\nname: é😀\n" +
			"pools:\n  a: &a {max: 1, os: linux}\n  b:\n    max: 2\n    <<: *a\n",
		"escapes.json": "{\n\t\"name\"\n: \"\\u00e9\\ud83d\\ude00\", " +
			"\"note\": \"x\\ny\\n\", \"pools\": " + want.Get("pools").String() + "}",
		"spec.CUE": "package p\nname: \"é😀\"\nnote: \"x\\ny\\n\"\n" +
			"pools: [_]: os: \"linux\"\npools: {a: max: 1, b: max: a.max + 1}\n",
	} {
		if got := mustLoad(t, file, text, Spec); !tree.Equal(got, want) {
			t.Errorf("%s: got %s", file, got)
		}
	}
}

func TestEmptyFilesHaveNoDocuments(t *testing.T) {
	for _, file := range []string{"a.yaml", "a.json", "a.cue"} {
		for _, text := range []string{"", "\n", "\uFEFF"} {
			if documents, found := Documents(file, []byte(text), Spec); len(documents)+len(found) > 0 {
				t.Errorf("%s %q: got %v, %v", file, text, documents, found)
			}
		}
	}
	sparse := []byte("---\n# c\n---\na: 1\n---\n---\n{}\n")
	if documents, _ := Documents("a.yaml", sparse, Spec); fmt.Sprint(documents) != `[{"a":1} {}]` {
		t.Errorf("got %v", documents)
	}
}

func TestPlaces(t *testing.T) {
	wantPlaces(t, mustLoad(t, "a.yaml", `é: ["日本\"語", 'it''s', 0x10]
"q": &x !!str 12
list:
  - key: one
      two
  - |
    text
empty:
base: &b {k: v}
use: *b
both: {<<: *b, z: *x}
`, Spec),
		"é 1:1+1 1:4+1", "é[0] 0:0+0 1:5+7", "é[1] 0:0+0 1:14+7", "é[2] 0:0+0 1:23+4",
		"q 2:1+3 2:15+2",
		"list 3:1+4 4:3+1", "list[0] 0:0+0 4:5+3", "list[0].key 4:5+3 4:10+3", "list[1] 0:0+0 6:5+1",
		"empty 8:1+5 8:7+0",
		"base 9:1+4 9:7+1", "base.k 9:11+1 9:14+1",
		"use 10:1+3 9:7+1", "use.k 9:11+1 9:14+1",
		"both 11:1+4 11:7+1", "both.k 9:11+1 9:14+1", "both.z 11:16+1 2:15+2")

	wantPlaces(t, mustLoad(t, "a.json", "{\"é\": \"\\/\",\n\t\"b\": [1.50, null]}", Spec),
		"é 1:2+3 1:7+4", "b 2:2+3 2:7+1", "b[0] 0:0+0 2:8+4", "b[1] 0:0+0 2:14+4")

	// The parser counts U+2028 as a line's end; no editor does.
	wantPlaces(t, mustLoad(t, "a.yaml", "a: [\"x\u2028y\", z]\nb: 1\n", Spec),
		"a 1:1+1 1:4+1", "a[0] 0:0+0 1:5+5", "a[1] 0:0+0 1:12+1", "b 2:1+1 2:4+1")
}

func TestMergeOrder(t *testing.T) {
	const text = "a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2, <<: {w: 2}}\nc: {<<: [*a, *b], x: 3, \"<<\": 4}\n"
	for _, dialect := range []Dialect{Spec, Kubernetes, Kind} {
		if got := mustLoad(t, "a.yaml", text, dialect).Get("c").String(); got != `{"x":3,"y":1,"z":2,"w":2,"<<":4}` {
			t.Errorf("dialect %d: got %s", dialect, got)
		}
	}
}

func TestEmbedded(t *testing.T) {
	const host = "patches:\r\n- | # why\r\n\r\n    kind: A\r\n    é: {b: yes}\r\n" +
		"- \"kind: B\"\r\n- >\r\n  kind:\r\n  C\r\n" +
		"- |\r\n  kind: D\r\n  a:\r\n  \tb: 1\r\n"
	patches := mustLoad(t, "kind.yaml", host, Kind).Get("patches").Items
	for i, want := range [][]string{
		{"patches[0].kind 4:5+4 4:11+1", "patches[0].é 5:5+1 5:8+1", "patches[0].é.b 5:9+1 5:12+3"},
		{"patches[1].kind 6:3+9 6:3+9"},
		{"patches[2].kind 7:3+1 7:3+1"},
	} {
		documents, found := Embedded(patches[i], []byte(host), Kubernetes)
		if len(documents) != 1 || len(found) > 0 || documents[0].Origin.File != "kind.yaml" {
			t.Fatalf("patch %d: got %v, %v", i, documents, found)
		}
		wantPlaces(t, documents[0], want...)
	}
	documents, found := Embedded(patches[3], []byte(host), Kubernetes)
	const want = "kind.yaml:13:3: error[syntax]: in the YAML that `patches[3]` holds, " +
		"this line is indented with a tab, which YAML does not allow"
	if documents != nil || len(found) != 1 || found[0].Error() != want || found[0].Path != "patches[3]" {
		t.Errorf("got %v, %v", documents, found)
	}
	holder := tree.NewString("a: on", nil)
	if documents, _ := Embedded(holder, nil, Kubernetes); fmt.Sprint(documents) != `[{"a":true}]` {
		t.Errorf("a string that stands in no file: got %v", documents)
	}
}

func TestPlaceholder(t *testing.T) {
	for text, want := range map[string]bool{
		"${VAR}": true, "a-${VAR:-x}": true, "{{ .x }}": true, "${{ env.X }}": true, "{% if x %}": true,
		"$VAR": false, "${}": false, "{a}": false, `{"a":{"b":1}}`: false, "^a${1}": false, "": false,
	} {
		if Placeholder(text) != want {
			t.Errorf("Placeholder(%q) is not %v", text, want)
		}
	}
}
