package kindreplay

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// APIVersion is the one version of its own file that kind reads.
const APIVersion = "kind.x-k8s.io/v1alpha4"

const defaultName = "kind"

// Default is the origin of what kind fills in or generates.
var Default = tree.Default("kind's default")

// https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/apis/config/v1alpha4/default.go
var networkDefaults = tree.MustJSON(`{
	"ipv4": {"apiServerAddress": "127.0.0.1", "podSubnet": "10.244.0.0/16", "serviceSubnet": "10.96.0.0/16"},
	"ipv6": {"apiServerAddress": "::1", "podSubnet": "fd00:10:244::/56", "serviceSubnet": "fd00:10:96::/112"},
	"dual": {"apiServerAddress": "127.0.0.1", 
		"podSubnet": "10.244.0.0/16,fd00:10:244::/56", "serviceSubnet": "10.96.0.0/16,fd00:10:96::/112"}
}`, Default)

// NetworkDefaults returns the address and the ranges that kind chooses for an ipFamily.
func NetworkDefaults(family string) *tree.Node { return networkDefaults.Get(family) }

// Load type-checks the body of a kind file and fills in kind's defaults, but for the image.
func Load(document *tree.Node) (*tree.Node, diag.List) {
	var l loader
	config := l.check("#KindCluster", document.Without("apiVersion", "kind"))
	config = fill(config, "name", tree.NewString(defaultName, Default))
	config = config.With("networking", l.networking(cmp.Or(config.Get("networking"), tree.NewMap(Default))))
	if config.Get("nodes").OrNil() == nil {
		config = config.With("nodes", tree.NewList(Default, tree.NewMap(Default)))
	}
	return each(config, "nodes", l.node), l.found
}

type loader struct{ found diag.List }

func (l *loader) check(definition string, value *tree.Node) *tree.Node {
	checked, found := shape.Lookup(definition).Check(value, shape.Options{Dialect: load.Kind, Help: helpForSlip})
	l.found.Add(found...)
	return checked
}

func helpForSlip(rule, path string) string {
	for _, slip := range slips {
		if rule == slip.rule && slip.path.MatchString(path) {
			return slip.help
		}
	}
	return ""
}

// slips are common mistakes for which the general help would mislead.
var slips = []struct {
	rule string
	path *regexp.Regexp
	help string
}{
	{
		"wrong-type",
		regexp.MustCompile(`ConfigPatches\[\d+\]$`),
		"start the entry with `- |`, and indent the patch below it",
	},
	{
		"wrong-type",
		regexp.MustCompile(`JSON6902\[\d+\]\.patch$`),
		"write `patch: |`, and indent the operations below it",
	},
	{
		"unknown-field",
		regexp.MustCompile(`^nodes\[\d+\]\.name$`),
		"remove it: kind names a node for the cluster's `name` and its own role",
	},
	{
		"unknown-field",
		regexp.MustCompile(`^nodes\[\d+\]\.taints$`),
		"set `nodeRegistration.taints` in the node's `kubeadmConfigPatches`",
	},
}

// choose checks a field that takes one of a few words, where "" stands for none.
func (l *loader) choose(parent *tree.Node, key, definition string) *tree.Node {
	if parent.Get(key).Str() == "" {
		return parent
	}
	return parent.With(key, l.check(definition, parent.Get(key)))
}

func (l *loader) networking(network *tree.Node) *tree.Node {
	network = fill(l.choose(network, "ipFamily", "#KindIPFamily"), "ipFamily", tree.NewString("ipv4", Default))
	network = l.choose(network, "kubeProxyMode", "#KindProxyMode")
	network = fill(network, "kubeProxyMode", tree.NewString("iptables", Default))
	defaults := NetworkDefaults(network.Get("ipFamily").Str())
	for _, key := range NetworkDefaults("ipv4").Keys() {
		network = fill(network, key, cmp.Or(defaults.Get(key), unknown(Default)))
	}
	return network
}

func (l *loader) node(node *tree.Node) *tree.Node {
	node = fill(l.choose(node, "role", "#KindRole"), "role", tree.NewString(replay.ControlPlane, Default))
	node = each(node, "extraMounts", func(mount *tree.Node) *tree.Node {
		return l.choose(mount, "propagation", "#KindPropagation")
	})
	return each(node, "extraPortMappings", func(port *tree.Node) *tree.Node {
		if protocol := port.Get("protocol"); protocol.IsScalar() {
			port = port.With("protocol", tree.NewString(strings.ToUpper(protocol.Text), protocol.Origin))
		}
		return fill(l.choose(port, "protocol", "#KindProtocol"), "protocol", tree.NewString("TCP", Default))
	})
}

// fill gives a map a value for a key that it lacks, or has as an empty string.
func fill(parent *tree.Node, key string, fallback *tree.Node) *tree.Node {
	if value := parent.Get(key); parent.Is(tree.Map) && (value == nil || value.Is(tree.String) && value.Text == "") {
		return parent.With(key, fallback)
	}
	return parent
}

// each edits the items of the list under a key.
func each(parent *tree.Node, key string, edit func(*tree.Node) *tree.Node) *tree.Node {
	list := parent.Get(key)
	if !list.Is(tree.List) {
		return parent
	}
	edited := tree.NewList(list.Origin)
	for _, item := range list.Items {
		edited.Items = append(edited.Items, edit(item))
	}
	return parent.With(key, edited)
}

func unknown(origin *tree.Origin) *tree.Node { return &tree.Node{Kind: tree.Unknown, Origin: origin} }

// Version returns the version that a kind file's images name: that of the first control plane, or else of any node.
func Version(config *tree.Node) (version kube.Version) {
	first := true
	for _, node := range config.Get("nodes").List() {
		own := ImageVersion(node.Get("image").Str())
		if first && node.Get("role").Str() != replay.Worker {
			if first = false; own.Known() {
				return own
			}
		}
		version = cmp.Or(version, own)
	}
	return version
}

// ImageVersion returns the Kubernetes version in an image's tag. The tag of a custom image counts only
// if it could be a release that nodecfg knows, since it may as well be the image's own version.
func ImageVersion(image string) kube.Version {
	image, _, _ = strings.Cut(image, "@")
	colon := strings.LastIndex(image, ":")
	version, ok := kube.ParseVersion(image[colon+1:])
	if colon < 0 || !ok {
		return kube.Version{}
	}
	if !strings.HasSuffix(image[:colon], "kindest/node") && (version.Minor < kube.OldestMinor || version.Newer()) {
		return kube.Version{}
	}
	return version
}

// VersionOr returns the version that a kind file's images name if its minor is not that of fallback.
func VersionOr(config *tree.Node, fallback kube.Version) kube.Version {
	if own := Version(config); own.Known() && own.Minor != fallback.Minor && fallback.Known() {
		return own
	}
	return fallback
}
