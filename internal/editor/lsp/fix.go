package lsp

import (
	"slices"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// quickFix is a finding's fix in the protocol's terms.
type quickFix struct {
	title string
	edits map[protocol.DocumentUri][]protocol.TextEdit
}

// quickFix converts a fix. It returns nil if there is none, or if a file that it edits cannot be read.
func (c *converter) quickFix(fix *diag.Fix) *quickFix {
	if fix == nil {
		return nil
	}
	converted := &quickFix{title: fix.Title, edits: map[protocol.DocumentUri][]protocol.TextEdit{}}
	for _, edit := range fix.Edits {
		in := c.text(edit.File)
		if in == nil {
			return nil
		}
		place := protocol.Range{
			Start: in.position(edit.Line, edit.Column),
			End:   in.position(edit.EndLine, edit.EndColumn),
		}
		uri := c.uri(edit.File)
		converted.edits[uri] = append(converted.edits[uri], protocol.TextEdit{Range: place, NewText: edit.Text})
	}
	return converted
}

// codeActions returns the fixes of the findings on the lines that the editor asks about.
func codeActions(findings []finding, params protocol.CodeActionParams) []protocol.CodeAction {
	actions := []protocol.CodeAction{}
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions
	}
	asked := params.Range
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
