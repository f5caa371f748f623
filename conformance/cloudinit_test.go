//go:build conformance

package conformance

import (
	"path/filepath"
	"strings"
	"testing"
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
	broken := strings.Replace(readFile(t, out, "metal/pools/general/user-data.yaml"), "encoding: b64", "encoding: b65", 1)
	if output, err := validate(writeFiles(t, map[string]string{"broken": broken}) + "/broken"); err == nil {
		t.Errorf("cloud-init accepts an unknown encoding: %s", output)
	}
}
