package view

import (
	"cmp"
	"net"
	"path"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
)

// reliances collects the written settings that differ from what kind or its image works with.
type reliances struct{ kindFacts }

// report adds a value if somebody wrote it.
func (r *reliances) report(name string, value *tree.Node, expected string) {
	if value.From().Written() != nil {
		r.add(value, kindWord("name", name), kindWord("expected", expected))
	}
}

func (r *reliances) expect(name string, value *tree.Node, expected string) {
	if value.Str() != "" && value.Text != expected && expected != "" {
		r.report(name, value, expected)
	}
}

func (f kindFile) reliedOn(c *kindreplay.Cluster, result *replay.Cluster) *kindFacts {
	var r reliances
	r.ofCluster(c, result)
	r.ofEndpoint(c, result.Config.Get("controlPlaneEndpoint"))
	driver := containerdCgroupDriver(criSettings(c.Config, kindreplay.ContainerdPatches(c.Config, f.Source)))
	for i, node := range result.Nodes {
		r.ofKubeadm(c, c.Nodes[i], node.Config)
		r.expect("failSwapOn", node.Kubelet.Written.Get("failSwapOn"), "false")
		if hasCustomImage(c.Nodes[i].Config) {
			continue
		}
		r.expect("cgroupDriver", node.Kubelet.Written.Get("cgroupDriver"), driver)
		if root := node.Kubelet.Written.Get("cgroupRoot"); root.Str() != "/" {
			r.expect("cgroupRoot", root, "/kubelet")
		}
		if !strings.HasSuffix(node.CRISocket.Str(), "/run/containerd/containerd.sock") {
			r.expect("criSocket", node.CRISocket, "unix:///run/containerd/containerd.sock")
		}
	}
	return &r.kindFacts
}

func (r *reliances) ofCluster(c *kindreplay.Cluster, result *replay.Cluster) {
	network := c.Config.Get("networking")
	if !network.Get("disableDefaultCNI").True() {
		r.expect("podSubnet", result.Config.Get("networking", "podSubnet"), network.Get("podSubnet").Str())
	}
	serverFlags := replay.FlagMap(result.Config.Get("apiServer", "extraArgs"))
	r.expect("secure-port", replay.Last(serverFlags, "secure-port"), "6443")
	r.expect("maxPerCore", result.Proxy.Get("conntrack", "maxPerCore"), "0")
	const pki = "/etc/kubernetes/pki"
	folder := result.Config.Get("certificatesDir")
	if kindreplay.LoadBalancer(c.Config) != "" && path.Clean(folder.Str()) != pki {
		r.expect("certificatesDir", folder, pki)
	}
	names := c.First.Document(kindreplay.ClusterKind).Get("apiServer", "certSANs")
	address := network.Get("apiServerAddress").Str()
	if names.Is(tree.List) && address != "" && !slices.Contains(names.Strings(), address) {
		r.report("certSANs", names, address)
	}
	for _, component := range []string{"apiServer", "controllerManager", "scheduler"} {
		for _, volume := range result.Config.Get(component, "extraVolumes").List() {
			pathType := volume.Get("pathType")
			if strings.HasPrefix(pathType.Str(), "File") && c.First.MountsBelow(volume.Get("hostPath").Str()) {
				r.report("pathType", pathType, volume.Get("hostPath").Str())
			}
		}
	}
	// A twin's version is the spec's, and a label such as stable may resolve to anything.
	written := c.First.Document(kindreplay.ClusterKind).Get("kubernetesVersion")
	version, ok := kube.ParseVersion(written.Str())
	if ok && written.From().InFile() && c.First.Version.Known() && version.Minor != c.First.Version.Minor {
		r.report("kubernetesVersion", written, "")
	}
}

// ofEndpoint accepts any name or address that could be the user's own load balancer.
func (r *reliances) ofEndpoint(c *kindreplay.Cluster, endpoint *tree.Node) {
	host, port, err := net.SplitHostPort(endpoint.Str())
	if err != nil {
		host, port = endpoint.Str(), "6443"
	}
	own := cmp.Or(kindreplay.LoadBalancer(c.Config), c.First.Name)
	local := host == "localhost" || net.ParseIP(host).IsLoopback()
	if local && len(c.Nodes) > 1 || (local || host == own) && port != "6443" {
		r.report("controlPlaneEndpoint", endpoint, own+":6443")
	}
}

// ofKubeadm reads a node's InitConfiguration or JoinConfiguration.
func (r *reliances) ofKubeadm(c *kindreplay.Cluster, node *kindreplay.Node, config *tree.Node) {
	r.expect("bindPort", cmp.Or(config.Get("controlPlane"), config).Get("localAPIEndpoint", "bindPort"), "6443")
	skipped := node.Own().Get("skipPhases")
	if skipped.Is(tree.List) && !slices.Contains(skipped.Strings(), "preflight") {
		r.report("skipPhases", skipped, "preflight")
	}
	if i := slices.Index(skipped.Strings(), "mark-control-plane"); i >= 0 && len(c.Nodes) == 1 {
		r.report("mark-control-plane", skipped.Items[i], "")
	}
	if !node.IsControlPlane() {
		r.report("controlPlane", node.Own().Get("controlPlane").OrNil(), "")
	}
	// The token is left out of the facts: it may be a secret.
	token, offered := node.Own().Get("discovery", "bootstrapToken", "token"), c.First.Own().Get("bootstrapTokens")
	mayBeToken := func(n *tree.Node) bool { return n.Is(tree.Unknown) || tree.Equal(n, token) }
	if token.IsScalar() && offered.Len() > 0 && offered.Find(mayBeToken) == nil {
		r.report("token", tree.NewMap(cmp.Or(token.From().Written(), offered.Origin)), "")
	}
}

// repeatedIdentities lists the values that must be unique to a node, but that an earlier node also has.
func repeatedIdentities(result *replay.Cluster) *kindFacts {
	type identity struct{ field, value string }
	var facts kindFacts
	seen := map[identity]bool{}
	for _, node := range result.Nodes {
		flags := replay.FlagMap(node.Config.Get("nodeRegistration", "kubeletExtraArgs"))
		for _, field := range []tree.Field{
			tree.F("name", node.Name),
			tree.F("hostname-override", replay.Last(flags, "hostname-override")),
			tree.F("node-ip", replay.Last(flags, "node-ip")),
			tree.F("advertiseAddress",
				cmp.Or(node.Config.Get("controlPlane"), node.Config).Get("localAPIEndpoint", "advertiseAddress")),
		} {
			own := identity{field.Key, field.Value.Str()}
			// An unspecified address only chooses the IP family.
			if seen[own] && own.value != "" && !net.ParseIP(own.value).IsUnspecified() {
				facts.add(field.Value, kindWord("field", field.Key))
			}
			seen[own] = true
		}
	}
	return &facts
}
