// The feature gates of every binary. A spec's gate reaches five of them, so no message names one.
package rules

import (
	"list"
	"strings"
)

rules: "gate-unknown": {
	scope:    "component"
	severity: "error"
	summary:  "A component exits on a feature gate that it does not know."
	upstream: "https://github.com/kubernetes/component-base/blob/v0.34.3/featuregate/feature_gate.go"
	needs: {gates: "gateFacts.lacking", newer: "kubernetes.newer"}
	hits: [for name, gate in got.gates if gate.stranger != _|_ {
		at: ["gates", name]
		key: gate.isKey
		[
			if gate.ofKubeadm {
				message: "`\(name)` is a feature gate of kubeadm itself; a component that is given it would exit at start"
				help:    "move it to the ClusterConfiguration's `featureGates`, which in a spec is `kubeadm.cluster.featureGates`"
			},
			if strings.Contains(name, ":") {
				message: "the feature gate `\(name)` has a prefix that the component does not take; it would exit at start"
				help:    "remove the prefix; only the control plane's `feature-gates` flag takes one, `kube:`, from 1.31"
			},
			{
				message: "unknown feature gate `\(name)`; a component that is given it would exit at start"
				if got.newer {severity: "warning"}
				if gate.near == _|_ {help: "remove it; https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates/ lists the gates"}
				if gate.near != _|_ {
					help:     "did you mean `\(gate.near)`?"
					fix:      gate.near
					misspelt: name
					safe:     gate.isSlip && !got.newer
				}
			},
		][0]
	}]
}

rules: "gate-removed": {
	scope:    "component"
	severity: "error"
	summary:  "A component exits on a feature gate that its release has removed."
	upstream: "https://github.com/kubernetes/component-base/blob/v0.34.3/featuregate/feature_gate.go"
	needs: {gates: "gateFacts.lacking", minor: "kubernetes.minor"}
	hits: [for name, gate in got.gates if gate.removed != _|_ if gate.removed <= got.minor {
		at: ["gates", name]
		key:     gate.isKey
		message: "the feature gate `\(name)` was removed in 1.\(gate.removed); a component that is given it would exit at start"
		help:    "remove it: the feature can no longer be switched"
		remove:  name
		neutral: gate.atLastDefault
	}]
}

rules: "gate-too-new": {
	scope:    "component"
	severity: "error"
	summary:  "A component exits on a feature gate that a later release adds."
	upstream: "https://github.com/kubernetes/component-base/blob/v0.34.3/featuregate/feature_gate.go"
	needs: {gates: "gateFacts.lacking", minor: "kubernetes.minor"}
	hits: [for name, gate in got.gates if gate.added != _|_ if gate.added > got.minor {
		at: ["gates", name]
		key:     gate.isKey
		message: "the feature gate `\(name)` exists only from 1.\(gate.added); an older component would exit at start"
		help:    "remove it, or use Kubernetes 1.\(gate.added) or later"
		remove:  name
	}]
}

// The gates that a patch release added, with the first patch of each minor that has them; from the changelogs.
let backports = {OrderedNamespaceDeletion: {"30": 11, "31": 7, "32": 3}}

rules: "gate-newer-than-patch-release": {
	scope:    "component"
	severity: "error"
	summary:  "A few feature gates came with a patch release, and the earlier ones of that minor exit on them."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.31.14/CHANGELOG/CHANGELOG-1.31.md"
	until:    32
	needs: {gates: "gateFacts.known", minor: "kubernetes.minor", patch: "kubernetes.patch"}
	hits: [for name, gate in got.gates let first = *backports[name]["\(got.minor)"] | 0 if got.patch < first {
		at: ["gates", name]
		key:     gate.isKey
		message: "the feature gate `\(name)` exists only from 1.\(got.minor).\(first); an older component would exit at start"
		help:    "remove it, or use that patch release or a later one"
	}]
}

rules: "gate-unknown-to-component": {
	scope:    "component"
	severity: "error"
	summary:  "A few feature gates exist in some binaries only, and the others exit on them."
	needs: {gates: "gateFacts.lacking"}
	hits: [for name, gate in got.gates if gate.unknownTo != _|_ {
		at: ["gates", name]
		key:     gate.isKey
		message: "the feature gate `\(name)` is unknown to \(strings.Join(gate.unknownTo, ", ")), which would exit at start"
		help:    "give it only to the component that has the feature, in that component's own `feature-gates` flag"
	}]
}

