package main

import (
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
)

// generate returns the body of each file, by name.
func generate() (files map[string]string, err error) {
	all, err := readReleases()
	if err != nil {
		return nil, err
	}
	kind, err := gosrc.Download(kindModule)
	if err != nil {
		return nil, err
	}
	containerd, err := generateContainerd()
	if err != nil {
		return nil, err
	}
	defer catch(&err, "merging the releases")
	files = render(all, kind.Tree("linux"))
	files["containerd.cue"] = containerd
	return files, nil
}

func readReleases() (series[facts], error) {
	pinned, err := parsePins(pins)
	if err != nil {
		return nil, err
	}
	all := make(series[facts], len(pinned))
	faults := make([]error, len(pinned))
	var group errgroup.Group
	group.SetLimit(min(runtime.GOMAXPROCS(0), 4)) // each release's syntax trees take a few hundred MB
	for i, pin := range pinned {
		group.Go(func() error {
			defer catch(&faults[i], fmt.Sprintf("Kubernetes 1.%d", pin.minor))
			source, err := pin.open()
			if err == nil {
				all[i] = at[facts]{pin.minor, read(source)}
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return all, errors.Join(faults...)
}

// catch turns a panic with an upstreamError into an error.
func catch(err *error, context string) {
	switch fault := recover().(type) {
	case nil:
	case upstreamError:
		*err = fmt.Errorf("%s: %w", context, fault)
	default:
		panic(fault)
	}
}
