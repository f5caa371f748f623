package compiler

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// CompileAll compiles several specs on all cores, and calls done, if it is set, after each. If the request names an
// environment, a spec that has none of that name is left out. Like [Compile], it serves nodecfg's own commands.
func CompileAll(request build.Request, specs []string, done func()) ([]*build.Result, error) {
	results, failed := make([]*build.Result, len(specs)), make([]error, len(specs))
	var lacking atomic.Int64
	if err := inParallel(request, specs, func(i int, own build.Request) {
		results[i], failed[i] = Compile(own)
		switch {
		case failed[i] == nil || len(specs) == 1:
		case errors.Is(failed[i], spec.ErrNoEnvironment):
			failed[i] = nil
			lacking.Add(1)
		default:
			failed[i] = fmt.Errorf("%s: %w", specs[i], failed[i])
		}
		if done != nil {
			done()
		}
	}); err != nil {
		return nil, err
	}
	if lacking.Load() > 0 && lacking.Load() == int64(len(specs)) {
		return nil, fmt.Errorf("none of the %d specs has a cluster %q", len(specs), request.Environment)
	}
	return slices.DeleteFunc(results, func(r *build.Result) bool { return r == nil }), joinAll(failed)
}

// LoadAll resolves several specs on all cores, and goes no further.
func LoadAll(request build.Request, specs []string) ([]*spec.Spec, error) {
	loaded, failed := make([]*spec.Spec, len(specs)), make([]error, len(specs))
	if err := inParallel(request, specs, func(i int, own build.Request) {
		loaded[i], failed[i] = spec.Load(own)
	}); err != nil {
		return nil, err
	}
	return loaded, joinAll(failed)
}

// inParallel calls do with a request for each path, on all cores. It fails only if the request is cancelled.
func inParallel(request build.Request, paths []string, do func(i int, own build.Request)) error {
	var next atomic.Int64
	work := func() {
		own := request
		for i := next.Add(1) - 1; i < int64(len(paths)) && own.Ctx().Err() == nil; i = next.Add(1) - 1 {
			own.Path = paths[i]
			do(int(i), own)
		}
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(paths)) - 1 {
		workers.Go(work)
	}
	work()
	workers.Wait()
	return request.Ctx().Err()
}

func joinAll(failures []error) (err error) {
	for _, failure := range failures {
		err = build.Join(err, failure)
	}
	return err
}
