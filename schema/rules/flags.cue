// The names and the syntax of every binary's extra flags.
package rules

import (
	"list"
	"strings"
)

let program = [if got.component == "kubelet" {"the kubelet"}, got.component][0]

rules: "flag-name-malformed": {
	scope:    "component"
	severity: "error"
	summary:  "kubeadm writes each extra flag as `--NAME=VALUE`, so a name has no dashes in front and no value in it."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/util/arguments.go"
	needs: {flags: "flagFacts.misshapen", component: "component"}
	hits: [for name, flag in got.flags {
		at: ["flags", name]
		key: true
		[
			if name =~ "^-+[^-= ][^= ]*$" {
				message:  "the flag `\(name)` starts with a dash, and kubeadm adds two more; \(program) would exit at start"
				help:     "write `\(flag.bare)`"
				fix:      flag.bare
				misspelt: name
				safe:     true
			},
			{
				if flag.works {
					severity: "warning"
					message:  "the flag name `\(name)` holds a part of its value, which nodecfg therefore cannot check"
				}
				if !flag.works {message: "the flag name `\(name)` holds more than a name, and kubeadm appends `=` and the value; \(program) would not get what you wrote"}
				help: [if flag.bare == "" {"give the flag a name"}, "write `\(flag.bare)` as the name, and the rest as its value"][0]
			},
		][0]
	}]
}

let sections = {
	"kubelet":                 "`kubeletExtraArgs`"
	"kube-apiserver":          "`apiServer.extraArgs`"
	"kube-controller-manager": "`controllerManager.extraArgs`"
	"kube-scheduler":          "`scheduler.extraArgs`"
}

rules: "flag-unknown": {
	scope:    "component"
	severity: "error"
	summary:  "A component exits on a flag that it does not have."
	needs: {flags: "flagFacts.lacking", component: "component", newer: "kubernetes.newer", fromSpec: "fromSpec"}
	hits: [for name, flag in got.flags if flag.stranger != _|_ {
		at: ["flags", name]
		key: true
		if got.newer {severity: "warning"}
		message: "\(program) has no flag `\(name)`, and would exit at start"
		[
			if flag.field != _|_ {
				help: "`\(flag.field)` is a configuration field: set it " + [if got.fromSpec {"under `kubelet`"}, "in the KubeletConfiguration"][0] +
					[if flag.near != _|_ {", or did you mean `\(flag.near)`?"}, ""][0]
				if flag.value != _|_ {toField: {"flag": name, field: flag.field, value: flag.value}}
				if flag.value == _|_ if flag.near != _|_ {fix: flag.near, misspelt: name}
				safe: !got.newer && (flag.value != _|_ || flag.isSlip)
			},
			if flag.owners != _|_ {
				help: "it is a flag of \(strings.Join(flag.owners, " and ")): move it to \(strings.Join([for owner in flag.owners {sections[owner]}], " or "))"
			},
			if flag.isGate {help: "it is a feature gate: give the flag `feature-gates` the value `\(name)=true`"},
			if flag.near != _|_ {help: "did you mean `\(flag.near)`?", fix: flag.near, misspelt: name, safe: flag.isSlip && !got.newer},
			{help: "remove it; `\(got.component) --help` lists the flags"},
		][0]
	}]
}

// What takes the place of a removed flag, where that is not simply nothing.
let successors = {
	"address":                                 "use `bind-address`"
	"port":                                    "remove it: only `secure-port` is served"
	"container-runtime":                       "remove it: `criSocket` alone selects the runtime"
	"network-plugin":                          "remove it: the container runtime sets up CNI"
	"cni-bin-dir":                             "set it in the container runtime's configuration"
	"cni-conf-dir":                            "set it in the container runtime's configuration"
	"pod-infra-container-image":               "set the sandbox image in the container runtime's configuration"
	"register-schedulable":                    "register the node with a taint"
	"pod-eviction-timeout":                    "use the API server's `default-not-ready-toleration-seconds` and `default-unreachable-toleration-seconds`"
	"experimental-cluster-signing-duration":   "use `cluster-signing-duration`"
	"experimental-encryption-provider-config": "use `encryption-provider-config`"
	"experimental-kernel-memcg-notification":  "use `kernel-memcg-notification`"
	"service-account-api-audiences":           "use `api-audiences`"
	"policy-config-file":                      "use `config`, with a KubeSchedulerConfiguration"
	"lock-object-name":                        "use `leader-elect-resource-name`"
	"lock-object-namespace":                   "use `leader-elect-resource-namespace`"
}

rules: "flag-removed": {
	scope:    "component"
	severity: "error"
	summary:  "A component exits on a flag that its release has removed."
	needs: {flags: "flagFacts.lacking", component: "component", minor: "kubernetes.minor"}
	hits: [for name, flag in got.flags if flag.removed != _|_ if flag.removed <= got.minor {
		at: ["flags", name]
		key:     true
		message: "the flag `\(name)` was removed in 1.\(flag.removed); \(program) would exit at start"
		help:    *successors[name] | "remove it"
		if help =~ "^remove it" {remove: name}
	}]
}

