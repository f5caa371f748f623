// Package inforce lists the settings that a machine will really run, each with its origin and the values that it
// overrode. `nodecfg explain` prints them, and an editor shows them on hover.
package inforce

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Setting is one value that the machine runs.
type Setting struct {
	Field string `json:"field"`
	Sourced
	// Overrides lists the values that this one replaced, the latest first.
	Overrides []Sourced `json:"overrides"`
	// RestoredBy is the null that brought a default back, if any.
	RestoredBy *tree.Origin `json:"-"`
}

// Sourced is a value with its origin: file:line, or a named default or derivation. A null value is "not set".
type Sourced struct {
	Value  *tree.Node `json:"value"`
	Origin string     `json:"origin"`
}

// Text gives the value on one line.
func (s Sourced) Text() string {
	if !s.Value.IsSet() {
		return "(not set)"
	}
	return encode.Flow(s.Value)
}

// All lists a node's settings under the spec's names. machine is what the spec wants for it.
// containerd's many defaults are listed only if the field that was asked for is among them.
func All(c *replay.Cluster, node *replay.Node, machine *cluster.Machine, asked string) []Setting {
	return list(sectionsOf(c, node, machine, asked), machine)
}

// Below is All for the settings at or below one path. machine is nil for a hand-written file.
func Below(c *replay.Cluster, node *replay.Node, machine *cluster.Machine, path []string) []Setting {
	if machine == nil {
		machine = &cluster.Machine{Kubelet: &cluster.Kubelet{}}
	}
	field := strings.Join(path, ".")
	sections := tree.NewMap(nil).WithPath(path, sectionsOf(c, node, machine, field).Get(path...))
	return slices.DeleteFunc(list(sections, machine), func(s Setting) bool {
		return !strings.HasPrefix(s.Field+".", field+".")
	})
}

func sectionsOf(c *replay.Cluster, node *replay.Node, machine *cluster.Machine, asked string) *tree.Node {
	sections := node.Settings().With("windows", machine.Windows.OrNil())
	for name, section := range node.HostSettings().All() {
		sections = sections.With(name, section.OrNil())
	}
	if strings.HasPrefix(asked, "containerd.config") {
		sections = sections.With("containerd", node.EffectiveContainerd())
	}
	if node.Role == replay.ControlPlane {
		sections = sections.With("virtualIP", c.VirtualIP)
		for name, flags := range c.ComponentFlags().All() {
			sections = sections.With(name, flags)
		}
	}
	return sections
}

func list(sections *tree.Node, machine *cluster.Machine) []Setting {
	wanted := machine.Kubelet.Wanted
	var settings []Setting
	for path, value := range sections.Leaves() {
		setting := NewSetting(strings.Join(path, "."), value)
		if path[0] == "kubelet" {
			setting.addLayers(wanted.Get(path[1:]...))
		}
		settings = append(settings, setting)
	}
	// A removed eviction signal is a decision too.
	for signal, value := range wanted.Get("evictionHard").All() {
		if value.Is(tree.Null) && sections.Get("kubelet", "evictionHard", signal) == nil {
			settings = append(settings, NewSetting("kubelet.evictionHard."+signal, value))
		}
	}
	for field, null := range machine.Removed.All() {
		i := slices.IndexFunc(settings, func(s Setting) bool { return s.Field == field })
		if i < 0 {
			settings = append(settings, NewSetting(field, null))
			continue
		}
		// The default, if it is listed, stays last.
		below := settings[i].Overrides
		written := slices.IndexFunc(below, func(s Sourced) bool { return s.Value.From().Written() == nil })
		if written < 0 {
			written = len(below)
		}
		settings[i].Overrides = slices.Clone(below[:written])
		settings[i].addOverridden(null.Overrode)
		settings[i].Overrides = append(settings[i].Overrides, below[written:]...)
	}
	slices.SortStableFunc(settings, func(a, b Setting) int {
		if strings.HasPrefix(a.Field, "kubelet.") && strings.HasPrefix(b.Field, "kubelet.") {
			return strings.Compare(a.Field, b.Field)
		}
		return slices.Index(sections.Keys(), section(a)) - slices.Index(sections.Keys(), section(b))
	})
	return settings
}

func section(setting Setting) string {
	name, _, _ := strings.Cut(setting.Field, ".")
	return name
}

// NewSetting returns a value as a setting, with those that it overrode.
func NewSetting(field string, value *tree.Node) Setting {
	setting := Setting{Field: field, Sourced: sourced(value), Overrides: []Sourced{}}
	setting.addOverridden(value.Overrode)
	return setting
}

func sourced(value *tree.Node) Sourced { return Sourced{value, value.Origin.String()} }

// addOverridden adds a chain of replaced values. It skips repeats, since both the spec's layers and the replay may
// record the same one.
func (s *Setting) addOverridden(old *tree.Node) {
	for ; old != nil; old = old.Overrode {
		repeats := func(other Sourced) bool {
			return other.Origin == old.Origin.String() && tree.Equal(other.Value, old)
		}
		differs := !tree.Equal(old, s.Value) && (old.Kind == tree.Int || !IsBlank(old))
		if !repeats(s.Sourced) && !slices.ContainsFunc(s.Overrides, repeats) && (old.Origin.InFile() || differs) {
			s.Overrides = append(s.Overrides, sourced(old))
		}
	}
}

// addLayers adds the spec layers that leave no trace in the generated files, because they repeat the value below
// them or restore a default.
func (s *Setting) addLayers(layered *tree.Node) {
	replayed := s.Value
	switch {
	case layered.Is(tree.Null) && !replayed.Origin.InFile():
		s.Origin += ", restored by the null at " + layered.Origin.String()
		s.Overrides, s.RestoredBy = s.Overrides[:0], layered.Origin
		s.addOverridden(layered.Overrode)
	case tree.Equal(layered, replayed) && layered.Origin != replayed.Origin:
		*s = NewSetting(s.Field, layered)
		s.addOverridden(replayed)
	}
}

// IsBlank reports whether a value is an empty default.
func IsBlank(value *tree.Node) bool {
	zero := value.IsScalar() && slices.Contains([]string{"", "0", "0s"}, value.Text)
	return value.From().Written() == nil && (value.OrNil() == nil || zero)
}
