package fix

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
)

func edit(line, column, endLine, endColumn int, text string) diag.Edit {
	return diag.Edit{Line: line, Column: column, EndLine: endLine, EndColumn: endColumn, Text: text}
}

func TestApply(t *testing.T) {
	type edits = []diag.Edit
	for name, c := range map[string]struct {
		text  string
		edits edits
		want  string // empty for an error
	}{
		"any order":         {"a: b\nc: d\n", edits{edit(2, 4, 2, 5, "y"), edit(1, 1, 1, 2, "x")}, "x: b\nc: y\n"},
		"insert and change": {"ab", edits{edit(1, 1, 1, 2, "y"), edit(1, 1, 1, 1, "x")}, "xyb"},
		"remove a line":     {"a\r\nb\r\nc", edits{edit(2, 1, 3, 1, "")}, "a\r\nc"},
		"add a line":        {"a\r\n", edits{edit(2, 1, 2, 1, "b\n")}, "a\r\nb\r\n"},
		"mixed line ends":   {"a\rb\nc\r\nd", edits{edit(4, 1, 4, 2, "x")}, "a\rb\nc\r\nx"},
		"byte order mark":   {"\uFEFFé😀b", edits{edit(1, 3, 1, 4, "x")}, "\uFEFFé😀x"},
		"UTF-16, no mark":   {"a\x00b\x00", edits{edit(1, 2, 1, 3, "é")}, "a\x00\xe9\x00"},
		"damaged UTF-16":    {"\xff\xfea\x00\x00\xd8", edits{edit(1, 1, 1, 2, "x")}, ""},
		"overlap":           {"abc", edits{edit(1, 1, 1, 3, "x"), edit(1, 2, 1, 4, "y")}, ""},
		"past the line":     {"a\nbcd", edits{edit(1, 1, 1, 3, "x")}, ""},
		"past the text":     {"a\n", edits{edit(3, 1, 3, 1, "x")}, ""},
		"backwards":         {"abc", edits{edit(1, 3, 1, 2, "x")}, ""},
	} {
		got, err := Apply([]byte(c.text), c.edits)
		if string(got) != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func finding(line, column int, old, replacement string) diag.Diagnostic {
	return diag.Diagnostic{File: "a.yaml", Line: line, Column: column, Width: len(old), Replacement: replacement}
}

func fill(text string, found diag.List) {
	Fill(found, source.Overlay{FS: source.Disk{}, Files: map[string][]byte{"a.yaml": []byte(text)}})
}

func TestWhichFindingsGetAFix(t *testing.T) {
	for name, c := range map[string]struct {
		text    string
		finding diag.Diagnostic
		want    string
	}{
		"a tab":               {"a:\tb", finding(1, 3, "\t", " "), " "},
		"a key from a merge":  {"a: &a {key: 1}\nb: {<<: *a, kee: 2}", finding(2, 13, "kee", "key"), "key"},
		"a key that is there": {"kee: 1\nkey: 2", finding(1, 1, "kee", "key"), ""},
		"a list as a key":     {"a: 1", finding(1, 1, "a", "[a]"), ""},
		"an alias":            {"a: &a 1\nb: *a", finding(2, 4, "*a", "2"), ""},
		"half of a string":    {"a: \"b\n  c\"", finding(1, 4, `"b`, "d"), ""},
		"no change":           {"a: b", finding(1, 4, "b", "b"), ""},
		"outside the text":    {"a: b", finding(1, 4, "bcd", "e"), ""},
	} {
		found, got := diag.List{c.finding}, ""
		if fill(c.text, found); found[0].Fix != nil {
			got = found[0].Fix.Edits[0].Text
		}
		if got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// There are far more findings here than trials, so this passes only if they are tried in batches.
func TestThousandsOfFindings(t *testing.T) {
	var text strings.Builder
	var found diag.List
	var want []bool
	const count = 2000
	for i := range count {
		fmt.Fprintf(&text, "k%04d: {kee: 1, kez: 2, onn: 3, one: 4}\n", i)
		found.Add(finding(i+1, 9, "kee", "key"), finding(i+1, 17, "kez", "key"), finding(i+1, 25, "onn", "one"))
		want = append(want, true, true, false)
	}
	text.WriteString("z: \"b\n  c\"\n")
	found.Add(finding(count+1, 4, `"b`, "d"))
	want = append(want, false)

	fill(text.String(), found)
	for i, d := range found {
		if (d.Fix != nil) != want[i] {
			t.Fatalf("%d:%d has the fix %v", d.Line, d.Column, d.Fix)
		}
	}
}
