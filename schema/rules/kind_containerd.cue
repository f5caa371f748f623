// What a kind file's patches do to containerd's configuration.
package rules

import (
	"list"
	"strings"
)

rules: "kind-containerd-patch-syntax": {
	scope:    "kind"
	severity: "error"
	summary:  "`containerdConfigPatches` hold TOML, and `containerdConfigPatchesJSON6902` hold JSON."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/internal/patch/toml.go"
	needs: patches: "file.containerdPatches"
	hits: [for i, p in got.patches if p.problem != _|_ {
		at: ["patches", i, "at"]
		if p.syntax == "TOML" {
			message: "this entry of `containerdConfigPatches` is not valid TOML (\(p.problem)); kind would stop"
			help:    "write tables as `[plugins.\"NAME\"]` and settings as `key = \"value\"`, each once"
		}
		if p.syntax == "JSON" {
			message: "this entry of `containerdConfigPatchesJSON6902` is no JSON list of operations; kind would stop"
			help:    "write JSON, not YAML, with an `op` (add, remove, replace, move, copy or test) and a `path` in each: `[{\"op\": \"add\", \"path\": \"/…\", \"value\": …}]`"
		}
	}]
}

rules: "kind-containerd-patch-version": {
	scope:    "kind"
	severity: "error"
	summary:  "kind skips a containerd patch whose `version` is not that of the node's configuration, which is 2 in its images."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/internal/patch/toml.go"
	needs: {patches: "file.containerdPatches", stock: "file.stockImages"}
	_versions: [for p in got.patches if p.version != _|_ {p.version}]
	hits: [if !list.Contains(_versions, "2") for i, p in got.patches if p.version != _|_ {
		at: ["patches", i, "version"]
		message: "kind skips this entry of `containerdConfigPatches`: it has `version = \(p.version)`, and the configuration in kind's images has version 2"
		help:    "remove `version`, and name the plugins as version 2 does, such as `plugins.\"io.containerd.grpc.v1.cri\"`"
		if !got.stock {severity: "warning"}
	}]
}

rules: "kind-containerd-plugin-name": {
	scope:    "kind"
	severity: "error"
	summary:  "From version 2 of its configuration, containerd takes a plugin's full name only."
	upstream: "https://github.com/kubernetes-sigs/kind/blob/v0.33.0/images/base/files/etc/containerd/config.toml"
	needs: {patches: "file.containerdPatches", stock: "file.stockImages"}
	hits: [for i, p in got.patches if p.plugins != _|_ if (*p.version | "2") == "2"
		for name, _ in p.plugins
		let short = len(strings.Split(name, ".")) < 4
		if short || got.stock {
			at: ["patches", i, "plugins", name]
			message: [
				if short {"`plugins.\(name)` in `containerdConfigPatches` is no full plugin name; containerd 1 would not start, and containerd 2 ignores the table"},
				"containerd has no plugin `\(name)`, so this table of `containerdConfigPatches` has no effect",
			][0]
			help: "write the full name in quotes, such as `plugins.\"io.containerd.grpc.v1.cri\"`"
		}]
}

rules: "kind-containerd-registry-conflict": {
	scope:    "kind"
	severity: "error"
	summary:  "containerd takes its registries from `config_path`, or from inline tables, but not from both."
	upstream: "https://github.com/containerd/containerd/blob/00142976c7947b870a6e93d31f1d03e0238b4995/internal/cri/config/config.go"
	needs: inline: "file.cri.inlineRegistries"
	wants: path:   "file.cri.configPath"
	hits: [
		if got.path != _|_ if got.path != "" {
			at: ["inline", 0, "at"]
			message: "`containerdConfigPatches` set both `registry.\(got.inline[0].table)` and `config_path`; containerd's CRI plugin would not load"
			help:    "describe the registry in `\(got.path)/HOST/hosts.toml`, or remove `config_path`"
		},
		if got.path == _|_ {
			at: ["inline", 0, "at"]
			severity: "warning"
			message:  "`registry.\(got.inline[0].table)` is deprecated, and \([if got.inline[0].table == "mirrors" {"containerd 2.2.0 and 2.2.1 refuse it"}, "containerd 2 ignores it"][0])"
			help:     "set `config_path`, and mount a `hosts.toml` for the registry below it"
		},
	]
}

