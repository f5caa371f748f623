package main

import (
	"fmt"
	"maps"
	"slices"

	"github.com/nodecfg/nodecfg/schema/gen/internal/interp"
)

// gate is a feature gate in one minor.
type gate struct {
	Stage   string   `json:"stage"`
	Default bool     `json:"default,omitempty"`
	Locked  bool     `json:"locked,omitempty"`
	Needs   []string `json:"needs,omitempty"`
	// UnknownTo lists the components that do not register the gate.
	UnknownTo []string `json:"unknownTo,omitempty"`
	// FlippedIn lists the components whose default is the opposite.
	FlippedIn []string `json:"flippedIn,omitempty"`
}

// gateSet models a binary's global featuregate.MutableVersionedFeatureGate.
type gateSet struct {
	machine *interp.Machine
	minor   int
	known   map[string]gate
}

func newGateSet(machine *interp.Machine, minor int) *gateSet {
	return &gateSet{machine, minor, map[string]gate{"AllAlpha": {Stage: "Alpha"}, "AllBeta": {Stage: "Beta"}}}
}

func (g *gateSet) models() map[string]interp.Value {
	return map[string]interp.Value{
		"k8s.io/apiserver/pkg/util/feature.DefaultMutableFeatureGate": g,
		"k8s.io/apiserver/pkg/util/feature.DefaultFeatureGate":        g,
		"k8s.io/apimachinery/pkg/util/version.MustParse": interp.Func(func(args []interp.Value) interp.Value {
			return args[0]
		}),
		"k8s.io/apimachinery/pkg/util/version.MajorMinor": interp.Func(func(args []interp.Value) interp.Value {
			return sprintf(append([]interp.Value{"%d.%d"}, args...))
		}),
	}
}

func (g *gateSet) Member(name string) interp.Value {
	switch name {
	case "Add", "AddVersioned":
		return interp.Func(g.add)
	case "AddDependencies":
		return interp.Func(g.addDependencies)
	case "Enabled":
		return interp.Func(func(args []interp.Value) interp.Value { return g.known[interp.Text(args[0])].Default })
	case "OverrideDefault", "OverrideDefaultAtVersion":
		return interp.Func(g.overrideDefault)
	case "DeepCopy":
		return returns(g)
	case "SetFromMap":
		return returns(interp.Nil{})
	case "AddFlag":
		return interp.Func(func(args []interp.Value) interp.Value {
			value := methods{"Type": returns("mapStringBool")}
			return interp.Call(g.machine.Member(args[0], "Var"), value, "feature-gates")
		})
	}
	return nil
}

// add registers the newest spec of each gate that is in force with no --emulated-version.
func (g *gateSet) add(args []interp.Value) interp.Value {
	for name, value := range interp.Entries(args[0]) {
		specs := interp.Items(value)
		if specs == nil {
			specs = []interp.Value{value}
		}
		for _, spec := range specs {
			// The default minimum compatibility version is the minor before this one.
			if g.version(spec, "Version") <= g.minor && g.version(spec, "MinCompatibilityVersion") < g.minor {
				g.known[name] = readGate(g.machine, name, spec)
			}
		}
	}
	return interp.Nil{}
}

// version gives the minor in a spec's field, or 0.
func (g *gateSet) version(spec interp.Value, field string) (minor int) {
	_, _ = fmt.Sscanf(interp.Text(g.machine.Member(spec, field)), "1.%d", &minor)
	return minor
}

func (g *gateSet) addDependencies(args []interp.Value) interp.Value {
	for name, needs := range interp.Entries(args[0]) {
		if state, ok := g.known[name]; ok {
			state.Needs = slices.Compact(sortedTexts(interp.Items(needs)))
			g.known[name] = state
		}
	}
	return interp.Nil{}
}

func (g *gateSet) overrideDefault(args []interp.Value) interp.Value {
	if state, ok := g.known[interp.Text(args[0])]; ok {
		state.Default = args[1] == true
		g.known[interp.Text(args[0])] = state
	}
	return interp.Nil{}
}

var stages = map[string]string{"ALPHA": "Alpha", "BETA": "Beta", "": "GA", "DEPRECATED": "Deprecated"}

func readGate(machine *interp.Machine, name string, spec interp.Value) gate {
	stage, hasStage := interp.Plain(machine.Member(spec, "PreRelease")).(string)
	on, hasDefault := machine.Member(spec, "Default").(bool)
	if !hasStage || !hasDefault || stages[stage] == "" {
		panic(upstreamError("cannot read the feature gate " + name))
	}
	return gate{Stage: stages[stage], Default: on, Locked: machine.Member(spec, "LockToDefault") == true}
}

// mergeGates joins the gates that each component registers. Where they differ, the first component's state counts.
func mergeGates(programs map[string]*program) map[string]gate {
	all := map[string]gate{}
	for _, component := range slices.Backward(components) {
		maps.Copy(all, programs[component].gates.known)
	}
	for name, state := range all {
		for _, component := range components {
			if own, ok := programs[component].gates.known[name]; !ok {
				state.UnknownTo = append(state.UnknownTo, component)
			} else if own.Default != state.Default {
				state.FlippedIn = append(state.FlippedIn, component)
			}
		}
		all[name] = state
	}
	return all
}

func kubeadmGates(p *program) map[string]gate {
	all := map[string]gate{}
	for name, spec := range interp.Entries(p.Global(need(p.tree, commands+"kubeadm/app/features.InitFeatureGates"))) {
		all[name] = readGate(p.Machine, name, spec)
	}
	return all
}

func sortedTexts(values []interp.Value) []string {
	var texts []string
	for _, value := range values {
		texts = append(texts, interp.Text(value))
	}
	slices.Sort(texts)
	return texts
}
