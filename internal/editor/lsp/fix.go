package lsp

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// quickFixes returns the fixes of the findings on the lines that the editor asks about.
func quickFixes(findings []finding, params protocol.CodeActionParams) []protocol.CodeAction {
	actions := []protocol.CodeAction{}
	if only := params.Context.Only; len(only) > 0 && !slices.Contains(only, protocol.CodeActionKindQuickFix) {
		return actions
	}
	for _, found := range findings {
		if found.replacement == "" || found.Range.End.Line < params.Range.Start.Line || found.Range.Start.Line > params.Range.End.Line {
			continue
		}
		fixed, ok := found.fix()
		if !ok {
			continue
		}
		title := "Change to " + fixed
		if strings.TrimSpace(fixed) == "" {
			title = "Change to a space"
		}
		actions = append(actions, protocol.CodeAction{
			Title: title, Kind: new(protocol.CodeActionKindQuickFix), Diagnostics: []protocol.Diagnostic{found.Diagnostic},
			IsPreferred: new(compare(found.Range.Start, params.Range.End) <= 0 && compare(params.Range.Start, found.Range.End) <= 0),
			Edit: &protocol.WorkspaceEdit{Changes: map[protocol.DocumentUri][]protocol.TextEdit{
				params.TextDocument.URI: {{Range: found.Range, NewText: fixed}},
			}},
		})
	}
	return actions
}

var (
	// notOneValue matches an alias, an anchor, a tag, the header of a block, and a string that holds YAML.
	notOneValue = regexp.MustCompile(`^[*&!|>]|^["'].*(: |\\n)`)
	identifier  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)
)

// fix returns the replacement in the file's own syntax. It fails if that would leave the file harder to read,
// as when the mended key is there already.
func (f finding) fix() (fixed string, ok bool) {
	if strings.TrimSpace(f.replacement) == "" {
		return f.replacement, true
	}
	_, old, after := f.text.cut(f.Range)
	isKey := bytes.HasPrefix(bytes.TrimLeft(after, " \t"), []byte(":"))
	value := parseValue(f.replacement)
	if isKey && value.IsScalar() && !value.Is(tree.String) {
		value = tree.NewString(f.replacement, nil)
	}
	if len(old) == 0 || notOneValue.Match(old) || isKey && !value.Is(tree.String) {
		return "", false
	}
	fixed = f.spell(value, old[0], isKey)
	return fixed, fixed != string(old) && f.faults(f.text.replace(f.Range, fixed)) <= f.faults(f.text.data)
}

// parseValue reads a replacement, which is YAML, or else a bare word that YAML would not take.
func parseValue(replacement string) *tree.Node {
	documents, found := load.Documents("fix.yaml", []byte("["+replacement+"]"), load.Spec)
	if len(found) > 0 || len(documents) != 1 || documents[0].Len() != 1 {
		return tree.NewString(replacement, nil)
	}
	return documents[0].Items[0]
}

// spell writes a value in place of one that starts with a given character, whose quotes it keeps.
func (f finding) spell(value *tree.Node, first byte, isKey bool) string {
	extension, isText := strings.ToLower(filepath.Ext(f.path)), value.Is(tree.String)
	switch {
	case extension == ".cue" && isKey && first != '"' && identifier.MatchString(value.Text):
		return value.Text
	case extension == ".cue", extension == ".json", json.Valid(load.Text(f.text.data)), isText && first == '"':
		return string(value.AppendJSON(nil))
	case isText && first == '\'':
		return "'" + strings.ReplaceAll(value.Text, "'", "''") + "'"
	case isText && value.Text == f.replacement && !identifier.MatchString(value.Text):
		return encode.Flow(value)
	}
	return f.replacement
}

func (f finding) faults(data []byte) int {
	_, found := load.Documents(f.path, data, load.Spec)
	return found.Count(diag.Error)
}
