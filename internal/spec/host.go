package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

var hostTables = sync.OnceValue(func() *tree.Node { return cuefile.Data("host.cue", nil) })

// hostKey is all that a machine's host and its files depend on, besides the cluster.
type hostKey struct {
	host, containerd, pods, args *tree.Node
	kubelet                      *cluster.Kubelet
	controlPlane, ipv6           bool
}

type resolvedHost struct {
	host              *tree.Node
	files, staticPods []cluster.File
}

// resolveHost works the derived values into a Linux machine's host, and reads its files and static pods.
func (l *layers) resolveHost(m *cluster.Machine) {
	if m.Host == nil && m.StaticPodEntries == nil && (!m.Pool.IsControlPlane() || l.c.VirtualIP == nil) {
		return
	}
	ipv6 := cmp.Or(l.c.PodRanges.Find(isIPv6), l.c.ServiceRanges.Find(isIPv6), m.Addresses.Find(isIPv6))
	key := hostKey{m.Host, m.Containerd, m.StaticPodEntries, m.Args, m.Kubelet, m.Pool.IsControlPlane(), ipv6 != nil}
	resolved, known := l.hosts[key]
	if !known {
		kubelet := replay.RunKubelet(tree.Merge(tree.NewMap(nil), m.Kubelet.Wanted), m.Args, l.c.Version, kube.Linux)
		resolved.host = m.Host
		if m.Host.Is(tree.Map) {
			resolved.host = l.deriveHost(m, kubelet.Effective, ipv6)
		}
		resolved.files = l.hostFiles(m)
		resolved.staticPods = l.staticPods(m, kubelet.Effective.Get("staticPodPath"), resolved.files)
		l.hosts[key] = resolved
	}
	m.Host, m.HostFiles, m.StaticPods = resolved.host, resolved.files, resolved.staticPods
}

func isIPv6(n *tree.Node) bool { return strings.Contains(n.Str(), ":") }

// deriveHost returns the #ResolvedHost of schema/spec_host.cue.
func (l *layers) deriveHost(m *cluster.Machine, kubelet, ipv6 *tree.Node) *tree.Node {
	written := m.Host
	name := written.Get("distribution")
	distribution := hostTables().Get("distributions", name.Str()).
		At(tree.Derived("what the distribution has", name.From()))
	host := tree.NewMap(written.Origin, tree.F("distribution", name), tree.F("packages", l.packageMode(written)))
	for key, value := range distribution.Without("docker", "codename").All() {
		host = host.With(key, value)
	}
	host = host.With("versions", l.versions(m))

	needs := l.hostNeeds(written, kubelet, ipv6, distribution.Get("manager").Str())
	if host.Get("packages").Str() == "install" && distribution != nil {
		host = host.With("repositories", l.repositories(written.Get("repositories"), distribution)).
			With("install", tree.Merge(needs.packages, pinnedPackages(host.Get("versions"))))
	}
	l.track(written.Get("repositories"), host.Get("packages").Str() != "preinstalled", "`packages` is not `install`")
	for _, module := range written.Get("modules").List() {
		needs.addModule(module)
	}
	return host.With("proxy", l.proxy(written.Get("proxy"))).
		With("modules", tree.NewList(cmp.Or(written.Get("modules").From(), kubernetesNeeds), needs.modules...)).
		With("sysctls", tree.Merge(needs.sysctls, written.Get("sysctls")).Sorted()).
		With("swap", swap(kubelet.Get("failSwapOn"))).
		With("ports", l.ports(m.Pool, kubelet)).
		With("files", written.Get("files").OrNil())
}

func (l *layers) packageMode(host *tree.Node) *tree.Node {
	mode, distribution := host.Get("packages"), host.Get("distribution")
	switch {
	case mode.Str() == "install" && distribution == nil:
		l.found.Add(diag.Errorf("missing-field",
			"`packages: install` needs `distribution`, to choose the repositories").
			At(mode).Helpf("add it, as in `distribution: debian-13`"))
	case mode == nil && distribution == nil:
		return tree.NewString("preinstalled", tree.Default("the default without a distribution"))
	case mode == nil:
		return tree.NewString("install", tree.Derived("the default with a distribution", distribution.Origin))
	}
	return mode
}

// versions returns the release that each program must have. Docker does not package every patch release of
// containerd, so only one that the spec names is exact.
func (l *layers) versions(m *cluster.Machine) *tree.Node {
	at := tree.Derived("the Kubernetes release", l.root.Get("kubernetes").From())
	release := tree.NewString(l.c.Version.String(), at)
	containerd := m.Containerd.Get("version")
	if containerd.IsScalar() {
		parts := strings.SplitN(strings.TrimPrefix(containerd.Text, "v"), ".", 3)
		if !containerd.Origin.InFile() {
			parts = parts[:min(2, len(parts))]
		}
		containerd = tree.NewString(strings.Join(parts, "."), containerd.Origin)
	}
	return tree.NewMap(at, tree.F("containerd", containerd), tree.F("kubeadm", release), tree.F("kubelet", release))
}

