package conformance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/check/view"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

// trial is one start of a kubelet.
type trial struct {
	Config json.RawMessage `json:"config"`
	Flags  []string        `json:"flags,omitempty"`
	// Refusal is upstream's reason for not starting, or "" if it started.
	Refusal string `json:"refusal,omitempty"`
}

func (tr trial) String() string { return fmt.Sprintf("%s %s", tr.Config, strings.Join(tr.Flags, " ")) }

// file returns the kubelet's config file.
func (tr trial) file() []byte {
	head := tree.MustJSON(`{"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}`, nil)
	return tree.Merge(head,
		tree.MustJSON(string(tr.Config), nil)).AppendJSON(nil)
}

// refusals returns nodecfg's reasons why the kubelet would not start. These are its errors, except those whose rule
// declares some other outcome than a failed start.
func (tr trial) refusals(t *testing.T, release string, os kube.OS) (reasons diag.List) {
	t.Helper()
	version, _ := kube.ParseVersion(release)
	file, found := manifest.Read("config.json", tr.file(), false)
	cluster, faults := check.Replay(file.Input(version, os))

	// No file holds both a kubelet's own configuration and its flags, so they are put together here.
	flags := tree.NewMap(nil)
	for i, flag := range tr.Flags {
		name, value, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		at := &tree.Origin{File: "flags", Path: name, Value: tree.Span{Line: int32(i + 1), Column: 1}}
		flags = flags.With(name, tree.NewStrings(at, value))
	}
	machine := cluster.Nodes[0].Machine
	machine.ServiceFlags = flags
	cluster = replay.Run(replay.Setup{
		Tool:     replay.Standalone,
		Version:  version,
		OS:       os,
		Kubelet:  cluster.Kubelet,
		Machines: []replay.Machine{machine},
	})

	found.Add(faults...)
	found.Add(view.Check(t.Context(), cluster)...)
	for _, finding := range found {
		if finding.Rule == "rule-failed" {
			t.Errorf("%s: %s: %s", tr, finding.Message, finding.Help)
		}
		if finding.Severity == diag.Error && rules.Lookup(finding.Rule).Outcome == "" {
			reasons.Add(finding)
		}
	}
	return reasons
}
