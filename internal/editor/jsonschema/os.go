package jsonschema

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// condition is when a Linux-only setting is refused on Windows: in these minors, while this gate, if any, is off.
type condition struct {
	gate string
	span kube.Span
}

// osLimits returns the constraints on a whole spec that keep each OS's settings from the other's nodes.
func (g generator) osLimits() []*schema {
	var order []condition
	groups := map[condition][]cluster.LinuxOnly{}
	for _, setting := range cluster.LinuxOnlySettings() {
		when := condition{setting.UnlessGate, setting.Span}
		if groups[when] == nil {
			order = append(order, when)
		}
		groups[when] = append(groups[when], setting)
	}
	var limits []*schema
	for _, when := range order {
		layer := g.define("WindowsLimits", view{}, refuse(groups[when]))
		limits = append(limits, g.under(when, g.define("WindowsLayers", view{}, onWindows(layer))))
	}
	linux := unset("This sets up Linux nodes: remove it here, or move it under os.linux.")
	layers := onWindows(new(schema).constrain("host", linux).constrain("staticPods", linux))
	limits = append(limits, g.under(condition{}, g.define("WindowsLayers", view{}, layers)))
	all := []*schema{{If: ignores("linux-only-setting"), Else: &schema{AllOf: limits}}, windowsOnly()}
	// A base may give a pool its OS, switch a gate on, or ignore the rule.
	return []*schema{{If: hasBase, Else: &schema{AllOf: all}}}
}

// under applies a limit to a spec and its environments, but only where the schema can tell that the condition holds.
func (g generator) under(when condition, limit *schema) *schema {
	if when == (condition{}) {
		return &schema{AllOf: []*schema{limit, at(limit, "environments", "*")}}
	}
	var minors []int
	for minor := kube.OldestMinor; minor <= kube.NewestMinor; minor++ {
		if when.span.Has(minor) && !upstream.Gates()[when.gate].At(minor).Default {
			minors = append(minors, minor)
		}
	}
	holds := runs(minors...)
	if when.gate != "" {
		holds = g.define("Without"+when.gate, view{}, &schema{AllOf: append(g.gateUntouched(when.gate), holds)})
	}
	inEnvironments := at(&schema{If: holds, Then: limit}, "environments", "*")
	return &schema{If: holds, Then: &schema{AllOf: []*schema{limit, inEnvironments}}}
}

var isWindowsPool = &schema{
	Required:          []string{"os"},
	PatternProperties: at(&schema{Enum: texts(string(kube.Windows))}, "os").PatternProperties,
}

// withNodes applies a layer's schema to a pool and to its nodes.
func withNodes(layer *schema) *schema {
	return &schema{AllOf: []*schema{layer, at(layer, "nodes", "*")}}
}

// onWindows applies a layer's schema wherever a spec or an environment says that the layer is for Windows.
func onWindows(layer *schema) *schema {
	return new(schema).
		constrain("os", at(layer, "windows")).
		constrain("pools", at(&schema{If: isWindowsPool, Then: withNodes(layer)}, "*"))
}

// windowsOnly keeps the `windows` key from Linux nodes. An environment's pool may inherit its OS, so it is left alone.
func windowsOnly() *schema {
	layer := at(unset("This sets up Windows nodes: add os: windows to the pool, or remove it."), "windows")
	return new(schema).
		constrain("controlPlane", at(layer, "nodes", "*")).
		constrain("pools", at(&schema{If: isWindowsPool, Else: withNodes(layer)}, "*"))
}

// refuse returns the schema of a layer that has none of these settings, except with the values that Windows takes.
func refuse(settings []cluster.LinuxOnly) *schema {
	kubelet := &schema{}
	for _, setting := range settings {
		kubelet.AllOf = append(kubelet.AllOf, at(allowed(setting), setting.Path...))
	}
	return at(kubelet, "kubelet")
}

func allowed(setting cluster.LinuxOnly) *schema {
	name := strings.Join(setting.Path, ".")
	message := name + " is Linux only with this value: remove it for Windows nodes, or move it under os.linux."
	if setting.UnlessGate != "" {
		message = name + " is Linux only with this value, unless the feature gate " + setting.UnlessGate + " is on."
	}
	kind := shape.Lookup("#KubeletConfiguration").At(setting.Path...).Kind
	if kind == shape.Map || kind == shape.Struct {
		s, byKey := at(unset(message), "*"), map[string][]*tree.Node{}
		for _, entries := range setting.Allow {
			for key, value := range entries.All() {
				byKey[key] = append(byKey[key], value)
				s.constrain(key, oneOf(byKey[key], message))
			}
		}
		return s
	}
	if setting.AllowPattern == nil {
		return oneOf(setting.Allow, message)
	}
	return &schema{AnyOf: []*schema{
		oneOf(setting.Allow, message),
		{
			Type: []string{"string"}, Pattern: setting.AllowPattern.String(),
			ErrorMessage: message, PatternErrorMessage: message,
		},
	}}
}

// oneOf takes null and these values, in quotes or not.
func oneOf(values []*tree.Node, message string) *schema {
	s := &schema{Enum: append(slices.Clone(values), tree.NewNull(nil)), ErrorMessage: message}
	for _, value := range values {
		if value.IsScalar() && !value.Is(tree.String) {
			s.Enum = append(s.Enum, texts(value.Text)...)
		}
	}
	return s
}

// gateUntouched matches a spec or an environment in which no layer of a Windows node may switch a gate on.
func (g generator) gateUntouched(gate string) []*schema {
	off := at(&schema{PatternProperties: map[string]*schema{
		"^(" + gate + "|AllAlpha|AllBeta)$": oneOf([]*tree.Node{tree.NewBool(false, nil)}, ""),
	}}, "featureGates")
	noFlag := &schema{PatternProperties: map[string]*schema{"feature[-_]gates": unset("")}}
	untouched := new(schema).constrain("kubelet", off).constrain("kubeletExtraArgs", noFlag)
	layer := g.define("LayerWithout"+gate, view{}, untouched)
	// In an environment any pool may be a Windows pool, by inheritance.
	return []*schema{off, layer, at(layer, "os", "windows"), at(withNodes(layer), "pools", "*")}
}

// ignores matches a spec that has an `ignore` entry for a rule.
func ignores(rule string) *schema {
	entry := at(&schema{Enum: texts(rule)}, "rule")
	entry.Type, entry.Required = []string{"object"}, []string{"rule"}
	s := at(&schema{Type: []string{"array"}, Contains: entry}, "ignore")
	s.Required = []string{"ignore"}
	return s
}
