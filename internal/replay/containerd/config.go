package containerd

import (
	"slices"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// Config is what one containerd runs with.
type Config struct {
	Release Release
	OS      kube.OS
	// Named is the value in a spec that names the release, if any.
	Named *tree.Node
	// Assumed is set where nobody named the release.
	Assumed bool
	// Files are config.toml and its imports, in the order in which containerd reads them.
	Files []*tree.Node
	// Partial is set where a file that was not given may add to these, so that nothing follows from an absent key.
	Partial bool
	// Effective is what `containerd config dump` prints, less the zero values that nobody wrote.
	// It is nil if there is no config.toml, or if containerd would refuse its version.
	Effective *tree.Node
	// Version is the `version` that containerd takes the merged files to have.
	Version int
	// Hosts are the hosts.toml files.
	Hosts []Hosts
	// HasCerts says that a hosts.toml lies in certs.d beside a hand-written config.toml.
	HasCerts bool
	// Ignored and Mistyped are the written values that do not reach Effective, or a host.
	Ignored  []Ignored
	Mistyped []Mistyped

	// dropped are the candidates for Ignored. Whether one matters shows only once Effective is known.
	dropped []dropped
	// options holds runc's options as it reads them, by runtime.
	options map[string]*tree.Node
	filled  *tree.Node
	filling sync.Once
}

// Mistyped is a value that containerd cannot decode.
type Mistyped struct {
	Path  []string
	Value *tree.Node
	// Want is table, list, string, boolean, integer, float or duration.
	Want string
}

// Run replays a config.toml and then its imports.
func Run(release Release, os kube.OS, files ...*tree.Node) *Config {
	c := &Config{Release: release, OS: os, Files: files, Version: 1}
	if release.Minor >= version3 {
		c.Version = release.ConfigVersion()
	}
	if len(files) == 0 {
		return c
	}
	defaults := upstream.ContainerdDefaults(release.Minor, os)
	merged := defaults.Without("plugins")
	for _, file := range files {
		merged = c.merge(merged, c.load(file))
	}
	if c.Version > release.ConfigVersion() {
		c.Mistyped, c.dropped = nil, nil
		return c
	}
	switch {
	case release.Minor < version3 && c.Version < 2:
		merged = c.byShortNames(merged)
	case release.Minor >= version3 && c.Version < 3:
		merged = c.migrate(merged)
	}
	merged = merged.With("version", defaults.Get("version"))
	c.Effective = merged.With("plugins", c.plugins(merged.Get("plugins"), defaults.Get("plugins")))
	c.readOptions()
	c.explainDropped()
	return c
}

// load decodes what lies outside `plugins` in one file, and migrates what the release migrates file by file.
func (c *Config) load(file *tree.Node) *tree.Node {
	types := c.Release.types().With("plugins", untypedPlugins)
	file = c.decode(types, nil, file, nil)
	written, _ := file.Get("version").Int()
	version := int(written)
	if c.Release.Minor >= version3 && version < 2 {
		file = withFullNames(file)
	}
	switch newest := c.Release.ConfigVersion(); {
	case c.Release.Minor >= version4 && version < newest:
		return c.migrate(file)
	case c.Release.Minor >= version4:
		c.Version = max(c.Version, version)
		return c.withoutRetired(file)
	// Up to 2.2, a file with no version takes that of the files before it. So alone, it is never migrated.
	case version >= 2, version == 1 && c.Release.Minor < version3:
		c.Version = version
	}
	return file
}

var untypedPlugins = tree.MustJSON(`{"*": "any"}`, nil)

// withoutRetired drops the server's settings from their old places, where a file of version 4 has them to no effect.
func (c *Config) withoutRetired(file *tree.Node) *tree.Node {
	for _, m := range moves() {
		for _, path := range matches(file, m.from) {
			if m.retired && !m.manual {
				c.lose(Misplaced, path, file.Get(path...), nil)
				file = file.WithPath(path, nil)
			}
		}
	}
	return file
}

// merge lays one file over those before it.
func (c *Config) merge(below, file *tree.Node) *tree.Node {
	for key, value := range file.All() {
		old := below.Get(key)
		switch {
		case key == "plugins" && c.Release.Minor >= version3:
			value = tree.Merge(old, value)
		case value.Is(tree.Map) && typeAt(c.Release.types(), []string{key, anyKey}) != nil, key == "plugins":
			entries := value
			value = old
			for name, entry := range entries.All() {
				c.lose(Replaced, []string{key, name}, old.Get(name), entry)
				value = value.With(name, entry)
			}
		default:
			value = c.override(old, value)
		}
		below = below.With(key, value)
	}
	return below
}

// override merges what lies outside `plugins`: lists add up, and a zero value changes nothing.
func (c *Config) override(old, value *tree.Node) *tree.Node {
	switch {
	case value.Is(tree.Map):
		for key, entry := range value.All() {
			old = old.With(key, c.override(old.Get(key), entry))
		}
		return old
	case value.Is(tree.List):
		list := tree.NewList(value.Origin, old.List()...)
		for _, item := range value.Items {
			repeated := slices.ContainsFunc(list.Items, func(other *tree.Node) bool { return tree.Equal(item, other) })
			if !repeated || c.Release.Minor < version3 {
				list.Items = append(list.Items, item)
			}
		}
		return list
	case isZero(value):
		return old
	}
	return value.Over(old)
}

// plugins decodes each plugin's table over its defaults.
func (c *Config) plugins(written, defaults *tree.Node) *tree.Node {
	types := c.Release.types().Get("plugins")
	for name, table := range written.All() {
		if types.Get(name) == nil {
			c.ignore([]string{"plugins"}, name, table, types)
		}
	}
	if written.Is(tree.Unknown) {
		return written
	}
	return defaults.Rewrite(func(name string, fallback *tree.Node) *tree.Node {
		return c.decode(types.Get(name), []string{"plugins", name}, written.Get(name), fallback)
	})
}

// ShortName returns a plugin's name in version 1: cri for io.containerd.grpc.v1.cri.
func ShortName(plugin string) string { return plugin[strings.LastIndex(plugin, ".")+1:] }

// byShortNames reads `plugins` as containerd 1 reads version 1: a table goes to every plugin of that short name.
func (c *Config) byShortNames(file *tree.Node) *tree.Node {
	written, types := file.Get("plugins"), c.Release.types().Get("plugins")
	plugins := written.Rewrite(func(name string, table *tree.Node) *tree.Node {
		if types.Get(name) != nil {
			c.lose(NeedsVersion, []string{"plugins", name}, table, nil)
			return nil
		}
		if fullName(name) != name {
			return nil
		}
		return table
	})
	for name := range types.All() {
		if table := written.Get(ShortName(name)); table != nil {
			plugins = plugins.With(name, table)
		}
	}
	return file.With("plugins", plugins)
}

// fullName returns the plugin that a short name stands for: the one that takes settings, if several have that name.
func fullName(short string) string {
	full := short
	for name, settings := range Releases()[1].types().Get("plugins").All() {
		if ShortName(name) == short && (full == short || settings.Len() > 0) {
			full = name
		}
	}
	return full
}

// withFullNames renames the plugins of a file of version 1, as containerd 2 does.
func withFullNames(file *tree.Node) *tree.Node {
	for _, key := range []string{"disabled_plugins", "required_plugins"} {
		if names := file.Get(key); names.Is(tree.List) {
			renamed := tree.NewList(names.Origin)
			for _, name := range names.Items {
				if name.Is(tree.String) && !strings.Contains(name.Text, ".") {
					full := fullName(name.Text)
					if full == name.Text {
						full = "io.containerd.grpc.v1." + full
					}
					name = tree.NewString(full, name.Origin)
				}
				renamed.Items = append(renamed.Items, name)
			}
			file = file.With(key, renamed)
		}
	}
	for name, table := range file.Get("plugins").All() {
		if full := fullName(name); full != name {
			file = file.WithPath([]string{"plugins", name}, nil).WithPath([]string{"plugins", full}, table)
		}
	}
	return file
}

// Get returns the effective value of a setting, named as for [Path] and as in any release.
func (c *Config) Get(dotted string) *tree.Node {
	path, _ := c.Release.Place(Path(dotted), nil)
	value := c.Effective
	for _, key := range path {
		if !value.Is(tree.Unknown) {
			value = value.Get(key)
		}
	}
	return value
}

// Filled returns Effective with the zero values too.
func (c *Config) Filled() *tree.Node {
	c.filling.Do(func() { c.filled = c.fill() })
	return c.filled
}

func (c *Config) fill() *tree.Node {
	if c.Effective == nil {
		return nil
	}
	types := c.Release.types()
	plugins := c.Effective.Get("plugins").Rewrite(func(name string, table *tree.Node) *tree.Node {
		return fill(types.Get("plugins", name), table).OrNil()
	})
	return fill(types.Without("plugins"), c.Effective).With("plugins", plugins)
}
