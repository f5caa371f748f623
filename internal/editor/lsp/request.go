package lsp

import (
	"context"

	"github.com/sourcegraph/jsonrpc2"
)

const codeCancelled = -32800

// answerLater calls prepare at once, so that it sees the documents as they are before the next edit. The work that
// prepare returns gets a goroutine, so that edits are not held up.
func answerLater[Params, Answer any](
	ctx context.Context, s *server, conn *jsonrpc2.Conn, request *jsonrpc2.Request,
	prepare func(context.Context, Params) func() Answer,
) {
	wanted, cancel := context.WithCancel(ctx)
	s.pending.Store(request.ID, cancel)
	var params Params
	var work func() Answer
	refusal := decode(request, &params)
	if refusal == nil {
		work = prepare(wanted, params)
	}
	answer := func(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (_ any, err error) {
		defer cancel()
		defer s.pending.Delete(request.ID)
		defer survive(s.log, request.Method, &err)
		if refusal != nil {
			return nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: refusal.Error()}
		}
		if result := work(); wanted.Err() == nil {
			return result, nil
		}
		return nil, &jsonrpc2.Error{Code: codeCancelled, Message: "the editor has cancelled the request"}
	}
	s.workspace.tasks.Go(func() { jsonrpc2.HandlerWithError(answer).SuppressErrClosed().Handle(ctx, conn, request) })
}

// cancel stops the work on a request. Editors ask for fixes at each move of the cursor, and cancel at the next.
func (s *server) cancel(params struct{ ID jsonrpc2.ID }) {
	if cancel, isPending := s.pending.Load(params.ID); isPending {
		cancel.(context.CancelFunc)()
	}
}
