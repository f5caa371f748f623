package assist

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/outline"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// Completion is a key or a value that can be written at the cursor.
type Completion struct {
	Label string
	// Text takes the place of the bytes from Start to End. Filter is what those bytes must be the start of.
	Start, End   int
	Text, Filter string
	// Detail is one short line, and Documentation is Markdown.
	Detail, Documentation string
	IsKey, Deprecated     bool

	required bool
}

// Complete returns all that can be written at the cursor, the likeliest first. The editor narrows it to what is typed.
func Complete(q Question) []Completion {
	s := locate(q)
	if s == nil {
		return nil
	}
	t, known := s.at(s.path)
	if !known {
		return nil
	}
	written := s.document.Get(s.path...)
	var all []Completion
	if s.cursor.Key {
		all = s.offerKeys(t, written)
	}
	if s.cursor.Value && !written.Is(tree.List) {
		all = append(all, s.offerValues(t, s.document.Get(s.path[:max(len(s.path)-1, 0)]...))...)
	}
	if s.cursor.Value && (len(all) == 0 || written.Is(tree.List)) {
		all = s.offerFirstItem(t, written)
	}
	for i := range all {
		if s.cursor.Tight {
			all[i].Text = " " + all[i].Text
		}
	}
	slices.SortStableFunc(all, func(a, b Completion) int { return cmp.Compare(a.rank(), b.rank()) })
	return all
}

func (c Completion) rank() int {
	switch {
	case c.required:
		return 0
	case c.Deprecated:
		return 2
	}
	return 1
}

func (s *site) offer(t term, text string) Completion {
	return Completion{
		Label: t.name, Start: s.cursor.Start, End: s.cursor.End, Text: text, Filter: s.cursor.Quote + t.name,
		Documentation: t.describe(), Deprecated: t.deprecated, required: t.required,
	}
}

func (s *site) offerKeys(t term, written *tree.Node) (offers []Completion) {
	for _, key := range s.keys(t, written) {
		if key.absent != "" || key.name != s.cursor.Text && written.Get(key.name) != nil {
			continue
		}
		text := s.spell(tree.NewString(key.name, nil), true)
		switch nests := option(key.typ, shape.Map, shape.Struct, shape.List) == key.typ; {
		case s.cursor.HasColon:
		case nests && !s.cursor.InBrackets: // its value starts on the next line
			text += ":"
		default:
			text += ": "
		}
		offer := s.offer(key, text)
		offer.IsKey, offer.Detail = true, key.typeName()
		offers = append(offers, offer)
	}
	return offers
}

// offerValues offers a term's values, but for those that the list around it has already.
func (s *site) offerValues(t term, list *tree.Node) (offers []Completion) {
	start, end := s.part(t.hint.Separator)
	isPart := end-start < len(s.cursor.Text)
	if t.hint.Separator == ":" && start == 0 { // a taint's effect comes after its key
		return nil
	}
	for _, value := range s.values(t) {
		if value.absent != "" || value.name != s.cursor.Text && slices.Contains(list.Strings(), value.name) {
			continue
		}
		offer := s.offer(value, s.spell(cmp.Or(value.value, tree.NewString(value.name, nil)), false))
		if isPart {
			inside := s.cursor.Start + len(s.cursor.Quote)
			offer.Start, offer.End, offer.Text, offer.Filter = inside+start, inside+end, value.name, value.name
		}
		if t.fallback.IsScalar() && t.fallback.Text == value.name {
			offer.Detail = "the default"
		}
		offers = append(offers, offer)
	}
	return offers
}

// part returns the bounds, within the text of the word at the cursor, of the part that the cursor is in.
func (s *site) part(separator string) (start, end int) {
	word, at := s.cursor.Text, s.Offset-s.cursor.Start-len(s.cursor.Quote)
	if separator == "" || at < 0 || at > len(word) {
		return 0, len(word)
	}
	rest, _, _ := strings.Cut(word[at:], separator)
	return strings.LastIndex(word[:at], separator) + 1, at + len(rest)
}

// offerFirstItem offers the items of a list whose dash or brackets are not there yet.
func (s *site) offerFirstItem(t term, written *tree.Node) []Completion {
	item, isList := s.item(t)
	if !isList || t.typ.Kind == shape.Any {
		return nil
	}
	offers, onOwnLine := s.offerValues(item, written), s.cursor.Key && !s.cursor.InBrackets
	if onOwnLine {
		offers = append(offers, s.offerKeys(item, nil)...)
	}
	offers = slices.DeleteFunc(offers, func(c Completion) bool { return c.Start != s.cursor.Start })
	for i := range offers {
		if onOwnLine {
			offers[i].Text = "- " + offers[i].Text
		} else {
			offers[i].Text = "[" + offers[i].Text + "]"
		}
	}
	return offers
}

var cueIdentifier = regexp.MustCompile(`^[A-Za-z$][\w$]*$`)

// spell writes a scalar in the file's syntax, with the quotes that the user has begun.
func (s *site) spell(value *tree.Node, isKey bool) string {
	quote := s.cursor.Quote
	switch {
	case !value.Is(tree.String),
		s.syntax == outline.CUE && isKey && quote == "" && cueIdentifier.MatchString(value.Text):
		return value.Text
	case s.syntax == outline.YAML && quote == "'":
		return "'" + strings.ReplaceAll(value.Text, "'", "''") + "'"
	case s.syntax != outline.YAML || quote != "":
		return string(value.AppendJSON(nil))
	}
	// What is safe inside brackets is safe anywhere.
	list := encode.Flow(tree.NewList(nil, value))
	return list[1 : len(list)-1]
}
