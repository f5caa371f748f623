package chart

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/check/chart/placement"
	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
)

// podPaths says where each kind, with its group, keeps its pod's metadata and spec.
var podPaths = map[string][]string{
	"/Pod":                   {},
	"/ReplicationController": {"spec", "template"},
	"apps/DaemonSet":         {"spec", "template"},
	"apps/Deployment":        {"spec", "template"},
	"apps/ReplicaSet":        {"spec", "template"},
	"apps/StatefulSet":       {"spec", "template"},
	"batch/Job":              {"spec", "template"},
	"batch/CronJob":          {"spec", "jobTemplate", "spec", "template"},
}

// workload is a rendered object that makes pods.
type workload struct {
	render.Object
	// spec is the pod's spec. fields holds each value in it, under the dotted path that the value's origin has.
	spec   *tree.Node
	fields map[string]setting
	labels *tree.Node
	// idle means that it is scaled to no pod, and hasToken that its pods mount a service account token.
	idle, hasToken bool
	// pod and placement are nil if the pod is invalid.
	pod       *corev1.PodSpec
	placement *placement.Placement
	faults    []fault
}

// isTest reports whether an object exists only during `helm test`, so that no install waits for it.
func isTest(o render.Object) bool {
	return strings.HasPrefix(o.Hook, "test") && !strings.Contains(o.Hook, ",")
}

// workloads checks each pod template of a render.
func (r *release) workloads(result *render.Result) []*workload {
	var workloads []*workload
	for _, object := range result.Objects {
		path, makesPods := podPaths[object.Group+"/"+object.Kind]
		if !makesPods {
			continue
		}
		whole, _ := tree.FromJSON(object.JSON, nil) // Render made this JSON
		pod := whole.Get(path...)
		if !pod.Get("spec").Is(tree.Map) {
			continue
		}
		w := &workload{
			Object: object,
			fields: map[string]setting{},
			labels: pod.Get("metadata", "labels"),
			idle:   whole.Get("spec", "replicas").Str() == "0",
		}
		w.spec = w.trace(pod.Get("spec"), nil)
		w.hasToken = mountsToken(w.spec, result.Objects)
		r.examine(w)
		workloads = append(workloads, w)
	}
	return workloads
}

// trace gives each value of the pod an origin that leads back to it, and drops nulls as the API server does.
func (w *workload) trace(value *tree.Node, path []string) *tree.Node {
	traced := &tree.Node{Kind: value.Kind, Text: value.Text, Origin: &tree.Origin{File: w.Template, Path: dotted(path)}}
	w.fields[traced.Origin.Path] = setting{path, traced}
	for i, item := range value.Items {
		traced.Items = append(traced.Items, w.trace(item, append(slices.Clip(path), strconv.Itoa(i))))
	}
	for key, entry := range value.All() {
		if entry.IsSet() {
			traced.Fields = append(traced.Fields, tree.F(key, w.trace(entry, append(slices.Clip(path), key))))
		}
	}
	return traced
}

func mountsToken(spec *tree.Node, objects []render.Object) bool {
	if spec.Get("volumes").Find(func(n *tree.Node) bool { return n.Get("serviceAccountToken") != nil }) != nil {
		return true
	}
	if automount := spec.Get("automountServiceAccountToken"); automount != nil {
		return automount.True()
	}
	return !slices.ContainsFunc(objects, func(o render.Object) bool {
		if o.Kind != "ServiceAccount" || o.Name != spec.Get("serviceAccountName").Str() {
			return false
		}
		account, _ := tree.FromJSON(o.JSON, nil)
		return account.Get("automountServiceAccountToken").Str() == "false"
	})
}

