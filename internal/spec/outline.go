package spec

import (
	"path/filepath"
	"regexp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// Outline says how a file stands to others, so that a search can tell specs from their parts.
type Outline struct {
	// Named is set if the file gives a `name`, and so is a cluster of its own.
	Named bool
	// RealPath names the file itself, and Parts the other files that it is made of, in the same way.
	RealPath string
	Parts    []string
}

// OutlineOf reads a file and its bases, and resolves nothing. What cannot be read is left out.
func OutlineOf(files source.FS, file string) Outline {
	s := &Spec{File: file, named: named.NewReader(files, file)}
	outline := Outline{RealPath: s.named.RealPath(file)}
	data, _ := files.ReadFile(file)
	if own := s.parse(data); own != nil {
		s.extend(own)
		outline.Named = own.Get("name").IsSet()
	}
	for _, part := range s.Bases {
		outline.Parts = append(outline.Parts, s.named.RealPath(part))
	}
	return outline
}

var nameLine = regexp.MustCompile(`(?m)^name:[ \t]+["']?[a-z0-9]`)

// MayBePart reports whether a file may be only a part of a spec. If not, it need not be parsed to find that out.
func MayBePart(name string, data []byte) bool {
	return strings.EqualFold(filepath.Ext(name), ".cue") || !nameLine.Match(load.Text(data))
}
