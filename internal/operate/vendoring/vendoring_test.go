package vendoring_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/cli"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/operate/vendoring"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
	"github.com/nodecfg/nodecfg/internal/spec/lock"
)

func pack(t *testing.T, version, comment string) []byte {
	t.Helper()
	var packed bytes.Buffer
	zipped := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipped)
	text := "{apiVersion: v2, name: agent, version: " + version + "} # " + comment
	if err := archive.WriteHeader(&tar.Header{Name: "agent/Chart.yaml", Size: int64(len(text))}); err != nil {
		t.Fatal(err)
	}
	if _, err := archive.Write([]byte(text)); err != nil || archive.Close() != nil || zipped.Close() != nil {
		t.Fatal("cannot pack the chart")
	}
	return packed.Bytes()
}

// server is both a chart repository and a registry, on loopback.
type server struct {
	*httptest.Server
	mutex    sync.Mutex
	files    map[string][]byte
	password string
	// cut, if set, is called halfway through each archive, which then ends.
	cut      func()
	requests int
}

func newServer(t *testing.T, start func(http.Handler) *httptest.Server) *server {
	s := &server{files: map[string][]byte{"/charts/index.yaml": []byte("entries:\n  agent:\n")}}
	s.Server = start(s)
	t.Cleanup(s.Close)
	return s
}

func (s *server) edit(change func()) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change()
}

