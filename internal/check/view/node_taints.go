package view

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
)

type taint struct{ key, value, effect *tree.Node }

// identity is what no two taints of a node may share.
func (t taint) identity() *tree.Node {
	return tree.NewString(t.key.Str()+":"+t.effect.Str(), t.key.Origin)
}

func taintFacts(node *replay.Node) []tree.Field {
	taints, flag := listedTaints(node.Taints), replay.Last(node.Flags, "register-with-taints")
	var keys, values, effects, repeated, lost []*tree.Node
	seen, flagged := map[string]bool{}, flaggedTaints(flag)
	for _, t := range taints {
		identity, hasKey := t.identity(), t.key.Str() != ""
		keys, values = append(keys, t.key), append(values, t.value)
		// CUE takes quadratic time over a long list, so the valid effects are left out.
		if t.effect.IsScalar() && !slices.Contains(shape.Lookup("#Taint").Field("effect").Type.Enum, t.effect.Text) {
			effects = append(effects, t.effect)
		}
		if hasKey && seen[identity.Text] {
			repeated = append(repeated, identity)
		}
		seen[identity.Text] = true
		// kubeadm taints a control plane through the API, but a worker through the register-with-taints flag.
		if flag.IsScalar() && node.Role == replay.Worker && (!hasKey || !flagged[identity.Text]) {
			lost = append(lost, identity)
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

// flaggedTaints returns the identities of the taints in "key=value:Effect,…".
func flaggedTaints(flag *tree.Node) map[string]bool {
	taints := map[string]bool{}
	for entry := range strings.SplitSeq(flag.Str(), ",") {
		pair, effect, _ := strings.Cut(entry, ":")
		key, _, _ := strings.Cut(pair, "=")
		taints[key+":"+effect] = true
	}
	return taints
}
