package view

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

// kindFile is a kind file under check.
type kindFile struct{ *manifest.KindFile }

func (f kindFile) check(facts tree.Field) diag.List {
	return rules.Check(rules.Subject{
		Scope: "kind", Version: f.Version, OS: kube.Linux, Anchor: f.Document.Origin,
		Affects: []diag.Subject{f.Subject()},
		View: tree.NewMap(nil, facts,
			kindTruth("fromSpec", f.Twin != nil), kindTruth("besideKubeadm", f.Twin != nil && f.Twin.BesideKubeadm)),
	})
}

// kindFacts collects facts about written values. A value that many nodes share gets only one fact.
type kindFacts struct {
	items []*tree.Node
	seen  map[kindFactKey]bool
}

type kindFactKey struct {
	origin *tree.Origin
	json   string
}

// add leaves out a fact about a value that is absent, or was already reported.
func (l *kindFacts) add(at *tree.Node, fields ...tree.Field) {
	if at == nil || at.Is(tree.Unknown) {
		return
	}
	fact := tree.NewMap(nil, append([]tree.Field{tree.F("at", textAt(at))}, fields...)...)
	key := kindFactKey{at.Origin, fact.String()}
	if l.seen[key] || fact.HasUnknown() {
		return
	}
	if l.seen == nil {
		l.seen = map[kindFactKey]bool{}
	}
	l.seen[key] = true
	l.items = append(l.items, fact)
}

// as returns the facts as a named field. An empty list is left out, so that the rules that need it do not run.
func (l *kindFacts) as(name string) tree.Field {
	return tree.F(name, tree.NewList(nil, l.items...).OrNil())
}

// textAt returns a scalar's text, or "" for any other value, at that value's place.
func textAt(value *tree.Node) *tree.Node {
	if value == nil {
		return nil
	}
	return tree.NewString(value.Str(), value.Origin)
}

func kindWord(name, value string) tree.Field { return tree.F(name, text(value)) }

func kindTruth(name string, value bool) tree.Field { return tree.F(name, tree.NewBool(value, nil)) }