func (s *server) publish(version string, archive []byte) {
	const helm = "application/vnd.cncf.helm."
	config := []byte(`{"name": "agent", "version": "` + version + `"}`)
	blob := func(mediaType string, data []byte) string {
		s.files["/v2/charts/agent/blobs/"+lock.Digest(data)] = data
		return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, mediaType, lock.Digest(data), len(data))
	}
	s.edit(func() {
		s.files["/charts/"+version+".tgz"] = archive
		s.files["/charts/index.yaml"] = fmt.Appendf(s.files["/charts/index.yaml"],
			"  - {version: %s, urls: [%s.tgz]}\n", version, version)
		manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "config": %s, "layers": [%s]}`,
			blob(helm+"config.v1+json", config), blob(helm+"chart.content.v1.tar+gzip", archive))
		s.files["/v2/charts/agent/manifests/"+version] = manifest
		s.files["/v2/charts/agent/manifests/"+lock.Digest(manifest)] = manifest
	})
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests++
	data, found := s.files[r.URL.Path]
	switch _, password, _ := r.BasicAuth(); {
	case password != s.password:
		w.Header().Set("WWW-Authenticate", `Basic realm="charts"`)
		w.WriteHeader(http.StatusUnauthorized)
		return
	case !found:
		http.NotFound(w, r)
		return
	case strings.Contains(r.URL.Path, "/manifests/"):
		w.Header().Set("Content-Type", "application/vnd.oci.image.manifest.v1+json")
		w.Header().Set("Docker-Content-Digest", lock.Digest(data))
	}
	w.Header().Set("Content-Length", strconv.Itoa(len(data)))
	if s.cut != nil && bytes.HasPrefix(data, []byte("\x1f\x8b")) {
		data = data[:len(data)/2]
		defer s.cut()
	}
	_, _ = w.Write(data)
}

// project is a folder with a spec, and with Helm settings of its own.
type project struct {
	*testing.T
	dir, settings, repository string
}

func newProject(t *testing.T, repository string) project {
	p := project{t, t.TempDir(), t.TempDir(), repository}
	t.Setenv("HELM_REPOSITORY_CONFIG", filepath.Join(p.settings, "repositories.yaml"))
	t.Setenv("HELM_REGISTRY_CONFIG", filepath.Join(p.settings, "registry.json"))
	t.Setenv("DOCKER_CONFIG", p.settings)
	// With one entry, the registry client does not ask the machine's own keychain.
	for _, name := range []string{"registry.json", "config.json"} {
		p.write(filepath.Join(p.settings, name), `{"auths": {"registry.example.com": {}}}`)
	}
	return p
}

func (p project) write(name, text string) {
	if err := os.WriteFile(source.RelativeTo(p.dir, name), []byte(text), 0o644); err != nil {
		p.Fatal(err)
	}
}

func (p project) name(file, version string) {
	p.write(file, "apiVersion: nodecfg/v1\nname: demo\nkubernetes: 1.34.3\ntargets: [helm]\n"+
		"charts: {app: {repository: "+strconv.Quote(p.repository)+", chart: agent, version: "+version+"}}\n")
}

func (p project) files() map[string]string {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(p.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = os.ReadFile(filepath.Join(p.dir, name))
			files[name] = string(data)
		}
		return err
	})
	if err != nil {
		p.Fatal(err)
	}
	return files
}

// vendor runs the command. If it is to fail, it must also change nothing.
func (p project) vendor(status int, says string, args ...string) {
	p.Helper()
	if len(args) == 0 {
		args = []string{p.dir}
	}
	var out bytes.Buffer
	before := p.files()
	got := cli.Run(append([]string{"vendor"}, args...), nil, &out, &out)
	if got != status || !strings.Contains(out.String(), says) {
		p.Fatalf("exit status %d, want %d and %q:\n%s", got, status, says, &out)
	}
	if status != 0 && !maps.Equal(before, p.files()) {
		p.Error("a failed run changed the folder")
	}
}

func (p project) builds(wantRule string) {
	p.Helper()
	result, err := compiler.Build(p.dir, compiler.Options{})
	if err != nil {
		p.Fatal(err)
	}
	rules := ""
	for _, d := range result.Diagnostics {
		rules += d.Rule
	}
	if rules != wantRule {
		p.Fatalf("got %v, want %q", result.Diagnostics, wantRule)
	}
}

func onBoth(t *testing.T, test func(p project, s *server)) {
	for _, scheme := range []string{"http", "oci"} {
		t.Run(scheme, func(t *testing.T) {
			s := newServer(t, httptest.NewServer)
			s.publish("1.0.0", pack(t, "1.0.0", ""))
			s.publish("2.0.0", pack(t, "2.0.0", ""))
			p := newProject(t, strings.Replace(s.URL, "http", scheme, 1)+"/charts/")
			p.name("nodecfg.yaml", "1.0.0")
			test(p, s)
		})
	}
}

const first = "vendor/charts/agent-1.0.0.tgz"

func TestFetchLockAndUpgrade(t *testing.T) {
	onBoth(t, func(p project, s *server) {
		p.builds("chart-not-vendored")
		p.vendor(0, "fetching agent 1.0.0\nfetched "+first)
		if !strings.Contains(p.files()[lock.FileName], lock.Digest(pack(p.T, "1.0.0", ""))) {
			p.Errorf("the lock is:\n%s", p.files()[lock.FileName])
		}
		s.edit(func() { s.requests = 0 })
		p.write(lock.FileName, "\uFEFF"+strings.ReplaceAll(p.files()[lock.FileName], "\n", "\r\n"))
		p.builds("")
		p.vendor(0, "is up to date")
		s.edit(func() {
			if s.requests > 0 {
				p.Error("a vendored chart was asked for again")
			}
		})

		p.write(first, string(pack(p.T, "1.0.0", "edited")))
		p.builds("chart-digest-changed")
		p.vendor(0, "fetched "+first)
		p.builds("")

		p.write("vendor/charts/mine.tgz", "not ours")
		p.name("nodecfg.yaml", "2.0.0")
		p.vendor(0, "removed "+first)
		if p.builds(""); len(p.files()) != 4 {
			p.Errorf("the folder has %d files", len(p.files()))
		}
	})
}

func TestFailuresChangeNothing(t *testing.T) {
	onBoth(t, func(p project, s *server) {
		p.vendor(0, "fetched")
		s.publish("3.0.0", []byte("<html>Sign in</html>"))
		s.publish("4.0.0", pack(p.T, "4.0.1", ""))
		refused := map[string]string{"9.0.0": "9.0.0", "3.0.0": "not a chart", "4.0.0": "version 4.0.1"}
		for version, says := range refused {
			p.name("nodecfg.yaml", version)
			p.vendor(2, says)
		}
		p.name("nodecfg.yaml", "2.x")
		p.vendor(1, "chart-source-invalid")
		p.name("nodecfg.yaml", "2.0.0")
		s.edit(func() { s.cut = func() {} })
		p.vendor(2, "broke off")

		ctx, interrupt := context.WithCancel(p.Context())
		defer interrupt()
		s.edit(func() { s.cut = interrupt })
		resolved, _ := spec.Load(build.Request{Path: p.dir, Files: source.Disk{}})
		before := p.files()
		_, err := vendoring.Run(ctx, []*spec.Spec{resolved}, vendoring.Options{Progress: func(string, int64, int64) {}})
		if err == nil || !maps.Equal(before, p.files()) {
			p.Errorf("an interrupted run gave %v, or changed the folder", err)
		}
	})
}

func TestRepublishedChartNeedsUpdate(t *testing.T) {
	onBoth(t, func(p project, s *server) {
		p.vendor(0, "fetched")
		s.publish("1.0.0", pack(p.T, "1.0.0", "changed"))
		p.write(first, "")
		p.vendor(2, "nodecfg vendor --update")
		p.write(lock.FileName, "<<<<<<< ours\n"+p.files()[lock.FileName])
		p.builds("chart-not-vendored")
		p.vendor(2, "merge conflict")
		p.vendor(0, "fetched", p.dir, "--update")
		p.builds("")
	})
}

func TestSpecsShareALock(t *testing.T) {
	onBoth(t, func(p project, _ *server) {
		p.vendor(0, "fetched")
		p.name("other.yaml", "2.0.0")
		p.vendor(0, "fetched", filepath.Join(p.dir, "other.yaml"))
		p.builds("")
	})
}

func TestHelmsCredentialsAreUsed(t *testing.T) {
	onBoth(t, func(p project, s *server) {
		s.edit(func() { s.password = "made-up" })
		p.vendor(2, "`helm re")
		p.write(filepath.Join(p.settings, "repositories.yaml"),
			"repositories: [{name: a, url: "+strconv.Quote(s.URL+"/charts")+", username: ci, password: made-up}]")
		p.write(filepath.Join(p.settings, "registry.json"), fmt.Sprintf(`{"auths": {%q: {"auth": %q}}}`,
			s.Listener.Addr(), base64.StdEncoding.EncodeToString([]byte("ci:made-up"))))
		p.vendor(0, "fetched")
	})
}

