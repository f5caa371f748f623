package side

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// CheckStaticPod judges a pod that decodes by the limits in schema/side_pod.cue.
func CheckStaticPod(pod *tree.Node, version kube.Version) diag.List {
	w := &walker{Options: Options{Version: version}, outcome: "the kubelet would not run the pod"}
	t := shape.Lookup("#StaticPodLimits")
	w.walk(t, w.typed(t, listedPart(t, pod)))
	return w.found
}

// listedPart drops the fields that a type does not list.
func listedPart(t *shape.Type, value *tree.Node) *tree.Node {
	switch {
	case t.Kind == shape.List && value.Is(tree.List):
		list := tree.NewList(value.Origin)
		for _, item := range value.Items {
			list.Items = append(list.Items, listedPart(t.Elem, item))
		}
		return list
	case t.Kind != shape.Struct:
		return value
	}
	return value.Rewrite(func(key string, entry *tree.Node) *tree.Node {
		if field := t.Field(key); field != nil {
			return listedPart(field.Type, entry)
		}
		return nil
	})
}
