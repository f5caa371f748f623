package load

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/errors"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// rewordings turn CUE's errors into messages. The first match counts; @ stands for the field at fault.
var rewordings = []struct {
	pattern       *regexp.Regexp
	message, help string
}{
	{regexp.MustCompile(`empty disjunction`),
		"@ matches none of its alternatives",
		"use a value that one of them allows"},
	{regexp.MustCompile(`^conflicting values (.*?) and (.*?)( \(mismatched types .*)?$`),
		"@ cannot be both `$1` and `$2`",
		"change one of the two; to let a value be replaced, declare it as a default: `*value | type`"},
	{regexp.MustCompile(`^invalid value (.*?) \((?:out of bound|does not satisfy) (.*)\)`),
		"@ is `$1`, which is outside `$2`",
		"change the value, or the constraint"},
	{regexp.MustCompile(`^incompatible list lengths \((\d+) and (\d+)\)`),
		"@ cannot have both $1 and $2 items",
		"write the list once, or join the two with `list.Concat`"},
	{regexp.MustCompile(`^field not allowed`),
		"@ is not a field of the definition that applies here",
		"check its spelling, or add it to the definition"},
	{regexp.MustCompile(`^reference "(.*)" not found`),
		"nothing named `$1` is declared",
		"check its spelling; text needs double quotes"},
	{regexp.MustCompile(`^undefined field: (.*)`),
		"@ refers to a field `$1` that does not exist",
		"check its spelling"},
	{regexp.MustCompile(`cycle|cyclic`),
		"@ depends on itself",
		"give one of the fields in the circle a value of its own"},
	{regexp.MustCompile(`^imported and not used: (.*)`),
		"$1 is imported and never used",
		"remove the import"},
	{regexp.MustCompile(`^builtin package (.*) undefined`),
		"CUE's standard library has no package $1",
		"check its spelling"},
	{regexp.MustCompile(`^(?:invalid interpolation|non-concrete|incomplete)`),
		"@ depends on a field that has no single value",
		"give that field a value, or a default: `*value | type`"},
	{regexp.MustCompile(`^(.*)$`),
		"@ cannot be worked out: $1",
		"correct the expression"},
}

func rewordCUE(err errors.Error, path string) diag.Diagnostic {
	format, args := err.Msg()
	text := fmt.Sprintf(format, args...)
	if cause := errors.Unwrap(err); cause != nil {
		text = strings.TrimPrefix(text+": "+cause.Error(), ": ")
	}
	text = strings.Join(strings.Fields(text), " ")
	subject := "the file"
	if path != "" {
		subject = "`" + path + "`"
	}
	var d diag.Diagnostic
	for _, rewording := range rewordings {
		if match := rewording.pattern.FindStringSubmatch(text); match != nil {
			pairs := []string{"@", subject}
			for i, part := range match {
				pairs = append(pairs, "$"+strconv.Itoa(i), shortenTo(part, 160))
			}
			message := strings.NewReplacer(pairs...).Replace(rewording.message)
			d = diag.Errorf(ruleSyntax, "%s", message).Helpf("%s", rewording.help)
			break
		}
	}
	return d
}

// explainCUE reports each field at fault once. scope is the value that the errors' paths are looked up in.
func (r *reader) explainCUE(err error, scope cue.Value) {
	r.broken = true
	type cause struct {
		path string
		at   tree.Origin
	}
	seen := map[cause]bool{}
	all := errors.Errors(err)
	outer := aboveTheFault(all)
	for _, e := range all {
		if outer[strings.Join(e.Path(), ".")] {
			continue
		}
		path, value := follow(scope, e.Path())
		at := r.errorPlace(e, value)
		d := rewordCUE(e, path)
		id := cause{path: path}
		if !value.Exists() {
			id.at = at
		}
		// A field that refers to a faulty one repeats its error.
		repeats := func(other diag.Diagnostic) bool { return other.Message == d.Message }
		if !seen[id] && !slices.ContainsFunc(r.found, repeats) {
			r.add(d.AtOrigin(&tree.Origin{File: at.File, Path: path, Value: at.Value}))
		}
		seen[id] = true
	}
}

