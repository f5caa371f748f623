package importer

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

var notInLabel = regexp.MustCompile(`[^a-z0-9]+`)

// tokenDefaults are those of an entry of bootstrapTokens.
var tokenDefaults = tree.MustJSON(`{
	"ttl": "24h", "usages": ["signing", "authentication"], "groups": ["system:bootstrappers:kubeadm:default-node-token"]
}`, nil)

func (im *importer) fromKubeadm(files []*manifest.File, version kube.Version) error {
	setup := im.gather(files, version)
	if len(setup.Machines) == 0 {
		return errors.New("the input has no InitConfiguration, ClusterConfiguration or JoinConfiguration, " +
			"and no kind Cluster")
	}
	im.cluster = replay.Run(setup)
	rest := im.clusterConfiguration(slices.ContainsFunc(im.cluster.Nodes, func(n *replay.Node) bool {
		return n.OS == kube.Windows
	}))
	if im.cluster.Config.Get("apiVersion") == nil {
		im.set(at(setup.Machines[0].Config, "discovery.bootstrapToken.apiServerEndpoint"), "endpoint")
	}
	im.set(im.clusterKubelet(nil), "kubelet")
	im.set(im.proxy(upstream.ProxyDefaults(version.Table())), "kubeProxy")
	im.shareGates()
	im.fold(im.machines())
	im.passThrough(rest)
	im.withoutRawForms()
	return nil
}

// clusterConfiguration moves what the spec has keys for out of the ClusterConfiguration, and returns the rest.
func (im *importer) clusterConfiguration(hasWindows bool) *tree.Node {
	config := im.cluster.Config
	im.set(im.clusterName(config.Get("clusterName")), "name")
	targets := []string{"kubeadm"}
	if hasWindows {
		targets = append(targets, "powershell")
	}
	im.set(tree.NewStrings(nil, targets...), "targets")
	rest := withoutDefaults(documentType("Cluster"), im.own(config), im.kubeadmDefaults("Cluster"))
	im.set(rest.Get("controlPlaneEndpoint"), "endpoint")
	return im.components(im.network(rest.Without("controlPlaneEndpoint", "clusterName", "kubernetesVersion")))
}

// gather joins the files into what kubeadm is given for one cluster.
func (im *importer) gather(files []*manifest.File, version kube.Version) replay.Setup {
	setup := replay.Setup{Tool: replay.Kubeadm, Version: version, OS: kube.Linux}
	var patches []*tree.Node
	var blank *replay.Machine
	for _, file := range files {
		c, _ := check.Replay(file.Input(version, "")) // the caller checks each file
		for _, document := range file.Documents {
			im.gatherDocument(&setup, c, document)
		}
		for _, node := range c.Nodes {
			switch {
			case node.Patches != nil:
				patches = append(patches, node.Patches...)
			case node.Config.Get("apiVersion") != nil:
				setup.Machines = append(setup.Machines, node.Machine)
			case node.Config != nil:
				blank = &node.Machine
			}
		}
	}
	isInit := func(m replay.Machine) bool { return m.Config.Get("kind").Str() == "InitConfiguration" }
	if blank != nil && !slices.ContainsFunc(setup.Machines, isInit) {
		setup.Machines = append(setup.Machines, *blank)
	}
	// A control plane may have both an init and a join file. The init file is then the one that is imported.
	slices.SortStableFunc(setup.Machines, func(a, b replay.Machine) int {
		return strings.Compare(a.Config.Get("kind").Str(), b.Config.Get("kind").Str())
	})
	im.attach(patches, setup.Machines)
	setup.Config = cmp.Or(setup.Config, tree.NewMap(nil))
	return setup
}

