//go:build conformance

package conformance

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/compiler"
)

var kubeadmTopics = []string{
	"documents", "versions", "kubeadm_cluster", "kubeadm_join", "kubeadm_commands", "nodes", "network_nodes", "network",
}

// onlyWarnedOf lists the warnings whose files `kubeadm config validate` refuses in the sandbox, each with the reason
// why it is not an error.
var onlyWarnedOf = map[string]string{
	"document-foreign":           "init and join pass over the document",
	"advertise-address-unusable": "it works on a machine with a global address on its loopback interface",
}

// kubeadmFixtures returns the rule fixtures that are kubeadm files for Linux. Upgrade documents are left out:
// `config validate` reads them only from 1.36.
func kubeadmFixtures(t *testing.T) map[string]string {
	files := map[string]string{}
	for _, topic := range kubeadmTopics {
		archive := readFile(t, repoPath(t, "schema/rules/testdata", topic+".txtar"))
		for _, file := range txtar.Parse([]byte(archive)).Files {
			text := string(file.Data)
			if strings.Contains(text, "apiVersion: kubeadm.") &&
				!strings.Contains(text, "--os windows") && !strings.Contains(text, "UpgradeConfiguration") {
				files[file.Name] = text
			}
		}
	}
	return files
}

// TestKubeadmAgreesWithTheRules gives every fixture to the oldest and the newest kubeadm, whatever version it was
// written for. A file that kubeadm refuses must get an error, and an error that says kubeadm would refuse the file must
// be right.
func TestKubeadmAgreesWithTheRules(t *testing.T) {
	t.Parallel()
	for _, version := range []string{kubeVersions[0], serverVersion} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			files := kubeadmFixtures(t)
			for name, text := range files {
				if version < "1.31" { // which reads no v1beta4
					files[name] = strings.ReplaceAll(text, "kubeadm.k8s.io/v1beta4", "kubeadm.k8s.io/v1beta3")
				}
			}
			compareWithKubeadm(t, version, files)
		})
	}
}

func compareWithKubeadm(t *testing.T, version string, files map[string]string) {
	const validate = `cd "$1"; ` +
		`for f in */*.yaml; do kubeadm config validate --config "$f" >"$f.log" 2>&1 || echo "$f"; done`
	dir := writeFiles(t, files)
	refused := strings.Fields(stdout(t, sandboxed(t, version, "sh", "-c", validate, "sh", dir)))
	t.Logf("kubeadm refuses %d of %d files", len(refused), len(files))
	for name := range files {
		result, err := compiler.Check(filepath.Join(dir, name), compiler.Options{Kubernetes: version, OS: "linux"})
		if err != nil {
			t.Fatal(err)
		}
		excused, claim := false, ""
		for _, d := range result.Diagnostics {
			excused = excused || d.Severity == "error" || onlyWarnedOf[d.Rule] != ""
			if d.Severity == "error" && strings.Contains(d.Message, "kubeadm would refuse the file") {
				claim = fmt.Sprint(d)
			}
		}
		switch {
		case slices.Contains(refused, name) && !excused:
			t.Errorf("%s gets no error, but kubeadm says:\n%s", name, readFile(t, dir, name+".log"))
		case !slices.Contains(refused, name) && claim != "":
			t.Errorf("kubeadm accepts the file of %s", claim)
		}
	}
}

// phaseLine matches a phase, or one indented below it, in the list that a command's help sets between fences.
var phaseLine = regexp.MustCompile(`(?m)^(?:  (/[a-z-]+)|([a-z-]+)) `)

func TestEachPhaseOfKubeadmMayBeSkipped(t *testing.T) {
	t.Parallel()
	for _, version := range kubeVersions {
		for command, kind := range map[string]string{"init": "InitConfiguration", "join": "JoinConfiguration"} {
			help := strings.Split(stdout(t, sandboxed(t, version, "kubeadm", command, "--help")), "```")
			var phases []string
			parent := ""
			for _, match := range phaseLine.FindAllStringSubmatch(help[len(help)-2], -1) {
				parent = cmp.Or(match[2], parent)
				phases = append(phases, parent+match[1])
			}
			config := fmt.Sprintf("apiVersion: kubeadm.k8s.io/v1beta3\nkind: %s\nskipPhases: [%s, no-such-phase]\n",
				kind, strings.Join(phases, ", "))
			dir := writeFiles(t, map[string]string{"kubeadm.yaml": config})
			result, err := compiler.Check(dir, compiler.Options{Kubernetes: version})
			if err != nil {
				t.Fatal(err)
			}
			unknown := slices.DeleteFunc(result.Diagnostics, func(d compiler.Diagnostic) bool {
				return d.Rule != "phase-unknown"
			})
			if len(phases) < 10 || len(unknown) != 1 {
				t.Errorf("kubeadm %s %s has the phases %v, but the findings are %v", version, command, phases, unknown)
			}
		}
	}
}
