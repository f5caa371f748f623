package chart

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/nodecfg/nodecfg/internal/check/chart/placement"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// requested returns what the scheduler counts for a pod: thousandths of a CPU, or bytes.
// https://kubernetes.io/docs/concepts/workloads/pods/sidecar-containers/#resource-sharing-within-containers
func requested(pod *corev1.PodSpec, name corev1.ResourceName) int64 {
	amount := func(r corev1.ResourceRequirements) int64 {
		quantity, set := r.Requests[name]
		if !set { // a limit alone is the request too
			quantity = r.Limits[name]
		}
		if name == corev1.ResourceCPU {
			return quantity.MilliValue()
		}
		return quantity.Value()
	}
	if pod.Resources != nil && !pod.Resources.Requests.Name(name, resource.DecimalSI).IsZero() {
		return amount(*pod.Resources)
	}
	var lasting, peak int64
	for _, container := range pod.InitContainers {
		if peak = max(peak, lasting+amount(container.Resources)); isSidecar(container) {
			lasting += amount(container.Resources)
		}
	}
	for _, container := range pod.Containers {
		lasting += amount(container.Resources)
	}
	return max(lasting, peak)
}

// requestsView describes a pod that does not fit its machines, beside the DaemonSets before it.
func (r *release) requestsView(h hosted, before []hosted) *tree.Node {
	if !r.facts.KnowsHardware() {
		return nil
	}
	var daemons []*corev1.PodSpec
	for _, other := range before {
		if other.Kind == "DaemonSet" {
			daemons = append(daemons, other.scheduled())
		}
	}
	view := affected(h, r.reach(h.workload, h.class, daemons...), func(m placement.Reached) *tree.Node {
		for _, name := range []corev1.ResourceName{corev1.ResourceCPU, corev1.ResourceMemory} {
			room, declared := r.facts.Host(m.Machine).Allocatable(name)
			wants, taken := requested(h.pod, name), int64(0)
			if declared == nil || wants == 0 {
				continue
			}
			for _, other := range before {
				// A DaemonSet that is too large by itself takes nothing.
				if own := requested(other.pod, name); own+taken <= room && r.runsOn(other, m) {
					taken += own
				}
			}
			if wants+taken > room {
				return tree.NewMap(nil, tree.F("resource", text(string(name))), tree.F("declared", declared),
					tree.F("wants", quantity(name, wants)), tree.F("room", quantity(name, room)),
					tree.F("taken", quantity(name, taken)))
			}
		}
		return nil
	})
	if !view.Get("sure").True() { // the scheduler finds it another node
		return nil
	}
	return view
}

func quantity(name corev1.ResourceName, amount int64) *tree.Node {
	if name == corev1.ResourceCPU {
		return text(resource.NewMilliQuantity(amount, resource.DecimalSI).String())
	}
	return text(resource.NewQuantity(amount>>20<<20, resource.BinarySI).String())
}
