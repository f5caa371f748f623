package shape

import (
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func checkYAML(t *testing.T, against *Type, text string, options Options) (*tree.Node, diag.List) {
	t.Helper()
	documents, found := load.Documents("a.yaml", []byte(text), options.Dialect)
	if len(found) > 0 {
		t.Fatal(found)
	}
	return against.Check(documents[0], options)
}

func TestCheckConverts(t *testing.T) {
	for _, c := range []struct {
		dialect    load.Dialect
		text, want string
	}{
		{load.Spec, `maxPods: "60"`, `{"maxPods":60}`},
		{load.Spec, `failSwapOn: "false"`, `{"failSwapOn":false}`},
		{load.Spec, `clusterDomain: 1.30`, `{"clusterDomain":"1.30"}`},
		{load.Kind, `failSwapOn: yes`, `{"failSwapOn":true}`},
		{load.Kubernetes, `maxPods: null`, `{}`},
		{load.Kubernetes, `clusterDNS: [null]`, `{"clusterDNS":[""]}`},
	} {
		got, found := checkYAML(t, Lookup("#KubeletConfiguration"), c.text, Options{Dialect: c.dialect})
		if len(found) > 0 || got.String() != c.want {
			t.Errorf("%s: got %s, %v; want %s", c.text, got, found, c.want)
		}
	}
}

func TestCheckReports(t *testing.T) {
	const kubelet = "#KubeletConfiguration"
	for _, c := range []struct{ definition, text, rule, says, replacement string }{
		{kubelet, "maxPod: 1", "unknown-field", "did you mean `maxPods`?", "maxPods"},
		{kubelet, "anonymous: {}", "unknown-field", "it belongs under `authentication`", ""},
		{kubelet, "root-dir: a", "unknown-field", "only as a flag", ""},
		{kubelet, "maxPods: 010", "wrong-type", "`010` may be octal or decimal", ""},
		{kubelet, "maxPods: 3000000000", "invalid-value", "out of range", ""},
		{kubelet, "maxPods: ${PODS}", "unexpanded-variable", "nothing expands", ""},
		{kubelet, "failSwapOn: no", "wrong-type", "write `false`", "false"},
		{kubelet, "clusterDNS: a", "wrong-type", "takes a list", "[a]"},
		{kubelet, "syncFrequency: 30", "invalid-value", "or `24h`; for seconds, `30s`", "30s"},
		{kubelet, "syncFrequency: 1d", "invalid-value", "write a number with a unit", ""},
		{"#Taint", "key: a", "missing-field", "add `effect: NoSchedule`", ""},
		{"#Taint", "{key: a, efect: NoSchedule}", "unknown-field", "`efect`", "effect"},
		{"#Taint", "{key: a, effect: noschedule}", "invalid-value", "cannot be `noschedule`", "NoSchedule"},
		{"#Pool", "taints: [a=b: NoSchedule]", "wrong-type", "the space after its colon", ""},
	} {
		_, found := checkYAML(t, Lookup(c.definition), c.text, Options{Dialect: load.Spec})
		if len(found) != 1 {
			t.Errorf("%s: got %v, want one finding", c.text, found)
			continue
		}
		d := found[0]
		if d.Rule != c.rule || d.Replacement != c.replacement || !strings.Contains(d.Message+"; "+d.Help, c.says) {
			t.Errorf("%s: got %v; %s; replacement %q", c.text, d, d.Help, d.Replacement)
		}
	}
}

func TestCheckFollowsTheVersion(t *testing.T) {
	kubelet := &Type{Kind: Struct, Name: "#KubeletConfiguration", Fields: []*Field{
		{Name: "brief", Type: &Type{Kind: Any}, Span: kube.Span{Since: 31, Until: 32}},
	}}
	for _, c := range []struct {
		minor      int
		text, want string
		kept       bool
	}{
		{30, "brief: 1", "error field-too-new", false},
		{31, "brief: 1", "", true},
		{33, "brief: 1", "error unknown-field", false},
		{kube.NewestMinor, "future: 1", "error unknown-field", false},
		{kube.NewestMinor + 1, "future: 1", "warning unknown-field", true},
	} {
		checked, found := checkYAML(t, kubelet, c.text, Options{Version: kube.Version{Minor: c.minor}})
		got := ""
		for _, d := range found {
			got += string(d.Severity) + " " + d.Rule
		}
		if got != c.want || (checked.Len() == 1) != c.kept {
			t.Errorf("%s in 1.%d: got %q and %s", c.text, c.minor, got, checked)
		}
	}
}

func TestOf(t *testing.T) {
	type Meta struct {
		Name string `json:"name,omitempty"`
	}
	type object struct {
		Meta  `json:",inline"`
		Ports []int32          `json:"ports"`
		Gates map[string]*bool `json:"gates"`
	}
	for path, want := range map[string]Kind{"name": String, "ports": List, "ports.0": Int, "gates.a": Bool} {
		if got := Of[object]().At(strings.Split(path, ".")...); got == nil || got.Kind != want {
			t.Errorf("%s: got %v, want kind %d", path, got, want)
		}
	}
}

func TestParseQuantity(t *testing.T) {
	for text, valid := range map[string]bool{"512Mi": true, "1e3": true, "1GB": false, "1e-999999999": false} {
		if _, err := ParseQuantity(text); (err == nil) != valid {
			t.Errorf("%s: got %v", text, err)
		}
	}
}
