package tree

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
)

func parse(text string) *Node { return MustJSON(text, nil) }

func wantJSON(t *testing.T, got *Node, want string) {
	t.Helper()
	if got.String() != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReading(t *testing.T) {
	n := parse(`{"b": [1, "x", {"c": true}, null], "a": 1.50, "big": 99999999999999999999}`)
	if value, ok := n.Get("b", "0").Int(); value != 1 || !ok {
		t.Errorf("Int: got %d, %v", value, ok)
	}
	for _, key := range []string{"a", "big", "absent"} {
		if _, ok := n.Get(key).Int(); ok {
			t.Errorf("%s is no int64", key)
		}
	}
	for _, path := range [][]string{{"b", "4"}, {"b", "-1"}, {"b", "x"}, {"a", "b"}, {"z", "z"}} {
		if n.Get(path...) != nil {
			t.Errorf("%v is present", path)
		}
	}
	if !n.Get("b", "2", "c").True() || parse(`"true"`).True() ||
		n.Get("b", "3").IsSet() || (&Node{Kind: Unknown}).IsSet() {
		t.Error("True or IsSet is wrong")
	}
	summary := fmt.Sprint(n.Keys(), n.Get("b").Strings(), n.Get("b").Len(), n.Get("a").Kind)
	if got := summary; got != "[b a big] [1 x] 4 a number" {
		t.Errorf("got %s", got)
	}
	wantJSON(t, n.Find(func(n *Node) bool { return n.Is(String) || n.Is(Float) }), `"x"`)
}

func TestNilIsAnAbsentValue(t *testing.T) {
	var n *Node
	if n.Is(Null) || n.IsScalar() || n.IsSet() || n.True() || n.Str() != "" || n.From() != nil ||
		n.Len()+len(n.List())+len(n.Keys())+len(n.Strings()) > 0 {
		t.Error("a nil node holds something")
	}
	results := []*Node{
		n.Get("a"), n.Without("a"), n.OrNil(), n.Sorted(), n.At(nil), n.Over(parse("1")), n.With("a", nil),
	}
	for i, result := range results {
		if result != nil {
			t.Errorf("edit %d made %s", i, result)
		}
	}
	wantJSON(t, NewMap(nil, F("a", n), F("b", NewList(nil, n, NewInt(1, nil)))), `{"b":[1]}`)
}

func TestEditsLeaveTheOriginal(t *testing.T) {
	const text = `{"b":1,"a":{"x":2}}`
	n := parse(text)
	wantJSON(t, n.With("b", NewBool(true, nil)), `{"b":true,"a":{"x":2}}`)
	wantJSON(t, n.With("b", nil), `{"a":{"x":2}}`)
	wantJSON(t, n.WithPath([]string{"a", "y", "z"}, NewFloat(0.5, nil)), `{"b":1,"a":{"x":2,"y":{"z":0.5}}}`)
	wantJSON(t, n.Without("a", "c"), `{"b":1}`)
	wantJSON(t, n.Sorted(), `{"a":{"x":2},"b":1}`)
	if origin := Default("d"); n.At(origin).Get("a", "x").Origin != origin || n.Get("a", "x").Origin != nil {
		t.Error("At did not move a copy")
	}
	wantJSON(t, n, text)
}

// Later stages use pointers as cache keys.
func TestEditsThatChangeNothingKeepThePointer(t *testing.T) {
	n := parse(`{"a": {"x": 2}, "b": 1}`)
	for i, same := range []*Node{
		n.With("b", n.Get("b")), n.With("c", nil), n.WithPath([]string{"c", "d"}, nil), n.Without("c"), n.Sorted(),
		Merge(n, nil), Merge(n, NewMap(nil)), Merge(nil, n),
	} {
		if same != n {
			t.Errorf("edit %d made a copy", i)
		}
	}
	if Merge(n, parse(`{"b": 2}`)).Get("a") != n.Get("a") {
		t.Error("Merge copied a value that it left alone")
	}
}

func TestMergeRemembersWhatItReplaced(t *testing.T) {
	top, pool, node := parse(`{"a": 1}`), parse(`{"a": 2}`), parse(`{"a": 3}`)
	for _, merged := range []*Node{Merge(Merge(top, pool), node), Merge(top, Merge(pool, node))} {
		var history []string
		for n := merged.Get("a"); n != nil; n = n.Overrode {
			history = append(history, n.Text)
		}
		if !slices.Equal(history, []string{"3", "2", "1"}) {
			t.Errorf("got %v", history)
		}
	}
	if node.Get("a").Overrode != nil {
		t.Error("Merge changed the patch")
	}
	wantJSON(t, Overlay(top, parse(`{"a": null, "b": {"c": null}}`)), `{"a":null,"b":{"c":null}}`)
}

func randomMap(random *rand.Rand, depth int, scalars []string) *Node {
	n := NewMap(nil)
	for range random.IntN(4) {
		value := parse(scalars[random.IntN(len(scalars))])
		if depth > 0 && random.IntN(2) == 0 {
			value = randomMap(random, depth-1, scalars)
		}
		n = n.With(string(rune('a'+random.IntN(3))), value)
	}
	return n
}

func TestMergeAndDiffFollowRFC7386(t *testing.T) {
	random, scalars := rand.New(rand.NewPCG(1, 2)), []string{"1", `"1"`, "[]", "[1]", "null"}
	for range 2000 {
		base, patch := randomMap(random, 3, scalars[:4]), randomMap(random, 3, scalars)
		want, err := jsonpatch.MergePatch(base.AppendJSON(nil), patch.AppendJSON(nil))
		merged := Merge(base, patch)
		if err != nil || !Equal(merged, parse(string(want))) {
			t.Fatalf("%s + %s: got %s, want %s (%v)", base, patch, merged, want, err)
		}
		if diff := Diff(base, merged, nil); !Equal(Merge(base, diff), merged) || (diff == nil) != Equal(base, merged) {
			t.Fatalf("%s to %s: got the patch %s", base, merged, diff)
		}
	}
}

func TestEqual(t *testing.T) {
	if !Equal(parse(`{"a": 1, "b": [{"c": 1, "d": 2}]}`), MustJSON(`{"b": [{"d": 2, "c": 1}], "a": 1}`, Default("d"))) {
		t.Error("key order or origin counts")
	}
	distinct := []*Node{nil}
	for text := range strings.FieldsSeq(`null 1 "1" [] {} [1,2] [2,1] {"a":1} {"b":1} {"a":2}`) {
		distinct = append(distinct, parse(text))
	}
	for i, a := range distinct {
		for j, b := range distinct {
			if Equal(a, b) != (i == j) {
				t.Errorf("Equal(%s, %s) is wrong", a, b)
			}
		}
	}
}

func TestLeaves(t *testing.T) {
	var got []string
	for path, value := range parse(`{"a": {"b": 1, "c": {}}, "d": [{"e": 1}], "f": null, "g": 1}`).Leaves() {
		if got = append(got, strings.Join(path, ".")+"="+value.String()); path[0] == "f" {
			break
		}
	}
	if want := []string{"a.b=1", "a.c={}", `d=[{"e":1}]`, "f=null"}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}

func TestJSON(t *testing.T) {
	const text = "<\"\\\n\t\x00é😀\u2028>"
	var back map[string]string
	encoded := NewMap(nil, F(text, NewString(text, nil))).AppendJSON(nil)
	if err := json.Unmarshal(encoded, &back); err != nil || back[text] != text {
		t.Errorf("got %q, %v", back, err)
	}
	for _, broken := range []string{"", "[1", `{"a"}`} {
		if n, err := FromJSON([]byte(broken), nil); err == nil {
			t.Errorf("%q gave %s", broken, n)
		}
	}
}

func TestOrigin(t *testing.T) {
	written := &Origin{File: "a.yaml", Value: Span{Line: 3}}
	derived := Derived("twice", Derived("once", written))
	if derived.Written() != written || derived.InFile() || !written.InFile() || Default("d").Written() != nil {
		t.Error("Written or InFile is wrong")
	}
	texts := map[*Origin]string{nil: "", written: "a.yaml:3", derived: "twice (a.yaml:3)", Default("d"): "d"}
	for origin, want := range texts {
		if origin.String() != want {
			t.Errorf("got %q, want %q", origin, want)
		}
	}
	if got := KeyPath(IndexPath(KeyPath("", "a"), 0), "b"); got != "a[0].b" {
		t.Errorf("got %s", got)
	}
}
