package outline

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/dev/soak"
)

// place puts a cursor into words: its roles, its path and its text.
func place(c *Cursor) string {
	if c == nil {
		return "nowhere"
	}
	role := map[[2]bool]string{{true, false}: "key", {false, true}: "value", {true, true}: "either"}
	return fmt.Sprintf("%s %s %q", role[[2]bool{c.Key, c.Value}], c.Written(c.Path), c.Text)
}

func TestCursor(t *testing.T) {
	for _, c := range []struct {
		syntax     Syntax
		text, want string
	}{
		{YAML, "‸", `either  ""`},
		{YAML, "a: 1\n‸", `key  ""`},
		{YAML, "a:\n  ‸", `either a ""`},
		{YAML, "a:\n  b‸\nc: 1", `either a "b"`},
		{YAML, "a:\n  b: 1\n  ma‸x\n  c: 2", `key a "max"`},
		{YAML, "a:\n  ‸\n  b: 1", `key a ""`},
		{YAML, "a:\n  b:\n    c: 1\n\n  # note\n  ‸", `key a ""`},
		{YAML, "a:\n  b\n    c‸", `either a.b "c"`},
		{YAML, "a: ‸", `value a ""`},
		{YAML, "a:‸\nb: 1", `value a ""`},
		{YAML, "a: ‸ # why", `value a ""`},
		{YAML, "a: \"x‸\nb: \"y\"", `value a "x"`},
		{YAML, "a: 'it''s ‸'", `value a "it''s "`},
		{YAML, "a: x,‸", `value a "x,"`},
		{YAML, "a: image:‸", `value a "image:"`},
		{YAML, "\"a.b‸\": 1", `key  "a.b"`},
		{YAML, "a:\n- b: 1\n- ‸", `either a[1] ""`},
		{YAML, "a:\n- b: 1\n  ‸", `key a[0] ""`},
		{YAML, "a:\n- b: 1\n‸", `key  ""`},
		{YAML, "a:\n  - b\n  ‸", `either a ""`},
		{YAML, "a:\n  ‸\n  - b", `either a ""`},
		{YAML, "a:\n  - k=v:‸", `either a[0] "k=v:"`},
		{YAML, "a:\n  - - b: ‸", `value a[0][0].b ""`},
		{YAML, "a: {‸", `key a ""`},
		{YAML, "a: {b: 1, c‸}", `key a "c"`},
		{YAML, "a: {b: [x, ‸]}", `value a.b[1] ""`},
		{YAML, "a: {b: [\"x‸]}", `value a.b[0] "x"`},
		{YAML, "a: {b: {c: 1\nd:\n  ‸", `either d ""`},
		{YAML, "a: [\n  {b: ‸},\n]", `value a[0].b ""`},
		{YAML, "a: &x !!map\n  b‸: 1", `key a "b"`},
		{YAML, "a:\n- |\n  kind: K\n  b:\n    ‸\nc: 1", `either a[0].b ""`},
		{YAML, "a:\n- |\n  b: [\nc‸", `key  "c"`},
		{YAML, "a: 1\n---\nb:\n  ‸", `either b ""`},
		{YAML, "\uFEFFé: 😀\r\nb:\r\n  c‸\r\n", `either b "c"`},
		{YAML, "a: 1 # b‸", "nowhere"},
		{YAML, "a: 1 ‸", "nowhere"},
		{YAML, "a: 1\n  ‸", "nowhere"},
		{JSON, `{"a": {"‸"}}`, `key a ""`},
		{JSON, `{"a": {"b‸, "c": 1}}`, `key a "b"`},
		{JSON, "{\n\"a\": 1\n\"b\": {\"c\":‸", `value b.c ""`},
		{JSON, "{\"a\":\n\"b\": [‸]}", `value b[0] ""`},
		{CUE, "package x\nimport \"y\"\na: b: c‸", `either a.b "c"`},
		{CUE, "a: {\n\tb: 1 // c: {\n\t‸\n}", `key a ""`},
		{CUE, "a: {if x {\n\tb‸\n}}", `key a "b"`},
		{CUE, "a: #P & {b: \"‸\"}", `either a.b ""`},
		{CUE, "a: \"\"\"\n\t{\n\t\"\"\"\nb‸", `key  "b"`},
	} {
		before, after, _ := strings.Cut(c.text, "‸")
		found := At([]byte(before+after), c.syntax, len(before)).Cursor
		if got := place(found); got != c.want {
			t.Errorf("%q: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestAliasesAreFollowed(t *testing.T) {
	const text = "a: &a {os: windows, b: 1}\nc:\n  <<: *a\n  b: 2\nd: *a\n"
	want := `{"a":{"os":"windows","b":"1"},"c":{"b":"2","os":"windows"},"d":{"os":"windows","b":"1"}}`
	if got := string(At([]byte(text), YAML, 0).Documents[0].AppendJSON(nil)); got != want {
		t.Errorf("got %s", got)
	}
	bomb := "a0: &a0 [x, x]\n"
	for i := 1; i < 80; i++ {
		bomb += fmt.Sprintf("a%d: &a%d [*a%d, *a%d]\n", i, i, i-1, i-1)
	}
	if size := len(At([]byte(bomb), YAML, 0).Documents[0].AppendJSON(nil)); size > 20*maxAliased {
		t.Errorf("the aliases came to %d bytes", size)
	}
}

func TestMend(t *testing.T) {
	for _, c := range []struct {
		syntax     Syntax
		text, want string
	}{
		{YAML, "a: 1\nb\nc: 2\n", "a: 1\n\nc: 2\n"},
		{YAML, "a\n  b: 1\n", "a:\n  b: 1\n"},
		{YAML, "a: {b: [\"x\nc: 2\n", "a: {b: [\"x\"]}\nc: 2\n"},
		{YAML, "a: 1\n  b: 2\nc:\n  - d\n  e\n", "a: 1\n  \nc:\n  - d\n  \n"},
		{JSON, "{\"a\": 1\n\"b\": [2", "{\"a\": 1,\n\"b\": [2]}"},
		{CUE, "package p\na:\nb: {\n\tma\n", "package p\na: null\nb: {\n\tma: null}\n"},
	} {
		if got := string(Mend([]byte(c.text), c.syntax)); got != c.want {
			t.Errorf("%q: got %q, want %q", c.text, got, c.want)
		}
	}
}

func samples(t testing.TB) (texts []string) {
	for _, pattern := range []string{"*/nodecfg.yaml", "mixed/*/prod/*/cp1/*.yaml", "*/*/*/kind/kind.yaml"} {
		names, _ := filepath.Glob("../../../examples/" + pattern)
		for _, name := range names {
			data, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			texts = append(texts, string(data))
		}
	}
	if len(texts) < 10 {
		t.Fatalf("only %d samples", len(texts))
	}
	return texts
}

// TestAgreesWithTheLoader puts the cursor on each key that the real parser finds.
func TestAgreesWithTheLoader(t *testing.T) {
	for _, text := range samples(t) {
		lines := strings.SplitAfter(text, "\n")
		var walk func(value *tree.Node, path []string)
		walk = func(value *tree.Node, path []string) {
			for i, item := range value.List() {
				walk(item, append(path, strconv.Itoa(i)))
			}
			for key, entry := range value.All() {
				at := entry.Origin.Key
				offset := len(strings.Join(lines[:at.Line-1], "")) + len(string([]rune(lines[at.Line-1])[:at.Column-1]))
				c := At([]byte(text), YAML, offset).Cursor
				if c == nil || !slices.Equal(c.Path, path) || c.Written(append(c.Path, c.Text)) != entry.Origin.Path {
					t.Errorf("%s: the outline has %s", entry.Origin.Path, place(c))
				}
				walk(entry, append(path, key))
			}
		}
		documents, _ := load.Documents("a.yaml", []byte(text), load.Spec)
		for _, document := range documents {
			walk(document, nil)
		}
	}
}

// TestMendsEveryKeystroke types each line of a spec anew, with the rest in place.
func TestMendsEveryKeystroke(t *testing.T) {
	data, err := os.ReadFile("../../../examples/mixed/nodecfg.yaml")
	if err != nil {
		t.Fatal(err)
	}
	text, broken := string(data), 0
	step := soak.Rounds(5, 1)
	for cut := 0; cut < len(text); cut += step {
		_, rest, _ := strings.Cut(text[cut:], "\n")
		typed := []byte(text[:cut] + "\n" + rest)
		if documents, _ := load.Documents("a.yaml", typed, load.Spec); len(documents) > 0 {
			continue
		}
		broken++
		if documents, found := load.Documents("a.yaml", Mend(typed, YAML), load.Spec); len(documents) == 0 {
			t.Errorf("after %q: %s", text[max(cut-30, 0):cut], found[0].Message)
		}
	}
	if broken < len(text)/step/4 {
		t.Errorf("only %d texts needed mending", broken)
	}
}

func FuzzOutline(f *testing.F) {
	for _, text := range append(samples(f), "{\"a\": [1, {\"b\": \"c\"}]}", "a: b: {c: \"\"\"\n\"\"\"}", "- &a [*a]") {
		f.Add(text, uint(len(text)/2))
	}
	f.Fuzz(func(t *testing.T, text string, at uint) {
		offset := int(at % uint(len(text)+1))
		for _, syntax := range []Syntax{YAML, JSON, CUE} {
			c := At([]byte(text), syntax, offset).Cursor
			if c != nil && (c.Start > offset || c.End < offset || c.End > len(text) ||
				strings.ContainsAny(text[c.Start:c.End], "\r\n") || !strings.Contains(text[c.Start:c.End], c.Text)) {
				t.Errorf("at %d: %+v", offset, c)
			}
			if mended := string(Mend([]byte(text), syntax)); strings.Count(mended, "\n") != strings.Count(text, "\n") {
				t.Errorf("the lines have moved: %q", mended)
			}
		}
	})
}
