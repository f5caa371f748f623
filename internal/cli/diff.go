package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check/chart"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/operate/change"
	"github.com/nodecfg/nodecfg/internal/output/gitrepo"
	"github.com/nodecfg/nodecfg/internal/output/report"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

func newDiff() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff [SPEC]",
		Short: "Show what changes on which machines, and what to do about it",
		Long: `Compare what the machines will run with what the spec gave at a git revision, and list the steps that
apply the change, in order. The exit status is 0 whether or not anything changes.

--from A...B shows what B changed since it parted from A, as a pull request does. If B is HEAD or left out,
uncommitted edits count too.`,
		Example: `  nodecfg diff
  nodecfg diff --from origin/main...HEAD --strict --format markdown`,
		Args: cobra.MaximumNArgs(1),
	}
	from := cmd.Flags().String("from", "HEAD", "the git `revision` to compare with, or A...B")
	environment := cmd.Flags().String("env", "", "compare only the cluster with this `name`")
	strict := cmd.Flags().Bool("strict", false, "exit 1 if a change is not possible on a live cluster")
	format := addChoice(cmd, "format", "how to print", "text", "markdown", "json")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		changes, err := compare(cmd, build.Request{Path: pathArgument(args), Environment: *environment}, *from)
		if err != nil {
			return err
		}
		switch format.value {
		case "json":
			err = report.EncodeJSON(cmd.OutOrStdout(), changes)
		case "markdown":
			_, err = io.WriteString(cmd.OutOrStdout(), changes.Markdown())
		default:
			_, err = io.WriteString(cmd.OutOrStdout(), changes.Text())
		}
		if err == nil && *strict && changes.Impossible() {
			return errFindings
		}
		return err
	}
	return cmd
}

// compare compiles a spec on both sides of a --from.
func compare(cmd *cobra.Command, request build.Request, from string) (changes *change.Report, err error) {
	request.Files = source.Disk{}
	if left, right, isRange := strings.Cut(from, "..."); isRange {
		left, right = cmp.Or(left, "HEAD"), cmp.Or(right, "HEAD")
		if from, err = gitrepo.MergeBase(request.Path, left, right); err != nil {
			return nil, err
		}
		if right != "HEAD" {
			snapshot, err := gitrepo.Revision(request.Path, right)
			if err != nil {
				return nil, err
			}
			defer snapshot.Close()
			request.Files = snapshot
		}
	}
	after, err := compileClean(cmd, request)
	if err != nil {
		return nil, err
	}
	chart.Fingerprint(after, request.Files)
	before, err := compileRevision(cmd.Context(), after.Spec, from, cmd.ErrOrStderr())
	if errors.Is(err, gitrepo.ErrUnknownRevision) && from == "HEAD" { // no commit yet
		before = &build.Result{}
	} else if err != nil {
		return nil, err
	}
	before.Clusters = slices.DeleteFunc(before.Clusters, func(c *build.Cluster) bool {
		return request.Environment != "" && c.Name != request.Environment
	})
	return change.Compare(before, after), nil
}

// compileRevision compiles a spec as it was at a git revision. If it did not exist then, the result has no clusters.
func compileRevision(ctx context.Context, file, revision string, warnings io.Writer) (*build.Result, error) {
	snapshot, err := gitrepo.Revision(file, revision)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	absent := func() *build.Result {
		fmt.Fprintf(warnings, "nodecfg: %s does not exist at %s, so every cluster counts as new\n", file, revision)
		return &build.Result{}
	}
	if _, err := snapshot.Stat(file); errors.Is(err, fs.ErrNotExist) {
		// The spec may have had another format then, such as nodecfg.cue in place of nodecfg.yaml.
		if !slices.Contains(spec.FileNames, filepath.Base(file)) {
			return absent(), nil
		}
		other, _ := spec.Find(snapshot, filepath.Dir(file))
		if !slices.Contains(spec.FileNames, filepath.Base(other)) {
			return absent(), nil
		}
		file = other
	}
	result, err := compiler.Compile(build.Request{Context: ctx, Path: file, Files: snapshot})
	switch {
	case err != nil:
		return nil, fmt.Errorf("at %s: %w", revision, err)
	case len(result.Clusters) == 0:
		return nil, fmt.Errorf("the spec at %s cannot be read: %w", revision, result.Findings[0])
	case result.Findings.HasErrors():
		// This is only a warning, because the change being compared may be the one that fixes those errors.
		fmt.Fprintf(warnings, "nodecfg: the spec at %s has errors, so the comparison may be incomplete\n", revision)
	}
	chart.Fingerprint(result, snapshot)
	return result, nil
}
