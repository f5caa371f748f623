// Package outline reads the structure of YAML, JSON and CUE that is still being typed.
//
// A real parser gives nothing for a text with one mistake, and a text is mistaken for most of the time that somebody
// types in it. This one never fails: it follows indentation and brackets, and passes over what fits neither. It is for
// finding the way to the cursor. What the values mean is for package load to say.
package outline

import (
	"bytes"
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Syntax is the language of a text.
type Syntax uint8

// The syntaxes.
const (
	YAML Syntax = iota
	JSON
	CUE
)

// SyntaxOf tells a file's syntax by its name.
func SyntaxOf(name string) Syntax {
	return map[string]Syntax{".json": JSON, ".cue": CUE}[strings.ToLower(filepath.Ext(name))]
}

// Word is a key or a scalar, as far as it lies on one line.
type Word struct {
	// Start and End are byte offsets, and take in any quotes.
	Start, End int
	// Text is what stands between the quotes, with its escapes left as they are.
	Text string
	// Quote is the opening quote, or "".
	Quote string
}

// Cursor is the word that is being typed, which may still be empty, and its place in the document.
type Cursor struct {
	Word
	Document *tree.Node
	// Path leads to the map that holds the word if that is a key, and else to the word itself.
	// It has a list's index as a decimal number.
	Path []string
	// Key and Value say what the word can become. One that stands alone below a key or after a dash can be either.
	Key, Value bool
	// HasColon is set for a key that has its colon already.
	HasColon bool
	// Tight is set for a value that lacks the space after its key's colon.
	Tight bool
	// InBrackets is set inside {…} and […], and so always in JSON and CUE.
	InBrackets bool
	// Embedded is the length of the path to the innermost `|` block around the word, or 0. The outline reads such a
	// block as YAML.
	Embedded int
}

// Outline is what could be made of a text.
type Outline struct {
	// Documents have no origins. A scalar is text, unless it is true, false or null; a missing value is null.
	Documents []*tree.Node
	// Cursor is nil where neither a key nor a value can stand, as in a comment.
	Cursor *Cursor
}

// filler stands for the word that has no letter yet, so that the parser need not know of empty words.
const filler = "_"

// At reads a text with the cursor at a byte offset.
func At(text []byte, syntax Syntax, offset int) Outline {
	p := newParser(text, syntax)
	p.cursor = offset
	before := offset <= p.pos || bytes.ContainsAny(text[offset-1:offset], " \t\r\n{[,:")
	after := offset == len(text) || bytes.ContainsAny(text[offset:offset+1], " \t\r\n}],")
	if p.filled = before && after && offset >= p.pos; p.filled {
		p.text = slices.Concat(text[:offset], []byte(filler), text[offset:])
	}
	documents := p.file()
	if p.found != nil {
		p.found.Document = p.holder
	}
	return Outline{Documents: documents, Cursor: p.found}
}

// Mend returns a text with its open quotes and brackets closed, and without the lines that fit nowhere, so that a real
// parser is likely to take it. All that stays keeps its line.
func Mend(text []byte, syntax Syntax) []byte {
	p := newParser(text, syntax)
	p.file()
	slices.SortStableFunc(p.repairs, func(a, b repair) int { return cmp.Compare(a.start, b.start) })
	var mended []byte
	copied := 0
	for _, r := range p.repairs {
		if r.start >= copied {
			mended = append(append(mended, text[copied:r.start]...), r.text...)
			copied = r.end
		}
	}
	return append(mended, text[copied:]...)
}

// Written returns a path of the cursor's document in the form of a [tree.Origin]'s Path.
func (c *Cursor) Written(path []string) (written string) {
	at := c.Document
	for _, step := range path {
		if index, err := strconv.Atoi(step); err == nil && at.Is(tree.List) {
			written = tree.IndexPath(written, index)
		} else {
			written = tree.KeyPath(written, step)
		}
		at = at.Get(step)
	}
	return written
}
