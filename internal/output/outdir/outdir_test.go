package outdir

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
)

func generated(path, body string) artifact.File {
	return artifact.Text(path, "# "+artifact.Notice+"\n"+body+"\n")
}

func sample(more ...artifact.File) Output {
	script := generated("prod/nodes/cp1/restore.sh", "true")
	script.Executable = true
	return Output{Files: append([]artifact.File{
		generated("prod/README.md", "read me"),
		generated("prod/nodes/cp1/join.yaml", "a: 1\nb: 2"),
		generated("prod/nodes/cp1/patches/kubelet.yaml", "maxPods: 60"),
		artifact.Text("prod/nodes/cp1/files/audit.yaml", "rules: []\n"),
		generated("prod/pools/web/join.yaml", "a: 1"),
		script,
	}, more...)}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func build(t testing.TB, dir string, out Output) Changes {
	t.Helper()
	changes, findings, err := Write(dir, out, nil)
	if err != nil || len(findings) > 0 {
		t.Fatalf("Write: %v, %v", findings, err)
	}
	return changes
}

func put(t testing.TB, dir, path, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o777))
	must(t, os.WriteFile(filepath.Join(dir, path), []byte(text), 0o666))
}

func list(t *testing.T, dir, line string) {
	t.Helper()
	put(t, dir, ManifestName, snapshot(t, dir)[ManifestName]+line+"\n")
}

func link(t *testing.T, target, name string) {
	t.Helper()
	must(t, os.RemoveAll(name))
	if err := os.Symlink(target, name); err != nil {
		t.Skip("no symbolic links here:", err)
	}
}

// snapshot maps every path to its content, and a folder or link to its type.
func snapshot(t testing.TB, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		found[path] = entry.Type().String()
		if entry.Type().IsRegular() {
			data, err := os.ReadFile(filepath.Join(dir, path))
			found[path] = string(data)
			return err
		}
		return nil
	}))
	return found
}

// fresh is the snapshot of a first build.
func fresh(t testing.TB, out Output) map[string]string {
	dir := t.TempDir()
	build(t, dir, out)
	return snapshot(t, dir)
}

func wantSnapshot(t testing.TB, dir string, want map[string]string) {
	t.Helper()
	got := snapshot(t, dir)
	for _, path := range slices.Concat(slices.Collect(maps.Keys(got)), slices.Collect(maps.Keys(want))) {
		if got[path] != want[path] || len(got) != len(want) && got[path] == "" {
			t.Fatalf("%s holds %q, want %q", path, got[path], want[path])
		}
	}
}

func TestFirstBuild(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a b", "generated")
	var done, total int
	changes, _, err := Write(dir, sample(), func(d, n int) { done, total = d, n })
	must(t, err)
	got := snapshot(t, dir)
	for _, file := range sample().Files {
		if got[file.Path] != string(file.Data) {
			t.Errorf("%s holds %q", file.Path, got[file.Path])
		}
	}
	if len(changes.Added) != 8 || got[ManifestName] != strings.Join(changes.Added, "\n")+"\n" {
		t.Errorf("added %v, manifest:\n%s", changes.Added, got[ManifestName])
	}
	if done == 0 || done != total {
		t.Errorf("progress ended at %d of %d", done, total)
	}
	info, err := os.Stat(filepath.Join(dir, "prod/nodes/cp1/restore.sh"))
	if err != nil || !canExecute(info) {
		t.Errorf("restore.sh is not executable: %v", err)
	}
}

func TestRebuildRewritesOnlyWhatChanged(t *testing.T) {
	dir := t.TempDir()
	build(t, dir, sample(generated("prod/helm/a.yaml", "1")))
	before := map[string]fs.FileInfo{}
	for path := range snapshot(t, dir) {
		before[path], _ = os.Stat(filepath.Join(dir, path))
	}
	untouched := func(except ...string) {
		for path, old := range before {
			now, err := os.Stat(filepath.Join(dir, path))
			if !slices.Contains(except, path) &&
				(err != nil || !os.SameFile(old, now) || !now.ModTime().Equal(old.ModTime())) {
				t.Errorf("%s was touched", path)
			}
		}
	}
	if changes := build(t, dir, sample(generated("prod/helm/a.yaml", "1"))); changes.Count() != 0 {
		t.Errorf("changes: %+v", changes)
	}
	untouched()
	build(t, dir, sample(generated("prod/helm/a.yaml", "2")))
	untouched(".", "prod/helm", "prod/helm/a.yaml")
}

