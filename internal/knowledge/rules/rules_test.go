package rules

import (
	"strings"
	"testing"

	"cuelang.org/go/cue/ast"
	cueparser "cuelang.org/go/cue/parser"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func ruleFrom(t *testing.T, body string) *Rule {
	t.Helper()
	text := []byte(`"test": {scope: "kubelet", severity: "error", ` + body + "}")
	file, err := cueparser.ParseFile("test.cue", text)
	if err != nil {
		t.Fatal(err)
	}
	return readRule(file.Decls[0].(*ast.Field), "test", &ruleFile{text: text})
}

func TestFaultsFindWhatWouldSwitchARuleOff(t *testing.T) {
	for body, want := range map[string]string{
		`needs: {a: "kubelet.maxPod"}, hits: []`:                                     "no path kubelet.maxPod",
		`needs: {a: "kubelet.maxPods | durations"}, hits: []`:                        "no reader durations",
		`wants: {a: "kubelet.maxPods"}, hits: [if got.b != _|_ {}]`:                  "no got.b",
		`needs: {a: "kubelet.memorySwap"}, hits: [if got.a.swapBehaviour != _|_ {}]`: "no got.a.swapBehaviour",
		`needs: {a: "kubelet.memorySwap"}, hits: [if got.a.swapBehavior != _|_ {}]`:  "",
	} {
		got := strings.Join(ruleFrom(t, body).Faults(), "; ")
		if !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: got %q, want %q", body, got, want)
		}
	}
}

func TestBrokenRuleIsNoCleanVerdict(t *testing.T) {
	rule := ruleFrom(t, `needs: {a: "kubelet.maxPods"}, hits: [if got.missing > 1 {}]`)
	_, err := rule.hits(tree.MustJSON(`{"a": 1}`, nil), []byte("a"))
	if err == nil || failure(rule, Subject{}, err).Rule != "rule-failed" {
		t.Errorf("got %v", err)
	}
}

func TestUnknownInputStopsARule(t *testing.T) {
	rule := ruleFrom(t, `needs: {a: "kubelet.maxPods"}, wants: {b: "kubelet.systemReserved.cpu"}, hits: []`)
	view, unknown := tree.MustJSON(`{"kubelet": {"maxPods": 1}}`, nil), &tree.Node{Kind: tree.Unknown}
	for name, test := range map[string]struct {
		view *tree.Node
		runs bool
	}{
		"an absent want":           {view, true},
		"an absent need":           {view.WithPath([]string{"kubelet", "maxPods"}, nil), false},
		"an unknown need":          {view.WithPath([]string{"kubelet", "maxPods"}, unknown), false},
		"a want in an unknown map": {view.WithPath([]string{"kubelet", "systemReserved"}, unknown), false},
	} {
		if got := rule.gather(test.view, tree.NewMap(nil)); got != test.runs {
			t.Errorf("%s: runs is %t", name, got)
		}
	}
}
