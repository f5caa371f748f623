//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

var (
	containerdSeed    = flag.Uint64("containerd.seed", 1, "the seed of containerd's generated files")
	containerdConfigs = flag.Int("containerd.configs", 100, "how many generated files each containerd loads")
	containerdLayouts = flag.Int("containerd.layouts", 30, "how many sets of hand-written files each containerd loads")
)

// containerdGenerator draws settings from those that a real binary prints, so that the tables do not grade themselves.
type containerdGenerator struct {
	*rand.Rand
	release  containerd.Release
	settings []containerdSetting
}

type containerdSetting struct {
	path  []string
	value *tree.Node
}

func newContainerdGenerator(t *testing.T, c realContainerd) *containerdGenerator {
	t.Helper()
	empty := filepath.Join(writeFiles(t, map[string]string{"config.toml": "version = 2\n"}), "config.toml")
	c.run(t, "dump", empty)
	c.compareDump(t, empty)
	g := &containerdGenerator{Rand: rand.New(rand.NewPCG(*containerdSeed, uint64(c.release.Minor))), release: c.release}
	for path, value := range readTOML(t, empty+".out").Without("version", "imports").Leaves() {
		// The first two depend on the machine. 1.7 still prints the third, but runc no longer gets it.
		left := func(key string) bool { return key == "unpack_config" || key == "platforms" || key == "CriuPath" }
		if !value.Is(tree.Map) && !slices.ContainsFunc(path, left) {
			g.settings = append(g.settings, containerdSetting{slices.Clone(path), value})
		}
	}
	return g
}

// draw returns a setting with a new value of its type.
func (g *containerdGenerator) draw() containerdSetting {
	setting := g.settings[g.IntN(len(g.settings))]
	texts := []string{"/run/a", `C:\b "c"`, "é\t#'d'", "1m30s"}
	text := texts[g.IntN(len(texts))] + strconv.Itoa(g.IntN(100))
	types := upstream.ContainerdTypes(g.release.Minor).Get("config")
	switch old := setting.value; {
	case old.Is(tree.Bool):
		setting.value = tree.NewBool(g.IntN(2) == 0, nil)
	case old.Is(tree.Int):
		setting.value = tree.NewInt(g.IntN(5), nil)
	case old.Is(tree.Float):
		setting.value = tree.NewFloat(float64(g.IntN(3))/2, nil)
	case old.Is(tree.List):
		setting.value = tree.NewStrings(nil, "io.containerd.a.v1.b", "io.containerd.a.v1."+text)
	case types.Get(setting.path...).Str() == "duration":
		setting.value = tree.NewString(fmt.Sprintf("%dm0s", 1+g.IntN(59)), nil)
	default:
		setting.value = tree.NewString(text, nil)
	}
	return setting
}

// valueRules judge what the values mean. The generator draws any value of the right type, so its spec ignores them.
var valueRules = []string{
	"plugin-name", "duration-invalid", "value-invalid", "folders", "streaming", "snapshotter", "default-runtime",
	"runtime-type", "runtime-setting", "cni-folder", "hosts-unread", "cgroup-driver", "socket", "pause-image",
	"address-invalid",
}

// pool returns a pool's entry in a spec, and the settings that it asks for, where the release has them.
func (g *containerdGenerator) pool() (entry *tree.Node, wanted map[string]string) {
	wanted = map[string]string{}
	config, releases := tree.NewMap(nil), containerd.Releases()
	// A spec may use the names of any release.
	names := releases[g.IntN(len(releases))]
	for range g.IntN(12) {
		setting := g.draw()
		if key := setting.path[len(setting.path)-1]; key == "bin_dir" || key == "default_runtime_name" {
			continue // the replacement for the first and the spec's own key for the second are drawn
		}
		path, value := names.Place(setting.path, setting.value)
		if back, _ := g.release.Place(path, value); value == nil || !slices.Equal(back, setting.path) {
			path, value = setting.path, setting.value
		}
		config = config.WithPath(path, value)
		wanted[encode.TOMLKey(setting.path...)] = encode.TOMLValue(setting.value)
	}
	entry = tree.MustJSON([]string{
		`{}`,
		`{"host": {"distribution": "debian-13", "packages": "preinstalled"}}`,
		`{"kubelet": {"cgroupDriver": "cgroupfs"},
			"containerd": {"runtimes": {"runsc": {"type": "io.containerd.runsc.v1"}}}}`,
		`{"containerd": {"runtimes": {"nvidia": {"options": {"BinaryName": "/a"}}}, "defaultRuntime": "nvidia"}}`,
		`{"containerd": {"registries": {"docker.io": {"mirrors": ["https://mirror.example.com"]}}}}`,
	}[g.IntN(5)], nil)
	return entry.WithPath([]string{"containerd", "config"}, config), wanted
}

