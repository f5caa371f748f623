package kind

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// certsFolder is the folder, in a pool's folder, that its nodes mount as containerd's certs.d.
const certsFolder = "certs.d"

func hasRegistries(pool *cluster.Pool) bool { return pool.Unnamed.Containerd.Get("registries") != nil }

// certsMount returns the mount that gives a pool's nodes their registries, or nil.
func certsMount(pool *cluster.Pool) *tree.Node {
	if !hasRegistries(pool) {
		return nil
	}
	return tree.NewMap(layout,
		tree.F("hostPath", tree.NewString("./"+pool.Name+"/"+certsFolder, layout)),
		tree.F("containerPath", tree.NewString(containerd.CertsFolder(kube.Linux), layout)),
		tree.F("readOnly", tree.NewBool(true, layout)))
}

// containerdPatches puts the patch that makes containerd read certs.d before the spec's own patches.
// The rest of `containerd` stays out: kind's image has its own release, runtimes and pause image.
func (t *twin) containerdPatches() *tree.Node {
	for _, pool := range slices.Compact(slices.Clone(t.pools)) {
		settings := pool.Unnamed.Containerd
		own := settings.Get("config").Find(func(n *tree.Node) bool {
			return n.Origin.InFile() && strings.Contains(n.Origin.Path, "containerd.") && n.IsScalar()
		})
		if own == nil {
			own = settings.Get("runtimes")
		}
		if own != nil {
			t.found.Add(diag.Notef(ruleDiffers, "of `containerd`, the kind twin takes only `registries`").AtKey(own).
				Helpf("`kindCluster.containerdConfigPatches` changes the twin's containerd"))
		}
	}
	own := t.own.Get("containerdConfigPatches")
	if !slices.ContainsFunc(t.pools, hasRegistries) {
		return own.OrNil()
	}
	folder := containerd.CertsFolder(kube.Linux)
	for _, patch := range own.List() {
		if strings.Contains(patch.Str(), "config_path") && !strings.Contains(patch.Text, folder) {
			t.found.Add(diag.Warningf(ruleConflict,
				"this patch's `config_path` hides `containerd.registries` from the twin").
				At(patch).Helpf("remove it, or set it to `%s`", folder))
		}
	}
	table := tree.NewMap(nil).WithPath(containerd.Path("$cri.registry.config_path"), tree.NewString(folder, nil))
	patch := tree.NewString(string(encode.TOML(table)), layout)
	return tree.NewList(layout, slices.Concat([]*tree.Node{patch}, own.List())...)
}
