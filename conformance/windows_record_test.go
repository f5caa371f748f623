//go:build conformance

package conformance

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var recordWindows = flag.Bool("record-windows", false,
	"build upstream's Windows validation and refresh its recorded verdicts")

const windowsTrials = 400

// beyondValidator lists the fields that upstream's validation, as built here, cannot judge as a Windows kubelet does:
// it is built for Linux paths, has no version, and does not run the flag parsing that resets log options.
var beyondValidator = []string{"podLogsDir", "showHiddenMetricsForVersion", "logging"}

// windowsTheme varies what Windows treats differently.
var windowsTheme = tree.MustJSON(`{"bases": [{}], "settings":
	["cgroupsPerQOS", "enforceNodeAllocatable", "singleProcessOOMKill",
	 "userNamespaces.idsPerPod", "defaultPodSysctls"]}`, nil)

func TestRecordWindowsVerdicts(t *testing.T) {
	if !*recordWindows {
		t.Skip("compiles part of Kubernetes; -record-windows runs it")
	}
	for _, release := range windowsReleases {
		validator, source := buildWindowsValidator(t, release)
		trials := windowsConfigs(t, release, source)
		var input, recorded bytes.Buffer
		for _, tr := range trials {
			input.Write(append(tr.file(), '\n'))
		}
		cmd := exec.Command(validator)
		cmd.Stdin = &input
		verdicts := json.NewDecoder(strings.NewReader(stdout(t, cmd)))
		for _, tr := range trials {
			if err := verdicts.Decode(&tr.Refusal); err != nil {
				t.Fatal(err)
			}
			tr.Refusal = tr.Refusal[:min(len(tr.Refusal), 120)]
			if err := json.NewEncoder(&recorded).Encode(tr); err != nil {
				t.Fatal(err)
			}
		}
		writeFile(t, windowsVerdictsFile(release), recorded.String())
	}
}

// windowsConfigs generates configurations from the fields that the validation's source reads.
// Most start from the overrides that Windows needs, or all would be refused for the same reason.
func windowsConfigs(t *testing.T, release, source string) (trials []trial) {
	version, _ := kube.ParseVersion(release)
	g := newGenerator(t, version.Minor)
	g.themes = append(g.themes, slices.Repeat([]*tree.Node{windowsTheme}, len(g.themes)/2)...)
	overrides := tree.MustJSON(`{"cgroupsPerQOS": false, "enforceNodeAllocatable": []}`, nil)
	for number := range windowsTrials {
		random := rand.New(rand.NewPCG(1, uint64(number)))
		config := g.config(random).Rewrite(func(field string, value *tree.Node) *tree.Node {
			isRead := strings.Contains(strings.ToLower(source), "kc."+strings.ToLower(field))
			if !isRead || slices.Contains(beyondValidator, field) {
				return nil
			}
			return value
		})
		if random.IntN(10) > 0 {
			config = tree.Merge(overrides, config)
		}
		trials = append(trials, trial{Config: []byte(config.String())})
	}
	return trials
}

var (
	stagingModule   = regexp.MustCompile(`(?m)^\s*(k8s\.io/\S+) => \./staging/`)
	buildConstraint = regexp.MustCompile(`(?m)^//(go:build| \+build) .*$`)
)

// buildWindowsValidator builds upstream's validation package for this machine, with its Windows file in place of
// the others. It returns the program and that package's source.
func buildWindowsValidator(t *testing.T, release string) (program, source string) {
	t.Helper()
	dir := writeFiles(t, map[string]string{"main.go": readFile(t, "testdata", "windows-validator", "main.go")})
	run := func(args ...string) string {
		cmd := exec.Command("go", args...)
		cmd.Dir = dir
		return stdout(t, cmd)
	}
	var module struct{ Dir string }
	download := run("mod", "download", "-json", "k8s.io/kubernetes@v"+release)
	if err := json.Unmarshal([]byte(download), &module); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"validation", "validation_reserved_memory", "validation_windows"} {
		text := readFile(t, module.Dir, "pkg/kubelet/apis/config/validation", name+".go")
		writeFile(t, filepath.Join(dir, "validation", name+"_copy.go"), buildConstraint.ReplaceAllString(text, ""))
		source += text
	}
	goMod := fmt.Sprintf("module validator\ngo 1.26.0\nrequire k8s.io/kubernetes v%s\n", release)
	for _, staging := range stagingModule.FindAllStringSubmatch(readFile(t, module.Dir, "go.mod"), -1) {
		goMod += fmt.Sprintf("replace %s => %[1]s v0%s\n", staging[1], strings.TrimPrefix(release, "1"))
	}
	writeFile(t, filepath.Join(dir, "go.mod"), goMod)
	run("build", "-mod=mod", "-ldflags=-w", "-o", "validator", ".")
	return filepath.Join(dir, "validator"), source
}