func swap(failSwapOn *tree.Node) *tree.Node {
	if failSwapOn.Is(tree.Bool) && !failSwapOn.True() {
		return tree.NewString("keep", tree.Derived("the kubelet is set to start with swap", failSwapOn.Origin))
	}
	return tree.NewString("off", tree.Default("the kubelet would exit with swap on"))
}

var kubernetesNeeds = tree.Default("what Kubernetes needs")

// hostNeeds is the sum of the rows of `needs` in schema/host.cue that hold for a machine.
type hostNeeds struct {
	modules           []*tree.Node
	sysctls, packages *tree.Node
}

func (n *hostNeeds) addModule(module *tree.Node) {
	if !slices.ContainsFunc(n.modules, func(other *tree.Node) bool { return tree.Equal(other, module) }) {
		n.modules = append(n.modules, module)
	}
}

func (l *layers) hostNeeds(host, kubelet, ipv6 *tree.Node, manager string) hostNeeds {
	// Each condition that holds, with the setting that makes it so.
	causes := map[string]*tree.Node{"always": tree.NewNull(nil), "ipv6": ipv6}
	causes[host.Get("distribution").Str()] = host.Get("distribution")
	if protect := kubelet.Get("protectKernelDefaults"); protect.True() {
		causes["protectKernelDefaults"] = protect
	}
	proxy := l.root.Get("kubeProxy")
	if mode := proxy.Get("mode"); l.c.Runs("addon/kube-proxy") && (mode.Str() == "ipvs" || mode.Str() == "nftables") {
		causes[mode.Text] = mode
	}
	scheduler := cmp.Or(proxy.Get("ipvs", "scheduler").Str(), "rr")

	needs := hostNeeds{sysctls: tree.NewMap(kubernetesNeeds), packages: tree.NewMap(kubernetesNeeds)}
	for _, row := range hostTables().Get("needs").List() {
		cause := causes[row.Get("when").Text]
		for name, value := range host.Get("sysctls").All() {
			if strings.HasPrefix(name, row.Get("when").Text) {
				cause = cmp.Or(cause, value)
			}
		}
		if until, limited := row.Get("until").Int(); cause == nil || limited && l.c.Version.Table() > int(until) {
			continue
		}
		row = row.At(tree.Derived(row.Get("reason").Text, cause.Origin))
		for _, module := range row.Get("modules").List() {
			needs.addModule(tree.NewString(strings.ReplaceAll(module.Text, "{scheduler}", scheduler), module.Origin))
		}
		needs.sysctls = tree.Merge(needs.sysctls, row.Get("sysctls"))
		needs.packages = tree.Merge(needs.packages, row.Get(manager))
	}
	return needs
}

// ports returns what a firewall must let in. What the network plugin needs is not known.
// https://kubernetes.io/docs/reference/networking/ports-and-protocols/
func (l *layers) ports(pool *cluster.Pool, kubelet *tree.Node) *tree.Node {
	ports := tree.NewMap(kubernetesNeeds)
	add := func(listener string, written *tree.Node, usual, protocol string) {
		at := tree.Derived("it listens there", written.From().Written())
		ports = ports.With(fmt.Sprintf("%s/%s", cmp.Or(written.Str(), usual), protocol), tree.NewString(listener, at))
	}
	if pool.IsControlPlane() {
		add("kube-apiserver", l.apiServerPort(), "", "tcp")
		if l.c.State().EtcdData != "" {
			add("etcd", nil, "2379-2380", "tcp")
		}
	}
	add("the kubelet", kubelet.Get("port"), "10250", "tcp")
	if l.c.Runs("addon/kube-proxy") {
		add("kube-proxy's health check", nil, "10256", "tcp")
	}
	nodePorts := replay.Last(l.c.Components.Get("apiServer", "extraArgs"), "service-node-port-range")
	add("NodePort Services", nodePorts, "30000-32767", "tcp")
	add("NodePort Services", nodePorts, "30000-32767", "udp")
	return ports
}

func (r *resolver) apiServerPort() *tree.Node {
	if port := r.c.Spec.Get("kubeadm", "init", "localAPIEndpoint", "bindPort"); port.IsScalar() && port.Text != "0" {
		return port
	}
	return tree.NewInt(6443, tree.Default("kubeadm's default"))
}

// linuxOnlyKeys removes `host` and `staticPods` from a layer of Windows nodes. They are an error there, unless the
// layer is the top level, which is for every OS.
func (l *layers) linuxOnlyKeys(layer *tree.Node) *tree.Node {
	for _, key := range []string{"host", "staticPods"} {
		if value := layer.Get(key); value.IsSet() && layer != l.root {
			l.found.Add(diag.Errorf("linux-only-setting", "`%s` sets up Linux nodes, but these run Windows", key).
				AtKey(value).Helpf("remove it here, or move it under `os.linux`"))
		}
	}
	return layer.Without("host", "staticPods")
}
