package jsonschema

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/dev/soak"
	"github.com/nodecfg/nodecfg/internal/editor/glossary"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// checkSound fails if the schema refuses a spec that the compiler has nothing against.
// It reports whether the schema accepts the spec.
func checkSound(t *testing.T, path string, data []byte) (accepted bool) {
	t.Helper()
	root := parse(t, path, data)
	for _, minor := range []int{0, minorOf(root.Get("kubernetes").Str())} {
		if err := validate(t, root, minor); err != nil {
			if root.Get("ignore").Len() == 0 && len(objections(t, path, data)) == 0 {
				t.Errorf("the schema of minor %d refuses %s, which builds: %v\n%s", minor, path, err, data)
			}
			return false
		}
	}
	return true
}

func TestAcceptsExamplesAndGoodFixtures(t *testing.T) {
	paths, _ := filepath.Glob("../../../examples/*/nodecfg.*")
	fleet, _ := filepath.Glob("../../../examples/fleet/clusters/*/nodecfg.*")
	paths = append(paths, fleet...)
	archives, _ := filepath.Glob("../../../schema/rules/testdata/*.txtar")
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		dir := t.TempDir()
		if err != nil || txtar.Write(archive, dir) != nil {
			t.Fatalf("cannot unpack %s: %v", name, err)
		}
		good, _ := filepath.Glob(filepath.Join(dir, "*", "good*.*"))
		paths = append(paths, good...)
	}
	accepted := 0
	for _, path := range paths {
		if data, err := os.ReadFile(path); err == nil && spec.Is(path, data) && checkSound(t, path, data) {
			accepted++
		}
	}
	if t.Logf("accepted %d specs", accepted); accepted < 50 {
		t.Error("too few to tell")
	}
}

// samples are values of every form, for any key.
var samples = tree.MustJSON(`[
	null, null, null, {}, [], "", 0, 1, -1, 2.0, 0.5, 4096,
	"0", "60", "-1", "0.5", "60.0", true, false, "true", "false",
	"0s", "90s", "1.5h", "+1m", "a", "none", "1Gi",
	["a"], [1], {"a": null}, {"a": 1}, {"a": "b"}, {"a": {}}, "a:NoSchedule"
]`, nil).Items

// places returns the path of each key that a spec can have, with the names that the base spec uses.
func places(t *shape.Type, path []string) (paths [][]string) {
	if t.Kind == shape.Map && t.Elem.Kind == shape.Struct {
		node := "n-" + strings.ToLower(path[max(len(path)-2, 0)])
		names := map[string]string{"pools": "w", "environments": "e", "charts": "c", "nodes": node}
		path = append(slices.Clip(path), names[path[len(path)-1]])
		return append(places(t.Elem, path), path)
	}
	for _, field := range t.Fields {
		below := append(slices.Clip(path), field.Name)
		paths = append(append(paths, below), places(field.Type, below)...)
	}
	return paths
}

const baseSpec = `
controlPlane: {oidc: {issuerURL: "https://id.example.com", clientID: a}}
pools: {w: {os: windows}, l: {}}
environments: {e: {}}`

// TestMutations sets random keys to random values. Whatever the schema then refuses, the compiler must object to.
func TestMutations(t *testing.T) {
	paths := places(shape.Lookup("#Spec"), nil)
	var own, limited [][]string
	for _, path := range paths {
		if !slices.ContainsFunc(path[:len(path)-1], func(key string) bool { return strings.HasPrefix(key, "kube") }) {
			own = append(own, path)
		}
		for _, setting := range cluster.LinuxOnlySettings() {
			if path[len(path)-1] == "kubelet" {
				limited = append(limited, slices.Concat(path, setting.Path))
			}
		}
	}
	for seed, version := range []string{"1.28.15", "1.32.3", "1.34.3"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 7))
			base := parse(t, "nodecfg.yaml", specOf(version, baseSpec))
			if found := objections(t, "nodecfg.json", base.AppendJSON(nil)); len(found) > 0 {
				t.Fatalf("the base spec has findings, which would excuse every refusal: %v", found)
			}
			verdicts := map[bool]int{}
			rounds := soak.Rounds(80, 400)
			for range rounds {
				among := [][][]string{paths, own, limited}[random.IntN(3)]
				mutant := base.WithPath(among[random.IntN(len(among))], samples[random.IntN(len(samples))])
				verdicts[checkSound(t, "nodecfg.json", mutant.AppendJSON(nil))]++
			}
			if verdicts[true] < rounds/8 || verdicts[false] < rounds/8 {
				t.Errorf("accepted %d and refused %d: too one-sided to tell", verdicts[true], verdicts[false])
			}
		})
	}
}

// TestEnumsAreTheRules holds each list of values to the compiler: it refuses a value that is not listed, and
// does not refuse a listed one in the same words on every version and OS.
func TestEnumsAreTheRules(t *testing.T) {
	root := shape.Lookup("#Spec")
	for _, path := range places(root, nil) {
		keys := glossary.Keys(root.At(path[:len(path)-1]...), nil)
		i := slices.IndexFunc(keys, func(key glossary.Key) bool { return key.Name == path[len(path)-1] })
		inLayer := slices.Contains([]string{"environments", "os", "pools", "controlPlane"}, path[0])
		if i < 0 || keys[i].Values() == nil || inLayer {
			continue
		}
		rulesOn := func(version, value string) (rules []string) {
			mutant := parse(t, "nodecfg.yaml", specOf(version, "")).WithPath(path, tree.NewString(value, nil))
			for _, d := range objections(t, "nodecfg.json", mutant.AppendJSON(nil)) {
				rules = append(rules, d.Rule+" "+strings.ReplaceAll(d.Message, "`"+value+"`", "VALUE"))
			}
			return rules
		}
		name, unlisted := strings.Join(path, "."), rulesOn("1.37.0", "bogus")
		if len(unlisted) == 0 {
			t.Errorf("%s: the compiler takes a value that the schema refuses", name)
		}
		for _, value := range keys[i].Values() {
			refusedOn := func(minor int) bool {
				version := fmt.Sprintf("1.%d.0", minor)
				return slices.Equal(rulesOn(version, value), rulesOn(version, "bogus"))
			}
			if len(unlisted) > 0 && refusedOn(37) && refusedOn(29) {
				t.Errorf("%s: the schema offers %s, which the compiler does not know", name, value)
			}
		}
	}
}
