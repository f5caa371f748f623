package spec

import (
	"path/filepath"
	"regexp"
	"slices"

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
	// Main is the nodecfg.cue beside a file of the same package, which stands for that package.
	Main string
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
	if main := filepath.Join(filepath.Dir(file), "nodecfg.cue"); slices.Contains(s.Parts, main) {
		outline.Main = main
	}
	for _, part := range slices.Concat(s.Bases, s.Parts) {
		outline.Parts = append(outline.Parts, s.named.RealPath(part))
	}
	return outline
}

var nameLine = regexp.MustCompile(`(?m)^name:[ \t]+["']?[a-z0-9]`)

// MayBePart reports whether a file may be only a part of a spec. If not, it need not be parsed to find that out.
func MayBePart(name string, data []byte) bool {
	return load.IsCUE(name) || !nameLine.Match(load.Text(data))
}
