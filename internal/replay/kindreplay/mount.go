package kindreplay

import (
	"path"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Below returns what is left of a path under a folder, and whether it lies there at all.
func Below(folder, name string) (rest string, ok bool) {
	if !path.IsAbs(folder) || !path.IsAbs(name) {
		return "", false
	}
	rest, ok = strings.CutPrefix(path.Clean(name)+"/", strings.TrimSuffix(path.Clean(folder), "/")+"/")
	return strings.TrimSuffix(rest, "/"), ok
}

// HostPath returns the path on the host that a path in the node is mounted from, or "".
func (n *Node) HostPath(name string) (host string) {
	shortest := len(name) + 1
	for _, mount := range n.Config.Get("extraMounts").List() {
		if rest, ok := Below(mount.Get("containerPath").Str(), name); ok && len(rest) < shortest {
			host, shortest = path.Join(".", mount.Get("hostPath").Str(), rest), len(rest)
		}
	}
	return host
}

// Mounts reports whether the node may have a path from its extraMounts: one holds it, or lies below it.
func (n *Node) Mounts(name string) bool {
	mounts := n.Config.Get("extraMounts")
	for _, mount := range mounts.List() {
		target := mount.Get("containerPath").Str()
		if _, inside := Below(name, target); inside || !path.IsAbs(target) {
			return true
		}
	}
	return mounts.Is(tree.Unknown) || n.HostPath(name) != ""
}

// MountsBelow reports whether one of the node's extraMounts lies below a path, which makes that a folder.
func (n *Node) MountsBelow(folder string) bool {
	return slices.ContainsFunc(n.Config.Get("extraMounts").List(), func(mount *tree.Node) bool {
		rest, ok := Below(folder, mount.Get("containerPath").Str())
		return ok && rest != ""
	})
}
