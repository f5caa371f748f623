package cli

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/cli/importer"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// importedName stands for the printed spec in findings.
const importedName = "<imported spec>"

type importCommand struct {
	printer
	kubernetes string
}

func newImport() *cobra.Command {
	c := &importCommand{}
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Print the spec for existing kubeadm files, or for a kind file",
		Long: `Print the spec for the kubeadm files of one cluster, or for one kind file. A FILE may be "-".
Beside kubeadm's files it takes a machine's own: containerd's, static pods, os-release, modules and sysctls.

Equal nodes are folded into pools; secrets and defaults are left out. Whatever else the spec
cannot carry over is named on standard error. Mistakes in the files are reported as by check:
the spec is then still printed, and the exit status is 1.`,
		Example: `  nodecfg import init.yaml join-*.yaml > nodecfg.yaml
  nodecfg import kind.yaml --kubernetes 1.34.3 > nodecfg.yaml`,
		Args: cobra.MinimumNArgs(1),
		RunE: c.run,
	}
	cmd.Flags().StringVar(&c.kubernetes, "kubernetes", "", "the cluster's `version` (default: the files' own)")
	return cmd
}

func (c *importCommand) run(cmd *cobra.Command, paths []string) error {
	texts := source.Overlay{FS: source.Disk{}, Files: map[string][]byte{}}
	var request build.Request
	if err := request.SetPlatform(c.kubernetes, ""); err != nil {
		return err
	}
	files, hostFiles, found, err := readImported(cmd, texts, paths)
	if err != nil {
		return err
	}
	if len(files)+len(hostFiles) < len(paths) {
		return c.print(cmd, texts, &build.Result{Findings: found})
	}
	imported, err := importer.Import(files, request.Kubernetes, hostFiles...)
	if err != nil {
		return err
	}
	if _, err := cmd.OutOrStdout().Write(imported.Spec); err != nil {
		return err
	}
	for _, note := range imported.Notes {
		fmt.Fprintln(cmd.ErrOrStderr(), note)
	}
	found.Add(imported.Faults...)
	for _, file := range files {
		found.Add(check.File(cmd.Context(), file, imported.Version, "")...)
	}
	// Files that are valid one by one may still contradict each other, so the imported spec is compiled too.
	if !found.HasErrors() {
		texts.Files[importedName] = imported.Spec
		built, err := compiler.Compile(build.Request{Context: cmd.Context(), Path: importedName, Files: texts})
		if err != nil {
			return err
		}
		isNoError := func(d diag.Diagnostic) bool { return d.Severity != diag.Error }
		found.Add(slices.DeleteFunc(built.Findings, isNoError)...)
	}
	// A line of these files may hold a credential, so the findings quote no lines.
	for _, file := range files {
		texts.Files[filepath.Clean(file.Name)] = nil
	}
	for _, file := range hostFiles {
		texts.Files[filepath.Clean(file.Name)] = nil
	}
	return c.print(cmd, texts, &build.Result{Findings: found})
}

// readImported returns the kubeadm or kind files that parse, the machine's own files, and the findings of all.
func readImported(
	cmd *cobra.Command, texts source.Overlay, paths []string,
) (files []*manifest.File, hostFiles []source.Document, found diag.List, err error) {
	for _, path := range paths {
		if path == "-" {
			if texts.Files[stdinName], err = source.ReadAll(cmd.InOrStdin()); err != nil {
				return nil, nil, nil, fmt.Errorf("standard input: %w", err)
			}
			path = stdinName
		}
		data, err := texts.ReadFile(path)
		if err != nil {
			return nil, nil, nil, err
		}
		document := source.Document{Name: path, Path: path, Data: data, Embedded: path == stdinName}
		if importer.IsHostFile(document) {
			hostFiles = append(hostFiles, document)
			continue
		}
		file, faults := manifest.Read(path, data, false)
		if found.Add(faults...); file != nil {
			files = append(files, file)
		}
	}
	return files, hostFiles, found, nil
}
