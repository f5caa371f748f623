package spec

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// certificateFlag matches the flags of Kubernetes' servers that take a file of certificates.
var certificateFlag = regexp.MustCompile(`(^|-)((ca|cert)-?file|certificate-authority|client-certificate)$`)

// checkCertificates reports each shipped file that a setting takes as a certificate, and that holds none.
func (r *resolver) checkCertificates(section *tree.Node) {
	entries := append(section.Get("files").List(), section.Get("oidc", "caFile"))
	check := func(component, value *tree.Node) {
		name, shipped := strings.CutPrefix(onHost(component, value.Str()), filesFolder+"/")
		i := slices.IndexFunc(entries, func(entry *tree.Node) bool { return baseName(entry) == name })
		if file := r.shipped(name); shipped && file != nil && i >= 0 {
			r.found.Add(named.CheckCertificates(entries[i], file.Data)...)
		}
	}
	etcd := r.c.Spec.Get("kubeadm", "cluster", "etcd")
	for _, component := range r.c.Components.All() {
		for flag, values := range component.Get("extraArgs").All() {
			if certificateFlag.MatchString(flag) && values.Len() > 0 {
				check(component, values.List()[values.Len()-1])
			}
		}
	}
	check(nil, etcd.Get("external", "caFile"))
	check(nil, etcd.Get("external", "certFile"))
	clientCA := []string{"kubelet", "authentication", "x509", "clientCAFile"}
	check(nil, cmp.Or(r.c.Spec.Get("controlPlane").Get(clientCA...), r.c.Spec.Get(clientCA...)))
}

// onHost returns where a path inside a component's pod lies on the machine.
func onHost(component *tree.Node, file string) string {
	file = path.Clean(file)
	for _, volume := range component.Get("extraVolumes").List() {
		if mount := path.Clean(volume.Get("mountPath").Str()); strings.HasPrefix(file+"/", mount+"/") {
			return path.Join(volume.Get("hostPath").Str(), file[len(mount):])
		}
	}
	return file
}
