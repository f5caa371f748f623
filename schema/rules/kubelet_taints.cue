package rules

import (
	"list"
	"strings"
)

taintEffects: ["NoSchedule", "PreferNoSchedule", "NoExecute"]

rules: "kubelet-taint-invalid": {
	scope:    "kubelet"
	severity: "error"
	summary:  "A taint that the kubelet registers with has a bad key, value or effect, or a time."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/util/taints/taints.go"
	needs: {taints: "kubelet.registerWithTaints | nonEmpty", keys: "kubelet.registerWithTaints | labelKey", values: "kubelet.registerWithTaints | labelValue"}
	hits: [for i, taint in got.taints for fault in [
		if !(*got.keys[i].key.ok | false) {field: "key", help: "write a label key: up to 63 letters, digits, `-`, `_` and `.`, after an optional `domain/`"},
		if !(*got.values[i].value.ok | true) {field: "value", help: "write a label value: up to 63 letters, digits, `-`, `_` and `.`"},
		if (*taint.effect | "") != "" if !list.Contains(taintEffects, taint.effect) {field: "effect", help: "use one of `\(strings.Join(taintEffects, "`, `"))`"},
		if taint.timeAdded != _|_ {field: "timeAdded", help: "remove `timeAdded`"},
	] {
		at: ["taints", i, fault.field]
		message: "`registerWithTaints` cannot have a taint whose `\(fault.field)` is `\(*taint[fault.field] | "")`; the kubelet would exit at start"
		help:    fault.help
	}]
}

rules: "kubelet-taint-refused-by-api": {
	scope:    "kubelet"
	severity: "error"
	outcome:  "runs"
	summary:  "The API server refuses a Node with a taint that has no effect, or with two of the same key and effect."
	upstream: "https://github.com/kubernetes/kubernetes/blob/v1.34.3/pkg/apis/core/validation/validation.go"
	needs: {taints: "kubelet.registerWithTaints | nonEmpty"}
	let names = [for taint in got.taints {"\(*taint.key | ""):\(*taint.effect | "")"}]
	let places = {for i, name in names {(name): "\(i)": i}}
	hits: [for i, name in names if name =~ ":$" || i > list.Min([for place in places[name] {place}]) {
		at: ["taints", i]
		if name =~ ":$" {
			message: "`registerWithTaints` has a taint `\(strings.TrimSuffix(name, ":"))` without an `effect`; the node could not register"
			help:    "add an `effect`: `\(strings.Join(taintEffects, "`, `"))`"
		}
		if name !~ ":$" {
			message: "`registerWithTaints` has the taint `\(name)` twice; the node could not register"
			help:    "keep one taint for each key and effect"
		}
	}]
}