func TestBuildConverges(t *testing.T) {
	outputs := []Output{
		sample(),
		sample(generated("prod/nodes/w1/patches/a.yaml", "1"), artifact.Text("prod/nodes/cp1/files/Extra", "x")),
		sample(generated("prod/nodes/w1/patches/a.yaml", "2"), artifact.Text("prod/nodes/cp1/files/extra", "x")),
		sample(artifact.Text("prod/nodes/cp1/files/extra/below", ""), generated("staging/README.md", "")),
		{},
	}
	for _, from := range outputs {
		for _, to := range outputs {
			dir := t.TempDir()
			build(t, dir, from)
			build(t, dir, to)
			wantSnapshot(t, dir, fresh(t, to))
		}
	}
}

func TestPruningKeepsForeignFiles(t *testing.T) {
	dir := t.TempDir()
	build(t, dir, sample(generated("prod/nodes/w1/join.yaml", ""), generated("prod/nodes/w1/patches/a.yaml", "")))
	put(t, dir, "prod/nodes/w1/notes.txt", "mine")
	changes := build(t, dir, sample())
	want := fresh(t, sample())
	want["prod/nodes/w1"], want["prod/nodes/w1/notes.txt"] = want["prod"], "mine"
	wantSnapshot(t, dir, want)
	if len(changes.Removed) != 2 {
		t.Errorf("removed %v", changes.Removed)
	}
}

func TestOnlyLeavesOtherClusters(t *testing.T) {
	dir := t.TempDir()
	build(t, dir, sample(generated("pro/old.yaml", "")))
	only := Output{Files: []artifact.File{generated("pro/new.yaml", "")}, Only: "pro"}
	build(t, dir, only)
	wantSnapshot(t, dir, fresh(t, sample(only.Files...)))
}

func TestBuildRepairs(t *testing.T) {
	for name, damage := range map[string]func(t *testing.T, dir string){
		"an overwritten file": func(t *testing.T, dir string) { put(t, dir, "prod/nodes/cp1/join.yaml", "junk") },
		"an emptied README":   func(t *testing.T, dir string) { put(t, dir, "prod/README.md", "") },
		"an edited copy": func(t *testing.T, dir string) {
			put(t, dir, "prod/nodes/cp1/files/audit.yaml", "junk")
		},
		"a lost manifest": func(t *testing.T, dir string) { must(t, os.Remove(filepath.Join(dir, ManifestName))) },
		"lost attributes": func(t *testing.T, dir string) {
			must(t, os.Remove(filepath.Join(dir, attributesName)))
		},
		"a killed build's dir": func(t *testing.T, dir string) { put(t, dir, stagingName+"/0/half", "ha") },
		"CRLF":                 toCRLF,
		"a merge conflict": func(t *testing.T, dir string) {
			put(t, dir, "prod/nodes/w1/join.yaml", "# "+artifact.Notice)
			list(t, dir, "<<<<<<< HEAD\nprod/nodes/w1/join.yaml\n"+
				"=======\nprod/nodes/w2/join.yaml\n>>>>>>> a:b (x/../y)")
		},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			build(t, dir, sample())
			damage(t, dir)
			build(t, dir, sample())
			wantSnapshot(t, dir, fresh(t, sample()))
		})
	}
}

func toCRLF(t *testing.T, dir string) {
	for path, text := range snapshot(t, dir) {
		if strings.Contains(text, "\n") {
			put(t, dir, path, strings.ReplaceAll(text, "\n", "\r\n"))
		}
	}
}

