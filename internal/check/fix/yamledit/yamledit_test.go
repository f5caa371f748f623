package yamledit

import (
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func path(dotted string) Path { return append(Path{"0"}, strings.Split(dotted, ".")...) }

type change func(*Text) *Text

func remove(at string, prune ...string) change {
	return func(t *Text) *Text { return t.Remove(path(at), prune...) }
}

func set(at, value string) change {
	return func(t *Text) *Text { return t.Set(path(at), tree.MustJSON(value, nil)) }
}

func move(from, to string) change {
	return func(t *Text) *Text { return t.Move(path(from), path(to), nil) }
}

func list(at ...string) change {
	var paths []Path
	for _, one := range at {
		paths = append(paths, path(one))
	}
	return func(t *Text) *Text { return t.ListEntries(paths...) }
}

func convert(t *Text) *Text {
	return t.Move(path("a.0"), path("b.c"), tree.MustJSON(`{"d": 1}`, nil), "a")
}

func addDocument(t *Text) *Text {
	t, _ = t.AddDocument(tree.MustJSON(`{"b": {"c": 1}}`, nil))
	return t
}

func inBlock(t *Text) *Text {
	if block := t.BlockAt(4); block != nil {
		return block.Outer(block.Move(block.Find(4-block.Above, 3-block.Indent), path("b.c"), nil))
	}
	return nil
}

var cases = map[string]struct {
	before string
	change change
	after  string // empty if the change is refused
}{
	"remove a line":          {"a: 1\n# b\nb: 2 # two\nc: 3\n", remove("b"), "a: 1\n# b\n# two\nc: 3\n"},
	"remove a list":          {"a:\n- 1\n\n- 2\n\n# b\nb: 1\n", remove("a"), "\n# b\nb: 1\n"},
	"remove an item":         {"a:\n- b: 1\n  c: 2\n- d\n", remove("a.0"), "a:\n- d\n"},
	"remove behind a dash":   {"- a: 1\n  b: 2\n", remove("0.a"), "- b: 2\n"},
	"remove the only key":    {"a: # a\n  b: 1\nc: 2\n", remove("a.b"), "a: {} # a\nc: 2\n"},
	"remove an item's key":   {"- a: 1\n", remove("0.a"), "- {}\n"},
	"remove and prune":       {"a:\n  b:\n    c: 1\nd: 2\n", remove("a.b.c", "a", "b"), "d: 2\n"},
	"remove a quoted hash":   {"a: 'x # y'\nb: 1\n", remove("a"), "b: 1\n"},
	"remove first in flow":   {"a: {b: 1, c: [2, 3]}\n", remove("a.b"), "a: {c: [2, 3]}\n"},
	"remove last in flow":    {"a: {b: 1, c: [2, \"}\"]}\n", remove("a.c"), "a: {b: 1}\n"},
	"remove from JSON":       {"{\n \"a\": 1,\n \"b\": 2\n}\n", remove("a"), "{\n \"b\": 2\n}\n"},
	"remove last from JSON":  {"{\n \"a\": 1,\n \"b\": 2\n}\n", remove("b"), "{\n \"a\": 1\n}\n"},
	"remove under an anchor": {"a: &a {b: 1, c: 2}\nd: *a\n", remove("a.b"), ""},
	"remove under an alias":  {"a: &a {b: 1, c: 2}\nd: *a\n", remove("d.b"), ""},
	"remove a repeated key":  {"a: 1\na: 2\nb: 3\n", remove("a"), ""},

	"set a scalar":    {"é: 'a' # c\n", set("é", `"b"`), "é: 'b' # c\n"},
	"set a null":      {"a: # c\nb: 1\n", set("a", `1`), "a: 1 # c\nb: 1\n"},
	"set a list":      {"a:\n  - 1\nb: 1\n", set("a", `[]`), "a: []\nb: 1\n"},
	"set a deep key":  {"a:\n    b: 1\n", set("c.d", `{"e": "on"}`), "a:\n    b: 1\nc:\n    d:\n        e: \"on\"\n"},
	"set a last item": {"a:\n- 1\n", set("a.1", `2`), "a:\n- 1\n- 2\n"},
	"set in a scalar": {"a: 1\n", set("a.b", `2`), ""},

	"move down": {
		"a:\n  b: 1\n# c\nc: 2 # 2\nd: 3\n", move("c", "a.c"), "a:\n  b: 1\n  # c\n  c: 2 # 2\nd: 3\n",
	},
	"move to the top":  {"z: 0\nc: 2\na:\n  # b\n  b: 1\n", move("c", "a.c"), "z: 0\na:\n  c: 2\n  # b\n  b: 1\n"},
	"move up":          {"a:\n  b: 1\n  c:\n  - 2\nd: 3\n", move("a.c", "c"), "a:\n  b: 1\nc:\n- 2\nd: 3\n"},
	"move below null":  {"a:\nb: |\n  x\n\n  # y\n", move("b", "a.b"), "a:\n  b: |\n    x\n\n    # y\n"},
	"move to new maps": {"a: 1\nb: 2\nc: 3\n", move("b", "x.z.b"), "a: 1\nx:\n  z:\n    b: 2\nc: 3\n"},
	"move into flow":   {"a: {b: 1}\nc: yes # c\n", move("c", "a.c"), "a: {b: 1, c: yes}\n# c\n"},
	"move a comma":     {"a: {}\nc: x,y\n", move("c", "a.c"), "a: {c: \"x,y\"}\n"},
	"move out of flow": {"a: {b: 1, c: [2]}\n", move("a.c", "c"), "a: {b: 1}\nc: [2]\n"},
	"move in JSON":     {`{"a": 1, "b": 2}` + "\n", move("b", "c.b"), `{"a": 1, "c": {"b": 2}}` + "\n"},
	"move the first":   {"# file\nb: 1\na:\n  c: 2\n", move("b", "a.b"), "# file\na:\n  b: 1\n  c: 2\n"},
	"move onto a key":  {"a: {b: 1}\nb: 2\n", move("b", "a.b"), ""},
	"move and convert": {"a:\n# x\n- k: 1 # y\n  v: 2\n", convert, "b:\n  # x\n  c: # y\n    d: 1\n"},

	"list a block": {
		"a:\n  # b\n  b: \"1\" # one\n\n  c:\n  d: >-\n    x\n    y\n", list("a"),
		"a:\n  # b\n  - name: b\n    value: \"1\" # one\n\n  - name: c\n    value: \"\"\n" +
			"  - name: d\n    value: >-\n      x\n      y\n",
	},
	"list a flow":     {"a: {b: x, c: 'y'} # a\n", list("a"), "a: [{name: b, value: x}, {name: c, value: 'y'}] # a\n"},
	"list nothing":    {"a: {}\n", list("a"), "a: []\n"},
	"list JSON":       {`{"a": {"b":"x"}}` + "\n", list("a"), `{"a": [{"name": "b", "value": "x"}]}` + "\n"},
	"list an alias":   {"a: &a\n  b: x\nc: *a\n", list("a", "c"), "a: &a\n  - name: b\n    value: x\nc: *a\n"},
	"list half of it": {"a: &a\n  b: x\nc: *a\n", list("a"), ""},
	"list a merge":    {"a: &a {b: x}\nc: {<<: *a, d: z}\n", list("a", "c"), ""},

	"add a document":        {"a: 1", addDocument, "a: 1\n---\nb:\n  c: 1\n"},
	"add behind a dash row": {"a: 1\n---\n", addDocument, "a: 1\n---\nb:\n  c: 1\n"},
	"change a block":        {"a:\n- |\n  b:\n  c: 1\nd: 2\n", inBlock, "a:\n- |\n  b:\n    c: 1\nd: 2\n"},
}

func TestChanges(t *testing.T) {
	for name, c := range cases {
		got := ""
		if after := c.change(Parse(c.before)); after != nil {
			got = after.String()
		}
		if got != c.after {
			t.Errorf("%s: got %q, want %q", name, got, c.after)
		}
	}
}

// FuzzChanges demands only that no text makes a change panic: each result is compared with the data as it is made.
func FuzzChanges(f *testing.F) {
	for _, c := range cases {
		f.Add(c.before)
	}
	f.Fuzz(func(_ *testing.T, source string) {
		if text := Parse(source); text != nil && !strings.ContainsAny(source, "\r\x00\uFEFF") && len(source) < 500 {
			for _, c := range cases {
				c.change(text)
			}
		}
	})
}
