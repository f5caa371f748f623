package chart

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	nodev1 "k8s.io/api/node/v1"

	"github.com/nodecfg/nodecfg/internal/check/chart/facts"
	"github.com/nodecfg/nodecfg/internal/check/chart/placement"
	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// The hosts files build the parts of #ReleaseView that compare pods with the machines that they reach.

// hosted is a workload with the RuntimeClass that it names, if a release defines that.
type hosted struct {
	*workload
	class *nodev1.RuntimeClass
	// owner is the release that it belongs to.
	owner *release
}

func (r *release) hostView(result *render.Result, pods []*workload) *tree.Node {
	view, own := tree.NewMap(nil), runtimeClasses(result)
	classes := map[string]*nodev1.RuntimeClass{}
	var before []hosted
	for _, other := range r.releases {
		if other != r && other.result != nil {
			maps.Copy(classes, runtimeClasses(other.result))
		}
	}
	maps.Copy(classes, own)
	host := func(owner *release, w *workload) hosted {
		return hosted{w, classes[w.spec.Get("runtimeClassName").Str()], owner}
	}
	for _, other := range r.earlier {
		for _, w := range running(other.pods) {
			before = append(before, host(other, w))
		}
	}
	for _, w := range running(pods) {
		pod := host(r, w)
		view = appendTo(view, "mounting", r.mountsView(pod))
		view = appendTo(view, "unhandled", r.handlerView(pod))
		view = appendTo(view, "tooLarge", r.requestsView(pod, before))
		for _, clash := range r.portClashes(pod, before) {
			view = appendTo(view, "portClashes", clash)
		}
		before = append(before, pod)
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		uses := func(w *workload) bool { return w.spec.Get("runtimeClassName").Str() == name }
		if !slices.ContainsFunc(pods, uses) {
			view = appendTo(view, "unhandled", r.idleClassView(own[name]))
		}
	}
	return view
}

func runtimeClasses(result *render.Result) map[string]*nodev1.RuntimeClass {
	classes := map[string]*nodev1.RuntimeClass{}
	for _, object := range result.Objects {
		class := new(nodev1.RuntimeClass)
		if object.Kind == "RuntimeClass" && json.Unmarshal(object.JSON, class) == nil {
			classes[class.Name] = class
		}
	}
	return classes
}

// scheduled returns the pod as the scheduler gets it, with what its RuntimeClass adds.
func (h hosted) scheduled() *corev1.PodSpec {
	if h.class == nil || h.class.Scheduling == nil {
		return h.pod
	}
	pod := *h.pod
	pod.NodeSelector = map[string]string{}
	maps.Copy(pod.NodeSelector, h.pod.NodeSelector)
	maps.Copy(pod.NodeSelector, h.class.Scheduling.NodeSelector)
	pod.Tolerations = slices.Concat(pod.Tolerations, h.class.Scheduling.Tolerations)
	return &pod
}

// reach returns the machines of the pod's own operating system that it can land on. The others have rules of their own.
func (r *release) reach(w *workload, class *nodev1.RuntimeClass, others ...*corev1.PodSpec) []placement.Reached {
	if w.pod == nil {
		return nil
	}
	systems := w.meantFor()
	reached := slices.DeleteFunc(r.fleet.Machines(hosted{w, class, r}.scheduled(), others...),
		func(m placement.Reached) bool { return !slices.Contains(systems, m.Machine.Pool.OS) })
	for i := range reached { // a class that is not known may narrow them
		reached[i].Certain = reached[i].Certain && (class != nil || w.pod.RuntimeClassName == nil)
	}
	return reached
}

// runsOn reports whether the workload is certain to have a pod on a machine.
func (r *release) runsOn(h hosted, m placement.Reached) bool {
	return h.Kind == "DaemonSet" && h.Hook == "" && (h.class != nil || h.pod.RuntimeClassName == nil) &&
		slices.Contains(h.meantFor(), m.Machine.Pool.OS) && r.fleet.Runs(h.scheduled(), m.Machine)
}

// affected returns #Affected for the machines of which fault says something, with what it says of the first.
// It returns nil if there are none, or if the pod may well be kept off them by a label that the spec does not know.
func affected(h hosted, reached []placement.Reached, fault func(placement.Reached) *tree.Node) (view *tree.Node) {
	var names []string
	count, certain := 0, false
	for _, m := range reached {
		if found := fault(m); found != nil {
			view, count, certain = cmp.Or(view, found), count+1, certain || m.Certain
			if !slices.Contains(names, m.Machine.Pool.Name) {
				names = append(names, m.Machine.Pool.Name)
			}
		}
	}
	if count == 0 || !certain && count < len(reached) {
		return nil
	}
	return view.With("title", inChart(h.Title())).With("pools", pools(names)).
		With("sure", flag(count == len(reached) || h.Kind == "DaemonSet"))
}

func classView(class *nodev1.RuntimeClass, handlers []string) *tree.Node {
	return tree.NewMap(nil, tree.F("class", inChart(class.Name)), tree.F("handler", inChart(class.Handler)),
		tree.F("handlers", tree.NewStrings(nil, slices.Compact(slices.Sorted(slices.Values(handlers)))...)))
}

func (r *release) handlerView(h hosted) *tree.Node {
	if h.class == nil {
		return nil
	}
	return affected(h, r.reach(h.workload, h.class), func(m placement.Reached) *tree.Node {
		handlers := r.facts.Host(m.Machine).Handlers()
		if handlers != nil && !slices.Contains(handlers, h.class.Handler) {
			return classView(h.class, handlers)
		}
		return nil
	})
}

// idleClassView describes a class that none of the release's pods uses, if no machine has its handler.
func (r *release) idleClassView(class *nodev1.RuntimeClass) *tree.Node {
	var all []string
	seen := map[*facts.Host]bool{}
	for machine := range r.cluster.Machines() {
		host := r.facts.Host(machine)
		handlers := host.Handlers()
		// A control plane that is left alone is no likely home for a special runtime.
		if handlers == nil && (!machine.Pool.IsControlPlane() || len(r.cluster.Pools) == 1) {
			return nil
		}
		if !seen[host] {
			seen[host], all = true, append(all, handlers...)
		}
	}
	if slices.Contains(all, class.Handler) {
		return nil
	}
	return classView(class, all)
}
