//go:build conformance

package conformance

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
)

var (
	kubeletConfigs  = flag.Int("kubelet-configs", 150, "how many generated configurations to start the real kubelet on")
	kubeletSeed     = flag.Uint64("kubelet-seed", 1, "the seed of the generated configurations")
	kubeletVersions = flag.String("kubelet-versions", "1.29.4,1.32.3,1.34.3",
		"the kubelets that share the configurations")
	kubeletCache = flag.String("kubelet-cache", "", "a folder that keeps the real kubelet's verdicts between runs")
)

// startsPerSandbox is how many kubelet starts share one sandbox. More would save setup time, but a run that is
// interrupted loses the verdicts of its current sandbox.
const startsPerSandbox = 50

func TestKubeletAgreement(t *testing.T) {
	t.Parallel()
	releases := strings.Split(*kubeletVersions, ",")
	for i, release := range releases {
		t.Run(release, func(t *testing.T) {
			t.Parallel()
			version, _ := kube.ParseVersion(release)
			g := newGenerator(t, version.Minor)
			var trials []*trial
			for number := i; number < *kubeletConfigs; number += len(releases) {
				tr := g.trial(*kubeletSeed, number, true)
				trials = append(trials, &tr)
			}
			for batch := range slices.Chunk(trials, startsPerSandbox) {
				askKubelet(t, release, batch)
			}
			compareVerdicts(t, release, trials)
		})
	}
}

func compareVerdicts(t *testing.T, release string, trials []*trial) {
	refused, disagreements := 0, 0
	for _, tr := range trials {
		reasons := tr.refusals(t, release, kube.Linux)
		switch {
		case tr.Refusal != "" && len(reasons) == 0:
			disagreements++
			t.Errorf("missed: %s\n\tkubelet: %s", tr, tr.Refusal)
		case tr.Refusal == "" && len(reasons) > 0:
			disagreements++
			t.Errorf("false error: %s\n\t%s: %s", tr, reasons[0].Rule, reasons[0].Message)
		}
		if tr.Refusal != "" {
			refused++
		}
	}
	t.Logf("kubelet %s refused %d of %d; %d disagreements", release, refused, len(trials), disagreements)
	if refused*4 < len(trials) || refused*4 > len(trials)*3 {
		t.Errorf("the sample is lopsided, so agreement on it says little")
	}
}

// askKubelet fills in each trial's Refusal.
func askKubelet(t *testing.T, release string, trials []*trial) {
	t.Helper()
	dir := t.TempDir()
	cached := func(tr *trial) string {
		return filepath.Join(*kubeletCache, release, fmt.Sprintf("%x", sha256.Sum256([]byte(tr.String()))))
	}
	// The first start makes the serving certificate that some configurations name.
	configs, asked := []string{filepath.Join(dir, "first.json")}, []*trial{{Config: []byte("{}")}}
	for i, tr := range trials {
		if verdict, err := os.ReadFile(cached(tr)); err == nil && *kubeletCache != "" {
			tr.Refusal = string(verdict)
		} else {
			configs, asked = append(configs, filepath.Join(dir, fmt.Sprintf("%d.json", i))), append(asked, tr)
		}
	}
	if len(asked) == 1 {
		return
	}
	for i, tr := range asked {
		writeFile(t, configs[i], string(tr.file()))
		writeFile(t, configs[i]+".flags", strings.Join(tr.Flags, "\n"))
	}
	stdout(t, sandboxed(t, release, append([]string{"kubelet-logs"}, configs...)...))
	for i, tr := range asked {
		tr.Refusal = refusalIn(t, tr, readFile(t, configs[i]+".log"))
		if i == 0 && tr.Refusal != "" {
			t.Fatalf("kubelet %s does not start on this machine at all: %s", release, tr.Refusal)
		}
		if *kubeletCache != "" {
			writeFile(t, cached(tr), tr.Refusal)
		}
	}
}

var (
	// The read-only /proc/sys stops the kubelet just after its CPU and memory managers have started.
	kubeletStarted = regexp.MustCompile(`Failed to start ContainerManager.*/proc/sys/.*read-only file system`)
	// The kubelet only logs an unknown field, but that counts as a refusal, since it would run without the setting.
	// With runOnce, it exits when it is done.
	kubeletRefused = regexp.MustCompile(`(?m)(lenient decoding|command failed|Failed to listen and serve|` +
		`Failed to start ContainerManager|Started kubelet as runonce|^Error:|^panic:).*`)
)

func refusalIn(t *testing.T, tr *trial, log string) string {
	t.Helper()
	reason := kubeletRefused.FindString(log)
	if reason == "" {
		t.Fatalf("%s: the kubelet neither started nor said why not:\n%s", tr, log[max(0, len(log)-2000):])
	}
	if kubeletStarted.MatchString(reason) {
		return ""
	}
	return reason[:min(len(reason), 400)]
}
