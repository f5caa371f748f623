package fix

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
)

// Apply returns a file's bytes with edits made, which may come in any order. The file keeps its encoding, byte order
// mark and line ends, and new lines end as its first line does. Edits that overlap or lie outside it are an error.
func Apply(data []byte, edits []diag.Edit) ([]byte, error) {
	order := load.UTF16Order(data)
	if order == nil {
		return applyToUTF8(data, edits)
	}
	if !utf8.Valid(load.Text(data)) {
		return nil, errors.New("the file is not valid UTF-16")
	}
	// IgnoreBOM treats a byte order mark as an ordinary character, so the file keeps the one that it has.
	encoding := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	if order == binary.BigEndian {
		encoding = unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	text, err := encoding.NewDecoder().Bytes(data)
	if err != nil {
		return nil, err
	}
	if text, err = applyToUTF8(text, edits); err != nil {
		return nil, err
	}
	return encoding.NewEncoder().Bytes(text)
}

func applyToUTF8(text []byte, edits []diag.Edit) ([]byte, error) {
	edits = slices.SortedStableFunc(slices.Values(edits), func(a, b diag.Edit) int {
		return cmp.Or(startOf(a).compare(startOf(b)), endOf(a).compare(endOf(b)))
	})
	newline := "\n"
	if i := bytes.IndexAny(text, "\r\n"); i >= 0 {
		newline = string(lineEnd(text[i:]))
	}
	edited := make([]byte, 0, len(text))
	at, copied := newCursor(text), 0
	for _, edit := range edits {
		startFound := at.seek(startOf(edit))
		start := at.offset
		if !startFound || !at.seek(endOf(edit)) {
			const format = "%s:%d:%d: the edit overlaps another, or lies outside the text"
			return nil, fmt.Errorf(format, edit.File, edit.Line, edit.Column)
		}
		edited = append(edited, text[copied:start]...)
		edited = append(edited, strings.ReplaceAll(edit.Text, "\n", newline)...)
		copied = at.offset
	}
	return append(edited, text[copied:]...), nil
}
