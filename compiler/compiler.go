// Package compiler turns a nodecfg spec into kubeadm, kind, PowerShell and Helm files, and checks
// hand-written kubeadm, kubelet, kube-proxy and kind files.
//
// [Build] and [Check] are the API. A mistake in the input is a [Diagnostic]; an error means that they
// could not run. Neither writes anything or uses the network, and both are safe for concurrent use.
//
// If a spec has CUE or a chart, they start a copy of the running executable to evaluate it within limits on time and
// memory. The copy has NODECFG_WORKER in its environment. It runs some packages' init functions, and never main.
package compiler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/fix"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Options adjusts [Build] and [Check]. The zero value is the default.
type Options struct {
	// Environment, if set, is the one cluster of a spec to compile.
	Environment string
	// Kubernetes, if set, is the version of the nodes' binaries, in place of the one that the input names.
	Kubernetes string
	// OS, if set, is where hand-written files run: "linux" or "windows".
	OS string
	// Containerd, if set, is the version that reads a hand-written config.toml or hosts.toml.
	Containerd string
}

// Result is the outcome of [Build] or [Check].
type Result struct {
	// Files is the output, sorted by path. It is empty after [Check], and if any diagnostic is an error.
	Files []File
	// Diagnostics is in order of file and line.
	Diagnostics []Diagnostic
	// Checked lists the documents that [Check] judged, and Skipped those that it found and could not read.
	Checked []Checked
	Skipped []Skipped
}

// File is one generated file.
type File struct {
	// Path is below the output folder, with forward slashes: prod/nodes/cp1/init.yaml.
	Path string
	// Data must not be changed: files with equal content may share it.
	Data       []byte
	Executable bool
}

// Diagnostic is one finding, as `--format json` prints it.
type Diagnostic struct {
	// Rule is a permanent id; `nodecfg rules` describes each.
	Rule string `json:"rule"`
	// Severity is "error", "warning" or "note".
	Severity string `json:"severity"`
	File     string `json:"file"`
	// Line and Column count from 1.
	Line   int `json:"line"`
	Column int `json:"column"`
	// Path is the place in the document: pools.numa.kubelet.maxPods.
	Path    string `json:"path"`
	Message string `json:"message"`
	Help    string `json:"help"`
	// Affects names the machines and releases concerned: prod/pools/numa.
	Affects []string `json:"affects"`
	// Related are other places that take part in the mistake.
	Related []Related `json:"related,omitempty"`
	// Fix is nil unless text edits can mend the finding.
	Fix *Fix `json:"fix,omitempty"`
}

type (
	// Related is a second place that a [Diagnostic] refers to. It has a File, Line, Column and Message.
	Related = diag.Related
	// Fix mends a [Diagnostic]. It has a Title, and Edits that are applied together.
	Fix = diag.Fix
	// Edit puts Text in place of what stands in File from Line and Column up to EndLine and EndColumn.
	Edit = diag.Edit
	// Checked is a document that was judged. It has a File, Line and Kind.
	Checked = diag.Checked
	// Skipped is a document that was not judged. It has a File, Line and Reason.
	Skipped = diag.Skipped
)

// Error gives the diagnostic on one line.
func (d Diagnostic) Error() string {
	return fmt.Sprintf("%s:%d:%d: %s[%s]: %s", d.File, d.Line, d.Column, d.Severity, d.Rule, d.Message)
}

// Err returns the diagnostics that are errors as one error, or nil. [errors.As] finds a [Diagnostic] in it.
func (r *Result) Err() error {
	var err error
	for _, diagnostic := range r.Diagnostics {
		if diagnostic.Severity == string(diag.Error) {
			err = build.Join(err, diagnostic)
		}
	}
	return err
}

// Build compiles a spec, given as its file or its folder.
func Build(spec string, options Options) (*Result, error) {
	request, err := options.request(spec)
	if err != nil {
		return nil, err
	}
	compiled, err := Compile(request)
	if err != nil {
		return nil, err
	}
	result := newResult(request.Files, compiled)
	if !compiled.Findings.HasErrors() {
		for _, file := range compiled.Files() {
			result.Files = append(result.Files, File{file.Path, file.Data, file.Executable})
		}
		slices.SortFunc(result.Files, func(a, b File) int { return strings.Compare(a.Path, b.Path) })
	}
	return result, nil
}

// Check checks a spec, a hand-written file, or each of those below a folder.
// If some files of a folder cannot be read, it returns both the error and the result of the others.
func Check(path string, options Options) (*Result, error) {
	request, err := options.request(path)
	if err != nil {
		return nil, err
	}
	inspected, err := Inspect(request)
	return newResult(request.Files, inspected...), err
}

func (o Options) request(path string) (build.Request, error) {
	request := build.Request{Path: path, Files: source.Disk{}, Environment: o.Environment}
	err := cmp.Or(request.SetPlatform(o.Kubernetes, o.OS), request.SetContainerd(o.Containerd))
	return request, err
}

func newResult(files source.FS, compiled ...*build.Result) *Result {
	found := build.Findings(compiled)
	fix.Fill(found, files)
	coverage := build.Coverage(compiled)
	result := &Result{Checked: coverage.Checked, Skipped: coverage.Skipped}
	for _, d := range found {
		r := d.Record()
		result.Diagnostics = append(result.Diagnostics, Diagnostic{
			Rule: r.Rule, Severity: string(r.Severity), File: r.File, Line: r.Line, Column: r.Column, Path: r.Path,
			Message: r.Message, Help: r.Help, Affects: r.Affects, Related: r.Related, Fix: r.Fix,
		})
	}
	return result
}
