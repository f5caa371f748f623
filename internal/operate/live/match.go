package live

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/lost"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// member is a running node, with the machine of the spec that it should be.
type member struct {
	*snapshot.Node
	// want and machine are nil for a node that is near no pool.
	want    *replay.Node
	machine *cluster.Machine
	// caveat qualifies the findings on a node whose pool is a guess.
	caveat string
}

func (m *member) pool() *cluster.Pool {
	if m.machine == nil {
		return nil
	}
	return m.machine.Pool
}

// members pairs each node with its machine. It reports the nodes that are missing, and those that fit no one pool.
func (v *verification) members() (members []*member) {
	machineOf := lost.Machines(v.spec.Cluster)
	named, pools := map[string]*member{}, []*member{}
	for _, node := range v.want.Nodes {
		switch m := (&member{want: node, machine: machineOf(node)}); {
		case node.Alternate:
		case node.Name == nil:
			pools = append(pools, m)
		default:
			named[node.Name.Text] = m
		}
	}
	for _, node := range v.got.Nodes {
		m := named[node.Name]
		if m == nil {
			m = v.match(node, pools)
		}
		m.Node, members = node, append(members, m)
	}
	for name, m := range named {
		if m.Node == nil && v.got.NodesFailure == nil {
			finding := diag.Errorf("node-missing", "the cluster has no node `%s`", name).AtOrigin(m.machine.Origin).
				Helpf("join the machine with its folder's apply.sh or Apply.ps1, or remove it from the spec")
			v.add(nil, drift{Diagnostic: finding.Affecting(m.machine.In(v.spec.Name))})
		}
	}
	return members
}

// candidate is an unnamed node, taken as one of a pool's.
type candidate struct {
	member
	// These count the differences: in the labels and taints that all nodes have, in the others, and in all else.
	sharedMarks, marks, settings int
	// ownMarks counts the labels and taints that not every pool has, and hits those of them that the node has.
	ownMarks, hits int
	// runsOwn is set if the node runs with a kubelet setting that the pool's own entry gives.
	runsOwn bool
}

func (c candidate) differences() int { return c.sharedMarks + c.marks + c.settings }

// compare puts the likelier pool first. To have a pool's label says more than to lack one, or to have lost a setting.
func (c candidate) compare(other candidate) int {
	return cmp.Or(
		min(c.differences(), 1)-min(other.differences(), 1), other.hits-c.hits, c.differences()-other.differences())
}

// isStranger reports whether the node has other marks than the pool, and nothing that speaks for the pool.
func (c candidate) isStranger() bool {
	return c.marks > 0 && c.hits == 0 && !c.runsOwn && (c.ownMarks > 0 || c.settings > 0)
}

// match finds the pool of an unnamed node.
func (v *verification) match(node *snapshot.Node, pools []*member) *member {
	var candidates []candidate
	isControlPlane := v.got.IsControlPlane(node)
	for _, pool := range pools {
		if pool.want.OS == node.OS() && pool.pool().IsControlPlane() == isControlPlane {
			candidates = append(candidates, v.try(member{Node: node, want: pool.want, machine: pool.machine}))
		}
	}
	const help = "name it in the spec or add a pool for it, or else remove it from the cluster"
	alone := &member{Node: node}
	if len(candidates) == 0 {
		section, why := "pools", "the spec has no pool for "+string(node.OS())
		if isControlPlane {
			section, why = "controlPlane", "it is a control plane, and none of those that the spec names"
		}
		finding := diag.Errorf("node-unknown", "the node fits no pool: %s", why).Helpf(help)
		v.add(alone, drift{Diagnostic: finding, section: section})
		return alone
	}
	slices.SortStableFunc(candidates, candidate.compare)
	best := candidates[0]
	var tied []string
	for _, other := range candidates {
		if other.compare(best) == 0 {
			tied = append(tied, "`"+other.pool().Name+"`")
		}
	}
	names, guess := strings.Join(tied, " and "), "if it belongs to "+tied[0]
	switch {
	case best.isStranger():
		finding := diag.Errorf("node-unknown", "the node fits no pool; it comes nearest to %s", names).Helpf(help)
		if v.add(alone, drift{Diagnostic: finding, section: "pools"}); len(tied) > 1 {
			return alone
		}
		best.caveat = guess
	case len(tied) > 1:
		finding := diag.Notef("node-pool-unclear", "the node's pool is unclear: it fits %s equally well", names).
			Helpf("give each pool a label of its own, or name the node in the spec")
		v.add(alone, drift{Diagnostic: finding, section: "pools"})
		best.caveat = guess
	}
	return &best.member
}

func (v *verification) try(m member) candidate {
	kubelet := v.kubeletDifferences(&m)
	c := candidate{member: m, settings: len(kubelet) + len(machineDrifts(&m))}
	// What the control planes have too is no sign of a pool.
	common := v.spec.ControlPlane().Unnamed
	shared := taintsByID(common.Taints)
	for _, d := range append(labelDifferences(&m), taintDifferences(&m)...) {
		if d.Want != nil && tree.Equal(d.Want, cmp.Or(common.Labels.Get(d.Path[0]), shared.Get(d.Path[0]))) {
			c.sharedMarks++
		} else {
			c.marks++
		}
	}
	count := func(own, present bool) {
		if own {
			c.ownMarks++
		}
		if own && present {
			c.hits++
		}
	}
	for key, label := range m.want.Labels.All() {
		value, present := m.Labels[key]
		other := common.Labels.Get(key)
		count(other == nil || other.Text != label.Text, present && value == label.Text)
	}
	has := runningTaints(m.Node)
	for id, taint := range taintsByID(m.want.Taints).All() {
		count(shared.Get(id) == nil, has.Get(id) != nil && has.Get(id).Text == taint.Text)
	}
	for path, value := range v.poolLayer(m.pool()).Get("kubelet").Leaves() {
		differs := func(d Difference) bool { return slices.Equal(d.Path, path) }
		c.runsOwn = c.runsOwn || m.Kubelet != nil && value.IsSet() && !slices.ContainsFunc(kubelet, differs)
	}
	return c
}