func TestContainerdLoadsGeneratedConfigs(t *testing.T) {
	eachContainerd(t, func(t *testing.T, c realContainerd) {
		g := newContainerdGenerator(t, c)
		spec := tree.MustJSON(
			`{"apiVersion": "nodecfg/v1", "name": "a", "kubernetes": "1.34.3", "targets": ["kubeadm"]}`, nil).
			WithPath([]string{"containerd", "version"}, tree.NewString(c.release.String(), nil))
		ignored := tree.NewList(nil)
		for _, rule := range valueRules {
			entry := tree.MustJSON(`{"rule": "containerd-`+rule+`", "reason": "random"}`, nil)
			ignored.Items = append(ignored.Items, entry)
		}
		wanted := make([]map[string]string, *containerdConfigs)
		for i := range wanted {
			var entry *tree.Node
			entry, wanted[i] = g.pool()
			spec = spec.WithPath([]string{"pools", fmt.Sprintf("p%d", i)}, entry)
		}
		text := string(encode.YAML(spec.With("ignore", ignored)))
		out := buildSpec(t, writeFiles(t, map[string]string{"nodecfg.yaml": text}))
		var files []string
		for i := range wanted {
			files = append(files, filepath.Join(out, fmt.Sprintf("a/pools/p%d/root/etc/containerd/config.toml", i)))
		}
		c.run(t, "dump", files...)
		for i, file := range files {
			// containerd 2 logs an unknown key. containerd 1 does not, so each written key is looked for in the dump.
			if log := readFile(t, file+".log"); strings.Contains(log, "unknown key") {
				t.Errorf("%s\n%s", log, readFile(t, file))
			}
			dumped := readTOML(t, file+".out")
			for path := range readTOML(t, file).Leaves() {
				if dumped.Get(path...) == nil {
					t.Errorf("%s is not in the dump of\n%s", encode.TOMLKey(path...), readFile(t, file))
				}
			}
			got := settingsOf(dumped)
			for name, value := range settingsOf(tomlOf(t, wanted[i])) {
				if got[name] != value {
					t.Errorf("the spec has %s = %s, but containerd has %s", name, value, got[name])
				}
			}
			c.compareDump(t, file)
		}
	})
}

func tomlOf(t *testing.T, settings map[string]string) *tree.Node {
	t.Helper()
	var text strings.Builder
	for name, value := range settings {
		fmt.Fprintf(&text, "%s = %s\n", name, value)
	}
	return readTOML(t, filepath.Join(writeFiles(t, map[string]string{"a.toml": text.String()}), "a.toml"))
}

// file returns a hand-written file of any version that the release reads, with the table names of any.
func (g *containerdGenerator) file() *tree.Node {
	version, releases := g.IntN(g.release.ConfigVersion()+1), containerd.Releases()
	file, short := tree.NewMap(nil), g.IntN(3) > 0
	if version > 0 {
		file = file.With("version", tree.NewInt(version, nil))
	}
	for range 1 + g.IntN(10) {
		setting := g.draw()
		path, value := setting.path, setting.value
		if version < 3 && g.IntN(4) > 0 || g.IntN(8) == 0 {
			path, value = releases[1].Place(path, value)
		}
		if i := slices.Index(path, "runc"); i >= 0 && g.IntN(3) == 0 {
			path = slices.Replace(slices.Clone(path), i, i+1, "other")
		}
		if version < 2 && short && slices.Equal(path[:min(2, len(path))], containerd.Path("$cri")) {
			path = slices.Replace(slices.Clone(path), 1, 2, "cri")
		}
		file = file.WithPath(path, value)
	}
	return file
}

// The replay must follow containerd through imports and migrations, its oversights included.
func TestContainerdMergesAsReplayed(t *testing.T) {
	eachContainerd(t, func(t *testing.T, c realContainerd) {
		g, dir := newContainerdGenerator(t, c), t.TempDir()
		var files []string
		for i := range *containerdLayouts {
			folder, root := filepath.Join(dir, strconv.Itoa(i), "containerd"), g.file()
			if imports := g.IntN(3); imports > 0 {
				patterns := []string{filepath.Join(folder, "conf.d/*.toml"), "conf.d/0.toml"}
				root = root.With("imports", tree.NewStrings(nil, patterns[g.IntN(2):]...))
				for j := range imports {
					writeFile(t, fmt.Sprintf("%s/conf.d/%d.toml", folder, j), string(encode.TOML(g.file())))
				}
			}
			files = append(files, filepath.Join(folder, "config.toml"))
			writeFile(t, files[i], string(encode.TOML(root)))
		}
		c.run(t, "dump", files...)
		compared := 0
		for _, file := range files {
			if readFile(t, file+".out") != "" { // the start test covers what containerd refuses
				c.compareDump(t, file)
				compared++
			}
		}
		if t.Logf("%d of %d loaded", compared, len(files)); compared < len(files)/2 {
			t.Error("too few files load")
		}
	})
}
