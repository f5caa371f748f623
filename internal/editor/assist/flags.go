package assist

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/glossary"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// flags returns those of the component that a term's hint names. Each takes a value of the type given.
func (s *site) flags(t term, typ *shape.Type) (flags []term) {
	table := upstream.Flags(t.hint.Of)
	for _, name := range slices.Sorted(maps.Keys(table)) {
		flags = append(flags, s.flag(t.hint.Of, table[name], typ))
	}
	return flags
}

func (s *site) flag(component string, flag upstream.Flag, typ *shape.Type) term {
	t := term{name: flag.Name, typ: typ, hint: glossary.HintForFlag(flag.Name)}
	t.description, t.setting = "A flag of "+component+".", flagSetting(component, flag.Name)
	flagType := flag.TypeAt(s.minor())
	if flagType != "" {
		t.description = fmt.Sprintf("A flag of %s, of the type %s.", component, flagType)
	}
	if flagType == "bool" {
		t.choices = switchValues
	}
	if key, has := kubeletKey(flag.Field); has && s.minor() >= flag.FieldSince {
		field := s.field(key)
		t.description = field.description + " " + t.description
		t.notes, t.setting = append(t.notes, "It overrides the field `"+flag.Field+"`."), key.Path
		if field.choices != nil {
			t.choices = field.choices
		}
		if t.hint.Values == "" && field.typ.Kind != shape.Map {
			if t.hint = field.hint; field.typ.Kind == shape.List {
				t.hint.Separator = ","
			}
		}
	}
	if t.deprecated = flag.DeprecatedSince != 0 && s.minor() >= flag.DeprecatedSince; t.deprecated {
		t.notes = append(t.notes, "It is deprecated.")
	}
	t.hint.Of = component
	s.limitToSpan(&t, flag.Span)
	s.limitTo(&t, flag.OS)
	return t
}

func flagSetting(component, name string) []string {
	if component == "kubelet" {
		return []string{"kubeletExtraArgs", name}
	}
	return []string{replay.SpecName(component), "extraArgs", name}
}

// kubeletKey returns the field of the kubelet's configuration at a dotted path.
func kubeletKey(dotted string) (key glossary.Key, has bool) {
	path := strings.Split(dotted, ".")
	owner := shape.Lookup("#" + kubeletKind).At(path[:len(path)-1]...)
	field := owner.Field(path[len(path)-1])
	return glossary.Key{Field: field, Owner: owner, Path: append([]string{"kubelet"}, path...)}, field != nil
}

// argument returns the two keys of one flag in v1beta4's list. The name decides what the value takes.
func (s *site) argument(item term, written *tree.Node) []term {
	keys := s.fields(term{route: item.route}, item.typ)
	name, value := &keys[0], &keys[1]
	name.required, name.hint = true, glossary.Hint{Values: "flags", Of: item.hint.Of}
	if flag, known := upstream.Flags(item.hint.Of)[written.Get("name").Str()]; known {
		named := s.flag(item.hint.Of, flag, text)
		named.name, named.absent, named.deprecated = value.name, "", false
		name.setting, *value = named.setting, named
	}
	return keys
}
