// Package docs_test runs the manual's examples.
//
// Each page gets a new git repository. `<!-- file: NAME -->` saves the block below it, and `<!-- run: COMMAND -->`
// prepares what the page only speaks of. In a console block each `$ ` line is run, and must succeed unless an error
// is shown. The lines below it must appear in its output, in order; … stands for any text.
package docs_test

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/nodecfg/nodecfg/internal/cli"
	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"nodecfg": func() { os.Exit(cli.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) },
	})
}

var (
	step = regexp.MustCompile("(?ms)^<!-- run: ([^\n]*) -->$|^(?:<!-- file: (\\S+) -->\n)?```(\\w*)\n(.*?)^```$")
	link = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
)

// pages lists the Markdown files of this folder and those below it.
func pages(t *testing.T) []string {
	var names []string
	err := filepath.WalkDir(".", func(name string, _ fs.DirEntry, err error) error {
		if filepath.Ext(name) == ".md" {
			names = append(names, filepath.ToSlash(name))
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func eachPage(t *testing.T, test func(t *testing.T, name, text string)) {
	for _, name := range append(pages(t), "../README.md", "../CONTRIBUTING.md") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			test(t, name, string(text))
		})
	}
}

func needPrograms(t *testing.T) {
	for _, program := range []string{"git", "sh"} {
		if _, err := exec.LookPath(program); err != nil {
			t.Skip(err)
		}
	}
}

func TestExamples(t *testing.T) {
	needPrograms(t)
	eachPage(t, func(t *testing.T, _, text string) {
		dir := t.TempDir()
		run(t, dir, "git init --quiet")
		for _, match := range step.FindAllStringSubmatch(text, -1) {
			switch prepare, file, language, body := match[1], match[2], match[3], match[4]; {
			case prepare != "":
				run(t, dir, prepare)
			case file != "":
				path := filepath.Join(dir, file)
				err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(body), 0o644))
				if err != nil {
					t.Fatal(err)
				}
			case language == "console":
				for _, session := range strings.Split("\n"+body, "\n$ ")[1:] {
					run(t, dir, session)
				}
			case language == "yaml" && strings.Contains("\n"+body, "\napiVersion: nodecfg/v1"):
				buildtest.Valid(t, body)
			}
		}
	})
}

// run runs a session's first line, expects the others in its output, and returns that output.
func run(t *testing.T, dir, session string) string {
	t.Helper()
	command, shown, _ := strings.Cut(session, "\n")
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir = dir
	examples, _ := filepath.Abs("../examples")
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "EXAMPLES=" + examples,
		"GIT_CONFIG_NOSYSTEM=1", "GORACE=atexit_sleep_ms=0",
		"GIT_AUTHOR_NAME=CI", "GIT_AUTHOR_EMAIL=ci@example.com",
		"GIT_COMMITTER_NAME=CI", "GIT_COMMITTER_EMAIL=ci@example.com",
	}
	output, err := cmd.CombinedOutput()
	pattern := "(?m)"
	for line := range strings.Lines(shown) {
		if line = strings.TrimSuffix(line, "\n"); line != "" {
			pattern += "^" + strings.ReplaceAll(regexp.QuoteMeta(line), "…", ".*") + "$(?s:.*?)"
		}
	}
	if (err != nil) != strings.Contains(shown, "error[") || !regexp.MustCompile(pattern).Match(output) {
		t.Fatalf("$ %s\n%s(%v), but the page shows:\n%s", command, output, err, shown)
	}
	return string(output)
}

func TestLinks(t *testing.T) {
	notInAnchor := regexp.MustCompile(`[^\w\n -]`)
	eachPage(t, func(t *testing.T, name, text string) {
		for _, match := range link.FindAllStringSubmatch(step.ReplaceAllString(text, ""), -1) {
			target := name
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(name), match[1])
			}
			if _, err := os.Stat(target); err != nil {
				t.Error(err)
			}
			content, _ := os.ReadFile(target)
			headings := strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(string(content)), ""), " ", "-")
			if match[2] != "" && !strings.Contains("\n"+headings, "\n-"+match[2]+"\n") {
				t.Errorf("%s has no heading #%s", target, match[2])
			}
		}
	})
}

func TestIndexListsEveryPage(t *testing.T) {
	index, err := os.ReadFile("README.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range pages(t) {
		if name != "README.md" && !strings.Contains(string(index), "]("+name+")") {
			t.Errorf("docs/README.md has no link to %s", name)
		}
	}
}

// TestFirstCommand runs the README's first command on a copy of the examples. It is the first thing that a new user
// sees, so it must report a success and nothing else, and write only what git ignores.
func TestFirstCommand(t *testing.T) {
	needPrograms(t)
	readme, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	match := regexp.MustCompile(`(?m)^go run \./cmd/(nodecfg [^#\n]*)`).FindSubmatch(readme)
	if match == nil {
		t.Fatal("the README has no `go run` command")
	}
	dir := t.TempDir()
	run(t, dir, `cp -R "$EXAMPLES" "$EXAMPLES/../.gitignore" . && git init -q && git add . && git commit -qm clone`)
	output := run(t, dir, string(match[1]))
	if !regexp.MustCompile(`^wrote \S+: \d+ added, 0 changed, 0 removed\n$`).MatchString(output) {
		t.Errorf("%s printed:\n%s", match[1], output)
	}
	if status := run(t, dir, "git status --porcelain"); status != "" {
		t.Errorf("the checkout is no longer clean:\n%s", status)
	}
}