rules: "flag-removed-later": {
	scope:    "component"
	severity: "note"
	summary:  "A flag that a later release removes will stop that upgrade. It is a warning one minor before."
	needs: {flags: "flagFacts.expiring", component: "component", minor: "kubernetes.minor"}
	hits: [for name, flag in got.flags if flag.removed <= got.minor+3 {
		at: ["flags", name]
		key: true
		if flag.removed == got.minor+1 {severity: "warning"}
		message: "the flag `\(name)` goes away in 1.\(flag.removed), where \(program) exits on it"
		help:    "before that upgrade, " + (*successors[name] | "remove it")
	}]
}

rules: "flag-too-new": {
	scope:    "component"
	severity: "error"
	summary:  "A component exits on a flag that a later release adds."
	needs: {flags: "flagFacts.lacking", component: "component", minor: "kubernetes.minor"}
	hits: [for name, flag in got.flags if flag.added != _|_ if flag.added > got.minor {
		at: ["flags", name]
		key:     true
		message: "the flag `\(name)` exists only from 1.\(flag.added); before that, \(program) would exit at start"
		help:    "remove it, or use Kubernetes 1.\(flag.added) or later"
		remove:  name
	}]
}

rules: "flag-of-other-os": {
	scope:    "component"
	severity: "error"
	summary:  "A few kubelet flags exist only in the Linux build, or only in the Windows build."
	needs: {flags: "flagFacts.lacking", os: "os | nonEmpty", minor: "kubernetes.minor"}
	hits: [for name, flag in got.flags if flag.os != _|_ if flag.os != "" && flag.os != got.os if (*flag.removed | 99) > got.minor {
		at: ["flags", name]
		key:     true
		message: "the flag `\(name)` exists only on \(strings.ToTitle(flag.os)); the kubelet on \(strings.ToTitle(got.os)) would exit at start"
		help:    "give it to \(strings.ToTitle(flag.os)) nodes alone"
	}]
}

// The names are those of internal/check/view/component_syntax.go.
let syntaxes = {
	bool: ["`true` or `false`", "write `\"true\"` or `\"false\"`"]
	int: ["a whole number", "write digits alone, with no unit"]
	int32: ["a whole number up to 2147483647", "write digits alone, with no unit"]
	level: ["a whole number from 0", "write digits alone"]
	float: ["a number", "write a number such as `\"0.01\"`"]
	duration: ["a duration", "write a number with one of the units ms, s, m and h, such as `30s` or `720h`"]
	quantity: ["a quantity", "write a size such as `64Ki`"]
	portRange: ["a range of ports", "write the lowest and the highest port, such as `30000-32767`"]
	ip: ["an IP address", "write one address, with no port, prefix length or brackets"]
	csv: ["a list with commas", "remove the quotes within the value"]
	numbers: ["a whole number", "write numbers with commas between them"]
	gates: ["a feature gate with `=true` or `=false`", "write `GateA=true,GateB=false`; any other setting is a flag of its own"]
	vmodule: ["a file pattern with a level", "write `pattern=4,other=2`"]
	certKey: ["a certificate and its key", "write `CERT,KEY` or `CERT,KEY:name1,name2`"]
	pairs: ["of the form `key=value`", "write `key=value`, with commas between pairs"]
}

rules: "flag-value-malformed": {
	scope:    "component"
	severity: "error"
	summary:  "A component exits on a flag whose value does not parse as the flag's type."
	needs: {flags: "flagFacts.malformed", component: "component"}
	hits: [for name, flag in got.flags {
		let subject = [
			if flag.text == "" {"is empty, but must be"},
			if flag.part == flag.text {"is `\(flag.text)`, which is not"},
			"holds `\(flag.part)`, which is not",
		][0]
		at: ["flags", name]
		message: "the flag `\(name)` \(subject) \(syntaxes[flag.syntax][0]); \(program) would exit at start"
		help:    syntaxes[flag.syntax][1]
	}]
}

// The last minor in which each provider is built in.
let inTreeUntil = {aws: 26, azure: 29, vsphere: 29, gce: 30}

rules: "cloud-provider-not-built-in": {
	scope:    "component"
	severity: "error"
	summary:  "The built-in cloud providers are off from 1.29 and gone from 1.31; `cloud-provider` then takes only `external`."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/kubelet/kubelet.go"
	needs: {providers: "flags.cloud-provider", component: "component", minor: "kubernetes.minor"}
	wants: {disabled: "featureGates.DisableCloudProviders"}
	let switchedOff = *got.disabled | got.minor >= 29

	// Before 1.29 the API server takes any name.
	hits: [for i, name in got.providers if !list.Contains(["", "external"], name) if got.component != "kube-apiserver" || got.minor >= 29
		let last = *inTreeUntil[name] | 0 if last < got.minor || switchedOff {
			let reason = [
				if last == 0 {"which is not built in"},
				if last < got.minor {"which was removed in 1.\(last+1)"},
				"which the gate `DisableCloudProviders`, on by default from 1.29, switches off",
			][0]
			at: ["providers", i]
			message: "`cloud-provider` is `\(name)`, \(reason); \(program) would exit at start"
			help:    "write `external`, and run the provider's cloud controller manager"
		}]
}
