package importer

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/validate/content"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// machine is a node in the spec's terms.
type machine struct {
	*replay.Node
	// name is "" where the host decides.
	name string
	os   kube.OS
	// settings holds the node settings that others could share, and identity what can only be this node's.
	settings, identity *tree.Node
}

// keyedFlags are the kubelet flags that the spec has keys for.
var keyedFlags = []string{
	"node-labels", "node-ip", "hostname-override", "register-with-taints", "container-runtime-endpoint",
}

func (im *importer) machines() (machines []*machine) {
	named := map[string]*machine{}
	for _, node := range im.cluster.Nodes {
		m := &machine{Node: node, name: im.nodeName(node), os: cmp.Or(node.OS, kube.Linux)}
		m.settings = withoutOverridden(tree.NewMap(nil,
			tree.F("labels", prune(node.Labels, func(_ []string, value *tree.Node) bool {
				return value.IsScalar()
			}).Sorted()),
			tree.F("taints", im.taints(node)),
			tree.F("criSocket", im.criSocket(m)),
			tree.F("kubelet", im.patchedKubelet(node)),
			tree.F("kubeletExtraArgs", im.arguments(node.Flags.Without(keyedFlags...)))))
		if m.name != "" {
			m.setIdentity(nil)
		}
		m.identity = m.identity.With("address", im.address(m))
		if m.os == kube.Windows {
			im.note(node.Config, "kubelet",
				"is adapted for Windows: the build leaves out Linux-only settings, and adds what Windows needs")
		}
		switch first := named[m.name]; {
		case first == nil || m.name == "":
			named[m.name], machines = m, append(machines, m)
		case !tree.Equal(first.settings, m.settings):
			im.leaveOut(node.Config.Get("nodeRegistration"), "nodeRegistration",
				"another file describes a node of this name")
		}
	}
	return machines
}

// setIdentity takes out of the settings what is the node's alone, which includes the labels with some keys.
func (m *machine) setIdentity(ownLabels map[string]bool) {
	m.identity = prune(m.settings, func(path []string, leaf *tree.Node) bool {
		last := path[len(path)-1]
		return path[0] == "labels" && (leaf.Str() == m.name || ownLabels[last]) ||
			last == "provider-id" || last == "providerID"
	})
	m.settings = less(m.settings, m.identity)
}

func (im *importer) nodeName(node *replay.Node) string {
	written := cmp.Or(replay.Last(node.Flags, "hostname-override"), node.Name)
	name := strings.ToLower(written.Str())
	switch {
	case name == "" || !im.isOwn(written):
	case im.cluster.Tool == replay.Kind:
		im.leaveOut(written, "name", "the twin's nodes have the names that kind gives them")
	case len(content.IsDNS1123Subdomain(name)) > 0:
		im.leaveOut(written, "name", "it is no valid name for a node")
	default:
		return name
	}
	return ""
}

// address returns the spec's one address, which is both the kubelet's node-ip and the API server's.
func (im *importer) address(m *machine) *tree.Node {
	kubelet := replay.Last(m.Flags, "node-ip")
	advertised := at(cmp.Or(m.Config.Get("controlPlane"), m.Config), "localAPIEndpoint.advertiseAddress")
	if advertised.Str() == "" || net.ParseIP(advertised.Text).IsUnspecified() {
		advertised = nil
	}
	switch {
	case m.name == "":
		const why = "a spec gives an address only to a named node; add the machine under `nodes`, by its host name"
		im.leaveOut(kubelet, "node-ip", why)
		im.leaveOut(advertised, "advertiseAddress", why)
		return nil
	case kubelet.Str() == "":
		im.note(advertised, "node-ip", "is set to this address too: a node has one `address`")
		return advertised
	case m.Role == replay.ControlPlane && !slices.Contains(strings.Split(kubelet.Text, ","), advertised.Str()):
		im.note(cmp.Or(advertised, kubelet), "advertiseAddress",
			"is set to the kubelet's node-ip: a node has one `address`")
	}
	return oneOrList(kubelet)
}

func (im *importer) criSocket(m *machine) *tree.Node {
	socket := cmp.Or(replay.Last(m.Flags, "container-runtime-endpoint"), m.CRISocket)
	// kubeadm overrides the kubelet's own field with the socket that it is given or finds.
	if field := im.cluster.Kubelet.Get("containerRuntimeEndpoint"); socket.Str() == "" && field.Str() != "" {
		socket = field
	}
	address := socket.Str()
	if strings.HasPrefix(address, "/") {
		address = "unix://" + address
	}
	switch {
	case address == cluster.HostOf(m.os).CRISocket:
	case address == "":
		im.note(m.Config, "criSocket",
			"is containerd's in the spec, where kubeadm would look for the runtime; set it for any other")
	case im.cluster.Tool == replay.Kind:
		im.leaveOut(socket, "criSocket", "the twin uses the runtime of kind's image")
	default:
		return tree.NewString(address, socket.Origin)
	}
	return nil
}

// taints returns a node's taints in kubectl's form.
func (im *importer) taints(node *replay.Node) *tree.Node {
	var taints []string
	for _, taint := range node.Taints.List() {
		taints = append(taints, taintText(taint))
	}
	// The kubelet registers with the flag's taints, or else its field's. A worker's own list becomes that flag.
	flag, field := replay.Last(node.Flags, "register-with-taints"), node.Kubelet.File.Get("registerWithTaints")
	switch {
	case flag.Str() != "":
		im.note(flag, "register-with-taints", "is moved to `taints`")
		taints = append(taints, strings.Split(flag.Text, ",")...)
	case field.Len() > 0 && (node.Role == replay.ControlPlane || len(taints) == 0):
		im.note(field, "registerWithTaints", "is moved to each node's `taints`")
		for _, taint := range field.Items {
			taints = append(taints, taintText(taint))
		}
	}
	return taintList(node.Role, taints, node.Taints.From())
}

// taintList returns the spec's `taints`. A control plane starts with kubeadm's own, so its absence is spelled out.
func taintList(role string, taints []string, origin *tree.Origin) *tree.Node {
	if own := taintText(replay.ControlPlaneTaints.Items[0]); role == replay.ControlPlane {
		if i := slices.Index(taints, own); i >= 0 {
			taints = slices.Delete(taints, i, i+1)
		} else {
			taints = slices.Insert(taints, 0, own+"-")
		}
	}
	return tree.NewStrings(origin, taints...).OrNil()
}

func taintText(taint *tree.Node) string {
	pair := strings.TrimSuffix(taint.Get("key").Str()+"="+taint.Get("value").Str(), "=")
	return pair + ":" + taint.Get("effect").Str()
}
