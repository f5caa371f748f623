package change

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

func compareCluster(name string, was, is *build.Cluster) *Cluster {
	p := &planner{
		cluster: &Cluster{Name: name, Groups: []*Group{}, Actions: []*Action{}},
		groups:  map[string]*Group{},
		actions: map[string]*Action{},
	}
	switch {
	case is == nil:
		p.act("remove-cluster", kube.Linux, nil)
		return p.finish()
	case was == nil:
		p.act("create-cluster", kube.Linux, nil)
		return p.finish()
	}
	changed := changedFolders(was.Artifacts, is.Artifacts)
	switch before, after := kubeadmReplay(was), kubeadmReplay(is); {
	case before != nil && after != nil:
		p.compareShared(was, is)
		p.compareMachines(was, is, changed)
	case after != nil:
		p.act("create-cluster", kube.Linux, nil)
	case before != nil:
		p.act("remove-cluster", kube.Linux, nil)
	}
	p.compareReleases(was, is)
	if changed["kind"] && is.Has(cluster.Kind) {
		twin := cmp.Or(was.Spec.Get("kindCluster", "name").Str(), was.Spec.Get("name").Str())
		p.act("recreate-kind", kube.Linux, blanks{"name": encode.Shell(twin)})
	}
	return p.finish()
}

func kubeadmReplay(c *build.Cluster) *replay.Cluster {
	if len(c.Replays) == 0 || c.Replays[0].Tool != replay.Kubeadm {
		return nil
	}
	return c.Replays[0]
}

// changedFolders returns the machine folders, and "kind", in which some file differs.
func changedFolders(was, is []artifact.File) map[string]bool {
	changed, old := map[string]bool{}, map[string]artifact.File{}
	mark := func(path string) {
		if parts := strings.SplitN(path, "/", 3); len(parts) == 3 && parts[0] != "kind" {
			changed[parts[0]+"/"+parts[1]] = true
		} else {
			changed[parts[0]] = true
		}
	}
	for _, file := range was {
		old[file.Path] = file
	}
	for _, file := range is {
		before, existed := old[file.Path]
		if !existed || string(before.Data) != string(file.Data) ||
			!slices.EqualFunc(before.Documents, file.Documents, tree.Equal) {
			mark(file.Path)
		}
		delete(old, file.Path)
	}
	for path := range old {
		mark(path)
	}
	return changed
}

// compareShared compares what belongs to the cluster and to no one machine.
func (p *planner) compareShared(was, is *build.Cluster) {
	before, after := kubeadmReplay(was), kubeadmReplay(is)
	changes := realDifferences(sharedSettings(was), sharedSettings(is))
	var controlPlanes []string
	for _, node := range after.Nodes {
		if node.Role == replay.ControlPlane && !node.Alternate {
			controlPlanes = append(controlPlanes, node.ID())
		}
	}
	upload := !tree.Equal(before.Kubelet, after.Kubelet)
	for i := range changes {
		c := &changes[i]
		entry := entryFor("clusterChanges", c.Setting, nil)
		c.Action = entry.Get("action").Text
		switch {
		case c.Action == "upgrade" && !canUpgrade(was.Version, is.Version):
			c.Action = "impossible"
		case c.Action != "none" && byUpgradeAlone(*c, was.Version != is.Version):
			c.Action = "upgrade"
		}
		switch c.Action {
		case "none", "upgrade": // each machine adds its own upgrade
		case "impossible":
			p.act(c.Action, kube.Linux, nil)
		case "upload-config":
			upload = true
		default:
			// The cluster's config holds neither shipped files nor kube-proxy's settings.
			stored := !slices.ContainsFunc([]string{"controlPlane.files", "controlPlane.patches", "kubeProxy"},
				func(prefix string) bool { return strings.HasPrefix(c.Setting, prefix) })
			upload = upload || stored
			acted := false
			for _, step := range append([]*tree.Node{entry}, entry.Get("also").List()...) {
				acted = p.actOnCluster(is.Cluster, step, controlPlanes) || acted
			}
			if !acted && stored {
				c.Action = "upload-config"
			} else if !acted {
				c.Action = "none"
			}
		}
	}
	if upload {
		p.act("upload-config", kube.Linux, nil)
	}
	if len(changes) > 0 {
		p.cluster.Groups = append(p.cluster.Groups, &Group{Machines: []string{}, Changes: changes})
	}
}

