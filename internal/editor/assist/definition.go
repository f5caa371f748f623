package assist

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/inforce"
)

// Place is a stretch of a line of a file. The zero Span stands for the whole file.
type Place struct {
	File string
	tree.Span
}

// Definitions returns where the word at the cursor leads: to the file that it names, or to the values that it
// overrides. From a value that overrides none, it leads to those that override it.
func Definitions(q Question) []Place {
	s := locate(q)
	if s == nil {
		return nil
	}
	t, path, known := s.underCursor()
	switch onValue := len(path) == len(s.path); {
	case !known:
		return nil
	case onValue && t.hint.Values == listOfFiles:
		return s.namedFile()
	case onValue && t.hint.Values == "charts":
		environment, _ := splitEnvironment(path)
		var places []Place
		for c := range s.reached(s.Text, environment) {
			places = appendPlace(places, c.Spec.Get("charts", s.cursor.Text).From())
		}
		return places
	}

	written := s.cursor.Written(extend(s.cursor.Path[:s.cursor.Embedded], path...))
	if t.hint.Values == "flags" { // the name of a flag stands for its item of the list
		written = strings.TrimSuffix(written, ".name")
	}
	isOwn := func(o *tree.Origin) bool { return o.File == s.Path && overlap(o.Path, written) }
	var lower, higher []Place
	for c := range s.inForce(t, path) {
		for _, m := range c.machines {
			for _, setting := range m.settings {
				chain := writtenChain(setting)
				own := slices.IndexFunc(chain, isOwn)
				if own >= 0 && own+1 < len(chain) {
					lower = appendPlace(lower, chain[own+1])
				}
				if own > 0 {
					higher = appendPlace(higher, chain[own-1])
				}
			}
		}
	}
	if lower != nil {
		return lower
	}
	return higher
}

// writtenChain returns the places that have set a setting, the one that wins first.
func writtenChain(setting inforce.Setting) []*tree.Origin {
	chain := []*tree.Origin{setting.RestoredBy, setting.Value.Origin.Written()}
	for _, old := range setting.Overrides {
		chain = append(chain, old.Value.Origin.Written())
	}
	chain = slices.DeleteFunc(chain, func(o *tree.Origin) bool { return o == nil })
	return slices.CompactFunc(chain, func(a, b *tree.Origin) bool { return a.File == b.File && a.Path == b.Path })
}

// overlap reports whether one of two paths of origins is at or below the other.
func overlap(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	rest, isBelow := strings.CutPrefix(a, b)
	return isBelow && b != "" && (rest == "" || rest[0] == '.' || rest[0] == '[')
}

func appendPlace(places []Place, origin *tree.Origin) []Place {
	if !origin.InFile() {
		return places
	}
	place := Place{origin.File, origin.Key}
	if origin.Key.Line == 0 {
		place.Span = origin.Value
	}
	if slices.Contains(places, place) {
		return places
	}
	return append(places, place)
}

// namedFile returns the file that the word at the cursor names. For a chart's folder, that is its Chart.yaml.
func (s *site) namedFile() []Place {
	named := source.Resolve(s.Path, s.cursor.Text)
	for _, file := range []string{named, filepath.Join(named, "Chart.yaml")} {
		if info, err := s.Files.Stat(file); err == nil && info.Mode().IsRegular() {
			return []Place{{File: file}}
		}
	}
	return nil
}
