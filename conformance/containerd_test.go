//go:build conformance

package conformance

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"maps"
	"net/http/httptest"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/containerd"
)

// containerdSuites are the Debian suites that have containerd 1.6, 1.7 and 2.
var containerdSuites = []string{"bookworm", "trixie", "forky"}

// realContainerd is one installed binary.
type realContainerd struct {
	folder  string
	release containerd.Release
}

func eachContainerd(t *testing.T, test func(*testing.T, realContainerd)) {
	t.Helper()
	t.Parallel()
	for _, suite := range containerdSuites {
		t.Run(suite, func(t *testing.T) {
			t.Parallel()
			c := realContainerd{folder: filepath.Dir(tool(t, "containerd-"+suite, "containerd"))}
			words := strings.Fields(stdout(t, c.command(t, "containerd", "--version")))
			var ok bool
			if c.release, ok = containerd.ParseRelease(words[2]); !ok {
				t.Fatalf("no release in %q", words)
			}
			t.Logf("containerd %s", c.release)
			test(t, c)
		})
	}
}

func (c realContainerd) command(t *testing.T, command ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.Command(repoPath(t, "conformance/lab/sandbox"), command...)
	cmd.Env = []string{"PATH=" + c.folder + ":" + repoPath(t, "conformance/lab") + ":/usr/sbin:/usr/bin:/sbin:/bin"}
	return cmd
}

// run gives files to an action of lab/containerd-run.
func (c realContainerd) run(t *testing.T, action string, files ...string) {
	t.Helper()
	stdout(t, c.command(t, slices.Concat([]string{"containerd-run", action}, files)...))
}

func readTOML(t *testing.T, file string) *tree.Node {
	t.Helper()
	table, found := load.TOML(file, []byte(readFile(t, file)))
	if table == nil {
		t.Fatal(found)
	}
	return table
}

// replay returns what nodecfg makes of a file.
func (c realContainerd) replay(t *testing.T, file string) *containerd.Config {
	t.Helper()
	document := source.Document{Name: file, Path: file, Data: []byte(readFile(t, file))}
	config, _ := containerd.Read(source.Disk{}, document).Run(c.release, kube.Linux)
	return config
}

// settingsOf flattens a configuration, less the zero values and what depends on the machine.
func settingsOf(config *tree.Node) map[string]string {
	settings := map[string]string{}
	for path, value := range config.Without("imports").Leaves() {
		text := encode.TOMLValue(value)
		zero := slices.Contains([]string{`""`, `"0s"`, "0", "0.0", "false", "[]", "{}"}, text)
		if !zero && !slices.Contains(path, "platforms") && !slices.Contains(path, "unpack_config") {
			settings[encode.TOMLKey(path...)] = text
		}
	}
	return settings
}

// builtInOtherwise are the defaults in which Debian's builds differ from the tables: Debian patches the first two, and
// the others changed in later patch releases. Each has the tables' value.
var builtInOtherwise = map[string]string{
	`plugins."io.containerd.grpc.v1.cri".cni.bin_dir`:            `"/opt/cni/bin"`,
	`plugins."io.containerd.cri.v1.runtime".cni.bin_dirs`:        `["/opt/cni/bin"]`,
	`plugins."io.containerd.internal.v1.tracing".sampling_ratio`: "",
	`plugins."io.containerd.internal.v1.tracing".service_name`:   "",
}

// compareDump fails unless the dump of a file equals its replay.
func (c realContainerd) compareDump(t *testing.T, file string) {
	t.Helper()
	dump, effective := readTOML(t, file+".out"), c.replay(t, file).Effective
	// containerd 2 also prints the tables that no plugin of its release reads.
	dump = dump.With("plugins", dump.Get("plugins").Rewrite(func(name string, table *tree.Node) *tree.Node {
		if effective.Get("plugins", name) == nil && (name == "cri" || containerd.IsPlugin(name)) {
			return nil
		}
		return table
	}))
	dumped, replayed := settingsOf(dump), settingsOf(effective)
	all := maps.Clone(dumped)
	maps.Copy(all, replayed)
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		usual, otherwise := builtInOtherwise[name]
		if dumped[name] != replayed[name] && (!otherwise || replayed[name] != usual) {
			differences = append(differences, fmt.Sprintf("%s: real %s, replay %s", name, dumped[name], replayed[name]))
		}
	}
	if differences != nil {
		t.Errorf("%s\n%s\n%s", strings.Join(differences, "\n"), readFile(t, file+".log"), readFile(t, file))
	}
}

// refusals are the rules whose errors say that containerd exits, or serves no CRI.
var refusals = []string{
	"syntax", "duplicate-key", "file-encoding", "containerd-import-missing", "containerd-config-version",
	"containerd-cri-disabled", "containerd-plugin-name", "containerd-setting-type", "containerd-duration-invalid",
	"containerd-value-invalid", "containerd-folders", "containerd-streaming", "containerd-proxy-plugin",
	"containerd-snapshotter", "containerd-default-runtime", "containerd-runtime-setting", "containerd-cni-folder",
	"containerd-registry-conflict", "containerd-address-invalid",
}

