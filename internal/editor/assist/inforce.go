package assist

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check/lost"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/inforce"
	"github.com/nodecfg/nodecfg/internal/editor/outline"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// clusterValues holds what is in force for one key in one cluster. That of a hand-written file has no name.
type clusterValues struct {
	name     string
	machines []machineValues
}

type machineValues struct {
	// pool is empty for a value of the whole cluster, or of a file's only machine. name is empty for any machine
	// that joins the pool.
	pool, name string
	settings   []inforce.Setting
	// leftOut is set if the machine's OS lacks the setting.
	leftOut bool
	caveat  string
}

// inForce yields the values that are in force for a term, which stands at a path of the document.
// A key that only groups others has none.
func (s *site) inForce(t term, path []string) iter.Seq[clusterValues] {
	groups := t.typ.Kind == shape.Struct && !t.inList || t.table != nil && t.typ.Kind == shape.Map ||
		t.typ.Kind == shape.Map && t.typ.Elem.Kind == shape.Struct
	switch {
	case groups || s.inSpec && s.inPatch:
		return slices.Values([]clusterValues{})
	case !s.inSpec:
		return slices.Values(s.inFile(t.setting))
	}
	environment, path := splitEnvironment(path)
	return func(yield func(clusterValues) bool) {
		for c := range s.reached(s.Text, environment) {
			values := clusterValues{name: c.Name}
			if t.setting != nil {
				values.machines = onMachines(c, compiler.Replay(c, s.Files), t.setting)
			}
			if values.machines == nil {
				values.machines = asWritten(c, path)
			}
			if !yield(values) {
				return
			}
		}
	}
}

func onMachines(c *cluster.Cluster, replayed *replay.Cluster, setting []string) (machines []machineValues) {
	if replayed == nil {
		return nil
	}
	machineOf := lost.Machines(c)
	for _, node := range replayed.Nodes {
		machine := machineOf(node)
		isServerFlag := len(setting) > 1 && setting[1] == "extraArgs"
		if machine == nil || node.Alternate || isServerFlag && node.Role != replay.ControlPlane {
			continue
		}
		values := machineValues{pool: node.Subject.Pool, settings: inforce.Below(replayed, node, machine, setting)}
		if node.Subject.Kind == diag.Node {
			values.name = node.Subject.Name
		}
		leftOut := machine.Kubelet.LeftOut.Get(setting...)
		values.leftOut = leftOut != nil && !leftOut.Is(tree.Map)
		machines = append(machines, values)
	}
	return machines
}

// asWritten returns the value that a cluster's merged spec has at a path, or the list that the path leads into.
func asWritten(c *cluster.Cluster, path []string) []machineValues {
	value := c.Spec
	for _, key := range path {
		if !value.Is(tree.List) {
			value = value.Get(key)
		}
	}
	if value == nil || value.Is(tree.Map) {
		return nil
	}
	return []machineValues{{settings: []inforce.Setting{inforce.NewSetting(strings.Join(path, "."), value)}}}
}

// inFile replays the hand-written file, which is mended if it or one of its patches does not parse.
func (s *site) inFile(setting []string) []clusterValues {
	if setting == nil || s.cursor.Embedded > 0 && !s.inPatch {
		return nil
	}
	var outcome manifest.Outcome
	for _, text := range [][]byte{s.Text, outline.Mend(s.Text, s.syntax)} {
		if file, _ := manifest.Read(s.Path, text, false); file != nil {
			outcome = file.Input(s.version, s.OS).Replay(nil)
			if !slices.ContainsFunc(outcome.Faults, func(d diag.Diagnostic) bool { return d.Rule == "syntax" }) {
				break
			}
		}
	}
	if outcome.Cluster == nil {
		return nil
	}
	var c clusterValues
	for i, node := range outcome.Cluster.Nodes {
		values := machineValues{settings: inforce.Below(outcome.Cluster, node, nil, setting)}
		if len(outcome.Cluster.Nodes) > 1 {
			values.pool, values.name = node.Role, cmp.Or(node.Name.Str(), fmt.Sprintf("nodes[%d]", i))
		}
		if node.PatchesUnknown {
			values.caveat = ", unless a patch changes it"
		}
		c.machines = append(c.machines, values)
	}
	return []clusterValues{c}
}