rules: "kind-containerd-runtime-missing": {
	scope:    "kind"
	severity: "error"
	summary:  "containerd's `default_runtime_name` must name an entry of `runtimes`."
	upstream: "https://github.com/containerd/containerd/blob/00142976c7947b870a6e93d31f1d03e0238b4995/internal/cri/config/config.go"
	needs: {name: "file.cri.defaultRuntime", patched: "file.cri.runtimes", stock: "file.stockImages"}
	_known: list.Concat([["runc", "test-handler"], got.patched])
	hits: [if got.stock && !list.Contains(_known, got.name) {
		at:      "name"
		message: "`default_runtime_name` is `\(got.name)`, but no such runtime is configured; containerd's CRI plugin would not load"
		help:    "add the table `plugins.\"io.containerd.grpc.v1.cri\".containerd.runtimes.\(got.name)` to `containerdConfigPatches`"
	}]
}

_forms: {
	table:    "as a table, with its name in brackets"
	string:   "in quotes"
	integer:  "as a whole number, without quotes"
	float:    "as a number with a decimal point"
	duration: "in quotes and with a unit, such as `\"10s\"`"
	boolean:  "as `true` or `false`, without quotes"
	"list":   "as a list, such as `[\"…\"]`"
}

rules: "kind-containerd-setting-invalid": {
	scope:    "kind"
	severity: "error"
	summary:  "containerd ignores a key that it does not know, and fails on a value of the wrong type. With a custom image it is a warning."
	upstream: "https://github.com/containerd/containerd/blob/v2.3.4/internal/cri/config/config.go"
	needs: {keys: "file.containerdKeys", stock: "file.stockImages"}
	hits: [for i, s in got.keys {
		at: ["keys", i, "at"]
		if !got.stock {severity: "warning"}
		if s.want != _|_ {
			message: "containerd's `\(s.key)` has a value of the wrong type; containerd would run no pod"
			help:    "write it \(_forms[s.want])"
		}
		if s.want == _|_ {
			message: "containerd knows no `\(s.key)` \([if s.topLevel {"outside a table"}, "in this table"][0]), so it has no effect"
			help: [
				if s.topLevel {"put its table's name above it, such as `[plugins.\"io.containerd.grpc.v1.cri\"]`"},
				if s.unquoted {"put a host name that has dots in quotes, such as `\"docker.io\"`"},
				if len(s.among) > 0 {"remove it, or move it to its table; this one takes `\(strings.Join(s.among, "`, `"))`"},
				"remove it, or move it to its table",
			][0]
			suggest: {word: s.key, among: s.among}
		}
	}]
}

rules: "kind-containerd-setting-unsupported": {
	scope:    "kind"
	severity: "error"
	summary:  "The kubelet needs containerd's CRI plugin, and that plugin takes the cgroup driver from the runtime's options."
	upstream: "https://github.com/containerd/containerd/blob/v1.7.27/pkg/cri/config/config.go"
	each: {disabled: "file.disabledPlugins", systemd: "file.cri.systemdCgroup"}
	hits: [
		if got.each.disabled != _|_ for i, p in got.each.disabled
		if p.at =~ #"^(cri|io\.containerd\.(grpc\.v1\.cri|cri\.v1\.(runtime|images)))$"# {
			at: ["each", "disabled", i, "at"]
			message: "`disabled_plugins` has `\(p.at)`, without which the kubelet can run no pod"
			help:    "remove it from the list"
		},
		if (*got.each.systemd | "") == "true" {
			at: ["each", "systemd"]
			severity: "warning"
			message:  "containerd 1 refuses `systemd_cgroup` with the runtime of kind's images, and containerd 2 ignores it"
			help:     "remove it; kind's images use systemd's cgroups already"
		},
	]
}
