// Package explain lists what one machine will really run, and where each value came from.
package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/lost"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/editor/inforce"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Machine is the explanation of one machine. Its JSON form is a public contract.
type Machine struct {
	Cluster    string            `json:"cluster"`
	Machine    string            `json:"machine"`
	Pool       string            `json:"pool"`
	OS         string            `json:"os"`
	Kubernetes string            `json:"kubernetes"`
	Settings   []inforce.Setting `json:"settings"`
	// LeftOut holds the inherited settings that the machine's OS lacks.
	LeftOut []inforce.Setting `json:"leftOut"`
}

// Explain explains a machine, such as nodes/cp1, pools/general or kind/general. field, if given, selects
// one setting or all below it. The machine is looked for in the first cluster, then in the only other that has it.
func Explain(result *build.Result, id, field string) (*Machine, error) {
	built, replayed, node, err := find(result, strings.Trim(id, "/"))
	if err != nil {
		return nil, err
	}
	m := &Machine{
		Cluster: built.Name, Machine: node.ID(), Pool: node.Subject.Pool,
		OS: string(node.OS), Kubernetes: built.Version.String(),
		Settings: []inforce.Setting{}, LeftOut: []inforce.Setting{},
	}
	machine := lost.Machines(built.Cluster)(node)
	everything := inforce.All(replayed, node, machine, field)
	for _, setting := range everything {
		// Without a field, the many kubelet fields that are simply empty would bury the rest.
		worthShowing := field == setting.Field || !inforce.IsBlank(setting.Value) || len(setting.Overrides) > 0
		if matches(setting.Field, field) && worthShowing {
			m.Settings = append(m.Settings, setting)
		}
	}
	for path, value := range machine.Kubelet.LeftOut.Leaves() {
		if setting := inforce.NewSetting(strings.Join(path, "."), value); matches(setting.Field, field) {
			m.LeftOut = append(m.LeftOut, setting)
		}
	}
	if field == "" || len(m.Settings)+len(m.LeftOut) > 0 {
		return m, nil
	}
	return m, m.explainAbsent(field, everything)
}

func matches(name, field string) bool {
	return field == "" || name == field || strings.HasPrefix(name, field+".")
}

// explainAbsent answers for a field that exists but has no value, and refuses any other.
func (m *Machine) explainAbsent(field string, everything []inforce.Setting) error {
	names := []string{"address", "labels", "taints", "kubeletExtraArgs", "staticPods", "containerd"}
	for section, definition := range map[string]string{"host": "#Host", "machine": "#Hardware"} {
		names = append(names, section)
		for _, name := range shape.Lookup(definition).FieldNames() {
			names = append(names, section+"."+name)
		}
	}
	slices.Sort(names)
	if m.OS == string(kube.Windows) {
		names = append(names, "windows")
	}
	for _, name := range shape.Lookup("#KubeletConfiguration").FieldNames() {
		names = append(names, "kubelet."+name)
	}
	for _, setting := range everything {
		parts := strings.Split(setting.Field, ".")
		for end := range parts {
			names = append(names, strings.Join(parts[:end+1], "."))
		}
	}
	if slices.Contains(names, field) {
		unset := inforce.Setting{Field: field, Overrides: []inforce.Sourced{}}
		unset.Origin = "nothing sets it"
		m.Settings = append(m.Settings, unset)
		return nil
	}
	nearest := diag.Nearest(field, names)
	if nearest == "" {
		nearest = diag.Nearest("kubelet."+field, names)
	}
	if slices.Contains(names, "kubelet."+field) {
		nearest = "kubelet." + field
	}
	if nearest == "" {
		return fmt.Errorf("%s has no setting %q; without a field, all are listed", m.Machine, field)
	}
	return fmt.Errorf("%s has no setting %q; did you mean %q?", m.Machine, field, nearest)
}

func find(result *build.Result, id string) (*build.Cluster, *replay.Cluster, *replay.Node, error) {
	type place struct {
		built    *build.Cluster
		replayed *replay.Cluster
		node     *replay.Node
	}
	var places []place
	var ids, clusters []string
	// namesake is the first machine with the name that was asked for, in whichever folder.
	namesake, name := "", id[strings.LastIndex(id, "/")+1:]
	for _, built := range result.Clusters {
		for i, replayed := range built.Replays {
			for _, node := range replayed.Nodes {
				ids = append(ids, node.ID())
				if namesake == "" && name != "" && node.Subject.Name == name {
					namesake = node.ID()
				}
				pool := diag.Subject{Kind: diag.Pool, Name: node.Subject.Pool}
				// A cluster that is only a kind twin has no pools/ folder, but its pools can be named that way too.
				matches := node.ID() == id || i == 0 && replayed.Tool == replay.Kind && id == pool.Folder()
				if matches && !slices.Contains(clusters, built.Name) {
					places, clusters = append(places, place{built, replayed, node}), append(clusters, built.Name)
				}
			}
		}
	}
	switch {
	case len(places) == 1 || len(places) > 1 && places[0].built == result.Clusters[0]:
		return places[0].built, places[0].replayed, places[0].node, nil
	case len(places) > 1:
		return nil, nil, nil, fmt.Errorf("%s is in %s; choose with --env", id, strings.Join(clusters, " and "))
	case len(ids) == 0:
		return nil, nil, nil, fmt.Errorf("there is no machine to explain without the kubeadm or the kind target")
	}
	nearest := cmp.Or(namesake, diag.Nearest(id, ids))
	if nearest == "" || id == "pools/control-plane" {
		return nil, nil, nil, fmt.Errorf(
			"there is no machine %q; name one as nodes/NAME or pools/NAME, such as %s", id, ids[0])
	}
	return nil, nil, nil, fmt.Errorf("there is no machine %q; did you mean %q?", id, nearest)
}
