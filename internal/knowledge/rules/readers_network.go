package rules

import (
	"net"
	"net/url"

	"k8s.io/apimachinery/pkg/api/validate/content"
	netutils "k8s.io/utils/net"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func family(ip net.IP) int {
	switch {
	case ip == nil:
		return 0
	case ip.To4() != nil:
		return 4
	}
	return 6
}

// readIP parses as Kubernetes does, which allows leading zeros.
func readIP(text string, at *tree.Origin) ([]tree.Field, bool) {
	ip := netutils.ParseIPSloppy(text)
	return []tree.Field{
		tree.F("family", tree.NewInt(family(ip), at)),
		tree.F("unspecified", tree.NewBool(ip.IsUnspecified(), at)),
		tree.F("loopback", tree.NewBool(ip.IsLoopback(), at)),
		tree.F("linkLocal", tree.NewBool(ip.IsLinkLocalUnicast(), at)),
		tree.F("multicast", tree.NewBool(ip.IsMulticast(), at)),
		tree.F("canonical", tree.NewString(ip.String(), at)),
	}, ip != nil
}

func readCIDR(text string, at *tree.Origin) ([]tree.Field, bool) {
	ip, network, err := netutils.ParseCIDRSloppy(text)
	if err != nil {
		return nil, false
	}
	bits, size := network.Mask.Size()
	return []tree.Field{
		tree.F("family", tree.NewInt(family(ip), at)),
		tree.F("bits", tree.NewInt(bits, at)),
		tree.F("hostBits", tree.NewInt(size-bits, at)),
		tree.F("network", tree.NewString(network.String(), at)),
		tree.F("aligned", tree.NewBool(ip.Equal(network.IP), at)),
	}, true
}

// readHostPort parses a name or an address, with or without a port, as kubeadm does.
func readHostPort(text string, at *tree.Origin) ([]tree.Field, bool) {
	host, portText, err := net.SplitHostPort(text)
	if err != nil {
		host = text
	}
	port := 0
	if portText != "" {
		if port, err = netutils.ParsePort(portText, false); err != nil {
			return nil, false
		}
	}
	ip := netutils.ParseIPSloppy(host)
	return []tree.Field{
		tree.F("host", tree.NewString(host, at)),
		tree.F("port", tree.NewInt(port, at)),
		tree.F("isIP", tree.NewBool(ip != nil, at)),
		tree.F("family", tree.NewInt(family(ip), at)),
	}, ip != nil || len(content.IsDNS1123Subdomain(host)) == 0
}

func readURL(text string, at *tree.Origin) ([]tree.Field, bool) {
	parsed, err := url.Parse(text)
	if err != nil {
		return nil, false
	}
	return []tree.Field{
		tree.F("scheme", tree.NewString(parsed.Scheme, at)),
		tree.F("host", tree.NewString(parsed.Host, at)),
		tree.F("path", tree.NewString(parsed.Path, at)),
		tree.F("query", tree.NewString(parsed.RawQuery, at)),
		tree.F("fragment", tree.NewString(parsed.Fragment, at)),
		tree.F("user", tree.NewBool(parsed.User != nil, at)),
	}, true
}
