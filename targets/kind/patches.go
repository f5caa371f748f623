package kind

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
	"github.com/nodecfg/nodecfg/targets/kubeadm"
)

var binaries = map[string]string{
	"apiServer":         "kube-apiserver",
	"controllerManager": "kube-controller-manager",
	"scheduler":         "kube-scheduler",
}

// commaJoined are the types of flag for which "a,b" means the same as the flag given twice.
var commaJoined = []string{"stringSlice", "mapStringString", "mapStringBool", "colonSeparatedMultimapStringString"}

// patchSet is the patches of the cluster, or of one node. None names an apiVersion, and flags are a map:
// that is the one form that kind applies on every version.
type patchSet struct {
	merges, operations []*tree.Node
}

func (p *patchSet) merge(kind string, body *tree.Node) {
	if body.Len() > 0 {
		body = body.With("kind", tree.NewString(kind, layout))
		p.merges = append(p.merges, kindreplay.Embed(encode.YAML(body), body))
	}
}

// appendFlag adds a flag to a list that has it already, which a merge patch cannot.
func (p *patchSet) appendFlag(kind, list, name string, value *tree.Node) {
	body := tree.NewList(value.Origin, tree.NewMap(value.Origin,
		tree.F("op", tree.NewString("add", layout)),
		tree.F("path", tree.NewString("/"+list+"/-", layout)),
		tree.F("value", tree.NewMap(value.Origin,
			tree.F("name", tree.NewString(name, value.Origin)), tree.F("value", value)))))
	p.operations = append(p.operations, tree.NewMap(layout,
		tree.F("kind", tree.NewString(kind, layout)), tree.F("patch", kindreplay.Embed(encode.YAML(body), body))))
}

// addTo gives the patches to the cluster or to a node. The user's own, from kindCluster, come last.
func (p *patchSet) addTo(owner, user *tree.Node) *tree.Node {
	add := func(field string, patches []*tree.Node) {
		owner = owner.With(field, tree.NewList(layout, append(patches, user.Get(field).List()...)...).OrNil())
	}
	add("kubeadmConfigPatches", p.merges)
	add("kubeadmConfigPatchesJSON6902", p.operations)
	return owner
}

func (t *twin) clusterPatches(network *tree.Node) *patchSet {
	patches := &patchSet{}
	config := tree.NewMap(layout, tree.F("networking", tree.NewMap(layout, tree.F("dnsDomain", t.c.DNSDomain)).OrNil()))
	for name, component := range t.c.Components.All() {
		args := t.withoutMachineFlags(binaries[name], component.Get("extraArgs"))
		// The component's own flag replaces the one that kind makes of featureGates.
		if args.Get("feature-gates") != nil {
			args = kubeadm.WithGates(args, t.gates)
		}
		flags := t.flags(patches, kindreplay.ClusterKind, name+"/extraArgs", binaries[name], args)
		config = config.With(name, component.With("extraArgs", flags).OrNil())
	}
	patches.merge(kindreplay.ClusterKind, config)

	kubelet := t.kubelet.Cluster()
	gates := kubelet.Get("featureGates").Rewrite(func(name string, value *tree.Node) *tree.Node {
		if tree.Equal(value, t.gates.Get(name)) {
			return nil
		}
		return value
	})
	patches.merge(kindreplay.KubeletKind, kubelet.With("featureGates", gates.OrNil()))
	patches.merge(kindreplay.ProxyKind, t.proxy(network))
	return patches
}

// flags turns a map of lists into a map of values. list is the path of the flags in the document.
func (t *twin) flags(patches *patchSet, document, list, binary string, args *tree.Node) *tree.Node {
	return args.Sorted().Rewrite(func(name string, values *tree.Node) *tree.Node {
		switch {
		case values.Len() < 2:
		case t.listsFlags:
			for _, value := range values.Items[1:] {
				patches.appendFlag(document, list, name, value)
			}
		case slices.Contains(commaJoined, upstream.Flags(binary)[name].Type):
			return tree.NewString(strings.Join(values.Strings(), ","), values.Origin)
		default:
			t.found.Add(diag.Warningf(ruleDiffers,
				"the kind twin takes only the first value of `%s`: kind can repeat a flag from Kubernetes 1.36", name).
				At(values.Items[1]).
				Helpf("if the twin needs them all, move to 1.36; otherwise add this rule to `ignore`"))
		}
		return values.Get("0")
	}).OrNil()
}
