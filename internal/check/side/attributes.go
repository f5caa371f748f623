package side

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// arguments returns what an attribute lists.
func arguments(field *shape.Field, attribute string) []string {
	return strings.FieldsFunc(field.Attributes[attribute], func(r rune) bool { return r == ',' || r == ' ' })
}

func quoted(names []string) string { return "`" + strings.Join(names, "`, `") + "`" }

func example(field *shape.Field) string {
	text, _ := strconv.Unquote(field.Attributes["example"])
	return cmp.Or(text, "…")
}

// given reports whether a field certainly has a value, and absent whether it certainly has none.
func given(value *tree.Node) bool  { return value.IsSet() && (!value.Is(tree.List) || value.Len() > 0) }
func absent(value *tree.Node) bool { return !given(value) && !value.Is(tree.Unknown) }

// checkCompany checks which of a struct's fields are set together.
func (w *walker) checkCompany(t *shape.Type, value *tree.Node) {
	conflict := func(name, other string) diag.Diagnostic {
		return diag.Errorf("side-fields-conflict", "`%s` and `%s` cannot both be set; %s", name, other, w.outcome).
			AtKey(value.Get(name)).Relate(value.Get(other).Origin, "the other field")
	}
	var choices, chosen []string
	for _, field := range t.Fields {
		if field.Has("oneOf") {
			choices = append(choices, field.Name)
		}
		if !given(value.Get(field.Name)) {
			continue
		}
		if field.Has("oneOf") {
			chosen = append(chosen, field.Name)
		}
		for _, other := range arguments(field, "needs") {
			if absent(value.Get(other)) {
				w.found.Add(diag.Errorf("missing-field", "`%s` needs `%s` beside it; %s", field.Name, other, w.outcome).
					AtKey(value.Get(field.Name)).Helpf("add `%s: %s`", other, example(t.Field(other))))
			}
		}
		for _, other := range arguments(field, "excludes") {
			if given(value.Get(other)) {
				w.found.Add(conflict(field.Name, other).Helpf("remove one of them"))
			}
		}
	}
	switch {
	case len(chosen) > 1:
		w.found.Add(conflict(chosen[1], chosen[0]).
			Helpf("keep one; in a list, give each an entry of its own with `- `"))
	case len(choices) > 0 && !slices.ContainsFunc(choices, func(name string) bool { return !absent(value.Get(name)) }):
		w.found.Add(diag.Errorf("missing-field", "one of %s is required; %s", quoted(choices), w.outcome).
			At(value).Helpf("add one, and give it a value: write `{}` for one that has no settings"))
	}
}

// checkValue applies the attributes that concern one field. A value that it refuses becomes unknown.
func (w *walker) checkValue(field *shape.Field, value *tree.Node) *tree.Node {
	before := len(w.found)
	most, limited := strconv.Atoi(field.Attributes["most"])
	switch {
	case field.Required && value.Is(tree.List) && value.Len() == 0:
		w.found.Add(diag.Errorf("missing-field", "`%s` has no entries; %s", field.Name, w.outcome).
			At(value).Helpf("give it at least one, as in `%s: %s`", field.Name, example(field)))
	case limited == nil && value.Len() > most:
		w.found.Add(diag.Errorf("invalid-value", "`%s` has more than %d entries; %s", field.Name, most, w.outcome).
			At(value).Helpf("merge or remove some"))
	case field.Has("between") && value.IsScalar():
		w.checkDuration(field, value)
	case field.Has("cel") && value.IsScalar():
		w.checkExpression(value, arguments(field, "cel"))
	case field.Has("form") || field.Has("keys"):
		w.checkForms(field, value)
	}
	refused := w.found[before:].HasErrors()
	if field.Has("unique") {
		w.checkUnique(field, value)
	}
	if refused {
		return &tree.Node{Kind: tree.Unknown, Origin: value.Origin}
	}
	return value
}

func (w *walker) checkDuration(field *shape.Field, value *tree.Node) {
	parse := func(text string) time.Duration {
		duration, _ := time.ParseDuration(text) // the type check has parsed it
		return duration
	}
	bounds := arguments(field, "between")
	if got := parse(value.Text); got >= parse(bounds[0]) && (len(bounds) == 1 || got <= parse(bounds[1])) {
		return
	}
	help := "of at least `" + bounds[0] + "`"
	if parse(bounds[0]) == time.Nanosecond {
		help = "above zero"
	}
	if len(bounds) > 1 {
		help += ", and at most `" + bounds[1] + "`"
	}
	w.found.Add(diag.Errorf("invalid-value", "`%s` cannot be `%s`; %s", field.Name, value.Text, w.outcome).
		At(value).Helpf("write a duration %s", help))
}

func (w *walker) checkUnique(field *shape.Field, list *tree.Node) {
	paths := arguments(field, "unique")
	if len(paths) == 0 {
		paths = []string{""}
	}
	for _, joined := range paths {
		seen := map[string]*tree.Node{}
		for _, entry := range list.List() {
			var texts []string
			var at *tree.Node
			for path := range strings.SplitSeq(joined, "+") {
				at = entry.Get(strings.FieldsFunc(path, func(r rune) bool { return r == '.' })...)
				texts = append(texts, at.Str())
			}
			switch identity := quoted(texts); {
			case slices.Contains(texts, ""):
			case seen[identity] == nil:
				seen[identity] = at
			default:
				w.found.Add(diag.Errorf("side-entry-repeated", "`%s` has %s twice; %s", field.Name, identity,
					w.outcome).
					At(at).Relate(seen[identity].Origin, "the first").Helpf("remove one, or merge the two entries"))
			}
		}
	}
}

// checkKey checks an encryption key without quoting it, and withholds it from the rules.
func (w *walker) checkKey(field *shape.Field, value *tree.Node) *tree.Node {
	const rule, help = "encryption-secret-invalid", "make one with `head -c 32 /dev/urandom | base64`"
	key, err := base64.StdEncoding.DecodeString(value.Text)
	switch sizes := arguments(field, "key"); {
	case err != nil || !value.Is(tree.String):
		w.found.Add(diag.Errorf(rule, "this `secret` is not text in base64; %s", w.outcome).At(value).Helpf(help))
	case !slices.Contains(sizes, strconv.Itoa(len(key))):
		w.found.Add(diag.Errorf(rule, "this `secret` has %d bytes once it is decoded, but a key has %s; %s",
			len(key), strings.Join(sizes, " or "), w.outcome).At(value).Helpf(help))
	}
	return tree.NewBool(true, value.Origin)
}
