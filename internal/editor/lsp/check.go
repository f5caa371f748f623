package lsp

import (
	"context"
	"errors"
	"log"
	"path/filepath"
	"runtime/debug"
	"slices"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/internal/check/fix"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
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

// snapshot holds the open documents, by path, as they were when a check began.
type snapshot struct {
	texts map[string][]byte
	uris  map[string]protocol.DocumentUri
}

// files is the disk, with the open documents in place of their files.
func (s snapshot) files() source.Overlay { return source.Overlay{FS: source.Disk{}, Files: s.texts} }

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

// request returns the compiler's request for an open document.
func (c checker) request(ctx context.Context, path string, open snapshot) build.Request {
	request := build.Request{Context: ctx, Path: path, Files: open.files()}
	if !spec.Is(path, open.texts[path]) {
		request.Kubernetes, request.OS = c.version, c.os
	}
	return request
}

// check checks one open document. If ctx is cancelled, the verdict is empty.
func (c checker) check(ctx context.Context, path string, open snapshot) verdict {
	files := &recorder{Overlay: open.files(), reads: map[string]bool{}}
	request := c.request(ctx, path, open)
	request.Files = files
	found, err := c.guarded(request)
	if ctx.Err() != nil {
		return verdict{}
	}
	if err != nil {
		found.Add(diag.Errorf("", "nodecfg could not check this file: %v", err).InFile(path))
	}
	return verdict{findings: newConverter(path, open).findings(found), reads: files.reads}
}

// guarded returns the findings with their fixes.
func (c checker) guarded(request build.Request) (found diag.List, err error) {
	defer survive(c.log, "checking "+request.Path, &err)
	results, err := c.inspect(request)
	found = build.Findings(results)
	fix.Fill(found, request.Files)
	if mayBeBase(results) {
		excuse(found)
	}
	return found, err
}

// mayBeBase reports whether a file was checked as a spec although it has neither a cluster's name nor a spec's file
// name. That is how a base looks until some spec extends it.
func mayBeBase(results []*build.Result) bool {
	return len(results) == 1 && len(results[0].Clusters) > 0 && results[0].Clusters[0].Name == "" &&
		!slices.Contains(spec.FileNames, filepath.Base(results[0].Spec))
}

// excuse lowers the errors that a spec could put right by laying itself over the file.
func excuse(found diag.List) {
	for i := range found {
		d := &found[i]
		switch rule := rules.Lookup(d.Rule); {
		case d.Rule == "missing-field":
			d.Severity = diag.Note
		case d.Severity != diag.Error || rule == nil || rule.Mandatory || d.Rule == "unknown-field":
			continue
		default:
			d.Severity = diag.Warning
		}
		d.Caveat.Help = "a base may leave this to the specs that extend it, but none extends this file yet"
	}
}

// survive, when deferred, turns a panic into an error, so that the server keeps running.
func survive(log *log.Logger, task string, err *error) {
	if cause := recover(); cause != nil {
		log.Printf("%s: %v\n%s", task, cause, debug.Stack())
		*err = errors.New("it has a bug, which the language server's log shows")
	}
}
