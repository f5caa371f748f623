package assist

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/dev/soak"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// TestOffersAreWhatTheCompilerTakes writes all that is offered at a place into one spec, an offer a line, and demands
// that the compiler knows each. The rules that would say otherwise are those that a made-up word breaks.
func TestOffersAreWhatTheCompilerTakes(t *testing.T) {
	const pool = "pools:\n  win:\n    os: windows\n    "
	places := []struct{ above, line string }{
		{"kubelet:", "%s: null"},
		{"featureGates:", "%s: true"},
		{"kubelet:\n  featureGates:", "%s: true"},
		{"kubeProxy:\n  featureGates:", "%s: true"},
		{"kubeadm:\n  cluster:\n    featureGates:", "%s: true"},
		{"kubeletExtraArgs:", "%s: x"},
		{pool + "kubeletExtraArgs:", "%s: x"},
		{"controlPlane:\n  apiServer:\n    extraArgs:", "%s: x"},
		{"controlPlane:\n  scheduler:\n    extraArgs:", "%s: x"},
		{"kubelet:\n  evictionHard:", "%s: 1%%"},
		{pool + "kubelet:\n      evictionHard:", "%s: 1%%"},
		{"kubelet:\n  systemReserved:", "%s: 1"},
		{"kubelet:\n  tlsCipherSuites:", "- %s"},
		{"charts:\n  a:\n    valuesFromCluster:\n      a:", "- %s"},
	}
	for _, release := range []string{"1.29.4", "1.34.3", "1.26.15", "1.37.2"}[:soak.Rounds(2, 4)] {
		for _, place := range places {
			above := "apiVersion: nodecfg/v1\nname: a\nkubernetes: " + release + "\n" + place.above + "\n        "
			lead, _, _ := strings.Cut(place.line, "%s")
			path := filepath.Join(t.TempDir(), "a.yaml")
			offered := labels(ask(path, above+lead+"‸"))
			text := above + fmt.Sprintf(place.line, "made-up")
			for _, name := range offered {
				text += "\n        " + fmt.Sprintf(place.line, name)
			}
			first := strings.Count(above, "\n") + 1
			found := findings(t, path, text)
			var refusals []string
			for _, d := range found {
				if d.Line == first {
					refusals = append(refusals, d.Rule)
				}
			}
			if len(offered) == 0 || len(refusals) == 0 {
				t.Errorf("%s, %s: %d offers, and the made-up word breaks %q",
					release, place.above, len(offered), refusals)
			}
			refusals = append(refusals, "field-too-new", "raw-form", "gate-removed", "gate-too-new",
				"gate-unknown-to-component", "flag-removed", "flag-too-new", "flag-of-other-os")
			if !strings.HasSuffix(place.line, "x") { // Windows takes some flags, but not with this value
				refusals = append(refusals, "linux-only-setting")
			}
			for _, d := range found {
				if d.Line > first && d.Severity == diag.Error && slices.Contains(refusals, d.Rule) {
					t.Errorf("%s, %s: %s", release, place.above, d.Message)
				}
			}
		}
	}
}

// TestLimitsAreTheRules demands that a word is withheld exactly where the compiler refuses it.
func TestLimitsAreTheRules(t *testing.T) {
	for _, c := range []struct{ text, rule string }{
		{"featureGates: {NodeSwap: true}\nkubelet: {memorySwap: {swapBehavior: ‸}}", "swap-behavior-unknown"},
		{"kubelet: {enforceNodeAllocatable: [‸]}", "enforcement-invalid"},
		{"kubelet: {memoryManagerPolicy: ‸}", "memory-manager-policy-unknown"},
		{"featureGates: {AllAlpha: true, AllBeta: true}\nkubeProxy: {mode: ‸}", "proxy-mode-unavailable"},
	} {
		for _, release := range []string{"1.28.15", "1.29.4", "1.30.3", "1.31.4", "1.32.3"} {
			path := filepath.Join(t.TempDir(), "a.yaml")
			text := "apiVersion: nodecfg/v1\nname: a\ntargets: [kubeadm]\nkubernetes: " + release + "\n" + c.text
			s := locate(ask(path, text))
			key, _ := s.at(s.path)
			for _, value := range append(s.values(key), term{name: "bogus", absent: "It is made up."}) {
				refused := slices.ContainsFunc(findings(t, path, strings.Replace(text, "‸", value.name, 1)),
					func(d diag.Diagnostic) bool { return d.Rule == c.rule })
				if refused != (value.absent != "") {
					t.Errorf("%s, %s: %s is refused: %v; %s", release, c.text, value.name, refused, value.absent)
				}
			}
		}
	}
}

func findings(t *testing.T, path, text string) diag.List {
	results, err := compiler.InspectIfKnown(askAt(path, text, 0).Request)
	if err != nil {
		t.Fatal(err)
	}
	return build.Findings(results)
}

// TestEveryHintIsReached finds a hint whose path is misspelt, or whose key has been renamed.
func TestEveryHintIsReached(t *testing.T) {
	reached := map[string]bool{}
	s := locate(ask(filepath.Join(t.TempDir(), "a.yaml"), head+"‸"))
	var walk func(t term)
	walk = func(t term) {
		reached[strings.Join(t.route, ".")] = true
		if structure := option(t.typ, shape.Struct); structure != nil {
			for _, key := range s.fields(t, structure) {
				walk(key)
			}
		}
		if container := option(t.typ, shape.List, shape.Map); container != nil {
			walk(term{typ: container.Elem, route: extend(t.route, "*")})
		}
	}
	walk(s.root)
	walk(term{typ: shape.Lookup("#KindCluster"), route: routes["Cluster"]})
	for _, path := range cuefile.Data("descriptions/hints.cue", nil).Get("hints", "keys").Keys() {
		if !reached[path] {
			t.Errorf("no key has the path %s", path)
		}
	}
}
