// Package lsptest plays an editor, for tests of nodecfg's language server and of others.
package lsptest

import (
	"context"
	"encoding/json"
	"io"
	"net/url"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"
)

const patience = 5 * time.Minute

// Diagnostic holds the fields that tests read. glsp's own type cannot decode the code, which is the rule's id.
type Diagnostic struct {
	Range    protocol.Range
	Severity protocol.DiagnosticSeverity
	Code     json.RawMessage
	Message  string

	RelatedInformation []protocol.DiagnosticRelatedInformation
}

// Rule returns the diagnostic's code.
func (d Diagnostic) Rule() string { return strings.Trim(string(d.Code), `"`) }

// Published is one publishDiagnostics message.
type Published struct {
	URI         string
	Version     int32
	Diagnostics []Diagnostic
}

// Editor is a client of one server.
type Editor struct {
	t        testing.TB
	conn     *jsonrpc2.Conn
	incoming chan Published
	backlog  map[string][]Published
	versions map[string]int32
}

// Connect returns an editor on a server's streams. It has sent nothing yet.
func Connect(t testing.TB, fromServer io.Reader, toServer io.WriteCloser) *Editor {
	e := &Editor{
		t:        t,
		incoming: make(chan Published, 4096),
		backlog:  map[string][]Published{},
		versions: map[string]int32{},
	}
	pipes := struct {
		io.Reader
		io.WriteCloser
	}{fromServer, toServer}
	stream := jsonrpc2.NewBufferedStream(pipes, jsonrpc2.VSCodeObjectCodec{})
	e.conn = jsonrpc2.NewConn(context.Background(), stream, jsonrpc2.HandlerWithError(e.handle).SuppressErrClosed())
	t.Cleanup(func() { _ = e.conn.Close() })
	return e
}

// Start runs a server's command and connects to it. The process ends with the test.
func Start(t testing.TB, cmd *exec.Cmd) *Editor {
	t.Helper()
	toServer, _ := cmd.StdinPipe()
	fromServer, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	return Connect(t, fromServer, toServer)
}

func (e *Editor) handle(_ context.Context, _ *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
	switch request.Method {
	case protocol.ServerTextDocumentPublishDiagnostics:
		var published Published
		err := json.Unmarshal(*request.Params, &published)
		e.incoming <- published
		return nil, err
	case protocol.ServerWorkspaceConfiguration:
		// Keeps yaml-language-server from fetching catalogs of schemas.
		return json.RawMessage(`[{"validate": true, "hover": true, "completion": true,
			"schemaStore": {"enable": false}, "kubernetesCRDStore": {"enable": false}}, {}, {}, {}, {}]`), nil
	}
	return nil, nil
}

// Try sends a request, and decodes its answer into result.
func (e *Editor) Try(method string, params, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return e.conn.Call(ctx, method, params, result)
}

