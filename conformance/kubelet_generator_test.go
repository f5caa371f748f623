//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// samplesByType serves the settings that testdata/kubelet-samples.yaml does not list. The odd values are
// the edges of the usual ranges, and the wrong type.
var samplesByType = tree.MustJSON(`{
	"bool": {"usual": [true, false], "odd": [true, false, true, false, "maybe"]},
	"int": {"usual": [2, 3, 10, 30], "odd": [-1001, -2, -1, -1, 0, 0, 1, 31, 32, 1001, 65535, 65536, 1.5]},
	"duration": {"usual": ["3s", "10s", "1m", "2m", "1h30m"], "odd": ["-1s", "0s", "500ms", "1s", "2s", "1d", 10]}
}`, nil)

// generator makes kubelet configurations for one minor.
type generator struct {
	minor   int
	themes  []*tree.Node
	names   []string
	samples map[string]*tree.Node
	// flags maps a setting to the flag that sets it.
	flags map[string]string
}

func newGenerator(t *testing.T, minor int) *generator {
	t.Helper()
	data, err := yaml.YAMLToJSONStrict([]byte(readFile(t, "testdata", "kubelet-samples.yaml")))
	if err != nil {
		t.Fatal(err)
	}
	file := tree.MustJSON(string(data), nil)
	g := &generator{
		minor:   minor,
		themes:  file.Get("themes").List(),
		samples: map[string]*tree.Node{},
		flags:   map[string]string{},
	}
	g.walk(t, "", shape.Lookup("#KubeletConfiguration"), file)
	g.names = slices.Sorted(maps.Keys(g.samples))
	for name, flag := range upstream.Flags("kubelet") {
		if flag.Span.Has(minor) {
			g.flags[flag.Field] = name
		}
	}
	return g
}

// walk finds samples for every setting of the minor, so that a new field cannot go untested.
func (g *generator) walk(t *testing.T, prefix string, parent *shape.Type, file *tree.Node) {
	for _, field := range parent.Fields {
		name := prefix + field.Name
		byType := map[shape.Kind]string{shape.Bool: "bool", shape.Int: "int"}[field.Type.Kind]
		if field.Type.Name == "#Duration" {
			byType = "duration"
		}
		switch samples := cmp.Or(file.Get("values", name), samplesByType.Get(byType)); {
		case !field.Span.Has(g.minor), name == "featureGates",
			slices.Contains(file.Get("hostDependent").Strings(), name):
		case field.Type.Kind == shape.Struct:
			g.walk(t, name+".", field.Type, file)
		case samples == nil:
			t.Fatalf("testdata/kubelet-samples.yaml has no values for %s", name)
		default:
			g.samples[name] = samples
		}
	}
}

func pick[T any](random *rand.Rand, items []T) T { return items[random.IntN(len(items))] }

// config returns a theme's base with a few changes. Most have one odd value or none, so that a verdict has one cause.
func (g *generator) config(random *rand.Rand) *tree.Node {
	theme := pick(random, g.themes)
	config := pick(random, theme.Get("bases").List())
	set := func(name, kind string) {
		if samples := g.samples[name]; samples != nil {
			config = config.WithPath(strings.Split(name, "."), pick(random, samples.Get(kind).List()))
		}
	}
	chance := func(percent int) bool { return random.IntN(100) < percent }
	if config.Len() > 0 && chance(15) {
		config = config.Without(pick(random, config.Keys()))
	}
	for range random.IntN(3) {
		set(pick(random, theme.Get("settings").Strings()), "usual")
		set(pick(random, g.names), "usual")
	}
	for _, gate := range theme.Get("gates").Strings() {
		if chance(15) {
			config = config.WithPath([]string{"featureGates", gate}, tree.NewBool(chance(50), nil))
		}
	}
	if chance(3) {
		config = config.WithPath([]string{"featureGates", "AllBeta"}, tree.NewBool(false, nil))
	}
	switch roll := random.IntN(100); {
	case roll < 40:
		set(pick(random, theme.Get("settings").Strings()), "odd")
	case roll < 65:
		set(pick(random, g.names), "odd")
	}
	return config
}

// trial returns the configuration with this number. A third of them give some of their settings as flags.
func (g *generator) trial(seed uint64, number int, withFlags bool) trial {
	random := rand.New(rand.NewPCG(seed, uint64(number)))
	config := g.config(random)
	var flags []string
	if withFlags && random.IntN(3) == 0 {
		for _, name := range append([]string{"featureGates"}, g.names...) {
			path := strings.Split(name, ".")
			if value := config.Get(path...); value != nil && g.flags[name] != "" && random.IntN(3) > 0 {
				flags = append(flags, "--"+g.flags[name]+"="+flagText(random, name, value))
				config = config.WithPath(path, nil)
			}
		}
	}
	return trial{Config: []byte(config.String()), Flags: flags}
}

// flagText writes a value in its flag's syntax, now and then with the wrong separator.
func flagText(random *rand.Rand, name string, value *tree.Node) string {
	separators := map[string]string{"evictionHard": "<", "evictionSoft": "<", "staticPodURLHeader": ":"}
	separator := cmp.Or(separators[name], "=")
	if random.IntN(12) == 0 {
		separator = pick(random, []string{"=", "<", ":"})
	}
	pairs := func(value *tree.Node) (parts []string) {
		for key, entry := range value.All() {
			parts = append(parts, key+separator+cmp.Or(entry.Str(), entry.Get("0").Str()))
		}
		return parts
	}
	parts, comma := append(pairs(value), value.Strings()...), ","
	for _, item := range value.List() {
		field := func(key string) string { return item.Get(key).Str() }
		switch name {
		case "reservedMemory":
			parts, comma = append(parts, field("numaNode")+":"+strings.Join(pairs(item.Get("limits")), ",")), ";"
		case "registerWithTaints":
			parts = append(parts, fmt.Sprint(field("key"), separator, field("value"), ":", field("effect")))
		case "logging.vmodule":
			parts = append(parts, field("filePattern")+separator+field("verbosity"))
		}
	}
	return cmp.Or(value.Str(), strings.Join(parts, comma))
}
