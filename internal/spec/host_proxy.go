package spec

import (
	"cmp"
	"net"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// proxy completes host.proxy. Nearly every pull is by https, so a proxy for http alone serves both.
func (l *layers) proxy(written *tree.Node) *tree.Node {
	https := written.Get("https")
	if http := written.Get("http"); https == nil && http != nil {
		https = http.At(tree.Derived("the proxy for http", http.Origin))
	}
	l.track(written.Get("noProxy"), https != nil, "neither `http` nor `https` names a proxy")
	if https == nil {
		return nil
	}
	direct := tree.NewList(tree.Derived("with the cluster's own addresses", written.Origin))
	add := func(text string, at *tree.Origin) {
		if text = strings.TrimSpace(text); text != "" && !slices.Contains(direct.Strings(), text) {
			direct.Items = append(direct.Items, tree.NewString(text, at))
		}
	}
	for _, entry := range asList(written.Get("noProxy")).List() {
		for part := range strings.SplitSeq(entry.Str(), ",") {
			add(part, entry.Origin)
		}
	}
	own := tree.Default("an address of the cluster")
	for _, address := range l.ownAddresses() {
		add(address, own)
	}
	return tree.NewMap(written.Origin,
		tree.F("http", written.Get("http")), tree.F("https", https), tree.F("noProxy", direct))
}

// ownAddresses lists what a node must reach without a proxy. It leaves out the workers, which no node pulls from,
// so that a new one does not restart containerd on all the others.
func (l *layers) ownAddresses() []string {
	addresses := []string{"localhost", "127.0.0.1", "::1", ".svc", "." + cmp.Or(l.c.DNSDomain.Str(), "cluster.local")}
	addresses = append(addresses, l.c.PodRanges.Strings()...)
	if addresses = append(addresses, l.c.ServiceRanges.Strings()...); l.c.ServiceRanges == nil {
		addresses = append(addresses, "10.96.0.0/12")
	}
	endpoint := l.root.Get("endpoint").Str()
	if host, _, err := net.SplitHostPort(endpoint); err == nil {
		endpoint = host
	}
	addresses = append(addresses, strings.Trim(endpoint, "[]"), l.c.VirtualIP.Get("address").Str())
	for _, node := range l.root.Get("controlPlane", "nodes").Sorted().All() {
		addresses = append(addresses, asList(node.Get("address")).Strings()...)
	}
	return addresses
}
