package kind

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
)

// networking returns kind's section of that name: kindCluster's, with the spec's ranges and proxy mode.
func (t *twin) networking() *tree.Node {
	network := t.own.Get("networking")
	if !network.Is(tree.Map) {
		network = tree.NewMap(layout)
	}
	pods := t.either("network.pods", replay.Joined(t.c.PodRanges), network.Get("podSubnet"))
	services := t.either("network.services", replay.Joined(t.c.ServiceRanges), network.Get("serviceSubnet"))
	network = network.With("podSubnet", pods).With("serviceSubnet", services).
		With("kubeProxyMode", t.proxyMode(network.Get("kubeProxyMode")))
	written := cmp.Or(pods, services)
	if family := familyOf(pods.Str() + "," + services.Str()); family != "ipv4" && network.Get("ipFamily") == nil {
		origin := tree.Derived("the families of the ranges", written.Origin)
		network = network.With("ipFamily", tree.NewString(family, origin))
	}
	// Both lists must lead with the same family, and kind's defaults lead with IPv4.
	first, _, _ := strings.Cut(written.Str(), ",")
	if network.Get("ipFamily").Str() == "dual" && familyOf(first) == "ipv6" {
		for _, field := range []string{"podSubnet", "serviceSubnet"} {
			ipv4, ipv6, _ := strings.Cut(kindreplay.NetworkDefaults("dual").Get(field).Text, ",")
			network = network.With(field, cmp.Or(network.Get(field), tree.NewString(ipv6+","+ipv4, kindreplay.Default)))
		}
	}
	return network
}

// familyOf returns the ipFamily that fits some ranges, joined by commas.
func familyOf(ranges string) string {
	var ipv4, ipv6 bool
	for part := range strings.SplitSeq(ranges, ",") {
		ipv6 = ipv6 || strings.Contains(part, ":")
		ipv4 = ipv4 || part != "" && !strings.Contains(part, ":")
	}
	switch {
	case ipv4 && ipv6:
		return "dual"
	case ipv6:
		return "ipv6"
	}
	return "ipv4"
}

// proxyMode returns kubeProxyMode. A mode that kind does not know stays in the patch, where kube-proxy's rules see it.
func (t *twin) proxyMode(own *tree.Node) *tree.Node {
	settings := t.c.Spec.Get("kubeProxy")
	if own.Str() == "none" && settings.Len() > 0 {
		t.found.Add(diag.Errorf(ruleConflict,
			"`kubeProxyMode` is `none`, but the twin takes `kubeProxy` from the spec").At(own).
			Helpf("remove one of them; an environment with `targets: [kind]` may differ in anything").
			Relate(settings.From(), "the spec's settings for kube-proxy"))
		return own
	}
	kindModes := shape.Lookup("#KindProxyMode").Enum
	if mode := settings.Get("mode"); mode.Str() != "none" && slices.Contains(kindModes, mode.Str()) {
		return t.either("kubeProxy.mode", mode, own)
	}
	return own
}

// proxy returns the body of the patch for kube-proxy.
func (t *twin) proxy(network *tree.Node) *tree.Node {
	settings, mode := t.c.Spec.Get("kubeProxy"), network.Get("kubeProxyMode")
	if mode.Str() == "none" {
		return nil
	}
	if settings.Get("mode") == mode {
		settings = settings.Without("mode")
	}
	if limit := settings.Get("conntrack", "maxPerCore"); limit.IsScalar() && limit.Text != "0" {
		t.found.Add(diag.Notef(ruleDiffers,
			"the kind twin leaves out `conntrack.maxPerCore`: a container cannot set the host's limit").
			At(limit).Helpf("it applies to real machines only"))
		settings = settings.With("conntrack", settings.Get("conntrack").Without("maxPerCore").OrNil())
	}
	return settings
}

func familyIn(network *tree.Node) string { return cmp.Or(network.Get("ipFamily").Str(), "ipv4") }

// clusterConfig returns as much of the twin's ClusterConfiguration as its kubelets depend on.
func (t *twin) clusterConfig(network *tree.Node) *tree.Node {
	services := cmp.Or(network.Get("serviceSubnet"), kindreplay.NetworkDefaults(familyIn(network)).Get("serviceSubnet"))
	return replay.ClusterConfig(tree.NewMap(layout, tree.F("networking",
		tree.NewMap(layout, tree.F("serviceSubnet", services), tree.F("dnsDomain", t.c.DNSDomain)))))
}

// kubeletDefaults returns what the twin's kubelets have that the spec's node settings do not say.
func (t *twin) kubeletDefaults(network *tree.Node) *tree.Node {
	return kindreplay.Kubelet(familyIn(network)).With("featureGates", t.own.Get("featureGates").OrNil())
}
