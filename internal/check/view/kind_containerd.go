package view

import (
	"encoding/json"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
)

func containerdPatchFacts(config *tree.Node, patches []kindreplay.ContainerdPatch) *kindFacts {
	var facts kindFacts
	for _, patch := range patches {
		if patch.Body == nil {
			facts.add(patch.Problem, kindWord("syntax", "TOML"), tree.F("problem", patch.Problem))
			continue
		}
		plugins := tree.NewMap(nil)
		for name, table := range patch.Body.Get("plugins").All() {
			plugins.Fields = append(plugins.Fields, tree.F(name, textAt(table)))
		}
		facts.add(patch.Body, kindWord("syntax", "TOML"),
			tree.F("version", textAt(patch.Body.Get("version"))), tree.F("plugins", plugins))
	}
	for _, holder := range config.Get("containerdConfigPatchesJSON6902").List() {
		var operations []jsonOperation
		unreadable := json.Unmarshal([]byte(holder.Str()), &operations) != nil
		if unreadable || slices.ContainsFunc(operations, jsonOperation.isMalformed) {
			facts.add(holder, kindWord("syntax", "JSON"), kindWord("problem", "no list of operations"))
		}
	}
	return &facts
}

type jsonOperation struct {
	Op   string  `json:"op"`
	Path *string `json:"path"`
}

func (o jsonOperation) isMalformed() bool {
	return o.Path == nil || !slices.Contains([]string{"add", "remove", "replace", "move", "copy", "test"}, o.Op)
}

// appliesToImage reports whether kind applies a patch to its images' configuration, which is of version 2.
func appliesToImage(patch kindreplay.ContainerdPatch) bool {
	version := patch.Body.Get("version")
	return version == nil || version.Str() == "2"
}

var tomlTypes = map[tree.Kind]string{
	tree.Map: "table", tree.List: "list", tree.String: "string",
	tree.Bool: "boolean", tree.Int: "number", tree.Float: "number",
}

// maxTableDepth is the depth of the deepest TOML table that the rules check, which is a registry's tls table.
const maxTableDepth = 6

// containerdSettings lists each key of the patches that apply.
func containerdSettings(patches []kindreplay.ContainerdPatch) *kindFacts {
	var facts kindFacts
	var walk func(table *tree.Node, names []string)
	walk = func(table *tree.Node, names []string) {
		for key, value := range table.All() {
			facts.add(value, tree.F("table", tree.NewStrings(nil, names...)),
				kindWord("key", key), kindWord("type", tomlTypes[value.Kind]),
				tree.F("items", tree.NewList(nil, value.List()...).OrNil()))
			if len(names) < maxTableDepth {
				walk(value, append(slices.Clip(names), key))
			}
		}
	}
	for _, patch := range patches {
		if appliesToImage(patch) {
			walk(patch.Body, nil)
		}
	}
	return &facts
}

// criSettings merges the patches that apply.
// It returns the table of the CRI plugin, or nil where JSON patches leave that unknown.
func criSettings(config *tree.Node, patches []kindreplay.ContainerdPatch) *tree.Node {
	if config.Get("containerdConfigPatchesJSON6902").OrNil() != nil {
		return nil
	}
	merged := tree.NewMap(nil)
	for _, patch := range patches {
		if appliesToImage(patch) {
			merged = tree.Merge(merged, patch.Body.Get("plugins", "io.containerd.grpc.v1.cri"))
		}
	}
	return merged
}

func criFacts(cri *tree.Node) *tree.Node {
	registry := cri.Get("registry")
	var inline kindFacts
	for _, mirror := range registry.Get("mirrors").All() {
		inline.add(mirror, kindWord("table", "mirrors"))
	}
	for _, host := range registry.Get("configs").All() {
		inline.add(host.Get("tls"), kindWord("table", "configs.tls"))
	}
	return tree.NewMap(nil, tree.F("configPath", textAt(registry.Get("config_path"))), inline.as("inlineRegistries"),
		tree.F("defaultRuntime", textAt(cri.Get("containerd", "default_runtime_name"))),
		tree.F("runtimes", tree.NewStrings(nil, cri.Get("containerd", "runtimes").Keys()...)))
}

// containerdCgroupDriver returns the driver that runc uses in kind's images, or "" if it is unknown.
func containerdCgroupDriver(cri *tree.Node) string {
	switch {
	case cri == nil:
		return ""
	case cri.Get("containerd", "runtimes", "runc", "options", "SystemdCgroup").Str() == "false":
		return "cgroupfs"
	}
	return "systemd"
}
