package view

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// flagReaders names the binary that reads each of replay.ArgumentPaths, by the path's first key.
var flagReaders = map[string]string{
	"nodeRegistration": "kubelet", "apiServer": "kube-apiserver", "controllerManager": "kube-controller-manager",
	"scheduler": "kube-scheduler", "etcd": "etcd",
}

// flagFacts describes what kubeadm does to the extra flags that it is given. The control plane's flags count for the
// node that runs kubeadm init.
func flagFacts(c *replay.Cluster, node *replay.Node) []tree.Field {
	var nameless, repeated []*tree.Node
	for _, path := range replay.ArgumentPaths {
		list := node.Config.Get(path...)
		if list == nil && node.Inits() {
			list = c.Config.Get(path...)
		}
		for _, entry := range list.List() {
			if name := entry.Get("name"); entry.Is(tree.Map) && name.Str() == "" && !name.Is(tree.Unknown) {
				nameless = append(nameless, tree.NewString(strings.Join(path, "."), entry.Origin))
			}
		}
		if list.Len() > 1 {
			repeated = append(repeated, repeatedFlags(flagReaders[path[0]], replay.FlagMap(list), c.Version)...)
		}
	}
	return []tree.Field{
		tree.F("namelessFlags", listOf(nameless)),
		tree.F("repeatedFlags", listOf(repeated)),
		tree.F("oddFlags", oddFlags(node.Flags.Without(node.ServiceFlags.Keys()...))),
	}
}

func repeatedFlags(component string, written *tree.Node, version kube.Version) (repeated []*tree.Node) {
	for name, values := range written.All() {
		// Labels add up, and may differ on every node.
		if values.Len() < 2 || name == "node-labels" || len(values.Strings()) < values.Len() {
			continue
		}
		if flag, known := upstream.Flags(component)[name]; known {
			repeated = append(repeated, tree.NewMap(nil,
				tree.F("component", text(component)), tree.F("name", text(name)),
				tree.F("type", text(flag.TypeAt(version.Table()))),
				tree.F("written", values), tree.F("passed", replay.AsPassed(written, version).Get(name))))
		}
	}
	return repeated
}

// oddFlags lists the kubelet's flags whose value holds more than a shell would take as one plain word.
// It leaves out a value that was joined from parts, such as labels, because other rules check each part.
func oddFlags(flags *tree.Node) *tree.Node {
	var odd []*tree.Node
	for name, values := range flags.All() {
		for _, value := range values.Items {
			if value.Parts == nil && strings.ContainsFunc(value.Str(), isOdd) {
				field := upstream.Flags("kubelet")[name].Field
				odd = append(odd, tree.NewMap(nil,
					tree.F("name", text(name)), tree.F("value", value), tree.F("field", text(field))))
			}
		}
	}
	return listOf(odd)
}

func isOdd(r rune) bool {
	alphanumeric := r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9'
	return !alphanumeric && !strings.ContainsRune(`-_.,:=/\%+*`, r)
}
