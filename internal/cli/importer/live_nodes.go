package importer

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/operate/live"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// kubeadmFlags are the kubelet flags that kubeadm and its unit file give by themselves.
var kubeadmFlags = []string{
	"bootstrap-kubeconfig", "kubeconfig", "config", "pod-infra-container-image", "container-runtime",
}

// nodes returns each running node in the spec's terms.
func (a *adoption) nodes() (machines []*machine) {
	type kubeletKey struct {
		running     *tree.Node
		minor       int
		pool, flags string
	}
	kubelets := map[kubeletKey]*tree.Node{}
	for _, node := range a.running.Nodes {
		m := &machine{Node: &replay.Node{Role: replay.Worker}, name: node.Name, os: node.OS()}
		if m.Anchor = node.Origin; a.running.IsControlPlane(node) {
			m.Role = replay.ControlPlane
		}
		words := tree.NewStrings(node.Origin, node.CommandLine...)
		m.Flags, _, _ = replay.ParseArguments("kubelet", words.Items) // the kubelet has accepted them
		flags := m.Flags.Without(slices.Concat(kubeadmFlags, keyedFlags, []string{"provider-id"})...).
			Rewrite(func(flag string, values *tree.Node) *tree.Node {
				return fewestValues("kubelet", flag, values, a.version)
			})
		key := kubeletKey{node.Kubelet, node.Version().Minor, string(m.os), flags.String()}
		if _, known := kubelets[key]; !known {
			kubelets[key] = a.kubeletSettings(node, flags)
		}
		m.settings = tree.Overlay(tree.NewMap(nil,
			tree.F("labels", labelsOf(node, m)), tree.F("taints", taintsOf(node, m)),
			tree.F("criSocket", socketOf(node))), kubelets[key])
		if id := replay.Last(m.Flags, "provider-id"); id != nil {
			m.settings = m.settings.WithPath([]string{"kubeletExtraArgs", "provider-id"}, id)
		} else if node.KubeletProviderID != nil {
			m.settings = m.settings.WithPath([]string{"kubelet", "providerID"}, node.KubeletProviderID)
		}
		machines = append(machines, m)
	}
	unique := uniqueLabels(machines)
	for i, m := range machines {
		m.setIdentity(unique)
		m.identity = m.identity.With("address", a.addressOf(a.running.Nodes[i], m))
	}
	a.noteNodes("kubernetes", "is not the release that runs on %s", func(node *snapshot.Node) bool {
		return node.Version().Release() != a.cluster.Version.Release()
	})
	a.noteNodes("kubelet", "has only the cluster's settings for %s, whose /configz is not among the files",
		func(node *snapshot.Node) bool { return node.KubeletFailure.Is(snapshot.NotGiven) })
	a.noteNodes("kubeletExtraArgs", "lacks the flags of %s that set no field, such as cloud-provider: see "+
		"/var/lib/kubelet/kubeadm-flags.env there", func(node *snapshot.Node) bool { return node.CommandLine == nil })
	return machines
}

// noteNodes makes one note for all the nodes that something holds for. The format takes their names.
func (a *adoption) noteNodes(setting, format string, holds func(*snapshot.Node) bool) {
	const named = 3
	var names []string
	for _, node := range a.running.Nodes {
		if holds(node) {
			names = append(names, node.Name)
		}
	}
	if len(names) > named+1 {
		names = append(names[:named], fmt.Sprintf("%d more nodes", len(names)-named))
	}
	if len(names) > 0 {
		a.note(wholeCluster, setting, format, strings.Join(names, ", "))
	}
}

// labelsOf leaves out what controllers have added. A label that the kubelet registers with is never theirs.
func labelsOf(node *snapshot.Node, m *machine) *tree.Node {
	registered := replay.Pairs(replay.Joined(m.Flags.Get("node-labels")))
	labels := tree.NewMap(node.Origin)
	for _, key := range slices.Sorted(maps.Keys(node.Labels)) {
		if key != snapshot.ControlPlaneLabel && (live.IsOwnLabel(node, key) || registered.Get(key) != nil) {
			labels.Fields = append(labels.Fields, tree.F(key, tree.NewString(node.Labels[key], node.Origin)))
		}
	}
	return labels.OrNil()
}

// uniqueLabels returns the keys of the labels that several nodes have, each with another value, such as a serial
// number. They would give every node a pool of its own.
func uniqueLabels(machines []*machine) map[string]bool {
	const several = 4
	nodes, values := map[string]int{}, map[string]map[string]bool{}
	for _, m := range machines {
		for key, value := range m.settings.Get("labels").All() {
			if nodes[key]++; values[key] == nil {
				values[key] = map[string]bool{}
			}
			values[key][value.Text] = true
		}
	}
	unique := map[string]bool{}
	for key, count := range nodes {
		unique[key] = count >= several && len(values[key]) == count
	}
	return unique
}

