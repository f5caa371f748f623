package chart

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/check/chart/facts"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// mount is a path of the host that a pod uses. target is where a container has it.
type mount struct {
	path, target, kind string
	readOnly           bool
}

func allContainers(pod *corev1.PodSpec) []corev1.Container {
	return slices.Concat(pod.InitContainers, pod.Containers)
}

func mountsOf(pod *corev1.PodSpec) (mounts []mount) {
	for _, volume := range pod.Volumes {
		if volume.HostPath == nil {
			continue
		}
		m, used, written := mount{path: volume.HostPath.Path}, false, false
		if volume.HostPath.Type != nil {
			m.kind = string(*volume.HostPath.Type)
		}
		for _, container := range allContainers(pod) {
			for _, use := range container.VolumeMounts {
				if use.Name == volume.Name {
					m.target, used, written = cmp.Or(m.target, use.MountPath), true, written || !use.ReadOnly
				}
			}
		}
		m.readOnly = used && !written
		mounts = append(mounts, m)
	}
	return mounts
}

var windowsPath = regexp.MustCompile(`\b[A-Za-z]:[\\/].*`)

// hostProcessPaths returns the paths in a HostProcess pod's arguments and variables, which are the host's own.
func hostProcessPaths(w *workload) (mounts []mount) {
	if w.spec.Find(func(n *tree.Node) bool { return n.Get("hostProcess").True() }) == nil {
		return nil
	}
	for _, container := range allContainers(w.pod) {
		texts := slices.Clone(container.Args)
		for _, variable := range container.Env {
			texts = append(texts, variable.Value)
		}
		for _, value := range texts {
			if found := windowsPath.FindString(value); found != "" && !strings.Contains(found, "$(") {
				mounts = append(mounts, mount{path: found})
			}
		}
	}
	return mounts
}

func (r *release) mountsView(h hosted) *tree.Node {
	os := h.meantFor()[0]
	mounts := tree.NewList(nil)
	for _, m := range slices.Concat(mountsOf(h.pod), hostProcessPaths(h.workload)) {
		if chartPatterns().nodePaths.MatchString(m.path + "\n" + m.target) {
			mounts.Items = append(mounts.Items, tree.NewMap(nil,
				tree.F("path", inChart(facts.SamePath(m.path, os))), tree.F("written", inChart(m.path)),
				tree.F("target", text(facts.SamePath(m.target, os))), tree.F("type", text(m.kind))))
		}
	}
	if mounts.Len() == 0 {
		return nil
	}
	place := func(written *tree.Node) *tree.Node {
		if written = r.facts.Known(written); !written.IsScalar() {
			return nil
		}
		return tree.NewMap(nil, tree.F("path", text(facts.SamePath(written.Text, os))), tree.F("written", written))
	}
	hosts := tree.NewList(nil)
	for _, m := range r.reach(h.workload, h.class) {
		if m.Machine.Pool.OS != os {
			continue
		}
		host := r.facts.Host(m.Machine)
		view := tree.NewMap(nil, tree.F("pool", text(m.Machine.Pool.Name)), tree.F("certain", flag(m.Certain)),
			tree.F("rootDir", place(host.RootDir)))
		if config, binaries, sure := host.CNIFolders(); os == kube.Linux {
			view = view.With("socket", place(host.Socket)).With("cniConfig", place(config)).
				With("ownRuntime", flag(sure))
			for _, folder := range binaries.List() {
				view = appendTo(view, "cniBinaries", place(folder))
			}
		}
		if !slices.ContainsFunc(hosts.Items, func(other *tree.Node) bool { return tree.Equal(other, view) }) {
			hosts.Items = append(hosts.Items, view)
		}
	}
	return tree.NewMap(nil, tree.F("title", inChart(h.Title())), tree.F("daemon", flag(h.Kind == "DaemonSet")),
		tree.F("os", text(string(os))), tree.F("mounts", mounts), tree.F("hosts", hosts))
}