// aboveTheFault returns the paths of each `null | {…}` that fails only because a field inside it does.
func aboveTheFault(all []errors.Error) map[string]bool {
	holdsFault, outer := map[string]bool{}, map[string]bool{}
	for _, e := range all {
		for depth := range e.Path() {
			holdsFault[strings.Join(e.Path()[:depth], ".")] = true
		}
	}
	for _, e := range all {
		format, args := e.Msg()
		isNull := func(arg any) bool { return fmt.Sprint(arg) == "null" }
		if path := strings.Join(e.Path(), "."); holdsFault[path] && strings.Contains(format, "mismatched types") {
			outer[path] = outer[path] || slices.ContainsFunc(args, isNull)
		}
	}
	return outer
}

func follow(value cue.Value, labels []string) (string, cue.Value) {
	path := ""
	for _, label := range labels {
		if index, err := strconv.Atoi(label); err == nil {
			path, value = tree.IndexPath(path, index), value.LookupPath(cue.MakePath(cue.Index(index)))
			continue
		}
		value = value.LookupPath(cue.ParsePath(label))
		if unquoted, err := strconv.Unquote(label); err == nil {
			label = unquoted
		}
		path = tree.KeyPath(path, label)
	}
	return path, value
}

var wordPattern = regexp.MustCompile(`^("[^"\n]*"|[\pL\pN_#$]+|.)`)

// errorPlace prefers the value that the user wrote to the constraint that it breaks.
func (r *reader) errorPlace(e errors.Error, value cue.Value) tree.Origin {
	at := r.start()
	for _, position := range slices.Backward(errors.Positions(e)) {
		if file := r.holder(position); file != nil {
			start := min(position.Offset(), len(file.text))
			at.File, at.Value = file.file, file.span(start, start+len(wordPattern.Find(file.text[start:])))
		}
	}
	format, _ := e.Msg()
	placedWell := r.holder(e.Position()) != nil && !strings.Contains(format, "invalid value")
	if !value.Exists() || len(e.Path()) == 0 || placedWell {
		return *at
	}
	origin := r.cueOrigin(value, "", at)
	if strings.Contains(format, "not allowed") && origin.Key.Line > 0 {
		origin.Value = origin.Key
	}
	return *origin
}

func notConcrete(v cue.Value, path string) diag.Diagnostic {
	if found := errors.Errors(v.Err()); len(found) > 0 {
		return rewordCUE(found[0], path)
	}
	if v.Kind() == cue.BytesKind {
		return diag.Errorf(ruleSyntax, "`%s` is in single quotes, which make bytes and not text", path).
			Helpf("use double quotes")
	}
	return diag.Errorf(ruleSyntax, "`%s` has no single value, only `%s`", path, shorten(fmt.Sprint(v))).
		Helpf("give it a value, or a default: `*value | type`")
}

var (
	expectedPattern = regexp.MustCompile(`^expected (.*), found (?:'[A-Z]+' (.+)|(.*))$`)
	cueTerms        = strings.NewReplacer(
		"'EOF'", "the end of the file", "newline", "the end of the line", "operand", "a value",
		"label or ':'", "`key: value`", "'", "`", "string literal not terminated", "this quote is never closed",
		"struct literal", "a map", "list literal", "a list")
)

// explainCUESyntax reports the first error alone: the later ones follow from it.
func (r *reader) explainCUESyntax(err error) {
	byPosition := func(a, b errors.Error) int { return a.Position().Compare(b.Position()) }
	first := slices.MinFunc(errors.Errors(err), byPosition)
	at := min(first.Position().Offset(), r.end())
	format, args := first.Msg()
	text := fmt.Sprintf(format, args...)
	switch l := r.lineAt(at); {
	case r.blameCharacter(l):
	case strings.HasPrefix(string(r.text[l.first():]), "# "):
		r.failAt(l.first(), diag.Errorf(ruleSyntax, "`#` starts no comment in a .cue file").
			Helpf("start a comment with `//`"))
	default:
		text = cueTerms.Replace(expectedPattern.ReplaceAllString(text, "expected $1 here, not $2$3"))
		r.failAt(at, diag.Errorf(ruleSyntax, "%s", shortenTo(text, 160)).
			Helpf("look for a missing quote, comma, colon or bracket; text needs double quotes"))
	}
}
