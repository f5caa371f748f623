package lsp

import (
	"fmt"
	"path/filepath"
	"slices"

	protocol "github.com/tliron/glsp/protocol_3_16"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/output/report"
)

// finding is one of the compiler's findings in the protocol's terms.
type finding struct {
	protocol.Diagnostic
	path string
	fix  *quickFix
}

// converter puts the findings of one check in the protocol's terms.
type converter struct {
	// document is the path of the document that was checked.
	document string
	open     snapshot
	// texts caches the files that findings refer to.
	texts map[string]*text
}

func newConverter(document string, open snapshot) *converter {
	return &converter{document: document, open: open, texts: map[string]*text{}}
}

// findings converts a list, and returns it in order of place.
func (c *converter) findings(found diag.List) (all []finding) {
	byFile := map[string]diag.List{}
	for _, d := range found {
		file := c.document
		if d.File != "" {
			file = filepath.Clean(d.File)
		}
		byFile[file] = append(byFile[file], d)
	}
	for file, inFile := range byFile {
		all = append(all, c.findingsIn(file, inFile)...)
	}
	slices.SortStableFunc(all, func(a, b finding) int { return compare(a.Range.Start, b.Range.Start) })
	return all
}

// findingsIn converts the findings of one file. If that is not the document, the document gets a pointer to them.
func (c *converter) findingsIn(file string, found diag.List) (all []finding) {
	in := c.text(file)
	if in == nil { // such as a template inside a chart's archive
		for _, d := range found {
			pointer := c.pointTo(diag.List{d})
			pointer.RelatedInformation = c.related(d.Related)
			all = append(all, pointer)
		}
		return all
	}
	for _, d := range found {
		converted := diagnostic(d, in.span(d.Line, d.Column, d.Width), report.FullMessage(d))
		converted.RelatedInformation = c.related(d.Related)
		all = append(all, finding{Diagnostic: converted, path: file, fix: c.quickFix(d.Fix)})
	}
	if file == c.document {
		return all
	}
	pointer := c.pointTo(found)
	for _, each := range all {
		pointer.RelatedInformation = append(pointer.RelatedInformation, c.link(file, each.Range, each.Message))
	}
	return append(all, pointer)
}

// text returns a file as an editor shows it, or nil if it cannot be read.
func (c *converter) text(file string) *text {
	file = filepath.Clean(file)
	if cached, ok := c.texts[file]; ok {
		return cached
	}
	var read *text
	if data, isOpen := c.open.texts[file]; isOpen {
		read = newText(data)
	} else if data, err := (source.Disk{}).ReadFile(file); err == nil {
		read = newText(load.Text(data))
	}
	c.texts[file] = read
	return read
}

// uri returns a file's URI, as the editor spells it if the file is open.
func (c *converter) uri(file string) protocol.DocumentUri {
	file = filepath.Clean(file)
	if uri, isOpen := c.open.uris[file]; isOpen {
		return uri
	}
	return uriOf(file)
}

// related converts the related places that an editor can open.
func (c *converter) related(places []diag.Related) (links []protocol.DiagnosticRelatedInformation) {
	for _, at := range places {
		if in := c.text(at.File); in != nil {
			links = append(links, c.link(at.File, in.span(at.Line, at.Column, at.Width), at.Message))
		}
	}
	return links
}

func (c *converter) link(file string, place protocol.Range, message string) protocol.DiagnosticRelatedInformation {
	location := protocol.Location{URI: c.uri(file), Range: place}
	return protocol.DiagnosticRelatedInformation{Location: location, Message: message}
}

var severities = map[diag.Severity]protocol.DiagnosticSeverity{
	diag.Error:   protocol.DiagnosticSeverityError,
	diag.Warning: protocol.DiagnosticSeverityWarning,
	diag.Note:    protocol.DiagnosticSeverityInformation,
}

func diagnostic(d diag.Diagnostic, place protocol.Range, message string) protocol.Diagnostic {
	converted := protocol.Diagnostic{
		Range: place, Severity: new(severities[d.Severity]), Source: new("nodecfg"), Message: message,
	}
	if d.Rule != "" {
		converted.Code = &protocol.IntegerOrString{Value: d.Rule}
	}
	if rule := rules.Lookup(d.Rule); rule != nil && rule.Upstream != "" {
		converted.CodeDescription = &protocol.CodeDescription{HRef: rule.Upstream}
	}
	return converted
}

// pointTo shows the worst of another file's findings where the document names that file, or a folder above it.
// Without it, a spec that does not build would look clean.
func (c *converter) pointTo(found diag.List) finding {
	worst := slices.MinFunc(found, func(a, b diag.Diagnostic) int {
		return int(severities[a.Severity] - severities[b.Severity])
	})
	name, err := filepath.Rel(filepath.Dir(c.document), worst.File)
	if err != nil {
		name = worst.File
	}
	others := ""
	if len(found) > 1 {
		others = fmt.Sprintf(" (and %d more in that file)", len(found)-1)
	}
	where := fmt.Sprintf("%s:%d: ", filepath.ToSlash(name), worst.Line)
	message := where + worst.Text() + others + report.Notes(worst)

	in := c.text(c.document)
	place, named := in.find(filepath.ToSlash(name))
	for ; !named && filepath.Dir(name) != name && filepath.Dir(name) != "."; name = filepath.Dir(name) {
		place, named = in.find(filepath.ToSlash(filepath.Dir(name)))
	}
	return finding{Diagnostic: diagnostic(worst, place, message), path: c.document}
}
