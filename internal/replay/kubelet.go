package replay

import (
	"encoding/binary"
	"path"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// kubeadmKubelet is what kubeadm fills into a cluster's KubeletConfiguration.
// https://github.com/kubernetes/kubernetes/blob/v1.34.3/cmd/kubeadm/app/componentconfigs/kubelet.go
var kubeadmKubelet = tree.MustJSON(`{
	"staticPodPath": "/etc/kubernetes/manifests", "cgroupDriver": "systemd",
	"authentication": {"anonymous": {"enabled": false}, "webhook": {"enabled": true}},
	"authorization": {"mode": "Webhook"}, "healthzBindAddress": "127.0.0.1", "healthzPort": 10248
}`, kubeadmDefault)

var (
	alwaysRotate  = tree.NewBool(true, tree.Default("kubeadm always sets it in the cluster's configuration"))
	noResolver    = tree.NewString("", tree.Default("kubeadm empties it on Windows"))
	drivePrefixed = [][]string{{"staticPodPath"}, {"authentication", "x509", "clientCAFile"}}
)

// ClusterKubelet returns the configuration that kubeadm init uploads, given its KubeletConfiguration,
// which may be nil, and the result of ClusterConfig.
func ClusterKubelet(document, config *tree.Node) *tree.Node {
	defaults := kubeadmKubelet.With("clusterDNS", DNSAddress(config.Get("networking", "serviceSubnet")))
	if domain := config.Get("networking", "dnsDomain"); domain != nil {
		defaults = defaults.With("clusterDomain", domain.At(tree.Derived("the cluster's DNS domain", domain.Origin)))
	}
	ca := config.Get("certificatesDir")
	if !ca.Is(tree.Unknown) {
		ca = tree.NewString(path.Join(ca.Str(), "ca.crt"), kubeadmDefault)
	}
	defaults = defaults.WithPath([]string{"authentication", "x509", "clientCAFile"}, ca)

	uploaded := fillBlanks(body(document), defaults)
	if rotate := uploaded.Get("rotateCertificates"); !rotate.True() {
		uploaded = uploaded.With("rotateCertificates", alwaysRotate.Over(rotate))
	}
	uploaded = uploaded.With("reservedMemory", canonicalReservations(uploaded.Get("reservedMemory")))
	// kubeadm rewrites the document through Go types, which drop a field that they lack, and an empty list or map.
	return uploaded.Rewrite(func(key string, value *tree.Node) *tree.Node {
		if shape.Lookup("#KubeletConfiguration").Field(key) == nil {
			return nil
		}
		return value.OrNil()
	})
}

// canonicalReservations writes each size as kubeadm does: 1536Mi for 1.5Gi, which the kubelet would refuse.
func canonicalReservations(reservations *tree.Node) *tree.Node {
	if !reservations.Is(tree.List) {
		return reservations
	}
	canonical := *reservations
	canonical.Items = nil
	for _, item := range reservations.Items {
		limits := item.Get("limits").Rewrite(func(_ string, size *tree.Node) *tree.Node {
			if quantity, err := shape.ParseQuantity(size.Str()); err == nil && strings.Contains(size.Text, ".") {
				return tree.NewString(quantity.String(), size.Origin)
			}
			return size
		})
		canonical.Items = append(canonical.Items, item.With("limits", limits))
	}
	return &canonical
}

// onWindows makes the changes that kubeadm.exe makes before it applies patches.
func onWindows(file *tree.Node) *tree.Node {
	for _, field := range drivePrefixed {
		if value := file.Get(field...); strings.HasPrefix(value.Str(), "/") {
			text := "C:" + strings.ReplaceAll(value.Text, "/", `\`)
			origin := tree.Derived("kubeadm adds its drive on Windows", value.Origin)
			file = file.WithPath(field, tree.NewString(text, origin))
		}
	}
	return file.With("resolvConf", noResolver.Over(file.Get("resolvConf")))
}

// kubeletCache gives nodes whose kubelets come from the same lines the same Kubelet.
type kubeletCache struct {
	cluster *Cluster
	known   map[string]*Kubelet
	numbers map[*tree.Node]uint64
	key     []byte
}

func newKubeletCache(cluster *Cluster) *kubeletCache {
	return &kubeletCache{cluster: cluster, known: map[string]*Kubelet{}, numbers: map[*tree.Node]uint64{}}
}

func (k *kubeletCache) get(node *Node) *Kubelet {
	flags := node.Flags.Without(identityFlags...)
	k.key = append(append(k.key[:0], node.OS...), node.Role...)
	k.key = append(k.key, byte(node.Version.Minor))
	if node.PatchesUnknown {
		k.key = append(k.key, '?')
	}
	k.add(node.CRISocket, node.KubeletFile)
	k.add(node.Patches...)
	for name, values := range flags.All() {
		k.key = append(k.key, name...)
		k.add(values.Items...)
	}
	if k.known[string(k.key)] == nil {
		k.known[string(k.key)] = k.replay(node, flags)
	}
	return k.known[string(k.key)]
}

func (k *kubeletCache) add(values ...*tree.Node) {
	k.key = append(k.key, 0)
	for _, value := range values {
		if k.numbers[value] == 0 {
			k.numbers[value] = uint64(len(k.numbers)) + 1
		}
		k.key = binary.AppendUvarint(k.key, k.numbers[value])
	}
}

func (k *kubeletCache) replay(node *Node, flags *tree.Node) *Kubelet {
	file := k.cluster.Kubelet
	if file != nil && node.OS == kube.Windows && k.cluster.Tool == Kubeadm {
		file = onWindows(file)
	}
	if node.KubeletFile != nil {
		file = body(node.KubeletFile)
	}
	var patched *tree.Node
	for _, patch := range node.Patches {
		patched = tree.Overlay(patched, body(patch))
		if file != nil {
			file = tree.Merge(file, body(patch))
		}
	}
	kubelet := RunKubelet(file, flags, k.cluster.On(node).Version, node.OS)
	if file == nil && patched != nil {
		kubelet.Written = tree.Merge(tree.Merge(nil, patched), kubelet.Written)
		kubelet.Effective = kubelet.Written
	}
	if node.CRISocket != nil && flags.Get("container-runtime-endpoint") == nil {
		// kubeadm passes the socket as a flag, or from 1.34 as a last patch; either beats the file.
		socket := node.CRISocket.Over(kubelet.Written.Get("containerRuntimeEndpoint"))
		kubelet.Written = kubelet.Written.With("containerRuntimeEndpoint", socket)
		kubelet.Effective = kubelet.Effective.With("containerRuntimeEndpoint", socket)
	}
	kubelet.Unsure = node.PatchesUnknown
	return kubelet
}
