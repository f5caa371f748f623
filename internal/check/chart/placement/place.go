package placement

import (
	"maps"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// verdict is an answer that may depend on a label which the spec does not know. "And" is min, and "or" is max.
type verdict uint8

const (
	no verdict = iota
	maybe
	yes
)

func verdictOf(holds bool) verdict {
	if holds {
		return yes
	}
	return no
}

// Reach says which machines of one operating system a pod can be scheduled on.
type Reach struct {
	// Selected lists the pools that the pod's selectors may match, Possible those whose taints it also tolerates,
	// and Certain those that it reaches whatever the labels that the spec does not know.
	Selected, Possible, Certain []string
	// Obstacles are the taints that keep the pod off the selected machines that it comes nearest to.
	Obstacles []corev1.Taint
	// Overcome is a taint that the pod tolerates on a machine that it is certain to reach, or nil.
	Overcome *corev1.Taint
	// Named means that a selector names this operating system.
	Named bool
}

// Placement is where a pod can be scheduled.
type Placement struct {
	Linux, Windows Reach
	// Unknown lists the labels that the pod requires, and that no machine is known to have.
	Unknown []string
}

// On returns the reach for one operating system.
func (p *Placement) On(os kube.OS) *Reach {
	if os == kube.Windows {
		return &p.Windows
	}
	return &p.Linux
}

// Place follows the scheduler's filters for the node selector, required node affinity and taints. The tolerations
// that the DaemonSet controller adds are all for node.kubernetes.io taints, which come and go and so count for no pod.
func (f *Fleet) Place(pod *corev1.PodSpec) *Placement {
	terms := requirements(pod)
	placement := &Placement{}
	keys := f.survey(terms, placement)
	groups := f.groupsBy(keys)
	byName := slices.Contains(keys, corev1.LabelHostname) || slices.Contains(keys, nameField)
	// A spare machine counts only where no other is selected, or for a host name, which it may come to have.
	for _, spare := range []bool{false, true} {
		for _, g := range groups {
			if g.spare != spare {
				continue
			}
			if selected := f.selects(terms, g); selected != no {
				placement.On(g.machine.Pool.OS).add(g, selected, untolerated(pod, g.taints))
			}
		}
		if !byName && (placement.Linux.Selected != nil || placement.Windows.Selected != nil) {
			break
		}
	}
	return placement
}

func (r *Reach) add(g group, selected verdict, obstacles []corev1.Taint) {
	pool := g.machine.Pool
	// The control planes are visited first, but a worker's taints are the more useful ones to report.
	firstWorker := slices.Equal(r.Selected, []string{cluster.ControlPlanePool}) && !pool.IsControlPlane()
	if r.Selected == nil || firstWorker || len(obstacles) < len(r.Obstacles) {
		r.Obstacles = obstacles
	}
	r.Selected = withPool(r.Selected, pool.Name)
	if len(obstacles) > 0 {
		return
	}
	r.Possible = withPool(r.Possible, pool.Name)
	if selected == yes && !g.spare {
		r.Certain = withPool(r.Certain, pool.Name)
		if len(g.taints) > 0 && r.Overcome == nil {
			r.Overcome = &g.taints[0]
		}
	}
}

func withPool(pools []string, name string) []string {
	if slices.Contains(pools, name) {
		return pools
	}
	return append(pools, name)
}

// term is a list of requirements that must all hold.
type term []corev1.NodeSelectorRequirement

// requirements returns the terms of which a node must match one.
func requirements(pod *corev1.PodSpec) []term {
	var always term
	equal := func(key, value string) {
		always = append(always, corev1.NodeSelectorRequirement{
			Key: key, Operator: corev1.NodeSelectorOpIn, Values: []string{value},
		})
	}
	for _, key := range slices.Sorted(maps.Keys(pod.NodeSelector)) {
		equal(key, pod.NodeSelector[key])
	}
	if pod.NodeName != "" {
		equal(nameField, pod.NodeName)
	}
	if pod.Affinity == nil || pod.Affinity.NodeAffinity == nil ||
		pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution == nil {
		return []term{always}
	}
	var terms []term
	for _, written := range pod.Affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution.NodeSelectorTerms {
		own := term(slices.Clone(written.MatchExpressions))
		for _, field := range written.MatchFields {
			field.Key = nameField
			own = append(own, field)
		}
		if len(own) > 0 { // an empty term matches no node
			terms = append(terms, slices.Concat(always, own))
		}
	}
	return terms
}

// survey notes what the terms name, and returns their keys in order.
func (f *Fleet) survey(terms []term, placement *Placement) []string {
	var keys []string
	for _, r := range slices.Concat(terms...) {
		keys = append(keys, r.Key)
		positive := r.Operator != corev1.NodeSelectorOpNotIn && r.Operator != corev1.NodeSelectorOpDoesNotExist
		// `NotIn [windows]` names Linux. A misspelt `NotIn [Windows]` rules nothing out, and so names neither.
		for os, other := range map[kube.OS]kube.OS{kube.Linux: kube.Windows, kube.Windows: kube.Linux} {
			listed, otherListed := slices.Contains(r.Values, string(os)), slices.Contains(r.Values, string(other))
			if slices.Contains(osLabels, r.Key) && listed == positive && (positive || otherListed) {
				placement.On(os).Named = true
			}
		}
		if r.Key == corev1.LabelWindowsBuild && positive {
			placement.Windows.Named = true
		}
		if positive && len(terms) == 1 && !f.knows(r.Key) {
			placement.Unknown = append(placement.Unknown, r.Key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (f *Fleet) selects(terms []term, g group) verdict {
	best := no
	for _, t := range terms {
		all := yes
		for _, r := range t {
			all = min(all, matches(r, f.label(g.machine, r.Key)))
		}
		best = max(best, all)
	}
	return best
}

// matches tests one requirement. An exclusion by a label that the spec does not know, such as the one that
// marks Fargate nodes, is assumed to let the machine through.
func matches(r corev1.NodeSelectorRequirement, l label) verdict {
	switch {
	case r.Operator == corev1.NodeSelectorOpExists:
		return l.present
	case r.Operator == corev1.NodeSelectorOpDoesNotExist:
		return verdictOf(l.present != yes)
	case r.Operator == corev1.NodeSelectorOpNotIn:
		return verdictOf(l.present == no || l.unknown || !slices.Contains(r.Values, l.text))
	case l.present == no || len(r.Values) == 0:
		return no
	case l.unknown:
		return maybe
	case r.Operator == corev1.NodeSelectorOpIn:
		return verdictOf(slices.Contains(r.Values, l.text))
	}
	return verdictOf(compares(string(r.Operator), l.text, r.Values[0]))
}

// compares evaluates Gt and Lt, which selectors and tolerations share.
func compares(operator, have, bound string) bool {
	a, errA := strconv.ParseInt(have, 10, 64)
	b, errB := strconv.ParseInt(bound, 10, 64)
	return errA == nil && errB == nil && (operator == "Gt" && a > b || operator == "Lt" && a < b)
}

func untolerated(pod *corev1.PodSpec, taints []corev1.Taint) []corev1.Taint {
	var left []corev1.Taint
	for _, taint := range taints {
		// A pod that names its node bypasses the scheduler, which is what enforces NoSchedule.
		if pod.NodeName != "" && taint.Effect == corev1.TaintEffectNoSchedule {
			continue
		}
		if !slices.ContainsFunc(pod.Tolerations, func(t corev1.Toleration) bool { return tolerates(t, taint) }) {
			left = append(left, taint)
		}
	}
	return left
}

func tolerates(t corev1.Toleration, taint corev1.Taint) bool {
	switch {
	case t.Effect != "" && t.Effect != taint.Effect, t.Key != "" && t.Key != taint.Key:
		return false
	case t.Operator == "" || t.Operator == corev1.TolerationOpEqual:
		return t.Value == taint.Value
	}
	return t.Operator == corev1.TolerationOpExists || compares(string(t.Operator), taint.Value, t.Value)
}
