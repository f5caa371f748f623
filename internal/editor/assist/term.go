package assist

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/glossary"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// term is a key, with what its value may be, or one such value.
type term struct {
	name        string
	description string
	// notes are sentences on the releases and systems that have it.
	notes []string
	// absent says why it cannot stand at the cursor. It is then described, and not offered.
	absent               string
	required, deprecated bool

	// value is what a value term writes. Without it, that is its name as text.
	value *tree.Node

	typ *shape.Type
	// route is a [glossary.Key]'s Path.
	route    []string
	hint     glossary.Hint
	choices  []string
	fallback *tree.Node
	// setting is the path of the value in force, as package inforce has it. A list is one setting, so inList is set
	// from there down.
	setting []string
	inList  bool

	// header holds a document's apiVersion and kind, which its type lacks.
	header []term
	// table stands in for the type below containerd's settings.
	table *table
}

var (
	text    = &shape.Type{Kind: shape.String}
	boolean = &shape.Type{Kind: shape.Bool}
)

// option returns a type, or that option of it, which has one of some forms. It returns nil if there is none.
func option(t *shape.Type, kinds ...shape.Kind) *shape.Type {
	for _, candidate := range append([]*shape.Type{t}, t.Options...) {
		if slices.Contains(kinds, candidate.Kind) {
			return candidate
		}
	}
	return nil
}

// at follows a path from the document's root.
func (s *site) at(path []string) (t term, known bool) {
	t, written := s.root, s.document
	for _, step := range path {
		if t, known = s.below(t, written, step); !known {
			return t, false
		}
		written = written.Get(step)
	}
	return t, true
}

func (s *site) below(t term, written *tree.Node, step string) (term, bool) {
	if written.Is(tree.List) {
		return s.item(t)
	}
	keys := s.keys(t, written)
	if i := slices.IndexFunc(keys, func(key term) bool { return key.name == step }); i >= 0 {
		return keys[i], true
	}
	if option(t.typ, shape.Map, shape.Any) == nil {
		return term{}, false
	}
	return s.entry(t, step), true
}

// item returns the term of a list's items.
func (s *site) item(t term) (term, bool) {
	list := option(t.typ, shape.List, shape.Any)
	if s.inPatch && t.hint.Keys == "flags" {
		list = &shape.Type{Elem: shape.Lookup("#V1beta4Arg")}
	}
	if list == nil {
		return term{}, false
	}
	t.typ, t.route = cmp.Or(list.Elem, list), extend(t.route, "*")
	t.inList, t.fallback, t.required, t.table = true, nil, false, nil
	return t, true
}

// entry returns the term of a key that the user chooses.
func (s *site) entry(t term, name string) term {
	if t.table != nil {
		return s.tableKey(t, name)
	}
	container := option(t.typ, shape.Map, shape.Any)
	return term{
		name: name, description: t.description, typ: cmp.Or(container.Elem, container), route: extend(t.route, "*"),
		hint: glossary.Hint{Values: t.hint.Values}, setting: t.settingBelow(name), inList: t.inList,
		fallback: t.fallback.Get(name),
	}
}

func (t term) settingBelow(name string) []string {
	if t.setting == nil || t.inList {
		return t.setting
	}
	return extend(t.setting, name)
}

func extend(path []string, steps ...string) []string { return append(slices.Clip(path), steps...) }

// keys returns those that nodecfg knows below a term. written is what the text has there.
func (s *site) keys(t term, written *tree.Node) (keys []term) {
	switch structure := option(t.typ, shape.Struct); {
	case t.table != nil:
		keys = s.tableKeys(t)
	case structure != nil && t.hint.Keys == "flags":
		return s.argument(t, written)
	case structure != nil:
		keys = slices.Concat(t.header, s.fields(t, structure))
	case t.typ.Kind == shape.Map:
		keys = s.mapKeys(t)
	}
	var raw map[string]string
	if !s.handWritten() {
		raw = glossary.RawForms(t.route)
	}
	for i := range keys {
		key := &keys[i]
		if instead, isRaw := raw[key.name]; isRaw && instead == "" {
			key.absent = "A spec cannot set it: the output's layout fixes it."
		} else if isRaw {
			key.absent = "In a spec, set `" + instead + "` instead."
		}
		s.limitToOS(key)
	}
	return keys
}

func (s *site) fields(parent term, structure *shape.Type) (fields []term) {
	route := parent.route
	if structure.Name == "#Environment" {
		route = nil
	}
	for _, key := range glossary.Keys(structure, route) {
		isWindows := key.Field == shape.Lookup("#WindowsSettings").Field("windows")
		if isWindows {
			key.Path = []string{key.Name}
		}
		t := s.field(key)
		t.setting, t.inList = parent.settingBelow(key.Name), parent.inList
		switch {
		case isWindows || key.IsNodeSetting():
			t.setting = key.Path
		case t.hint.Setting != "":
			t.setting = strings.Split(t.hint.Setting, ".")
		case key.Has("flag"):
			t.setting = flagSetting("kube-apiserver", key.Attributes["flag"])
		}
		switch {
		case isWindows && s.os != kube.Windows:
			t.absent = "It sets up Windows nodes, and these run Linux."
		case key.IsNodeSetting() && s.os == kube.Windows && (key.Name == "host" || key.Name == "staticPods"):
			t.absent = "It sets up Linux nodes, and these run Windows."
		}
		fields = append(fields, t)
	}
	return fields
}

