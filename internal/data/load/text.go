package load

import (
	"bytes"
	"encoding/binary"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

var (
	newline = []byte("\n")
	utf8BOM = []byte("\uFEFF")
)

// Text returns a file as UTF-8 with LF line ends and no byte order mark. Bytes that are no text stay invalid.
// It returns data itself if there is nothing to change.
func Text(data []byte) []byte {
	if order := UTF16Order(data); order != nil {
		data = fromUTF16(data, order)
	}
	for bytes.HasPrefix(data, utf8BOM) {
		data = data[len(utf8BOM):]
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), newline), []byte("\r"), newline)
	}
	return data
}

// UTF16Order recognises UTF-16 by its byte order mark or, as YAML does, by a first character in ASCII.
// It returns nil for any other file.
func UTF16Order(data []byte) binary.ByteOrder {
	if len(data) < 2 {
		return nil
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if first := order.Uint16(data); first == 0xFEFF || first > 0 && first < utf8.RuneSelf {
			return order
		}
	}
	return nil
}

// fromUTF16 differs from x/text's decoder in leaving damage visible, where that one writes U+FFFD.
func fromUTF16(data []byte, order binary.ByteOrder) []byte {
	const invalid = 0xFF
	text := make([]byte, 0, len(data)/2)
	for ; len(data) >= 2; data = data[2:] {
		r := rune(order.Uint16(data))
		if utf16.IsSurrogate(r) {
			if len(data) < 4 || utf16.DecodeRune(r, rune(order.Uint16(data[2:]))) == utf8.RuneError {
				text = append(text, invalid)
				continue
			}
			data = data[2:]
			r = utf16.DecodeRune(r, rune(order.Uint16(data)))
		}
		text = utf8.AppendRune(text, r)
	}
	if len(data) > 0 {
		text = append(text, invalid)
	}
	return text
}

// checkCharacters reports bytes that are not text, and git's conflict markers, before any parser sees them.
func (r *reader) checkCharacters() bool {
	for i := 0; i < len(r.text) && !r.stopped; {
		char, size := rune(r.text[i]), 1
		if char >= utf8.RuneSelf {
			char, size = utf8.DecodeRune(r.text[i:])
		}
		switch {
		case char == utf8.RuneError && size == 1:
			r.fail(diag.Errorf(ruleEncoding,
				"the file is not valid UTF-8 or UTF-16: byte 0x%02X is no character", r.text[i]).
				Helpf("save the file as UTF-8"), r.span(i, i+1))
		case char == 0:
			r.fail(diag.Errorf(ruleEncoding, "the file holds a NUL byte: it is binary, UTF-32 or a mix of encodings").
				Helpf("save the file as UTF-8; Windows PowerShell's `>>` appends UTF-16 to any file"), r.span(i, i+1))
		case isControl(char):
			r.fail(diag.Errorf(ruleEncoding, "the file holds the control character %U", char).
				Helpf("remove it, or write it as `\\u%04X` between double quotes", char), r.span(i, i+size))
		case (i == 0 || r.text[i-1] == '\n') && isConflictMarker(r.text[i:]):
			r.fail(r.syntaxf("`%s` is the marker of a merge conflict", r.text[i:i+markerLength]).
				Helpf("keep the lines that you want, and remove the markers"), r.span(i, i+markerLength))
		}
		i += size
	}
	return !r.stopped
}

// isControl reports whether the YAML parser refuses a character wherever it stands.
func isControl(char rune) bool {
	if char < 0x7F {
		return char < ' ' && char != '\t' && char != '\n'
	}
	return char <= 0x9F && char != 0x85 || char == 0xFFFE || char == 0xFFFF
}

const markerLength = 7

func isConflictMarker(line []byte) bool {
	if len(line) < markerLength || len(line) > markerLength && line[markerLength] > ' ' {
		return false
	}
	switch string(line[:markerLength]) {
	case "<<<<<<<", "|||||||", "=======", ">>>>>>>":
		return true
	}
	return false
}
