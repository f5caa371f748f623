package cli

import (
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/spf13/cobra"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/operate/vendoring"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/lock"
)

type vendorCommand struct {
	printer
	options vendoring.Options
}

func newVendor() *cobra.Command {
	v := &vendorCommand{}
	cmd := &cobra.Command{
		Use:   "vendor [SPEC]",
		Short: "Fetch a spec's charts, and record their digests",
		Long: `Fetch each chart that has a repository into vendor/charts, beside the spec, and record its digest in
nodecfg.lock. A chart that is already there is not fetched again, and one that the spec no longer names is removed.

Credentials are those of "helm repo add" and "helm registry login". If any download fails, nothing changes.`,
		Example: `  nodecfg vendor
  nodecfg vendor clusters/prod --update`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return v.run(cmd, pathArgument(args)) },
	}
	v.addFlags(cmd)
	cmd.Flags().BoolVar(&v.options.Update, "update", false, "fetch every chart again, and accept a changed digest")
	cmd.Flags().BoolVar(&v.options.PlainHTTP, "plain-http", false, "reach OCI registries without TLS")
	return cmd
}

func (v *vendorCommand) run(cmd *cobra.Command, path string) error {
	resolved, err := spec.Load(build.Request{Context: cmd.Context(), Path: path, Files: source.Disk{}})
	if err != nil {
		return err
	}
	// Warnings are left to `build`: without the charts, some of them would be wrong.
	found := slices.DeleteFunc(resolved.Report(nil), func(d diag.Diagnostic) bool { return d.Severity != diag.Error })
	if err := v.print(cmd, source.Disk{}, &build.Result{Spec: resolved.File, Findings: found}); err != nil {
		return err
	}
	progress := startProgress(cmd.ErrOrStderr(), "reading the lock")
	v.options.Progress = downloadProgress(cmd.ErrOrStderr(), progress)
	outcome, err := vendoring.Run(cmd.Context(), resolved, v.options)
	if progress.stop(); err != nil {
		return err
	}
	out := v.status(cmd)
	for _, chart := range outcome.Fetched {
		fmt.Fprintf(out, "fetched %s\n", chart.Archive())
	}
	for _, name := range outcome.Removed {
		fmt.Fprintf(out, "removed %s\n", name)
	}
	switch {
	case len(outcome.Fetched)+len(outcome.Removed) > 0:
	case len(outcome.Kept) > 0:
		fmt.Fprintf(out, "%s is up to date\n", source.Resolve(resolved.File, lock.Folder))
	default:
		fmt.Fprintln(out, "nothing to fetch: no chart has a `repository`")
	}
	return nil
}

// downloadProgress counts the bytes on a terminal. A log gets one line for each download.
func downloadProgress(out io.Writer, line *progress) func(what string, done, total int64) {
	if !isTerminal(out) {
		var begun sync.Map
		return func(what string, _, _ int64) {
			if _, seen := begun.LoadOrStore(what, true); !seen {
				fmt.Fprintf(out, "fetching %s\n", what)
			}
		}
	}
	return func(what string, done, total int64) {
		if total < 0 {
			line.set(fmt.Sprintf("fetching %s: %d KiB", what, done>>10))
		} else {
			line.set(fmt.Sprintf("fetching %s: %d of %d KiB", what, done>>10, total>>10))
		}
	}
}
