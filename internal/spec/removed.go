package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// removed returns the new Machine.Removed, given the machine before (below) and after (above) a layer.
func removed(below, above cluster.Machine, layer *tree.Node) *tree.Node {
	all := below.Removed
	note := func(setting string, old, by *tree.Node) {
		all = all.With(setting, tree.NewNull(by.Origin).Over(old))
	}
	entries := func(section string, was, is *tree.Node) {
		// Setting a kubelet field to null also removes its flag, so `kubelet` can be the cause too.
		written := cmp.Or(layer.Get(section), layer.Get("kubelet"))
		if written == nil || was == is {
			return
		}
		for key, old := range was.All() {
			if is.Get(key) != nil {
				continue
			}
			if old.Len() == 1 { // a flag that is not repeated
				old = old.Items[0]
			}
			if by := written.Get(key); by != nil {
				note(section+"."+key, old, by)
			} else {
				note(section+"."+key, old, written)
			}
		}
	}
	entries("labels", below.Labels, above.Labels)
	entries("kubeletExtraArgs", below.Args, above.Args)
	for name, flag := range layer.Get("kubeletExtraArgs").All() {
		field := upstream.Flags("kubelet")[name].Field
		path := strings.Split(field, ".")
		if old := below.Kubelet.Wanted.Get(path...); old.IsScalar() && above.Kubelet.Wanted.Get(path...) == nil {
			note("kubelet."+field, old, flag)
		}
	}
	if written := layer.Get("taints"); written != nil {
		id := func(taint *tree.Node) string { return taint.Get("key").Str() + ":" + taint.Get("effect").Str() }
		for _, old := range below.Taints.List() {
			if !slices.ContainsFunc(above.Taints.List(), func(taint *tree.Node) bool { return id(taint) == id(old) }) {
				note("taints."+id(old), tree.NewString(old.Get("value").Str(), old.Origin), written)
			}
		}
	}
	return all
}
