//go:build conformance

package conformance

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay/kindreplay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

// kindDefaultVersion is the Kubernetes version of the image that kind uses for a node that names no image.
const kindDefaultVersion = "1.37.0"

// kindCreate runs the real kind on a mock docker, in the folder of its file. It returns a folder with
// one folder per node, and kind's complaint if it failed. A version overrides every image.
func kindCreate(t *testing.T, config, version string) (nodes, complaint string) {
	t.Helper()
	nodes = t.TempDir()
	command := []string{
		"env", "-C", filepath.Dir(config), "MOCK_STATE=" + nodes, tool(t, "other", "kind"),
		"create", "cluster", "--retain", "--config", config, "--kubeconfig", filepath.Join(nodes, "kubeconfig"),
	}
	if version != "" {
		command = append(command, "--image", "kindest/node:v"+version)
	}
	if output, err := sandboxed(t, serverVersion, command...).CombinedOutput(); err != nil {
		if !strings.Contains(string(output), "ERROR: failed to create cluster") {
			t.Fatalf("kind did not run: %v\n%s", err, output)
		}
		return nodes, string(output)
	}
	return nodes, ""
}

func readKindFile(t *testing.T, config, version string) (*manifest.File, kube.Version) {
	t.Helper()
	file, found := manifest.Read(config, []byte(readFile(t, config)), false)
	if file == nil {
		t.Fatal(found)
	}
	given, _ := kube.ParseVersion(version)
	fallback, _ := kube.ParseVersion(kindDefaultVersion)
	versions := []kube.Version{given, file.Version(), fallback}
	return file, versions[slices.IndexFunc(versions, kube.Version.Known)]
}

// compareKind checks that kind gave each node the documents that the replay predicts, and returns the replay.
func compareKind(t *testing.T, config, version, nodes string) *kindreplay.Cluster {
	t.Helper()
	file, at := readKindFile(t, config, version)
	loaded, _ := kindreplay.Load(file.Kind())
	predicted, _ := kindreplay.Run(loaded, at, nil)
	written, _ := filepath.Glob(filepath.Join(nodes, "*/fs/kind/kubeadm.conf"))
	if len(written) != len(predicted.Nodes) || len(written) == 0 {
		t.Fatalf("kind wrote %v, and the replay has %d nodes", written, len(predicted.Nodes))
	}
	for _, node := range predicted.Nodes {
		text := readFile(t, nodes, node.Name, "fs/kind/kubeadm.conf")
		documents, _ := load.Documents("kubeadm.conf", []byte(text), load.Kubernetes)
		got, want := tree.NewList(nil, documents...), tree.NewList(nil, node.Documents...)
		if got, want = inKindOrder("", got), inKindOrder("", want); !fitsPrediction(got, want) {
			t.Errorf("%s:\n     kind: %s\npredicted: %s", node.Name, got, want)
		}
		inits := strings.Contains(readFile(t, nodes, node.Name, "exec.log"), "kubeadm init")
		if inits != node.Reads(kindreplay.InitKind) {
			t.Errorf("%s: that it runs init is %t", node.Name, inits)
		}
	}
	return predicted
}

// inKindOrder sorts what kind takes from Go maps, in any order: flags and labels.
// It drops what kubeadm passes over: nulls, and the second spelling of `kind` that a patch leaves behind.
func inKindOrder(key string, value *tree.Node) *tree.Node {
	switch {
	case value.Is(tree.Null) || key == "Kind":
		return nil
	case key == "node-labels" && value.IsScalar():
		return tree.NewString(strings.Join(slices.Sorted(strings.SplitSeq(value.Text, ",")), ","), nil)
	case value.Is(tree.List):
		list := tree.NewList(nil)
		for _, item := range value.Items {
			list.Items = append(list.Items, inKindOrder("", item))
		}
		if strings.HasSuffix(key, "xtraArgs") {
			slices.SortStableFunc(list.Items, func(a, b *tree.Node) int {
				return strings.Compare(a.Get("name").Str(), b.Get("name").Str())
			})
			return list.OrNil()
		}
		return list
	}
	return value.Sorted().Rewrite(func(field string, entry *tree.Node) *tree.Node {
		if field == "value" {
			field = value.Get("name").Str()
		}
		return inKindOrder(field, entry)
	})
}

func fitsPrediction(got, want *tree.Node) bool {
	if want == kindreplay.Unknowable {
		return got.Str() != ""
	}
	return got.Kind == want.Kind && got.Text == want.Text && slices.EqualFunc(got.Items, want.Items, fitsPrediction) &&
		slices.EqualFunc(got.Fields, want.Fields, func(a, b tree.Field) bool {
			return a.Key == b.Key && fitsPrediction(a.Value, b.Value)
		})
}

