package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/constraint"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// machine is one thing that a policy is applied to.
type machine struct {
	// view is a #PolicyNode, as far as it is known.
	view *tree.Node
	// containerd, if set, gives the view's `containerd`, which is costly.
	containerd func() *tree.Node
	subject    diag.Subject
	// anchor places a finding about a value that nobody wrote.
	anchor *tree.Origin
	// whole lists the paths of the view that the input gives in full. Elsewhere, a default or an absent value proves
	// nothing, because another file may set it. unknown lists the invalid values and a template's placeholders.
	whole, unknown [][]string
}

func text(value string) *tree.Node { return tree.NewString(value, nil) }

func identity(cluster, pool, role string, os kube.OS, version *tree.Node) *tree.Node {
	return tree.NewMap(nil,
		tree.F("cluster", text(cluster)),
		tree.F("kubernetes", version),
		tree.F("os", text(string(cmp.Or(os, kube.Linux)))),
		tree.F("role", text(role)),
		tree.F("pool", text(pool)))
}

func ofNode(cluster *replay.Cluster, node *replay.Node, version *tree.Origin) machine {
	release := tree.NewString(cluster.Version.String(), version)
	view := identity(cluster.Subject.Cluster, node.Subject.Pool, node.Role, node.OS, release)
	view.Fields = append(view.Fields,
		tree.F("kubelet", cmp.Or(node.Kubelet.Effective, tree.NewMap(nil))),
		tree.F("flags", cmp.Or(replay.SingleValues(node.Kubelet.Flags), tree.NewMap(nil))),
		tree.F("labels", cmp.Or(node.Labels, tree.NewMap(nil))),
		tree.F("taints", cmp.Or(node.Taints, tree.NewList(nil))),
		tree.F("staticPods", tree.NewList(nil)))
	for name, section := range node.HostSettings().All() {
		view = view.With(name, section)
	}
	return machine{view: view, containerd: node.EffectiveContainerd, subject: node.Subject, anchor: node.Anchor}
}

// ofSpec returns a cluster's machines, or its kind twin's if it has no kubeadm target.
func ofSpec(built *build.Cluster) (machines []machine) {
	if len(built.Replays) == 0 {
		return nil
	}
	pools := map[string]*tree.Origin{}
	for _, pool := range built.Pools {
		pools[pool.Name] = pool.Unnamed.Origin
	}
	for _, node := range built.Replays[0].Nodes {
		if !node.Alternate {
			m := ofNode(built.Replays[0], node, built.Spec.Get("kubernetes").From())
			m.anchor, m.whole = pools[node.Subject.Pool], [][]string{nil}
			machines = append(machines, m)
		}
	}
	return machines
}

// ofFiles returns the machines that hand-written files set up.
func ofFiles(cluster *replay.Cluster, version *tree.Origin) (machines []machine) {
	for _, node := range cluster.Nodes {
		if node.Alternate {
			continue
		}
		m := ofNode(cluster, node, version)
		m.whole = [][]string{{"os"}, {"role"}}
		if node.Kubelet.File != nil && !node.Kubelet.Unsure {
			m.whole = append(m.whole, []string{"kubelet"})
		}
		if node.Config != nil {
			m.whole = append(m.whole, []string{"flags"}, []string{"labels"}, []string{"taints"})
		}
		if cluster.Version.Patch != kube.AnyPatch {
			m.whole = append(m.whole, []string{"kubernetes"})
		}
		machines = append(machines, m)
	}
	return machines
}

// ofContainerd returns the machine that a hand-written config.toml is for.
func ofContainerd(config *containerd.Config, version kube.Version) machine {
	m := machine{
		view:       identity("", "", replay.Worker, config.OS, text(version.String())),
		containerd: func() *tree.Node { return tree.NewMap(nil, tree.F("config", config.Filled())) },
		anchor:     config.Files[0].Origin,
		whole:      [][]string{{"os"}},
	}
	if !config.Partial {
		m.whole = append(m.whole, []string{"containerd", "config"})
	}
	return m
}

// seenBy narrows the view to what is known, and to what a policy's text mentions. So nodes that differ only in
// the rest are evaluated once.
func (m machine) seenBy(policy string) machine {
	if strings.Contains(policy, "containerd") {
		m.view = m.view.With("containerd", m.containerd())
	}
	m.view = m.view.Rewrite(func(key string, value *tree.Node) *tree.Node {
		if !strings.Contains(policy, key) {
			return nil
		}
		return value
	})
	if m.view.HasUnknown() {
		m.view = m.withoutUnknown(nil, m.view)
	}
	return m
}

func (m *machine) withoutUnknown(path []string, value *tree.Node) *tree.Node {
	switch {
	case value.Is(tree.Map):
		return value.Rewrite(func(key string, entry *tree.Node) *tree.Node {
			return m.withoutUnknown(append(slices.Clip(path), key), entry)
		})
	case value.HasUnknown():
		m.unknown = append(m.unknown, path)
		return nil
	}
	return value
}

// knows reports whether the view's value at a path, or its absence, is certain.
func (m machine) knows(path []string) bool {
	isWritten := m.view.Get(path...).From().Written() != nil
	hides := func(unknown []string) bool {
		last := len(unknown) - 1
		if unknown[last] == load.Hole { // a placeholder that may add any key to its map
			return hasPrefix(unknown, path) || !isWritten && hasPrefix(path, unknown[:last])
		}
		return hasPrefix(path, unknown) || hasPrefix(unknown, path)
	}
	return !slices.ContainsFunc(m.unknown, hides) &&
		(isWritten || slices.ContainsFunc(m.whole, func(whole []string) bool { return hasPrefix(path, whole) }))
}

// breaks reports whether a violation is certain. reads is what the policy refers to, with each path's prefixes.
func (m machine) breaks(violation constraint.Violation, reads []constraint.Field) bool {
	if len(violation.Path) >= 2 && violation.Path[0] == root {
		return m.knows(violation.Path[1:])
	}
	// A check of the policy's own may rest on anything that the policy reads.
	return !slices.ContainsFunc(reads, func(read constraint.Field) bool {
		isPrefix := slices.ContainsFunc(reads, func(other constraint.Field) bool {
			return len(other.Path) > len(read.Path) && hasPrefix(other.Path, read.Path)
		})
		return !isPrefix && !m.knows(read.Path[1:])
	})
}

func hasPrefix(path, prefix []string) bool {
	return len(prefix) <= len(path) && slices.Equal(path[:len(prefix)], prefix)
}
