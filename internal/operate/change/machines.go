package change

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/lost"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// side is one version of a cluster's machines.
type side struct {
	nodes     map[string]*replay.Node
	machineOf func(*replay.Node) *cluster.Machine
}

func newSide(c *build.Cluster) side {
	s := side{map[string]*replay.Node{}, lost.Machines(c.Cluster)}
	for _, node := range kubeadmReplay(c).Nodes {
		if !node.Alternate {
			s.nodes[node.ID()] = node
		}
	}
	return s
}

// settings returns all but the kubelet's fields, which are compared once for each pair of kubelets.
func (s side) settings(node *replay.Node) *tree.Node {
	text := func(value string) *tree.Node { return tree.NewString(value, node.Anchor) }
	return node.Settings().Without("kubelet").With("os", text(string(node.OS))).With("role", text(node.Role)).
		With("pool", text(node.Subject.Pool)).With("windows", s.machineOf(node).Windows)
}

func (p *planner) compareMachines(was, is *build.Cluster, changedFolders map[string]bool) {
	before, after := newSide(was), newSide(is)
	p.nodeNames = map[string]string{}
	for _, node := range slices.Concat(kubeadmReplay(was).Nodes, kubeadmReplay(is).Nodes) {
		if node.Subject.Kind == diag.Node {
			p.nodeNames[node.ID()] = node.Subject.Name
		}
	}
	kubelets := map[[2]*replay.Kubelet][]Change{}
	// kubeadm joins no control plane to a cluster without an endpoint, and resetting the only one ends the cluster.
	named := len(was.ControlPlane().Nodes)
	noEndpoint := was.Spec.Get("endpoint") == nil
	presence := func(node *replay.Node, existed bool, action string) {
		if node.Subject.Kind != diag.Node && (!existed || node.Role == replay.ControlPlane) {
			action = "none" // a folder that machines may use, or one that named control planes take over from
		}
		if action != "none" && node.Role == replay.ControlPlane {
			switch {
			case named == 0 && noEndpoint && is.Spec.Get("endpoint") == nil:
				action = "sync" // the one control plane gets its name in the spec
			case len(is.ControlPlane().Nodes) == 0:
				action = "none" // they only lose their names
			case noEndpoint:
				action = "impossible"
			}
		}
		changes := presenceChange(existed)
		changes[0].Action = action
		p.addGroup(node.Subject.Pool, node.ID(), changes)
		if action == "join" {
			p.act("sync", node.OS, nil, node.ID())
		}
		if action == "impossible" {
			p.act(action, kube.Linux, nil)
		} else if action != "none" {
			p.act(action, node.OS, nil, node.ID())
		}
	}
	for _, node := range kubeadmReplay(is).Nodes {
		old := before.nodes[node.ID()]
		switch {
		case node.Alternate:
			continue
		case old == nil:
			presence(node, false, "join")
			continue
		}
		pair := [2]*replay.Kubelet{old.Kubelet, node.Kubelet}
		if _, known := kubelets[pair]; !known {
			kubelets[pair] = realDifferences(kubeletFields(old), kubeletFields(node))
		}
		m := machineChange{planner: p, old: old, node: node, upgrading: was.Version != is.Version}
		m.irreplaceable = old.Role == replay.ControlPlane && (named == 1 || noEndpoint)
		if changedFolders[node.ID()] {
			p.act("sync", node.OS, nil, node.ID())
		}
		if m.upgrading && canUpgrade(was.Version, is.Version) {
			p.act("upgrade", node.OS, upgradeBlanks(is.Version, node.OS), node.ID())
		}
		m.plan(append(differences(before.settings(old), after.settings(node)), kubelets[pair]...))
	}
	for _, node := range kubeadmReplay(was).Nodes {
		if !node.Alternate && after.nodes[node.ID()] == nil {
			presence(node, true, "remove")
		}
	}
}

func kubeletFields(node *replay.Node) *tree.Node {
	return tree.NewMap(nil, tree.F("kubelet", node.Kubelet.Effective.Without("containerRuntimeEndpoint")))
}

// machineChange plans the changes of one machine.
type machineChange struct {
	*planner
	old, node *replay.Node
	upgrading bool
	// irreplaceable is set for a control plane that the cluster cannot do without.
	irreplaceable bool
}

