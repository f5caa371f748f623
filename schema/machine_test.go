package schema_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

var machineFixtureName = regexp.MustCompile(`^([a-z0-9-]+)/(bad|good)(-[^/]+)?/`)

var machineVersion = kube.Version{Minor: 34, Patch: 3}

// TestMachineFixtures checks each fixture that is a folder as `check --together --kubernetes 1.34.3` does.
func TestMachineFixtures(t *testing.T) {
	for _, archive := range archives(t) {
		folders := map[string][]txtar.File{}
		for _, file := range archive.Files {
			if folder := machineFixtureName.FindString(file.Name); folder != "" {
				folders[folder] = append(folders[folder], file)
			}
		}
		for folder, files := range folders {
			t.Run(folder, func(t *testing.T) {
				t.Parallel()
				name := machineFixtureName.FindStringSubmatch(folder)
				checkMachineFixture(t, files, name[1], name[2] == "bad")
			})
		}
	}
}

func checkMachineFixture(t *testing.T, files []txtar.File, rule string, bad bool) {
	// The marks are taken out, as a unit has no comments at the end of a line.
	contents, marks := source.Overlay{FS: source.Disk{}, Files: map[string][]byte{}}, map[string][]string{}
	var paths []string
	for _, file := range files {
		name, lines := filepath.FromSlash(file.Name), strings.Split(string(file.Data), "\n")
		for i, line := range lines {
			if mark := marker.FindStringSubmatch(line); mark != nil {
				marks[fmt.Sprint(name, ":", i+1)], lines[i] = mark, strings.TrimSpace("." + strings.TrimSuffix(line,
					mark[0]))[1:]
			}
		}
		paths, contents.Files[name] = append(paths, name), []byte(strings.Join(lines, "\n"))
	}
	results, err := compiler.Together(build.Request{Files: contents, Kubernetes: machineVersion}, paths)
	if err != nil || bad == (len(marks) == 0) {
		t.Fatalf("%v, with %d marks", err, len(marks))
	}
	for _, d := range build.Findings(results) {
		place := fmt.Sprint(d.File, ":", d.Line)
		switch mark := marks[place]; {
		case d.Rule == rule && mark != nil && d.Help != "" && (mark[1] == "" || mark[1] == string(d.Severity)) &&
			strings.Contains(d.Message+" "+d.Help, mark[2]):
			delete(marks, place)
		case d.Rule == rule || d.Rule == "rule-failed" || !bad && d.Severity == diag.Error:
			t.Errorf("unexpected: %v; %s", d, d.Help)
		}
	}
	for place := range marks {
		t.Errorf("nothing matches %s", place)
	}
}
