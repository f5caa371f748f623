package view

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// binary is what every Kubernetes program is given: flags and feature gates.
type binary struct {
	name string
	// flags holds those that somebody added, as a map of lists.
	flags *tree.Node
	// gates is the configuration file's featureGates.
	gates *tree.Node
	// partial means that a configuration file which nodecfg was not given may set more gates.
	partial bool
	// fromSpec means that the flags stand in a spec.
	fromSpec bool
	// pod adds the facts about a static pod.
	pod func(line *commandLine) []tree.Field
}

func checkComponents(c *replay.Cluster, shared *tree.Node) (found diag.List) {
	planes := controlPlanesOf(c)
	for _, component := range c.Components {
		s := subject(c, "component", shared)
		s.OS = kube.Linux
		program := binary{name: component.Name, flags: component.Extra, pod: staticPod{c, component, planes}.facts}
		found.Add(checkBinary(s, program)...)
	}
	return found
}

func kubeletBinary(group *Group) binary {
	return binary{
		name:    "kubelet",
		flags:   group.Flags,
		gates:   group.File.Get("featureGates"),
		partial: group.File == nil || group.Unsure,
	}
}

// checkBinary runs the component rules on a subject that has the shared fields.
func checkBinary(s rules.Subject, b binary) diag.List {
	b.partial = b.partial || b.flags.Get(load.Hole) != nil || b.gates.Get(load.Hole) != nil || load.IsHole(b.gates)
	b.fromSpec = s.View.Get("fromSpec").True()
	line := readCommandLine(b, s.Version.Table(), s.OS)
	gates := readGates(b, line)
	s.Scope = "component"
	s.View = s.View.With("component", text(b.name)).
		With("flags", line.accepted).With("flagFacts", line.facts()).
		With("featureGates", gates.chosen()).With("gateFacts", gates.facts())
	if b.pod != nil {
		s.View = tree.Overlay(s.View, tree.NewMap(nil, b.pod(line)...))
	}
	return rules.Check(s)
}

// release returns a minor for a rule to name, or nil for 0.
func release(minor int) *tree.Node {
	if minor == 0 {
		return nil
	}
	return tree.NewInt(minor, nil)
}

// lifetime returns the facts about a name that upstream has in some minors: `added` and `removed`.
func lifetime(span kube.Span, at *tree.Origin) *tree.Node {
	facts := tree.NewMap(at, tree.F("added", release(span.Since)))
	if span.Until != 0 {
		facts = facts.With("removed", release(span.Until+1))
	}
	return facts
}

// namesOf returns the names of a table's entries that pass.
func namesOf[T any](table map[string]T, pass func(T) bool) (names []string) {
	for name, entry := range table {
		if pass(entry) {
			names = append(names, name)
		}
	}
	return names
}

// withNearest adds the facts `near` and `isSlip` about a word that is none of the names. If the name that it
// misspells is set too, only the user knows which value is meant.
func withNearest(facts *tree.Node, word string, names []string, set *tree.Node) *tree.Node {
	meant := diag.Meant(word, names)
	return facts.With("near", nearestName(word, names)).
		With("isSlip", tree.NewBool(meant != "" && set.Get(meant) == nil, nil))
}

// nearestName returns the name that word most likely misspells, or nil.
func nearestName(word string, names []string) *tree.Node {
	if nearest := diag.Nearest(word, names); nearest != "" {
		return text(nearest)
	}
	return nil
}