rules: "gate-locked": {
	scope:    "component"
	severity: "error"
	summary:  "A component exits when a locked feature gate is set to the other value."
	upstream: "https://github.com/kubernetes/component-base/blob/v0.34.3/featuregate/feature_gate.go"
	needs: {gates: "gateFacts.locked"}
	hits: [for name, gate in got.gates {
		// The tables start at 1.26, so a lock of that minor may be older.
		let since = [if gate.since > 26 {" from 1.\(gate.since)"}, ""][0]
		at: ["gates", name]
		key:     gate.isKey
		message: "the feature gate `\(name)` is locked to \(!gate.on)\(since); a component that is given `\(gate.on)` would exit at start"
		help:    "remove it: the feature can no longer be switched"
		remove:  name
	}]
}

rules: "gate-removed-later": {
	scope:    "component"
	severity: "note"
	summary:  "A feature gate that a later release removes will stop that upgrade. It is a warning one minor before."
	needs: {gates: "gateFacts.known", minor: "kubernetes.minor"}
	hits: [for name, gate in got.gates if gate.removed != _|_ if gate.removed == got.minor+1 || gate.stage == "GA" || gate.stage == "Deprecated" {
		at: ["gates", name]
		key: gate.isKey
		if gate.removed == got.minor+1 {severity: "warning"}
		message: "the feature gate `\(name)` goes away in 1.\(gate.removed), whose components exit on it"
		help:    "remove it before that upgrade"
		remove:  name
	}]
}

rules: "gate-dependency-off": {
	scope:    "component"
	severity: "error"
	summary:  "A component exits when a feature gate is on and a gate that it depends on is off."
	upstream: "https://github.com/kubernetes/component-base/blob/v0.35.12/featuregate/feature_gate.go"
	since:    35
	needs: {gates: "gateFacts.unmet"}
	hits: [for name, gate in got.gates {
		let dependents = strings.Join(list.SortStrings([for n, _ in {for pair in gate.pairs {(pair.gate): true}} {"`\(n)`"}]), ", ")
		let needed = strings.Join(list.SortStrings([for n, _ in {for pair in gate.pairs {(pair.need): true}} {"`\(n)`"}]), ", ")
		at: ["gates", name]
		key: gate.isKey
		if gate.on {
			message: "the feature gate `\(name)` is on, but depends on \(needed), left off; a component would exit at start"
			help:    "also turn on \(needed)"
		}
		if !gate.on {
			message: "the feature gate `\(name)` is off, but is needed by \(dependents), left on; a component would exit at start"
			help:    "leave `\(name)` on, or also turn off \(dependents)"
		}
	}]
}

rules: "gate-prefix-mixed": {
	scope:    "component"
	severity: "error"
	summary:  "A component's feature gates must all have the `kube:` prefix, or none."
	upstream: "https://github.com/kubernetes/component-base/blob/v0.34.3/compatibility/registry.go"
	since:    31
	needs: {gates: "gateFacts.mixed"}
	hits: [{
		at: ["gates", "prefixed"]
		message: "`feature-gates` mixes `\(got.gates.prefixed)` with `\(got.gates.bare)`, which has no prefix; the component would exit at start"
		help:    "remove the `kube:` prefix"
	}]
}

rules: "gate-newer-than-emulated-version": {
	scope:    "component"
	severity: "error"
	summary:  "A component that emulates an older release exits on a feature gate that came after it."
	upstream: "https://github.com/kubernetes/component-base/blob/v0.34.3/featuregate/feature_gate.go"
	since:    32
	needs: {gates: "gateFacts.unemulated"}
	hits: [for name, gate in got.gates {
		at: ["gates", name]
		key: gate.isKey

		// A gate that starts past alpha is often declared for earlier releases too.
		if gate.stage != "Alpha" {severity: "warning"}
		message: "the feature gate `\(name)` came in 1.\(gate.added), after the release that `emulated-version` names; the component would exit at start"
		help:    "remove the gate, or raise `emulated-version`"
	}]
}

rules: "emulated-version-invalid": {
	scope:    "component"
	severity: "error"
	summary:  "`emulated-version` names a minor from 1.31 on, at most three below the binary's."
	upstream: "https://github.com/kubernetes/apiserver/blob/v0.34.3/pkg/util/compatibility/version.go"
	since:    31
	needs: {values: "flags.emulated-version", minor: "kubernetes.minor", newer: "kubernetes.newer"}
	let oldest = list.Max([31, got.minor - 3])
	let minors = strings.Join([for minor in list.Range(oldest, got.minor+1, 1) {"\(minor)"}], "|")
	hits: [for i, value in got.values if value != "" && !got.newer if value !~ "^ *(kube *= *)?v?1[.](\(minors))([.]0)? *$" {
		at: ["values", i]
		message: "`emulated-version` is `\(value)`, which the component cannot emulate; it would exit at start"
		help:    "name a minor from 1.\(oldest) to 1.\(got.minor), without a patch number"
	}]
}
