package change

import (
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/targets/act"
)

// compareMachines works out which machines stay, come and go. A spec has only folders, so a folder that goes may mean
// a machine that goes, or one that takes another folder. Only the first gets commands.
func (c *comparison) compareMachines() {
	var coming, going []*machine
	for _, m := range c.after.machines {
		if c.before.byID[m.ID()] == nil {
			coming = append(coming, m)
		}
	}
	for _, old := range c.before.machines {
		if c.after.byID[old.ID()] == nil {
			going = append(going, old)
		}
	}
	predecessors, succeeded := c.predecessors(coming, going)
	going = slices.DeleteFunc(going, func(old *machine) bool { return succeeded[old] })
	coming = slices.DeleteFunc(coming, func(m *machine) bool { return predecessors[m] != nil })

	controlPlaneStays := false
	for _, m := range c.after.machines {
		if old := c.before.byID[m.ID()]; old != nil || predecessors[m] != nil {
			if old == nil {
				old = predecessors[m]
			}
			c.compareMachine(old, m)
			controlPlaneStays = controlPlaneStays || old.isControlPlane() && m.isControlPlane()
		}
	}
	if !controlPlaneStays && (c.upgrading() || len(c.controlPlaneNeeds) > 0) {
		c.remark("impossible", sentence("noControlPlaneStays"), nil)
	}

	replaced := map[*machine]bool{}
	for _, m := range coming {
		old := c.before.at(m)
		if old != nil && (c.after.byID[old.ID()] != nil || replaced[old]) {
			old = nil // it moves to another address
		}
		if old != nil {
			replaced[old] = true
			c.leave(old, step{name: "make-room", alone: true, stageOf: m, summary: sentence("makeRoom", m.ID())})
		}
		c.arrive(m, old != nil)
	}
	doubt := c.doubts(coming)
	for _, old := range going {
		if replaced[old] {
			continue
		}
		if reason := doubt(old); reason != "" {
			c.presence(old, true, "unclear")
			c.remark("unclear", reason, old)
		} else {
			c.leave(old, step{name: "remove"})
		}
	}
}

// predecessors finds the old folder of machines that only take a new one: control planes that gain or lose their
// names, and the unnamed machines of a pool that is renamed.
func (c *comparison) predecessors(coming, going []*machine) (of map[*machine]*machine, succeeded map[*machine]bool) {
	of, succeeded = map[*machine]*machine{}, map[*machine]bool{}
	was, is := c.before.controlPlanes, c.after.controlPlanes
	if len(was) > 0 && len(is) > 0 && (was[0].name() == "") != (is[0].name() == "") {
		for _, old := range was {
			succeeded[old] = true
		}
		for _, m := range is {
			of[m] = was[0]
			c.remark("unclear", sentence("controlPlanesNamed"), m)
		}
	}
	isPool := func(m *machine) bool { return m.name() == "" && !m.isControlPlane() }
	pools := slices.DeleteFunc(slices.Clone(coming), func(m *machine) bool { return !isPool(m) })
	for _, old := range going {
		if !isPool(old) {
			continue
		}
		i := slices.IndexFunc(pools, func(m *machine) bool { return of[m] == nil && m.isLike(old) })
		if i >= 0 {
			of[pools[i]], succeeded[old] = old, true
			c.remark("unclear", sentence("poolRenamed", old.Subject.Pool, pools[i].Subject.Pool), nil)
		}
	}
	return of, succeeded
}

