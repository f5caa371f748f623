package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// pool is the workers whose settings are equal.
type pool struct {
	name     string
	machines []*machine
}

// fold writes the machines into the spec: what all share at the top, and equal workers as one pool.
func (im *importer) fold(machines []*machine) []*pool {
	var controlPlanes []*machine
	var pools []*pool
	byKey := map[string]*pool{}
	shared := hoist(machines)
	if flags := shared.Get("kubeletExtraArgs"); im.uploaded && flags != nil {
		// At the top, a flag would take the place of the field that it overrides.
		for _, m := range machines {
			m.settings = tree.Overlay(m.settings, tree.NewMap(nil, tree.F("kubeletExtraArgs", flags)))
		}
		shared = shared.Without("kubeletExtraArgs")
	}
	im.spec = withoutOverridden(tree.Overlay(im.spec, shared))
	linux := slices.DeleteFunc(slices.Clone(machines), func(m *machine) bool { return m.os != kube.Linux })
	im.set(hoist(linux), "os", "linux")
	for _, m := range machines {
		if m.Role == replay.ControlPlane {
			controlPlanes = append(controlPlanes, m)
			continue
		}
		key := string(m.os) + m.settings.OrNil().String()
		if byKey[key] == nil {
			byKey[key] = &pool{}
			pools = append(pools, byKey[key])
		}
		byKey[key].machines = append(byKey[key].machines, m)
	}
	im.set(tree.Overlay(im.spec.Get("controlPlane"), im.section(controlPlanes).OrNil()), "controlPlane")
	im.namePools(pools)
	var sections []tree.Field
	for _, p := range pools {
		section := im.section(p.machines)
		if p.machines[0].os == kube.Windows {
			section = section.With("os", text(string(kube.Windows)))
		}
		sections = append(sections, tree.F(p.name, section))
	}
	im.set(tree.NewMap(nil, sections...), "pools")
	return pools
}

// hoist removes the settings that the control planes and all workers share from those machines, and returns them.
func hoist(machines []*machine) *tree.Node {
	var all []*tree.Node
	roles := map[string]bool{}
	for _, m := range machines {
		all, roles[m.Role] = append(all, m.settings.Without("taints", "kubelet")), true
	}
	shared := common(all)
	if len(roles) < 2 { // a worker that joins later most likely has the same runtime, but not the same labels
		shared = shared.Without("labels", "kubeletExtraArgs")
	}
	for _, m := range machines {
		m.settings = less(m.settings, shared)
	}
	return shared.OrNil()
}

// section returns the entry of a pool or of the control planes. What differs between them goes to the named nodes.
func (im *importer) section(machines []*machine) *tree.Node {
	var all []*tree.Node
	for _, m := range machines {
		all = append(all, m.settings)
	}
	shared := common(all)
	if !slices.ContainsFunc(machines, func(m *machine) bool { return m.name != "" }) && len(machines) > 0 {
		shared = machines[0].settings
	}
	var nodes []tree.Field
	for _, m := range machines {
		if m.name != "" {
			settings := tree.Overlay(cmp.Or(m.identity, tree.NewMap(nil)), less(m.settings, shared))
			nodes = append(nodes, tree.F(m.name, settings))
			continue
		}
		for path := range tree.Diff(shared, m.settings, nil).Leaves() {
			im.note(tree.NewNull(cmp.Or(m.settings.Get(path...).From(), m.Anchor)), path[len(path)-1],
				"is that of the other control planes: a spec cannot tell them apart without names")
		}
	}
	return cmp.Or(shared, tree.NewMap(nil)).With("nodes", tree.NewMap(nil, nodes...).OrNil())
}

// namePools names each pool for a label or a taint of its own, or else numbers it.
func (im *importer) namePools(pools []*pool) {
	taken := map[string]bool{cluster.ControlPlanePool: true, "": true}
	for _, p := range pools {
		first := p.machines[0]
		fallback := map[kube.OS]string{kube.Linux: "workers", kube.Windows: "windows"}[first.os]
		for _, name := range slices.Concat(hints(first.settings), []string{fallback}) {
			if p.name == "" && !taken[name] {
				p.name, taken[name] = name, true
			}
		}
	}
	// kind numbers its workers in the order of the pools' names, so for a twin that order must be the file's.
	inOrder := slices.IsSortedFunc(pools, func(a, b *pool) int { return strings.Compare(a.name, b.name) })
	for i, p := range pools {
		if p.name == "" || !inOrder && im.cluster.Tool == replay.Kind {
			p.name = fmt.Sprintf("workers-%0*d", len(strconv.Itoa(len(pools))), i+1)
		}
	}
}

// hints returns the words in a pool's taints and labels that could name it.
func hints(settings *tree.Node) (names []string) {
	add := func(key, value string) {
		if _, err := strconv.ParseBool(value); err == nil || value == "" {
			value = key[strings.LastIndex(key, "/")+1:]
		}
		if name := toLabel(value); !strings.HasPrefix(name, "workers-") && !spec.IsDeviceName(name) {
			names = append(names, name)
		}
	}
	for _, taint := range settings.Get("taints").Strings() {
		pair, _, _ := strings.Cut(taint, ":")
		key, value, _ := strings.Cut(pair, "=")
		add(key, value)
	}
	for key, value := range settings.Get("labels").All() {
		add(key, value.Str())
	}
	return names
}
