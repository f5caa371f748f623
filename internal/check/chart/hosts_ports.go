package chart

import (
	"cmp"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/check/chart/placement"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// hostPortsOf returns the ports that a pod takes on its node. On the host's network, that is every port.
func hostPortsOf(pod *corev1.PodSpec) (ports []corev1.ContainerPort) {
	for _, container := range lastingContainers(pod) {
		for _, port := range container.Ports {
			if pod.HostNetwork {
				port.HostPort = port.ContainerPort
			}
			if port.Protocol = cmp.Or(port.Protocol, corev1.ProtocolTCP); port.HostIP == "0.0.0.0" {
				port.HostIP = ""
			}
			if port.HostPort > 0 {
				ports = append(ports, port)
			}
		}
	}
	return ports
}

func isSidecar(c corev1.Container) bool {
	return c.RestartPolicy != nil && *c.RestartPolicy == corev1.ContainerRestartPolicyAlways
}

func lastingContainers(pod *corev1.PodSpec) []corev1.Container {
	ends := func(c corev1.Container) bool { return !isSidecar(c) }
	return append(slices.DeleteFunc(slices.Clone(pod.InitContainers), ends), pod.Containers...)
}

// portClashes compares a pod's ports with its machines' own, and with those of the pods before it.
func (r *release) portClashes(h hosted, before []hosted) (clashes []*tree.Node) {
	for _, port := range hostPortsOf(h.pod) {
		view := tree.NewMap(nil, tree.F("port", tree.NewInt(port.HostPort, chartOrigin)),
			tree.F("protocol", text(string(port.Protocol))), tree.F("hostNetwork", flag(h.pod.HostNetwork)))
		clashes = append(clashes, affected(h, r.reach(h.workload, h.class), func(m placement.Reached) *tree.Node {
			for _, own := range r.facts.Host(m.Machine).Listeners() {
				if port.Protocol == corev1.ProtocolTCP && own.Port.Str() == strconv.Itoa(int(port.HostPort)) &&
					(!own.Local || port.HostIP == "" && h.pod.HostNetwork) {
					return view.With("program", text(own.Program)).With("local", flag(own.Local))
				}
			}
			return nil
		}))
		for _, other := range before {
			if !slices.ContainsFunc(hostPortsOf(other.pod), func(p corev1.ContainerPort) bool {
				return p.HostPort == port.HostPort && p.Protocol == port.Protocol &&
					(p.HostIP == port.HostIP || p.HostIP == "" || port.HostIP == "")
			}) {
				continue
			}
			// The scheduler keeps two such pods apart, so they clash only if a DaemonSet leaves the other no node.
			loser, daemon := h, other
			if other.Kind != "DaemonSet" {
				loser, daemon = other, h
			}
			clash := affected(loser, r.reach(loser.workload, loser.class, daemon.scheduled()),
				func(m placement.Reached) *tree.Node {
					if !r.runsOn(daemon, m) {
						return nil
					}
					return view.With("pod", tree.NewString(other.Title(), other.owner.Entry.Origin)).
						With("release", text(other.owner.Name))
				})
			if clash.Get("sure").True() {
				clashes = append(clashes, clash.With("title", inChart(h.Title())))
			}
		}
	}
	return clashes
}
