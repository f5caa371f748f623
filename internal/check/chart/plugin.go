package chart

import (
	"cmp"
	"path"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/targets/helm"
)

// networkRole is a release's part in the pods' network.
type networkRole struct {
	// primary means that it is a network plugin, and neither chained to another nor an add-on.
	primary bool
	// name is that of a well-known plugin, or "".
	name string
	// agent is the pod that installs it on a node. It is nil if the objects show none.
	agent *corev1.PodSpec
}

// calicoNode stands for the pod that Calico's operator makes.
var calicoNode = &corev1.PodSpec{
	NodeSelector: map[string]string{corev1.LabelOSStable: string(kube.Linux)},
	Tolerations:  []corev1.Toleration{{Operator: corev1.TolerationOpExists}},
}

func (r *release) networkRole(result *render.Result, pods []*workload) (role networkRole) {
	names := []string{r.chart.Name}
	for _, w := range running(pods) {
		if w.Kind == "DaemonSet" && role.agent == nil && writesCNIConfig(w.pod) {
			role.agent = w.pod
			for i := range w.pod.Containers {
				names = append(names, namesOf(w, i)...)
			}
		}
	}
	role.name = helm.PluginNamed(names...)
	for _, installation := range customResources(result).Get("Installation").List() {
		if installation.Get("group").Text == "operator.tigera.io" {
			if cmp.Or(installation.Get("spec", "cni", "type").Str(), "Calico") != "Calico" {
				return networkRole{}
			}
			return networkRole{true, "Calico", calicoNode}
		}
	}
	if role.agent == nil && role.name == "" {
		return networkRole{}
	}
	data := configData(result)
	chained := cmp.Or(data.Get("cni-chaining-mode").Str(), "none") != "none" ||
		data.Get("cni-chaining-target").Str() != "" || data.Get("custom-cni-conf").Str() == "true"
	role.primary = !chained && (role.name != "" || !slices.ContainsFunc(names, chartPatterns().addOns.MatchString))
	return role
}

func writesCNIConfig(pod *corev1.PodSpec) bool {
	for _, mount := range mountsOf(pod) {
		if !mount.readOnly && (strings.HasSuffix(path.Clean(mount.path), "/cni/net.d") ||
			strings.HasSuffix(path.Clean(mount.target), "/cni/net.d")) {
			return true
		}
	}
	return false
}

// pluginView describes the release as a network plugin, with the earlier one that shares a node with it.
func (r *release) pluginView(result *render.Result, pods []*workload) *tree.Node {
	own := r.networkRole(result, pods)
	if !own.primary || own.agent == nil {
		return nil
	}
	view := tree.NewMap(nil,
		tree.F("name", inChart(cmp.Or(own.name, r.chart.Name))), tree.F("known", flag(own.name != "")))
	for _, other := range r.releases {
		if other.result == nil {
			continue
		}
		// Multus is there to run several plugins side by side.
		if strings.Contains(other.chart.Name, "multus") || programsOf(other.pods).Get("multus-cni") != nil {
			return view.Without("rival").With("multus", flag(true))
		}
		if !other.NetworkPlugin || !slices.Contains(r.earlier, other) {
			continue
		}
		theirs := other.networkRole(other.result, other.pods)
		if theirs.agent == nil {
			continue
		}
		for _, reached := range r.fleet.Machines(own.agent, theirs.agent) {
			if reached.Certain && r.fleet.Runs(theirs.agent, reached.Machine) {
				view = view.With("rival", tree.NewMap(nil,
					tree.F("release", tree.NewString(other.Name, other.Entry.Origin)),
					tree.F("name", text(cmp.Or(theirs.name, other.chart.Name))),
					tree.F("known", flag(theirs.name != ""))))
				break
			}
		}
	}
	return view
}
