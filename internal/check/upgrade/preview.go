// Package upgrade previews a move to another Kubernetes release. What would break comes from the rules,
// which run at the new version; this adds what merely changes.
package upgrade

import (
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/view"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Preview compares the version that a cluster was compiled for with the one that its spec names.
func Preview(built *build.Cluster) diag.List {
	written := built.Spec.Get("kubernetes")
	from, ok := kube.ParseVersion(written.Str())
	if !ok || !built.Version.Known() || from.Minor == built.Version.Minor {
		return nil
	}
	p := preview{from: from, to: built.Version}
	p.path()
	if len(built.Replays) > 0 && p.to.Minor > p.from.Minor {
		p.kubeletDefaults(built.Replays[0])
		p.proxyDefaults(built.Replays[0])
		p.gateDefaults(built.Spec.Get("featureGates"))
	}
	for i := range p.found {
		p.found[i] = p.found[i].At(written)
	}
	return p.found.OrAffecting(diag.OfCluster(built.Name))
}

type preview struct {
	from, to kube.Version
	found    diag.List
}

func (p *preview) path() {
	switch {
	case p.to.Minor < p.from.Minor:
		p.found.Add(diag.Warningf("upgrade-path-unsupported",
			"going from 1.%d to 1.%d is a downgrade, which Kubernetes does not support", p.from.Minor, p.to.Minor).
			Helpf("create a new cluster, or preview one cluster with `--env`"))
	case p.to.Minor > p.from.Minor+1:
		p.found.Add(diag.Warningf("upgrade-path-unsupported",
			"going from 1.%d to 1.%d skips a minor release, which kubeadm refuses", p.from.Minor, p.to.Minor).
			Helpf("upgrade one minor at a time, to 1.%d first", p.from.Minor+1))
	}
}

func (p *preview) kubeletDefaults(c *replay.Cluster) {
	for _, group := range view.Kubelets(c) {
		before := replay.RunKubelet(group.File, group.Flags, p.from, group.OS)
		p.compare("the kubelet's", "kubelet", before.Effective, group.Effective, group.Affects)
	}
}

func (p *preview) proxyDefaults(c *replay.Cluster) {
	p.compare("kube-proxy's", "kubeProxy", upstream.ProxyDefaults(p.from.Table()), c.Proxy, nil)
}

// compare adds a note for each setting that the user left at its default, if that default changes.
func (p *preview) compare(owner, key string, before, after *tree.Node, affects []diag.Subject) {
	config := shape.Lookup("#Spec").At(key)
	for path, value := range after.Leaves() {
		old := before.Get(path...)
		newSignal := old == nil && path[0] == "evictionHard"
		same := shape.Same(config.At(path...), old, value)
		if value.Origin.Written() != nil || !value.IsSet() || same || old == nil && !newSignal {
			continue
		}
		if value.Origin != nil && !strings.HasPrefix(value.Origin.Reason, owner) {
			continue
		}
		name, was := strings.Join(path, "."), "none"
		if old != nil {
			was = "`" + encode.Flow(old) + "`"
		}
		p.found.Add(diag.Notef("upgrade-changes-default",
			"%s default for `%s` changes from %s to `%s`", owner, name, was, encode.Flow(value)).
			Helpf("to keep the old behaviour, set it under `%s`", key).Affecting(affects...))
	}
}

// SwitchedGates yields each feature gate whose default differs between two releases, with its new default.
func SwitchedGates(from, to kube.Version) iter.Seq2[string, bool] {
	return func(yield func(string, bool) bool) {
		for _, name := range slices.Sorted(maps.Keys(upstream.Gates())) {
			gate := upstream.Gates()[name]
			before, after := gate.At(from.Table()), gate.At(to.Table())
			if before.Exists && after.Exists && before.Default != after.Default && !yield(name, after.Default) {
				return
			}
		}
	}
}

func (p *preview) gateDefaults(set *tree.Node) {
	switched := map[bool][]string{}
	for name, on := range SwitchedGates(p.from, p.to) {
		if set.Get(name) == nil {
			switched[on] = append(switched[on], name)
		}
	}
	for on, word := range map[bool]string{true: "on", false: "off"} {
		if names := switched[on]; len(names) > 0 {
			message := fmt.Sprintf("these feature gates switch %s by default: %s", word, strings.Join(names, ", "))
			p.found.Add(diag.Notef("upgrade-changes-default", "%s", message).
				Helpf("to keep the old behaviour of one that is not locked, set it under `featureGates`"))
		}
	}
}
