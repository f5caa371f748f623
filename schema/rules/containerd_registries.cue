// Where containerd pulls from: the registry's table in config.toml, and hosts.toml.
package rules

import (
	"list"
	"strings"
)

rules: "containerd-registry-conflict": {
	scope:    "containerd"
	severity: "error"
	summary:  "containerd takes its registries from `config_path`, or from inline tables, but not from both."
	upstream: "https://github.com/containerd/containerd/blob/v1.7.28/pkg/cri/config/config.go"
	needs: {release: "release", fromSpec: "fromSpec"}
	wants: {path: "images.registry.config_path", versions: "versions"}
	each: {mirrors: "images.registry.mirrors | nonEmpty | keys", "configs.tls": "inlineTLS"}
	_path: *got.path | ""

	// Their migration of an older file takes an empty path for none.
	_unset: [if got.path != _|_ {_path == "" && (*got.versions[0] | 1) < 3}, true][0]
	hits: [for table, _ in got.each
		let byDefault = table == "mirrors" && got.release.minor == 202 && got.release.patch >= 0 && got.release.patch <= 1 && _unset
		if _path != "" || byDefault {
			at: ["each", table]
			key:     true
			message: "`registry.\(table)` is set beside `config_path`\([if byDefault {", which 2.2.0 and 2.2.1 set by default"}, ""][0]); containerd's CRI plugin would not load"
			help: [
				if got.fromSpec {"describe the registry under `containerd.registries`"},
				"describe the registry in `HOST/hosts.toml` below `config_path`, and remove this table",
			][0]
			related: [{at: "path", message: "`config_path`"}]
		}]
}

rules: "containerd-hosts-unread": {
	scope:    "containerd"
	severity: "error"
	summary:  "containerd reads a hosts.toml only below `config_path`, which from 2.1 must be one folder. It is a warning for hand-written files."
	upstream: "https://github.com/containerd/containerd/issues/12415"
	needs: {hasCerts: "hasCerts", folder: "certsFolder", minor: "release.minor", os: "os", complete: "complete", fromSpec: "fromSpec"}
	wants: {path: "images.registry.config_path", local: "pullsLocally"}
	_path: *got.path | ""
	_list: strings.Split(_path, [if got.os == "windows" {";"}, ":"][0])
	_clean: [for p in _list {strings.ToLower(strings.TrimSuffix(strings.Replace(p, "\\", "/", -1), "/"))}]
	_transfer: got.minor >= 201 && !(*got.local | false)
	_faults: [
		if _path == "" && got.complete && (got.minor < 202 || _transfer || got.os == "windows") {"`config_path` is not set to their folder"},
		if len(_list) > 1 && _transfer {"from 2.1 it takes a list in `config_path` for the name of one folder"},
		if got.fromSpec && _path != "" && !list.Contains(_clean, strings.ToLower(got.folder)) {"`config_path` names another folder"},
	]
	hits: [if got.hasCerts if len(_faults) > 0 {
		at:      "path"
		message: "containerd would read no hosts.toml in certs.d: \(_faults[0])"
		help:    "set the registry's `config_path` to `\(got.folder)` alone"
		if !got.fromSpec {severity: "warning"}
	}]
}

_void: "containerd would ignore the whole hosts.toml"

rules: "containerd-host-invalid": {
	scope:    "containerd"
	severity: "error"
	summary:  "containerd ignores a whole hosts.toml for one bad URL, capability or timeout, and says so only in its log."
	upstream: "https://github.com/containerd/containerd/blob/v2.3.4/core/remotes/docker/config/hosts.go"
	needs: {hosts: "hosts", minor: "release.minor"}
	_capabilities: ["pull", "resolve", "push", if got.minor >= 202 {"referrers"}]
	hits: [
		for i, h in got.hosts if h.url != _|_ if !h.url.valid {
			at: ["hosts", i, "url", "at"]
			message: "this is no URL of a registry, so containerd would not pull from it"
			help:    "write it as `https://HOST`, with any port and path"
		},
		for i, h in got.hosts for j, c in h.capabilities if !list.Contains(_capabilities, strings.ToLower(c)) {
			at: ["hosts", i, "capabilities", j]
			message: "this containerd knows no capability `\(c)`; \(_void)"
			help:    "use `pull`, `resolve` or `push`; `referrers` needs containerd 2.2"
		},
		for i, h in got.hosts if h.loneKey != _|_ {
			at: ["hosts", i, "loneKey"]
			severity: "warning"
			message:  "each text in `client` is a file with both a certificate and its key, so containerd could not load this key alone"
			help:     "pair the two in a list of their own: `client = [[\"client.cert\", \"client.key\"]]`"
		},
		for i, h in got.hosts if h.badTimeout != _|_ {
			at: ["hosts", i, "badTimeout"]
			message: "`dial_timeout` is `\(h.badTimeout)`, which is no duration; \(_void)"
			help:    "write a number with a unit, such as `\"5s\"`"
		},
	]
}

