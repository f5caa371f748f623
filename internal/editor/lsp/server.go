// Package lsp is the language server: the compiler's own findings on unsaved text, with their fixes, and the
// completion, hover and definitions of package assist.
//
// The protocol's types come from glsp, and not from go.lsp.dev/protocol. As of v1.0.1 that package rewrites URIs as it
// decodes them (file:///C:/a+b becomes file:///c%3A/a%2Bb), so diagnostics would go back under a name that the editor
// did not send. It also links about 1 MB of code, with a second JSON and JSON-RPC library, where glsp links 30 kB.
package lsp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"sync"

	"github.com/sourcegraph/jsonrpc2"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// ErrNoShutdown reports an `exit` with no `shutdown` before it, for which the protocol wants exit status 1.
var ErrNoShutdown = errors.New("the editor sent exit without shutdown")

// Platform says where hand-written files run. It is also the form of an editor's initializationOptions.
type Platform struct {
	Kubernetes string `json:"kubernetes"`
	OS         string `json:"os"`
}

// Options configures a server.
type Options struct {
	// Platform holds the defaults for what the editor leaves out.
	Platform
	// Version is nodecfg's own.
	Version string
	Log     io.Writer

	// inspect stands in for the compiler in tests.
	inspect func(build.Request) ([]*build.Result, error)
}

const codeNotInitialized = -32002

type phase int

const (
	starting phase = iota
	running
	shutDown
)

// server answers messages, one at a time. Checks run beside it, in the workspace.
type server struct {
	Options
	log       *log.Logger
	phase     phase
	workspace *workspace
	ended     chan error
	// pending maps the id of each request that is being answered to its context.CancelFunc.
	pending sync.Map
}

// Serve speaks the Language Server Protocol until the editor says exit, or its input ends.
func Serve(in io.Reader, out io.Writer, options Options) error {
	if err := new(build.Request).SetPlatform(options.Kubernetes, options.OS); err != nil {
		return err
	}
	if options.inspect == nil {
		options.inspect = compiler.InspectIfKnown
	}
	s := &server{Options: options, log: log.New(options.Log, "nodecfg: ", 0), ended: make(chan error, 1)}
	conn := jsonrpc2.NewConn(context.Background(), newStream(in, out, s.inputEnded), s, jsonrpc2.SetLogger(s.log))
	<-conn.DisconnectNotify()
	select {
	case err := <-s.ended:
		return err
	default:
		return errors.New("the editor no longer reads")
	}
}

func (s *server) inputEnded(err error) {
	if s.phase == running {
		s.workspace.drain()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	s.end(err)
}

// end records the first reason to stop.
func (s *server) end(err error) {
	select {
	case s.ended <- err:
	default:
	}
}

// Handle implements jsonrpc2.Handler.
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) {
	answer := func(ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request) (any, error) {
		return s.answer(ctx, conn, request)
	}
	switch {
	case request.Method == protocol.MethodExit:
		if s.phase != shutDown {
			s.end(ErrNoShutdown)
		}
		s.end(nil)
		_ = conn.Close() // it fails only if it is closed already
	case request.Notif && s.phase == running:
		if err := s.notified(request); err != nil {
			s.log.Printf("%s: %v", request.Method, err)
		}
	case request.Notif:
	case s.phase != running:
		jsonrpc2.HandlerWithError(answer).Handle(ctx, conn, request)
	case request.Method == protocol.MethodTextDocumentCodeAction:
		answerLater(ctx, s, conn, request, s.workspace.fixing)
	case request.Method == protocol.MethodTextDocumentCompletion:
		answerLater(ctx, s, conn, request, asking(s.workspace, complete))
	case request.Method == protocol.MethodTextDocumentHover:
		answerLater(ctx, s, conn, request, asking(s.workspace, hover))
	case request.Method == protocol.MethodTextDocumentDefinition:
		answerLater(ctx, s, conn, request, asking(s.workspace, definition))
	default:
		jsonrpc2.HandlerWithError(answer).Handle(ctx, conn, request)
	}
}

