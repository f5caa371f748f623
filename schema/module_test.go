package schema_test

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"
	"cuelang.org/go/cue/errors"
	"cuelang.org/go/cue/format"
	"cuelang.org/go/cue/load"
	"cuelang.org/go/encoding/yaml"

	"github.com/nodecfg/nodecfg/schema"
)

var update = flag.Bool("update", false, "format the CUE files")

func evaluate(t *testing.T, pattern string) cue.Value {
	t.Helper()
	value := cuecontext.New().BuildInstance(load.Instances([]string{pattern}, nil)[0])
	if err := value.Validate(); err != nil {
		t.Fatal(errors.Details(err, nil))
	}
	return value
}

// nodecfg reads much of the module as syntax, without evaluating it. This test has CUE evaluate all of it, which also
// checks every rule against #Rule.
func TestModuleIsValidCUE(t *testing.T) {
	evaluate(t, "./upstream")
	evaluate(t, "./rules")
	spec := evaluate(t, ".").LookupPath(cue.ParsePath("#Spec"))
	for text, valid := range map[string]bool{
		"pools: {a: {os: windows, taints: [a-], kubelet: {maxPods: 60}}}": true,
		"pools: {a: {kubelet: {maxPod: 60}}}":                             false,
	} {
		err := yaml.Validate([]byte("apiVersion: nodecfg/v1\nname: a\nkubernetes: 1.34.3\n"+text), spec)
		if (err == nil) != valid {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestModuleIsFormatted(t *testing.T) {
	for _, pattern := range []string{"*.cue", "*/*.cue"} {
		names, _ := fs.Glob(schema.Files(), pattern)
		for _, name := range names {
			text, _ := fs.ReadFile(schema.Files(), name)
			formatted, err := format.Source(text)
			switch {
			case err != nil:
				t.Errorf("%s: %v", name, err)
			case string(formatted) == string(text):
			case *update:
				if err := os.WriteFile(filepath.FromSlash(name), formatted, 0o644); err != nil {
					t.Error(err)
				}
			default:
				t.Errorf("%s is not formatted; `go test ./schema -run Formatted -update` mends that", name)
			}
		}
	}
}
