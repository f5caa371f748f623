package manifest

import (
	"path"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check/view"
	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// ReplayTwin replays what the kind target emitted, whose first file is kind's own. The spec is read from specs
// again, for the lines inside its patches. The cluster is nil if nothing can be replayed.
func ReplayTwin(c *cluster.Cluster, files []artifact.File, specs source.FS) (*replay.Cluster, diag.List) {
	document, pools := files[0].Documents[0], c.TwinNodes()
	folders := map[string][]artifact.File{}
	for _, file := range files {
		name, _ := strings.CutPrefix(file.Path, path.Dir(files[0].Path)+"/")
		folders[path.Dir(name)] = append(folders[path.Dir(name)], file)
	}
	texts := map[string][]byte{}
	twin := view.KindFile{
		Document: document, Version: kindreplay.VersionOr(document, c.Version), Cluster: c.Name, BesideKubeadm: c.Has(cluster.Kubeadm),
		Source: func(file string) []byte {
			if texts[file] == nil {
				texts[file], _ = specs.ReadFile(file) // without it, findings stand at the patch's first line
			}
			return texts[file]
		},
	}
	replayed, found := replayKind(twin, func(machine *replay.Machine, node *kindreplay.Node, i int) {
		machine.ID, machine.Pool = "kind/"+pools[i].Name, pools[i].Name
		for _, file := range folders[node.HostPath(machine.Config.Get("patches", "directory").Str())] {
			machine.PatchesUnknown = false
			if isKubeletPatch(file.Path) {
				machine.Patches = append(machine.Patches, file.Documents...)
			} else {
				machine.PodPatches = append(machine.PodPatches, replay.File{Path: path.Base(file.Path), Data: file.Data})
			}
		}
		mounted := cluster.HostOf(machine.OS).Files()
		for _, file := range folders[node.HostPath(mounted)] {
			machine.Files = append(machine.Files, replay.File{Path: path.Join(mounted, path.Base(file.Path)), Data: file.Data})
		}
	})
	for i := range found {
		if found[i].Affects == nil {
			found[i].Affects = []string{c.Name + "/kind"}
		}
	}
	return replayed, found
}
