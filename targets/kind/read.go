package kind

import (
	"path"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Read reads back what [Emit] returned, as kind would. It reads the spec's text from specs, so that a finding
// inside a patch can point at its line.
func Read(c *cluster.Cluster, files []artifact.File, specs source.FS) manifest.Input {
	document, pools := files[0].Documents[0], c.TwinNodes()
	folders := map[string][]artifact.File{}
	for _, file := range files {
		name, _ := strings.CutPrefix(file.Path, path.Dir(files[0].Path)+"/")
		folders[path.Dir(name)] = append(folders[path.Dir(name)], file)
	}
	complete := func(machine *replay.Machine, node *kindreplay.Node, i int) {
		machine.Subject = diag.Subject{Kind: diag.Twin, Cluster: c.Name, Name: pools[i].Name, Pool: pools[i].Name}
		machine.OperatorLabels = pools[i].Unnamed.OperatorLabels()
		for _, file := range folders[node.HostPath(machine.Config.Get("patches", "directory").Str())] {
			machine.PatchesUnknown = false
			if manifest.IsKubeletPatch(file.Path) {
				machine.Patches = append(machine.Patches, file.Documents...)
			} else {
				patch := replay.File{Path: path.Base(file.Path), Data: file.Data}
				machine.PodPatches = append(machine.PodPatches, patch)
			}
		}
		mounted := cluster.HostOf(machine.OS).Files()
		for _, file := range folders[node.HostPath(mounted)] {
			onNode := path.Join(mounted, path.Base(file.Path))
			machine.Files = append(machine.Files, replay.File{Path: onNode, Data: file.Data})
		}
	}
	texts := map[string][]byte{}
	return manifest.KindFile{
		Document: document,
		Version:  kindreplay.VersionOr(document, c.Version),
		Twin:     &manifest.Twin{Cluster: c.Name, BesideKubeadm: c.Has(cluster.Kubeadm), Complete: complete},
		Source: func(file string) []byte {
			if texts[file] == nil {
				texts[file], _ = specs.ReadFile(file) // without the text, findings stand at the patch's first line
			}
			return texts[file]
		},
	}.Input()
}
