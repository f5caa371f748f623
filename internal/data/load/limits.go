package load

import (
	"bytes"
	"strings"

	"cuelang.org/go/cue/scanner"
	"cuelang.org/go/cue/token"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// The limits keep any file within seconds and 1 GB. docs/reference/input.md states them.
const (
	maxValues   = 1_000_000
	maxDepth    = 100
	maxExpanded = 128 << 20
	maxFindings = 200
	// The YAML parser compares each %TAG directive with all others, and CUE recurses once per term.
	maxDirectives = 100
	maxTerms      = 10_000
)

// TooLarge is the finding for a file beyond source.MaxFileSize.
func TooLarge(file string) diag.Diagnostic {
	return diag.Errorf(ruleLimit, "%v", source.ErrTooLarge).InFile(file).
		Helpf("check that this is the file you meant; a spec with 50,000 nodes takes about 4 MiB")
}

func tooManyValues() diag.Diagnostic {
	return diag.Errorf(ruleLimit, "the file holds more than 1,000,000 values, with its aliases expanded").
		Helpf("set what nodes share once, on their pool")
}

func tooDeep() diag.Diagnostic {
	return diag.Errorf(ruleLimit, "lists and maps are nested more than %d deep", maxDepth).
		Helpf("look for brackets that are never closed")
}

// budget counts what a text has expanded to.
type budget struct {
	values, bytes int
}

// spend accounts for one value, and returns the limit that it passes, if any.
// Paths count because each repeats the keys above it.
func (b *budget) spend(path, text string, depth int) (diag.Diagnostic, bool) {
	b.values++
	b.bytes += len(path) + len(text)
	switch {
	case depth > maxDepth:
		return tooDeep(), false
	case b.values > maxValues:
		return tooManyValues(), false
	case b.bytes > maxExpanded:
		return diag.Errorf(ruleLimit, "the file's values and their paths expand to more than %d MiB", maxExpanded>>20).
			Helpf("use fewer aliases of large values, or shorter keys"), false
	}
	return diag.Diagnostic{}, true
}

// afford accounts for one value, and ends the reading at span if it passes a limit.
func (r *reader) afford(path, text string, depth int, span tree.Span) bool {
	if d, ok := r.spent.spend(path, text, depth); !ok {
		r.fail(d, span)
	}
	return !r.stopped
}

// checkEntries estimates the number of values from the punctuation that introduces them, because the YAML
// parser builds a whole document, at 160 bytes a node, before anything can count it.
// Comments and anchors count too, because they take as much memory.
func (r *reader) checkEntries() bool {
	if bytes.Count(r.text, []byte("\n%TAG")) > maxDirectives {
		r.failAt(0, diag.Errorf(ruleLimit, "the file has more than %d `%%TAG` directives", maxDirectives).
			Helpf("remove them"))
		return false
	}
	if len(r.text) <= maxValues {
		return true
	}
	entries, introduced := 0, false
	for i, c := range r.text {
		beforeBlank := i+1 == len(r.text) || r.text[i+1] <= ' '
		switch {
		case c == ',' || c == '[' || c == '{' || c == '#' || c == '&' || (c == '-' || c == '?') && beforeBlank:
			entries++
			introduced = true
		case c == ':' && beforeBlank:
			if !introduced {
				entries++
			}
			introduced = false
		case c == '\n':
			introduced = false
		}
		if entries > maxValues {
			r.fail(tooManyValues(), r.span(i, i+1))
			return false
		}
	}
	return true
}

// checkTerms refuses a CUE expression so long that walking it would overflow the stack, which Go cannot recover from.
func (r *reader) checkTerms() bool {
	type bracket struct {
		terms         int
		interpolation bool
	}
	var tokens scanner.Scanner
	tokens.Init(token.NewFile(r.file, -1, len(r.text)), r.text, nil, 0)
	// terms counts the tokens since the last comma, in this bracket and in those around it.
	open, terms, interpolation := []bracket{{}}, 0, false
	for {
		at, kind, _ := tokens.Scan()
		terms++
		switch inner := open[len(open)-1]; kind {
		case token.EOF:
			return true
		case token.COMMA:
			terms = inner.terms
		case token.INTERPOLATION:
			interpolation = true
		case token.LPAREN, token.LBRACK, token.LBRACE:
			open, interpolation = append(open, bracket{terms, interpolation}), false
		case token.RPAREN, token.RBRACK, token.RBRACE:
			open, terms = open[:max(len(open)-1, 1)], inner.terms
			interpolation = inner.interpolation && strings.HasSuffix(tokens.ResumeInterpolation(), "(")
		}
		switch {
		case len(open) > 2*maxDepth:
			r.failAt(at.Offset(), tooDeep())
		case terms > maxTerms:
			r.failAt(at.Offset(), diag.Errorf(ruleLimit, "this expression has more than 10,000 terms").
				Helpf("split it into several fields"))
		default:
			continue
		}
		return false
	}
}
