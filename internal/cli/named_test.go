package cli

import (
	"encoding/base64"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

const hostileHead = "apiVersion: nodecfg/v1\nname: prod\nkubernetes: 1.34.3\ntargets: [kubeadm, helm, cloud-init]\n"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run runs a command in this process, and returns all that it prints.
func run(command string) (output string, status int) {
	var printed strings.Builder
	status = Run(strings.Fields(command), nil, &printed, &printed)
	return printed.String(), status
}

// enterRepository makes a repository in a folder of its own, so that there is room for files outside it.
func enterRepository(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for _, who := range []string{"AUTHOR", "COMMITTER"} {
		t.Setenv("GIT_"+who+"_NAME", "CI")
		t.Setenv("GIT_"+who+"_EMAIL", "ci@example.com")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	must(t, exec.Command("git", "init", "-q", "-b", "main", "repo").Run())
	t.Chdir("repo")
}

const certificate = `-----BEGIN CERTIFICATE-----
MIIBdDCCARugAwIBAgIUCOLsEAz+UUVFrJsSCumCjRXFK3EwCgYIKoZIzj0EAwIw
DzENMAsGA1UEAwwEdGVzdDAgFw0yNjEyMjUxNjExMDhaGA8yMTI2MTIwMTE2MTEw
OFowDzENMAsGA1UEAwwEdGVzdDBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABGmf
5Wl51wFiZzP7SNDy4S4XESVx4qeO59xQhSBVImQRCTnpuBjw+70EnqHRqBtXZWND
kmSFHUvsNxWDPR0dp/6jUzBRMB0GA1UdDgQWBBTQpAYY1B6bcaB9loIH/QNmAZC+
qjAfBgNVHSMEGDAWgBTQpAYY1B6bcaB9loIH/QNmAZC+qjAPBgNVHRMBAf8EBTAD
AQH/MAoGCCqGSM49BAMCA0cAMEQCIHg/xxPaqeS4ARhE/merFbDQo+0DUWeuSYbg
awTIlKToAiB1m0q6VV0nlTiwVqwMExbgxM0r1E6EKbxVB3VpPhYvVg==
-----END CERTIFICATE-----
`

// copiedFiles has each key that takes a file into the output, with a file that suits it and holds the word "marker".
var copiedFiles = []struct{ entry, name, text string }{
	{"controlPlane: {files: [%s]}", "a.conf", "marker\n"},
	{"controlPlane: {patches: [%s]}", "etcd.yaml", "metadata: {labels: {marker: marker}}\n"},
	{
		"controlPlane: {audit: {policy: %s}}", "audit.conf",
		"apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: None, users: [marker]}]\n",
	},
	{
		"controlPlane: {oidc: {issuerURL: 'https://id.example.com', clientID: k, caFile: %s}}", "ca.crt",
		"# marker\n" + certificate,
	},
	{"host: {distribution: debian-13, files: {/etc/a.conf: %s}}", "a.conf", "marker\n"},
	{
		"staticPods: [%s]", "pod.conf",
		"apiVersion: v1\nkind: Pod\nmetadata: {name: marker}\nspec: {containers: [{name: marker, image: marker}]}\n",
	},
	{
		"containerd: {registries: {docker.io: {mirrors: [{url: 'https://m.example.com', ca: %s}]}}}", "ca.crt",
		"# marker\n" + certificate,
	},
	{"charts: {agent: {valuesFiles: [%s]}}", "values.yaml", "level: marker\n"},
}

func TestEveryCopiedFileIsTreatedAlike(t *testing.T) {
	enterRepository(t)
	must(t, os.WriteFile("nodecfg.yaml", []byte(hostileHead), 0o600))
	must(t, exec.Command("git", "add", ".").Run())
	must(t, exec.Command("git", "commit", "-qm", "Add the spec").Run())
	const key = "key: |\n  -----BEGIN PRIVATE KEY-----\n  marker\n"
	for _, file := range copiedFiles {
		for _, c := range []struct{ folder, text, command, want string }{
			{"", key, "check", "error[secret-in-spec]"},
			{".git/", file.text, "check", "error[file-in-git-folder]"},
			{"../", key, "check --format json", "secret-in-spec"},
			{"../", "marker: marker\n", "check", "warning[file-outside-repository]"},
			{"../", file.text, "build --check", "not shown"},
			{"../", file.text, "diff", "prod"},
			{"../", file.text, "diff --format json", "prod"},
		} {
			entry := fmt.Sprintf(file.entry, c.folder+file.name)
			must(t, os.WriteFile(c.folder+file.name, []byte(c.text), 0o600))
			must(t, os.WriteFile("nodecfg.yaml", []byte(hostileHead+entry), 0o600))
			output, _ := run(c.command + " nodecfg.yaml")
			encoded := base64.StdEncoding.EncodeToString([]byte(c.text))[:8]
			if !strings.Contains(output, c.want) ||
				c.folder != "" && (strings.Contains(output, "marker") || strings.Contains(output, encoded)) {
				t.Errorf("%s on %s: want %q, and none of the file's text, in\n%s", c.command, entry, c.want, output)
			}
		}
	}
}
