//go:build conformance

package conformance

import (
	"cmp"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

var (
	v1beta3     = regexp.MustCompile(`(?m)^( +"apiVersion"|apiVersion): "?kubeadm\.k8s\.io/v1beta3`)
	yamlComment = regexp.MustCompile(`(?m)(^| )# .*`)
)

// oldFiles returns the v1beta3 files among the fixtures, and those that nodecfg writes for 1.30.
func oldFiles(t *testing.T) map[string]string {
	all := kubeadmFixtures(t)
	archive := readFile(t, repoPath(t, "internal/check/fix/testdata/migrate.txtar"))
	for _, file := range txtar.Parse([]byte(archive)).Files {
		all[path.Join("fix", path.Base(file.Name))] = string(file.Data)
	}
	out := buildSpec(t, writeFiles(t, map[string]string{"nodecfg.yaml": oldSpec}))
	for _, name := range []string{"nodes/cp1/init.yaml", "nodes/cp1/join.yaml", "pools/general/join.yaml"} {
		all["built/"+strings.ReplaceAll(name, "/", "-")] = readFile(t, out, "prod", name)
	}
	files := map[string]string{}
	for name, text := range all {
		// A file with no flags reads alike in both versions, so the newer fixtures serve too.
		if !strings.Contains(text, "xtraArgs") && strings.HasSuffix(name, "/good.yaml") {
			text = strings.ReplaceAll(text, "kubeadm.k8s.io/v1beta4", "kubeadm.k8s.io/v1beta3")
		}
		if v1beta3.MatchString(text) && !strings.HasSuffix(name, ".fixed") {
			files[name] = text
		}
	}
	return files
}

const oldSpec = `apiVersion: nodecfg/v1
name: prod
kubernetes: 1.30.3
targets: [kubeadm]
endpoint: 192.0.2.10:6443
featureGates: {MemoryQoS: true}
kubeadm:
  cluster: {etcd: {local: {extraArgs: [{name: snapshot-count, value: "5000"}]}}}
  init: {timeouts: {controlPlaneComponentHealthCheck: 7m}}
  join: {timeouts: {discovery: 3m}}
controlPlane:
  nodes: {cp1: {address: 192.0.2.11}}
  oidc: {issuerURL: "https://id.example.com", clientID: kubernetes, usernamePrefix: "oidc:"}
pools:
  general: {labels: {tier: web}, taints: ["dedicated=web:NoSchedule"], kubeletExtraArgs: {v: 2}}
`

// TestFixMigratesAsKubeadmDoes has kubeadm read each old file and its fixed copy, and write both out with all their
// defaults. That is what `config migrate` does, to a file of either version.
func TestFixMigratesAsKubeadmDoes(t *testing.T) {
	t.Parallel()
	const migrate = `cd "$1"; for f in */*.yaml */*.json; do
  kubeadm config migrate --old-config "$f" --new-config "$f.read" >"$f.log" 2>&1 || continue
  kubeadm config migrate --old-config "$2/$f" --new-config "$f.fixed" >"$f.log" 2>&1
  echo "$f"
done`
	files := oldFiles(t)
	for _, version := range []string{"1.31.4", serverVersion} {
		t.Run(version, func(t *testing.T) {
			old, fixed := writeFiles(t, files), writeFiles(t, files)
			_ = nodecfg(t, "check", "--fix", "--kubernetes", version, fixed).Run() // many fixtures have errors
			if patch, _ := nodecfg(t, "check", "--diff", "--kubernetes", version, fixed).Output(); len(patch) > 0 {
				t.Errorf("a second --fix would change more:\n%s", patch)
			}
			compared := 0
			read := stdout(t, sandboxed(t, version, "sh", "-c", migrate, "sh", old, fixed))
			for name := range strings.FieldsSeq(read) {
				text := readFile(t, fixed, name)
				if v1beta3.MatchString(text) {
					if !strings.Contains(text, "<<:") {
						t.Errorf("%s is not converted:\n%s", name, text)
					}
					continue
				}
				compared++
				want, got := asRead(t, filepath.Join(old, name+".read")), asRead(t, filepath.Join(old, name+".fixed"))
				if !strings.Contains(files[name], "ClusterConfiguration") { // kubeadm then makes up one in v1beta4
					want = withHealthTimeout(t, want, "")
				}
				if got = withHealthTimeout(t, got, text); !tree.Equal(want, got) {
					t.Errorf("%s: kubeadm's own has %s in place of %s",
						name, tree.Diff(got, want, nil), tree.Diff(want, got, nil))
				}
				for _, line := range yamlComment.FindAllString(files[name], -1) {
					if !strings.Contains(text, strings.TrimSpace(line)) {
						t.Errorf("%s has lost the comment %q", name, line)
					}
				}
			}
			if t.Logf("compared %d of %d files; kubeadm refuses most others", compared, len(files)); compared < 30 {
				t.Error("too few files were compared")
			}
		})
	}
}

// asRead returns kubeadm's output by kind. It sorts the flags, as kubeadm does only with those that it converts,
// and drops the tokens that it makes up.
func asRead(t *testing.T, file string) (byKind *tree.Node) {
	documents, _ := load.YAML(file, []byte(readFile(t, file)), load.Kubernetes)
	for _, document := range documents {
		for _, path := range replay.ArgumentPaths {
			if flags := document.Get(path...); flags != nil {
				document = document.WithPath(path, replay.FlagList(replay.FlagMap(flags)))
			}
		}
		written := readFile(t, strings.TrimSuffix(file, filepath.Ext(file)))
		tokens := tree.NewList(nil)
		for _, token := range document.Get("bootstrapTokens").List() {
			if !strings.Contains(written, token.Get("token").Str()) {
				token = token.Without("token")
			}
			tokens.Items = append(tokens.Items, token)
		}
		byKind = byKind.With(document.Get("kind").Str(), document.With("bootstrapTokens", tokens.OrNil()))
	}
	return byKind
}

// withHealthTimeout puts in the one value that kubeadm cannot show: `config migrate` overwrites it with 0s in a file
// that is v1beta4 already. So it is taken from the fixed text.
func withHealthTimeout(t *testing.T, read *tree.Node, text string) *tree.Node {
	path := []string{"InitConfiguration", "timeouts", "controlPlaneComponentHealthCheck"}
	if read.Get(path...) == nil {
		return read
	}
	written := ""
	documents, _ := load.YAML("fixed", []byte(text), load.Kubernetes)
	for _, document := range documents {
		if document.Get("kind").Str() == path[0] {
			written = document.Get(path[1:]...).Str()
		}
	}
	timeout, err := time.ParseDuration(cmp.Or(written, "4m"))
	if err != nil {
		t.Fatal(err)
	}
	return read.WithPath(path, tree.NewString(timeout.String(), nil))
}
