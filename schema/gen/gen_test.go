package main

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
)

func typesIn(t *testing.T, source string) (set typeSet, err error) {
	t.Helper()
	dir := t.TempDir()
	source = "package p\n" + strings.ReplaceAll(source, "'", "`")
	if err := os.WriteFile(filepath.Join(dir, "p.go"), []byte(source), 0o644); err != nil {
		t.Fatal(err)
	}
	defer catch(&err, "test")
	tree := gosrc.Local(map[string]string{"example.test/p": dir}).Tree("linux")
	return readTypes(tree, "X", "json", "example.test/p.Root"), nil
}

func TestDefinitionsMergeMinors(t *testing.T) {
	var sets series[typeSet]
	for i, source := range []string{
		`type Root struct {
			Old  *bool 'json:"old,omitempty"'
			Size int   'json:"size,omitempty"'
		}`,
		`type Root struct {
			Base   'json:",inline"'
			Size   name              'json:"size,omitempty"'
			Items  map[string][]Item 'json:"items"'
			Hidden bool              'json:"-"'
		}
		type Base struct{ Ratio float64 'json:"a-ratio,omitempty"' }
		type Item struct{ ID uint32 'json:"id,omitempty"' }
		type name string`,
	} {
		set, err := typesIn(t, source)
		if err != nil {
			t.Fatal(err)
		}
		sets = append(sets, at[typeSet]{30 + i, set})
	}
	want := `#XItem: {
id?: uint32
}

#XRoot: {
"a-ratio"?: number @since(31)
size?: string | int64
items?: {[string]: [...#XItem]} @since(31) @keepEmpty()
old?: bool @until(30) @pointer()
}

`
	if got := definitions(sets); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestUnreadableTypesStopTheRun(t *testing.T) {
	for source, want := range map[string]string{
		`type Other struct{}`:                                   "Root is gone",
		`type Root struct{ C chan int }`:                        "has no CUE type",
		`type Root struct{}; func (r *Root) UnmarshalJSON() {}`: "decodes itself",
	} {
		if _, err := typesIn(t, source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestTimelines(t *testing.T) {
	tables := series[map[string]gate]{
		{26, map[string]gate{"A": {Stage: "Alpha"}}},
		{27, map[string]gate{"A": {Stage: "Alpha"}, "B": {Stage: "Alpha"}}},
		{28, map[string]gate{"B": {Stage: "Beta", Default: true}}},
	}
	want := `gates: {
"A": {"26": {stage: "Alpha"}, "28": null}
"B": {"27": {stage: "Alpha"}, "28": {default: true, stage: "Beta"}}
"C": {"21": null}
}

`
	if got := timelines("gates", tables, map[string]int{"B": 19, "C": 20}); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestMergePatch(t *testing.T) {
	from := document{"same": 1, "gone": 1, "inner": document{"same": 1, "changed": 1}}
	to := document{"same": 1, "inner": document{"same": 1, "changed": 2}}
	if got, want := literal(mergePatch(from, to), ", "), "{gone: null, inner: {changed: 2}}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestParsePins(t *testing.T) {
	pinned, err := parsePins("# comment\nv1.30.2 k8s.io/kubelet@v0.30.1\nv1.31.0\n")
	if err != nil || len(pinned) != 2 {
		t.Fatalf("got %v, %v", pinned, err)
	}
	for _, want := range []string{"k8s.io/kubernetes@v1.30.2", "k8s.io/api@v0.30.2", "k8s.io/kubelet@v0.30.1"} {
		if !slices.Contains(pinned[0].modules, want) {
			t.Errorf("%v lacks %s", pinned[0].modules, want)
		}
	}
	for _, bad := range []string{"1.30.2", "v1.30.2\nv1.32.0"} {
		if _, err := parsePins(bad); err == nil {
			t.Errorf("%q was accepted", bad)
		}
	}
}

func TestSync(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"stale.cue": header + "b: 1\n", "foreign.cue": "c: 1\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	// A dry run changes nothing, so the real run reports the same files. A run after that reports none.
	for i, want := range [][]string{{"a.cue", "stale.cue"}, {"a.cue", "stale.cue"}, nil} {
		if got, err := sync(dir, map[string]string{"a.cue": "a: 1\n"}, i == 0); err != nil || !slices.Equal(got, want) {
			t.Errorf("run %d: got %v, %v, want %v", i, got, err, want)
		}
	}
	if _, err := os.Stat(filepath.Join(dir, "foreign.cue")); err != nil {
		t.Error(err)
	}
}
