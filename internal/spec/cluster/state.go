package cluster

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// State says where a control plane keeps its keys and etcd's data, which cannot be rebuilt from the spec.
type State struct {
	// Certificates is kubeadm's certificatesDir.
	Certificates string
	// Authorities names the CAs' key pairs in Certificates, without .crt and .key.
	Authorities []string
	// EtcdData is the data folder of the stacked etcd. It is empty if etcd is external.
	EtcdData string
	// EtcdClientFiles are the files that the API server reaches an external etcd with.
	EtcdClientFiles []string
}

// State returns the places of the control planes' keys and data.
func (c *Cluster) State() State {
	config := c.Spec.Get("kubeadm", "cluster")
	state := State{
		Certificates: path.Clean(cmp.Or(config.Get("certificatesDir").Str(), "/etc/kubernetes/pki")),
		Authorities:  []string{"ca", "front-proxy-ca"},
	}
	external := config.Get("etcd", "external")
	if !external.IsSet() {
		state.Authorities = append(state.Authorities, "etcd/ca")
		state.EtcdData = path.Clean(cmp.Or(config.Get("etcd", "local", "dataDir").Str(), "/var/lib/etcd"))
	}
	for _, key := range []string{"caFile", "certFile", "keyFile"} {
		if file := external.Get(key).Str(); file != "" {
			state.EtcdClientFiles = append(state.EtcdClientFiles, file)
		}
	}
	return state
}

// SkippedPhases returns the phases that `kubeadm init` leaves out. `kubeadm init phase` would still run them.
func (c *Cluster) SkippedPhases() []string {
	kubeadm := c.Spec.Get("kubeadm")
	skipped := kubeadm.Get("init", "skipPhases").Strings()
	if kubeadm.Get("cluster", "dns", "disabled").True() {
		skipped = append(skipped, "addon/coredns")
	}
	if kubeadm.Get("cluster", "proxy", "disabled").True() {
		skipped = append(skipped, "addon/kube-proxy")
	}
	return skipped
}

// Runs reports whether `kubeadm init` runs a phase, such as addon/kube-proxy.
func (c *Cluster) Runs(phase string) bool {
	covers := func(skipped string) bool { return strings.HasPrefix(phase+"/", skipped+"/") }
	return !slices.ContainsFunc(c.SkippedPhases(), covers)
}