// actOnCluster adds a step of the table, and reports whether there was anything to do. `kubeadm init phase` would
// also run a phase that the cluster skips, and so install kube-proxy beside its replacement.
func (p *planner) actOnCluster(c *cluster.Cluster, step *tree.Node, controlPlanes []string) bool {
	kind, values := step.Get("action").Text, blanks{"pki": encode.Shell(c.State().Certificates)}
	for name, value := range step.Get("with").All() {
		values[name] = value.Text
	}
	switch phase := values["phase"]; {
	case kind == "update-addon":
		if !c.Runs("addon/" + values["addon"]) {
			return false
		}
		controlPlanes = nil
	case kind != "update-control-plane":
	case phase == "control-plane all":
		for _, server := range c.ServerPhases() {
			p.act(kind, kube.Linux, blanks{"phase": "control-plane " + server}, controlPlanes...)
		}
		return len(c.ServerPhases()) > 0
	case !c.Runs(strings.ReplaceAll(phase, " ", "/")), phase == "etcd local" && c.State().EtcdData == "":
		return false
	}
	p.act(kind, kube.Linux, values, controlPlanes...)
	return true
}

// canUpgrade reports whether kubeadm can go from one version to the other in one step.
func canUpgrade(from, to kube.Version) bool {
	return to.Minor == from.Minor || to.Minor == from.Minor+1
}

// byUpgradeAlone reports whether a change is only that of an upstream default.
func byUpgradeAlone(c Change, upgrading bool) bool {
	return upgrading && c.From.From().Written() == nil && c.To.From().Written() == nil
}

// upgradeBlanks fills in the commands that upgrade a machine and keep its patches.
func upgradeBlanks(version kube.Version, os kube.OS) blanks {
	host := cluster.HostOf(os)
	keep := "--patches " + host.Patches()
	if upstream.KubeadmAPIs()["v1beta4"].Has(version.Table()) {
		keep = "--config " + host.Folder + "/upgrade.yaml"
	}
	return blanks{"version": version.Tag(), "keep": keep}
}

// sharedSettings returns a cluster's effective settings under the spec's names.
func sharedSettings(c *build.Cluster) *tree.Node {
	replayed := kubeadmReplay(c)
	config, network := replayed.Config, replayed.Config.Get("networking")
	controlPlane := tree.NewMap(nil, tree.F("files", digests(c.Files)), tree.F("patches", digests(c.Patches)))
	for _, name := range c.Components.Keys() {
		component := config.Get(name)
		volumes := tree.NewMap(nil)
		for _, volume := range component.Get("extraVolumes").List() {
			volumes = volumes.With(volume.Get("name").Str(), volume.Without("name"))
		}
		controlPlane = controlPlane.With(name, component.Without("timeoutForControlPlane").
			With("extraArgs", replay.SingleValues(replay.FlagMap(component.Get("extraArgs")))).
			With("extraVolumes", volumes))
	}
	etcd := tree.NewString("local", tree.Default("kubeadm's default"))
	if external := config.Get("etcd", "external"); external != nil {
		etcd = tree.NewString("external", external.Origin)
	}
	endpoint, kubeadm := config.Get("controlPlaneEndpoint"), c.Spec.Get("kubeadm")
	bindPort := []string{"init", "localAPIEndpoint", "bindPort"}
	port := cmp.Or(kubeadm.Get(bindPort...), tree.NewInt(6443, tree.Default("kubeadm's default")))
	if _, _, err := net.SplitHostPort(endpoint.Str()); err != nil && endpoint.Str() != "" {
		endpoint = tree.NewString(net.JoinHostPort(endpoint.Text, port.Text), endpoint.Origin)
	}
	rest := config.Without(append(c.Components.Keys(),
		"apiVersion", "kind", "networking", "kubernetesVersion", "controlPlaneEndpoint", "clusterName")...)
	return tree.NewMap(nil,
		tree.F("name", config.Get("clusterName")),
		tree.F("kubernetes", tree.NewString(c.Version.String(), c.Spec.Get("kubernetes").From())),
		tree.F("endpoint", endpoint),
		tree.F("network", tree.NewMap(nil,
			tree.F("pods", network.Get("podSubnet")), tree.F("services", network.Get("serviceSubnet")),
			tree.F("dnsDomain", network.Get("dnsDomain")))),
		tree.F("etcd", etcd),
		tree.F("controlPlane", controlPlane),
		tree.F("kubeProxy", replayed.Proxy),
		tree.F("kubeadm", kubeadm.WithPath(bindPort, port).With("cluster", rest)))
}

// digests stands a short hash in for each shipped file's content.
func digests(files []cluster.File) *tree.Node {
	hashes := tree.NewMap(nil)
	for _, file := range files {
		hash := fmt.Sprintf("sha256:%.6x", sha256.Sum256(file.Data))
		hashes = hashes.With(file.Name, tree.NewString(hash, file.Origin))
	}
	return hashes
}