func (m machineChange) plan(changes []Change) {
	// A field that only one of the two releases has, and that nobody set, is no news.
	changes = slices.DeleteFunc(changes, func(c Change) bool {
		return byUpgradeAlone(c, m.upgrading) && (c.From == nil || c.To == nil)
	})
	if len(changes) == 0 {
		return
	}
	needs := map[string]bool{}
	var stateFiles []string
	for i := range changes {
		entry := entryFor("machineChanges", changes[i].Setting, m.applies)
		changes[i].Action = m.action(changes[i], entry.Get("action").Text)
		if changes[i].Action == "rejoin" && m.irreplaceable {
			changes[i].Action = "impossible"
		}
		needs[changes[i].Action] = true
		if file := entry.Get("stateFile"); file != nil && changes[i].Action == "drain" {
			stateFiles = append(stateFiles, m.stateFile(file.Text))
		}
	}
	m.addGroup(m.node.Subject.Pool, m.node.ID(), changes)

	act := func(kind string, values blanks) { m.act(kind, m.node.OS, values, m.node.ID()) }
	separator, restart := " ", "systemctl restart kubelet"
	if m.node.OS == kube.Windows {
		separator, restart = ",", "Restart-Service kubelet"
	}
	switch {
	case needs["impossible"]:
		m.act("impossible", kube.Linux, nil)
		return
	case needs["rejoin"]:
		act("rejoin", nil)
		return
	case needs["drain"]:
		files := slices.Compact(slices.Sorted(slices.Values(stateFiles)))
		act("drain", blanks{"stateFiles": strings.Join(files, separator)})
		restart = ""
	case needs["restart-kubelet"] || m.fieldTakesOver():
		act("restart-kubelet", nil)
		restart = ""
	}
	if needs["edit-flags"] {
		act("edit-flags", blanks{"edits": m.flagEdits(), "restart": restart})
	}
	if needs["label"] {
		act("label", blanks{
			"labels": m.kubectlArguments(changes, "labels."),
			"taints": m.kubectlArguments(changes, "taints."),
		})
	}
}

// stateFile returns the path of a manager's state, as a word for the machine's shell.
func (m machineChange) stateFile(name string) string {
	file := path.Join(cmp.Or(replay.Last(m.node.Kubelet.Flags, "root-dir").Str(), "/var/lib/kubelet"), name)
	if m.node.OS == kube.Windows {
		return file // a flag there holds nothing that PowerShell would read
	}
	return encode.Shell(file)
}

// applies tells whether an entry's `when` holds: the named setting is or was other than that value.
func (m machineChange) applies(entry *tree.Node) bool {
	for field, off := range entry.Get("when").All() {
		if tree.Equal(m.old.Kubelet.Effective.Get(field), off) && tree.Equal(m.node.Kubelet.Effective.Get(field), off) {
			return false
		}
	}
	return true
}

// action corrects the table's action where it depends on more than the setting's name.
func (m machineChange) action(c Change, action string) string {
	switch field, _, _ := strings.Cut(strings.TrimPrefix(c.Setting, "kubelet."), "."); {
	case c.Setting == "address" && m.node.Role == replay.ControlPlane && m.losesAddress():
		return "rejoin" // its certificates and its etcd member carry the address
	case action != "restart-kubelet":
	case byUpgradeAlone(c, m.upgrading):
		return "upgrade"
	case tree.Equal(m.old.Kubelet.File.Get(field), m.node.Kubelet.File.Get(field)) &&
		!tree.Equal(m.old.Kubelet.Flags, m.node.Kubelet.Flags):
		return "edit-flags"
	}
	return action
}

// fieldTakesOver reports whether a flag goes whose field is to hold from now on. The value may stay the same,
// but the machine's file does not have it yet.
func (m machineChange) fieldTakesOver() bool {
	for name := range m.old.Kubelet.Flags.All() {
		field := upstream.Flags("kubelet")[name].Field
		if field != "" && m.node.Kubelet.Flags.Get(name) == nil &&
			m.node.Kubelet.File.Get(strings.Split(field, ".")...).From().Written() != nil {
			return true
		}
	}
	return false
}

// losesAddress tells a move from an address that is only written down, or no longer is.
func (m machineChange) losesAddress() bool {
	kept := m.node.Addresses.Strings()
	dropped := func(old string) bool { return !slices.Contains(kept, old) }
	return len(kept) > 0 && slices.ContainsFunc(m.old.Addresses.Strings(), dropped)
}

func (m machineChange) flagEdits() string {
	var edits []string
	for _, c := range differences(m.old.Flags.Without("node-labels"), m.node.Flags.Without("node-labels")) {
		if c.To == nil {
			edits = append(edits, "remove --"+c.Setting)
		}
		for _, value := range c.To.Strings() {
			edits = append(edits, "set --"+c.Setting+"="+strings.ReplaceAll(value, "\n", `\n`))
		}
	}
	return strings.Join(edits, "; ")
}

// kubectlArguments writes the changed labels or taints as kubectl takes them.
func (m machineChange) kubectlArguments(changes []Change, prefix string) string {
	var words []string
	for _, c := range changes {
		name, ok := strings.CutPrefix(c.Setting, prefix)
		key, effect, isTaint := strings.Cut(name, ":")
		switch {
		case !ok:
		case c.To == nil:
			words = append(words, encode.Shell(name+"-"))
		case !isTaint:
			words = append(words, encode.Shell(key+"="+c.To.Text))
		default:
			words = append(words, encode.Shell(strings.TrimSuffix(key+"="+c.To.Text, "=")+":"+effect))
		}
	}
	return strings.Join(words, " ")
}
