package lsp

import (
	"context"
	"fmt"
	"sync"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/editor/assist"
)

// question is a request about one place in a document, with the open documents as they were when it came.
type question struct {
	assist.Question
	*converter
}

// asking returns a function that notes a request's place at once, and leaves the answer for later. No answer waits for
// a check, which a chart or a policy can make slow.
func asking[Answer any](
	w *workspace, answer func(question) Answer,
) func(context.Context, protocol.TextDocumentPositionParams) func() Answer {
	return func(ctx context.Context, params protocol.TextDocumentPositionParams) func() Answer {
		q, isOpen := w.question(ctx, pathOf(params.TextDocument.URI))
		return func() (none Answer) {
			if !isOpen {
				return none
			}
			q.Offset = q.text(q.Path).offset(params.Position)
			return answer(q)
		}
	}
}

// question returns one that lacks only its offset.
func (w *workspace) question(ctx context.Context, path string) (q question, isOpen bool) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	d := w.documents[path]
	if d == nil {
		return q, false
	}
	open := w.snapshot()
	request := w.checker.request(ctx, path, open)
	if d.specs == nil {
		search := w.checker.request(context.WithoutCancel(ctx), path, open) // later questions need it too
		d.specs = sync.OnceValue(func() []string { return compiler.SpecsWith(search) })
	}
	asked := assist.Question{Request: request, Text: d.text, Readers: w.readers(path), Specs: d.specs}
	return question{asked, newConverter(path, open)}, true
}

func (q question) between(start, end int) protocol.Range {
	in := q.text(q.Path)
	return protocol.Range{Start: in.positionOf(start), End: in.positionOf(end)}
}

func markdown(text string) protocol.MarkupContent {
	return protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text}
}

// completionTriggers start a word, or a part of one, that has no letter yet. Editors ask at each letter by themselves.
var completionTriggers = []string{`"`, "'", "/"}

func complete(q question) *protocol.CompletionList {
	list := &protocol.CompletionList{Items: []protocol.CompletionItem{}}
	for i, c := range assist.Complete(q.Question) {
		item := protocol.CompletionItem{
			Label: c.Label, Kind: new(protocol.CompletionItemKindValue),
			SortText: new(fmt.Sprintf("%04d", i)), FilterText: &c.Filter,
			TextEdit: protocol.TextEdit{Range: q.between(c.Start, c.End), NewText: c.Text},
		}
		if c.IsKey {
			item.Kind = new(protocol.CompletionItemKindProperty)
		}
		if c.Detail != "" {
			item.Detail = &c.Detail
		}
		if c.Documentation != "" {
			item.Documentation = markdown(c.Documentation)
		}
		if c.Deprecated {
			item.Tags = []protocol.CompletionItemTag{protocol.CompletionItemTagDeprecated}
		}
		list.Items = append(list.Items, item)
	}
	return list
}

func hover(q question) *protocol.Hover {
	described := assist.Hover(q.Question)
	if described == nil {
		return nil
	}
	place := q.between(described.Start, described.End)
	return &protocol.Hover{Contents: markdown(described.Markdown), Range: &place}
}

func definition(q question) []protocol.Location {
	locations := []protocol.Location{}
	for _, place := range assist.Definitions(q.Question) {
		location := protocol.Location{URI: q.uri(place.File)}
		if place.Line > 0 {
			in := q.text(place.File)
			if in == nil {
				continue
			}
			location.Range = in.span(int(place.Line), int(place.Column), int(place.Width))
		}
		locations = append(locations, location)
	}
	return locations
}
