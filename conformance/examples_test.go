//go:build conformance

package conformance

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// TestExamplesOnEveryVersion builds each example for each version. kubeadm must accept every file,
// and the kubelet must start on what kubeadm writes for every Linux machine.
func TestExamplesOnEveryVersion(t *testing.T) {
	t.Parallel()
	specs, _ := filepath.Glob(repoPath(t, "examples/*/nodecfg.yaml"))
	if len(specs) == 0 {
		t.Fatal("no examples")
	}
	for _, version := range kubeVersions {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			judged := map[string]bool{}
			for _, spec := range specs {
				out := buildSpec(t, retarget(t, spec, version))
				joins, _ := filepath.Glob(filepath.Join(out, "*/*/*/join.yaml"))
				if len(joins) == 0 {
					t.Errorf("%s has no machines", spec)
				}
				for _, join := range joins {
					judgeFolder(t, version, filepath.Dir(join), judged)
				}
			}
		})
	}
}

// retarget copies an example with every cluster on one version of kubeadm. It drops the settings that
// nodecfg refuses on that version, such as a field that came later, as a user would.
func retarget(t *testing.T, spec, version string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS(filepath.Dir(spec))); err != nil {
		t.Fatal(err)
	}
	document := decodeYAML(t, readFile(t, spec))
	delete(document, "charts")
	environments, _ := document["environments"].(map[string]any)
	for _, cluster := range slices.AppendSeq([]any{document}, maps.Values(environments)) {
		cluster.(map[string]any)["kubernetes"] = version
		cluster.(map[string]any)["targets"] = []string{"kubeadm", "powershell"}
		delete(cluster.(map[string]any), "charts")
	}
	spec = filepath.Join(dir, "nodecfg.yaml")
	writeFile(t, spec, encodeYAML(t, document))
	output, _ := nodecfg(t, "check", spec, "--format", "json").Output() // findings are exit status 1
	var report struct {
		Diagnostics []struct{ Rule, Severity, Path, Message string }
	}
	if err := json.Unmarshal(output, &report); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	for _, finding := range report.Diagnostics {
		if finding.Severity == "error" && mentionsVersion.MatchString(finding.Message) {
			t.Logf("dropping %s: %s", finding.Path, finding.Message)
			drop(document, strings.Split(finding.Path, "."))
		}
	}
	writeFile(t, spec, encodeYAML(t, document))
	return spec
}

var mentionsVersion = regexp.MustCompile(`\b1\.[23]\d\b`)

func drop(document map[string]any, path []string) {
	if child, ok := document[path[0]].(map[string]any); ok && len(path) > 1 {
		drop(child, path[1:])
	} else {
		delete(document, strings.Join(path, "."))
	}
}

// asIfLinux replaces the two Windows paths that kubeadm on Linux would refuse: it misreads a named pipe, and wants the
// discovery file to exist.
var asIfLinux = strings.NewReplacer(
	"npipe:////./pipe/",
	"unix:///run/",
	"/k/discovery.conf",
	"/etc/kubernetes/discovery.conf",
)

// The empty PATH keeps kubeadm from starting the kubelet.
const judgeScript = `
cp -r "$1" /etc/kubernetes/nodecfg; touch /etc/kubernetes/discovery.conf
for file in "$2/join.yaml" "$1/init.yaml" "$1/upgrade.yaml"; do
  [ ! -e "$file" ] || kubeadm config validate --config "$file"
done
[ -e "$2/start.yaml" ] || exit 0
kubeadm=$(command -v kubeadm)
PATH=/nonexistent "$kubeadm" init phase kubelet-start --config "$2/start.yaml"
cp /var/lib/kubelet/{config.yaml,kubeadm-flags.env} "$2"`

var nodeIdentity = regexp.MustCompile(`--(hostname-override|node-ip)=\S+`)

func judgeFolder(t *testing.T, version, folder string, judged map[string]bool) {
	t.Helper()
	join := readFile(t, folder, "join.yaml")
	work := writeFiles(t, map[string]string{"join.yaml": asIfLinux.Replace(join)})
	linux := asIfLinux.Replace(join) == join
	if linux {
		writeFile(t, filepath.Join(work, "start.yaml"), initLike(t, folder, decodeYAML(t, join)))
	}
	stdout(t, sandboxed(t, version, "bash", "-ec", judgeScript, "-", folder, work))
	if !linux {
		return
	}
	_, flags, _ := strings.Cut(readFile(t, work, "kubeadm-flags.env"), "=")
	flags = strings.Trim(flags, "\"\n")
	if kubelet := readFile(t, work, "config.yaml") + nodeIdentity.ReplaceAllString(flags, ""); !judged[kubelet] {
		judged[kubelet] = true
		refusal := kubeletVerdict(t, version, filepath.Join(work, "config.yaml"), strings.Fields(flags)...)
		if refusal != "" {
			t.Errorf("%s: the kubelet does not start: %s", folder, refusal)
		}
	}
}

// initLike returns the cluster's init file with a joining machine's own part, from which kubeadm writes
// that machine's kubelet files without a cluster to download from.
func initLike(t *testing.T, folder string, join map[string]any) string {
	t.Helper()
	inits, _ := filepath.Glob(filepath.Join(folder, "../../*/*/init.yaml"))
	if len(inits) == 0 {
		t.Fatalf("the cluster of %s has no init.yaml", folder)
	}
	documents := strings.Split(readFile(t, inits[0]), "\n---\n")
	for i, text := range documents {
		if document := decodeYAML(t, text); document["kind"] == "InitConfiguration" {
			document["nodeRegistration"], document["patches"] = join["nodeRegistration"], join["patches"]
			documents[i] = encodeYAML(t, document)
		}
	}
	return strings.Join(documents, "\n---\n")
}

func decodeYAML(t *testing.T, text string) (document map[string]any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return document
}

func encodeYAML(t *testing.T, document map[string]any) string {
	t.Helper()
	text, err := yaml.Marshal(document)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
