package assist

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec"
)

// table is a place among containerd's own settings.
type table struct {
	release containerd.Release
	// section is a key of [upstream.ContainerdTypes], and path leads on from there.
	section string
	path    []string
}

const configSection = "config"

// everyRelease has the names of all releases, since a spec may use any that its own release has a place for.
var everyRelease = sync.OnceValue(func() (all *tree.Node) {
	for _, minor := range upstream.ContainerdMinors() {
		all = tree.Merge(all, upstream.ContainerdTypes(minor))
	}
	return all
})

// newTable returns the top of config.toml, or of runc's options, for the release that the machines at the cursor get.
func (s *site) newTable(list string) *table {
	written := cmp.Or(first(s.layers, "windows", "containerdVersion"), first(s.layers, "containerd", "version"))
	release, ok := containerd.ParseRelease(written.Str())
	if !ok {
		release, _ = containerd.ParseRelease(spec.DefaultContainerd(s.version, s.os))
	}
	return &table{release: release, section: map[string]string{"containerd": configSection, "runc": "runc"}[list]}
}

func typeAt(types *tree.Node, path []string) *tree.Node {
	for _, key := range path {
		types = cmp.Or(types.Get(key), types.Get("*"))
	}
	return types
}

func (s *site) tableKeys(t term) (keys []term) {
	for _, name := range typeAt(everyRelease().Get(t.table.section), t.table.path).Sorted().Keys() {
		if name != "*" {
			keys = append(keys, s.tableKey(t, name))
		}
	}
	return keys
}

func (s *site) tableKey(parent term, name string) term {
	release, section, path := parent.table.release, parent.table.section, extend(parent.table.path, name)
	written := typeAt(everyRelease().Get(section), path)
	t := term{name: name, typ: tableType(written), table: &table{release, section, path}}
	if t.description, t.setting = "An option of runc's shim.", parent.settingBelow(name); section != configSection {
		if written != nil && typeAt(upstream.ContainerdTypes(release.Minor).Get(section), path) == nil {
			t.absent = fmt.Sprintf("containerd %s does not have it.", release)
		}
		return t
	}

	placed, _ := release.Place(path, nil)
	defaults := upstream.ContainerdDefaults(release.Minor, s.os)
	t.description = "A setting of containerd's config.toml."
	t.setting = extend([]string{"containerd", "config"}, placed...)
	if fallback := defaults.Get(placed...); !fallback.Is(tree.Map) {
		t.fallback = fallback
	}
	switch {
	case written == nil:
	case slices.Equal(path, []string{"version"}):
		t.absent = "nodecfg writes the version that suits the release."
	case typeAt(upstream.ContainerdTypes(release.Minor).Get(section), placed) == nil:
		t.absent = fmt.Sprintf("containerd %s has nothing of this name.", release)
	case len(placed) > 1 && placed[0] == "plugins" && defaults.Get(placed[:2]...) == nil:
		t.absent = fmt.Sprintf("containerd has no such plugin on %s.", osNames[s.os])
	case !slices.Equal(placed, path):
		note := fmt.Sprintf("For containerd %s, nodecfg writes it as %s.", release, code(encode.TOMLKey(placed...)))
		t.deprecated, t.notes = true, []string{note}
	}
	return t
}

var anything = &shape.Type{Kind: shape.Any}

// tableType converts one level of a type of [upstream.ContainerdTypes].
func tableType(written *tree.Node) *shape.Type {
	switch {
	case written.Is(tree.List):
		return &shape.Type{Kind: shape.List, Elem: tableType(written.Get("0"))}
	case written.Get("*") != nil:
		return &shape.Type{Kind: shape.Map, Elem: anything}
	case written.Is(tree.Map):
		return &shape.Type{Kind: shape.Struct}
	}
	return cmp.Or(map[string]*shape.Type{
		"string": text, "boolean": boolean, "integer": {Kind: shape.Int}, "float": {Kind: shape.Number},
		"duration": shape.Lookup("#Duration"),
	}[written.Str()], anything)
}
