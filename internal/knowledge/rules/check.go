package rules

import (
	"cmp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Subject is one thing to check: a kubelet, a node, a cluster, a workload.
type Subject struct {
	Scope   string
	Version kube.Version
	// OS may be unknown: then Windows rules are off, and Linux rules give at most a warning.
	OS kube.OS
	// View has the fields of the scope's definition in schema/view_*.cue. Check adds `kubernetes` and `os`.
	View *tree.Node
	// Anchor places a finding none of whose inputs was written in a file.
	Anchor *tree.Origin
	// Affects becomes the subjects of each finding.
	Affects []diag.Subject
	// Aliases are the user's own names for settings that the rules know by another.
	Aliases []Alias
}

// Alias is the name under which the user wrote a setting: the flag --max-pods for the field maxPods.
type Alias struct{ Name, Written string }

// word fills the user's own names into a rule's message, which quotes each setting by its field name.
func (s Subject) word(message string) string {
	for _, alias := range s.Aliases {
		if name, written := "`"+alias.Name+"`", "`"+alias.Written+"`"; !strings.Contains(message, written) {
			message = strings.Replace(message, name, name+" ("+written+")", 1)
		}
	}
	return message
}

// Check runs the rules of the subject's scope. It is safe for concurrent use.
func Check(subject Subject) diag.List {
	view := subject.View.With("kubernetes", versionView(subject.Version)).With("os", tree.NewString(string(subject.OS), nil))
	var found diag.List
	var key []byte
	got := tree.NewMap(nil)
	for _, rule := range loadCatalog().byScope[subject.Scope] {
		if !rule.Span.Has(subject.Version.Table()) || rule.OS != "" && rule.OS != cmp.Or(subject.OS, kube.Linux) || !rule.gather(view, got) {
			continue
		}
		key = got.AppendJSON(key[:0])
		hits, err := rule.hits(got, key)
		if err != nil {
			found.Add(failure(rule, subject, err))
		}
		for _, hit := range hits.List() {
			found.Add(rule.finding(hit, got, subject))
		}
	}
	return found
}

func versionView(version kube.Version) *tree.Node {
	return tree.NewMap(nil,
		tree.F("minor", tree.NewInt(version.Table(), nil)),
		tree.F("patch", tree.NewInt(version.Patch, nil)),
		tree.F("text", tree.NewString(version.String(), nil)),
		tree.F("newer", tree.NewBool(version.Newer(), nil)))
}

// gather fills got with the rule's inputs. It fails if a need is absent, a need or want is unknown,
// or none of `each` is there.
func (r *Rule) gather(view, got *tree.Node) bool {
	got.Fields = got.Fields[:0]
	var each []tree.Field
	hasEach := false
	for _, in := range r.inputs {
		value := in.read(view)
		known := value.Find(isUnknown) == nil
		switch {
		case in.listed:
			if hasEach = true; known && value.IsSet() {
				each = append(each, tree.F(in.name, value))
			}
		case known && value.IsSet():
			got.Fields = append(got.Fields, tree.F(in.name, value))
		case !known || !in.optional:
			return false
		}
	}
	if len(each) > 0 {
		got.Fields = append(got.Fields, tree.F("each", tree.NewMap(nil, each...)))
	}
	return len(each) > 0 || !hasEach
}

func (in input) read(view *tree.Node) *tree.Node {
	value := view
	for _, key := range in.path {
		if value.Is(tree.Unknown) {
			return value
		}
		value = value.Get(key)
	}
	for _, name := range in.readers {
		if value.IsSet() {
			value = readers[name](value)
		}
	}
	return value
}

func isUnknown(node *tree.Node) bool { return node.Kind == tree.Unknown }

func isWritten(node *tree.Node) bool { return node.Origin.Written() != nil }

func (r *Rule) finding(hit, got *tree.Node, subject Subject) diag.Diagnostic {
	found := diag.Diagnostic{
		Rule:     r.ID,
		Severity: cmp.Or(diag.Severity(hit.Get("severity").Str()), r.Severity),
		Message:  subject.word(hit.Get("message").Str()),
		Help:     hit.Get("help").Str(),
		Subjects: subject.Affects,
	}
	if r.OS != "" && subject.OS == "" && found.Severity == diag.Error {
		found.Severity = diag.Warning
	}
	found = found.Replace(hit.Get("fix").Str()).Suggest(hit.Get("suggest", "word").Str(), hit.Get("suggest", "among").Strings())

	for _, related := range hit.Get("related").List() {
		if other, exact := locate(got, pathOf(related)); exact {
			found = found.Relate(other.Origin, related.Get("message").Str())
		}
	}
	place, exact := locate(got, pathOf(hit))
	if !exact {
		found.Replacement = ""
	}
	switch {
	case place == nil:
		return found.AtOrigin(subject.Anchor)
	case exact && hit.Get("key").True():
		return found.AtKey(place)
	}
	return found.At(place)
}

// pathOf reads the `at` of a hit, which is one key or a list of them.
func pathOf(hit *tree.Node) []string {
	if at := hit.Get("at"); at.IsScalar() {
		return []string{at.Text}
	}
	return hit.Get("at").Strings()
}

// locate finds the written value nearest to a path into got, and tells whether it is the value at that very path.
func locate(got *tree.Node, path []string) (place *tree.Node, exact bool) {
	if target := got.Get(path...); target != nil && len(path) > 0 {
		if place = target.Find(isWritten); place != nil {
			return pointable(place), place == target && place.Origin.InFile()
		}
	}
	for end := len(path) - 1; end >= 0; end-- {
		if place = got.Get(path[:end]...).Find(isWritten); place != nil {
			return pointable(place), false
		}
	}
	return nil, false
}

// pointable turns what a reader made of a scalar back into that scalar, so that the finding marks the value.
func pointable(node *tree.Node) *tree.Node {
	if text := node.Get("text"); text.IsScalar() && text.Origin == node.Origin {
		return text
	}
	return node
}

// failure reports a rule that is itself at fault. The other rules still hold, so the run goes on.
func failure(rule *Rule, subject Subject, err error) diag.Diagnostic {
	return diag.Warningf("rule-failed", "the rule `%s` could not be evaluated, so its check is missing", rule.ID).
		Helpf("this is a fault in nodecfg; please report it with this input (%v)", err).AtOrigin(subject.Anchor)
}