func unpackArchive(t *testing.T, name string) map[string]string {
	t.Helper()
	archive, err := txtar.ParseFile(name)
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func TestKindPatchesAsReplayed(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, unpackArchive(t, "testdata/kind.txtar"))
	configs, _ := filepath.Glob(filepath.Join(dir, "*.yaml"))
	for _, config := range configs {
		for _, version := range []string{"1.35.1", "1.36.1"} {
			t.Run(filepath.Base(config)+"@"+version, func(t *testing.T) {
				t.Parallel()
				nodes, complaint := kindCreate(t, config, version)
				if complaint != "" {
					t.Fatal(complaint)
				}
				compareKind(t, config, version, nodes)
			})
		}
	}
}

func TestKindTwinsAsReplayed(t *testing.T) {
	t.Parallel()
	specs, _ := filepath.Glob(repoPath(t, "examples/*/nodecfg.yaml"))
	var configs []string
	for _, spec := range append(specs, filepath.Join(writeFiles(t, unpackArchive(t, "testdata/kind.txtar")), "spec")) {
		found, _ := filepath.Glob(filepath.Join(buildSpec(t, spec), "*/kind/kind.yaml"))
		configs = append(configs, found...)
	}
	if len(configs) < 3 {
		t.Fatalf("too few twins: %v", configs)
	}
	for _, config := range configs {
		t.Run(filepath.Base(filepath.Dir(filepath.Dir(config))), func(t *testing.T) {
			t.Parallel()
			nodes, complaint := kindCreate(t, config, "")
			if complaint != "" {
				t.Fatal(complaint)
			}
			for _, node := range compareKind(t, config, "", nodes).Nodes {
				checkTwinNode(t, node, filepath.Join(nodes, node.Name))
			}
		})
	}
}

// checkTwinNode checks that a node's patches are where Docker mounts them, and that kubeadm takes its documents.
func checkTwinNode(t *testing.T, node *kindreplay.Node, state string) {
	t.Helper()
	if directory := node.Own().Get("patches", "directory").Str(); directory != "" {
		volume := regexp.MustCompile(`(?m)^--volume=(.*):` + filepath.Dir(directory) + `:ro$`)
		mount := volume.FindStringSubmatch(readFile(t, state, "run.args"))
		if mount == nil {
			t.Fatalf("%s: nothing is mounted for %s", node.Name, directory)
		}
		patch := filepath.Join(mount[1], filepath.Base(directory), "kubeletconfiguration+merge.yaml")
		if _, err := os.Stat(patch); err != nil {
			t.Error(err)
		}
	}
	if version := node.Version.String(); slices.Contains(kubeVersions, version) {
		config := filepath.Join(state, "fs/kind/kubeadm.conf")
		stdout(t, sandboxed(t, version, "kubeadm", "config", "validate", "--config", config))
	}
}

var (
	fixtureVersion = regexp.MustCompile(`^# check --kubernetes (\S+)`)
	// stopsKind matches the findings that say that kind itself fails, and not Docker or a node.
	stopsKind = regexp.MustCompile(`kind (would (stop|refuse)|refuses)`)
)

// TestKindAgreesWithTheRules gives the fixtures of the kind rules to the real kind. If kind refuses a file, nodecfg
// must report an error. If a finding says that kind refuses it, kind must. If kind accepts it, kind must patch the
// documents as the replay predicts.
func TestKindAgreesWithTheRules(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for _, topic := range []string{"kind", "kind_containerd", "kind_mounts", "kind_patches"} {
		maps.Copy(files, unpackArchive(t, repoPath(t, "schema/rules/testdata/"+topic+".txtar")))
	}
	dir := writeFiles(t, files)
	for name, text := range files {
		// The mock takes a node's version from its image's tag, which these lack.
		if strings.Contains(text, "nodecfg/v1") ||
			strings.HasPrefix(name, "kind-image-tag/") || strings.HasPrefix(name, "kind-image-invalid/") ||
			name == "kind-image-missing/bad.yaml" {
			continue
		}
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			config, version := filepath.Join(dir, name), ""
			if match := fixtureVersion.FindStringSubmatch(text); match != nil {
				version = match[1]
			}
			file, at := readKindFile(t, config, version)
			found := check.File(t.Context(), file, at, "")
			nodes, complaint := kindCreate(t, config, version)
			switch {
			case complaint != "" && !found.HasErrors():
				t.Errorf("no error, but kind says: %s", complaint)
			case complaint != "":
			case slices.ContainsFunc(found, func(d diag.Diagnostic) bool { return stopsKind.MatchString(d.Message) }):
				t.Errorf("kind accepts it, despite %v", found)
			default:
				compareKind(t, config, version, nodes)
			}
		})
	}
}
