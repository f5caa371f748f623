package view

import (
	"encoding/json"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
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
			if !containerd.IsPlugin(name) {
				plugins.Fields = append(plugins.Fields, tree.F(name, textAt(table)))
			}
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

// containerdKeyFacts lists the keys of the patches that no containerd knows, or whose value has the wrong type.
// kind's images have had both containerd 1 and 2.
func containerdKeyFacts(patches []kindreplay.ContainerdPatch) *kindFacts {
	var facts kindFacts
	releases := containerd.Releases()
	for _, patch := range patches {
		if patch.Body == nil || !appliesToImage(patch) {
			continue
		}
		body := patch.Body.With("version", tree.NewInt(2, nil))
		newest := containerd.Run(releases[len(releases)-1], kube.Linux, body)
		for _, wrong := range slices.Concat(newest.Mistyped, containerd.Run(releases[1], kube.Linux, body).Mistyped) {
			facts.add(placeOnly(wrong.Value), kindWord("key", lastKey(wrong.Path)), kindWord("want", wrong.Want))
		}
		for _, ignored := range newest.Ignored {
			path := ignored.Path
			if ignored.Reason != containerd.Unknown || len(path) == 2 && path[0] == "plugins" {
				continue
			}
			facts.add(placeOnly(ignored.Value), kindWord("key", lastKey(path)), kindTruth("topLevel", len(path) == 1),
				tree.F("among", tree.NewStrings(nil, ignored.Among...)),
				kindTruth("unquoted", ignored.Value.Is(tree.Map) && len(path) > 3 && path[len(path)-4] == "registry"))
		}
	}
	return &facts
}

// disabledPlugins lists the entries of the patches' disabled_plugins.
func disabledPlugins(patches []kindreplay.ContainerdPatch) *kindFacts {
	var facts kindFacts
	for _, patch := range patches {
		for _, name := range patch.Body.Get("disabled_plugins").List() {
			if appliesToImage(patch) {
				facts.add(name)
			}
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
		tree.F("systemdCgroup", textAt(cri.Get("systemd_cgroup"))),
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
