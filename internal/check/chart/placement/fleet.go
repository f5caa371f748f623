// Package placement works out which of a cluster's machines a pod can be scheduled on.
package placement

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

const (
	controlPlaneLabel = "node-role.kubernetes.io/control-plane"
	noBalancerLabel   = "node.kubernetes.io/exclude-from-external-load-balancers"
	// nameField is the one field that a node selector term can match. No label can have this key.
	nameField = "(name)"
)

var (
	osLabels   = []string{corev1.LabelOSStable, "beta.kubernetes.io/os"}
	archLabels = []string{corev1.LabelArchStable, "beta.kubernetes.io/arch"}
	// Controllers also set labels in Kubernetes' own domains. So a node may have such a label
	// although the spec gives it only to other nodes.
	reservedLabel = regexp.MustCompile(`(^|\.)(kubernetes|k8s)\.io/`)
	// A startup taint is lifted by an agent or a cloud controller once the node is ready.
	startupTaint = regexp.MustCompile(`(?i)not-?ready$|uninitialized$|unregistered$|startup|^node\.kubernetes\.io/`)
)

// Fleet is a cluster's machines.
type Fleet struct {
	// Doubtful means that a taint, a label or an OS in the spec is invalid, so that no reach can be trusted.
	Doubtful bool

	cluster *cluster.Cluster
	// labels holds the keys that the spec gives to any machine.
	labels map[string]bool
	groups map[string][]group
}

// group stands for the machines of a pool that a pod cannot tell apart.
type group struct {
	machine *cluster.Machine
	taints  []corev1.Taint
	// spare marks the unnamed machine of a pool with named nodes: it may never exist.
	spare bool
}

// NewFleet returns the fleet of a cluster. It is not safe for concurrent use.
func NewFleet(c *cluster.Cluster) *Fleet {
	f := &Fleet{cluster: c, labels: map[string]bool{}, groups: map[string][]group{}}
	f.Doubtful = c.Spec.Without("charts", "environments").Find(hasInvalidLayout) != nil
	for machine := range c.Machines() {
		for key := range machine.Labels.All() {
			f.labels[key] = true
		}
	}
	return f
}

// taintEnd matches the end of a taint as kubectl writes it, or of its removal. However PreferNoSchedule is
// misspelt, it keeps no pod away.
var taintEnd = regexp.MustCompile(`(:(NoSchedule|(?i:prefer)\w*|NoExecute)|-)$`)

func hasInvalidLayout(layer *tree.Node) bool {
	unknown := func(n *tree.Node) bool { return n.Is(tree.Unknown) }
	for _, pool := range layer.Get("pools").All() {
		if unknown(pool) {
			return true
		}
	}
	malformed := func(taint string) bool { return !taintEnd.MatchString(taint) }
	return unknown(layer.Get("os")) || unknown(layer.Get("pools")) ||
		layer.Get("labels").HasUnknown() || layer.Get("taints").HasUnknown() ||
		slices.ContainsFunc(layer.Get("taints").Strings(), malformed)
}

var standardLabels = []string{corev1.LabelOSStable, corev1.LabelArchStable, corev1.LabelHostname, controlPlaneLabel}

// LabelKeys returns the label keys that some machine is known to have.
func (f *Fleet) LabelKeys() []string {
	return slices.Concat(slices.Sorted(maps.Keys(f.labels)), standardLabels)
}

func (f *Fleet) knows(key string) bool {
	builtIn := slices.Concat(standardLabels, osLabels, archLabels)
	return f.labels[key] || key == nameField || slices.Contains(builtIn, key)
}

// groupsBy returns one group for each distinct pool, node settings, set of taints and values of these labels.
func (f *Fleet) groupsBy(keys []string) []group {
	name := strings.Join(keys, "\n")
	if groups, ok := f.groups[name]; ok {
		return groups
	}
	var groups []group
	var identity []byte
	type likeness struct {
		identity                                 string
		kubelet                                  *cluster.Kubelet
		args, socket, containerd, hardware, pods *tree.Node
	}
	seen := map[likeness]bool{}
	for machine := range f.cluster.Machines() {
		spare := machine.Name == nil && len(machine.Pool.Nodes) > 0
		identity = machine.Taints.AppendJSON(append(identity[:0], machine.Pool.Name...))
		for _, key := range keys {
			value := f.label(machine, key)
			identity = append(append(identity, 0, byte(value.present)), value.text...)
		}
		if spare {
			identity = append(identity, 1)
		}
		key := likeness{
			string(identity), machine.Kubelet, machine.Args,
			machine.CRISocket, machine.Containerd, machine.Hardware, machine.StaticPodEntries,
		}
		if !seen[key] {
			seen[key] = true
			groups = append(groups, group{machine, lastingTaints(machine), spare})
		}
	}
	f.groups[name] = groups
	return groups
}

// lastingTaints returns the taints that keep a pod away for good.
func lastingTaints(machine *cluster.Machine) []corev1.Taint {
	var taints []corev1.Taint
	for _, node := range machine.Taints.List() {
		taint := corev1.Taint{
			Key:    node.Get("key").Str(),
			Value:  node.Get("value").Str(),
			Effect: corev1.TaintEffect(node.Get("effect").Str()),
		}
		repels := taint.Effect == corev1.TaintEffectNoSchedule || taint.Effect == corev1.TaintEffectNoExecute
		if repels && !startupTaint.MatchString(taint.Key) {
			taints = append(taints, taint)
		}
	}
	return taints
}

// label is what is known of one label of one machine.
type label struct {
	present verdict
	text    string
	// unknown means that the text is not known.
	unknown bool
}

func (f *Fleet) label(machine *cluster.Machine, key string) label {
	windows := machine.Pool.OS == kube.Windows
	if written := machine.Labels.Get(key); written.IsScalar() {
		return label{present: yes, text: written.Text}
	}
	switch {
	case slices.Contains(osLabels, key):
		return label{present: yes, text: string(machine.Pool.OS)}
	case slices.Contains(archLabels, key) && windows:
		return label{present: yes, text: "amd64"} // the only one that Kubernetes supports there
	case (key == corev1.LabelHostname || key == nameField) && machine.Name != nil:
		return label{present: yes, text: machine.Name.Text}
	case key == corev1.LabelHostname || key == nameField || slices.Contains(archLabels, key),
		key == corev1.LabelWindowsBuild && windows:
		return label{present: yes, unknown: true}
	case (key == controlPlaneLabel || key == noBalancerLabel) && machine.Pool.IsControlPlane():
		return label{present: yes}
	case key == controlPlaneLabel, key == corev1.LabelWindowsBuild, f.labels[key] && !reservedLabel.MatchString(key):
		return label{present: no}
	}
	return label{present: maybe, unknown: true}
}
