package property_test

import (
	"cmp"
	"encoding/binary"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
	"github.com/nodecfg/nodecfg/internal/dev/soak"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

var seedsFlag = flag.Uint64("seeds", 0, "how many specs to generate (default: 10, or 25 in a soak)")

func seeds() uint64 { return cmp.Or(*seedsFlag, uint64(soak.Rounds(10, 25))) }

func eachSpec(t *testing.T, test func(t *testing.T, spec func() string)) {
	for seed := range seeds() {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			order := rand.New(rand.NewPCG(seed, 2))
			test(t, func() string { return text(newSpec(seed), order) })
		})
	}
}

func contents(result *build.Result) map[string]string {
	files := map[string]string{}
	for _, file := range result.Files() {
		files[file.Path] = string(file.Data)
	}
	return files
}

func same(t *testing.T, what string, want, got map[string]string) {
	t.Helper()
	for path := range want {
		if want[path] != got[path] {
			t.Fatalf("%s changes %s:\n%s\ninto\n%s", what, path, want[path], got[path])
		}
	}
	if !maps.Equal(want, got) {
		t.Fatalf("%s adds files", what)
	}
}

func TestCheckAcceptsTheOutput(t *testing.T) {
	eachSpec(t, func(t *testing.T, spec func() string) {
		result := buildtest.Valid(t, spec())
		for path, data := range contents(result) {
			if !strings.HasSuffix(path, ".yaml") || strings.Contains(path, "/helm/") {
				continue
			}
			files := source.Overlay{FS: source.Disk{}, Files: map[string][]byte{filepath.Clean(path): []byte(data)}}
			request := build.Request{Path: path, Files: files}
			for _, c := range result.Clusters {
				if strings.HasPrefix(path, c.Name+"/") {
					request.Kubernetes = c.Version
				}
			}
			checked, err := compiler.Inspect(request)
			if found := build.Findings(checked); err != nil || len(checked) != 1 || found.HasErrors() {
				t.Errorf("%v %v\n%s", err, found, data)
			}
		}
	})
}

func TestEveryEmittedValueHasAnOrigin(t *testing.T) {
	eachSpec(t, func(t *testing.T, spec func() string) {
		for _, c := range buildtest.Valid(t, spec()).Clusters {
			for _, file := range c.Artifacts {
				lost := tree.NewList(nil, file.Documents...).Find(func(n *tree.Node) bool {
					return n.Kind != tree.Map && n.Kind != tree.List && n.Origin.String() == ""
				})
				if lost != nil {
					t.Errorf("%s: %s has no origin", file.Path, lost)
				}
			}
		}
	})
}

func TestKeyOrderAndCoresChangeNoByte(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	eachSpec(t, func(t *testing.T, spec func() string) {
		runtime.GOMAXPROCS(1)
		want := contents(buildtest.Valid(t, spec()))
		runtime.GOMAXPROCS(8)
		same(t, "another order of keys, on more cores,", want, contents(buildtest.Valid(t, spec())))
	})
}

func utf16LE(text string) string {
	data := []byte{0xff, 0xfe}
	for _, unit := range utf16.Encode([]rune(text)) {
		data = binary.LittleEndian.AppendUint16(data, unit)
	}
	return string(data)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const policy = "# Журнал\napiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n- level: Metadata\n"
	crlf := func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") }
	saved := func(save func(string) string, spec string) map[string]string {
		spec += "  audit: {policy: 'mes réglages\\audit.yaml'}\n"
		return contents(buildtest.Valid(t, save(spec), filepath.Join("mes réglages", "audit.yaml"), save(policy)))
	}
	const spec = buildtest.Head + "1.34.3\npools:\n  a: {kubelet: {maxPods: 60}}\n" +
		"  b: {kubelet: {maxPods: 60}, labels: {x: z}}\ncontrolPlane:\n"
	asIs := func(text string) string { return text }
	want := saved(asIs, spec)
	same(t, "CRLF", want, saved(crlf, spec))
	same(t, "a BOM", want, saved(func(text string) string { return "\ufeff" + text }, spec))
	same(t, "UTF-16", want, saved(func(text string) string { return utf16LE(crlf(text)) }, spec))
	same(t, "a separator and a comment", want, saved(asIs, "# 設定 “x”\n---\n"+spec))
	same(t, "a quoted number", want, saved(asIs, strings.ReplaceAll(spec, "60", `"60"`)))
	anchors := strings.NewReplacer("a: {", "a: &a {", "b: {kubelet: {maxPods: 60}", "b: {<<: *a")
	same(t, "an anchor", want, saved(asIs, anchors.Replace(spec)))
}

