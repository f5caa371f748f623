package embedded

import (
	"bytes"
	"encoding/binary"
)

// A mark of minMark bytes holds a whole gram that starts at a multiple of stride, wherever the mark lies.
const (
	minMark = 6
	gram    = 4
	stride  = minMark - gram + 1
)

// ContainerMarks give away a document whose own marks are encoded.
var ContainerMarks = []string{"encoding: b64", "encoding: base64", `encoding: "b64`, `encoding: "base64`}

// Marks finds any of some words in one pass. Every file of a folder goes through it, and it is several times faster
// than a search for each word, or a regular expression.
type Marks struct {
	// candidates has, for the hash of a gram, an index into starts.
	candidates [1 << 16]uint16
	starts     [][]markStart
}

// markStart is a word, and the offset in it of the gram at hand.
type markStart struct {
	word   []byte
	offset int
}

// NewMarks prepares a search. It panics on a word of fewer than six bytes.
func NewMarks(words []string) *Marks {
	m := &Marks{starts: make([][]markStart, 1)}
	for _, word := range words {
		if len(word) < minMark {
			panic("the mark " + word + " is too short")
		}
		for offset := range stride {
			slot := &m.candidates[hashGram([]byte(word[offset:]))]
			if *slot == 0 {
				*slot, m.starts = uint16(len(m.starts)), append(m.starts, nil)
			}
			m.starts[*slot] = append(m.starts[*slot], markStart{[]byte(word), offset})
		}
	}
	return m
}

func hashGram(data []byte) uint16 { return uint16(binary.LittleEndian.Uint32(data) * 2654435761 >> 16) }

// In reports whether data holds one of the words.
func (m *Marks) In(data []byte) bool {
	for i := 0; i+gram <= len(data); i += stride {
		slot := m.candidates[hashGram(data[i:])]
		if slot == 0 {
			continue
		}
		for _, start := range m.starts[slot] {
			if i >= start.offset && bytes.HasPrefix(data[i-start.offset:], start.word) {
				return true
			}
		}
	}
	return false
}
