package spec

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// droppedPolicies warns of each policy that one of these layers has, and that the last list among them lacks.
// Lists replace each other, so adding a policy would otherwise switch the others off unnoticed.
func (s *Spec) droppedPolicies(layers []*tree.Node, affects []diag.Subject) {
	var lists []*tree.Node
	for _, layer := range layers {
		if list := layer.Get("policies"); list != nil {
			lists = append(lists, list)
		}
	}
	if len(lists) < 2 {
		return
	}
	last, seen := lists[len(lists)-1], map[string]bool{}
	if !last.Is(tree.List) && !last.Is(tree.Null) {
		return
	}
	var wanted []string
	var dropped []*tree.Node
	for _, entry := range last.List() {
		seen[s.named.RealPath(named.Location(entry))] = true
	}
	for _, list := range lists[:len(lists)-1] {
		for _, entry := range list.List() {
			if file := s.named.RealPath(named.Location(entry)); entry.IsScalar() && !seen[file] {
				seen[file] = true
				wanted, dropped = append(wanted, named.From(last.Origin.File, entry)), append(dropped, entry)
			}
		}
	}
	if len(dropped) == 0 {
		return
	}
	names := make([]string, len(wanted))
	for i, path := range wanted {
		names[i] = filepath.Base(path)
	}
	verb := "applies"
	if len(dropped) > 1 {
		verb = "apply"
	}
	both := tree.NewStrings(nil, slices.Concat(wanted, last.Strings())...)
	finding := diag.Warningf("policy-dropped", "this replaces the inherited `policies`, so `%s` no longer %s",
		strings.Join(names, "`, `"), verb).AtKey(last).Affecting(affects...).
		Helpf("write `policies: %s`, or give your reason for dropping a policy under `ignore`", encode.Flow(both))
	for _, entry := range dropped {
		finding = finding.Relate(entry.Origin, "the inherited policy")
	}
	s.Findings.Add(finding)
}
