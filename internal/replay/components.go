package replay

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// The static pods.
const (
	APIServer         = "kube-apiserver"
	ControllerManager = "kube-controller-manager"
	Scheduler         = "kube-scheduler"
	Etcd              = "etcd"
)

// components builds the static pods as kubeadm does: an extra flag or volume replaces kubeadm's own of that name.
func components(config *tree.Node, version kube.Version) []*Component {
	var pods []*Component
	add := func(name string, settings *tree.Node) {
		pod := &Component{Name: name, Extra: AsPassed(dashed(name, FlagMap(settings.Get("extraArgs"))), version)}
		pod.Flags = defaultFlags(name, config, pod.Extra, version.Table())
		for flag, values := range pod.Extra.All() {
			pod.Flags = pod.Flags.With(flag, values.Over(pod.Flags.Get(flag)))
		}
		own := defaultVolumes(name, config, pod.Extra, version.Table())
		pod.Volumes = withVolumes(own, settings.Get("extraVolumes"))
		pods = append(pods, pod)
	}
	add(APIServer, config.Get("apiServer"))
	add(ControllerManager, config.Get("controllerManager"))
	add(Scheduler, config.Get("scheduler"))
	if config.Get("etcd", "external") == nil {
		add(Etcd, config.Get("etcd", "local"))
	}
	return pods
}

func withVolumes(volumes []*tree.Node, extra *tree.Node) *tree.Node {
	if extra.Is(tree.Unknown) {
		return extra
	}
	own := len(volumes)
	for _, volume := range extra.List() {
		sameName := func(v *tree.Node) bool { return tree.Equal(v.Get("name"), volume.Get("name")) }
		if i := slices.IndexFunc(volumes[:own], sameName); i >= 0 {
			volumes[i] = volume.Over(volumes[i])
		} else {
			volumes = append(volumes, volume)
		}
	}
	return tree.NewList(cmp.Or(extra.From(), kubeadmDefault), volumes...)
}

// dashed spells flags as the component reads them: it takes _ for -.
func dashed(component string, flags *tree.Node) *tree.Node {
	for name, values := range flags.All() {
		if !strings.Contains(name, "_") {
			continue
		}
		if flag, ok := upstream.Flags(component)[strings.ReplaceAll(name, "_", "-")]; ok {
			joined := slices.Concat(flags.Get(flag.Name).List(), values.Items)
			flags = flags.Without(name).With(flag.Name, tree.NewList(values.Origin, joined...))
		}
	}
	return flags
}
