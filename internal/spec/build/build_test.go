package build

import (
	"errors"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

func TestSetPlatform(t *testing.T) {
	for _, c := range []struct {
		version, os string
		minor       int
		refusal     string
	}{
		{"", "", 0, ""},
		{"1.34", "linux", 34, ""},
		{"v1.33.1", "windows", 33, ""},
		{"stable", "", 0, "not a Kubernetes version"},
		{"1.10", "", 0, "too old"},
		{"1.34", "darwin", 0, "not an OS"},
	} {
		var request Request
		err := request.SetPlatform(c.version, c.os)
		switch {
		case c.refusal != "":
			if err == nil || !strings.Contains(err.Error(), c.refusal) {
				t.Errorf("%v: got %v", c, err)
			}
		case err != nil || request.Kubernetes.Minor != c.minor || string(request.OS) != c.os:
			t.Errorf("%v: got %v, %v", c, request, err)
		}
	}
}

func TestJoin(t *testing.T) {
	a, b := errors.New("a"), errors.New("b")
	for want, err := range map[string]error{"a": Join(a, nil), "b": Join(nil, b), "a\nb": Join(Join(nil, a), b)} {
		if err == nil || err.Error() != want {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if Join(nil, nil) != nil || !errors.Is(Join(a, b), b) {
		t.Error("Join made an error from none, or hid one")
	}
}

func TestFindingsAreSortedAndMerged(t *testing.T) {
	a, b := diag.Errorf("r", "m").InFile("a"), diag.Errorf("r", "m").InFile("b")
	got := Findings([]*Result{{Findings: diag.List{b}}, {Findings: diag.List{a, b}}})
	if len(got) != 2 || got[0].File != "a" || got[1].File != "b" {
		t.Errorf("got %v", got)
	}
}

func TestFiles(t *testing.T) {
	one, two := tree.MustJSON(`{"a": 1}`, nil), tree.MustJSON(`{"b": 2}`, nil)
	cases := []struct {
		file   artifact.File
		ending string
	}{
		{artifact.YAML("one.yaml", one), "\na: 1\n"},
		{artifact.YAML("again.yaml", one), "\na: 1\n"},
		{artifact.YAML("both.yaml", one, two), "\na: 1\n---\nb: 2\n"},
		{artifact.File{Path: "run.sh", Data: []byte("true\n"), Executable: true}, "true\n"},
	}
	prod := &Cluster{Cluster: &cluster.Cluster{Name: "prod"}}
	for _, c := range cases {
		prod.Artifacts = append(prod.Artifacts, c.file)
	}
	files := (&Result{Clusters: []*Cluster{prod}}).Files()
	for i, c := range cases {
		got := files[i]
		if got.Path != "prod/"+c.file.Path || got.Executable != c.file.Executable ||
			!strings.HasSuffix(string(got.Data), c.ending) {
			t.Errorf("%s: got %s, executable %t, with %q", c.file.Path, got.Path, got.Executable, got.Data)
		}
	}
}
