package facts

import (
	"cmp"
	"math"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/cpuset"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Host is what a pod finds on a machine. Like machines share one.
type Host struct {
	// RootDir is the kubelet's folder, and Socket the path of the runtime's socket.
	RootDir, Socket *tree.Node

	facts   *Facts
	machine *cluster.Machine
	kubelet func() *tree.Node
}

type hostKey struct {
	pool                                     *cluster.Pool
	kubelet                                  *cluster.Kubelet
	args, socket, containerd, hardware, pods *tree.Node
}

// Host returns a machine's facts.
func (f *Facts) Host(m *cluster.Machine) *Host {
	key := hostKey{m.Pool, m.Kubelet, m.Args, m.CRISocket, m.Containerd, m.Hardware, m.StaticPodEntries}
	if f.hosts[key] != nil {
		return f.hosts[key]
	}
	root, socket := "/var/lib/kubelet", cmp.Or(m.CRISocket, text(cluster.HostOf(m.Pool.OS).CRISocket))
	if f.twin != nil {
		socket = text(cluster.HostOf(m.Pool.OS).CRISocket)
	}
	if socket.IsScalar() {
		place := strings.TrimPrefix(strings.TrimPrefix(socket.Text, "unix://"), "npipe://")
		if m.Pool.OS == kube.Windows {
			place = strings.ReplaceAll(place, "/", `\`)
		}
		socket = tree.NewString(place, socket.Origin)
	}
	if m.Pool.OS == kube.Windows {
		root = `C:\var\lib\kubelet`
	}
	f.hosts[key] = &Host{
		RootDir: cmp.Or(replay.Last(m.Args, "root-dir"), text(root)), Socket: socket, facts: f, machine: m,
		kubelet: sync.OnceValue(func() *tree.Node {
			wanted := tree.Merge(tree.NewMap(nil), m.Kubelet.Wanted)
			return replay.RunKubelet(wanted, m.Args, f.c.Version, m.Pool.OS).Effective
		}),
	}
	return f.hosts[key]
}

func text(value string) *tree.Node { return tree.NewString(value, byDefault) }

// SamePath returns one spelling for all those of a path. On Windows a path without a drive is on C:, and on Linux
// /var/run is a link to /run.
func SamePath(written string, os kube.OS) string {
	if os == kube.Windows {
		return path.Clean(strings.TrimPrefix(strings.ToLower(strings.ReplaceAll(written, `\`, "/")), "c:"))
	}
	if rest, linked := strings.CutPrefix(path.Clean(written), "/var/run/"); linked {
		return "/run/" + rest
	}
	return path.Clean(written)
}

// ownsRuntime reports whether the spec gives the whole of the runtime's configuration.
func (h *Host) ownsRuntime() bool {
	config := h.machine.Containerd.Get("config")
	return h.facts.twin == nil && config != nil && config.Get("imports").Len() == 0 &&
		!h.machine.Containerd.HasUnknown()
}

// runtimeSetting finds a setting of containerd by its key, since its table differs between releases.
func (h *Host) runtimeSetting(key string) *tree.Node {
	return h.machine.Containerd.Get("config").Find(func(n *tree.Node) bool { return n.Get(key) != nil }).Get(key)
}

// CNIFolders returns where a Linux machine's runtime looks for the network's configuration, and a list of where it
// looks for plugins. If sure is false, these are only the usual places.
func (h *Host) CNIFolders() (config, binaries *tree.Node, sure bool) {
	one := func(key string) *tree.Node {
		if setting := h.runtimeSetting(key); setting.Str() != "" {
			return setting
		}
		return nil
	}
	binaries = cmp.Or(h.runtimeSetting("bin_dirs").OrNil(), tree.NewList(nil, one("bin_dir")).OrNil(),
		tree.NewList(nil, text("/opt/cni/bin")))
	return cmp.Or(one("conf_dir"), text("/etc/cni/net.d")), binaries, h.ownsRuntime()
}

// Handlers returns the names that a RuntimeClass can have as its handler, or nil if they are not known.
func (h *Host) Handlers() []string {
	if !h.ownsRuntime() {
		return nil
	}
	builtIn := []string{"runc"}
	if h.machine.Pool.OS == kube.Windows {
		builtIn = []string{"runhcs-wcow-process", "runhcs-wcow-hypervisor"}
	}
	return slices.Concat(builtIn, h.machine.Containerd.Get("runtimes").Keys(), h.runtimeSetting("runtimes").Keys())
}

// SignsItsOwnCertificate reports whether the kubelet is known to serve with a self-signed certificate.
func (h *Host) SignsItsOwnCertificate() bool {
	bootstrap := h.kubelet().Get("serverTLSBootstrap")
	return h.facts.SetUp() && !bootstrap.True() && !bootstrap.Is(tree.Unknown) &&
		h.kubelet().Get("tlsCertFile").Str() == ""
}

// Allocatable returns how much of the cpu, in thousandths, or of the memory, in bytes, is left for pods.
// declared is the entry of `machine` that it rests on, or nil if that is not known.
func (h *Host) Allocatable(resource corev1.ResourceName) (amount int64, declared *tree.Node) {
	name, scale := string(resource), 1.0
	if declared = h.machine.Hardware.Get(name); resource == corev1.ResourceCPU {
		declared, scale = h.machine.Hardware.Get("cpus"), 1000
	}
	value := func(n *tree.Node) float64 {
		quantity, _ := shape.ParseQuantity(n.Str())
		return quantity.AsApproximateFloat64()
	}
	capacity := value(declared)
	if capacity <= 0 {
		return 0, nil
	}
	kubelet := h.kubelet()
	reserved := value(kubelet.Get("kubeReserved", name)) + value(kubelet.Get("systemReserved", name))
	threshold := kubelet.Get("evictionHard", name+".available")
	if percent, isShare := strings.CutSuffix(threshold.Str(), "%"); !isShare {
		reserved += value(threshold)
	} else if share, _ := strconv.ParseFloat(percent, 64); share < 100 { // 100% switches the signal off
		reserved += capacity * share / 100
	}
	if set, err := cpuset.Parse(kubelet.Get("reservedSystemCPUs").Str()); err == nil && set.Size() > 0 && scale > 1 {
		reserved = float64(set.Size())
	}
	return int64(math.Round(max(capacity-reserved, 0) * scale)), declared
}

// Listener is a TCP port that a program of the machine itself listens on.
type Listener struct {
	Program string
	Port    *tree.Node
	// Local means that it listens on the loopback address alone.
	Local bool
}

// Listeners returns the machine's own ports: https://kubernetes.io/docs/reference/networking/ports-and-protocols/
func (h *Host) Listeners() (listeners []Listener) {
	f := h.facts
	add := func(program string, address, written *tree.Node, usual string) {
		port := cmp.Or(written, text(usual))
		if host, number, err := net.SplitHostPort(port.Str()); err == nil {
			address, port = text(host), tree.NewString(number, port.Origin)
		}
		listeners = append(listeners, Listener{program, port, net.ParseIP(address.Str()).IsLoopback()})
	}
	kubelet, loopback := h.kubelet(), text("127.0.0.1")
	add("the kubelet", kubelet.Get("address"), kubelet.Get("port"), "10250")
	add("the kubelet", cmp.Or(kubelet.Get("healthzBindAddress"), loopback), kubelet.Get("healthzPort"), "10248")
	add("the kubelet", kubelet.Get("address"), kubelet.Get("readOnlyPort"), "0")
	if !f.SetUp() || h.machine.Pool.OS != kube.Linux {
		return listeners
	}
	if proxy := f.c.Spec.Get("kubeProxy"); f.RunsProxy() {
		defaults := map[string]string{"healthzBindAddress": ":10256", "metricsBindAddress": "127.0.0.1:10249"}
		for key, usual := range defaults {
			if address := proxy.Get(key); net.ParseIP(address.Str()) != nil {
				add("kube-proxy", address, nil, usual[strings.Index(usual, ":")+1:])
			} else {
				add("kube-proxy", nil, address, usual)
			}
		}
	}
	for _, file := range h.machine.StaticPods {
		for _, document := range file.Documents {
			for _, container := range document.Get("spec", "containers").List() {
				for _, port := range container.Get("ports").List() {
					number := port.Get("hostPort")
					if document.Get("spec", "hostNetwork").True() {
						number = port.Get("containerPort")
					}
					if cmp.Or(port.Get("protocol").Str(), "TCP") == "TCP" {
						add("the static pod `"+file.Name+"`", port.Get("hostIP"), number, "0")
					}
				}
			}
		}
	}
	if !h.machine.Pool.IsControlPlane() {
		return listeners
	}
	add("the API server", nil, f.apiServerPort(), "")
	add("the controller manager", cmp.Or(f.flag("controllerManager", "bind-address"), loopback),
		f.flag("controllerManager", "secure-port"), "10257")
	add("the scheduler", cmp.Or(f.flag("scheduler", "bind-address"), loopback),
		f.flag("scheduler", "secure-port"), "10259")
	if f.c.State().EtcdData != "" {
		add("etcd", nil, nil, "2379")
		add("etcd", nil, nil, "2380")
		add("etcd", loopback, nil, "2381")
	}
	return listeners
}