// Call is Try for a request that must succeed.
func (e *Editor) Call(method string, params, result any) {
	e.t.Helper()
	if err := e.Try(method, params, result); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

// Notify sends a notification.
func (e *Editor) Notify(method string, params any) {
	e.t.Helper()
	if err := e.conn.Notify(context.Background(), method, params); err != nil {
		e.t.Fatalf("%s: %v", method, err)
	}
}

// Initialize sends `initialize` and `initialized`. options is the JSON of the initializationOptions.
func (e *Editor) Initialize(options string) {
	e.t.Helper()
	e.Call(protocol.MethodInitialize, json.RawMessage(`{"processId": null, "rootUri": null,
		"capabilities": {"workspace": {"configuration": true}}, "initializationOptions": `+options+`}`), nil)
	e.Notify(protocol.MethodInitialized, struct{}{})
}

// Type opens a document with this text, or replaces the text of an open one. It returns the text's version.
func (e *Editor) Type(uri, text string) int32 {
	e.t.Helper()
	e.versions[uri]++
	if e.versions[uri] == 1 {
		e.Notify(protocol.MethodTextDocumentDidOpen, protocol.DidOpenTextDocumentParams{
			TextDocument: protocol.TextDocumentItem{URI: uri, LanguageID: "yaml", Version: 1, Text: text},
		})
	} else {
		e.Notify(protocol.MethodTextDocumentDidChange, protocol.DidChangeTextDocumentParams{
			TextDocument: protocol.VersionedTextDocumentIdentifier{
				TextDocumentIdentifier: Document(uri), Version: e.versions[uri],
			},
			ContentChanges: []any{protocol.TextDocumentContentChangeEventWhole{Text: text}},
		})
	}
	return e.versions[uri]
}

// Check types a text and waits for its diagnostics. The server must send the version with them.
func (e *Editor) Check(uri, text string) []Diagnostic {
	e.t.Helper()
	for version := e.Type(uri, text); ; {
		if published := e.Next(uri); published.Version == version {
			return published.Diagnostics
		}
	}
}

// Close closes a document.
func (e *Editor) Close(uri string) {
	e.t.Helper()
	delete(e.versions, uri)
	e.Notify(protocol.MethodTextDocumentDidClose, protocol.DidCloseTextDocumentParams{TextDocument: Document(uri)})
}

// Next waits for the next diagnostics of a document.
func (e *Editor) Next(uri string) Published {
	e.t.Helper()
	for len(e.backlog[uri]) == 0 {
		select {
		case published := <-e.incoming:
			e.backlog[published.URI] = append(e.backlog[published.URI], published)
		case <-time.After(patience):
			e.t.Fatalf("no diagnostics for %s; others: %+v", uri, e.backlog)
		}
	}
	next := e.backlog[uri][0]
	e.backlog[uri] = e.backlog[uri][1:]
	return next
}

// Fixes returns the edit of each quick fix at a range.
func (e *Editor) Fixes(uri string, place protocol.Range) (edits []protocol.TextEdit) {
	e.t.Helper()
	var actions []struct{ Edit protocol.WorkspaceEdit }
	params := protocol.CodeActionParams{TextDocument: Document(uri), Range: place}
	e.Call(protocol.MethodTextDocumentCodeAction, params, &actions)
	for _, action := range actions {
		edits = append(edits, action.Edit.Changes[uri]...)
	}
	return edits
}

// TypeAt types a text without its ‸, and returns that text and the place of the ‸.
func (e *Editor) TypeAt(uri, marked string) (text string, at protocol.TextDocumentPositionParams) {
	e.t.Helper()
	before, after, _ := strings.Cut(marked, "‸")
	e.Type(uri, before+after)
	line := before[strings.LastIndex(before, "\n")+1:]
	return before + after, protocol.TextDocumentPositionParams{
		TextDocument: Document(uri),
		Position: protocol.Position{
			Line:      protocol.UInteger(strings.Count(before, "\n")),
			Character: protocol.UInteger(len(utf16.Encode([]rune(line)))),
		},
	}
}

// Completion holds the fields of a completion item that tests read.
type Completion struct {
	Label    string
	TextEdit protocol.TextEdit
}

// Complete returns the completions at a place.
func (e *Editor) Complete(at protocol.TextDocumentPositionParams) []Completion {
	e.t.Helper()
	var list struct{ Items []Completion }
	e.Call(protocol.MethodTextDocumentCompletion, at, &list)
	return list.Items
}

// Hover returns the hover text at a place, and the range that it is about.
func (e *Editor) Hover(at protocol.TextDocumentPositionParams) (string, protocol.Range) {
	e.t.Helper()
	var hover struct {
		Contents struct{ Value string }
		Range    protocol.Range
	}
	e.Call(protocol.MethodTextDocumentHover, at, &hover)
	return hover.Contents.Value, hover.Range
}

// Apply makes an edit. It finds the range with glsp's code, so that a mistake in the server's positions shows.
func Apply(text string, edit protocol.TextEdit) string {
	start, end := edit.Range.IndexesIn(text)
	return text[:start] + edit.NewText + text[end:]
}

// Document names a document in a request.
func Document(uri string) protocol.TextDocumentIdentifier {
	return protocol.TextDocumentIdentifier{URI: uri}
}

// URI returns the URI of the file at the joined, absolute path.
func URI(path ...string) string {
	joined := filepath.ToSlash(filepath.Join(path...))
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(joined, "/")}).String()
}