func TestBuildRefuses(t *testing.T) {
	type refusal struct {
		rule    string
		prepare func(t *testing.T, dir string)
	}
	foreign := func(path string) refusal {
		return refusal{ruleForeign, func(t *testing.T, dir string) { put(t, dir, path, "mine") }}
	}
	listed := func(rule, path string) refusal {
		return refusal{rule, func(t *testing.T, dir string) { put(t, dir, path, "mine"); list(t, dir, path) }}
	}
	linked := func(path, target string) refusal {
		return refusal{ruleUnsafe, func(t *testing.T, dir string) {
			link(t, filepath.Join(dir, target), filepath.Join(dir, path))
		}}
	}
	for name, c := range map[string]refusal{
		"a file at a wanted path":   foreign("prod/nodes/new/join.yaml"),
		"a file at a wanted folder": foreign("prod/nodes/new"),
		"a folder at a wanted file": foreign("prod/nodes/new/join.yaml/mine"),
		"a foreign patch":           foreign("prod/nodes/cp1/patches/mine.yaml"),
		"a foreign patches folder":  foreign("prod/pools/web/patches/mine.yaml"),
		"a listed wanted file":      listed(ruleForeign, "prod/nodes/new/join.yaml"),
		"a listed file":             listed(ruleUnsafe, "notes.txt"),
		"a listed file in files/":   listed(ruleUnsafe, "prod/nodes/cp1/files/mine"),
		"a listed file outside":     listed(ruleUnsafe, "../outside/join.yaml"),
		"a listed file of git's":    listed(ruleUnsafe, ".GIT/config"),
		"a listed absolute path": {ruleUnsafe, func(t *testing.T, dir string) {
			list(t, dir, dir+"/prod/README.md")
		}},
		"a listed folder": {ruleUnsafe, func(t *testing.T, dir string) {
			put(t, dir, "d/x", "")
			list(t, dir, "d")
		}},
		"a linked file":            linked("prod/pools/web/join.yaml", "../outside/join.yaml"),
		"a linked folder":          linked("prod/pools/web", "../outside"),
		"a link within the folder": linked("prod/nodes/new", "prod/pools/web"),
		"a dangling link":          linked("prod/README.md", "../outside/new"),
		"a linked manifest":        linked(ManifestName, "../outside/join.yaml"),
	} {
		t.Run(name, func(t *testing.T) {
			top := t.TempDir()
			dir := filepath.Join(top, "generated")
			put(t, top, "outside/join.yaml", "# "+artifact.Notice)
			build(t, dir, sample())
			c.prepare(t, dir)
			wantRefusal(t, top, dir, c.rule)
		})
	}
	for _, name := range []string{ManifestName, attributesName, "prod/README.md"} {
		t.Run("a first build over "+name, func(t *testing.T) {
			dir := t.TempDir()
			put(t, dir, name, "mine\n")
			wantRefusal(t, dir, dir, ruleForeign)
		})
	}
}

func wantRefusal(t *testing.T, top, dir, rule string) {
	t.Helper()
	before, out := snapshot(t, top), sample(generated("prod/nodes/new/join.yaml", ""))
	_, findings, err := Write(dir, out, nil)
	if err != nil || len(findings) != 1 || findings[0].Rule != rule || findings[0].Help == "" {
		t.Fatalf("got %v, %v; want one %s", findings, err, rule)
	}
	_, checked, err := Check(dir, out)
	if err != nil || !slices.ContainsFunc(checked, func(d diag.Diagnostic) bool { return d.Rule == rule }) {
		t.Errorf("Check got %v, %v", checked, err)
	}
	wantSnapshot(t, top, before)
}

func TestHarmlessForeignFiles(t *testing.T) {
	dir := t.TempDir()
	out := sample(generated("patches/README.md", ""), generated("prod/pools/patches/join.yaml", ""))
	build(t, dir, out)
	for _, path := range []string{"patches/mine", "prod/pools/patches/mine", "prod/nodes/cp1/patches/.DS_Store"} {
		put(t, dir, path, "mine")
	}
	before := snapshot(t, dir)
	build(t, dir, out)
	wantSnapshot(t, dir, before)
}

func TestUnsafeWantedPaths(t *testing.T) {
	unsafe := []string{
		"../x", "/x", "a\nb", `a\b`, "a/.git/x", ManifestName, "prod/README.md", "prod/README.md/x", "prod",
	}
	for _, path := range unsafe {
		if _, _, err := Write(t.TempDir(), sample(generated(path, "")), nil); err == nil {
			t.Errorf("%q was accepted", path)
		}
	}
}

