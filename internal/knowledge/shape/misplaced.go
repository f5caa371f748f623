package shape

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// maxMisplaced is how many levels down a stray field's place is looked for.
const maxMisplaced = 3

// spot is a struct near a stray field that has a field of that name.
type spot struct {
	help  string
	field *Field
	// up counts the maps to leave, starting with the one that holds the stray field. down leads on from there.
	up   int
	down []string
}

// spots returns where a field of this name exists near t, the nearest first.
func (c *checker) spots(t *Type, key string) (found []spot) {
	level := []spot{{up: 1, field: &Field{Type: t}}}
	for depth := range maxMisplaced {
		var next []spot
		for _, above := range level {
			for _, field := range above.field.Type.Fields {
				down := append(slices.Clip(above.down), field.Name)
				next = append(next, spot{up: 1, field: field, down: down})
				if own := field.Type.Field(key); own != nil {
					found = append(found, spot{"it belongs under `" + strings.Join(down, ".") + "`", own, 1, down})
				}
			}
		}
		if level = next; depth == 0 {
			found = append(found, c.spotAbove(t, key)...)
		}
	}
	return found
}

func (c *checker) spotAbove(t *Type, key string) []spot {
	if len(c.parents) < 2 || c.parents[len(c.parents)-2].Field(key) == nil {
		return nil
	}
	parent := c.parents[len(c.parents)-2]
	if holder := parent.Field(c.fields[len(c.fields)-1]); holder.Type != t { // a map of names, or a list
		return []spot{{"it belongs further up, beside `" + holder.Name + "`", parent.Field(key), 3, nil}}
	}
	return []spot{{"it belongs one level up: indent it less", parent.Field(key), 2, nil}}
}

// misplaced says where a stray field of holder belongs, and moves it there. It reports false if there is no such place.
func (c *checker) misplaced(finding diag.Diagnostic, t *Type, holder *tree.Node, key string) (diag.Diagnostic, bool) {
	// What one machine or chart has comes before what upstream calls by the same name, as with `address`.
	for _, field := range t.Fields {
		if field.Type.Kind == Map && field.Type.Elem.Field(key) != nil && field.Name != "environments" {
			return finding.Helpf("it belongs to one entry of `%s`, as `%[1]s.NAME.%s`", field.Name, key), true
		}
	}
	all := c.spots(t, key)
	if len(all) == 0 {
		return finding, false
	}
	// A key that is indented too little follows the map that it belongs in. One that is indented too much ends its map.
	keys := slices.DeleteFunc(holder.Keys(), func(other string) bool { return other != key && t.Field(other) == nil })
	at := slices.Index(keys, key)
	follows := slices.IndexFunc(all, func(s spot) bool { return at > 0 && slices.Equal(s.down, keys[at-1:at]) })
	best := all[max(follows, 0)]
	// What lies deeper is no rival of a place one level away.
	isOnly := !slices.ContainsFunc(all, func(s spot) bool {
		return s.help != best.help && len(s.down) <= max(len(best.down), 1)
	})
	var certain bool
	switch {
	case follows >= 0 && holder.Get(best.down...).Is(tree.Null):
		certain = true
	case best.up == 1: // one word, such as `port` or `version`, may mean anything
		certain = isOnly && key != strings.ToLower(key)
	case best.up == 2:
		certain = isOnly && (at == len(keys)-1 || c.Dialect == load.Spec)
	}
	finding = finding.Helpf("%s", best.help)
	title := "Move `" + key + "` up"
	if best.up == 1 {
		title = "Move `" + key + "` under `" + strings.Join(best.down, ".") + "`"
	}
	from := diag.Place{From: holder.Get(key).Origin, Name: key}
	move := diag.Move{From: from, To: from.Via(best.up, append(slices.Clip(best.down), key)...)}
	certain = certain && diag.Nearest(key, t.FieldNames()) == "" && c.fits(best.field, holder.Get(key))
	return finding.Mend(title, move).Surely(certain), true
}

// fits reports whether a value would be right in a field, once the mistakes with one right answer are mended.
func (c *checker) fits(field *Field, value *tree.Node) bool {
	trial := checker{Options: c.Options}
	if trial.Accepted = nil; c.Version.Newer() || !value.IsSet() || !trial.available(field, value) {
		return false
	}
	trial.check(field.Type, value)
	return !slices.ContainsFunc(trial.found, func(d diag.Diagnostic) bool { return !d.Certain })
}
