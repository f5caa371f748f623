package released

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/cli"
)

var (
	recordBinary = flag.String("record-binary", "", "record the commands, rules, JSON and output of this nodecfg")
	recordSource = flag.String("record-source", "", "record the exported Go names of this checkout")
)

// testdata is absolute because some tests change the working directory.
var testdata, _ = filepath.Abs("testdata")

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// nodecfg runs today's command line, or the binary that is being recorded. It returns the standard output and the
// exit status, and fails the test if the command could not run.
func nodecfg(t *testing.T, line string) (output string, status int) {
	t.Helper()
	var stdout, stderr bytes.Buffer
	if *recordBinary == "" {
		status = cli.Run(strings.Fields(line), strings.NewReader(""), &stdout, &stderr)
	} else {
		command := exec.Command(*recordBinary, strings.Fields(line)...)
		command.Stdout, command.Stderr = &stdout, &stderr
		if err := command.Run(); !errors.As(err, new(*exec.ExitError)) {
			must(t, err)
		}
		status = command.ProcessState.ExitCode()
	}
	if status != 0 && status != 1 {
		t.Fatalf("nodecfg %s: exit status %d: %s", line, status, &stderr)
	}
	return stdout.String(), status
}

// wantSuperset fails for each line of a file in testdata that today lacks. With record set, it writes the file.
func wantSuperset(t *testing.T, name string, today []string, record bool) {
	t.Helper()
	path := filepath.Join(testdata, name)
	if record {
		lines := slices.Compact(slices.Sorted(slices.Values(today)))
		must(t, os.WriteFile(path, []byte(strings.Join(lines, "\n")+"\n"), 0o644))
	}
	recorded := strings.TrimSpace(read(t, path))
	if recorded == "" {
		t.Fatalf("%s is empty", name)
	}
	for line := range strings.Lines(recorded) {
		if line = strings.TrimSpace(line); !slices.Contains(today, line) {
			t.Errorf("the last release had this, and it is gone or has changed: %s", line)
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

// enterCluster moves to a copy of testdata/cluster, which holds a spec and the output that the release built from it.
func enterCluster(t *testing.T) {
	t.Helper()
	dir := t.TempDir()
	must(t, os.CopyFS(dir, os.DirFS(filepath.Join(testdata, "cluster"))))
	t.Chdir(dir)
}

// editSpec replaces a text in nodecfg.yaml.
func editSpec(t *testing.T, from, to string) {
	t.Helper()
	spec := read(t, "nodecfg.yaml")
	if !strings.Contains(spec, from) {
		t.Fatalf("the spec has no %q", from)
	}
	must(t, os.WriteFile("nodecfg.yaml", []byte(strings.Replace(spec, from, to, 1)), 0o644))
}
