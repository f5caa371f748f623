package cli

import (
	"fmt"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// recursiveFlag is --recursive.
type recursiveFlag bool

func (r *recursiveFlag) addFlag(cmd *cobra.Command) {
	cmd.Flags().BoolVarP((*bool)(r), "recursive", "r", false, "take every spec below the folder SPEC")
}

// specs returns the one spec that a request means, or with the flag all those below it.
func (r *recursiveFlag) specs(request build.Request) ([]string, error) {
	if !*r {
		return []string{request.Path}, nil
	}
	specs, err := compiler.Specs(request)
	if err == nil && len(specs) == 0 {
		err = fmt.Errorf("no spec below %s; `nodecfg init` writes one", request.Path)
	}
	return specs, err
}

// compile compiles those specs. Without an error, there is at least one result.
func (r *recursiveFlag) compile(request build.Request, progress *progress) ([]*build.Result, error) {
	specs, err := r.specs(request)
	if err != nil {
		return nil, err
	}
	var done atomic.Int64
	return compiler.CompileAll(request, specs, func() {
		if len(specs) > 1 {
			progress.set(fmt.Sprintf("checking: %d of %d specs", done.Add(1), len(specs)))
		}
	})
}