// gatherDocument takes the first document of each kind that the whole cluster shares.
func (im *importer) gatherDocument(setup *replay.Setup, c *replay.Cluster, document *tree.Node) {
	var have **tree.Node
	var got *tree.Node
	kind := document.Get("kind").Str()
	switch kind {
	case "ClusterConfiguration":
		have, got = &setup.Config, c.Config
	case "KubeletConfiguration":
		have, got = &setup.Kubelet, prune(c.Kubelet, func(_ []string, leaf *tree.Node) bool { return inFile(leaf) })
	case "KubeProxyConfiguration":
		have, got = &setup.Proxy, prune(c.Proxy, func(_ []string, leaf *tree.Node) bool { return inFile(leaf) })
	case "InitConfiguration", "JoinConfiguration", "":
		return
	default:
		im.leaveOut(document, kind, "a spec has no place for this document")
		return
	}
	switch {
	case c.Tool == replay.Kubeadm && c.Config == nil:
		im.leaveOut(document, kind, "kubeadm ignores it in a join file")
	case *have == nil:
		*have = got
	case got != nil && !tree.Equal(*have, got):
		im.leaveOut(document, kind, "it differs from the first one given, and a cluster has only one")
	}
}

// attach gives each kubelet patch to the machines that name a patches directory: those whose file is in the
// patch's folder or the one above it, or else all.
func (im *importer) attach(patches []*tree.Node, machines []replay.Machine) {
	var all []int
	byFolder := map[string][]int{}
	for i, machine := range machines {
		folder := filepath.Dir(machine.Anchor.File)
		all, byFolder[folder] = append(all, i), append(byFolder[folder], i)
	}
	for _, patch := range patches {
		folder := filepath.Dir(patch.Origin.File)
		near, used := byFolder[folder], false
		if above := filepath.Dir(folder); above != folder {
			near = slices.Concat(near, byFolder[above])
		}
		if len(near) == 0 {
			near = all
		}
		for _, i := range near {
			if at(machines[i].Config, "patches.directory").Str() != "" {
				machines[i].Patches, machines[i].PatchesUnknown, used = append(machines[i].Patches, patch), false, true
			}
		}
		if !used {
			im.leaveOut(patch, filepath.Base(patch.Origin.File), "no machine's file names a patches directory for it")
		}
	}
}

func (im *importer) clusterName(name *tree.Node) *tree.Node {
	label := toLabel(name.Str())
	if label != name.Str() {
		im.note(name, "clusterName", "is changed: a spec's name is a lower-case DNS label")
	}
	return text(cmp.Or(label, "kubernetes"))
}

func toLabel(name string) string {
	label := notInLabel.ReplaceAllStringFunc(strings.ToLower(name), func(run string) string {
		return cmp.Or(strings.Repeat("-", strings.Count(run, "-")), "-")
	})
	return strings.Trim(label[:min(len(label), 63)], "-")
}

func documentType(name string) *shape.Type { return shape.Lookup("#V1beta4" + name + "Configuration") }

// kubeadmDefaults has v1beta4's timeouts on every version, since v1beta3's become those.
func (im *importer) kubeadmDefaults(name string) *tree.Node {
	kind := name + "Configuration"
	defaults := upstream.KubeadmDefaults(kind, im.cluster.Version.Table())
	timeouts := upstream.KubeadmDefaults(kind, kube.NewestMinor).Get("timeouts")
	return defaults.With("timeouts", timeouts).WithPath([]string{"discovery", "timeout"}, timeouts.Get("discovery")).
		WithPath([]string{"controlPlane", "localAPIEndpoint"},
			upstream.KubeadmDefaults("InitConfiguration", kube.NewestMinor).Get("localAPIEndpoint"))
}

