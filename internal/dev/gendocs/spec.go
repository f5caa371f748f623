package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/glossary"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

const specIntroduction = "Every key of `nodecfg.yaml`. Any key that is not required may be `null`.\n" +
	"A number or a boolean may be written in quotes, and is also accepted where text is expected.\n" +
	"The defaults shown for upstream's fields are those of a Linux node that kubeadm sets up.\n" +
	"[Editors](../guide/editors.md) shows how to get these descriptions while you type."

func specReference() string {
	p := newPage("Spec reference", specIntroduction)
	top, settings := shape.Lookup("#Spec"), shape.Lookup("#NodeSettings")
	p.paragraph("## Top level")
	p.keys(top, nil)
	p.paragraph("## Node settings")
	p.paragraph("These keys may stand at the top level, under `os.linux`, `os.windows` or `controlPlane`, " +
		"in a pool, or on a node.")
	p.keys(settings, nil)
	for _, key := range glossary.Keys(top, nil) {
		if inner, _ := structIn(key.Type); inner != nil {
			p.paragraph("## " + key.Name)
			p.paragraph(prose(key.Description()))
			p.section(key)
		}
	}
	return p.String()
}

// structIn returns the struct that a type is or holds, and the way there, such as ".NAME" or "[]".
func structIn(t *shape.Type) (inner *shape.Type, way string) {
	switch t.Kind {
	case shape.Struct:
		return t, ""
	case shape.Map, shape.List:
		inner, way = structIn(t.Elem)
		return inner, map[shape.Kind]string{shape.Map: ".NAME", shape.List: "[]"}[t.Kind] + way
	case shape.Union:
		return structIn(t.Options[len(t.Options)-1])
	}
	return nil, ""
}

// keys lists a struct's own keys.
func (p *page) keys(t *shape.Type, path []string) {
	p.table("Key", "Type", "Default", "Description")
	for _, key := range glossary.Keys(t, path) {
		name := "`" + key.Name + "`"
		if inner, _ := structIn(key.Type); inner != nil && t.Name != "#Environment" {
			name = "[" + name + "](#" + strings.ToLower(key.Name) + ")"
		}
		if !key.IsNodeSetting() || t.Name == "#NodeSettings" {
			p.row(name, typeText(key), defaultText(key), prose(key.Description()))
		}
	}
	if t.Name == "#Spec" {
		p.row("[node settings](#node-settings)", "", "", "For every node.")
	}
}

// section lists every key below a top-level one.
func (p *page) section(top glossary.Key) {
	inner, way := structIn(top.Type)
	columns := []string{"Key", "Type", "Default", "Description"}
	if inner.Fields[0].Doc == "" || top.Name == "kubeadm" {
		columns = append(columns, "Kubernetes")
	}
	if top.Name == "kubelet" {
		columns = append(columns, "On Windows")
	}
	p.table(columns...)
	var walk func(t *shape.Type, path []string, prefix string)
	walk = func(t *shape.Type, path []string, prefix string) {
		row := func(cells ...string) { p.row(append(cells, "", "")[:len(columns)]...) }
		if slices.ContainsFunc(glossary.Keys(t, path), glossary.Key.IsNodeSetting) {
			row("`"+prefix+"…`", "", "", "The [node settings](#node-settings).")
		}
		for _, key := range sorted(glossary.Keys(t, path)) {
			instead, isRaw := glossary.RawForms(path)[key.Name]
			switch {
			case key.IsNodeSetting(), top.Name == "controlPlane" && key.Name == "windows":
			case isRaw && instead == "":
				row("`"+prefix+key.Name+"`", "", "", "Cannot be set: the output's layout fixes it.")
			case isRaw:
				row("`"+prefix+key.Name+"`", "", "", "Set `"+instead+"` instead.")
			case t.Name == "#Environment" && shape.Lookup("#Spec").Field(key.Name) == key.Field:
			default:
				row("`"+prefix+key.Name+"`", typeText(key), defaultText(key), prose(key.Description()),
					key.Versions(), windowsText(key))
				below, way := structIn(key.Type)
				if below != nil && slices.ContainsFunc(glossary.Keys(below, nil), described) {
					walk(below, key.Path, prefix+key.Name+way+".")
				}
			}
		}
	}
	walk(inner, top.Path, strings.TrimPrefix(way+".", "."))
	if inner.Name == "#Environment" {
		p.row("`NAME.…`", "", "",
			"Any other [top-level key](#top-level) but `apiVersion`, `kind` and `environments`.")
	}
}

func described(key glossary.Key) bool { return key.Description() != "" }

// sorted puts upstream's fields in alphabetical order. The spec's own keep theirs.
func sorted(keys []glossary.Key) []glossary.Key {
	if keys[0].Doc == "" {
		slices.SortFunc(keys, func(a, b glossary.Key) int {
			return strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name))
		})
	}
	return keys
}

func typeText(key glossary.Key) string {
	if values := key.Values(); values != nil {
		return glossary.TypeName(&shape.Type{Enum: values})
	}
	return glossary.TypeName(key.Type)
}

// defaultText gives a key's default, and the minor of each change to it.
func defaultText(key glossary.Key) string {
	if key.Required {
		return "required"
	}
	var parts []string
	var last *tree.Node
	first := max(key.Span.Since, kube.OldestMinor)
	for minor := first; minor <= kube.NewestMinor && key.Span.Has(minor); minor++ {
		value, text := key.Default(minor), "none"
		if value != nil {
			text = code(value)
		}
		if minor > first {
			text += fmt.Sprintf(" from 1.%d", minor)
		}
		if !tree.Equal(value, last) {
			parts, last = append(parts, text), value
		}
	}
	return strings.Join(parts, "; ")
}

func code(value *tree.Node) string { return encode.MarkdownCode(encode.Flow(value)) }

// windowsText says what Windows lacks of a kubelet field.
func windowsText(key glossary.Key) string {
	var parts, entries []string
	for _, limit := range cluster.LinuxOnlySettings() {
		switch {
		case !slices.Equal(limit.Path[:1], key.Path[1:]):
		case len(limit.Path) > 1:
			entries = append(entries, "`"+limit.Path[1]+"`")
		default:
			parts = append(parts, limitText(limit))
		}
	}
	if entries != nil {
		parts = append(parts, "Linux only: "+strings.Join(entries, ", "))
	}
	return strings.Join(parts, "; ")
}

func limitText(limit cluster.LinuxOnly) string {
	var allowed []string
	for _, value := range limit.Allow {
		allowed = append(allowed, code(value))
	}
	if limit.AllowPattern != nil {
		allowed = append(allowed, "text that matches "+encode.MarkdownCode(limit.AllowPattern.String()))
	}
	text := "Linux only"
	if allowed != nil {
		text += ", but for " + strings.Join(allowed, " or ")
	}
	if limit.UnlessGate != "" {
		text += ", unless the gate `" + limit.UnlessGate + "` is on"
	}
	if versions := glossary.Versions(limit.Span); versions != "" {
		text += " (" + versions + ")"
	}
	return text
}
