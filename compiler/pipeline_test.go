package compiler_test

import (
	"context"
	"errors"
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// A cancelled run has skipped checks, so it must never look like a clean one.
func TestCancelledRunFails(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, path := range []string{"mixed", "mixed/nodecfg.yaml", "mixed/generated/prod/nodes/cp1/init.yaml"} {
		request := build.Request{Context: ctx, Path: "../examples/" + path, Files: source.Disk{}}
		if _, err := compiler.Inspect(request); !errors.Is(err, context.Canceled) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
