package change

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/act"
)

// compareMachine lists what changes on a machine that stays, and adds its steps.
func (c *comparison) compareMachine(old, m *machine) {
	pair := [2]*replay.Kubelet{old.Kubelet, m.Kubelet}
	if _, known := c.kubelets[pair]; !known {
		c.kubelets[pair] = realDifferences(kubeletFields(old), kubeletFields(m))
	}
	changes := slices.DeleteFunc(append(differences(old.settings, m.settings), c.kubelets[pair]...), c.isNoNews)

	needs := map[string]bool{"upgrade": c.upgrading(), "drain": c.was.Version.Minor != c.is.Version.Minor}
	for i := range changes {
		c.planChange(&changes[i], old, m, needs)
	}
	if len(changes) > 0 {
		c.addGroup(m.Subject.Pool, m.ID(), changes)
	}
	if needs["rejoin"] {
		c.rejoin(old, m)
		return
	}
	if m.isControlPlane() {
		for kind := range c.controlPlaneNeeds {
			needs[kind] = true
		}
	}
	if costs := costsIn(needs); len(costs) > 0 || needs["drain"] || c.changedFolders[m.ID()] {
		c.apply(m, costs, needs)
	}
	c.mark(m, changes)
	if !old.spec.AsksForCertificate() && m.spec.AsksForCertificate() {
		c.add(step{name: "approve-certificate"}, m)
	}
	if c.reboot && m.OS == kube.Linux {
		c.add(step{name: "reboot"}, m)
	}
}

// planChange finds a change's action, and adds it to what the machine needs.
func (c *comparison) planChange(change *Change, old, m *machine, needs map[string]bool) {
	entry := entryFor("machineChanges", change.Setting, func(entry *tree.Node) bool {
		return appliesTo(entry, *change) && appliesOn(entry, old, m)
	})
	change.Action = c.machineAction(*change, entry.Get("action").Text, old, m)
	if change.Action == "rejoin" && c.before.isIrreplaceable(old) {
		change.Action = "impossible"
		c.remark("impossible", sentence("onlyControlPlane"), nil)
	}
	needs[change.Action] = true
	if change.Action == "drain" {
		needs["restart-kubelet"] = true
	}
	if entry.Get("reboot").True() || movesContainers(*change, old, m) {
		needs["drain"], needs["reboot"] = true, true
	}
	if entry.Get("drain").True() || change.Action == "upgrade-containerd" && minor(change.From) != minor(change.To) {
		needs["drain"] = true
	}
	c.explain(entry, change, m)
}

// movesContainers reports whether containerd changes where running containers keep their cgroups and files.
// It compares the whole files, since a new release may only move a value to another table.
func movesContainers(change Change, old, m *machine) bool {
	if !strings.HasPrefix(change.Setting, "containerd.config.") || old.spec.Containerd == nil ||
		m.spec.Containerd == nil || m.OS == kube.Windows {
		return false
	}
	layout := func(config *tree.Node) []string {
		var set []string
		for path, value := range config.Leaves() {
			key := path[len(path)-1]
			if standard := table().Get("containerLayout", key); standard != nil && value.Str() != "" &&
				!tree.Equal(value, standard) {
				set = append(set, key+"="+value.Text)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(set)))
	}
	return !slices.Equal(layout(old.spec.Containerd.Get("config")), layout(m.spec.Containerd.Get("config")))
}

// minor returns the 2.1 of a release such as 2.1.9.
func minor(release *tree.Node) string {
	parts := strings.Split(strings.TrimPrefix(release.Str(), "v"), ".")
	return strings.Join(parts[:min(len(parts), 2)], ".")
}

func kubeletFields(m *machine) *tree.Node {
	return tree.NewMap(nil, tree.F("kubelet", m.Kubelet.Effective.Without("containerRuntimeEndpoint")))
}

// isNoNews reports whether a change says only that there is an upgrade: a field that nobody set and that just one of
// the two releases has, or the packages that follow the release. A new eviction signal is news.
func (c *comparison) isNoNews(change Change) bool {
	if strings.HasPrefix(change.Setting, "host.install.") || strings.HasPrefix(change.Setting, "host.repositories.") {
		return c.upgrading() && change.From != nil && change.To != nil
	}
	return c.byUpgradeAlone(change) && (change.From == nil || change.To == nil) &&
		strings.HasPrefix(change.Setting, "kubelet.") && !strings.HasPrefix(change.Setting, "kubelet.evictionHard.")
}