func TestCheck(t *testing.T) {
	dir := t.TempDir()
	build(t, dir, sample(generated("prod/helm/old.yaml", "old")))
	toCRLF(t, dir)
	changes, findings, err := Check(dir, sample(generated("prod/helm/old.yaml", "old")))
	if changes.Count() > 0 || len(findings) > 0 || err != nil {
		t.Fatalf("a CRLF checkout: %+v, %v, %v", changes, findings, err)
	}
	before, out := snapshot(t, dir), sample(generated("prod/helm/new.yaml", "new"))
	out.Files[1] = generated(out.Files[1].Path, "a: 1\nb: 3")
	changes, findings, err = Check(dir, out)
	must(t, err)
	wantSnapshot(t, dir, before)
	var got []string
	for _, d := range findings {
		got = append(got, fmt.Sprint(d.Rule, " ", d.Line, " ", d.Message))
	}
	if want := []string{
		`stale-output 1 "prod/helm/new.yaml" is missing`,
		`stale-output 1 "prod/helm/old.yaml" is left over: the spec no longer gives it`,
		`stale-output 3 "prod/nodes/cp1/join.yaml" differs from what the spec gives`,
	}; !slices.Equal(got, want) {
		t.Errorf("findings: %q", got)
	}
	for _, want := range []string{" a: 1\n-b: 2\n+b: 3\n", "--- /dev/null\n", "+new\n", "-old\n"} {
		if !strings.Contains(changes.Diff(), want) {
			t.Errorf("the diff lacks %q:\n%s", want, changes.Diff())
		}
	}
}

func TestCheckMissingFolder(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "generated")
	changes, findings, err := Check(dir, sample())
	if _, statErr := os.Stat(dir); err != nil || statErr == nil || len(changes.Added) != 8 || len(findings) != 1 {
		t.Errorf("got %+v, %v, %v", changes, findings, err)
	}
}

func TestCheckExecutableBit(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no executable bit")
	}
	dir := t.TempDir()
	build(t, dir, sample())
	must(t, os.Chmod(filepath.Join(dir, "prod/nodes/cp1/restore.sh"), 0o644))
	_, findings, _ := Check(dir, sample())
	if len(findings) != 1 || !strings.Contains(findings[0].Message, "not executable") {
		t.Errorf("findings: %v", findings)
	}
	build(t, dir, sample())
	if _, findings, _ := Check(dir, sample()); len(findings) > 0 {
		t.Errorf("after a build: %v", findings)
	}
}

// fleet is the output for the nodes from first to last.
func fleet(first, last int, version string) Output {
	var out Output
	for i := first; i <= last; i++ {
		folder := fmt.Sprintf("prod/nodes/n%d/", i)
		body := strings.Repeat(fmt.Sprintf("node: %d %s\n", i, version), 30)
		out.Files = append(out.Files, generated(folder+"join.yaml", body), generated(folder+"upgrade.yaml", body),
			generated(folder+"patches/kubelet.yaml", body))
		if i < first+3 {
			out.Files = append(out.Files, artifact.Text(folder+"files/"+version, body))
		}
	}
	return out
}

func TestCheckBoundsItsReport(t *testing.T) {
	dir := t.TempDir()
	build(t, dir, fleet(1, 100, "a"))
	changes, findings, err := Check(dir, fleet(1, 100, "b"))
	must(t, err)
	lines := strings.Count(changes.Diff(), "\n")
	if len(findings) != maxFilesShown+1 || lines > 2000 || len(changes.Modified) != 302 {
		t.Errorf("%d findings and %d lines for %d files", len(findings), lines, len(changes.Modified))
	}
}

func BenchmarkFirstBuild(b *testing.B) {
	out := fleet(1, 5000, "a")
	for b.Loop() {
		build(b, b.TempDir(), out)
	}
}

func BenchmarkRebuild(b *testing.B) {
	dir, out := b.TempDir(), fleet(1, 5000, "a")
	build(b, dir, out)
	for b.Loop() {
		build(b, dir, out)
	}
}
