package kindreplay

import (
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Drop is a part of a merge patch that kind discards without a word.
type Drop struct {
	// Reason is map (flags as a map in a patch pinned to v1beta4), shape, entry (no name or no value) or repeat.
	Reason string
	// Field is extraArgs, kubeletExtraArgs or certSANs.
	Field string
	At    *tree.Node
}

// merger applies RFC 7386, except for the fields that kind merges in a way of its own.
// https://github.com/kubernetes-sigs/kind/blob/v0.33.0/pkg/internal/patch/kubeadm_merge.go
type merger struct {
	listsFlags, pinned bool
	drops              []Drop
}

func (p *Patch) merge(document *tree.Node) (*tree.Node, []Drop) {
	m := merger{listsFlags: ListsFlags(document.Get("apiVersion").Str()), pinned: p.APIVersion.Str() != ""}
	return m.merge(document, p.Body), m.drops
}

func isFlags(key string) bool { return key == "extraArgs" || key == "kubeletExtraArgs" }

func (m *merger) merge(target, patch *tree.Node) *tree.Node {
	own := map[string]*tree.Node{}
	rest := patch.Rewrite(func(key string, value *tree.Node) *tree.Node {
		old := target.Get(key)
		switch {
		case isFlags(key) && m.listsFlags:
			own[key] = m.flags(key, old, value)
		case key == "certSANs":
			own[key] = m.names(key, old, value)
		case !isFlags(key) && value.Is(tree.Map) && old == nil:
			own[key] = m.merge(tree.NewMap(value.Origin), value)
		case !isFlags(key) && value.Is(tree.Map) && old.Is(tree.Map):
			own[key] = m.merge(old, value)
		default:
			return value
		}
		return nil
	})
	merged := tree.Merge(target, rest)
	for key := range patch.All() {
		if own[key] != nil {
			merged = merged.With(key, own[key])
		}
	}
	return merged
}

func (m *merger) drop(reason, field string, at *tree.Node) {
	m.drops = append(m.drops, Drop{reason, field, at})
}

// names appends the names that are not there yet.
func (m *merger) names(field string, target, patch *tree.Node) *tree.Node {
	if patch.IsSet() && !patch.Is(tree.List) {
		m.drop("shape", field, patch)
	}
	merged := tree.NewList(patch.Origin, target.List()...)
	for _, name := range patch.List() {
		if !slices.ContainsFunc(merged.Items, func(have *tree.Node) bool { return tree.Equal(have, name) }) {
			merged.Items = append(merged.Items, name)
		}
	}
	return merged
}

// flags merges by name: a flag that is there gets the new value, and one without a value is removed.
func (m *merger) flags(field string, target, patch *tree.Node) *tree.Node {
	merged := tree.NewList(patch.Origin, flagEntries(target)...)
	switch {
	case patch.Is(tree.Map) && m.pinned && patch.Len() > 0:
		m.drop("map", field, patch)
		return merged
	case patch.IsScalar():
		m.drop("shape", field, patch)
	}
	seen := map[string]*tree.Node{}
	for _, entry := range flagEntries(patch) {
		name, value := entry.Get("name"), entry.Get("value")
		i := slices.IndexFunc(merged.Items, func(have *tree.Node) bool { return tree.Equal(have.Get("name"), name) })
		switch {
		case !name.Is(tree.String) || value == nil && i < 0:
			m.drop("entry", field, entry)
			continue
		case !value.IsSet() && i >= 0:
			merged.Items = slices.Delete(merged.Items, i, i+1)
		case i >= 0:
			merged.Items[i] = flagEntry(name, value.Over(merged.Items[i].Get("value")))
		case value.IsSet():
			merged.Items = append(merged.Items, flagEntry(name, value))
		}
		if earlier := seen[name.Text]; earlier.IsSet() && !tree.Equal(earlier, value) {
			m.drop("repeat", field, name)
		}
		seen[name.Text] = value
	}
	return merged
}

func flagEntry(name, value *tree.Node) *tree.Node {
	return tree.NewMap(value.Origin, tree.F("name", name), tree.F("value", value))
}

// flagEntries returns flags in either form as {name, value} entries.
func flagEntries(flags *tree.Node) []*tree.Node {
	entries := flags.List()
	for name, value := range flags.All() {
		entries = append(entries, flagEntry(tree.NewString(name, value.Origin), value))
	}
	return entries
}
