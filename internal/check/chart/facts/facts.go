// Package facts says what a cluster is like, for comparing charts with it and for `valuesFromCluster`.
//
// It describes the machines of the kubeadm target, or else the kind twin. A cluster with neither target was set up by
// other means, so its rules know only what the spec writes: see [Facts.Known].
package facts

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Facts are those of one cluster. They are not safe for concurrent use.
type Facts struct {
	c *cluster.Cluster
	// twin is the spec's kindCluster if kind alone sets the cluster up, and else nil.
	twin *tree.Node
	// pods and services are lists.
	pods, services *tree.Node
	hosts          map[hostKey]*Host
	hardware       bool
}

var byDefault = tree.Default("the default")

// Of returns a cluster's facts.
func Of(c *cluster.Cluster) *Facts {
	f := &Facts{c: c, pods: c.PodRanges, services: c.ServiceRanges, hosts: map[hostKey]*Host{}}
	if c.Has(cluster.Kind) && !c.Has(cluster.Kubeadm) {
		f.twin = cmp.Or(c.Spec.Get("kindCluster"), tree.NewMap(nil))
		network := f.twin.Get("networking")
		f.pods = cmp.Or(f.pods, split(network.Get("podSubnet")))
		f.services = cmp.Or(f.services, split(network.Get("serviceSubnet")))
		family := "ipv4"
		if written := cmp.Or(f.pods, f.services); written.Len() > 1 {
			family = "dual"
		} else if ofFamily(written, true) != nil {
			family = "ipv6"
		}
		defaults := kindreplay.NetworkDefaults(cmp.Or(network.Get("ipFamily").Str(), family))
		f.pods = cmp.Or(f.pods, split(defaults.Get("podSubnet")))
		f.services = cmp.Or(f.services, split(defaults.Get("serviceSubnet")))
	}
	f.pods = cmp.Or(f.pods, split(f.flag("controllerManager", "cluster-cidr")))
	f.services = cmp.Or(f.services, tree.NewStrings(byDefault, "10.96.0.0/12"))
	for machine := range c.Machines() {
		f.hardware = f.hardware || machine.Hardware != nil
	}
	return f
}

func split(ranges *tree.Node) *tree.Node {
	if ranges.Str() == "" {
		return nil
	}
	return tree.NewStrings(ranges.Origin, strings.Split(strings.ReplaceAll(ranges.Text, " ", ""), ",")...)
}

func ofFamily(ranges *tree.Node, ipv6 bool) *tree.Node {
	return ranges.Find(func(n *tree.Node) bool {
		return n.Is(tree.Unknown) || n.IsScalar() && strings.Contains(n.Text, ":") == ipv6
	})
}

func (f *Facts) flag(component, name string) *tree.Node {
	return replay.Last(f.c.Components.Get(component, "extraArgs"), name)
}

// SetUp reports whether nodecfg's own output sets the cluster up.
func (f *Facts) SetUp() bool { return f.c.Has(cluster.Kubeadm) || f.c.Has(cluster.Kind) }

// KnowsHardware reports whether the spec has `machine` for any machine of the cluster.
func (f *Facts) KnowsHardware() bool { return f.hardware && f.twin == nil }

// Known returns a fact, unless it rests on a default of kubeadm or kind, and neither sets the cluster up.
func (f *Facts) Known(fact *tree.Node) *tree.Node {
	if f.SetUp() || fact.From().Written() != nil {
		return fact
	}
	return nil
}

// Fact is one thing that `valuesFromCluster` can name.
type Fact struct {
	Name string
	// Setting is the key of the spec that gives the fact a value.
	Setting string
	// One of these two returns the value: nil if there is none, and unknown after a mistake in the spec.
	OfCluster func(*Facts) *tree.Node
	OfHost    func(*Host) *tree.Node
}

// All lists the facts.
var All = []Fact{
	{Name: "name", Setting: "name", OfCluster: func(f *Facts) *tree.Node { return f.c.Spec.Get("name") }},
	{Name: "kubernetes", Setting: "kubernetes", OfCluster: func(f *Facts) *tree.Node {
		return tree.NewString(f.c.Version.String(), nil)
	}},
	{Name: "endpoint.host", Setting: "endpoint", OfCluster: func(f *Facts) *tree.Node { return f.endpoint("host") }},
	{Name: "endpoint.port", Setting: "endpoint", OfCluster: func(f *Facts) *tree.Node { return f.endpoint("port") }},
	{Name: "network.pods", Setting: "network.pods", OfCluster: func(f *Facts) *tree.Node { return first(f.pods) }},
	{Name: "network.podsV4", Setting: "network.pods", OfCluster: func(f *Facts) *tree.Node {
		return ofFamily(f.pods, false)
	}},
	{Name: "network.podsV6", Setting: "network.pods", OfCluster: func(f *Facts) *tree.Node {
		return ofFamily(f.pods, true)
	}},
	{Name: "network.services", Setting: "network.services", OfCluster: func(f *Facts) *tree.Node {
		return first(f.services)
	}},
	{Name: "network.servicesV4", Setting: "network.services", OfCluster: func(f *Facts) *tree.Node {
		return ofFamily(f.services, false)
	}},
	{Name: "network.servicesV6", Setting: "network.services", OfCluster: func(f *Facts) *tree.Node {
		return ofFamily(f.services, true)
	}},
	{Name: "network.dnsDomain", Setting: "network.dnsDomain", OfCluster: func(f *Facts) *tree.Node {
		return cmp.Or(f.c.DNSDomain, tree.NewString("cluster.local", byDefault))
	}},
	// This is the DNS Service's address, even where the kubelets point pods at a local cache.
	{Name: "clusterDNS", Setting: "network.services", OfCluster: func(f *Facts) *tree.Node {
		return first(replay.DNSAddress(first(f.services)))
	}},
	{Name: "kubelet.rootDir", OfHost: func(h *Host) *tree.Node { return h.RootDir }},
	{Name: "criSocket.path", OfHost: func(h *Host) *tree.Node { return h.Socket }},
}

