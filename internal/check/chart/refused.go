package chart

import (
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// This file has the API server's checks of the fields that decide where a pod lands and what it may do there.
// https://github.com/kubernetes/kubernetes/blob/v1.37.2/pkg/apis/core/validation/validation.go

// refusal is a value of a pod that the API server refuses.
type refusal struct {
	at           *tree.Node
	reason, help string
}

type refusals []refusal

func (r *refusals) add(at *tree.Node, reason, help string) {
	*r = append(*r, refusal{at, reason, help})
}

func refusalsOf(spec *tree.Node) refusals {
	var r refusals
	r.oneOf(spec.Get("os", "name"), "`os.name`", "linux", "windows")
	for key, value := range spec.Get("nodeSelector").All() {
		r.label(key, value)
	}
	for _, toleration := range spec.Get("tolerations").List() {
		r.toleration(toleration)
	}
	terms := spec.Get("affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms")
	for _, term := range terms.List() {
		for _, requirement := range term.Get("matchExpressions").List() {
			r.requirement(requirement)
		}
	}
	for _, container := range containers(spec) {
		for _, mount := range container.Get("volumeMounts").List() {
			privileged := container.Get("securityContext", "privileged").True()
			if mode := mount.Get("mountPropagation"); mode.Str() == "Bidirectional" && !privileged {
				r.add(mode, "`mountPropagation: Bidirectional` is for privileged containers only",
					"set `privileged: true` on that container, or use `HostToContainer`")
			}
		}
	}
	return r
}

func (r *refusals) oneOf(value *tree.Node, what string, words ...string) {
	if value.Str() != "" && !slices.Contains(words, value.Text) {
		r.add(value, what+" cannot be `"+value.Text+"`", "use one of `"+strings.Join(words, "`, `")+"`")
	}
}

func (r *refusals) label(key string, value *tree.Node) {
	if content.IsLabelKey(key) != nil || content.IsLabelValue(value.Str()) != nil {
		r.add(value, "`"+key+": "+value.Str()+"` is no valid label",
			"use at most 63 letters, digits, `-`, `_` or `.` for the name and for the value")
	}
}

func (r *refusals) toleration(t *tree.Node) {
	// Gt and Lt are accepted here, although the API server needs a feature gate for them.
	r.oneOf(t.Get("operator"), "a toleration's `operator`", "Equal", "Exists", "Gt", "Lt")
	r.oneOf(t.Get("effect"), "a toleration's `effect`", "NoSchedule", "PreferNoSchedule", "NoExecute")
	switch key, operator := t.Get("key").Str(), t.Get("operator").Str(); {
	case operator == "Exists" && t.Get("value").Str() != "":
		r.add(t.Get("value"), "a toleration with `operator: Exists` takes no `value`",
			"remove `value`, or write `operator: Equal`")
	case key == "" && (operator == "" || operator == "Equal"):
		r.add(t, "a toleration without a `key` needs `operator: Exists`", "add the taint's `key`")
	case key != "" && content.IsLabelKey(key) != nil:
		r.add(t.Get("key"), "a toleration's `key` cannot be `"+key+"`",
			"give the taint's key alone; `value` and `effect` are fields of their own")
	}
	if seconds := t.Get("tolerationSeconds"); seconds != nil && t.Get("effect").Str() != "NoExecute" {
		r.add(seconds, "`tolerationSeconds` needs `effect: NoExecute`", "remove `tolerationSeconds`")
	}
}

func (r *refusals) requirement(requirement *tree.Node) {
	operator, values := requirement.Get("operator"), requirement.Get("values")
	r.oneOf(operator, "a node affinity's `operator`", "In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt")
	switch name := operator.Str(); {
	case name == "":
		r.add(requirement, "a node affinity's expression has no `operator`", "add one, such as `operator: In`")
	case (name == "In" || name == "NotIn") && values.Len() == 0:
		r.add(operator, "a node affinity with `operator: "+name+"` needs `values`", "list the label's values")
	case (name == "Exists" || name == "DoesNotExist") && values.Len() > 0:
		r.add(operator, "a node affinity with `operator: "+name+"` takes no `values`",
			"write `In` or `NotIn`, or remove `values`")
	}
}
