package importer

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

func (im *importer) fromKind(file *manifest.File, version kube.Version) error {
	if im.cluster, _ = check.Replay(file.Input(version, "")); im.cluster == nil { // the caller checks the file
		return errors.New("the kind file gives no cluster; `nodecfg check` says why")
	}
	config, _ := kindreplay.Load(file.Kind())
	own := prune(config.Without("nodes"), func(_ []string, leaf *tree.Node) bool {
		return inFile(leaf) && !leaf.HasUnknown()
	})
	im.set(tree.NewStrings(nil, "kind"), "targets")
	name := config.Get("name").Str()
	im.set(text(cmp.Or(toLabel(name), "kind")), "name")
	if toLabel(name) != name {
		im.set(own.Get("name"), "kindCluster", "name")
	}
	im.set(own.Get("featureGates"), "featureGates")

	family := at(config, "networking.ipFamily").Str()
	rest := im.components(im.kindNetwork(own.Get("networking"), family))
	im.set(im.clusterKubelet(kindreplay.Kubelet(family).With("featureGates", own.Get("featureGates"))), "kubelet")
	im.kindNodes(config.Get("nodes").List())
	if at(im.spec, "controlPlane.apiServer.extraArgs.runtime-config") == nil {
		im.set(own.Get("runtimeConfig"), "kindCluster", "runtimeConfig")
	}
	im.withoutRawForms()
	proxy := im.kindProxy(own.Get("featureGates"))
	im.set(tree.NewList(nil,
		patchText(kindreplay.ClusterKind, im.kindFlags(rest, config)),
		patchText(kindreplay.InitKind, im.sharedFields(true)),
		patchText(kindreplay.JoinKind, im.sharedFields(false)),
		patchText(kindreplay.ProxyKind, proxy)), "kindCluster", "kubeadmConfigPatches")
	for _, field := range []string{"containerdConfigPatches", "containerdConfigPatchesJSON6902"} {
		im.set(own.Get(field), "kindCluster", field)
	}
	return nil
}

func patchText(kind string, body *tree.Node) *tree.Node {
	if body.Len() == 0 {
		return nil
	}
	return tree.NewString(string(encode.YAML(body.With("kind", text(kind)))), body.Find(inFile).From())
}

// kindNetwork carries over the ranges, whether kind's fields or a patch gave them, and kind's other network
// settings. It returns the rest of what the patches say of the ClusterConfiguration.
func (im *importer) kindNetwork(own *tree.Node, family string) *tree.Node {
	defaults := kindreplay.NetworkDefaults(family).With("ipFamily", text("ipv4")).
		With("disableDefaultCNI", tree.NewBool(false, nil))
	differs := func(path []string, leaf *tree.Node) bool {
		return !leaf.Is(tree.Unknown) && !tree.Equal(leaf, defaults.Get(path...))
	}
	if own = own.Without("podSubnet", "serviceSubnet"); own.Get("kubeProxyMode").Str() != "none" {
		own = own.Without("kubeProxyMode")
	}
	im.set(prune(own, differs), "kindCluster", "networking")
	return im.network(im.own(im.cluster.Config).With("networking", prune(im.cluster.Config.Get("networking"), differs)))
}

// kindProxy sets kubeProxy, and returns what only a patch can give the twin.
func (im *importer) kindProxy(gates *tree.Node) *tree.Node {
	defaults := tree.Merge(upstream.ProxyDefaults(im.cluster.Version.Table()), kindreplay.Proxy()).
		With("featureGates", gates)
	settings := im.proxy(defaults).Without("mode")
	if mode := im.cluster.Proxy.Get("mode"); mode.Str() != "" && mode.Text != "iptables" {
		settings = settings.With("mode", mode)
	}
	im.set(without(settings, "conntrack.maxPerCore"), "kubeProxy")
	return less(settings, without(settings, "conntrack.maxPerCore"))
}

// kindFlags adds to a ClusterConfiguration patch the flags that the spec's own keys cannot express: etcd's,
// the removal of one of kind's, and gates that replace the cluster's.
func (im *importer) kindFlags(patch, config *tree.Node) *tree.Node {
	const etcd = "etcd.local.extraArgs"
	if flags := im.arguments(replay.FlagMap(at(patch, etcd))); flags != nil {
		patch = patch.WithPath(strings.Split(etcd, "."), flags.Rewrite(func(name string, value *tree.Node) *tree.Node {
			im.note(value.Get("1"), name, "keeps only its first value: a merge patch cannot repeat a flag")
			return cmp.Or(value.Get("0"), value)
		}))
	}
	unpatched, _ := kindreplay.Run(config.Without("nodes", "kubeadmConfigPatches", "kubeadmConfigPatchesJSON6902").
		With("nodes", tree.MustJSON(`[{"role": "control-plane"}]`, nil)), im.cluster.Version, nil)
	generated := replay.Normalize(unpatched.First.Document(kindreplay.ClusterKind))
	for _, component := range componentKeys {
		flags := replay.FlagMap(im.cluster.Config.Get(component, "extraArgs"))
		for name := range replay.FlagMap(generated.Get(component, "extraArgs")).All() {
			value, key := replay.Last(flags, name), []string{component, "extraArgs", name}
			switch {
			case value == nil:
				patch = patch.WithPath(key, tree.NewNull(nil))
			case name == "feature-gates" && im.isOwn(value) && less(config.Get("featureGates"), gatesOf(value)) != nil:
				patch, im.spec = patch.WithPath(key, value), without(im.spec, "controlPlane."+strings.Join(key, "."))
			}
		}
	}
	return patch
}