// doubts returns a function that says why the machines of a folder that goes might stay, or "" if they clearly leave.
func (c *comparison) doubts(coming []*machine) func(old *machine) string {
	// The pools that gain a node, and whether one of those has no address that would tell it from an old one.
	gains, gainsAnonymous := map[string]bool{}, map[string]bool{}
	var newPools, keptPools []*machine
	for _, m := range coming {
		if m.name() == "" {
			newPools = append(newPools, m)
			continue
		}
		gains[m.Subject.Pool] = true
		gainsAnonymous[m.Subject.Pool] = gainsAnonymous[m.Subject.Pool] || m.Addresses == nil
	}
	lendsNodes := map[string]bool{}
	for _, old := range c.before.machines {
		if c.after.byID[old.ID()] == nil {
			continue
		}
		if lendsNodes[old.Subject.Pool] = true; old.name() == "" {
			keptPools = append(keptPools, old)
		}
	}
	return func(old *machine) string {
		pool := old.Subject.Pool
		unnamed := c.before.byID["pools/"+pool]
		poolGoes := unnamed != nil && c.after.byID[unnamed.ID()] == nil
		switch {
		case c.before.isIrreplaceable(old) && !c.before.hasEndpoint:
			return ""
		case gainsAnonymous[pool] || gains[pool] && old.Addresses == nil:
			return sentence("nodeRenamed")
		case poolGoes && (lendsNodes[pool] || slices.ContainsFunc(keptPools, unnamed.isLike) ||
			slices.ContainsFunc(newPools, func(m *machine) bool { return m.OS == old.OS })):
			return sentence("poolMoved")
		case unnamed != nil && !poolGoes && old.isLike(unnamed):
			return sentence("nodeUnnamed", unnamed.ID())
		}
		return ""
	}
}

// presence lists a folder that comes, or if it existed, goes.
func (c *comparison) presence(m *machine, existed bool, action string) {
	changes := presenceChange(existed)
	changes[0].Action = action
	c.addGroup(m.Subject.Pool, m.ID(), changes)
}

// arrive adds the steps for a new folder. afterLeaver is set if it must follow the step before.
func (c *comparison) arrive(m *machine, afterLeaver bool) {
	switch {
	case m.name() == "":
		c.presence(m, false, "none")
		c.remark("none", sentence("newPool"), m)
	case m.isControlPlane() && !c.before.hasEndpoint:
		c.presence(m, false, "impossible")
		c.remark("impossible", sentence("noEndpoint"), nil)
	default:
		c.presence(m, false, "join")
		c.join(m, afterLeaver)
	}
}

// leave adds the step that takes a machine out of the cluster.
func (c *comparison) leave(old *machine, s step) {
	if c.before.isIrreplaceable(old) && (s.name == "make-room" || !c.before.hasEndpoint) {
		c.presence(old, true, "impossible")
		c.remark("impossible", sentence("onlyControlPlane"), nil)
		return
	}
	if old.isControlPlane() && c.upgrading() {
		s = step{name: "remove-first"}
	}
	c.presence(old, true, "remove")
	s.words = c.resetWords()
	c.add(s, old)
}

// rejoin adds the steps for a machine that must leave and join again.
func (c *comparison) rejoin(old, m *machine) {
	if old.isControlPlane() && c.upgrading() {
		c.remark("impossible", sentence("rejoinInUpgrade"), nil)
	}
	if old.OS == m.OS && old.Role == m.Role && c.hasScript(m) {
		c.add(step{name: "rejoin", words: c.resetWords()}, m)
		c.afterJoin(m)
		return
	}
	c.add(step{name: "leave-to-rejoin", words: c.resetWords(), alone: true, stageOf: m}, old)
	c.join(m, true)
}

// resetWords names the certificates' folder, which kubeadm cannot look up on a machine that has left its cluster.
func (c *comparison) resetWords() act.Words {
	return act.Words{"pki": encode.Shell(c.was.State().Certificates)}
}

func (c *comparison) join(m *machine, alone bool) {
	if c.hasScript(m) {
		c.add(step{name: "join", alone: alone}, m)
	} else {
		c.add(step{name: "join-by-hand", alone: alone}, m)
	}
	c.afterJoin(m)
}

// afterJoin adds what kubeadm leaves to the operator.
func (c *comparison) afterJoin(m *machine) {
	c.mark(m, differences(nil, tree.NewMap(nil, tree.F("labels", m.OperatorLabels))))
	if m.spec.AsksForCertificate() {
		c.add(step{name: "approve-certificate"}, m)
	}
}
