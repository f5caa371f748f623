package assist

import (
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/chart/facts"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/glossary"
	"github.com/nodecfg/nodecfg/internal/editor/starter"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec"
)

// listOfFiles is the list of words for a place that names a file.
const listOfFiles = "files"

var switchValues = []string{"true", "false"}

// mapKeys returns the keys that nodecfg knows in a map that takes any.
func (s *site) mapKeys(t term) (keys []term) {
	switch t.hint.Keys {
	case "":
		return nil
	case "flags":
		return s.flags(t, t.typ.Elem)
	}
	for _, word := range s.words(t.hint.Keys, t) {
		key := s.entry(t, word.name)
		key.description, key.notes, key.absent = word.description, word.notes, word.absent
		key.deprecated, key.choices = word.deprecated, word.choices
		keys = append(keys, key)
	}
	return keys
}

// words returns a list that schema/descriptions/hints.cue names, for the keys or the values of a term.
func (s *site) words(list string, t term) (words []term) {
	switch list {
	case "gates":
		return s.gates(upstream.Gates(), t.hint.Of)
	case "kubeadmGates":
		return s.gates(upstream.KubeadmGates(), "")
	case "gateSettings":
		return s.gateSettings(t.hint.Of)
	case "flags":
		return s.flags(t, text)
	case "admissionPlugins":
		return s.names(upstream.AdmissionPlugins())
	case "controllers":
		return s.names(upstream.Controllers())
	case "cipherSuites":
		return s.names(upstream.CipherSuites())
	case "releases", "releaseTags":
		return releases(list == "releaseTags")
	case "containerdReleases":
		return s.containerdReleases()
	case listOfFiles:
		return s.files()
	case "inherited":
		return s.entries(t.name, func(string) bool { return true })
	case "charts":
		return s.entries("charts", func(name string) bool { return !slices.Contains(s.path, name) })
	case "linuxPools":
		return s.entries("pools", func(name string) bool {
			return first(s.clusters, "pools", name, "os").Str() != string(kube.Windows)
		})
	case "rules":
		for _, rule := range rules.All() {
			if words = append(words, term{name: rule.ID, description: rule.Summary}); rule.Mandatory {
				words[len(words)-1].absent = "It cannot be ignored."
			}
		}
	case "facts":
		for _, fact := range facts.All {
			words = append(words, term{name: fact.Name, description: "It follows from `" + fact.Setting + "`."})
		}
	}
	if definition := shape.Lookup(list); definition != nil {
		return s.values(term{typ: definition})
	}
	for _, word := range glossary.Words(list) {
		words = append(words, s.word(word))
	}
	return words
}

func (s *site) word(word glossary.Word) term {
	t := term{name: word.Name, description: word.Description}
	if word.Switch {
		t.choices = switchValues
	}
	s.limitToSpan(&t, word.Span)
	s.limitTo(&t, word.OS)
	return t
}

func (s *site) names(spans map[string]kube.Span) (words []term) {
	for _, name := range slices.Sorted(maps.Keys(spans)) {
		words = append(words, s.word(glossary.Word{Name: name, Span: spans[name]}))
	}
	return words
}

// gates returns a table's gates as one component knows them, or with none named, as they all do.
func (s *site) gates(table map[string]upstream.Gate, component string) (gates []term) {
	for _, name := range slices.Sorted(maps.Keys(table)) {
		gate := table[name]
		t, state := term{name: name, description: "A feature gate."}, gate.At(s.minor())
		if !state.Exists {
			s.limitToSpan(&t, gate.Span)
			gates = append(gates, t)
			continue
		}
		t.description = glossary.DescribeGate(gate, s.minor())
		t.deprecated = state.Locked || state.Stage == "Deprecated"
		if state.Locked {
			t.choices = []string{strconv.FormatBool(state.DefaultIn(component))}
		}
		if slices.Contains(state.FlippedIn, component) {
			t.notes = append(t.notes, "In "+component+" the default is the opposite.")
		}
		if len(state.Needs) > 0 {
			t.notes = append(t.notes, "It needs "+strings.Join(state.Needs, " and ")+".")
		}
		if !state.KnownTo(component) || component == "" && len(state.UnknownTo) > 0 {
			t.absent = "It is unknown to " + strings.Join(state.UnknownTo, " and ") + "."
		}
		gates = append(gates, t)
	}
	return gates
}

// gateSettings returns the words of a --feature-gates flag.
func (s *site) gateSettings(component string) (settings []term) {
	for _, gate := range s.gates(upstream.Gates(), component) {
		for _, value := range switchValues {
			if setting := gate; gate.choices == nil || gate.choices[0] == value {
				setting.name += "=" + value
				settings = append(settings, setting)
			}
		}
	}
	return settings
}

func releases(asTags bool) (words []term) {
	for _, release := range slices.Backward(starter.Releases()) {
		word := term{name: release.String(), description: "The release that this minor's tables were read from."}
		if asTags {
			word.name = release.Tag()
		}
		words = append(words, word)
	}
	return words
}

func (s *site) containerdReleases() []term {
	usual := spec.DefaultContainerd(s.version, s.os)
	words := []term{{name: usual, description: "The default for this Kubernetes release."}}
	for _, release := range slices.Backward(containerd.Supported(s.version)) {
		if release != usual {
			const description = "The first release of its minor that supports this Kubernetes release."
			words = append(words, term{name: release, description: description})
		}
	}
	return words
}

// entries returns the names in a section of the cluster at the cursor, the inherited ones included.
func (s *site) entries(section string, wanted func(name string) bool) (words []term) {
	names := map[string]bool{}
	for _, cluster := range s.clusters {
		for name, entry := range cluster.Get(section).All() {
			if !names[name] && name != "" && !entry.Is(tree.Unknown) && wanted(name) {
				names[name], words = true, append(words, term{name: name})
			}
		}
	}
	return words
}

// files lists the folder that the word at the cursor has reached.
func (s *site) files() (words []term) {
	if !filepath.IsAbs(s.Path) { // it was never saved, so it has no folder
		return nil
	}
	folder := s.cursor.Text[:strings.LastIndex(s.cursor.Text, "/")+1]
	entries, _ := s.Files.ReadDir(source.Resolve(s.Path, folder)) // a folder that is not there has nothing to offer
	for _, entry := range entries {
		switch name := folder + entry.Name(); {
		case strings.HasPrefix(entry.Name(), ".") || source.Resolve(s.Path, name) == s.Path:
		case entry.IsDir():
			words = append(words, term{name: name + "/"})
		default:
			words = append(words, term{name: name})
		}
	}
	return words
}
