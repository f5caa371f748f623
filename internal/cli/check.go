package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// stdinName stands for `-` in findings.
const stdinName = "<stdin>"

type checkCommand struct {
	printer
	policies                                policyFlag
	kubernetes, containerd, os, environment string
	together                                bool
}

func newCheck() *cobra.Command {
	c := &checkCommand{printer: printer{coverage: true}}
	cmd := &cobra.Command{
		Use:   "check [PATH...]",
		Short: "Check specs, and hand-written kubeadm, kubelet, kube-proxy and kind files",
		Long: `Check specs, and hand-written kubeadm, kubelet, kube-proxy and kind files.

PATH is a file, a folder or "-"; the default is the working directory. In a folder, other YAML and
nodecfg's own output are passed over. On a spec, --kubernetes previews an upgrade.`,
		Example: `  nodecfg check
  nodecfg check kubeadm.yaml --kubernetes 1.34.3
  nodecfg check /etc/containerd/config.toml --containerd 2.1
  nodecfg check --os windows - < config.yaml
  nodecfg check --format sarif > nodecfg.sarif`,
		RunE: c.run,
	}
	c.addFlags(cmd)
	cmd.Flags().StringVar(&c.kubernetes, "kubernetes", "",
		"the `version` of the nodes' binaries (default: the file's own)")
	cmd.Flags().StringVar(&c.containerd, "containerd", "",
		"the `version` of containerd that reads config.toml and hosts.toml (default: inferred)")
	cmd.Flags().StringVar(&c.os, "os", "",
		"the `OS` that hand-written files run on: linux or windows (default: inferred)")
	cmd.Flags().StringVar(&c.environment, "env", "", "of a spec, check only the cluster with this `name`")
	cmd.Flags().BoolVar(&c.together, "together", false,
		"the files are one machine's, so check them against each other too")
	c.policies.addFlag(cmd)
	completeWith(cmd, "os", "linux", "windows")
	return cmd
}

func (c *checkCommand) run(cmd *cobra.Command, paths []string) error {
	files := source.Overlay{FS: source.Disk{}, Files: map[string][]byte{}}
	request := build.Request{Context: cmd.Context(), Files: files, Environment: c.environment}
	if err := cmp.Or(request.SetPlatform(c.kubernetes, c.os), request.SetContainerd(c.containerd)); err != nil {
		return err
	}
	if err := c.policies.impose(cmd, &c.printer, &request); err != nil {
		return err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	progress := startProgress(cmd.ErrOrStderr(), "checking")
	defer progress.stop()

	// A path that cannot be read does not keep the others from being checked.
	var results []*build.Result
	var failures error
	if c.together {
		results, failures = compiler.Together(request, paths)
		paths = nil
	}
	for _, path := range paths {
		var err error
		if request.Path = path; path == "-" {
			request.Path = stdinName
			if files.Files[stdinName], err = source.ReadAll(cmd.InOrStdin()); err != nil {
				return fmt.Errorf("standard input: %w", err)
			}
		}
		inspected, err := compiler.Inspect(request)
		results, failures = append(results, inspected...), build.Join(failures, err)
	}
	progress.stop()
	printed := c.print(cmd, files, results...)
	if c.isText() {
		printCoverage(cmd.OutOrStdout(), build.Coverage(results), printed == nil && failures == nil)
	}
	return cmp.Or(failures, printed)
}
