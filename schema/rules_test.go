package schema_test

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
)

var (
	fixtureName = regexp.MustCompile(`^([a-z0-9-]+)/(bad|good)(-[^/]+)?\.(yaml|json|cue|toml)$`)
	marker      = regexp.MustCompile(`(?:#|//) <-\s*(?:(error|warning|note)\b:?)?\s*(.*)$`)
)

func archives(t *testing.T) map[string]*txtar.Archive {
	t.Helper()
	names, _ := filepath.Glob("rules/testdata/*.txtar")
	found := map[string]*txtar.Archive{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		found[strings.TrimSuffix(filepath.Base(name), ".txtar")] = archive
	}
	return found
}

// TestFixtures runs the fixtures that docs/development/extending.md describes.
func TestFixtures(t *testing.T) {
	for topic, archive := range archives(t) {
		t.Run(topic, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			if err := txtar.Write(archive, dir); err != nil {
				t.Fatal(err)
			}
			for _, file := range archive.Files {
				if name := fixtureName.FindStringSubmatch(file.Name); name != nil {
					t.Run(file.Name, func(t *testing.T) {
						checkFixture(t, filepath.Join(dir, file.Name), name[1], name[2] == "bad")
					})
				}
			}
		})
	}
}

func checkFixture(t *testing.T, file, rule string, bad bool) {
	result, err := compiler.Check(file, options(lines(t, file)[0]))
	if err != nil {
		t.Fatal(err)
	}
	// A finding may lie in a file that the fixture names, and is then marked there.
	marked := map[string]map[int]bool{file: markedLines(t, file)}
	hits := 0
	for _, d := range result.Diagnostics {
		if d.Rule != rule {
			if d.Rule == "rule-failed" || !bad && d.Severity == "error" || rules.Lookup(d.Rule) == nil {
				t.Errorf("unexpected, or of an undeclared rule: %v; %s", d, d.Help)
			}
			continue
		}
		hits++
		if marked[d.File] == nil {
			marked[d.File] = markedLines(t, d.File)
		}
		if _, ok := marked[d.File][d.Line]; !ok || !bad || d.Help == "" {
			t.Errorf("on a line that is not marked, or without help: %v", d)
			continue
		}
		want := marker.FindStringSubmatch(lines(t, d.File)[d.Line-1])
		if (want[1] == "" || want[1] == d.Severity) && strings.Contains(d.Message+" "+d.Help, want[2]) {
			marked[d.File][d.Line] = true
		}
	}
	if bad && hits == 0 {
		t.Error("the rule did not fire")
	}
	for name, seen := range marked {
		for _, line := range slices.Sorted(maps.Keys(seen)) {
			if !seen[line] && hits > 0 {
				t.Errorf("nothing matches %s:%d", filepath.Base(name), line)
			}
		}
	}
	for _, d := range result.Diagnostics {
		if d.File = filepath.Base(d.File); t.Failed() {
			t.Logf("found %v | %s", d, d.Help)
		}
	}
}

func lines(t *testing.T, file string) []string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.ReplaceAll(string(data), "\r\n", "\n"), "\n")
}

func markedLines(t *testing.T, file string) map[int]bool {
	marked := map[int]bool{}
	for i, line := range lines(t, file) {
		if marker.MatchString(line) {
			marked[i+1] = false
		}
	}
	return marked
}

func options(firstLine string) (o compiler.Options) {
	if words := strings.Fields(firstLine); len(words) > 1 && words[1] == "check" {
		for i, word := range words[:len(words)-1] {
			switch word {
			case "--kubernetes":
				o.Kubernetes = words[i+1]
			case "--containerd":
				o.Containerd = words[i+1]
			case "--os":
				o.OS = words[i+1]
			}
		}
	}
	return o
}

func TestEachRuleHasFixtures(t *testing.T) {
	have := map[string]bool{}
	for _, archive := range archives(t) {
		for _, file := range archive.Files {
			name := fixtureName.FindStringSubmatch(file.Name)
			if name == nil {
				name = machineFixtureName.FindStringSubmatch(file.Name)
			}
			if name != nil {
				have[path.Join(name[1], name[2])] = true
				if rules.Lookup(name[1]) == nil {
					t.Errorf("%s is for no rule", file.Name)
				}
			}
		}
	}
	// The rules that need a whole machine or cluster are tested by planting a fault on a sound one.
	planted, _ := os.ReadFile("../internal/operate/doctor/testdata/faults.txtar")
	drifts, _ := os.ReadFile("../internal/operate/live/testdata/drifts.txtar")
	planted = append(planted, drifts...)
	for _, rule := range rules.All() {
		if strings.Contains(string(planted), "\n-- "+rule.ID+"/") {
			continue
		}
		script, _ := os.ReadFile(filepath.Join("..", "internal", "cli", "testdata", rule.ID+".txtar"))
		scripted := strings.Contains(string(script), rule.ID) &&
			strings.Contains(string(script), "\n! exec nodecfg") &&
			strings.Contains("\n"+string(script), "\nexec nodecfg")
		// No input provokes rule-failed; internal/knowledge/rules tests it with a broken rule.
		if !scripted && (!have[rule.ID+"/bad"] || !have[rule.ID+"/good"]) && rule.ID != "rule-failed" {
			t.Errorf("%s lacks a failing or a passing fixture", rule.ID)
		}
	}
}

func TestRulesReadPathsThatExist(t *testing.T) {
	for i, rule := range rules.All() {
		if i > 0 && rules.All()[i-1].ID == rule.ID {
			t.Errorf("%s is defined twice", rule.ID)
		}
		for _, fault := range rule.Faults() {
			t.Errorf("%s: %s", rule.ID, fault)
		}
	}
}