// kindNodes carries over the nodes. entries are kind's own, in the order of the replay's nodes.
func (im *importer) kindNodes(entries []*tree.Node) {
	machines := im.machines()
	var folded, workers []*machine
	for _, p := range im.fold(machines) {
		if folded = append(folded, p.machines...); len(p.machines) > 1 {
			im.set(tree.NewInt(len(p.machines), nil), "kindCluster", "workers", p.name)
		}
	}
	first := entries[slices.IndexFunc(machines, func(m *machine) bool { return m.Inits() })]
	for i, m := range machines {
		if m.Role == replay.Worker {
			if m != folded[len(workers)] {
				im.note(entries[i], "nodes",
					"is reordered: equal workers stand together, so kind numbers this one differently")
			}
			workers = append(workers, m)
		}
		if entries[i] != first {
			im.leaveOut(entries[i].Get("extraPortMappings").OrNil(), "extraPortMappings",
				"the twin publishes ports of its first control plane only")
		}
		if !tree.Equal(entries[i].Get("image"), first.Get("image")) {
			im.note(cmp.Or(entries[i].Get("image"), entries[i]), "image",
				"is the first control plane's on every node of the twin")
		}
	}
	if count := len(machines) - len(workers); count > 1 {
		im.set(tree.NewInt(count, nil), "kindCluster", "controlPlanes")
	}
	im.kindImage(first.Get("image"))
	var ports []*tree.Node
	for _, port := range first.Get("extraPortMappings").List() {
		saysSomething := func(_ []string, leaf *tree.Node) bool { return leaf.IsScalar() && leaf.Text != "TCP" }
		ports = append(ports, prune(port, saysSomething))
	}
	im.set(tree.NewList(nil, ports...), "kindCluster", "extraPortMappings")
	im.set(im.kindMounts(entries), "kindCluster", "extraMounts")
}

func (im *importer) kindImage(image *tree.Node) {
	switch version := kindreplay.ImageVersion(image.Str()); {
	case image.Str() == "" || image.Text == "kindest/node:"+im.cluster.Version.Tag():
	case version.Known() && version.Minor != im.cluster.Version.Minor:
		im.leaveOut(image, "image", "it is not of the version given")
	default:
		im.set(image, "kindCluster", "image")
	}
}

// kindMounts joins the nodes' mounts, since the twin gives every node the same.
func (im *importer) kindMounts(entries []*tree.Node) *tree.Node {
	mounts := tree.NewList(nil)
	defaults := tree.MustJSON(`{"readOnly": false, "selinuxRelabel": false, "propagation": "None"}`, nil)
	count := map[*tree.Node]int{}
	for _, entry := range entries {
		for _, written := range entry.Get("extraMounts").List() {
			mount := prune(written, func(key []string, leaf *tree.Node) bool {
				return leaf.IsScalar() && !tree.Equal(leaf, defaults.Get(key...))
			})
			i := slices.IndexFunc(mounts.Items, func(other *tree.Node) bool {
				return path.Clean(other.Get("containerPath").Str()) == path.Clean(mount.Get("containerPath").Str())
			})
			switch {
			case mount == nil:
			case inOwnFolder(mount.Get("containerPath")):
				im.leaveOut(written, "extraMounts", "the twin mounts its own folder there")
			case sharesState(mount, entries):
				im.leaveOut(written, "extraMounts",
					"the twin's nodes all have the same mounts, and cannot share this folder")
			case i < 0:
				mounts.Items, count[mount] = append(mounts.Items, mount), 1
			case tree.Equal(mounts.Items[i], mount):
				count[mounts.Items[i]]++
			default:
				im.leaveOut(written, "extraMounts",
					"another node mounts something else there, and the twin's nodes all have the same mounts")
			}
		}
	}
	for _, mount := range mounts.Items {
		if count[mount] < len(entries) {
			im.note(mount, "extraMounts", "goes to every node of the twin")
		}
		host := mount.Get("hostPath")
		if host.Str() != "" && !path.IsAbs(host.Text) && !strings.Contains(host.Text, ":") {
			im.note(host, "hostPath", "is relative, and kind is run in the twin's own folder: make it absolute")
		}
	}
	return mounts
}

// sharesState reports whether giving these nodes the same mount would make several of them share a state folder.
func sharesState(mount *tree.Node, entries []*tree.Node) bool {
	switch path.Clean(mount.Get("containerPath").Str()) {
	case "/var/lib/containerd", "/var/lib/kubelet":
		return len(entries) > 1
	case "/var/lib/etcd":
		isWorker := func(entry *tree.Node) bool { return entry.Get("role").Str() == replay.Worker }
		return len(slices.DeleteFunc(slices.Clone(entries), isWorker)) > 1
	}
	return false
}
