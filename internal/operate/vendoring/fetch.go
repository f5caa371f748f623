package vendoring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"

	"helm.sh/helm/v4/pkg/helmpath"
	"helm.sh/helm/v4/pkg/registry"
	"k8s.io/client-go/transport"
	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/lock"
)

// A registry is reached with Helm's own client. An HTTP repository is reached with net/http and the settings in
// Helm's repositories.yaml: Helm's getter package would link in its plugin runtime and Kustomize, which makes the
// binary a third larger.

// client fetches charts.
type client struct {
	Options
	// indexes is by repository.
	indexes map[string]index
}

func newClient(options Options) *client { return &client{options, map[string]index{}} }

func (c *client) fetch(ctx context.Context, chart lock.Source) ([]byte, error) {
	if chart.IsOCI() {
		return c.pull(ctx, chart, strings.TrimPrefix(chart.Repository, "oci://")+"/"+chart.Chart+":"+chart.Version)
	}
	settings, err := settingsOf(chart.Repository)
	if err != nil {
		return nil, err
	}
	listed, err := c.lookUp(ctx, settings, chart)
	if err != nil {
		return nil, err
	}
	if reference, inRegistry := strings.CutPrefix(listed.URLs[0], "oci://"); inRegistry {
		return c.pull(ctx, chart, reference)
	}
	archive, err := c.get(ctx, settings, listed.URLs[0], chart.String())
	if digest := strings.TrimPrefix(listed.Digest, "sha256:"); err == nil && digest != "" &&
		lock.Digest(archive) != "sha256:"+digest {
		return nil, errors.New("the download does not have the digest that the repository's index gives")
	}
	return archive, err
}

// pull has the credentials of `helm registry login`, and else those of Docker.
func (c *client) pull(ctx context.Context, chart lock.Source, reference string) ([]byte, error) {
	attempt := func(options ...registry.ClientOption) ([]byte, error) {
		watched := &watcher{registry.NewTransport(false), ctx, chart.String(), source.MaxFileSize, c.Progress}
		helm, err := registry.NewClient(append(options,
			registry.ClientOptCredentialsFile(os.Getenv("HELM_REGISTRY_CONFIG")), registry.ClientOptEnableCache(true),
			registry.ClientOptHTTPClient(&http.Client{Transport: watched}))...)
		if err != nil {
			return nil, err
		}
		pulled, err := helm.Pull(reference)
		if err != nil {
			return nil, fmt.Errorf("%w; a private registry needs `helm registry login`", err)
		}
		return pulled.Chart.Data, nil
	}
	if c.PlainHTTP {
		return attempt(registry.ClientOptPlainHTTP())
	}
	archive, err := attempt()
	switch host, _, _ := strings.Cut(reference, "/"); {
	case !errors.Is(err, http.ErrSchemeMismatch):
		return archive, err
	case isLoopback(host): // Docker, too, lets a registry on the same machine do without TLS
		return attempt(registry.ClientOptPlainHTTP())
	}
	return nil, errors.New("the registry does not speak TLS; if that is meant, pass --plain-http")
}

func isLoopback(hostAndPort string) bool {
	host := (&url.URL{Host: hostAndPort}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}

// settings is what `helm repo add` has stored for a repository.
type settings struct {
	URL, Username, Password   string
	CertFile, KeyFile, CAFile string
	Insecure                  bool `json:"insecure_skip_tls_verify"`
	PassCredentialsAll        bool `json:"pass_credentials_all"`
}

func settingsOf(repository string) (settings, error) {
	name := cmp.Or(os.Getenv("HELM_REPOSITORY_CONFIG"), helmpath.ConfigPath("repositories.yaml"))
	data, err := os.ReadFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return settings{}, err
	}
	var file struct{ Repositories []settings }
	if yaml.Unmarshal(data, &file) != nil { // the error could quote a password
		return settings{}, fmt.Errorf("%s is not a list of Helm repositories", name)
	}
	for _, own := range file.Repositories {
		if own.URL = strings.TrimRight(own.URL, "/"); own.URL == repository {
			return own, nil
		}
	}
	return settings{URL: repository}, nil
}

type (
	index struct {
		Entries map[string][]listing
	}
	listing struct {
		Version, Digest string
		URLs            []string
	}
)

func (c *client) lookUp(ctx context.Context, s settings, chart lock.Source) (listing, error) {
	all, known := c.indexes[s.URL]
	if !known {
		data, err := c.get(ctx, s, "index.yaml", "the index of "+s.URL)
		if err != nil {
			return listing{}, err
		}
		if yaml.Unmarshal(data, &all) != nil || all.Entries == nil {
			return listing{}, errors.New("its index.yaml is not the index of a Helm repository")
		}
		c.indexes[s.URL] = all
	}
	var names, versions []string
	for _, listed := range all.Entries[chart.Chart] {
		if lock.SameVersion(listed.Version, chart.Version) && len(listed.URLs) > 0 {
			return listed, nil
		}
		versions = append(versions, listed.Version)
	}
	if versions != nil { // an index lists the newest first
		return listing{}, fmt.Errorf("the repository lacks that version; it has %s",
			strings.Join(versions[:min(len(versions), 5)], ", "))
	}
	for name := range all.Entries {
		names = append(names, name)
	}
	slices.Sort(names)
	if nearest := diag.Nearest(chart.Chart, names); nearest != "" {
		return listing{}, fmt.Errorf("the repository has no such chart; did you mean %s?", nearest)
	}
	return listing{}, errors.New("the repository has no such chart")
}

// maxIndexSize is several times the largest public index.
const maxIndexSize = 256 << 20

// get downloads a URL, which may be relative to the repository. As with Helm, the password goes to no other host
// unless the repository was added with --pass-credentials.
func (c *client) get(ctx context.Context, s settings, reference, what string) ([]byte, error) {
	home, err := url.Parse(s.URL)
	if err != nil {
		return nil, err
	}
	address, err := home.JoinPath("/").Parse(reference)
	if err != nil {
		return nil, err
	}
	ownHost := address.Scheme == home.Scheme && address.Host == home.Host
	if ownHost && address.RawQuery == "" {
		address.RawQuery = home.RawQuery
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	if s.Username != "" && (ownHost || s.PassCredentialsAll) {
		request.SetBasicAuth(s.Username, s.Password)
	}
	// A server may mark an archive as gzip-encoded, and Go would then unpack it.
	base := &http.Transport{Proxy: http.ProxyFromEnvironment, DisableCompression: true}
	defer base.CloseIdleConnections()
	trust := transport.TLSConfig{CertFile: s.CertFile, KeyFile: s.KeyFile, Insecure: s.Insecure}
	if !s.Insecure {
		trust.CAFile = s.CAFile
	}
	if base.TLSClientConfig, err = transport.TLSConfigFor(&transport.Config{TLS: trust}); err != nil {
		return nil, err
	}
	watched := &watcher{base, ctx, what, source.MaxFileSize, c.Progress}
	if reference == "index.yaml" {
		watched.limit = maxIndexSize
	}
	return readResponse((&http.Client{Transport: watched}).Do(request)) //nolint:bodyclose // readResponse closes it
}