// appliesTo tells whether an entry's `only` holds for a change.
func appliesTo(entry *tree.Node, change Change) bool {
	switch entry.Get("only").Str() {
	case "replaced":
		return change.From != nil && change.To != nil
	case "removed":
		return change.To == nil
	}
	return true
}

// appliesOn tells whether an entry's `when` holds: the named kubelet setting is or was other than that value.
func appliesOn(entry *tree.Node, old, m *machine) bool {
	for field, off := range entry.Get("when").All() {
		if tree.Equal(old.Kubelet.Effective.Get(field), off) && tree.Equal(m.Kubelet.Effective.Get(field), off) {
			return false
		}
	}
	return true
}

// machineAction corrects the table's action where it depends on more than the setting's name.
func (c *comparison) machineAction(change Change, action string, old, m *machine) string {
	switch field, _, _ := strings.Cut(strings.TrimPrefix(change.Setting, "kubelet."), "."); {
	case change.Setting == "address" && m.isControlPlane() && losesAddress(old, m):
		return "rejoin" // its certificates and its etcd member carry the address
	case action != "restart-kubelet":
	case c.byUpgradeAlone(change):
		return "upgrade"
	case tree.Equal(old.Kubelet.File.Get(field), m.Kubelet.File.Get(field)) &&
		!tree.Equal(old.Kubelet.Flags, m.Kubelet.Flags):
		return "edit-flags"
	}
	return action
}

// losesAddress tells a move from an address that is only written down, or no longer is.
func losesAddress(old, m *machine) bool {
	kept := m.Addresses.Strings()
	dropped := func(address string) bool { return !slices.Contains(kept, address) }
	return len(kept) > 0 && slices.ContainsFunc(old.Addresses.Strings(), dropped)
}

// apply adds the steps that make a joined machine agree with its folder.
func (c *comparison) apply(m *machine, costs []string, needs map[string]bool) {
	s := step{name: "apply", costs: costs}
	switch {
	case !c.hasScript(m):
		c.add(step{name: "by-hand", costs: costs}, m)
		return
	case needs["reboot"]:
		s.name = "drain-and-reboot"
	case needs["drain"]:
		s.name = "drain"
	}
	if m.OS == kube.Linux && m.spec.Host.Get("packages").Str() != "install" {
		if needs["upgrade"] {
			c.remark("warning", sentence("ownPackages", "kubeadm, the kubelet and kubectl "+c.is.Version.String()), m)
		}
		if needs["upgrade-containerd"] {
			c.remark("warning", sentence("ownPackages", "containerd "+m.spec.Containerd.Get("version").Str()), m)
		}
	}
	c.add(step{name: "sync"}, m)
	c.add(s, m)
}

// hasScript reports whether a machine's folder has apply.sh or Apply.ps1.
func (c *comparison) hasScript(m *machine) bool {
	return m.OS != kube.Windows || c.is.Has(cluster.PowerShell)
}

// mark adds the step for changed labels and taints.
func (c *comparison) mark(m *machine, changes []Change) {
	var labels, taints []string
	for _, change := range changes {
		if key, ok := strings.CutPrefix(change.Setting, "labels."); ok {
			labels = append(labels, act.Label(key, change.To))
		} else if name, ok := strings.CutPrefix(change.Setting, "taints."); ok {
			taints = append(taints, act.Taint(name, change.To))
		}
	}
	if len(labels)+len(taints) > 0 {
		words := act.Words{"labels": encode.ShellWords(labels), "taints": encode.ShellWords(taints)}
		c.add(step{name: "label", words: words}, m)
	}
}

// explain passes on what the table has to say about a change: why it needs no step, or what to beware of.
func (c *comparison) explain(entry *tree.Node, change *Change, m *machine) {
	reason := entry.Get("reason").Str()
	switch {
	case change.Action == "none":
		c.remark("none", cmp.Or(reason, sentence("skippedPhase")), m)
	case entry.Get("action").Text == "impossible":
		c.remark("impossible", reason, nil)
	case entry.Get("warning") != nil:
		c.remark("warning", entry.Get("warning").Text, m)
	}
}
