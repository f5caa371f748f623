package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

type taint struct{ key, value, effect *tree.Node }

// identity is what no two taints of a node may share.
func (t taint) identity() *tree.Node {
	return tree.NewString(t.key.Str()+":"+t.effect.Str(), t.key.Origin)
}

func (t taint) same(other taint) bool {
	return t.key.Str() != "" && t.key.Str() == other.key.Str() && t.effect.Str() == other.effect.Str()
}

func taintFacts(node *replay.Node) []tree.Field {
	taints, flag := listedTaints(node.Taints), replay.Last(node.Flags, "register-with-taints")
	var keys, values, effects, repeated, lost []*tree.Node
	for i, t := range taints {
		keys, values = append(keys, t.key), append(values, t.value)
		if t.effect.IsScalar() {
			effects = append(effects, t.effect)
		}
		if slices.ContainsFunc(taints[:i], t.same) {
			repeated = append(repeated, t.identity())
		}
		// kubeadm taints a control plane through the API, but a worker through the register-with-taints flag.
		if flag.IsScalar() && node.Role == replay.Worker && !slices.ContainsFunc(flaggedTaints(flag), t.same) {
			lost = append(lost, t.identity())
		}
	}
	return []tree.Field{
		tree.F("taintKeys", listOf(keys)), tree.F("taintValues", listOf(values)),
		tree.F("taintEffects", listOf(effects)),
		tree.F("repeatedTaints", listOf(repeated)), tree.F("lostTaints", listOf(lost)),
	}
}

func listedTaints(list *tree.Node) (taints []taint) {
	for _, entry := range list.List() {
		if entry.Is(tree.Map) {
			blank := tree.NewString("", entry.Origin)
			key := cmp.Or(entry.Get("key"), blank)
			effect := cmp.Or(entry.Get("effect"), blank)
			taints = append(taints, taint{key, entry.Get("value"), effect})
		}
	}
	return taints
}

// flaggedTaints returns the keys and effects in "key=value:Effect,…".
func flaggedTaints(flag *tree.Node) (taints []taint) {
	for entry := range strings.SplitSeq(flag.Text, ",") {
		pair, effect, _ := strings.Cut(entry, ":")
		key, _, _ := strings.Cut(pair, "=")
		taints = append(taints, taint{key: text(key), effect: text(effect)})
	}
	return taints
}