func (s *site) field(key glossary.Key) term {
	t := term{
		name: key.Name, typ: key.Type, route: key.Path, required: key.Required, choices: key.Values(),
		hint: glossary.HintAt(key.Path), description: key.Description(), fallback: key.Default(s.minor()),
	}
	if s.handWritten() || t.description == "" {
		t.description = key.DescriptionInFiles()
	}
	if len(key.Path) > 1 && key.Path[0] == "kubelet" && key.Type.Kind != shape.Struct &&
		(s.handWritten() || s.os == kube.Windows) {
		t.fallback = upstream.KubeletDefaults(s.minor(), s.os).Get(key.Path[1:]...)
	}
	s.limitToSpan(&t, key.Span)
	switch {
	case t.hint.Keys == "containerd" || t.hint.Keys == "runc":
		t.table = s.newTable(t.hint.Keys)
	case t.hint.Keys == "flags" && s.inPatch && s.document.Get("apiVersion") == nil:
		// kind takes flags as a map for any release, unless the patch names its API.
		t.typ = &shape.Type{Kind: shape.Map, Elem: text}
	}
	return t
}

func (s *site) limitToSpan(t *term, span kube.Span) {
	if versions := glossary.Versions(span); span.Until != 0 && span.Until < kube.OldestMinor {
		t.absent = fmt.Sprintf("It was removed in Kubernetes 1.%d.", span.Until+1)
	} else if versions != "" {
		t.notes = append(t.notes, "Kubernetes "+versions+".")
	}
	if !span.Has(s.minor()) {
		t.absent = cmp.Or(t.absent, fmt.Sprintf("Kubernetes 1.%d does not have it.", s.minor()))
	}
}

var osNames = map[kube.OS]string{kube.Linux: "Linux", kube.Windows: "Windows"}

// limitTo marks a term that only one OS has. An empty OS is any.
func (s *site) limitTo(t *term, os kube.OS) {
	switch {
	case os == "":
	case s.os != "" && s.os != os:
		t.absent = fmt.Sprintf("It is for %s, and this is %s.", osNames[os], osNames[s.os])
	default:
		t.notes = append(t.notes, osNames[os]+" only.")
	}
}

// linuxOnly returns the row of schema/os.cue that holds for a setting at the cursor, or nil.
func (s *site) linuxOnly(setting []string) *cluster.LinuxOnly {
	if len(setting) < 2 || setting[0] != "kubelet" {
		return nil
	}
	for _, row := range cluster.LinuxOnlySettings() {
		if slices.Equal(row.Path, setting[1:]) && row.Span.Has(s.minor()) &&
			!replay.KubeletGate(row.UnlessGate, s.kubeletGates(), s.minor()).True() {
			return &row
		}
	}
	return nil
}

func (s *site) limitToOS(key *term) {
	row := s.linuxOnly(key.setting)
	switch {
	case row == nil || key.inList:
	// Windows has a choice of values, or a hand-written file must give the one that it needs.
	case row.AllowPattern != nil || len(row.Allow) > 1 || row.Windows != nil && s.handWritten():
		key.notes = append(key.notes, "Windows takes only some values.")
	case row.UnlessGate == "":
		s.limitTo(key, kube.Linux)
	case s.os == kube.Windows:
		key.absent = "Windows needs the gate " + row.UnlessGate + " for it."
	default:
		key.notes = append(key.notes, "Windows needs the gate "+row.UnlessGate+".")
	}
}

// values returns those that nodecfg knows for a term.
func (s *site) values(t term) (values []term) {
	choices := t.choices
	if choice := option(t.typ, shape.String); choices == nil && choice != nil {
		choices = choice.Enum
	}
	switch {
	case option(t.typ, shape.Bool, shape.Int, shape.Number, shape.String, shape.Any) == nil:
	case t.hint.Values != "":
		values = s.words(t.hint.Values, t)
	case t.typ.Kind == shape.Bool:
		for _, value := range []bool{true, false} {
			if written := tree.NewBool(value, nil); choices == nil || slices.Contains(choices, written.Text) {
				values = append(values, term{name: written.Text, value: written})
			}
		}
	case choices != nil:
		for _, choice := range choices {
			values = append(values, s.word(t.hint.Word(choice)))
		}
	case t.fallback.Str() != "":
		values = []term{{name: t.fallback.Text, value: t.fallback}}
	}
	if row := s.linuxOnly(t.setting); row != nil && s.os == kube.Windows {
		for i, value := range values {
			// A flag gives the value as text, and a list's item stands for a list of itself alone.
			isIt := func(allowed *tree.Node) bool { return cmp.Or(allowed.Get("0"), allowed).Str() == value.name }
			if !slices.ContainsFunc(row.Allow, isIt) && !row.Allows(tree.NewString(value.name, nil)) {
				values[i].absent = "It is for Linux, and this is Windows."
			}
		}
	}
	return values
}