func (s *server) answer(
	ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request,
) (*protocol.InitializeResult, error) {
	switch initialize := request.Method == protocol.MethodInitialize; {
	case s.phase == starting && initialize:
		return s.initialize(ctx, conn, request)
	case s.phase == starting:
		return nil, &jsonrpc2.Error{Code: codeNotInitialized, Message: "the server is not initialized"}
	case s.phase == shutDown || initialize:
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: "it is too late for " + request.Method}
	case request.Method == protocol.MethodShutdown:
		s.workspace.drain()
		s.phase = shutDown
		return nil, nil
	}
	return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "nodecfg does not offer " + request.Method}
}

func (s *server) initialize(
	ctx context.Context, conn *jsonrpc2.Conn, request *jsonrpc2.Request,
) (*protocol.InitializeResult, error) {
	asked, err := askedPlatform(request)
	var platform build.Request
	if err == nil {
		err = platform.SetPlatform(cmp.Or(asked.Kubernetes, s.Kubernetes), cmp.Or(asked.OS, s.OS))
	}
	if err != nil {
		return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()}
	}
	publish := func(params protocol.PublishDiagnosticsParams) {
		err := conn.Notify(ctx, protocol.ServerTextDocumentPublishDiagnostics, params)
		if err != nil && !errors.Is(err, jsonrpc2.ErrClosed) {
			s.log.Print(err)
		}
	}
	s.workspace = newWorkspace(checker{s.inspect, platform.Kubernetes, platform.OS, s.log}, publish)
	s.phase = running
	return &protocol.InitializeResult{
		ServerInfo: &protocol.InitializeResultServerInfo{Name: "nodecfg", Version: &s.Version},
		Capabilities: protocol.ServerCapabilities{
			TextDocumentSync: protocol.TextDocumentSyncOptions{
				OpenClose: new(true), Change: new(protocol.TextDocumentSyncKindFull), Save: true,
			},
			CodeActionProvider: protocol.CodeActionOptions{
				CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, kindFixAll},
			},
			CompletionProvider: &protocol.CompletionOptions{TriggerCharacters: completionTriggers},
			HoverProvider:      true,
			DefinitionProvider: true,
		},
	}, nil
}

// askedPlatform reads the initializationOptions of an `initialize` request.
func askedPlatform(request *jsonrpc2.Request) (asked Platform, err error) {
	var params struct {
		Options json.RawMessage `json:"initializationOptions"`
	}
	if err := decode(request, &params); err != nil {
		return asked, err
	}
	// Only an object counts. Neovim sends empty options as [], since Lua cannot tell an empty map from an empty list.
	isObject := len(params.Options) > 0 && params.Options[0] == '{'
	if isObject && json.Unmarshal(params.Options, &asked) != nil {
		return asked, errors.New(`initializationOptions takes text, as in {"kubernetes": "1.34", "os": "linux"}`)
	}
	return asked, nil
}

func (s *server) notified(request *jsonrpc2.Request) error {
	switch request.Method {
	case protocol.MethodTextDocumentDidOpen:
		return with(request, s.workspace.open)
	case protocol.MethodTextDocumentDidChange:
		return with(request, s.workspace.change)
	case protocol.MethodTextDocumentDidClose:
		return with(request, s.workspace.close)
	case protocol.MethodCancelRequest:
		return with(request, s.cancel)
	case protocol.MethodTextDocumentDidSave, protocol.MethodWorkspaceDidChangeWatchedFiles:
		s.workspace.diskChanged()
	}
	return nil
}

func with[Params any](request *jsonrpc2.Request, handle func(Params)) error {
	var params Params
	err := decode(request, &params)
	if err == nil {
		handle(params)
	}
	return err
}

func decode[Params any](request *jsonrpc2.Request, params *Params) error {
	if request.Params == nil {
		return fmt.Errorf("%s needs params", request.Method)
	}
	return json.Unmarshal(*request.Params, params)
}
