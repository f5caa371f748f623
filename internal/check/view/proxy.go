package view

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
)

func checkProxy(c *replay.Cluster, shared *tree.Node) diag.List {
	if c.Proxy == nil {
		return nil
	}
	program := binary{name: "kube-proxy", gates: c.Proxy.Get("featureGates")}
	gates := readGates(program, readCommandLine(program, c.Version.Table(), c.ProxyOS))
	s := subject(c, "proxy", shared, tree.F("proxy", c.Proxy), tree.F("featureGates", gates.chosen()))
	s.OS, s.Anchor = c.ProxyOS, c.Proxy.Origin
	found := checkBinary(s, program)

	changed := changedProxySettings(c)
	if changed == nil {
		return found
	}
	s.View = s.View.With("changed", changed).With("absent", proxyAbsence(c)).
		With("mayServeWindows", tree.NewBool(mayServeWindows(c), nil))
	if changed.Get("clusterCIDR") != nil {
		s.View = s.View.With("ranges", proxyRanges(c))
	}
	return append(found, rules.Check(s)...)
}

// changedProxySettings maps the dotted path of each written setting to its value.
// It leaves out a setting if kube-proxy would use that value anyway.
func changedProxySettings(c *replay.Cluster) (changed *tree.Node) {
	defaults := upstream.ProxyDefaults(c.Version.Table())
	for path, value := range c.Proxy.Without("featureGates").Leaves() {
		t, fallback := shape.Lookup("#KubeProxyConfiguration").At(path...), defaults.Get(path...)
		if !value.IsSet() || !value.Origin.InFile() || value.HasUnknown() ||
			fallback == nil && isBlank(t, value) || shape.Same(t, value, fallback) {
			continue
		}
		changed = changed.With(strings.Join(path, "."), value)
	}
	return changed
}

func isBlank(t *shape.Type, value *tree.Node) bool {
	if !value.IsScalar() {
		return value.Len() == 0
	}
	if t != nil && t.Kind == shape.String && t.Name == "" {
		return value.Text == "" // "0" is blank only as a duration
	}
	return value.Text == "" || value.Is(tree.Bool) && !value.True() || shape.Same(t, value, text("0"))
}

// proxyAbsence names the setting that keeps kubeadm from installing kube-proxy.
func proxyAbsence(c *replay.Cluster) *tree.Node {
	if c.Config.Get("proxy", "disabled").True() {
		return text("proxy.disabled")
	}
	skipped := initConfig(c).Get("skipPhases").Strings()
	if slices.Contains(skipped, "addon") || slices.Contains(skipped, "addon/kube-proxy") {
		return text("skipPhases")
	}
	return nil
}

// mayServeWindows is true where a Windows kube-proxy may read the cluster's configuration too.
func mayServeWindows(c *replay.Cluster) bool {
	return c.Tool == replay.Kubeadm && c.HandWritten() || c.Tool == replay.Kind && !c.HandWritten() ||
		slices.ContainsFunc(c.Nodes, func(node *replay.Node) bool { return node.OS == kube.Windows })
}

// proxyRanges compares clusterCIDR with the cluster's ranges. It returns nil if clusterCIDR does not parse.
func proxyRanges(c *replay.Cluster) *tree.Node {
	own := prefixes(c.Proxy.Get("clusterCIDR"))
	if len(own) != strings.Count(c.Proxy.Get("clusterCIDR").Text, ",")+1 {
		return nil
	}
	covers := func(outer, inner netip.Prefix) bool { return outer.Overlaps(inner) && outer.Bits() <= inner.Bits() }
	var facts *tree.Node
	for _, pods := range prefixes(c.Config.Get("networking", "podSubnet")) {
		if !slices.ContainsFunc(own, func(outer netip.Prefix) bool { return covers(outer, pods) }) {
			facts = facts.With("missedPods", text(pods.String()))
		}
	}
	for _, services := range prefixes(c.Config.Get("networking", "serviceSubnet")) {
		if slices.ContainsFunc(own, func(inner netip.Prefix) bool { return covers(services, inner) }) {
			facts = facts.With("withinServices", text(services.String()))
		}
	}
	return facts
}

func prefixes(ranges *tree.Node) (parsed []netip.Prefix) {
	for part := range strings.SplitSeq(ranges.Str(), ",") {
		if prefix, err := netip.ParsePrefix(strings.TrimSpace(part)); err == nil {
			parsed = append(parsed, prefix)
		}
	}
	return parsed
}
