package rules

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Hit is one fault that a rule found in a view.
type Hit struct {
	Rule          string
	Severity      diag.Severity
	Message, Help string
	// Origin is that of the value at fault, or the subject's anchor if none of the rule's inputs was written.
	Origin *tree.Origin
	// Fix is the value or key that belongs there, in YAML. It is empty if the rule names none.
	Fix string
	// Mend lists the chart values that may mend the fault; see #Hit in schema/rules/rule.cue.
	Mend []*tree.Node

	// misspelt, remedy and certain are those of the finding.
	misspelt string
	remedy   *diag.Remedy
	certain  bool
	// scalar is the value at fault where the finding marks the value itself. If it is nil, the key is marked.
	scalar  *tree.Node
	related []mention
}

// mention is a second place that a hit speaks of.
type mention struct {
	origin  *tree.Origin
	message string
}

// Finding makes the finding for a hit on a value that the user wrote.
func (h Hit) Finding() diag.Diagnostic {
	found := diag.Diagnostic{Rule: h.Rule, Severity: h.Severity, Message: h.Message, Help: h.Help, Replacement: h.Fix}
	found.Misspelt, found.Remedy, found.Certain = h.misspelt, h.remedy, h.certain
	for _, other := range h.related {
		found = found.Relate(other.origin, other.message)
	}
	if h.scalar != nil {
		return found.At(h.scalar)
	}
	return found.AtOrigin(h.Origin)
}

// readHit reads one entry of a rule's `hits`. got holds the inputs that the rule was given.
func (r *Rule) readHit(entry, got *tree.Node, subject Subject) Hit {
	help, fix, misspelt := entry.Get("help").Str(), entry.Get("fix").Str(), entry.Get("misspelt").Str()
	suggest, certain := entry.Get("suggest"), entry.Get("safe").True() || entry.Get("neutral").True()
	if nearest := diag.Nearest(suggest.Get("word").Str(), suggest.Get("among").Strings()); nearest != "" {
		help, fix, misspelt = "did you mean `"+nearest+"`?", nearest, suggest.Get("word").Str()
		certain = entry.Get("key").True() && !subject.Version.Newer() &&
			diag.Meant(misspelt, suggest.Get("among").Strings()) != ""
	}
	hit := Hit{
		Rule:     r.ID,
		Severity: cmp.Or(diag.Severity(entry.Get("severity").Str()), r.Severity),
		Message:  subject.word(entry.Get("message").Str()),
		Help:     help,
		Mend:     entry.Get("mend").List(),
		Origin:   subject.Anchor,
	}
	if r.OS != "" && subject.OS == "" && hit.Severity == diag.Error {
		hit.Severity = diag.Warning
	}
	for _, related := range entry.Get("related").List() {
		if other, exact := locate(got, pathOf(related)); exact {
			hit.related = append(hit.related, mention{other.Origin, related.Get("message").Str()})
		}
	}
	place, exact := locate(got, pathOf(entry))
	if place == nil {
		return hit
	}
	hit.Origin = place.From()
	// A fix is for the value that the rule named, and would be wrong at another one nearby.
	if exact {
		hit.Fix, hit.misspelt, hit.certain = fix, misspelt, certain
		if fix == "" {
			hit.remedy = remedyOf(entry, place.Origin)
		}
	}
	if marksKey := exact && entry.Get("key").True(); !marksKey && place.IsScalar() {
		hit.scalar = place
	}
	return hit
}

// settingHolders are the maps of gates and flags. Empty, they mean the same as absent.
var settingHolders = []string{"featureGates", "extraArgs", "kubeletExtraArgs", "kubelet"}

// remedyOf reads a hit's `remove` or `toField`. It returns nil if it has neither.
func remedyOf(hit *tree.Node, at *tree.Origin) *diag.Remedy {
	remedy := &diag.Remedy{Neutral: hit.Get("neutral").True()}
	switch name, move := hit.Get("remove").Str(), hit.Get("toField"); {
	case name != "":
		remedy.Title = "Remove `" + name + "`"
		remedy.Changes = []diag.Change{diag.Remove{At: diag.Place{From: at, Name: name}, Prune: settingHolders}}
	case move != nil:
		from, field := diag.Place{From: at, Name: move.Get("flag").Str()}, "kubelet."+move.Get("field").Str()
		remedy.Title = "Change to `" + field + "`"
		remedy.Changes = []diag.Change{diag.Move{
			From: from, To: from.Via(2, strings.Split(field, ".")...), Value: move.Get("value"), Prune: settingHolders,
		}}
	default:
		return nil
	}
	return remedy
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
func failure(rule *Rule, subject Subject, err error) Hit {
	return Hit{
		Rule:     "rule-failed",
		Severity: diag.Warning,
		Message:  fmt.Sprintf("the rule `%s` could not be evaluated, so its check is missing", rule.ID),
		Help:     fmt.Sprintf("this is a fault in nodecfg; please report it with this input (%v)", err),
		Origin:   subject.Anchor,
	}
}
