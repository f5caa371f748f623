package assist

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/glossary"
	"github.com/nodecfg/nodecfg/internal/editor/inforce"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// A hover is small, so it shows no more than this many clusters, values in each, machines for each value, and
// characters of one.
const (
	mostClusters = 8
	mostValues   = 12
	mostMachines = 8
	longestValue = 100
)

// Description is what is known of the word between two byte offsets.
type Description struct {
	Start, End int
	Markdown   string
}

// Hover describes the key or the value at the cursor, with the value that is in force on each pool. It returns nil if
// there is nothing to say.
func Hover(q Question) *Description {
	s := locate(q)
	if s == nil {
		return nil
	}
	t, path, known := s.underCursor()
	if !known {
		return nil
	}
	paragraphs := []string{strings.TrimSpace(code(t.name) + " " + t.typeName()), t.describe()}
	if len(path) == len(s.path) { // on the value
		start, end := s.part(t.hint.Separator)
		for _, value := range s.values(t) {
			if about := value.describe(); value.name == s.cursor.Text[start:end] && about != "" {
				paragraphs = append(paragraphs, code(value.name)+": "+about)
			}
		}
	}
	shown := 0
	for c := range s.inForce(t, path) {
		if shown == mostClusters {
			paragraphs = append(paragraphs, "It reaches more clusters than these.")
			break
		}
		if lines := s.lines(c, strings.Join(t.setting, ".")); len(lines) > 0 {
			shown++
			paragraphs = append(paragraphs, c.heading()+"\n- "+strings.Join(atMost(mostValues, lines), "\n- "))
		}
	}
	paragraphs = slices.DeleteFunc(paragraphs, func(text string) bool { return text == "" })
	return &Description{s.cursor.Start, s.cursor.End, strings.Join(paragraphs, "\n\n")}
}

// underCursor returns the term of the key that the cursor is on, or on whose value it is, with its path.
func (s *site) underCursor() (t term, path []string, known bool) {
	if s.cursor.Start == s.cursor.End {
		return term{}, nil, false
	}
	if s.cursor.Key {
		path = extend(s.path, s.cursor.Text)
		if t, known = s.at(path); known && (!s.cursor.Value || t.typ.Kind != shape.Any) {
			return t, path, true
		}
	}
	t, known = s.at(s.path)
	return t, s.path, known && s.cursor.Value && len(s.path) > 0
}

func (t term) typeName() string { return glossary.TypeName(t.typ) }

// describe returns a paragraph of Markdown.
func (t term) describe() string {
	sentences := []string{t.description}
	if fallback := t.fallback.OrNil(); fallback.IsSet() {
		whose := "The default"
		if reason := fallback.Origin.String(); strings.HasSuffix(reason, "'s default") {
			whose = strings.Replace(reason, "the ", "The ", 1)
		}
		sentences = append(sentences, whose+" is "+code(shorten(encode.Flow(fallback)))+".")
	}
	if sentences = append(sentences, t.notes...); t.absent != "" {
		sentences = append(sentences, "**"+t.absent+"**")
	}
	return strings.TrimSpace(strings.Join(sentences, " "))
}

// code returns a user's text as an inline code span outside a table.
func code(text string) string { return strings.ReplaceAll(encode.MarkdownCode(text), `\|`, "|") }

func shorten(text string) string {
	if runes := []rune(text); len(runes) > longestValue {
		return string(runes[:longestValue]) + "…"
	}
	return text
}

func atMost(limit int, texts []string) []string {
	if len(texts) <= limit {
		return texts
	}
	return append(texts[:limit:limit], fmt.Sprintf("and %d more", len(texts)-limit))
}

func (c clusterValues) heading() string {
	if c.name == "" {
		return "In force:"
	}
	return fmt.Sprintf("In force in %s:", code(c.name))
}

// reading is a value in force, in words.
type reading struct{ value, origin string }

// lines says which machines of a cluster have which value. It names a node only where that differs from its pool.
func (s *site) lines(c clusterValues, field string) (lines []string) {
	var pools []string
	members := map[string][]machineValues{}
	for _, m := range c.machines {
		if members[m.pool] == nil {
			pools = append(pools, m.pool)
		}
		members[m.pool] = append(members[m.pool], m)
	}
	var order []reading
	holders := map[reading][]string{}
	add := func(holder string, readings, except []reading) {
		for _, r := range readings {
			if slices.Contains(except, r) {
				continue
			}
			if holders[r] == nil {
				order = append(order, r)
			}
			holders[r] = append(holders[r], holder)
		}
	}
	for _, pool := range pools {
		readings := make([][]reading, len(members[pool]))
		for i, m := range members[pool] {
			readings[i] = s.readings(m, field)
		}
		// A pool of named machines alone has a value only if they all agree.
		var usual []reading
		unnamed := slices.IndexFunc(members[pool], func(m machineValues) bool { return m.name == "" })
		if unnamed >= 0 {
			usual = readings[unnamed]
		} else if !slices.ContainsFunc(readings, func(own []reading) bool { return !slices.Equal(own, readings[0]) }) {
			usual = readings[0]
		}
		add(code(pool), usual, nil)
		for i, m := range members[pool] {
			add("node "+code(m.name), readings[i], usual)
		}
	}
	for _, r := range order {
		where := " on " + strings.Join(atMost(mostMachines, holders[r]), ", ")
		if len(pools) == 1 && pools[0] == "" {
			where = ""
		}
		lines = append(lines, r.value+where+r.origin)
	}
	return lines
}

func (s *site) readings(m machineValues, field string) (readings []reading) {
	if m.leftOut {
		return []reading{{"left out", ", since Windows lacks it"}}
	}
	for _, setting := range m.settings {
		if setting.Value.HasUnknown() {
			continue
		}
		value := shorten(setting.Text())
		if below, isBelow := strings.CutPrefix(setting.Field, field+"."); isBelow {
			value = below + ": " + value
		}
		readings = append(readings, reading{code(value), s.origin(setting) + m.caveat})
	}
	if len(m.settings) == 0 && s.inSpec && m.pool != "" {
		return []reading{{value: "not set"}}
	}
	return readings
}

// origin says where a value comes from, as `nodecfg explain` does, but with paths from the text's own folder.
func (s *site) origin(setting inforce.Setting) string {
	place := func(o *tree.Origin) string {
		name, _ := filepath.Rel(filepath.Dir(s.Path), o.File)
		return code(fmt.Sprintf("%s:%d", filepath.ToSlash(cmp.Or(name, o.File)), o.Value.Line))
	}
	switch origin := setting.Value.Origin; {
	case origin == nil:
		return ""
	case origin.InFile():
		return ", from " + place(origin)
	case setting.RestoredBy.InFile():
		return ": " + origin.Reason + ", restored by the null at " + place(setting.RestoredBy)
	case origin.Written() != nil:
		return ": " + origin.Reason + " (" + place(origin.Written()) + ")"
	default:
		return ": " + origin.Reason
	}
}
