package placement

import (
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Reached is a machine that a pod can be scheduled on. It stands for all those like it.
type Reached struct {
	Machine *cluster.Machine
	// Certain means that no label which the spec does not know could keep the pod away.
	Certain bool
}

// Machines returns one of each kind of machine that a pod can be scheduled on. Two machines are of different kinds
// if their settings differ, or if the pod or one of the others can tell them apart.
func (f *Fleet) Machines(pod *corev1.PodSpec, others ...*corev1.PodSpec) (reached []Reached) {
	if f.Doubtful {
		return nil
	}
	terms := requirements(pod)
	all := slices.Clone(terms)
	for _, other := range others {
		all = append(all, requirements(other)...)
	}
	groups := f.groupsBy(f.survey(all, &Placement{}))
	for _, spare := range []bool{false, true} {
		for _, g := range groups {
			if g.spare != spare {
				continue
			}
			if selected := f.selects(terms, g); selected != no && untolerated(pod, g.taints) == nil {
				reached = append(reached, Reached{g.machine, selected == yes && !spare})
			}
		}
		if reached != nil {
			break
		}
	}
	return reached
}

// Runs reports whether a DaemonSet with this pod is certain to put one on the machine.
func (f *Fleet) Runs(pod *corev1.PodSpec, machine *cluster.Machine) bool {
	return f.selects(requirements(pod), group{machine: machine}) == yes &&
		untolerated(pod, lastingTaints(machine)) == nil
}
