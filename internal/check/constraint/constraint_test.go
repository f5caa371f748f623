package constraint

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

func open(name, text string, given ...string) (*File, diag.List) {
	files := source.Overlay{FS: source.Disk{}, Files: map[string][]byte{"limits.cue": []byte(text)}}
	return Open(named.NewReader(files, "nodecfg.yaml"), tree.NewString(name, &tree.Origin{File: "nodecfg.yaml"}),
		given...)
}

func mustOpen(t *testing.T, text string, given ...string) *File {
	t.Helper()
	file, found := open("limits.cue", text, given...)
	if file == nil {
		t.Fatal(found)
	}
	return file
}

func violations(t *testing.T, text, value string) []Violation {
	t.Helper()
	outcome, found := mustOpen(t, text).Check("", tree.MustJSON(value, nil))
	if len(found) > 0 {
		t.Fatal(found)
	}
	return outcome.Violations
}

func TestViolationsSayWhatIsDemanded(t *testing.T) {
	for _, c := range []struct{ text, value, want, only string }{
		{`a: <=3`, `{"a": 3}`, "", ""},
		{`a?: <=3`, `{}`, "", ""},
		{`a: *1 | int`, `{}`, "", ""},
		{`a: <=3`, `{"a": 4}`, "a must be at most 3", ""},
		{`a: >0`, `{"a": 0}`, "a must be above 0", ""},
		{`a: =~"^x"`, `{"a": "y"}`, "a must match the pattern `^x`", ""},
		{`a: string`, `{"a": 1}`, "a must be text", ""},
		{`a: "x"`, `{"a": "y"}`, "a must be `x`", `"x"`},
		{`a: "x" | "y"`, `{"a": "z"}`, "a must be `x` or `y`", ""},
		{`a: b: true`, `{}`, "a.b must be `true`", "true"},
		{`a: int`, `{}`, "a must be set", ""},
		{`a?: _|_`, `{"a": 1}`, "a must not be set", ""},
		{`a: [...<3]`, `{"a": [1, 5]}`, "a.1 must be below 3", ""},
		{"import \"list\"\na: list.MinItems(1)", `{"a": []}`, "a must not be empty", ""},
		{`a: <1, b: <2`, `{"a": 5, "b": 5}`, "a must be below 1; b must be below 2", ""},
	} {
		var said []string
		only := ""
		for _, v := range violations(t, c.text, c.value) {
			said = append(said, strings.Join(v.Path, ".")+" must "+v.Demand)
			only += v.Only
		}
		if got := strings.Join(said, "; "); got != c.want || only != c.only {
			t.Errorf("%s on %s: got %q and %q, want %q and %q", c.text, c.value, got, only, c.want, c.only)
		}
	}
}

func TestViolationsCarryTheirCause(t *testing.T) {
	for _, c := range []struct{ text, value, want string }{
		{"\n// Too many\n// are slow.\na: <3", `{"a": 5}`, `line 4, "Too many are slow.", closed false, number false`},
		{`a: <3`, `{"a": "5"}`, `line 1, "", closed false, number true`},
		{`a: close({b?: int})`, `{"a": {"c": 1}}`, `"", closed true, number false`},
	} {
		found := violations(t, c.text, c.value)
		if len(found) != 1 {
			t.Fatalf("%s: got %v, want one violation", c.text, found)
		}
		v := found[0]
		got := fmt.Sprintf("%q, closed %t, number %t", v.Reason, v.Closed, v.NumberForText)
		if v.Origin != nil {
			got = fmt.Sprintf("line %d, %s", v.Origin.Value.Line, got)
		}
		if !strings.HasSuffix(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.text, got, c.want)
		}
	}
}

func TestOpenReportsAnUnusableFile(t *testing.T) {
	for _, c := range []struct{ name, text string }{
		{"absent.cue", ""},
		{"limits.cue", "a: {"},
		{"limits.cue", "a: undeclared"},
	} {
		if file, found := open(c.name, c.text); file != nil || !found.HasErrors() {
			t.Errorf("%s with %q opened, with the findings %v", c.name, c.text, found)
		}
	}
}

func TestReferencesIncludeConditions(t *testing.T) {
	var got []string
	for _, field := range mustOpen(t, `if node.kubelet.maxPod > 1 {node: os: "linux"}`, "node").References("node") {
		got = append(got, strings.Join(field.Path, "."))
	}
	if !slices.Contains(got, "node.kubelet.maxPod") || slices.Contains(got, "node.os") {
		t.Errorf("got %q, want the field that is read and not the one that is constrained", got)
	}
}