rules: "containerd-host-table-missing": {
	scope:    "containerd"
	severity: "error"
	summary:  "Before 1.7.32, containerd ignores a hosts.toml that has no `host` table."
	upstream: "https://github.com/containerd/containerd/commit/24007441d"
	needs: {files: "withoutHostTable", release: "release"}
	hits: [if got.release.minor < 107 || got.release.minor == 107 && got.release.patch < 32 for i, _ in got.files {
		at: ["files", i]
		key:     true
		message: "before 1.7.32, containerd ignores a hosts.toml with no `host` table"
		help:    "add the line `[host]` at the end"
		if got.release.minor == 107 && got.release.patch < 0 {severity: "warning"}
	}]
}

rules: "containerd-mirror-path": {
	scope:    "containerd"
	severity: "error"
	summary:  "containerd adds /v2 to a mirror's URL unless `override_path` is set, as a Harbor project needs."
	upstream: "https://github.com/containerd/containerd/blob/v2.3.4/docs/hosts.md#override_path-field"
	needs: {hosts: "hosts", fromSpec: "fromSpec"}
	_key: [if got.fromSpec {"`overridePath: true`"}, "`override_path = true`"][0]
	hits: [for i, h in got.hosts if h.url != _|_ if h.url.valid
		let path = h.url.path
		let twice = !h.url.override && path =~ "^/v2/" && path !~ "/v2$"
		let never = h.url.override && path !~ "/v2(/|$)"
		if twice || never {
			at: ["hosts", i, "url", "at"]
			if twice {
				message: "containerd would ask this host for `\(path)/v2/…`, get nothing, and try the next"
				help: [if got.fromSpec {"write the mirror as `{url: …, overridePath: true}`"}, "add \(_key)"][0] + ", so that it takes the path as it is"
			}
			if never {
				message: "with \(_key), containerd would ask this host for `\(path)/IMAGE/…`, where a registry has `/v2/IMAGE/…`"
				help:    "start the URL's path with `/v2`, or remove that setting"
				if path != "" {severity: "warning"} // a proxy may add it
			}
		}]
}

rules: "containerd-registry-never-matches": {
	scope:    "containerd"
	severity: "warning"
	summary:  "The inline tables `mirrors` and `configs` are looked up by a registry's host alone."
	upstream: "https://github.com/containerd/containerd/blob/v1.7.28/pkg/cri/server/image_pull.go"
	needs: names: "inlineRegistries"
	hits: [for i, name in got.names if name =~ #"/|^\*."# {
		at: ["names", i]
		key:     true
		message: "no registry's host is `\(name)`, so containerd never uses this table"
		help:    "name the host and its port alone, such as `\"registry.example.com:5000\"`, with no scheme, path or pattern"
	}]
}

rules: "containerd-registry-auth-invalid": {
	scope:    "containerd"
	severity: "warning"
	summary:  "A registry's `auth` must be `USER:PASSWORD` in base64."
	upstream: "https://github.com/containerd/containerd/blob/v1.7.28/pkg/cri/server/image_pull.go"
	needs: places: "badAuths"
	hits: [for i, _ in got.places {
		at: ["places", i]
		message: "this `auth` is not `USER:PASSWORD` in base64, so each pull that needs it would fail"
		help:    "write what `printf USER:PASSWORD | base64 -w0` prints, or set `username` and `password`"
	}]
}

rules: "containerd-host-is-no-registry": {
	scope:    "containerd"
	severity: "warning"
	summary:  "Docker Hub's registry is registry-1.docker.io. containerd knows that only where a hosts.toml names no `server`."
	upstream: "https://github.com/containerd/containerd/blob/v2.3.4/core/remotes/docker/config/hosts.go"
	needs: hosts: "hosts"
	hits: [for i, h in got.hosts if list.Contains(["docker.io", "hub.docker.com"], *h.url.host | "") {
		at: ["hosts", i, "url", "at"]
		message: "`\(h.url.host)` serves no images, so a pull that falls back to this `server` or host would fail"
		help:    "write `https://registry-1.docker.io`"
	}]
}
