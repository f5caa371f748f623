package jsonschema

import (
	"fmt"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/editor/glossary"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// gates returns the schema of the featureGates map at a path.
func (g generator) gates(path []string, v view) *schema {
	name, table := "FeatureGates", upstream.Gates()
	if path[0] == "kubeadm" {
		name, table = "KubeadmFeatureGates", upstream.KubeadmGates()
	}
	v.overlay = false
	if g.definitions[name+v.suffix()] != nil {
		return &schema{Ref: "#/definitions/" + name + v.suffix()}
	}
	unknown := "No Kubernetes release that nodecfg knows has this feature gate."
	if v.minor != 0 {
		unknown = fmt.Sprintf("Kubernetes 1.%d has no such feature gate.", v.minor)
	}
	s := &schema{
		Type:                 []string{"object", "null"},
		Properties:           map[string]*schema{},
		AdditionalProperties: unset(unknown),
	}
	value := g.of(&shape.Type{Kind: shape.Bool}, path, v)
	for _, gate := range table {
		minor := v.table()
		if v.minor == 0 && gate.Span.Until != 0 {
			minor = gate.Span.Until
		}
		if minor >= kube.OldestMinor && gate.At(minor).Exists {
			s.Properties[gate.Name] = &schema{Ref: value.Ref, Description: glossary.DescribeGate(gate, minor)}
		}
	}
	return g.define(name, v, s)
}
