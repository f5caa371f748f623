package load

import (
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func TestCUEValuesAndPlaces(t *testing.T) {
	document := mustLoad(t, "a.cue", `package x
import "list"
#P: {max: *110 | int & <200, os: string, note?: string}
_base: {cpu: 1.30}
a: #P & {max: 50, os: "é"}
b: os: "win"
b: #P
res: _base
for i in list.Range(0, 1, 1) {"n\(i)": "10.0.0.\(i)"}
l: list.Concat([[1Ki], [-1, null]])
`, Spec)
	text := `{"a":{"max":50,"os":"é"},"b":{"max":110,"os":"win"},
		"res":{"cpu":1.30},"n0":"10.0.0.0","l":[1024,-1,null]}`
	if want := text; !tree.Equal(document, tree.MustJSON(want, nil)) {
		t.Errorf("got %s", document)
	}
	got := strings.Join(places(document), "\n") + "\n"
	for _, want := range []string{
		"a.max 5:10+3 5:15+2", "a.os 5:19+2 5:23+3", "b.max 3:6+3 3:12+3", "b.os 6:4+2 6:8+5", "res.cpu 4:9+3 4:14+4",
		"n0 9:31+7 9:40+13", "l[1] 0:0+0 10:25+2",
	} {
		if !strings.Contains(got, want+"\n") {
			t.Errorf("no %q in\n%s", want, got)
		}
	}
}

var brokenCUE = []mistake{
	{"a: 1\na: \"x\"\nb: a\n", "2:4 syntax", "`a` cannot be both `1` and `\"x\"`;"},
	{"a: 7\na: <5\n", "1:4 syntax", "`a` is `7`, which is outside `<5`"},
	{"a: <5\na: 7\n", "2:4 syntax", "outside"},
	{"a: \"x\" | \"y\"\na: \"z\"\n", "2:4 syntax", "none of its alternatives"},
	{"#D: {x: int}\na: #D & {x: 1, y: 2}\n", "2:16 syntax", "`a.y` is not a field"},
	{"a: [1]\na: [1, 2]\n", "2:4 syntax", "1 and 2 items"},
	{"a: linux\n", "1:4 syntax", "nothing named `linux`"},
	{"a: {x: 1}\nb: a.y\n", "2:4 syntax", "`y` that does not exist"},
	{"a: {b: a}\n", "1:8 syntax", "depends on itself"},
	{"a: [{b: int}]\n", "1:9 syntax", "`a[0].b` has no single value, only `int`"},
	{"a!: 1\n", "1:1 syntax", "required"},
	{"_c: bool\na: {if _c {x: 1}}\n", "2:4 syntax", "no single value"},
	{"a: 1 / 0\n", "1:4 syntax", "division by zero"},
	{"a: 'x'\n", "1:4 syntax", "double quotes"},
	{"a: 1\nb: {c: 1\n", "2:9 syntax", "expected `}` here, not the end of the file"},
	{"a: \"x\n", "1:4 syntax", "never closed"},
	{"# c\na: 1\n", "1:1 syntax", "`//`"},
	{"a: “x”\n", "1:4 ambiguous-text", "smart quote"},
	{"import \"strings\"\na: 1\n", "1:8 syntax", "never used"},
	{"import \"nosuch\"\na: nosuch.x\n", "1:8 syntax", "no package"},
	{"import \"example.com/x\"\na: x.y\n", "1:8 syntax", "cannot be imported"},
	{"import \"tool/exec\"\na: exec.Run\n", "1:8 syntax", "cannot be imported"},
}

func TestCUEMistakes(t *testing.T) {
	for _, m := range brokenCUE {
		_, _ = m.check(t, "a.cue", Spec)
	}
	if _, found := Documents("a.cue", []byte("a: 1 & 2\nb: 1 & 3\nc: 1 & 2\n"), Spec); len(found) != 3 {
		t.Errorf("got %v, want three findings", found)
	}
}

func TestRunawayCUEIsStopped(t *testing.T) {
	const text = "import \"strings\"\n_a: strings.Repeat(\"x\", 100000)\na: strings.Replace(_a, \"x\", _a, -1)\n"
	documents, found := Documents("a.cue", []byte(text), Spec)
	if documents != nil || len(found) != 1 || found[0].Rule != ruleLimit || !strings.Contains(found[0].Message, "MiB") {
		t.Errorf("got %d documents and %v", len(documents), found)
	}
	mustLoad(t, "a.cue", "a: 1", Spec)
}
