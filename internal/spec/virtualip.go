package spec

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// beforeSubnet matches the tags of kube-vip before 0.9.0, which call the address's prefix length vip_cidr.
var beforeSubnet = regexp.MustCompile(`:v?0\.[0-8]\.\d+`)

// kubeVIP returns the static pod that holds controlPlane.virtualIP.
func (r *resolver) kubeVIP() cluster.File {
	written := r.c.VirtualIP
	at := tree.Derived("kube-vip, for the virtual IP", written.Origin)
	pod := hostTables().Get("kubeVIP").At(at)
	usualImage := tree.MustJSON(shape.Lookup("#VirtualIP").Field("image").Attributes["default"], at)
	image := cmp.Or(written.Get("image"), usualImage)

	env := slices.Clone(pod.Get("spec", "containers", "0", "env").Items)
	set := func(name string, value *tree.Node) {
		if value.IsScalar() {
			env = append(env, tree.NewMap(at,
				tree.F("name", tree.NewString(name, at)), tree.F("value", tree.NewString(value.Text, value.Origin))))
		}
	}
	prefix, bits := "vip_subnet", 32
	if beforeSubnet.MatchString(image.Str()) {
		prefix = "vip_cidr"
	}
	if isIPv6(written.Get("address")) {
		bits = 128
	}
	set("address", written.Get("address"))
	set(prefix, tree.NewInt(bits, at))
	set("vip_interface", written.Get("interface"))
	set("port", r.apiServerPort())

	container := pod.Get("spec", "containers", "0").With("image", image).With("env", tree.NewList(at, env...))
	pod = pod.WithPath([]string{"spec", "containers"}, tree.NewList(at, container))
	return cluster.File{Name: "kube-vip.yaml", Documents: []*tree.Node{pod}, Origin: written.Origin}
}
