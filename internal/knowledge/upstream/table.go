// Package upstream answers what Kubernetes has in each minor: defaults, feature gates, flags and the names that
// flags take. The facts are in schema/upstream, and each file is read when it is first needed.
//
// The maps and nodes that it returns are shared, and must not be changed. A kube.Span's Since is 0 for
// what the oldest known minor already has.
package upstream

import (
	"strconv"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
)

func file(name string) func() *tree.Node {
	return sync.OnceValue(func() *tree.Node { return cuefile.Data("upstream/"+name+".cue", nil) })
}

// timeline is the history of one flag, gate or name. It maps each minor that changed it to its new state,
// or to null if that minor removed it.
type timeline struct{ changes *tree.Node }

func minorOf(change tree.Field) int {
	minor, _ := strconv.Atoi(change.Key)
	return minor
}

// at returns the state in a minor, or nil. The oldest and the newest known minor stand in for those beyond them.
func (t timeline) at(minor int) *tree.Node {
	var state *tree.Node
	for _, change := range t.fields() {
		if minorOf(change) <= max(minor, kube.OldestMinor) {
			state = change.Value
		}
	}
	if !state.IsSet() {
		return nil
	}
	return state
}

func (t timeline) fields() []tree.Field {
	if t.changes == nil {
		return nil
	}
	return t.changes.Fields
}

// span returns the minors from the first that has the entry to the last.
func (t timeline) span() kube.Span {
	var span kube.Span
	changes := t.fields()
	if first := changes[0]; first.Value.IsSet() && minorOf(first) > kube.OldestMinor {
		span.Since = minorOf(first)
	}
	if last := changes[len(changes)-1]; !last.Value.IsSet() {
		span.Until = minorOf(last) - 1
	}
	return span
}

// latest returns the last state before any removal.
func (t timeline) latest() *tree.Node {
	var state *tree.Node
	for _, change := range t.fields() {
		if change.Value.IsSet() {
			state = change.Value
		}
	}
	return state
}

// setSince returns the minor from which every later state of the entry has this key, or 0.
func (t timeline) setSince(key string) int {
	since := 0
	for _, change := range t.fields() {
		switch {
		case !change.Value.IsSet():
		case change.Value.Get(key) == nil:
			since = 0
		case since == 0:
			since = minorOf(change)
		}
	}
	return since
}

// table converts the timelines at a path in a file, once.
func table[T any](source func() *tree.Node, convert func(string, timeline) T, path ...string) func() map[string]T {
	return sync.OnceValue(func() map[string]T {
		timelines := source().Get(path...)
		converted := make(map[string]T, timelines.Len())
		for name, changes := range timelines.All() {
			converted[name] = convert(name, timeline{changes})
		}
		return converted
	})
}
