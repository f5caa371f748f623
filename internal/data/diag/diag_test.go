package diag

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func TestPlacing(t *testing.T) {
	keyed := &tree.Origin{
		File: "a.yaml", Path: "p",
		Key: tree.Span{Line: 2, Column: 1, Width: 3}, Value: tree.Span{Line: 2, Column: 6, Width: 4},
	}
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
		d := c.placed
		if got := fmt.Sprintf("%s:%d:%d+%d %s", d.File, d.Line, d.Column, d.Width, d.Path); got != c.want {
			t.Errorf("%d: got %q, want %q", i, got, c.want)
		}
	}
}

func TestMerged(t *testing.T) {
	at := func(d Diagnostic, file string, line int) Diagnostic {
		d.File, d.Line, d.Column = file, line, 1
		return d
	}
	shared := []Subject{OfCluster("z"), OfCluster("y")}
	found := List{
		at(Notef("r", "other file"), "b", 1),
		at(Warningf("r", "repeated"), "a", 10).Affecting(shared...),
		at(Errorf("r", "repeated"), "a", 10).Affecting(OfCluster("y"), OfCluster("x"), Subject{Kind: Document}),
		at(Notef("r", "repeated"), "a", 10),
		at(Warningf("r", "repeated"), "a", 9),
	}
	var got []string
	for _, d := range found.Merged() {
		got = append(got, fmt.Sprint(d, d.Record().Affects))
	}
	want := []string{
		"a:9:1: warning[r]: repeated []", "a:10:1: error[r]: repeated [x y z]", "b:1:1: note[r]: other file []",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if shared[0].Cluster != "z" {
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
		"naem": "name", "pool3": "pool1", "maxPods": "", "mode": "", "memoryPolicy": "",
		"": "", strings.Repeat("x", 1000): "",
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

func TestRecord(t *testing.T) {
	first := &tree.Origin{File: "a.yaml", Key: tree.Span{Line: 2, Column: 3, Width: 4}}
	d := Errorf("r", "it fails").Helpf("mend it").Relate(first, "the first").Relate(tree.Default("a default"), "none").
		Affecting(Subject{Kind: Twin, Cluster: "prod"}, Subject{Kind: Node, Cluster: "prod-eu", Name: "n1"})
	d.Caveat = Caveat{Where: "in the twin", Help: "or drop it"}
	want := Record{
		Rule: "r", Severity: Error, Message: "in the twin, it fails", Help: "mend it; or drop it",
		Affects: []string{"prod-eu/nodes/n1", "prod/kind"}, Related: []Related{{"a.yaml", 2, 3, 4, "the first"}},
	}
	if got := d.Record(); !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestMeant(t *testing.T) {
	names := []string{
		"maxPods", "tls-min-version", "secure-port", "mask-size-ipv4", "containerLogMaxSize", "port", "ports", "os",
	}
	for word, want := range map[string]string{
		"maxPod": "maxPods", "max-pods": "maxPods", "mxaPods": "maxPods", "OS": "os",
		"contanerLogMaxSiz": "containerLogMaxSize",
		"tls-max-version":   "", "insecure-port": "", "mask-size-ipv6": "", "portz": "", "oss": "", "other": "",
	} {
		if got := Meant(word, names); got != want {
			t.Errorf("%s: got %q, want %q", word, got, want)
		}
	}
}