func first(list *tree.Node) *tree.Node {
	return list.Find(func(n *tree.Node) bool { return !n.Is(tree.List) })
}

func (f *Facts) endpoint(part string) *tree.Node {
	host, port := f.c.Spec.Get("endpoint"), f.apiServerPort()
	planes := f.c.ControlPlane().Nodes
	switch {
	case f.twin != nil:
		container := "-control-plane"
		if count, _ := f.twin.Get("controlPlanes").Int(); count > 1 {
			container = "-external-load-balancer"
		}
		name := cmp.Or(f.twin.Get("name"), f.c.Spec.Get("name"))
		host, port = tree.NewString(name.Str()+container, byDefault), tree.NewInt(6443, byDefault)
	case host.IsScalar():
		name, written, err := net.SplitHostPort(host.Text)
		if number, notNumber := strconv.Atoi(written); err == nil && notNumber == nil {
			port = tree.NewInt(number, host.Origin)
		}
		host = tree.NewString(cmp.Or(name, strings.Trim(host.Text, "[]")), host.Origin)
	case host == nil && len(planes) == 1:
		host = ofFamily(planes[0].Addresses, strings.Contains(first(f.services).Str(), ":"))
	}
	if part == "host" {
		return host
	}
	return port
}

func (f *Facts) apiServerPort() *tree.Node {
	if port := f.c.Spec.Get("kubeadm", "init", "localAPIEndpoint", "bindPort"); port.Is(tree.Int) && port.Text != "0" {
		return port
	}
	return tree.NewInt(6443, byDefault)
}

// RunsProxy reports whether kube-proxy is installed with the cluster, as far as the spec says.
func (f *Facts) RunsProxy() bool {
	if f.twin != nil {
		return f.twin.Get("networking", "kubeProxyMode").Str() != "none"
	}
	return f.c.Runs("addon/kube-proxy")
}

// View returns #ChartCluster of schema/view_release.cue.
func (f *Facts) View() *tree.Node {
	yes := func(holds bool) *tree.Node {
		if !holds {
			return nil
		}
		return tree.NewBool(true, nil)
	}
	allocates, _ := strconv.ParseBool(cmp.Or(f.flag("controllerManager", "allocate-node-cidrs").Str(), "true"))
	view := tree.NewMap(nil,
		tree.F("pods", f.Known(f.pods)),
		tree.F("podsV4", f.Known(ofFamily(f.pods, false))), tree.F("podsV6", f.Known(ofFamily(f.pods, true))),
		tree.F("noPodRange", yes(f.SetUp() && f.pods == nil)),
		tree.F("noNodeRanges", yes(f.SetUp() && f.pods == nil || !allocates)),
		tree.F("noProxy", yes(!f.RunsProxy())),
		tree.F("kindnet", yes(f.twin != nil && !f.twin.Get("networking", "disableDefaultCNI").True())))
	if proxy := f.c.Spec.Get("kubeProxy"); f.RunsProxy() && (f.SetUp() || proxy != nil) {
		view = view.With("proxy", tree.NewMap(nil,
			tree.F("mode", cmp.Or(proxy.Get("mode"), f.twin.Get("networking", "kubeProxyMode"))),
			tree.F("strictARP", cmp.Or(proxy.Get("ipvs", "strictARP"), tree.NewBool(false, nil)))))
	}
	if host := f.Known(f.endpoint("host")); host != nil {
		view = view.With("endpoint", tree.NewMap(nil,
			tree.F("host", host), tree.F("port", f.endpoint("port")), tree.F("serverPort", f.apiServerPort()),
			tree.F("isIP", tree.NewBool(net.ParseIP(host.Str()) != nil, nil)), tree.F("names", f.serverNames(host))))
	}
	return view
}

// serverNames returns what an API server's certificate is known to be valid for.
func (f *Facts) serverNames(endpoint *tree.Node) *tree.Node {
	names := slices.Concat([]*tree.Node{endpoint, f.c.VirtualIP.Get("address")},
		f.c.Components.Get("apiServer", "certSANs").List())
	for _, node := range f.c.ControlPlane().Nodes {
		names = append(append(names, node.Name), node.Addresses.List()...)
	}
	return tree.NewList(nil, names...)
}
