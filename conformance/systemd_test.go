//go:build conformance

package conformance

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/systemd"
)

var (
	unitCount = flag.Int("units", 300, "how many units to generate")
	unitSeed  = flag.Uint64("unit-seed", 1, "the seed of the units")
)

// The parts of a generated unit: sound ones, and the slips that people make with quotes and continued lines.
var (
	unitWords = []string{
		"--a=1", "--b", "2", `"--c=3 4"`, `--d="5 6"`, `--e='7 8'`, `'--f="9"'`, `--g=a\ b`, `--h=\"a\"`, "--i=5%%",
		"--j=a<5%,b<6%", `--k=a\\b`, "\\\n  --l", "\\ \n  --m", "\\\n# a comment\n  --n", "\\\n\n  --o", "# --p", `""`,
		`--q="open`, "--r=%z", `--s=\x41`, `--t=a\.b`, "\t--u",
	}
	unitVariables = []string{
		"A=1", `"A=--a --b"`, `A="--c --d"`, "A=--e --f", "B=2", `'B=a "b"'`, `"A=1" "B=2"`, `"B=open`, "A=5%%", "B=%z",
		"A=", "", `"A=--g \` + "\n" + `  --h"`, "A = 3", `B=a\sb`, `A=a\.b`, "1A=4 B=5", `"A=--i=\"j k\""`,
	}
	unitSections = []string{"[Service]", "[Service]", "[Service]", "[Service]", "[Service]", "[service]", "", "[Unit]"}
)

// generatedUnit returns a unit and its drop-in.
func generatedUnit(r *rand.Rand) (unit, dropIn string) {
	pick := func(from []string) string { return from[r.IntN(len(from))] }
	start := func() string {
		line := "ExecStart=/bin/true ${A} ${B}"
		for range r.IntN(4) {
			line += " " + pick(unitWords)
		}
		return line + "\n"
	}
	unit = "[Unit]\nDefaultDependencies=no\n[Service]\nEnvironment=" + pick(unitVariables) + "\n" + start()
	dropIn = pick(unitSections) + "\nEnvironment=" + pick(unitVariables) + "\n"
	return unit, dropIn + pick([]string{"", "", "ExecStart=\n" + start(), "ExecStart=\n" + start(), start()})
}

var (
	dumpedUnit     = regexp.MustCompile(`^\s*-> Unit (\S+):`)
	dumpedVariable = regexp.MustCompile(`^\s*Environment: ([AB])=(.*)`)
	dumpedCommand  = regexp.MustCompile(`^\s*Command Line: /bin/true (.*)`)
)

// loadedUnits returns the arguments of each unit that systemd loads, from its dump of them.
func loadedUnits(t *testing.T, dump string) map[string][]string {
	t.Helper()
	loaded, name, variables := map[string][]string{}, "", map[string]string{}
	for line := range strings.Lines(dump) {
		if match := dumpedUnit.FindStringSubmatch(line); match != nil {
			name, variables = match[1], map[string]string{}
		} else if match := dumpedVariable.FindStringSubmatch(line); match != nil {
			variables[match[1]] = match[2]
		} else if match := dumpedCommand.FindStringSubmatch(line); match != nil {
			words, err := shell.Fields(strings.ReplaceAll(match[1], " #", ` \#`), func(string) string { return "" })
			if err != nil {
				t.Fatalf("%s: %v", line, err)
			}
			loaded[name] = slices.Concat([]string{variables["A"], variables["B"]}, words[2:])
		}
	}
	return loaded
}

// TestUnitsLoadAsReplayed gives generated units to systemd's own parser. It must refuse those that the replay does,
// and have the same variables and arguments for the others. Nothing is started, so no EnvironmentFile is read.
func TestUnitsLoadAsReplayed(t *testing.T) {
	t.Parallel()
	r, dir := rand.New(rand.NewPCG(*unitSeed, 0)), t.TempDir()
	units, paths := map[string]systemd.Files{}, []string(nil)
	for i := range *unitCount {
		name := fmt.Sprintf("u%d.service", i)
		write := func(name, text string) source.Document {
			writeFile(t, filepath.Join(dir, name), text)
			return source.Document{Name: name, Path: name, Data: []byte(text)}
		}
		unit, dropIn := generatedUnit(r)
		units[name] = systemd.Files{
			Unit: new(write(name, unit)), DropIns: []source.Document{write(name+".d/10.conf", dropIn)},
			Placed: true, Complete: true,
		}
		paths = append(paths, filepath.Join(dir, name))
	}
	verify := []string{"env", "SYSTEMD_LOG_LEVEL=debug", "systemd-analyze", "verify", "--man=no"}
	dump, _ := sandboxed(t, serverVersion, append(verify, paths...)...).Output() // it fails for any faulty unit
	loaded := loadedUnits(t, string(dump))
	for name, files := range units {
		service := systemd.Replay(files)
		refused := slices.ContainsFunc(service.Faults, func(d diag.Diagnostic) bool {
			return d.Rule == "unit-start-invalid" && d.Severity == diag.Error
		})
		got := tree.NewList(nil, service.Arguments...).Strings()
		// systemd passes over a drop-in's command that does not parse, and keeps the unit's. That is an error too.
		passedOver := !strings.Contains(string(files.DropIns[0].Data), "ExecStart=\n") &&
			slices.ContainsFunc(service.Faults, func(d diag.Diagnostic) bool {
				return d.Rule == "unit-start-invalid" && d.File != name && d.Related == nil
			})
		if want, loads := loaded[name]; !passedOver && (refused == loads || loads && !slices.Equal(got, want)) {
			t.Errorf("%s---\n%sreplayed as %q, refused: %v; systemd has %q",
				files.Unit.Data, files.DropIns[0].Data, got, refused, want)
		}
	}
	t.Logf("systemd loaded %d of %d units", len(loaded), len(units))
}
