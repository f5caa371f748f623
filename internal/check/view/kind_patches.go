package view

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
)

// checkReplay runs the rules on what became of the file's patches. The nodes of result are those of c, in order;
// it is nil if there is no control plane.
func (f kindFile) checkReplay(c *kindreplay.Cluster, result *replay.Cluster) diag.List {
	var drops, overwrites kindFacts
	for _, drop := range c.Drops {
		drops.add(drop.At, kindWord("reason", drop.Reason), kindWord("field", drop.Field))
	}
	for _, overwrite := range c.Overwrites {
		overwrites.add(overwrite.New, kindWord("path", overwrite.Path), kindWord("from", overwrite.From),
			kindWord("old", overwrite.Old.Origin.Written().Path),
			tree.F("lost", tree.NewStrings(nil, overwrite.Lost...)))
	}
	unmatched, unread := idlePatches(c)
	facts := tree.NewMap(nil, unmatched.as("unmatched"), unread.as("unread"),
		failedPatches(c).as("failures"), drops.as("drops"), overwrites.as("overwrites"))
	if result != nil {
		facts = tree.Merge(facts, tree.NewMap(nil,
			unmountedPaths(c, result).as("unmounted"), f.reliedOn(c, result).as("reliedOn"),
			repeatedIdentities(result).as("repeatedNames")))
		if taints := result.Nodes[0].Config.Get("nodeRegistration", "taints"); len(result.Nodes) == 1 {
			facts = facts.With("loneTaints", taints)
		}
	}
	return f.check(tree.F("patched", facts))
}

func idlePatches(c *kindreplay.Cluster) (unmatched, unread kindFacts) {
	type form struct {
		kind string
		node *kindreplay.Node
	}
	pinned := map[form]bool{}
	for _, patch := range c.Patches {
		if patch.Matched && patch.APIVersion.Str() != "" {
			pinned[form{patch.Kind.Str(), patch.Node}] = true
		}
	}
	for _, patch := range c.Patches {
		if patch.Read || c.Redundant(patch) {
			continue
		}
		kind, node := patch.Kind.Str(), cmp.Or(patch.Node, c.First)
		if patch.Matched {
			unread.add(patch.Kind, kindTruth("onNode", patch.Node != nil), kindWord("node", node.Name))
			continue
		}
		at, generated := cmp.Or(patch.Kind, patch.Head), node.Document(kind)
		if generated != nil {
			at = patch.APIVersion
		}
		unmatched.add(at, kindWord("kind", kind), kindTruth("json", patch.IsJSON()),
			tree.F("generated", textAt(generated.Get("apiVersion"))),
			kindTruth("hasSibling", pinned[form{kind, patch.Node}]))
	}
	return unmatched, unread
}

func failedPatches(c *kindreplay.Cluster) *kindFacts {
	var facts kindFacts
	reported := map[*tree.Node]bool{}
	for _, failure := range c.Failures {
		if reported[failure.At] {
			continue
		}
		reported[failure.At] = true
		fields := []tree.Field{kindWord("reason", failure.Reason), kindTruth("json", failure.Patch != nil)}
		if failure.Node != nil {
			fields = append(fields, kindWord("kind", failure.Patch.Kind.Str()), kindWord("node", failure.Node.Name))
		}
		facts.add(failure.At, fields...)
	}
	return &facts
}

// neededPath is a path that a node must have.
type neededPath struct {
	// what is flag, volume, patches or kubelet, and name the flag, the volume's pathType or the kubelet's field.
	what, name string
	at         *tree.Node
	path       string
}

// unmountedPaths lists the written paths that no extraMounts of the node cover. The node's image may have them.
func unmountedPaths(c *kindreplay.Cluster, result *replay.Cluster) *kindFacts {
	var facts kindFacts
	reported := map[*tree.Node]bool{}
	forControlPlanes := componentPaths(result.Config)
	for i, node := range c.Nodes {
		needs := kubeletPaths(result.Nodes[i])
		if node.IsControlPlane() {
			needs = append(needs, forControlPlanes...)
		}
		for _, need := range needs {
			unwritten := need.at.From().Written() == nil
			if unwritten || !path.IsAbs(need.path) || reported[need.at] || node.Mounts(need.path) {
				continue
			}
			reported[need.at] = true
			elsewhere := ""
			mountsIt := func(other *kindreplay.Node) bool { return other.Mounts(need.path) }
			if j := slices.IndexFunc(c.Nodes, mountsIt); j >= 0 {
				elsewhere = c.Nodes[j].Name
			}
			facts.add(need.at,
				kindWord("what", need.what), kindWord("name", need.name), kindWord("path", path.Clean(need.path)),
				kindWord("node", node.Name), kindWord("elsewhere", elsewhere),
				kindTruth("stockImage", !hasCustomImage(node.Config)))
		}
	}
	return &facts
}

func kubeletPaths(node *replay.Node) []neededPath {
	directory := node.Config.Get("patches", "directory")
	needs := []neededPath{{"patches", "patches.directory", directory, directory.Str()}}
	for field, value := range node.Kubelet.Written.Leaves() {
		if path.IsAbs(value.Str()) {
			needs = append(needs, neededPath{"kubelet", strings.Join(field, "."), value, value.Text})
		}
	}
	for name := range node.Flags.All() {
		value := replay.Last(node.Flags, name)
		listed := func(n neededPath) bool { return n.at.From() == value.Origin }
		if path.IsAbs(value.Str()) && !slices.ContainsFunc(needs, listed) {
			needs = append(needs, neededPath{"kubelet", name, value, value.Text})
		}
	}
	return needs
}

// componentPaths follows each flag's path through the pod's volumes to the node.
func componentPaths(config *tree.Node) (needs []neededPath) {
	pki := config.Get("certificatesDir")
	for _, component := range []string{"apiServer", "controllerManager", "scheduler"} {
		settings := config.Get(component)
		certificates := tree.NewMap(nil, tree.F("hostPath", pki), tree.F("mountPath", pki))
		for _, volume := range append(settings.Get("extraVolumes").List(), certificates) {
			host := volume.Get("hostPath")
			needs = append(needs, neededPath{"volume", volume.Get("pathType").Str(), host, host.Str()})
			for _, flag := range settings.Get("extraArgs").List() {
				rest, ok := kindreplay.Below(volume.Get("mountPath").Str(), flag.Get("value").Str())
				if ok && host.IsScalar() {
					onHost := path.Join(host.Text, rest)
					needs = append(needs, neededPath{"flag", flag.Get("name").Str(), flag.Get("value"), onHost})
				}
			}
		}
	}
	return needs
}
