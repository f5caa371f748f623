package rules

import (
	"net"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	netutils "k8s.io/utils/net"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func readPortRange(text string, at *tree.Origin) ([]tree.Field, bool) {
	ports, err := utilnet.ParsePortRange(text)
	if err != nil || ports.Size == 0 {
		return nil, false
	}
	last := ports.Base + ports.Size - 1
	return []tree.Field{tree.F("first", tree.NewInt(ports.Base, at)), tree.F("last", tree.NewInt(last, at))}, true
}

// readListenAddress parses an IP address with an optional port, as kube-proxy does.
func readListenAddress(text string, at *tree.Origin) ([]tree.Field, bool) {
	host, port := text, 0
	if splitHost, portText, err := net.SplitHostPort(text); err == nil {
		if port, err = netutils.ParsePort(portText, false); err != nil {
			return nil, false
		}
		host = splitHost
	}
	facts, ok := readIP(host, at)
	return append(facts, tree.F("port", tree.NewInt(port, at))), ok
}
