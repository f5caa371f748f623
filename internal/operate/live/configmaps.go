package live

import (
	"cmp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

const (
	ruleConfigMap = "drift-configmap"
	uploadHelp    = "run apply.sh on a control plane, which uploads the spec's; or put this into the spec"
)

// ProxyKubeconfig is what kubeadm makes kube-proxy's clientConnection.kubeconfig.
const ProxyKubeconfig = "/var/lib/kube-proxy/kubeconfig.conf"

// Document returns the type-checked document of a ConfigMap, and its faults. It is nil if the ConfigMap was not read,
// or has no such document. The faults may quote secrets.
func Document(c *snapshot.Cluster, name snapshot.ConfigMap) (*tree.Node, diag.List) {
	documents, found := load.YAML("configmap/"+name.Name, []byte(c.Configs[name].Text), load.Kubernetes)
	if len(documents) == 0 || !documents[0].Is(tree.Map) {
		return nil, found
	}
	t := manifest.DocumentType(documents[0].Get("apiVersion").Str(), name.Kind)
	if t == nil {
		return nil, found
	}
	return manifest.CheckDocument(t, documents[0], shape.Options{Dialect: load.Kubernetes})
}

func (v *verification) compareConfigMaps() {
	config := v.document(snapshot.KubeadmConfig, v.near())
	got := replay.Run(replay.Setup{Tool: replay.Kubeadm, Version: v.want.Version, Config: config})
	if config != nil {
		v.compareKubeadmConfig(got)
	}
	if document := v.document(snapshot.KubeletConfig, v.near("kubelet")); document != nil {
		effective := func(file *tree.Node) *tree.Node {
			return replay.RunKubelet(file, nil, v.want.Version, kube.Linux).Effective
		}
		for _, d := range KubeletDifferences(effective(v.want.Kubelet), effective(document), kube.Linux) {
			v.configDrift(snapshot.KubeletConfig, d, append([]string{"kubelet"}, d.Path...)...)
		}
	}
	if !v.spec.Runs("addon/kube-proxy") {
		return
	}
	if document := v.document(snapshot.ProxyConfig, v.near("kubeProxy")); document != nil {
		v.compareProxyConfig(document)
	}
}

// document returns a ConfigMap's document, and reports one that is missing or broken.
func (v *verification) document(name snapshot.ConfigMap, at *tree.Node) *tree.Node {
	document, _ := Document(v.got, name)
	finding := diag.Errorf(ruleConfigMap, "the ConfigMap `%s` has no valid %s under `%s`",
		name.Name, name.Kind, name.Key)
	switch failure := v.got.Configs[name].Failure; {
	case failure.Is(snapshot.Absent):
		finding = diag.Errorf(ruleConfigMap, "the cluster has no ConfigMap `%s`", name.Name)
	case failure != nil || document != nil:
		return document
	}
	help := "run apply.sh on a control plane, which uploads it"
	if name == snapshot.ProxyConfig {
		help += "; for a cluster without kube-proxy, list `addon/kube-proxy` under `kubeadm.init.skipPhases`"
	}
	v.add(nil, drift{Diagnostic: finding.Helpf("%s", help), value: at})
	return nil
}

// configDrift reports a setting of a ConfigMap. If nobody wrote it, the finding goes near a path of the spec.
func (v *verification) configDrift(name snapshot.ConfigMap, d Difference, near ...string) {
	finding := diag.Errorf(ruleConfigMap, "in the ConfigMap `%s`, `%s` %s", name.Name, d.name(), d.contrast())
	v.addUploaded(drift{Diagnostic: finding, value: written(d.Want, v.near(near...))}, v.lags(d))
}

// lags reports whether a ConfigMap only lacks something that shows elsewhere, in a pod or a certificate.
func (v *verification) lags(d Difference) bool {
	switch d.name() {
	case "networking.podSubnet", "clusterCIDR":
		pods := v.want.Config.Get("networking", "podSubnet")
		return d.Got.Str() == "" && d.Want.From().Written() == pods.From().Written()
	case "apiServer.certSANs":
		return isSubset(d.Got.Strings(), d.Want.Strings()) && isSubset(d.Want.Strings(), v.got.ServingNames)
	}
	return false
}

func isSubset(some, all []string) bool {
	return !slices.ContainsFunc(some, func(one string) bool {
		return !slices.ContainsFunc(all, func(other string) bool { return strings.EqualFold(one, other) })
	})
}

// addUploaded records a drift of a ConfigMap. One that lacks what was added to a pod by hand is the state in which a
// cluster is adopted, so until apply.sh has run, that is no error.
func (v *verification) addUploaded(d drift, lags bool) {
	d.Rule, d.Help = ruleConfigMap, uploadHelp
	switch {
	case lags && !v.got.Applied:
		d.Severity = diag.Note
		d.Help = "a plain `kubeadm upgrade` would drop it; the first run of apply.sh on a control plane uploads it"
	case v.isBehind(v.uploadedVersion()):
		d.Severity, d.Caveat.Where = v.rollout.severity, "in the middle of a rollout"
	}
	v.add(nil, d)
}

func (v *verification) uploadedVersion() kube.Version {
	config, _ := Document(v.got, snapshot.KubeadmConfig)
	return replay.NamedVersion(config.Get("kubernetesVersion"))
}

func (v *verification) compareKubeadmConfig(got *replay.Cluster) {
	const in = "in the ConfigMap `kubeadm-config`, "
	v.compareVersion(nil, "the ConfigMap `kubeadm-config`", got.Config.Get("kubernetesVersion").Str())
	for _, want := range v.want.Components {
		uploaded := componentOf(got, want.Name)
		if uploaded == nil { // the comparison of `etcd` reports that
			continue
		}
		server := func(c *replay.Component) Server {
			return Server{Name: c.Name, Flags: c.Flags, Volumes: byMountPath(c.Volumes)}
		}
		for _, d := range v.serverDrifts(in, server(want), server(uploaded)) {
			// What follows from another field of the configuration is reported with that field.
			inMap := isExtra(got.Config, uploaded, d.Path[0])
			if inMap || isExtra(v.want.Config, want, d.Path[0]) {
				v.addUploaded(d.drift, !inMap || d.Got == nil)
			}
		}
	}
	port := cmp.Or(v.spec.Spec.Get("kubeadm", "init", "localAPIEndpoint", "bindPort").Str(), "6443")
	t := shape.Lookup("#V1beta4ClusterConfiguration")
	for _, d := range types(t.At).differences(otherFields(v.want.Config), otherFields(got.Config)) {
		near := append([]string{"kubeadm", "cluster"}, d.Path...)
		switch d.name() {
		case "controlPlaneEndpoint": // kubeadm adds the port
			wantHost, wantPort := splitEndpoint(d.Want.Str())
			gotHost, gotPort := splitEndpoint(d.Got.Str())
			if wantHost == gotHost && cmp.Or(wantPort, port) == cmp.Or(gotPort, port) {
				continue
			}
		case "apiServer.certSANs":
			if isSubset(d.Want.Strings(), d.Got.Strings()) && isSubset(d.Got.Strings(), d.Want.Strings()) {
				continue
			}
			near = append([]string{"controlPlane"}, d.Path...)
		case "proxy.disabled", "dns.disabled": // kubeadm sets these for a phase that it skips
			addon := map[string]string{"proxy": "addon/kube-proxy", "dns": "addon/coredns"}[d.Path[0]]
			if !v.spec.Runs(addon) {
				continue
			}
		case "networking.podSubnet", "networking.serviceSubnet", "networking.dnsDomain":
			near = []string{"network"}
		}
		v.configDrift(snapshot.KubeadmConfig, d, near...)
	}
}

// otherFields returns a ClusterConfiguration with kubeadm's defaults, less what is compared in other ways.
func otherFields(config *tree.Node) *tree.Node {
	defaults := upstream.KubeadmDefaults("ClusterConfiguration", kube.NewestMinor)
	if config.Get("etcd", "external") != nil {
		defaults = defaults.Without("etcd")
	}
	config = tree.Merge(defaults, config).Without("apiVersion", "kind", "kubernetesVersion")
	for _, server := range manifest.Servers {
		// timeoutForControlPlane tells only how long `kubeadm init` waited.
		own := config.Get(ConfigPath(server)...).Without("extraArgs", "extraVolumes", "timeoutForControlPlane")
		config = config.WithPath(ConfigPath(server), own)
	}
	return config
}

// isExtra reports whether a flag or a mount path is one that a configuration adds to a server itself.
func isExtra(config *tree.Node, server *replay.Component, key string) bool {
	volumes := config.Get(ConfigPath(server.Name)...).Get("extraVolumes")
	return server.Extra.Get(key) != nil || byMountPath(volumes).Get(key) != nil
}

func (v *verification) compareProxyConfig(document *tree.Node) {
	got := replay.Run(replay.Setup{Tool: replay.Standalone, Version: v.want.Version, Proxy: document}).Proxy
	for _, d := range types(shape.Lookup("#KubeProxyConfiguration").At).differences(v.want.Proxy, got) {
		// kubeadm fills these in; the address is of the first control plane's family.
		filled := d.name() == "clientConnection.kubeconfig" && d.Got.Str() == ProxyKubeconfig ||
			d.name() == "bindAddress" && d.Got.Str() == "::"
		if !filled || written(d.Want) != nil {
			v.configDrift(snapshot.ProxyConfig, d, append([]string{"kubeProxy"}, d.Path...)...)
		}
	}
}
