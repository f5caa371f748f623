package glossary

import (
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

func TestEveryKeyIsDescribed(t *testing.T) {
	var walk func(owner *shape.Type)
	walk = func(owner *shape.Type) {
		for _, key := range Keys(owner, nil) {
			if text := key.Description(); !strings.HasSuffix(text, ".") || strings.Contains(text, "\n") {
				t.Errorf("%s.%s needs a line in schema/descriptions, or a comment; it has %q",
					owner.Name, key.Name, text)
			}
			// The spec's own keys have comments. Of upstream's types, the top level must be described.
			if key.Doc != "" && !strings.HasPrefix(key.Type.Name, "#V1beta4") {
				walk(key.Type)
			}
		}
		for _, option := range owner.Options {
			walk(option)
		}
		if owner.Elem != nil {
			walk(owner.Elem)
		}
	}
	walk(shape.Lookup("#Spec"))
}

func TestEveryFieldOfAHandWrittenFileIsDescribed(t *testing.T) {
	var walk func(owner *shape.Type)
	walk = func(owner *shape.Type) {
		for _, key := range Keys(owner, nil) {
			if !strings.HasSuffix(key.DescriptionInFiles(), ".") {
				t.Errorf("%s.%s needs a line in schema/descriptions", owner.Name, key.Name)
			}
			walk(key.Type)
		}
		if owner.Elem != nil {
			walk(owner.Elem)
		}
	}
	for _, name := range strings.Fields(`KindCluster KubeletConfiguration KubeProxyConfiguration
		V1beta3InitConfiguration V1beta3ClusterConfiguration V1beta3JoinConfiguration V1beta4InitConfiguration
		V1beta4ClusterConfiguration V1beta4JoinConfiguration V1beta4UpgradeConfiguration V1beta4ResetConfiguration`) {
		walk(shape.Lookup("#" + name))
	}
}

func TestEveryEntryHasItsField(t *testing.T) {
	for table, types := range map[string]*tree.Node{
		"descriptions": descriptions().Without("values", "inFiles", "hints", "words"),
		"values":       descriptions().Get("values"),
		"inFiles":      descriptions().Get("inFiles").Without("anywhere"),
	} {
		for name, entries := range types.All() {
			for _, field := range entries.Keys() {
				if shape.Lookup("#"+name).Field(field) == nil {
					t.Errorf("%s: there is no %s.%s", table, name, field)
				}
			}
		}
	}
}

func TestDefaults(t *testing.T) {
	want := map[string]string{
		"maxPods": "110", "cgroupDriver": `"systemd"`, "eventBurst": "10", "clusterDNS": "", "logging": "",
	}
	for _, key := range Keys(shape.Lookup("#KubeletConfiguration"), []string{"kubelet"}) {
		got := ""
		if value := key.Default(26); value != nil {
			got = string(value.AppendJSON(nil))
		}
		if text, listed := want[key.Name]; listed && got != text {
			t.Errorf("%s defaults to %s, want %s", key.Name, got, text)
		}
	}
}
