package view

import (
	"path"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// binding is a mount's two paths, cleaned.
type binding struct{ host, target string }

func kindMounts(config *tree.Node) *kindFacts {
	var facts kindFacts
	// byControlPlane has the bindings of the earlier nodes, and says of each whether a control plane has it.
	byControlPlane := map[binding]bool{}
	for _, node := range config.Get("nodes").List() {
		controlPlane := node.Get("role").Str() == replay.ControlPlane
		earlier := map[string]*tree.Node{}
		var own []binding
		for _, mount := range node.Get("extraMounts").List() {
			b := binding{path.Clean(mount.Get("hostPath").Str()), path.Clean(mount.Get("containerPath").Str())}
			var sharedWith, readOnly *tree.Node
			if other, shared := byControlPlane[b]; shared {
				sharedWith = tree.NewMap(nil, kindTruth("controlPlane", other))
			}
			if mount.Get("readOnly").True() {
				readOnly = mount.Get("readOnly")
			}
			if mount.Origin.Written() != nil {
				facts.add(mount,
					tree.F("hostPath", mount.Get("hostPath")), tree.F("containerPath", mount.Get("containerPath")),
					kindWord("target", b.target), tree.F("readOnly", readOnly), kindTruth("controlPlane", controlPlane),
					kindTruth("repeated", earlier[b.target] != nil && !tree.Equal(earlier[b.target], mount)),
					tree.F("sharedWith", sharedWith))
			}
			earlier[b.target], own = mount, append(own, b)
		}
		for _, b := range own {
			byControlPlane[b] = byControlPlane[b] || controlPlane
		}
	}
	return &facts
}
