package spec

import (
	"cmp"
	"crypto/x509"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

var (
	// registryName matches a host name or an IPv4 address, with any port. It becomes the name of a folder.
	registryName = regexp.MustCompile(`^(_default|[a-z0-9]([a-z0-9.-]{0,200}[a-z0-9])?(:\d{1,5})?)$`)
	urlWithLogin = regexp.MustCompile(`^([a-zA-Z]+://)?[^/]*@`)
	loginHeader  = regexp.MustCompile(`(?i)authorization|cookie|token|secret|password|api-?key|jfrog-art-api`)

	mirrorCapabilities = tree.NewStrings(tree.Default("what a mirror is for"), "pull", "resolve")
)

// registries makes each mirror a map, and reads the certificate authorities. Each `ca` becomes its path on the machine.
func (l *layers) registries(written *tree.Node, os kube.OS) (*tree.Node, []cluster.File) {
	var certificates []cluster.File
	resolved := written.Sorted().Rewrite(func(name string, registry *tree.Node) *tree.Node {
		if !registry.Is(tree.Map) || !l.checkRegistryName(name, registry) {
			return nil
		}
		withCA := func(host *tree.Node, file string) *tree.Node {
			path := containerd.CertsFolder(os) + "/" + containerd.HostsFolder(name) + "/" + file
			data := l.readCertificate(host.Get("ca"))
			if data == nil {
				return host.Without("ca")
			}
			origin := host.Get("ca").Origin
			certificates = append(certificates, cluster.File{Name: file, Path: path, Data: data, Origin: origin})
			return host.With("ca", tree.NewString(path, tree.Derived("where the file is shipped to", origin)))
		}
		mirrors, seen := tree.NewList(registry.Get("mirrors").From()), map[string]*tree.Node{}
		for i, mirror := range registry.Get("mirrors").List() {
			if mirror.IsScalar() {
				mirror = tree.NewMap(mirror.Origin, tree.F("url", mirror))
			}
			mirror = l.withoutLogins(tree.Merge(nil, mirror), "url")
			url := mirror.Get("url")
			if !url.IsScalar() {
				continue
			}
			if first := seen[url.Text]; first != nil {
				l.found.Add(diag.Errorf("duplicate-name", "the mirror `%s` is listed twice", url.Text).At(url).
					Relate(first.Origin, "the first").Helpf("remove one of them"))
			}
			seen[url.Text] = url
			mirror = mirror.With("capabilities", cmp.Or(mirror.Get("capabilities"), mirrorCapabilities))
			mirrors.Items = append(mirrors.Items, withCA(mirror, fmt.Sprintf("mirror-%d-ca.crt", i+1)))
		}
		return withCA(l.withoutLogins(registry, "server"), "ca.crt").With("mirrors", mirrors.OrNil())
	})
	return resolved, certificates
}

func (l *layers) checkRegistryName(name string, registry *tree.Node) bool {
	finding := diag.Errorf("invalid-name", "`%s` is not the name of a registry", name).AtKey(registry)
	switch {
	case name == "*":
		finding = finding.Helpf("`_default` stands for every registry that is not listed").Replace("_default")
	case name == "index.docker.io" || name == "registry-1.docker.io":
		l.found.Add(diag.Warningf("setting-unused",
			"containerd looks up Docker Hub's images as `docker.io`, not `%s`", name).
			AtKey(registry).Helpf("name the entry `docker.io`").Replace("docker.io"))
		return true
	case registryName.MatchString(name) && !deviceName.MatchString(name):
		return true
	case urlWithLogin.MatchString(name):
		finding = registrySecret(registry)
	default:
		finding = finding.Helpf("write the host as an image names it, in lower case and with no scheme or path: " +
			"`docker.io`, `registry.example.com:5000`")
	}
	l.found.Add(finding)
	return false
}

// readCertificate returns the file that an entry names, or nil if there is no entry or the file is of no use.
func (l *layers) readCertificate(entry *tree.Node) []byte {
	if entry == nil {
		return nil
	}
	file := l.read(entry)
	if file == nil {
		return nil
	}
	if !x509.NewCertPool().AppendCertsFromPEM(file.Data) {
		l.found.Add(diag.Errorf("containerd-ca-invalid",
			"`%s` holds no certificate in PEM form; every pull through this registry would fail", entry.Text).
			At(entry).Helpf("`openssl x509 -inform der -in FILE` converts one from DER"))
		return nil
	}
	return file.Data
}

// withoutLogins reports and removes the credentials in a host's URL and headers.
func (l *layers) withoutLogins(host *tree.Node, urlKey string) *tree.Node {
	if url := host.Get(urlKey); urlWithLogin.MatchString(url.Str()) {
		l.found.Add(registrySecret(url))
		host = host.Without(urlKey)
	}
	return host.With("headers", host.Get("headers").Rewrite(func(name string, value *tree.Node) *tree.Node {
		if loginHeader.MatchString(name) {
			l.found.Add(registrySecret(value))
			return nil
		}
		return value
	}))
}

// isRegistryLogin reports whether a setting of config.toml holds a registry's credentials.
func isRegistryLogin(path []string, value *tree.Node) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(path, func(key string) bool { return strings.EqualFold(key, name) })
	}
	if !has("registry") || value.OrNil() == nil || value.Is(tree.String) && value.Text == "" {
		return false
	}
	return has("auth") || has("auths") || has("headers") && loginHeader.MatchString(path[len(path)-1]) ||
		value.Find(func(n *tree.Node) bool { return urlWithLogin.MatchString(n.Str()) }) != nil
}

func registrySecret(value *tree.Node) diag.Diagnostic {
	return diag.Errorf("secret-in-spec", "this holds a registry's credentials, which would be committed to git").
		AtKey(value).Helpf("remove them, and replace them if they were ever committed; " +
		"give pods an imagePullSecret, or the kubelet a credential provider")
}