// passThrough puts what the spec has no key for under `kubeadm`, in v1beta4's shape.
func (im *importer) passThrough(cluster *tree.Node) {
	initial, join := im.sharedFields(true), im.sharedFields(false)
	if timeout := at(cluster, "apiServer.timeoutForControlPlane"); timeout != nil {
		initial = initial.WithPath([]string{"timeouts", "controlPlaneComponentHealthCheck"}, timeout)
	}
	if timeout := at(join, "discovery.timeout"); timeout != nil {
		join = join.WithPath([]string{"timeouts", "discovery"}, timeout)
	}
	sections := []*tree.Node{without(cluster, "apiServer.timeoutForControlPlane"), initial, join.Without("discovery")}
	for i, name := range []string{"Cluster", "Init", "Join"} {
		t := documentType(name)
		section := withoutDefaults(t, sections[i], im.kubeadmDefaults(name))
		im.set(prune(section, func(path []string, leaf *tree.Node) bool {
			if t.At(path...) == nil && leaf.Str() != "CoreDNS" { // v1beta2's dns.type has no other value
				im.leaveOut(leaf, strings.Join(path, "."), "kubeadm's v1beta4 has no such field")
			}
			return t.At(path...) != nil
		}), "kubeadm", strings.ToLower(name))
	}
}

// sharedFields returns what the init or the join files say besides the nodes' own settings.
// A spec has one such section for all.
func (im *importer) sharedFields(inits bool) *tree.Node {
	name := map[bool]string{true: "Init", false: "Join"}[inits]
	var all, controlPlanes []*tree.Node
	for _, node := range im.cluster.Nodes {
		if node.Inits() != inits {
			continue
		}
		fields := im.otherFields(node)
		if im.cluster.Tool == replay.Kubeadm {
			fields = withoutDefaults(documentType(name), fields, im.kubeadmDefaults(name))
		}
		all = append(all, fields.Without("controlPlane"))
		if node.Role == replay.ControlPlane {
			controlPlanes = append(controlPlanes, tree.NewMap(nil, tree.F("controlPlane", fields.Get("controlPlane"))))
		}
	}
	shared := common(all)
	if im.cluster.Tool == replay.Kubeadm {
		shared = tree.Overlay(shared, common(controlPlanes).OrNil())
	}
	for _, fields := range slices.Concat(all, controlPlanes) {
		for path, leaf := range less(fields, shared).Leaves() {
			im.leaveOut(leaf, strings.Join(path, "."), "a spec can give it only to every machine alike")
		}
	}
	return shared
}

// otherFields returns a node's document less its credentials, and less what machine reads.
func (im *importer) otherFields(node *replay.Node) *tree.Node {
	fields := im.own(node.Config)
	for _, path := range []string{"certificateKey", "controlPlane.certificateKey", "discovery.tlsBootstrapToken"} {
		im.leaveOut(at(fields, path), path, "it is a secret, which does not belong in git")
		fields = without(fields, path)
	}
	for _, path := range []string{"discovery.bootstrapToken", "discovery.file"} {
		im.leaveOut(at(fields, path), "discovery",
			"a machine joins through its discovery.conf, which the cluster's README.md shows how to make")
		fields = without(fields, path)
	}
	if node.PatchesUnknown {
		im.leaveOut(fields.Get("patches"), "patches",
			"that directory was not read; give its kubeletconfiguration patches to import as files")
	}
	if node.Role == replay.ControlPlane {
		im.note(fields.Get("patches"), "patches",
			"may hold patches for the static pods: list those under `controlPlane.patches`")
	}
	var tokens []*tree.Node
	for _, token := range fields.Get("bootstrapTokens").List() {
		im.leaveOut(token.Get("token"), "bootstrapTokens", "it is a secret; kubeadm makes a new token")
		tokenType := shape.Lookup("#V1beta4BootstrapToken")
		tokens = append(tokens, withoutDefaults(tokenType, token.Without("token"), tokenDefaults))
	}
	fields = fields.With("bootstrapTokens", tree.NewList(nil, tokens...).OrNil())
	for _, path := range []string{
		"patches", "nodeRegistration.name", "nodeRegistration.criSocket",
		"nodeRegistration.taints", "nodeRegistration.kubeletExtraArgs",
		"localAPIEndpoint.advertiseAddress", "controlPlane.localAPIEndpoint.advertiseAddress",
	} {
		fields = without(fields, path)
	}
	return fields
}
