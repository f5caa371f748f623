package live

import (
	"cmp"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	utilversion "k8s.io/apimachinery/pkg/util/version"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

const applyHelp = "apply the machine's folder again, or put what it runs into the spec"

func (v *verification) compareNode(m *member) {
	v.compareVersion(m, "the kubelet", m.Info.KubeletVersion)
	if m.want == nil {
		return
	}
	if m.OS() != m.want.OS { // all else would differ too
		finding := diag.Errorf("drift-machine", "the node runs %s, but its pool is for %s", m.OS(), m.want.OS).
			Helpf("move it to a pool that has this `os`")
		v.add(m, drift{finding, v.poolLayer(m.pool()).Get("os"), "os"})
		return
	}
	for _, d := range append(markDrifts(m), addressDrifts(m.Node, m.want)...) { // no upgrade changes these
		d.Caveat.Where = m.caveat
		v.add(m, d)
	}
	v.addAll(m, append(machineDrifts(m), v.kubeletDrifts(m)...))
}

// addAll records the drifts of a node, with what makes them less certain.
func (v *verification) addAll(m *member, drifts []drift) {
	for _, d := range drifts {
		d.Caveat.Where = m.caveat
		// A node that is still to be upgraded also has the settings of the spec before.
		if v.isBehind(m.Version()) && d.Severity == diag.Error {
			d.Caveat.Where = strings.TrimPrefix(m.caveat+", and in the middle of a rollout", ", and ")
			d.Severity = v.rollout.severity
		}
		v.add(m, d)
	}
}

type kubeletPair struct {
	want  *replay.Kubelet
	got   *tree.Node
	minor int
}

// kubeletDifferences compares each distinct pair of kubelets once.
func (v *verification) kubeletDifferences(m *member) []Difference {
	pair := kubeletPair{m.want.Kubelet, m.Kubelet, m.Version().Minor}
	found, known := v.kubelets[pair]
	if !known && m.Kubelet != nil {
		found = KubeletDifferences(Expected(pair.want, v.want.Version, m.Version()), m.Kubelet, m.want.OS)
		v.kubelets[pair] = found
	}
	return found
}

func (v *verification) kubeletDrifts(m *member) (drifts []drift) {
	found := v.kubeletDifferences(m)
	// A pool cannot give each of its unnamed machines an ID, so they must have theirs from elsewhere.
	want := m.want.Kubelet.Effective.Get("providerID")
	if m.Kubelet != nil && want.Str() != m.KubeletProviderID.Str() && (m.want.Name != nil || want.Str() != "") {
		found = append(slices.Clip(found), Difference{[]string{"providerID"}, written(want), m.KubeletProviderID})
	}
	for _, d := range found {
		if t := shape.KubeletSetting(d.Path...); d.Got == nil && len(d.Path) == 1 && d.Want.IsScalar() {
			d.Got = t.Zero(nil) // which /configz omits
		}
		finding := diag.Errorf("drift-kubelet", "the kubelet's `%s` %s", d.name(), d.contrast()).Helpf(applyHelp)
		// A null in the spec is what brings back a default, or removes an eviction signal.
		drifts = append(drifts, drift{finding, written(d.Want, m.machine.Kubelet.Wanted.Get(d.Path...)), "kubelet"})
	}
	return drifts
}

func addressDrifts(node *snapshot.Node, want *replay.Node) (drifts []drift) {
	var all []string
	for _, address := range node.Addresses {
		if address.Type == corev1.NodeInternalIP || address.Type == corev1.NodeExternalIP {
			all = append(all, address.Address)
		}
	}
	for _, address := range want.Addresses.List() {
		if !slices.ContainsFunc(all, func(other string) bool { return sameAddress(address.Text, other) }) {
			finding := diag.Errorf("drift-machine", "the node's address is %s, but the spec gives `%s`",
				cmp.Or(quoted(all), "not known"), address.Text).
				Helpf("correct the spec; a control plane can change its address only by joining again")
			drifts = append(drifts, drift{finding, address, "address"})
		}
	}
	return drifts
}

// sameAddress also holds for 0.0.0.0 and ::, which ask the kubelet to choose an address of that family.
func sameAddress(want, got string) bool {
	a, errA := netip.ParseAddr(want)
	b, errB := netip.ParseAddr(got)
	return errA == nil && errB == nil && (a == b || a.IsUnspecified() && a.Is4() == b.Is4())
}

func quoted(texts []string) string {
	if len(texts) == 0 {
		return ""
	}
	return "`" + strings.Join(texts, "` and `") + "`"
}

// machineDrifts compares what a Node tells of its machine with `machine`, `host` and `containerd`.
// It allows what apply.sh allows: a newer kernel, and less memory, since the firmware and the kernel keep some.
func machineDrifts(m *member) (drifts []drift) {
	differs := func(want *tree.Node, what, got, help string) {
		if want.IsScalar() && got != "" {
			finding := diag.Errorf("drift-machine", "the node's %s is `%s`, but the spec gives `%s`",
				what, got, want.Text)
			drifts = append(drifts, drift{finding.Helpf("%s", help), written(want, m.want.Host), "containerd"})
		}
	}
	const help = "correct the spec, or move the node to a pool that describes it"
	hardware := m.want.Hardware
	if want := hardware.Get("arch"); want.Str() != m.Info.Architecture {
		differs(want, "architecture", m.Info.Architecture, help)
	}
	if want, cpus := hardware.Get("cpus"), m.Capacity.Cpu(); want.Str() != cpus.String() && !cpus.IsZero() {
		differs(want, "number of CPUs", cpus.String(), help)
	}
	if want, got := hardware.Get("memory"), m.Capacity.Memory().Value(); want != nil && got > 0 {
		if size := bytesOf(want); got <= size/4*3 || got >= size/10*11 {
			differs(want, "memory", roughly(got), help)
		}
	}
	if want, swap := hardware.Get("swap"), m.Info.Swap; swap != nil && swap.Capacity != nil && *swap.Capacity >= 0 {
		if m.want.Host.Get("swap").Str() != "off" && (bytesOf(want) > 0) != (*swap.Capacity > 0) {
			differs(want, "swap", roughly(*swap.Capacity), help)
		}
	}
	if want := hardware.Get("kernel"); want != nil && isOlder(m.Info.KernelVersion, want.Str()) {
		differs(want, "kernel", m.Info.KernelVersion, help)
	}
	if want := m.want.Host.Get("distribution"); want != nil && !isDistribution(m.want.Host, m.Info.OSImage) {
		differs(want, "distribution", m.Info.OSImage, help)
	}
	if want := wantedRuntime(m); want != nil && !isRuntime(want.Text, m.Info.ContainerRuntimeVersion) {
		want = tree.NewString("containerd "+want.Text, want.Origin)
		differs(want, "runtime", strings.Replace(m.Info.ContainerRuntimeVersion, "://", " ", 1), applyHelp)
	}
	return drifts
}

func bytesOf(size *tree.Node) int64 {
	quantity, _ := shape.ParseQuantity(size.Str()) // the build has checked it
	return quantity.Value()
}

// roughly rounds a size, so that machines of one model, which differ by some kilobytes, give one finding.
func roughly(size int64) string {
	return strings.TrimSuffix(strconv.FormatFloat(float64(size)/(1<<30), 'f', 1, 64), ".0") + "Gi"
}

func isOlder(kernel, than string) bool {
	a, errA := utilversion.ParseGeneric(kernel)
	b, errB := utilversion.ParseGeneric(than)
	return errA == nil && errB == nil && a.LessThan(b)
}

func isDistribution(host *tree.Node, image string) bool {
	return slices.ContainsFunc(host.Get("osIDs").Strings(), func(id string) bool {
		rest, ok := strings.CutPrefix(image+" ", knowledge().Get("osNames", id).Str()+" "+host.Get("osVersion").Str())
		return ok && (rest[0] == ' ' || rest[0] == '.')
	})
}

// wantedRuntime returns the release of containerd that a node must run, or nil if the spec leaves the runtime alone.
// Where the spec names none, any patch release of the default will do.
func wantedRuntime(m *member) *tree.Node {
	want := cmp.Or(m.machine.Windows.Get("containerdVersion"), m.want.Containerd.Get("version"))
	release, ok := containerd.ParseRelease(want.Str())
	if !ok {
		return nil
	}
	if !want.Origin.InFile() {
		release.Patch = kube.AnyPatch
	}
	return tree.NewString(release.String(), want.Origin)
}

func isRuntime(want, running string) bool {
	version, isContainerd := strings.CutPrefix(running, "containerd://")
	wanted, _ := containerd.ParseRelease(want)
	got, _ := containerd.ParseRelease(version)
	return isContainerd && got.Minor == wanted.Minor && (wanted.Patch == kube.AnyPatch || got.Patch == wanted.Patch)
}