func TestPrivateAuthorityAndASecondHost(t *testing.T) {
	home, storage := newServer(t, httptest.NewTLSServer), newServer(t, httptest.NewServer)
	archive := pack(t, "v1.0.0", "")
	storage.publish("1.0.0", archive) // it refuses a request that has a password
	list := func(digest string) {
		home.edit(func() {
			home.password, home.files["/charts/index.yaml"] = "made-up", fmt.Appendf(nil,
				"entries: {agent: [{version: v1.0.0, digest: %q, urls: [%q]}]}",
				digest, storage.URL+"/charts/1.0.0.tgz")
		})
	}
	p := newProject(t, home.URL+"/charts")
	p.name("nodecfg.yaml", "1.0.0")
	p.vendor(2, "certificate")
	authority := filepath.Join(p.settings, "ca.pem")
	p.write(authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: home.Certificate().Raw})))
	p.write(filepath.Join(p.settings, "repositories.yaml"), fmt.Sprintf(
		"repositories: [{url: %q, username: ci, password: made-up, caFile: %q}]", p.repository, authority))
	list("abc")
	p.vendor(2, "the repository's index gives")
	list(strings.TrimPrefix(lock.Digest(archive), "sha256:"))
	p.vendor(0, "fetched")
	p.builds("")
}

func TestRecursive(t *testing.T) {
	onBoth(t, func(p project, s *server) {
		if err := os.Mkdir(filepath.Join(p.dir, "b"), 0o755); err != nil {
			p.Fatal(err)
		}
		p.name("b/nodecfg.yaml", "3.0.0")
		p.vendor(2, "3.0.0", "--recursive", p.dir)

		p.name("b/nodecfg.yaml", "1.0.0")
		p.name("b/other.yaml", "2.0.0")
		p.vendor(0, "/b/vendor/charts/agent-2.0.0.tgz", "--recursive", p.dir)
		if result, err := compiler.Check(p.dir, compiler.Options{}); err != nil || len(result.Diagnostics) > 0 {
			p.Fatal(result.Diagnostics, err)
		}

		requests := func(args ...string) (count int) {
			s.edit(func() { s.requests = 0 })
			p.vendor(0, "fetched", args...)
			s.edit(func() { count = s.requests })
			return count
		}
		p.name("b/other.yaml", "1.0.0")
		if one, all := requests("--update", p.dir), requests("--update", "--recursive", p.dir); all != one {
			p.Errorf("three specs with one chart made %d requests, and one spec %d", all, one)
		}
	})
}
