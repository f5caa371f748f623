// Package cli is the command line: flags in, text out.
package cli

import (
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/nodecfg/nodecfg/internal/data/kube"
)

// version is set by the release build.
var version string

// The exit statuses.
const (
	exitFine     = 0
	exitFindings = 1
	exitFailed   = 2
)

// errFindings ends a command whose input is at fault. The findings have been printed.
var errFindings = errors.New("the input has errors")

// Run runs one command and returns its exit status.
func Run(args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRoot()
	root.SetArgs(append([]string{}, args...))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.Execute(); {
	case err == nil:
		return exitFine
	case errors.Is(err, errFindings):
		return exitFindings
	default:
		fmt.Fprintf(stderr, "nodecfg: %v\n", err)
		return exitFailed
	}
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "nodecfg",
		Short: "Compile a cluster spec into validated node configuration",
		Long: `nodecfg compiles one cluster spec into kubeadm, kind, PowerShell and Helm files,
and refuses to write one that would break a node or be silently ignored by it.

Exit status: 0 fine, 1 errors in the input or drift, 2 could not run.`,
		Example: `  nodecfg init                    write a starter spec
  nodecfg build                   check nodecfg.yaml and write generated/
  nodecfg check kubeadm.yaml      check a file that you already have
  nodecfg explain nodes/cp1       see what a machine will run, and why`,
		Version:       versionText(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	root.AddCommand(newBuild(), newVendor())

	root.AddCommand(newCheck(), newDoctor())
	root.AddCommand(newExplain())
	root.AddCommand(newDiff(), newVerify())

	root.AddCommand(newInit(), newSchema(), newLSP())

	root.AddCommand(newImport())

	root.AddCommand(newRules())

	root.AddCommand(&cobra.Command{
		Use:   "version",
		Short: "Print nodecfg's version and the Kubernetes releases that it knows",
		Args:  cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			fmt.Fprintf(cmd.OutOrStdout(), "nodecfg %s (Kubernetes 1.%d to 1.%d)\n",
				versionText(), kube.OldestMinor, kube.NewestMinor)
		},
	})
	return root
}

func versionText() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// pathArgument returns the one optional path of a command.
func pathArgument(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}

// completeWith offers fixed values for a flag.
func completeWith(cmd *cobra.Command, flag string, values ...string) {
	complete := cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, complete))
}
