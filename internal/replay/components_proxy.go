package replay

import (
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// proxy returns kube-proxy's effective configuration, given its document, which may be nil.
func (c *Cluster) proxy(document *tree.Node) *tree.Node {
	proxy := upstream.ProxyDefaults(c.Version.Table())
	if document != nil {
		written := tree.Merge(tree.NewMap(document.Origin), body(document))
		proxy = defaulted(shape.Lookup("#KubeProxyConfiguration"), proxy, written)
	}
	if written := proxy.Get("clusterCIDR"); written.Str() == "" && !written.Is(tree.Unknown) {
		if pods := c.Config.Get("networking", "podSubnet"); pods.Str() != "" {
			proxy = proxy.With("clusterCIDR", tree.NewString(pods.Text, tree.Derived("the pod range", pods.Origin)))
		}
	}
	return proxy
}
