package diag

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func TestPlacing(t *testing.T) {
	keyed := &tree.Origin{File: "a.yaml", Path: "p", Key: tree.Span{Line: 2, Column: 1, Width: 3}, Value: tree.Span{Line: 2, Column: 6, Width: 4}}
	item := &tree.Origin{File: "a.yaml", Path: "p[0]", Value: tree.Span{Line: 3, Column: 5, Width: 1}}
	d := Errorf("rule", "message")
	for i, c := range []struct {
		placed Diagnostic
		want   string
	}{
		{d.At(tree.NewString("", keyed)), "a.yaml:2:6+4 p"},
		{d.At(tree.NewString("", tree.Derived("why", keyed))), "a.yaml:2:6+4 p"},
		{d.At(tree.NewMap(keyed)), "a.yaml:2:1+3 p"},
		{d.AtKey(tree.NewString("", keyed)), "a.yaml:2:1+3 p"},
		{d.AtOrigin(item), "a.yaml:3:5+1 p[0]"},
		{d.InFile("b.yaml").At(tree.NewString("", tree.Default("why"))).At(nil), "b.yaml:1:1+0 "},
	} {
		if got := fmt.Sprintf("%s:%d:%d+%d %s", c.placed.File, c.placed.Line, c.placed.Column, c.placed.Width, c.placed.Path); got != c.want {
			t.Errorf("%d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestMerged(t *testing.T) {
	at := func(d Diagnostic, file string, line int) Diagnostic {
		d.File, d.Line, d.Column = file, line, 1
		return d
	}
	shared := []string{"z", "y"}
	found := List{
		at(Notef("r", "other file"), "b", 1),
		at(Warningf("r", "repeated"), "a", 10).Affecting(shared...),
		at(Errorf("r", "repeated"), "a", 10).Affecting("y", "x"),
		at(Notef("r", "repeated"), "a", 10),
		at(Warningf("r", "repeated"), "a", 9),
	}
	var got []string
	for _, d := range found.Merged() {
		got = append(got, fmt.Sprint(d, d.Affects))
	}
	if want := []string{"a:9:1: warning[r]: repeated []", "a:10:1: error[r]: repeated [x y z]", "b:1:1: note[r]: other file []"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if shared[0] != "z" {
		t.Error("Merged changed its input")
	}
	if found.Count(Warning) != 2 || !found.HasErrors() || found[:2].HasErrors() {
		t.Error("Count or HasErrors is wrong")
	}
}

func TestNearest(t *testing.T) {
	candidates := []string{"maxPods", "kubelet", "cpuManagerPolicy", "name", "pool2", "pool1"}
	for word, want := range map[string]string{
		"maxpods": "maxPods", "max_pods": "maxPods", "cpu-manager-policy": "cpuManagerPolicy", "kublet": "kubelet",
		"naem": "name", "pool3": "pool1", "maxPods": "", "mode": "", "memoryPolicy": "", "": "", strings.Repeat("x", 1000): "",
	} {
		if got := Nearest(word, candidates); got != want {
			t.Errorf("%q: got %q, want %q", word, got, want)
		}
	}
	d := Errorf("r", "m").Helpf("remove it")
	if got := d.Suggest("kublet", candidates); got.Help != "did you mean `kubelet`?" || got.Replacement != "kubelet" {
		t.Errorf("got %q, %q", got.Help, got.Replacement)
	}
	if got := d.Suggest("unlike", candidates); got.Help != "remove it" || got.Replacement != "" {
		t.Errorf("got %q, %q", got.Help, got.Replacement)
	}
}