// notAtStart are the fixtures on which the start says nothing about nodecfg's verdict.
var notAtStart = []string{
	"containerd-import-missing/bad.toml",            // a warning, as the machine may have the file
	"containerd-setting-type/bad-option.toml",       // it fails with the first pod
	"containerd-runtime-setting/bad-sandboxer.toml", // so does this
	"containerd-address-invalid/bad-scheme.toml",    // it serves, but on another socket
}

// Every config.toml among the rules' fixtures is started on every release, whichever it was written for.
func TestContainerdStartsUnlessRefused(t *testing.T) {
	eachContainerd(t, func(t *testing.T, c realContainerd) {
		dir := t.TempDir()
		var files []string
		archives, _ := filepath.Glob(repoPath(t, "schema/rules/testdata/containerd_*.txtar"))
		for _, name := range archives {
			archive := txtar.Parse([]byte(readFile(t, name)))
			for _, file := range archive.Files {
				document := source.Document{Name: file.Name, Path: file.Name, Data: file.Data}
				writeFile(t, filepath.Join(dir, file.Name), string(file.Data))
				if containerd.Recognise(document) == containerd.ConfigKind && !slices.Contains(notAtStart, file.Name) &&
					!strings.Contains(file.Name, ".d/") {
					files = append(files, filepath.Join(dir, file.Name))
				}
			}
		}
		c.run(t, "start", files...)
		refused := 0
		for _, file := range files {
			result, err := compiler.Check(file, compiler.Options{Containerd: c.release.String(), OS: "linux"})
			if err != nil {
				t.Fatal(err)
			}
			// Early patch releases, such as 1.6.20, take any later version for 2, and ignore its tables.
			if c.release.Minor == 106 && slices.ContainsFunc(result.Diagnostics, func(d compiler.Diagnostic) bool {
				return d.Rule == "containerd-config-version"
			}) {
				continue
			}
			predicted := slices.ContainsFunc(result.Diagnostics, func(d compiler.Diagnostic) bool {
				return d.Severity == "error" && slices.Contains(refusals, d.Rule)
			})
			serves := strings.TrimSpace(readFile(t, file+".out")) == "serves"
			if !serves {
				refused++
			}
			if serves == predicted {
				log := slices.DeleteFunc(strings.Split(readFile(t, file+".log"), "\n"), func(line string) bool {
					return strings.Contains(line, "level=info")
				})
				t.Errorf("%s: serves is %v, but nodecfg says %v\n%s",
					file, serves, result.Diagnostics, strings.Join(log, "\n"))
			}
		}
		t.Logf("%d files, %d refused", len(files), refused)
		if refused == 0 || refused == len(files) {
			t.Error("the verdicts are all alike")
		}
	})
}

const mirrorSpec = `apiVersion: nodecfg/v1
name: prod
kubernetes: 1.34.3
targets: [kubeadm]
containerd:
  version: %s
  registries:
    registry.test:
      mirrors:
        - {url: "https://127.0.0.1:5443/v2/project", overridePath: true, ca: ca.crt}
        - {url: "https://127.0.0.1:5443/untrusted"}
        - {url: "https://127.0.0.1:5443/cache", skipVerify: true, headers: {X-Team: a}}
      server: https://127.0.0.1:5443/origin
      ca: ca.crt
    ported.test:5000: {server: "https://127.0.0.1:5443", ca: ca.crt, headers: {X-Team: b}}
    _default:
      server: https://127.0.0.1:5443/others
      ca: ca.crt
`

func TestContainerdFollowsHostsFiles(t *testing.T) {
	eachContainerd(t, func(t *testing.T, c realContainerd) {
		certificate, key := loopbackCertificate(t)
		spec := fmt.Sprintf(mirrorSpec, c.release)
		dir := writeFiles(t, map[string]string{"nodecfg.yaml": spec, "ca.crt": certificate, "key": key})
		root := filepath.Join(buildSpec(t, dir), "prod/pools/control-plane/root")
		got := stdout(t, c.command(t, "sh", "-c", `cp -r "$0/etc" / && exec "$@"`, root,
			program(t, "conformance/lab/emptyregistry"), "127.0.0.1:5443", dir+"/ca.crt", dir+"/key",
			"containerd-run", "pull", "/etc/containerd/config.toml",
			"registry.test/app:1", "ported.test:5000/app:2", "other.test/app:3"))
		want := `/v2/project/app/manifests/1 team=
/cache/v2/app/manifests/1 team=a
/origin/v2/app/manifests/1 team=
/v2/app/manifests/2 team=b
/others/v2/app/manifests/3 team=
`
		if got != want {
			t.Errorf("the registry saw:\n%swant:\n%s", got, want)
		}
	})
}

// loopbackCertificate returns the self-signed certificate for 127.0.0.1 that Go's tests use, and its key.
func loopbackCertificate(t *testing.T) (certificate, key string) {
	t.Helper()
	server := httptest.NewUnstartedServer(nil)
	server.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	server.StartTLS()
	defer server.Close()
	pair := server.TLS.Certificates[0]
	der, err := x509.MarshalPKCS8PrivateKey(pair.PrivateKey)
	if err != nil {
		t.Fatal(err)
	}
	return string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})),
		string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}))
}