// taintsOf leaves out the taints that controllers add. It keeps one that the kubelet registers with and a controller
// takes off, since a new node needs that too.
func taintsOf(node *snapshot.Node, m *machine) *tree.Node {
	var taints []string
	for _, taint := range node.Taints {
		if !live.IsControllerKey(taint.Key) {
			taints = append(taints, taint.ToString())
		}
	}
	for _, taint := range node.Kubelet.Get("registerWithTaints").List() {
		if live.IsControllerKey(taint.Get("key").Str()) {
			taints = append(taints, taintText(taint))
		}
	}
	slices.Sort(taints)
	return taintList(m.Role, taints, node.Origin)
}

func socketOf(node *snapshot.Node) *tree.Node {
	socket := cmp.Or(node.Kubelet.Get("containerRuntimeEndpoint").Str(), node.CRISocket)
	if socket == "" || live.SameSocket(socket, cluster.HostOf(node.OS()).CRISocket) {
		return nil
	}
	if strings.HasPrefix(socket, "/") {
		socket = "unix://" + socket
	}
	return tree.NewString(socket, node.Origin)
}

// addressOf returns the kubelet's node-ip, or else the first internal address of each family.
func (a *adoption) addressOf(node *snapshot.Node, m *machine) *tree.Node {
	address := replay.Last(m.Flags, "node-ip")
	if address.Str() == "" && m.Flags.Get("cloud-provider") == nil { // a cloud's controller chooses the addresses
		var found []string
		for _, entry := range node.Addresses {
			isIPv6 := strings.Contains(entry.Address, ":")
			sameFamily := func(other string) bool { return strings.Contains(other, ":") == isIPv6 }
			if entry.Type == corev1.NodeInternalIP && !slices.ContainsFunc(found, sameFamily) {
				found = append(found, entry.Address)
			}
		}
		address = tree.NewString(strings.Join(found, ","), node.Origin)
	}
	advertised := live.EndpointOf(a.running, node.Name).Address
	if advertised != nil && address.Str() != "" && !slices.Contains(strings.Split(address.Text, ","), advertised.Text) {
		a.leaveOut(address, "address",
			"the API server announces another than the kubelet, and a node has one; apply.sh keeps the API server's")
		return nil
	}
	return oneOrList(address)
}

// kubeletSettings returns the `kubelet` and `kubeletExtraArgs` that turn the draft's kubelet into a node's.
func (a *adoption) kubeletSettings(node *snapshot.Node, flags *tree.Node) *tree.Node {
	if node.Kubelet == nil {
		return nil
	}
	base := a.drafted(map[bool]string{true: "windows", false: "linux"}[node.OS() == kube.Windows]).Kubelet
	version := cmp.Or(node.Version(), a.cluster.Version)
	defaults := replay.KubeletDefaults(version.Table(), node.OS(), nil)
	// A spec adds its eviction signals to the default ones.
	file := base.File.With("evictionHard", cmp.Or(base.File.Get("evictionHard"), defaults.Get("evictionHard")))
	// A flag takes the field out of the node's file, so one that only repeats the cluster's setting is left out.
	for _, setting := range replay.FlagSettings(flags, version.Table()) {
		path := strings.Split(setting.Field, ".")
		field := a.spec.Get("kubelet").Get(path...)
		if field != nil && path[0] != "featureGates" &&
			shape.Same(shape.KubeletSetting(path...), field, setting.Value) {
			flags = flags.Without(setting.Flag)
		}
	}
	var change *tree.Node
	running := node.Kubelet.Without(nodeFields...)
	for range 2 { // one setting can change the default of another
		want := replay.RunKubelet(tree.Merge(file, change), tree.Overlay(base.Flags, flags), version, node.OS())
		for _, d := range live.KubeletDifferences(want.Effective.Without(nodeFields...), running, node.OS()) {
			value, flag := settingFor(d, node.Kubelet, defaults)
			if flag != "" {
				flags = flags.With(flag, tree.NewStrings(node.Origin, value.Str()))
			} else {
				change = change.WithPath(d.Path, value)
			}
		}
	}
	return withoutOverridden(tree.NewMap(nil,
		tree.F("kubelet", change.Sorted()), tree.F("kubeletExtraArgs", a.arguments(flags))))
}

// settingFor returns the value that gives a kubelet a setting as it runs. /configz omits a zero. In a file a zero
// brings back the default, so unless that is zero too, it returns the flag that must carry the value.
func settingFor(d live.Difference, running, defaults *tree.Node) (value *tree.Node, flag string) {
	if d.Got != nil {
		return d.Got, ""
	}
	t, path := shape.Lookup("#KubeletConfiguration"), d.Path
	if parent := path[:len(path)-1]; t.At(parent...).Kind == shape.Map && running.Get(parent...) == nil {
		path = parent // the whole map is empty
	}
	field := t.At(path[:len(path)-1]...).Field(path[len(path)-1])
	if field == nil || field.Has("pointer") {
		return tree.NewNull(running.Origin), ""
	}
	zero := field.Type.Zero(running.Origin)
	if fallback := defaults.Get(path...); fallback != nil && !shape.Same(field.Type, fallback, zero) {
		for name, known := range upstream.Flags("kubelet") {
			if known.Field == strings.Join(path, ".") {
				return zero, name
			}
		}
	}
	if zero.IsScalar() {
		return zero, ""
	}
	return tree.NewNull(running.Origin), ""
}
