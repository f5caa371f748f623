//go:build conformance

package conformance

import (
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

// TestUserDataIsValid gives user data to the real `cloud-init schema`.
func TestUserDataIsValid(t *testing.T) {
	t.Parallel()
	validate := func(file string) (string, error) {
		cmd := sandboxed(t, serverVersion, tool(t, "cloud-init", "cloud-init"), "schema", "--config-file", file)
		output, err := cmd.CombinedOutput()
		return string(output), err
	}
	out := buildSpec(t, repoPath(t, "examples/bare-metal"))
	for _, folder := range []string{"nodes/cp1", "pools/general", "pools/gpu"} {
		if output, err := validate(filepath.Join(out, "metal", folder, "user-data.yaml")); err != nil {
			t.Errorf("%s: %v\n%s", folder, err, output)
		}
	}
	broken := strings.Replace(readFile(t, out, "metal/nodes/cp1/user-data.yaml"), "encoding: b64", "encoding: b65", 1)
	if output, err := validate(writeFiles(t, map[string]string{"broken": broken}) + "/broken"); err == nil {
		t.Errorf("cloud-init accepts an unknown encoding: %s", output)
	}
}

// TestUserDataUnpacks grows a worker's files until its user data has been written in both encodings, and has each one
// validated and unpacked.
func TestUserDataUnpacks(t *testing.T) {
	t.Parallel()
	seen := map[string]bool{}
	for size := 0; len(seen) < 2; size += 400 {
		if size > 16<<10 {
			t.Fatalf("the user data was only ever written to %v", seen)
		}
		noise := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
		folder := filepath.Join(buildSpec(t, writeFiles(t, map[string]string{
			"noise": string(noise),
			"nodecfg.yaml": "apiVersion: nodecfg/v1\nname: a\nkubernetes: " + serverVersion +
				"\ntargets: [kubeadm, cloud-init]\n" +
				"pools: {w: {host: {distribution: debian-13, files: {/noise: noise}}}}",
		})), "a/pools/w")
		var config struct {
			Files    []struct{ Path, Encoding, Content string } `json:"write_files"`
			Commands []string                                   `json:"runcmd"`
		}
		if err := yaml.Unmarshal([]byte(readFile(t, folder, "user-data.yaml")), &config); err != nil {
			t.Fatal(err)
		}
		file := config.Files[0]
		if seen[file.Path] {
			continue
		}
		seen[file.Path] = true
		script := []string{`cloud-init schema --config-file "$0/user-data.yaml"`, "cat >" + file.Path}
		if file.Encoding == "b64" {
			script[1] = "base64 -d >" + file.Path
		}
		script = append(script, config.Commands[:len(config.Commands)-1]...) // the last one needs systemd
		script = append(script, `diff -r -x user-data.yaml "$0" /etc/kubernetes/nodecfg`,
			"test -x /etc/kubernetes/nodecfg/apply.sh")
		cmd := sandboxed(t, serverVersion, "bash", "-ec", `PATH=$1:$PATH; `+strings.Join(script, "\n"),
			folder, filepath.Dir(tool(t, "cloud-init", "python3")))
		cmd.Stdin = strings.NewReader(file.Content)
		stdout(t, cmd)
	}
}
