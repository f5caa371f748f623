package upstream

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
)

// TestTablesMatchRealBinaries compares the tables with what schema/gen/record saw.
func TestTablesMatchRealBinaries(t *testing.T) {
	files, _ := filepath.Glob("testdata/*.txt")
	if len(files) == 0 {
		t.Fatal("no recordings")
	}
	for _, file := range files {
		version, ok := kube.ParseVersion(strings.TrimSuffix(filepath.Base(file), ".txt"))
		data, err := os.ReadFile(file)
		if err != nil || !ok {
			t.Fatalf("%s: %v", file, err)
		}
		for line := range strings.Lines(string(data)) {
			words := strings.Fields(line)
			component, table, seen := words[0], words[1], words[2:]
			t.Run(fmt.Sprintf("%s/%s/%s", version, component, table), func(t *testing.T) {
				ours := row(component, table, version.Minor)
				compareRow(t, table, withoutExceptions(version, seen), withoutExceptions(version, ours))
			})
		}
	}
}

// changedInPatch lists the gates that changed between a recorded release and the pinned one of its minor.
var changedInPatch = map[string][]string{
	"1.30.3": {"APIServingWithRoutine", "OrderedNamespaceDeletion"},
	"1.31.4": {"OrderedNamespaceDeletion"},
}

func withoutExceptions(version kube.Version, words []string) []string {
	return slices.DeleteFunc(words, func(word string) bool {
		name, _, _ := strings.Cut(word, ":")
		// --help shows a quoted word of this flag's description in place of its type.
		return slices.Contains(changedInPatch[version.String()], name) || word != name && name == "seccomp-default"
	})
}

func compareRow(t *testing.T, table string, seen, ours []string) {
	for _, word := range seen {
		if !slices.Contains(ours, word) {
			t.Errorf("the table lacks %s", word)
		}
	}
	// --help leaves out the controllers' aliases and the deprecated flags.
	if table == "controllers" || table == "types" {
		return
	}
	for _, word := range ours {
		if !slices.Contains(seen, word) {
			t.Errorf("the binary lacks %s", word)
		}
	}
}

// helpTypes gives pflag's words in --help where they are not the type's name.
var helpTypes = map[string]string{
	"bool": "", "float64": "float", "int64": "int", "stringSlice": "strings",
}

func row(component, table string, minor int) []string {
	var words []string
	switch table {
	case "flags", "types":
		for name, flag := range Flags(component) {
			if !flag.Span.Has(minor) || flag.OS == kube.Windows {
				continue
			}
			if table == "types" {
				word, renamed := helpTypes[flag.TypeAt(minor)]
				if !renamed {
					word = flag.TypeAt(minor)
				}
				name += ":" + word
			}
			words = append(words, name)
		}
	case "gates":
		for name, gate := range Gates() {
			if state := gate.At(minor); state.KnownTo(component) && (state.Stage == "Alpha" || state.Stage == "Beta") {
				stage := strings.ToUpper(state.Stage)
				words = append(words, fmt.Sprintf("%s:%s:%t", name, stage, state.DefaultIn(component)))
			}
		}
	default:
		tables := map[string]map[string]kube.Span{
			"admissionPlugins": AdmissionPlugins(), "controllers": Controllers(), "cipherSuites": CipherSuites(),
		}
		for name, span := range tables[table] {
			if span.Has(minor) {
				words = append(words, name)
			}
		}
	}
	return words
}
