package cli

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/output/gitrepo"
	"github.com/nodecfg/nodecfg/internal/output/outdir"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

type buildCommand struct {
	printer
	policies            policyFlag
	output, environment string
	branch, message     string
	check, commit       bool
}

func newBuild() *cobra.Command {
	b := &buildCommand{}
	cmd := &cobra.Command{
		Use:   "build [SPEC]",
		Short: "Check a spec, then write its files",
		Long: `Check a spec, then write its files. SPEC is a file or its folder; the default is the working directory.

A build with an error writes nothing. A build removes its own stale files, and touches no other,
so several specs can share an output folder.`,
		Example: `  nodecfg build
  nodecfg build clusters/prod -o rendered --env staging
  nodecfg build --check
  nodecfg build --commit --branch rendered`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error { return b.run(cmd, pathArgument(args)) },
	}
	b.addFlags(cmd)
	b.policies.addFlag(cmd)
	cmd.Flags().StringVarP(&b.output, "output", "o", "", "the output `folder` (default: generated, beside the spec)")
	cmd.Flags().StringVar(&b.environment, "env", "", "build only the cluster with this `name`")
	cmd.Flags().BoolVar(&b.check, "check", false, "write nothing; fail and show the difference if the output is stale")
	cmd.Flags().BoolVar(&b.commit, "commit", false, "commit the output, and nothing else")
	cmd.Flags().StringVar(&b.branch, "branch", "",
		"with --commit: commit to this `branch`, leaving HEAD, the index and the work tree alone")
	cmd.Flags().StringVarP(&b.message, "message", "m", "",
		"with --commit: the commit's `message` (default: what changed)")
	return cmd
}

func (b *buildCommand) run(cmd *cobra.Command, path string) error {
	if !b.commit && (b.branch != "" || b.message != "") {
		return errors.New("--branch and --message go with --commit")
	}
	if b.check && b.commit {
		return errors.New("--check writes nothing, so it cannot go with --commit")
	}
	// An unset variable in CI must not send the commit to the current branch.
	if cmd.Flags().Changed("branch") && b.branch == "" {
		return errors.New("--branch needs a name")
	}
	request := build.Request{Context: cmd.Context(), Path: path, Files: source.Disk{}, Environment: b.environment}
	if err := b.policies.impose(cmd, &b.printer, &request); err != nil {
		return err
	}
	progress := startProgress(cmd.ErrOrStderr(), "checking the spec")
	defer progress.stop()
	result, err := compiler.Compile(request)
	if err != nil {
		return err
	}
	var summary string
	if !b.fails(result.Findings) {
		dir := cmp.Or(b.output, filepath.Join(filepath.Dir(result.Spec), "generated"))
		output := outdir.Output{Files: result.Files(), Only: b.environment, Specs: map[string]string{}}
		for _, c := range result.Clusters {
			output.Specs[c.Name] = result.Spec
		}
		var found diag.List
		summary, found, err = b.deliver(result.Spec, dir, output, progress)
		result.Findings.Add(found...)
	}
	progress.stop()
	printed := b.print(cmd, source.Disk{}, result)
	fmt.Fprint(b.status(cmd), summary)
	return cmp.Or(err, printed)
}

// deliver compares, commits or writes the output, as the flags ask. It returns a summary for the user.
func (b *buildCommand) deliver(
	spec, dir string, output outdir.Output, progress *progress,
) (string, diag.List, error) {
	if b.check {
		progress.set("comparing " + dir)
		changes, found, err := outdir.Check(dir, output)
		if err != nil || found.HasErrors() {
			return changes.Diff(), found, err
		}
		return dir + " is up to date\n", found, nil
	}
	writing := func(done, total int) { progress.set(fmt.Sprintf("writing %s: %d of %d files", dir, done, total)) }
	if b.commit {
		return b.commitOutput(spec, dir, output, writing)
	}
	changes, found, err := outdir.Write(dir, output, writing)
	switch {
	case err != nil || found.HasErrors():
		return "", found, err
	case changes.Count() == 0:
		return dir + " is up to date\n", found, nil
	}
	added, changed, removed := len(changes.Added), len(changes.Modified), len(changes.Removed)
	return fmt.Sprintf("wrote %s: %d added, %d changed, %d removed\n", dir, added, changed, removed), found, nil
}

func (b *buildCommand) commitOutput(
	spec, dir string, output outdir.Output, writing func(done, total int),
) (string, diag.List, error) {
	options := gitrepo.Options{Branch: b.branch, Message: b.message, BuildArgs: []string{spec}, Progress: writing}
	if b.environment != "" {
		options.BuildArgs = append(options.BuildArgs, "--env", b.environment)
	}
	result, found, err := gitrepo.Commit(dir, output, options)
	switch {
	case err != nil || found.HasErrors():
		return "", found, err
	case result.Hash == "":
		return "nothing to commit: " + dir + " is up to date\n", found, nil
	}
	branch := cmp.Or(result.Branch, "the detached HEAD")
	summary := fmt.Sprintf("committed %.7s to %s: %s\n", result.Hash, branch, result.Subject)
	if len(result.SkippedHooks) > 0 {
		summary += "git's hooks did not run: " + strings.Join(result.SkippedHooks, ", ") + "\n"
	}
	return summary, found, nil
}