// examine runs the workload rules, once for each operating system that the pod is meant for.
func (r *release) examine(w *workload) {
	var pod corev1.PodSpec
	if w.faults = r.decode(w, &pod); len(w.faults) > 0 && w.faults[0].rule == ruleInvalid {
		return
	}
	w.pod, w.placement = &pod, r.fleet.Place(&pod)
	view := w.podView()
	for _, os := range w.meantFor() {
		subject := rules.Subject{
			Scope: "workload", Version: r.cluster.Version, OS: os,
			View: r.placementView(view, w, os), Anchor: w.spec.Origin,
		}
		for _, hit := range rules.Hits(subject) {
			f := w.faultOf(hit)
			if !slices.ContainsFunc(w.faults, func(e fault) bool { return f.is(e) && f.problem == e.problem }) {
				w.faults = append(w.faults, f)
			}
		}
	}
}

// declared returns the operating system that the pod says it needs, apart from its selectors, and how it says so.
func (w *workload) declared() (kube.OS, string) {
	isOS := func(n *tree.Node) bool { return n.Str() == string(kube.Linux) || n.Str() == string(kube.Windows) }
	hostProcess := w.spec.Find(func(n *tree.Node) bool { return n.Get("windowsOptions", "hostProcess").True() })
	switch name, label := w.spec.Get("os", "name"), w.labels.Get(corev1.LabelOSStable); {
	case isOS(name):
		return kube.OS(name.Text), "field"
	case isOS(label):
		return kube.OS(label.Text), "label"
	case hostProcess != nil && !w.placement.Linux.Named:
		return kube.Windows, "hostProcess"
	case slices.ContainsFunc(containers(w.spec), runsWindowsProgram) && !w.placement.Linux.Named:
		return kube.Windows, "program"
	}
	return "", ""
}

func containers(spec *tree.Node) []*tree.Node {
	return slices.Concat(spec.Get("initContainers").List(), spec.Get("containers").List())
}

var windowsShell = regexp.MustCompile(`(?i)(^|[\\/])(powershell|pwsh|cmd)\.exe$`)

func runsWindowsProgram(container *tree.Node) bool {
	return windowsShell.MatchString(container.Get("command", "0").Str()) ||
		strings.HasPrefix(container.Get("image").Str(), "mcr.microsoft.com/windows/")
}

// meantFor takes a pod for a Linux one unless it says otherwise, or selects Windows machines alone.
func (w *workload) meantFor() []kube.OS {
	linux, windows := w.placement.Linux, w.placement.Windows
	switch declared, _ := w.declared(); {
	case declared != "":
		return []kube.OS{declared}
	case linux.Named && windows.Named:
		return []kube.OS{kube.Linux, kube.Windows}
	case windows.Named, linux.Selected == nil && windows.Selected != nil:
		return []kube.OS{kube.Windows}
	}
	return []kube.OS{kube.Linux}
}

// checkWorkloads makes the findings for the faults of the release's pods.
// allRead means that the chart reads every value of the spec.
func (r *release) checkWorkloads(allRead bool) diag.List {
	var found diag.List
	workloads := r.pods
	for _, w := range workloads {
		for _, f := range w.faults {
			if isTest(w.Object) {
				f.severity = diag.Note
			}
			d := r.attribute(f, w, workloads)
			// A malformed value is one mistake, however many pods get it.
			malformed := f.rule == ruleInvalid || f.rule == ruleUnknownField
			repeats := func(e diag.Diagnostic) bool { return e.Rule == d.Rule && e.Path == d.Path && e.Help == d.Help }
			if !malformed || !slices.ContainsFunc(found, repeats) {
				found.Add(d)
			}
		}
	}
	servesOS := func(w *workload) bool { return w.placement == nil || slices.Contains(w.meantFor(), r.OS) }
	if r.OS != "" && allRead && len(found) == 0 && len(workloads) > 0 && !slices.ContainsFunc(workloads, servesOS) {
		found.Add(diag.Warningf("release-misses-its-os",
			"the release `%s` is for `%s`, but none of its pods is", r.Name, r.OS).
			AtKey(cmp.Or(r.Variant, r.Entry)).
			Helpf("under `%s`, set the value by which the chart picks the system", r.valuesPath()))
	}
	return found
}