func TestEachFormatGivesTheSameFiles(t *testing.T) {
	for seed := range uint64(5) {
		asJSON := text(newSpec(seed), rand.New(rand.NewPCG(seed, 3)))
		asYAML, _ := yaml.JSONToYAML([]byte(asJSON))
		want := contents(buildtest.Valid(t, string(asYAML)))
		for _, name := range []string{"nodecfg.json", "nodecfg.cue"} {
			files := source.Overlay{FS: source.Disk{}, Files: map[string][]byte{name: []byte(asJSON)}}
			result, err := compiler.Compile(build.Request{Path: name, Files: files})
			if err != nil || result.Findings.HasErrors() {
				t.Fatalf("%s: %v %v", name, err, result.Findings)
			}
			same(t, name, want, contents(result))
		}
	}
}

// FuzzSpec wants no crash, no failed rule and no error that is not a finding, whatever a spec holds.
func FuzzSpec(f *testing.F) {
	examples, _ := filepath.Glob("../../../examples/*/nodecfg.yaml")
	for _, name := range examples {
		data, _ := os.ReadFile(name)
		f.Add(string(data))
	}
	for seed := range uint64(10) {
		data, _ := yaml.Marshal(newSpec(seed))
		f.Add(string(data))
	}
	f.Fuzz(func(t *testing.T, spec string) {
		files := source.Overlay{FS: noFiles{}, Files: map[string][]byte{"nodecfg.yaml": []byte(spec)}}
		result, err := compiler.Compile(build.Request{Path: "nodecfg.yaml", Files: files})
		if err != nil {
			t.Fatal(err)
		}
		sound(t, result)
	})
}

func sound(t *testing.T, result *build.Result) {
	t.Helper()
	for _, finding := range result.Findings {
		if finding.Rule == "rule-failed" || finding.Line < 1 || finding.Help == "" {
			t.Errorf("%v; %s", finding, finding.Help)
		}
	}
	if !result.Findings.HasErrors() {
		result.Files()
	}
}

// noFiles keeps a fuzzed spec from naming the files of the machine.
type noFiles struct{}

func (noFiles) ReadFile(string) ([]byte, error)       { return nil, os.ErrNotExist }
func (noFiles) ReadDir(string) ([]os.DirEntry, error) { return nil, os.ErrNotExist }
func (noFiles) Stat(string) (os.FileInfo, error)      { return nil, os.ErrNotExist }

// TestAnyValueInAnyPlace puts a wrong value in each place of a spec in turn, which a fuzzer seldom reaches.
func TestAnyValueInAnyPlace(t *testing.T) {
	wrong := []any{
		nil, "", "a b", -1, true,
		[]any{}, []any{nil}, []any{object{}},
		object{}, object{"": nil}, object{"a": []any{1}},
	}
	for seed := range min(seeds()/10, 40) {
		spec, random := newSpec(seed), rand.New(rand.NewPCG(seed, 4))
		var visit func(entries object)
		visit = func(entries object) {
			for _, key := range slices.Sorted(maps.Keys(entries)) {
				right := entries[key]
				for range 2 {
					entries[key] = wrong[random.IntN(len(wrong))]
					sound(t, buildtest.Compile(t, text(spec, random)))
				}
				if entries[key] = right; reflect.TypeOf(right) == reflect.TypeFor[object]() {
					visit(right.(object))
				}
			}
		}
		visit(spec)
	}
}
