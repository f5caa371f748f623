package lsp

import (
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/output/report"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// checker runs the compiler on one document, and puts its findings in the protocol's terms.
type checker struct {
	inspect func(build.Request) ([]*build.Result, error)
	// version and os are for hand-written files; a spec names its own.
	version kube.Version
	os      kube.OS
	log     *log.Logger
}

// verdict is the outcome of checking one document.
type verdict struct {
	// findings may lie in the files that the document names.
	findings []finding
	// reads holds the paths that the check tried to read.
	reads map[string]bool
}

type finding struct {
	protocol.Diagnostic
	path string
	// text is the file as it was checked, and replacement what mends Range in it.
	text        *text
	replacement string
}

// recorder notes what a check reads.
type recorder struct {
	source.Overlay
	mutex sync.Mutex
	reads map[string]bool
}

func (r *recorder) ReadFile(name string) ([]byte, error) {
	r.mutex.Lock()
	r.reads[filepath.Clean(name)] = true
	r.mutex.Unlock()
	return r.Overlay.ReadFile(name)
}

func (c checker) check(path string, unsaved map[string][]byte) verdict {
	files := &recorder{Overlay: source.Overlay{FS: source.Disk{}, Files: unsaved}, reads: map[string]bool{}}
	request := build.Request{Path: path, Files: files}
	if !spec.Is(path, unsaved[path]) {
		request.Kubernetes, request.OS = c.version, c.os
	}
	results, err := c.guarded(request)
	found := build.Findings(results)
	if err != nil {
		found.Add(diag.Errorf("", "nodecfg could not check this file: %v", err).InFile(path))
	}
	v := verdict{reads: files.reads}
	own := newText(unsaved[path])
	for file, inFile := range byFile(found, path) {
		if file == path {
			v.findings = append(v.findings, convert(inFile, file, own)...)
			continue
		}
		other, readable := readText(files.Overlay, file)
		if !readable { // such as a template inside a chart's archive
			for _, d := range inFile {
				v.findings = append(v.findings, pointTo(diag.List{d}, path, own))
			}
			continue
		}
		converted, pointer := convert(inFile, file, other), pointTo(inFile, path, own)
		for _, each := range converted {
			pointer.RelatedInformation = append(pointer.RelatedInformation,
				protocol.DiagnosticRelatedInformation{Location: protocol.Location{URI: uriOf(file), Range: each.Range}, Message: each.Message})
		}
		v.findings = append(append(v.findings, converted...), pointer)
	}
	slices.SortStableFunc(v.findings, func(a, b finding) int { return compare(a.Range.Start, b.Range.Start) })
	return v
}

// guarded keeps a fault in one check from ending the server.
func (c checker) guarded(request build.Request) (results []*build.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.log.Printf("checking %s: %v\n%s", request.Path, cause, debug.Stack())
			err = errors.New("it has a bug, which the language server's log shows")
		}
	}()
	return c.inspect(request)
}

func byFile(found diag.List, fallback string) map[string]diag.List {
	files := map[string]diag.List{}
	for _, d := range found {
		file := fallback
		if d.File != "" {
			file = filepath.Clean(d.File)
		}
		files[file] = append(files[file], d)
	}
	return files
}

// readText returns a file as an editor shows it.
func readText(files source.Overlay, path string) (*text, bool) {
	if data, open := files.Files[path]; open {
		return newText(data), true
	}
	data, err := files.ReadFile(path)
	return newText(load.Text(data)), err == nil
}

var severities = map[diag.Severity]protocol.DiagnosticSeverity{
	diag.Error: protocol.DiagnosticSeverityError, diag.Warning: protocol.DiagnosticSeverityWarning, diag.Note: protocol.DiagnosticSeverityInformation,
}

func convert(found diag.List, path string, in *text) []finding {
	converted := make([]finding, len(found))
	for i, d := range found {
		converted[i] = finding{Diagnostic: diagnostic(d, in.span(d.Line, d.Column, d.Width)), path: path, text: in}
		if d.Width > 0 {
			converted[i].replacement = d.Replacement
		}
	}
	return converted
}

func diagnostic(d diag.Diagnostic, place protocol.Range) protocol.Diagnostic {
	converted := protocol.Diagnostic{Range: place, Severity: new(severities[d.Severity]), Source: new("nodecfg"), Message: report.FullMessage(d)}
	if d.Rule != "" {
		converted.Code = &protocol.IntegerOrString{Value: d.Rule}
	}
	if rule := rules.Lookup(d.Rule); rule != nil && rule.Upstream != "" {
		converted.CodeDescription = &protocol.CodeDescription{HRef: rule.Upstream}
	}
	return converted
}

// pointTo shows the worst of another file's findings where a document names that file, or a folder above it.
// Without it, a spec that does not build would look clean.
func pointTo(found diag.List, path string, in *text) finding {
	worst := slices.MinFunc(found, func(a, b diag.Diagnostic) int { return int(severities[a.Severity] - severities[b.Severity]) })
	name, err := filepath.Rel(filepath.Dir(path), worst.File)
	if err != nil {
		name = worst.File
	}
	worst.Message = fmt.Sprintf("%s:%d: %s", filepath.ToSlash(name), worst.Line, worst.Message)
	if len(found) > 1 {
		worst.Message += fmt.Sprintf(" (and %d more in that file)", len(found)-1)
	}
	place, named := in.find(filepath.ToSlash(name))
	for ; !named && filepath.Dir(name) != name && filepath.Dir(name) != "."; name = filepath.Dir(name) {
		place, named = in.find(filepath.ToSlash(filepath.Dir(name)))
	}
	return finding{Diagnostic: diagnostic(worst, place), path: path, text: in}
}
