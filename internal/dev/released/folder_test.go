package released

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"testing"
)

// contents maps the path of each file below a folder to its text.
func contents(t *testing.T, dir string) map[string]string {
	t.Helper()
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = read(t, filepath.Join(dir, path))
		}
		return err
	}))
	return files
}

func build(t *testing.T, output string) map[string]string {
	t.Helper()
	if findings, status := nodecfg(t, "build --format json -o "+output); status != 0 {
		t.Fatalf("the build into %s fails: %s", output, findings)
	}
	return contents(t, output)
}

func TestOutputPaths(t *testing.T) {
	if *recordBinary != "" {
		t.Chdir(filepath.Join(testdata, "cluster"))
		must(t, os.RemoveAll("generated"))
		build(t, "generated")
	}
	enterCluster(t)
	released, today := contents(t, "generated"), build(t, "generated")
	for path := range released {
		if _, ok := today[path]; !ok {
			t.Errorf("the last release wrote %s, and today's build does not", path)
		}
	}
}

func TestOutputFolderIsRebuiltAndPruned(t *testing.T) {
	enterCluster(t)
	released := contents(t, "generated")
	const notes = "demo/notes.txt"
	must(t, os.WriteFile(filepath.Join("generated", notes), []byte("mine"), 0o644))
	editSpec(t, "maxPods: 60", "maxPods: 70")
	editSpec(t, "      w2: {address: 192.0.2.22}\n", "")
	// The audit policy is a copy of the user's file, so only the folder's own records say that nodecfg wrote it.
	editSpec(t, "  audit: {policy: audit.yaml}\n", "")

	got, want := build(t, "generated"), build(t, "fresh")
	want[notes] = "mine"
	for _, path := range []string{"demo/nodes/w2/join.yaml", "demo/nodes/cp1/files/audit.yaml"} {
		if released[path] == "" || got[path] != "" {
			t.Errorf("%s must be in the release's output, and be pruned", path)
		}
	}
	if !maps.Equal(got, want) {
		t.Errorf("the rebuilt folder is not a fresh build plus the user's file:\ngot  %q\nwant %q", got, want)
	}
}
