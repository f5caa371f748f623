package chart

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
)

// fault is a mistake in a rendered pod. The user did not write the pod, so a fault is not yet a finding:
// [release.attribute] makes one, once it knows which of the spec's values is to blame.
type fault struct {
	rule     string
	severity diag.Severity
	// problem says what is wrong with the pod, and advice what to change in the pod.
	problem, advice string
	// field is the part of the pod's spec that is at fault, and want is the value that it needs, or nil.
	field setting
	want  *tree.Node
	// rename is the field that an unknown one probably misspells.
	rename string
}

// faultOf turns a rule's hit on the pod into a fault.
func (w *workload) faultOf(hit rules.Hit) fault {
	want, _ := tree.FromJSON([]byte(hit.Fix), nil) // nil if the rule names no value
	return fault{
		rule: hit.Rule, severity: hit.Severity, problem: hit.Message, advice: hit.Help,
		field: w.fieldAt(hit.Origin), want: want,
	}
}

// fieldAt returns the pod's field that has this origin, or else the pod's whole spec.
func (w *workload) fieldAt(origin *tree.Origin) setting {
	if written := origin.Written(); written != nil {
		return w.fields[written.Path]
	}
	return setting{node: w.spec}
}

// is reports whether two faults break the same rule at the same field.
func (f fault) is(other fault) bool {
	return f.rule == other.rule && dotted(f.field.path) == dotted(other.field.path)
}

// finding makes the fault's finding, with no place yet.
func (f fault) finding(message, help string) diag.Diagnostic {
	return diag.Diagnostic{Rule: f.rule, Severity: f.severity, Message: message, Help: help}
}
