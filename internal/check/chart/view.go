package chart

import (
	"cmp"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/targets/helm"
)

// This file builds #WorkloadView of schema/view_workload.cue. A part is left out where there is nothing to
// report: the rules that need it are then skipped, so a correct pod costs few evaluations.

func text(value string) *tree.Node { return tree.NewString(value, nil) }

func flag(value bool) *tree.Node { return tree.NewBool(value, nil) }

func appendTo(view *tree.Node, key string, item *tree.Node) *tree.Node {
	if item == nil {
		return view
	}
	return view.With(key, tree.NewList(nil, append(view.Get(key).List(), item)...))
}

// podView holds what the pod says of itself.
func (w *workload) podView() *tree.Node {
	// A rule can point at these even where the pod has none.
	orEmpty := func(key string, empty *tree.Node) *tree.Node {
		if value := w.spec.Get(key); value != nil {
			return value
		}
		return w.trace(empty, []string{key})
	}
	view := tree.NewMap(nil,
		tree.F("title", text(w.Title())), tree.F("kind", text(w.Kind)), tree.F("token", flag(w.hasToken)),
		tree.F("podOS", w.spec.Get("os", "name")),
		tree.F("nodeSelector", orEmpty("nodeSelector", tree.NewMap(nil))),
		tree.F("tolerations", orEmpty("tolerations", tree.NewList(nil))),
		tree.F("hostNetwork", orEmpty("hostNetwork", flag(false))))

	shared := w.spec.Get("securityContext")
	set := tree.NewMap(nil)
	note := func(context *tree.Node) {
		for key, value := range context.All() {
			set = appendTo(set, key, value)
		}
		for key, value := range context.Get("windowsOptions").All() {
			set = appendTo(set, key, value)
		}
	}
	note(shared)
	for _, key := range []string{"hostPID", "hostIPC", "hostUsers", "shareProcessNamespace"} {
		set = appendTo(set, key, w.spec.Get(key))
	}
	for _, container := range containers(w.spec) {
		own := container.Get("securityContext")
		note(own)
		for _, mount := range container.Get("volumeMounts").List() {
			set = appendTo(set, "mountPropagation", mount.Get("mountPropagation"))
		}
		effective := func(path ...string) *tree.Node { return cmp.Or(own.Get(path...), shared.Get(path...)) }
		view = appendTo(view, "containers", tree.NewMap(nil,
			tree.F("program", container.Get("command", "0")),
			tree.F("runAsUser", effective("runAsUser")), tree.F("runAsNonRoot", effective("runAsNonRoot")),
			tree.F("runAsUserName", effective("windowsOptions", "runAsUserName")),
			tree.F("hostProcess", cmp.Or(effective("windowsOptions", "hostProcess"), flag(false)))))
	}
	for _, volume := range w.spec.Get("volumes").List() {
		if volume.Get("hostPath", "path") != nil {
			view = appendTo(view, "hostPaths", volume.Get("hostPath"))
		}
	}
	return view.With("set", set)
}

// placementView adds where the pod lands, taking it for a pod of the given operating system.
func (r *release) placementView(view *tree.Node, w *workload, os kube.OS) *tree.Node {
	other := kube.Windows
	if os == kube.Windows {
		other = kube.Linux
	}
	own, others := w.placement.On(os), w.placement.On(other)
	if own.Selected != nil {
		view = view.With("lands", pools(own.Selected))
	}
	// A RuntimeClass adds selectors and tolerations of its own.
	if w.spec.Get("runtimeClassName").Str() != "" || r.fleet.Doubtful {
		return view
	}
	both := len(w.meantFor()) > 1
	declared, by := w.declared()
	affinity := flag(w.spec.Get("affinity", "nodeAffinity") != nil)
	switch {
	case !both && others.Certain != nil:
		stray := tree.NewMap(nil, tree.F("pools", pools(others.Certain)), tree.F("os", text(string(other))))
		if others.Overcome != nil {
			stray = stray.With("despite", text(others.Overcome.ToString()))
		}
		if declared != "" {
			return view.With("rejected", stray.With("by", text(by)))
		}
		return view.With("stray", stray.With("affinity", affinity))
	case w.idle, both && others.Possible != nil && (w.Kind != "DaemonSet" || own.Selected == nil):
	case own.Selected != nil && own.Possible == nil && own.Obstacles != nil:
		return view.With("blocked", tree.NewMap(nil,
			tree.F("pools", pools(own.Selected)), tree.F("taints", taints(own.Obstacles)),
			tree.F("workers", flag(len(r.cluster.Pools) > 1))))
	case own.Selected == nil && others.Selected == nil:
		return view.With("unmatched", tree.NewMap(nil, tree.F("affinity", affinity),
			tree.F("hasOS", flag(helm.HasNodes(r.cluster, os)))))
	case w.placement.Unknown != nil:
		return view.With("unknownLabels", r.labelGuesses(w.placement.Unknown))
	}
	return view
}

func pools(names []string) *tree.Node {
	const shown = 3
	switch {
	case len(names) == 1:
		return text("pool `" + names[0] + "`")
	case len(names) > shown:
		return text("pools `" + strings.Join(names[:shown], "`, `") + "` and others")
	}
	return text("pools `" + strings.Join(names, "`, `") + "`")
}

func taints(list []corev1.Taint) *tree.Node {
	view := tree.NewList(nil)
	for _, taint := range list {
		view.Items = append(view.Items, tree.NewMap(nil, tree.F("text", text(taint.ToString())),
			tree.F("key", text(taint.Key)), tree.F("value", text(taint.Value)),
			tree.F("effect", text(string(taint.Effect)))))
	}
	return view
}

// labelGuesses maps each label key to the known key that it may misspell, or to "".
func (r *release) labelGuesses(keys []string) *tree.Node {
	guesses := tree.NewMap(nil)
	for _, key := range keys {
		guesses = guesses.With(key, text(diag.Nearest(key, r.fleet.LabelKeys())))
	}
	return guesses
}
