package lsp

import (
	"context"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/internal/check/fix"
	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// quickFix is a finding's fix in the protocol's terms.
type quickFix struct {
	title string
	// safe is set if "fix all" applies it.
	safe  bool
	edits map[protocol.DocumentUri][]protocol.TextEdit
}

// quickFix converts a fix. It returns nil if there is none, or if a file that it edits cannot be read.
func (c *converter) quickFix(fix *diag.Fix) *quickFix {
	if fix == nil {
		return nil
	}
	converted := &quickFix{title: fix.Title, safe: fix.Safe, edits: map[protocol.DocumentUri][]protocol.TextEdit{}}
	for _, edit := range fix.Edits {
		in := c.text(edit.File)
		if in == nil {
			return nil
		}
		place := protocol.Range{
			Start: in.position(edit.Line, edit.Column),
			End:   in.position(edit.EndLine, edit.EndColumn),
		}
		uri, written := c.uri(edit.File), strings.ReplaceAll(edit.Text, "\n", in.lineEnd())
		converted.edits[uri] = append(converted.edits[uri], protocol.TextEdit{Range: place, NewText: written})
	}
	return converted
}

const kindFixAll protocol.CodeActionKind = "source.fixAll.nodecfg"

// fixing leaves all of a request for code actions for later.
func (w *workspace) fixing(ctx context.Context, params protocol.CodeActionParams) func() []protocol.CodeAction {
	return func() []protocol.CodeAction { return w.codeActions(ctx, params) }
}

// codeActions returns the fixes that the editor asks for. It waits for the check of the latest text.
func (w *workspace) codeActions(ctx context.Context, params protocol.CodeActionParams) []protocol.CodeAction {
	path, only := pathOf(params.TextDocument.URI), params.Context.Only
	findings, open, readers := w.settledFindings(path)
	isAskedFor := func(kind protocol.CodeActionKind) bool {
		return slices.ContainsFunc(only, func(asked string) bool { return strings.HasPrefix(kind+".", asked+".") })
	}
	actions := []protocol.CodeAction{}
	if len(only) == 0 || isAskedFor(protocol.CodeActionKindQuickFix) {
		actions = append(actions, quickFixes(findings, params.Range)...)
	}
	safe := len(slices.DeleteFunc(findings, func(f finding) bool { return f.fix == nil || !f.fix.safe }))
	// Editors ask for all kinds whenever the cursor moves, and fixing all takes several checks. So unless it is
	// asked for by name, it comes only beside a quick fix, and only if it does more.
	if safe > 0 && isAskedFor(kindFixAll) || safe > 1 && len(only) == 0 && len(actions) > 0 {
		actions = append(actions, w.checker.fixAll(ctx, path, open, readers)...)
	}
	return actions
}

// fixAll returns the action that does to an open document what `nodecfg check --fix` would, if that is anything.
// readers are the documents through which it may have findings.
func (c checker) fixAll(ctx context.Context, path string, open snapshot, readers []string) []protocol.CodeAction {
	before, isOpen := open.texts[path]
	if !isOpen {
		return nil
	}
	isOwn := func(file string) bool { return file == path }
	for _, checked := range append([]string{path}, readers...) {
		outcome, err := fix.All(c.request(ctx, checked, open), c.inspect, isOwn)
		if err != nil && ctx.Err() == nil {
			c.log.Printf("fixing %s: %v", checked, err)
		} else if after, changed := outcome.Files[path]; changed {
			open.texts[path] = after
		}
	}
	// Edits of single lines, and not one of the whole text, leave the cursor and the marks where they are.
	var edits []protocol.TextEdit
	in := newText(before)
	for _, edit := range udiff.Lines(string(before), string(open.texts[path])) {
		place := protocol.Range{Start: in.positionOf(edit.Start), End: in.positionOf(edit.End)}
		edits = append(edits, protocol.TextEdit{Range: place, NewText: edit.New})
	}
	if edits == nil {
		return nil
	}
	return []protocol.CodeAction{{
		Title: "Fix all that is safe to fix", Kind: new(kindFixAll),
		Edit: &protocol.WorkspaceEdit{Changes: map[protocol.DocumentUri][]protocol.TextEdit{open.uris[path]: edits}},
	}}
}

// quickFixes returns the fixes of the findings on some lines.
func quickFixes(findings []finding, asked protocol.Range) (actions []protocol.CodeAction) {
	for _, found := range findings {
		if found.fix == nil || found.Range.End.Line < asked.Start.Line || found.Range.Start.Line > asked.End.Line {
			continue
		}
		underCursor := compare(found.Range.Start, asked.End) <= 0 && compare(asked.Start, found.Range.End) <= 0
		actions = append(actions, protocol.CodeAction{
			Title:       found.fix.title,
			Kind:        new(protocol.CodeActionKindQuickFix),
			Diagnostics: []protocol.Diagnostic{found.Diagnostic},
			IsPreferred: &underCursor,
			Edit:        &protocol.WorkspaceEdit{Changes: found.fix.edits},
		})
	}
	return actions
}
