package lsp

import (
	"context"
	"maps"
	"slices"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"
)

// document is a file that is open in the editor.
type document struct {
	uri     protocol.DocumentUri
	version protocol.Integer
	text    []byte

	// specs searches once for the specs that the document is a part of. It is nil until a question is asked, and
	// again once a file has changed on disk.
	specs func() []string

	// verdict is the last check that was still current when it ended.
	verdict
	// busy is set while a check runs, and stale if that check's input has changed since it began.
	busy, stale bool
	// cancel stops the running check. It is nil until the first check begins.
	cancel context.CancelFunc
}

// supersede marks the document's running check, if any, as out of date, and stops it.
func (d *document) supersede() {
	if d.stale = true; d.cancel != nil {
		d.cancel()
	}
}

// workspace keeps the editor's diagnostics in step with its documents. Each document is checked as soon as
// it changes. An edit cancels the running check, and the next check covers all edits made by then.
type workspace struct {
	checker checker
	publish func(protocol.PublishDiagnosticsParams)
	tasks   sync.WaitGroup
	// publishing keeps messages in order without holding mutex while the editor is slow to read.
	publishing sync.Mutex

	mutex   sync.Mutex
	checked *sync.Cond
	// documents and unpublished are by path.
	documents   map[string]*document
	unpublished map[string]protocol.DocumentUri
}

func newWorkspace(checker checker, publish func(protocol.PublishDiagnosticsParams)) *workspace {
	w := &workspace{
		checker:     checker,
		publish:     publish,
		documents:   map[string]*document{},
		unpublished: map[string]protocol.DocumentUri{},
	}
	w.checked = sync.NewCond(&w.mutex)
	return w
}

func (w *workspace) open(params protocol.DidOpenTextDocumentParams) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	item, path := params.TextDocument, pathOf(params.TextDocument.URI)
	if w.documents[path] == nil {
		w.documents[path] = &document{}
	}
	d := w.documents[path]
	d.uri, d.version, d.text = item.URI, item.Version, []byte(item.Text)
	w.changed(path)
}

func (w *workspace) change(params protocol.DidChangeTextDocumentParams) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	path := pathOf(params.TextDocument.URI)
	d := w.documents[path]
	if d == nil {
		return
	}
	for _, change := range params.ContentChanges {
		switch change := change.(type) {
		case protocol.TextDocumentContentChangeEventWhole:
			d.text = []byte(change.Text)
		case protocol.TextDocumentContentChangeEvent:
			d.text = newText(d.text).replace(*change.Range, change.Text)
		}
	}
	d.version = params.TextDocument.Version
	w.changed(path)
}

func (w *workspace) close(params protocol.DidCloseTextDocumentParams) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	path := pathOf(params.TextDocument.URI)
	if d := w.documents[path]; d != nil {
		d.supersede()
		w.setVerdict(path, d, verdict{})
		delete(w.documents, path)
		w.changed(path)
		w.checked.Broadcast()
		w.tasks.Go(w.flush)
	}
}

// diskChanged checks every document again: any may name a file that has changed or appeared.
func (w *workspace) diskChanged() {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for path, d := range w.documents {
		d.specs = nil
		w.schedule(path, d)
	}
}

// changed schedules a check of each document that depends on a file. That includes every document that is being
// checked, since its check may yet read the file.
func (w *workspace) changed(file string) {
	for path, d := range w.documents {
		if path == file || d.reads[file] || d.busy {
			w.schedule(path, d)
		}
	}
}

func (w *workspace) schedule(path string, d *document) {
	if d.supersede(); !d.busy {
		d.busy = true
		w.tasks.Go(func() {
			w.checkUntilCurrent(path, d)
			w.flush()
		})
	}
}

func (w *workspace) checkUntilCurrent(path string, d *document) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for d.stale && w.documents[path] == d {
		d.stale = false
		open := w.snapshot()
		ctx, cancel := context.WithCancel(context.Background())
		d.cancel = cancel
		w.mutex.Unlock()
		result := w.checker.check(ctx, path, open)
		cancel()
		w.mutex.Lock()
		if !d.stale && w.documents[path] == d {
			w.setVerdict(path, d, result)
		}
	}
	d.busy = false
	w.checked.Broadcast()
}

// snapshot is called with the mutex held.
func (w *workspace) snapshot() snapshot {
	open := snapshot{texts: map[string][]byte{}, uris: map[string]protocol.DocumentUri{}}
	for path, d := range w.documents {
		open.texts[path], open.uris[path] = d.text, d.uri
	}
	return open
}

// readers returns the other documents whose last check has read a file. It is called with the mutex held.
func (w *workspace) readers(file string) (paths []string) {
	for _, path := range slices.Sorted(maps.Keys(w.documents)) {
		if path != file && w.documents[path].reads[file] {
			paths = append(paths, path)
		}
	}
	return paths
}

// setVerdict replaces a document's verdict, and queues each file that has findings in the old or the new one.
func (w *workspace) setVerdict(path string, d *document, next verdict) {
	for _, found := range slices.Concat(d.findings, next.findings) {
		if w.unpublished[found.path] == "" {
			w.unpublished[found.path] = uriOf(found.path)
		}
	}
	w.unpublished[path], d.verdict = d.uri, next
}

// flush publishes the files whose findings have changed. It skips a file that a running check depends on:
// that check publishes the file when it ends.
func (w *workspace) flush() {
	w.publishing.Lock()
	defer w.publishing.Unlock()
	for _, message := range w.takeUnpublished() {
		w.publish(message)
	}
}

func (w *workspace) takeUnpublished() (messages []protocol.PublishDiagnosticsParams) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for _, path := range slices.Sorted(maps.Keys(w.unpublished)) {
		if !w.settled(path) {
			continue
		}
		message := protocol.PublishDiagnosticsParams{URI: w.unpublished[path], Diagnostics: []protocol.Diagnostic{}}
		if d := w.documents[path]; d != nil {
			message.URI, message.Version = d.uri, new(protocol.UInteger(max(d.version, 0)))
		}
		for _, found := range w.findingsIn(path) {
			message.Diagnostics = append(message.Diagnostics, found.Diagnostic)
		}
		messages = append(messages, message)
		delete(w.unpublished, path)
	}
	return messages
}

func (w *workspace) settled(file string) bool {
	for path, d := range w.documents {
		if d.busy && (path == file || d.reads[file]) {
			return false
		}
	}
	return true
}

// findingsIn returns what the checks of all documents say of one file, each finding once.
func (w *workspace) findingsIn(file string) (all []finding) {
	type identity struct {
		place   protocol.Range
		message string
	}
	seen := map[identity]bool{}
	for _, path := range slices.Sorted(maps.Keys(w.documents)) {
		for _, found := range w.documents[path].findings {
			if id := (identity{found.Range, found.Message}); found.path == file && !seen[id] {
				all, seen[id] = append(all, found), true
			}
		}
	}
	return all
}

// settledFindings returns the findings in a file's latest text, once they are known, with the documents as they then
// are, and those of them that read the file.
func (w *workspace) settledFindings(path string) (found []finding, open snapshot, readers []string) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for !w.settled(path) {
		w.checked.Wait()
	}
	return w.findingsIn(path), w.snapshot(), w.readers(path)
}

// drain waits until every check has ended and been published.
func (w *workspace) drain() { w.tasks.Wait() }
