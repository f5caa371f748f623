package kindreplay

import (
	"cmp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// The facts in this file follow
// https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/cluster/internal/kubeadm/config.go

// kubeadmAPIs says which kubeadm API version kind writes. kind adopts each one later than kubeadm does.
var kubeadmAPIs = []struct {
	name string
	span kube.Span
}{
	{"kubeadm.k8s.io/v1beta2", kube.Span{Until: 22}},
	{"kubeadm.k8s.io/v1beta3", kube.Span{Since: 23, Until: 35}},
	{"kubeadm.k8s.io/v1beta4", kube.Span{Since: 36}},
}

// KubeadmAPI returns the apiVersion of the kubeadm documents that kind writes for a version.
func KubeadmAPI(version kube.Version) (name string) {
	for _, api := range kubeadmAPIs {
		if api.span.Has(cmp.Or(version.Minor, kube.NewestMinor)) {
			name = api.name
		}
	}
	return name
}

// ListsFlags reports whether documents of an apiVersion hold flags as a list, in which a flag may repeat.
func ListsFlags(apiVersion string) bool { return strings.HasSuffix(apiVersion, "v1beta4") }

// Unknowable stands for what only the running container knows, such as its address.
var Unknowable = unknown(tree.Default("decided when the container starts"))

// bootstrapToken is no secret: kind gives every cluster the same one.
const bootstrapToken = "abcdef.0123456789abcdef"

var (
	kubeletDefaults = tree.MustJSON(`{
		"cgroupDriver": "systemd", "cgroupRoot": "/kubelet", "failSwapOn": false, "imageGCHighThresholdPercent": 100,
		"evictionHard": {"nodefs.available": "0%", "nodefs.inodesFree": "0%", "imagefs.available": "0%"}
	}`, Default)
	proxyDefaults = tree.MustJSON(`{"iptables": {"minSyncPeriod": "1s"}, "conntrack": {"maxPerCore": 0}}`, Default)
)

// Kubelet returns the body of the KubeletConfiguration that kind generates for an ipFamily, less the gates.
func Kubelet(family string) *tree.Node {
	if family == "ipv6" {
		return kubeletDefaults.With("address", text("::")).With("healthzBindAddress", text("::"))
	}
	return kubeletDefaults
}

// Proxy returns what kind sets in the KubeProxyConfiguration of every mode.
func Proxy() *tree.Node { return proxyDefaults }

type generator struct {
	config, network *tree.Node
	node            *Node
	api             string
}

// generate returns a node's documents before any patch.
func generate(config *tree.Node, node *Node) []*tree.Node {
	g := generator{config, config.Get("networking"), node, KubeadmAPI(node.Version)}
	kubelet := Kubelet(g.setting("ipFamily").Str()).With("featureGates", g.gates())
	documents := []*tree.Node{
		document(g.api, ClusterKind, g.cluster()),
		document(g.api, InitKind, g.init()),
		document(g.api, JoinKind, g.join()),
		document("kubelet.config.k8s.io/v1beta1", KubeletKind, kubelet),
	}
	if g.setting("kubeProxyMode").Str() != "none" {
		documents = append(documents, document("kubeproxy.config.k8s.io/v1alpha1", ProxyKind, g.proxy()))
	}
	return documents
}

func document(apiVersion, kind string, body *tree.Node) *tree.Node {
	return body.With("apiVersion", text(apiVersion)).With("kind", text(kind)).
		With("metadata", object(tree.F("name", text("config"))))
}

func text(value string) *tree.Node { return tree.NewString(value, Default) }

func object(fields ...tree.Field) *tree.Node { return tree.NewMap(Default, fields...) }

func (g generator) setting(key string) *tree.Node {
	return cmp.Or(g.network.Get(key), unknown(g.network.From()))
}

func (g generator) gates() *tree.Node { return g.config.Get("featureGates").OrNil() }

func (g generator) clusterName() string { return cmp.Or(g.config.Get("name").Str(), defaultName) }

func (g generator) endpoint() *tree.Node {
	return text(cmp.Or(LoadBalancer(g.config), g.clusterName()+"-"+replay.ControlPlane) + ":6443")
}

// onIPv6 returns a value that only an IPv6-only cluster gets.
func (g generator) onIPv6(value string) *tree.Node {
	if g.setting("ipFamily").Str() != "ipv6" {
		return nil
	}
	return text(value)
}

// pairs joins a map into a flag's value, or returns nil for an empty one.
func pairs(entries *tree.Node) *tree.Node {
	if entries.Is(tree.Unknown) {
		return entries
	}
	return replay.Joined(entries.Sorted().Rewrite(func(_ string, value *tree.Node) *tree.Node {
		if !value.IsScalar() {
			return nil
		}
		return tree.NewString(value.Text, value.Origin)
	}))
}

// flags lays flags out for the API version. With no flag at all, kind leaves a null.
func (g generator) flags(fields ...tree.Field) *tree.Node {
	flags := object(fields...)
	switch {
	case flags.Len() == 0:
		return tree.NewNull(Default)
	case !ListsFlags(g.api):
		return flags
	}
	list := tree.NewList(Default)
	for name, value := range flags.All() {
		list.Items = append(list.Items, object(tree.F("name", text(name)), tree.F("value", value)))
	}
	return list
}

func (g generator) cluster() *tree.Node {
	gates := tree.F("feature-gates", pairs(g.gates()))
	component := func(flags ...tree.Field) *tree.Node { return object(tree.F("extraArgs", g.flags(flags...))) }
	version := Unknowable
	if g.node.Version.Known() && g.node.Version.Patch != kube.AnyPatch {
		version = text(g.node.Version.Tag())
		if image := g.node.Config.Get("image"); ImageVersion(image.Str()) == g.node.Version {
			version.Origin = tree.Derived("the image's tag", image.Origin)
		}
	}
	apiServer := component(tree.F("runtime-config", cmp.Or(pairs(g.config.Get("runtimeConfig")), text(""))), gates)
	return object(
		tree.F("kubernetesVersion", version),
		tree.F("clusterName", text(g.clusterName())),
		tree.F("controlPlaneEndpoint", g.endpoint()),
		tree.F("apiServer", apiServer.With("certSANs",
			tree.NewList(Default, text("localhost"), g.setting("apiServerAddress")))),
		tree.F("controllerManager", component(gates,
			tree.F("enable-hostpath-provisioner", text("true")), tree.F("bind-address", g.onIPv6("::")))),
		tree.F("scheduler", component(gates, tree.F("bind-address", g.onIPv6("::1")))),
		tree.F("networking", object(
			tree.F("podSubnet", g.setting("podSubnet")),
			tree.F("serviceSubnet", g.setting("serviceSubnet")),
		)))
}

func (g generator) registration() *tree.Node {
	return object(
		tree.F("criSocket", text("unix:///run/containerd/containerd.sock")),
		tree.F("kubeletExtraArgs", g.flags(
			tree.F("node-ip", Unknowable),
			tree.F("provider-id", text("kind://docker/"+g.clusterName()+"/"+g.node.Name)),
			tree.F("node-labels", cmp.Or(pairs(g.node.Config.Get("labels")), text(""))))))
}

func localEndpoint() tree.Field {
	return tree.F("localAPIEndpoint", object(
		tree.F("advertiseAddress", Unknowable),
		tree.F("bindPort", tree.NewInt(6443, Default)),
	))
}

func (g generator) init() *tree.Node {
	skipped := tree.NewStrings(Default, "preflight")
	if mode := g.setting("kubeProxyMode"); mode.Str() == "none" {
		skipped.Origin = tree.Derived("the proxy mode", mode.Origin)
		skipped.Items = append(skipped.Items, tree.NewString("addon/kube-proxy", skipped.Origin))
	}
	return object(
		tree.F("bootstrapTokens", tree.NewList(Default, object(tree.F("token", text(bootstrapToken))))),
		localEndpoint(),
		tree.F("nodeRegistration", g.registration()),
		tree.F("skipPhases", skipped))
}

func (g generator) join() *tree.Node {
	join := object(
		tree.F("nodeRegistration", g.registration()),
		tree.F("discovery", object(tree.F("bootstrapToken", object(
			tree.F("apiServerEndpoint", g.endpoint()),
			tree.F("token", text(bootstrapToken)),
			tree.F("unsafeSkipCAVerification", tree.NewBool(true, Default)))))),
		tree.F("skipPhases", tree.NewStrings(Default, "preflight")))
	if g.node.IsControlPlane() {
		join = join.With("controlPlane", object(localEndpoint()))
	}
	return join
}

func (g generator) proxy() *tree.Node {
	proxy := proxyDefaults.With("mode", g.setting("kubeProxyMode")).With("featureGates", g.gates())
	if g.setting("kubeProxyMode").Str() == "nftables" {
		proxy = proxy.WithPath([]string{"conntrack", "tcpBeLiberal"}, tree.NewBool(true, Default))
	}
	return proxy
}
