package view

import (
	"cmp"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// checkServers runs the component rules on the servers that a machine's own manifests or units start. The facts about
// what kubeadm would have set up around them are left out, or read from the pod.
func checkServers(c *replay.Cluster) (found diag.List) {
	for _, node := range c.Nodes {
		for _, server := range node.Servers {
			s := subject(c, "component", nil, tree.F("whole", tree.NewBool(true, nil)))
			s.OS, s.Anchor, s.Version = kube.Linux, server.Anchor, cmp.Or(server.Version, c.Version)
			pod := staticPod{c, server.Component, []*replay.Node{node}}
			facts := func(line *commandLine) []tree.Field { return serverFacts(pod, server, line) }
			faults := checkBinary(s, binary{name: server.Name, flags: server.Flags, pod: facts})
			unsure := server.Open || s.Version.Minor != s.Version.Table()
			for i := range faults {
				if unsure && faults[i].Severity == diag.Error {
					faults[i].Severity = diag.Warning
				}
			}
			found.Add(faults...)
		}
	}
	return found
}

func serverFacts(pod staticPod, server *replay.Server, line *commandLine) []tree.Field {
	written := line.accepted.Without("feature-gates")
	probes, ports := "yes", tree.NewList(nil)
	for _, probe := range server.Probes {
		if probes = "no"; probe.Get("port").Is(tree.Int) {
			ports.Items = append(ports.Items, probe.Get("port"))
		}
	}
	addresses := tree.NewList(nil)
	if address := parseAddress(replay.Last(written, "advertise-address")); address.IsValid() {
		addresses.Items = append(addresses.Items, text(address.String()))
	}
	facts := pod.server(written, line)
	if server.Volumes == nil { // a unit has a working folder, so a relative path may be right
		facts = facts.With("added", facts.Get("added").Rewrite(func(name string, value *tree.Node) *tree.Node {
			if pathFlag.MatchString(name) && value.Text != "" && value.Text[0] != '/' {
				return nil
			}
			return value
		}))
	}
	fields := []tree.Field{
		tree.F("paths", pod.paths(written)),
		tree.F("patched", tree.NewMap(nil,
			tree.F("volumes", text("no")), tree.F("probes", text(probes)), tree.F("command", text("yes")))),
	}
	if server.Name == replay.Etcd {
		return append(fields, tree.F("etcd", facts))
	}
	return append(fields, tree.F("server", facts), tree.F("endpoints", tree.NewMap(nil,
		tree.F("machines", tree.NewInt(1, nil)), tree.F("addresses", addresses), tree.F("ports", ports))))
}
