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

// TestWindowsVerdicts compares nodecfg with the recorded verdicts of upstream's Windows validation, which
// TestRecordWindowsVerdicts refreshes. The kubelet makes more checks after that validation, so an error on a file that
// it accepted counts as false only if the rule is based on that validation.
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
				link := rules.Lookup(reason.Rule).Upstream
				if link == "" || strings.Contains(link, "/config/validation/") {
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
