package report

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func render(t *testing.T, options Options, found ...diag.Diagnostic) string {
	t.Helper()
	var out strings.Builder
	if err := Write(&out, found, options); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func withFile(text string) Options {
	return Options{Files: source.Overlay{FS: source.Disk{}, Files: map[string][]byte{"nodecfg.yaml": []byte(text)}}}
}

// subjects reads names such as prod/nodes/numa-7, which is a node of the pool numa.
func subjects(names ...string) (all []diag.Subject) {
	for _, name := range names {
		parts := append(strings.Split(name, "/"), "", "")
		kind := cmp.Or(diag.SubjectKind(parts[1]), diag.Cluster)
		subject := diag.Subject{Cluster: parts[0], Kind: kind, Name: parts[2]}
		if pool, _, inPool := strings.Cut(subject.Name, "-"); inPool && subject.Kind == diag.Node {
			subject.Pool = pool
		}
		all = append(all, subject)
	}
	return all
}

func numbered(format string, count int) []string {
	var names []string
	for i := range count {
		names = append(names, fmt.Sprintf(format, i))
	}
	return names
}

func placed(d diag.Diagnostic, file string, line, column, width int) diag.Diagnostic {
	d.File, d.Line, d.Column, d.Width = file, line, column, width
	return d
}

func TestText(t *testing.T) {
	blank := func(lines int) string { return strings.Repeat("\r\n", lines) }
	options := withFile("\uFEFF" + blank(13) + "      cpuManagerPolicy: static\r\n" + blank(85) + "a: 1\r\n")
	affected := subjects(append(numbered("prod/nodes/numa-%d", 40), "prod/pools/numa", "staging/pools/numa")...)
	found := diag.List{
		placed(diag.Errorf("static-cpu", "needs reserved CPU"), "nodecfg.yaml", 14, 25, 6).
			Helpf("add `systemReserved`").Affecting(affected...),
		placed(diag.Warningf("late", "far down"), "nodecfg.yaml", 100, 5, 0).Helpf("add\n  b: 2"),
		placed(diag.Warningf("gone", "no such file"), "missing.yaml", 1, 1, 0),
		diag.Notef("nowhere", "one\nline \x1b[2J"),
	}
	const want = `error[static-cpu]: needs reserved CPU
  --> nodecfg.yaml:14:25
   |
14 |       cpuManagerPolicy: static
   |                         ^^^^^^
   = affects: pools/numa (40 nodes) in prod and staging
   = help: add ` + "`systemReserved`" + `

warning[late]: far down
   --> nodecfg.yaml:100:5
    |
100 | a: 1
    |     ^
    = help: add
              b: 2

warning[gone]: no such file
  --> missing.yaml:1:1

note[nowhere]: one\nline <U+001B>[2J

1 error, 2 warnings, 1 note
`
	wantText(t, render(t, options, found...), want)

	options.Color = true
	colored := render(t, options, found...)
	if !strings.HasPrefix(colored, "\x1b[1;31merror") {
		t.Errorf("got %q", colored)
	}
	wantText(t, regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(colored, ""), want)
}

func TestTextQuotesNoLineWithASecret(t *testing.T) {
	got := render(t, withFile("a: {token: hunter2, b: 1}\n"),
		placed(diag.Errorf("secret-in-spec", "a token"), "nodecfg.yaml", 1, 12, 7),
		placed(diag.Errorf("unknown-field", "b"), "nodecfg.yaml", 1, 21, 1))
	if strings.Contains(got, "hunter2") || !strings.Contains(got, "nodecfg.yaml:1:12") {
		t.Errorf("got\n%s", got)
	}
}

func TestExcerpt(t *testing.T) {
	x := func(count int) string { return strings.Repeat("x", count) }
	for _, c := range []struct {
		line          string
		column, width int
		want          excerpt
	}{
		{"\ta:\tb", 5, 1, excerpt{"    a:    b", 10, 1}},
		{"日本: 語x", 5, 2, excerpt{"日本: 語x", 6, 3}},
		{"e\u0301: b", 5, 1, excerpt{"e\u0301: b", 3, 1}},
		{"a\u200bb\x1b\u202e\xff", 2, 1, excerpt{"a<U+200B>b<U+001B><U+202E>\uFFFD", 1, 8}},
		{"ab", 2, 50, excerpt{"ab", 1, 1}},
		{x(500), 3, 500, excerpt{x(window) + "…", 2, window - 2}},
		{x(500) + "y" + x(500), 501, 1, excerpt{"…" + x(lead) + "y" + x(window-lead-1) + "…", lead + 1, 1}},
		{x(100) + "y", 101, 30, excerpt{x(100) + "y", 100, 1}},
		{"short", 900, 1, excerpt{"short", 5, 1}},
	} {
		if got := newExcerpt([]rune(c.line), c.column, c.width); got != c.want {
			t.Errorf("%q: got %+v, want %+v", c.line, got, c.want)
		}
	}
}

func TestCondense(t *testing.T) {
	for want, affects := range map[string][]string{
		"":                                nil,
		"prod":                            {"prod"},
		"nodes/cp1 in prod":               {"prod/nodes/cp1"},
		"nodes/a-0 and nodes/a-1 in prod": numbered("prod/nodes/a-%d", 2),
		"5000 nodes of pools/a in prod":   numbered("prod/nodes/a-%d", 5000),
		"pools/a (1 node) in prod":        {"prod/nodes/a-0", "prod/pools/a"},
		"helm/x in c0, c1, c2, c3, c4 and 4 more": numbered("c%d/helm/x", 9),
		"kind/a in ci and prod; pools/a and pools/b in prod": {
			"ci/kind/a", "prod/kind/a", "prod/pools/a", "prod/pools/b",
		},
		"pools/p0, pools/p1, pools/p2, pools/p3, pools/p4 and 3 more in prod": numbered("prod/pools/p%d", 8),
	} {
		wantText(t, condense(subjects(affects...)), want)
	}
}

func TestJSON(t *testing.T) {
	wantText(t, render(t, Options{Format: JSON}), "{\"diagnostics\": []}\n")
	got := render(t, Options{Format: JSON}, placed(diag.Errorf("r", "a < b"), "f.yaml", 2, 3, 4).Replace("x"))
	const want = `{ "diagnostics": [ { "rule": "r", "severity": "error", "file": "f.yaml", ` +
		`"line": 2, "column": 3, "path": "", "message": "a < b", "help": "", "affects": [] } ] }`
	wantText(t, strings.Join(strings.Fields(got), " "), want)
}

func TestGitHub(t *testing.T) {
	root := t.TempDir()
	awkward := placed(diag.Errorf("r", "100%%\r\n::x"), filepath.Join(root, "a,b", "c%.yaml"), 2, 3, 4).
		Helpf("h").Affecting(subjects("prod/pools/a")...)
	const want = "::error file=a%2Cb/c%25.yaml,line=2,col=3,endColumn=6,title=r::" +
		"a,b/c%25.yaml:2:3: 100%25%0D%0A::x%0Aaffects: pools/a in prod%0Ahelp: h\n" +
		"::notice title=n%3A1::m\n"
	wantText(t, render(t, Options{Format: GitHub, Root: root}, awkward, diag.Notef("n:1", "m")), want)
}

func TestSARIF(t *testing.T) {
	root := t.TempDir()
	options := Options{Format: SARIF, Root: root, Version: "1.0.0", Describe: func(rule string) (string, string) {
		return "about " + rule, map[string]string{"r": "https://example.com/r", "n": "docs/rules.md"}[rule]
	}}
	inside := placed(diag.Errorf("r", "use {a}"), filepath.Join(root, "my spec", "é#.yaml"), 2, 3, 4).Helpf("h")
	inside.Path = "pools.a"
	outside := diag.Warningf("r", "m").InFile(filepath.Join(filepath.Dir(root), "other.yaml"))
	run := tree.MustJSON(render(t, options, inside, diag.Notef("n", "m"), outside), nil).Get("runs", "0")

	wantText(t, run.Get("tool", "driver").String(), `{"name":"nodecfg","version":"1.0.0","rules":[`+
		`{"id":"r","shortDescription":{"text":"about r"},"helpUri":"https://example.com/r"},`+
		`{"id":"n","shortDescription":{"text":"about n"}}]}`)
	wantText(t, run.Get("results", "0").String(), `{"ruleId":"r","ruleIndex":0,"level":"error",`+
		`"message":{"text":"use {{a}}\nhelp: h"},`+
		`"locations":[{"physicalLocation":{`+
		`"artifactLocation":{"uri":"my%20spec/%C3%A9%23.yaml","uriBaseId":"%SRCROOT%"},`+
		`"region":{"startLine":2,"startColumn":3,"endColumn":7}},`+
		`"logicalLocations":[{"fullyQualifiedName":"pools.a"}]}]}`)
	wantText(t, run.Get("results", "1").String(),
		`{"ruleId":"n","ruleIndex":1,"level":"note","message":{"text":"m"}}`)
	uri := run.Get("results", "2", "locations", "0", "physicalLocation", "artifactLocation", "uri").Str()
	if !strings.HasPrefix(uri, "file:///") {
		t.Errorf("a file outside the repository has the URI %q", uri)
	}

	// In SARIF, results that are null or absent mean that the tool failed.
	var empty sarifLog
	err := json.Unmarshal([]byte(render(t, options)), &empty)
	if err != nil || empty.Version != "2.1.0" || empty.Runs[0].Results == nil {
		t.Errorf("with no findings: got %+v, %v", empty, err)
	}
}

func TestRepositoryPath(t *testing.T) {
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, "sub"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(root, "sub"))
	roots := []string{root, ".."}
	if link := filepath.Join(t.TempDir(), "link"); os.Symlink(root, link) == nil {
		roots = append(roots, link)
	}
	for _, root := range roots {
		if path, inside := (Options{Root: root}).repositoryPath("a.yaml"); path != "sub/a.yaml" || !inside {
			t.Errorf("from %s: got %s, %v", root, path, inside)
		}
	}
}

type fullDisk struct{}

var errFull = errors.New("full")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestFormats(t *testing.T) {
	for _, name := range Formats() {
		format, err := ParseFormat(name)
		if err != nil {
			t.Fatal(err)
		}
		err = Write(fullDisk{}, diag.List{diag.Errorf("r", "m")}, Options{Format: format})
		if !errors.Is(err, errFull) {
			t.Errorf("%s: got %v from a writer that fails", name, err)
		}
	}
	if _, err := ParseFormat("xml"); err == nil {
		t.Error("xml is no format")
	}
	wantText(t, render(t, Options{})+render(t, Options{Format: GitHub}), "")
}
