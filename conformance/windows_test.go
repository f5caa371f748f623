package conformance

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
)

// windowsReleases lie on either side of 1.31, which made the cgroup settings a warning on Windows.
var windowsReleases = []string{"1.30.14", "1.37.2"}

func windowsVerdictsFile(release string) string {
	return filepath.Join("testdata", "windows-verdicts-"+release+".jsonl")
}

// TestWindowsVerdicts replays what upstream's Windows validation said; docs/reference/evidence.md has the command that
// refreshes it. The kubelet checks more after that validation, so only a rule that rests on it can be a false error.
func TestWindowsVerdicts(t *testing.T) {
	t.Parallel()
	for _, release := range windowsReleases {
		data, err := os.ReadFile(windowsVerdictsFile(release))
		if err != nil {
			t.Fatal(err)
		}
		total, refused := 0, 0
		for line := range bytes.Lines(data) {
			var tr trial
			if err := json.Unmarshal(line, &tr); err != nil {
				t.Fatal(err)
			}
			total++
			reasons := tr.refusals(t, release, kube.Windows)
			if tr.Refusal != "" {
				refused++
				if len(reasons) == 0 {
					t.Errorf("%s: missed: %s\n\tupstream: %s", release, tr, tr.Refusal)
				}
				continue
			}
			for _, reason := range reasons {
				if link := rules.Lookup(reason.Rule).Upstream; link == "" || strings.Contains(link, "/config/validation/") {
					t.Errorf("%s: false error: %s\n\t%s: %s", release, tr, reason.Rule, reason.Message)
				}
			}
		}
		t.Logf("%s refused %d of %d", release, refused, total)
		if refused == 0 || refused == total {
			t.Errorf("%s: the recording has only one kind of verdict", release)
		}
	}
}
