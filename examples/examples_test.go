package examples_test

import (
	"bytes"
	"flag"
	"path/filepath"
	"testing"

	"github.com/nodecfg/nodecfg/internal/cli"
)

var update = flag.Bool("update", false, "rewrite each example's generated folder")

// TestExamples builds each example and compares the result with its committed output.
func TestExamples(t *testing.T) {
	specs, _ := filepath.Glob("*/nodecfg.yaml")
	if len(specs) == 0 {
		t.Fatal("no examples")
	}
	for _, spec := range append(specs, "fleet/base.yaml") {
		t.Run(filepath.Dir(spec), func(t *testing.T) {
			args := []string{"build", "--recursive", filepath.Dir(spec)}
			if !*update {
				args = append(args, "--check")
			}
			var output bytes.Buffer
			if status := cli.Run(args, nil, &output, &output); status != 0 {
				t.Errorf("exit %d; `go test ./examples -update` rewrites the output\n%s", status, &output)
			}
		})
	}
}
