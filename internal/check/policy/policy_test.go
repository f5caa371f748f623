package policy_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

const spec = `apiVersion: nodecfg/v1
name: demo
kubernetes: 1.34.3
targets: [kubeadm]
policies: [site.cue]
pools:
  big:
    kubelet: {maxPods: 200}
  small: {}
`

// findings gives each finding of the policy as one line.
func findings(t *testing.T, policy string) []string {
	t.Helper()
	files := map[string][]byte{"nodecfg.yaml": []byte(spec), "site.cue": []byte(policy)}
	request := build.Request{Path: "nodecfg.yaml", Files: source.Overlay{FS: source.Disk{}, Files: files}}
	result, err := compiler.Compile(request)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, d := range result.Findings {
		if strings.HasPrefix(d.Rule, "policy-") {
			lines = append(lines, fmt.Sprintf("%s %s:%d %v %s; %s; replacement=%s related=%d",
				d.Rule, d.File, d.Line, d.Subjects, d.Message, d.Help, d.Replacement, len(d.Related)))
		}
	}
	return lines
}

func TestPolicies(t *testing.T) {
	for name, c := range map[string]struct {
		policy string
		// want holds parts of the one finding. It is nil if there must be none.
		want []string
	}{
		"holds":                    {`node: kubelet: maxPods: <=200`, nil},
		"a condition matches none": {`if node.os == "windows" {node: kubelet: maxPods: <=1}`, nil},
		"a written value": {
			"// Addresses are scarce.\nnode: kubelet: maxPods: <=150",
			[]string{"policy-violation nodecfg.yaml:8 [demo/pools/big]", "at most 150", "are scarce.", "related=1"},
		},
		"one value would do": {`node: kubelet: maxPods: 110`, []string{"nodecfg.yaml:8", "replacement=110 "}},
		"a default is reported at its pool": {
			`if node.pool == "small" {node: kubelet: maxPods: 50}`,
			[]string{"nodecfg.yaml:9 [demo/pools/small]", "set it for these nodes", "replacement= "},
		},
		"a missing label": {
			`if node.pool == "big" {node: labels: team: string}`,
			[]string{"nodecfg.yaml:7", "`labels.team` is not set"},
		},
		"says nothing": {`other: 1`, []string{"policy-invalid nodecfg.yaml:5", "checks nothing"}},
		"a misspelt field": {
			`node: kubelet: maxPod?: <=1`,
			[]string{"policy-invalid site.cue:1", "did you mean `maxPods`?", "replacement= "},
		},
		"a misspelt condition": {
			`if node.pol == "big" {node: kubelet: maxPods: <=1}`,
			[]string{"policy-invalid site.cue:1", "sees no `node.pol`"},
		},
		"a number for text": {`node: pool: <3`, []string{"policy-invalid site.cue:1", "is text to a policy"}},
		"a closed struct": {
			"#Kubelet: {maxPods: int}\nnode: kubelet: #Kubelet",
			[]string{"policy-invalid nodecfg.yaml:5", "closes `node.kubelet`"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := findings(t, c.policy)
			if want := min(len(c.want), 1); len(got) != want {
				t.Fatalf("got %q, want %d findings", got, want)
			}
			for _, part := range c.want {
				if !strings.Contains(got[0], part) {
					t.Errorf("%q lacks %q", got[0], part)
				}
			}
		})
	}
}
