//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// kubeVersions are the releases of kubeadm, the kubelet, kubectl and the servers that install-tools provides.
var kubeVersions = []string{"1.29.4", "1.30.3", "1.31.4", "1.32.3", "1.33.4", serverVersion}

// serverVersion is the newest of them, for a test that needs the servers of only one release.
const serverVersion = "1.34.3"

// programDir holds what the suite builds from this repository.
var programDir string

func TestMain(m *testing.M) {
	var err error
	if programDir, err = os.MkdirTemp("", "nodecfg-conformance"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	defer os.RemoveAll(programDir)
	m.Run()
}

// tool returns the path of an installed program, and fails the test if it is missing. The group is one of
// kubeVersions, "other" (etcd, etcdctl, helm, kind, pwsh), "shell" (shellcheck), "etcdutl",
// "neovim" (nvim) or "npm" (yaml-language-server).
func tool(t testing.TB, group, name string) string {
	t.Helper()
	root := os.Getenv("NODECFG_TOOLS")
	if root == "" {
		root = filepath.Join(os.Getenv("HOME"), ".cache", "nodecfg-tools")
	}
	path := filepath.Join(root, group, "bin", name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v: run conformance/install-tools", err)
	}
	return path
}

// repoPath returns the absolute path of a file in this repository.
func repoPath(t testing.TB, path ...string) string {
	t.Helper()
	absolute, err := filepath.Abs(filepath.Join("..", filepath.Join(path...)))
	if err != nil {
		t.Fatal(err)
	}
	return absolute
}

var programBuilds sync.Map

// program builds a main package of this repository, such as cmd/nodecfg, once per run and returns the binary.
func program(t testing.TB, pkg string) string {
	t.Helper()
	binary := filepath.Join(programDir, filepath.Base(pkg))
	build, _ := programBuilds.LoadOrStore(pkg, sync.OnceValues(
		exec.Command("go", "build", "-ldflags=-w", "-buildvcs=false", "-o", binary, "../"+pkg).CombinedOutput))
	if output, err := build.(func() ([]byte, error))(); err != nil {
		t.Fatalf("building %s: %v\n%s", pkg, err, output)
	}
	return binary
}

// sandboxEnv is a sandbox's whole environment. Its PATH has the mocks, the scripts of lab/, fakecri,
// kubeadm and the kubelet of one of kubeVersions, and then every other tool.
func sandboxEnv(t testing.TB, version string) []string {
	t.Helper()
	path := []string{repoPath(t, "conformance/lab/mock"), repoPath(t, "conformance/lab")}
	for _, binary := range []string{
		program(t, "conformance/lab/fakecri"), tool(t, version, "kubeadm"), tool(t, serverVersion, "kubectl"),
		tool(t, "other", "etcd"),
	} {
		path = append(path, filepath.Dir(binary))
	}
	return []string{"PATH=" + strings.Join(path, ":") + ":/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/run", "LANG=C.UTF-8"}
}

// sandboxed returns a command that runs on a throwaway machine (see lab/sandbox), which sees the test's
// temporary folders. kubeadm and the kubelet must never run anywhere else.
func sandboxed(t testing.TB, version string, command ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(repoPath(t, "conformance/lab/sandbox"), command...)
	cmd.Env = sandboxEnv(t, version)
	return cmd
}

// stdout runs a command and returns its standard output. It fails the test if the command fails.
func stdout(t testing.TB, cmd *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, output, &stderr)
	}
	return string(output)
}

// kubeletVerdict starts the real kubelet on a config file. It returns the kubelet's reason for refusing it,
// or "" if it started. See lab/kubelet-verdict for what is not judged.
func kubeletVerdict(t testing.TB, version, config string, flags ...string) (refusal string) {
	t.Helper()
	output, err := sandboxed(t, version, slices.Concat([]string{"kubelet-verdict", config}, flags)...).CombinedOutput()
	reason, rejected := strings.CutPrefix(string(output), "REJECT ")
	switch {
	case rejected:
		return reason
	case err != nil:
		t.Fatalf("kubelet %s: %v\n%s", version, err, output)
	}
	return ""
}

// nodecfg returns a command that runs the binary built from this repository.
func nodecfg(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	return exec.Command(program(t, "cmd/nodecfg"), args...)
}

// buildSpec runs `nodecfg build` on a spec or its folder, and returns a temporary folder with a folder per cluster.
func buildSpec(t testing.TB, spec string) string {
	t.Helper()
	out := filepath.Join(t.TempDir(), "generated")
	stdout(t, nodecfg(t, "build", spec, "-o", out))
	return out
}

// writeFiles writes files, by relative path, to a temporary folder and returns it.
func writeFiles(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		writeFile(t, filepath.Join(dir, name), text)
	}
	return dir
}

// writeFile writes a file and the folders above it.
func writeFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
}

// readFile returns the text of the file at the joined path.
func readFile(t testing.TB, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
