package rules

import (
	"strings"

	kubeletapis "k8s.io/kubelet/pkg/apis"
	netutils "k8s.io/utils/net"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// readKubeletLabel accepts the name of a label that a kubelet may give its own node.
func readKubeletLabel(name string, _ *tree.Origin) ([]tree.Field, bool) {
	domain, _, qualified := strings.Cut(name, "/")
	ownDomain := strings.HasSuffix("."+domain, ".kubernetes.io") || strings.HasSuffix("."+domain, ".k8s.io")
	reserved := qualified && ownDomain
	return nil, !reserved || kubeletapis.IsKubeletLabel(name)
}

// specialIP keeps the addresses that are not global unicast ones.
func specialIP(node *tree.Node) *tree.Node {
	return filter(node, func(n *tree.Node) bool {
		ip := netutils.ParseIPSloppy(n.Str())
		return ip != nil && !ip.IsGlobalUnicast()
	})
}
