package doctor

import (
	"cmp"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

const (
	pki           = "/etc/kubernetes/pki"
	kubeletClient = "/var/lib/kubelet/pki/kubelet-client-current.pem"
	// notice is how long before its end a certificate is reported. A kubelet has renewed its own well before that.
	notice = 30 * 24 * time.Hour
)

// leftovers lists what an earlier installation left behind.
func (e *examination) leftovers() *tree.Node {
	var facts []*tree.Node
	add := func(what, place string) { facts = append(facts, record(e.at(place, 1), "what", what, "path", place)) }
	runsEtcd := e.has(manifests+"/etcd.yaml") || slices.ContainsFunc(unitFolders, func(folder string) bool {
		return e.has(folder + "/etcd.service")
	})
	if e.has("/var/lib/etcd/member") && !runsEtcd && (e.live || e.has(manifests)) {
		add("etcd", "/var/lib/etcd")
	}
	// kubeadm writes the kubelet's file last, so without it these are from another run.
	if e.machine.Kubelet == nil && !e.has(kubeletConfig) && (e.live || e.has(path.Dir(kubeletConfig))) {
		for _, place := range []string{"/etc/kubernetes/kubelet.conf", manifests + "/kube-apiserver.yaml"} {
			if e.has(place) && (replay.Last(e.node.Flags, "config").Str() == kubeletConfig || e.node.Flags.Len() == 0) {
				add("kubeadm", place)
			}
		}
	}
	// A plugin that wraps the others, as Multus does, starts with 00.
	if networks := e.networks(); len(networks) > 1 && !strings.HasPrefix(path.Base(networks[0]), "00") {
		first, _ := e.plugins(networks[0])
		for _, other := range networks[1:] {
			if types, _ := e.plugins(other); len(first) > 0 && len(types) > 0 && types[0].Text != first[0].Text &&
				types[0].Text != "loopback" {
				facts = append(facts, record(e.at(networks[0], 1), "what", "cni", "path", networks[0], "other", other))
				break
			}
		}
	}
	return listOf(facts)
}

// managers lists the CPU and memory managers whose saved state is that of another policy.
func (e *examination) managers() *tree.Node {
	var facts []*tree.Node
	folder := cmp.Or(replay.Last(e.node.Flags, "root-dir").Str(), "/var/lib/kubelet")
	for _, manager := range []string{"cpu", "memory"} {
		place, field := path.Join(folder, manager+"_manager_state"), manager+"ManagerPolicy"
		document, ok := e.document(place)
		policy := e.node.Kubelet.Effective.Get(field)
		var state struct{ PolicyName string }
		switch {
		case !ok:
		case !json.Valid(document.Data):
			facts = append(facts, record(e.at(place, 1), "file", place))
		case json.Unmarshal(document.Data, &state) == nil && state.PolicyName != "" && policy.Str() != "" &&
			state.PolicyName != policy.Text:
			fact := record(e.at(place, 1), "file", place, "field", field, "saved", state.PolicyName)
			facts = append(facts, fact.With("policy", policy))
		}
	}
	return listOf(facts)
}

func parseCertificates(data []byte) (certificates []*x509.Certificate) {
	for block, rest := pem.Decode(data); block != nil; block, rest = pem.Decode(rest) {
		if certificate, err := x509.ParseCertificate(block.Bytes); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	return certificates
}

// certificatesIn reads a PEM file, or the client certificate that a kubeconfig holds.
func (e *examination) certificatesIn(place string) ([]*x509.Certificate, *tree.Origin) {
	document, _ := e.document(place)
	if path.Ext(place) != ".conf" {
		return parseCertificates(document.Data), e.at(place, 1)
	}
	documents, _ := load.YAML(document.Name, document.Data, load.Kubernetes)
	embedded := tree.NewList(nil, documents...).Get("0", "users", "0", "user", "client-certificate-data")
	data, _ := base64.StdEncoding.DecodeString(embedded.Str())
	return parseCertificates(data), embedded.From()
}

// certificates lists those that are not valid now or soon, and those that the cluster's authority did not sign.
func (e *examination) certificates() *tree.Node {
	places := []string{kubeletClient, "/var/lib/kubelet/pki/kubelet-server-current.pem"}
	for _, folder := range []string{pki, pki + "/etcd", path.Dir(pki)} {
		for _, name := range e.list(folder) {
			if ext := path.Ext(name); ext == ".crt" || ext == ".conf" {
				places = append(places, path.Join(folder, name))
			}
		}
	}
	authorities, _ := e.certificatesIn(pki + "/ca.crt")
	var facts []*tree.Node
	for _, place := range places {
		chain, at := e.certificatesIn(place)
		if len(chain) == 0 {
			continue
		}
		c := chain[0]
		if c.IsCA { // in a bundle, the newest counts
			c = slices.MaxFunc(chain, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) })
		}
		signs := func(ca *x509.Certificate) bool { return chain[len(chain)-1].CheckSignatureFrom(ca) == nil }
		ofCluster := place == kubeletClient || place == pki+"/apiserver.crt" || path.Ext(place) == ".conf"
		state, when := "", c.NotAfter
		switch left := c.NotAfter.Sub(e.now); {
		case left < 0:
			state = "expired"
		case e.now.Before(c.NotBefore):
			state, when = "early", c.NotBefore
		case ofCluster && len(authorities) > 0 && !slices.ContainsFunc(authorities, signs):
			state = "foreign"
		case left < min(notice, c.NotAfter.Sub(c.NotBefore)/10):
			state = "ending"
		default:
			continue
		}
		fact := record(at, "file", place, "state", state, "when", when.UTC().Format("2006-01-02 15:04 UTC"))
		facts = append(facts, fact.With("authority", tree.NewBool(c.IsCA, nil)))
	}
	return listOf(facts)
}
