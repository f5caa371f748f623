package importer

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

var update = flag.Bool("update", false, "rewrite the expected specs and notes in testdata")

// expected names the member of a fixture that holds the spec, then the notes.
const expected = "expected"

func fixtures(t testing.TB) map[string]*txtar.Archive {
	t.Helper()
	names, _ := filepath.Glob("testdata/*.txtar")
	archives := map[string]*txtar.Archive{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		archives[name] = archive
	}
	return archives
}

func parse(t *testing.T, members ...txtar.File) (files []*manifest.File) {
	t.Helper()
	for _, member := range members {
		file, found := manifest.Read(member.Name, member.Data, false)
		if file == nil || found.HasErrors() {
			t.Fatal(found)
		}
		files = append(files, file)
	}
	return files
}

func compile(t *testing.T, spec []byte) *build.Result {
	t.Helper()
	result, err := compiler.Compile(build.Request{
		Path: "nodecfg.yaml", Files: source.Overlay{FS: source.Disk{}, Files: map[string][]byte{"nodecfg.yaml": spec}},
	})
	if err != nil {
		t.Fatalf("%v\n%s", err, spec)
	}
	return result
}

func TestFixtures(t *testing.T) {
	for name, archive := range fixtures(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			isExpected := func(f txtar.File) bool { return f.Name == expected }
			inputs := slices.DeleteFunc(slices.Clone(archive.Files), isExpected)
			result := roundTrip(t, parse(t, inputs...), kube.Version{})
			got := string(result.Spec)
			for _, note := range result.Notes {
				got += fmt.Sprintln("#", note)
			}
			for _, secret := range []string{"9a08jv", "e6a2eb85", "hunter2", "dXNlcjpw"} {
				if strings.Contains(got, secret) {
					t.Errorf("the secret %s is in the output", secret)
				}
			}
			if *update {
				archive.Files = slices.Concat(inputs, []txtar.File{{Name: expected, Data: []byte(got)}})
				if err := os.WriteFile(name, txtar.Format(archive), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if want := string(archive.Files[len(archive.Files)-1].Data); got != want {
				t.Errorf("got\n%s\nwant\n%s", got, want)
			}
		})
	}
}

// TestFolder runs the round trip on each kubeadm and kind file in the folder $NODECFG_IMPORT_FOLDER, as the
// first of $NODECFG_IMPORT_VERSIONS that it is valid for if it names none. By default it takes the examples' output.
func TestFolder(t *testing.T) {
	patterns := []string{
		"../../../examples/*/generated/*/kind/kind.yaml",
		"../../../examples/*/generated/*/nodes/*/init.yaml",
	}
	if folder := os.Getenv("NODECFG_IMPORT_FOLDER"); folder != "" {
		patterns = []string{filepath.Join(folder, "*.yaml")}
	}
	imported := 0
	for _, pattern := range patterns {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			t.Run(filepath.Base(name), func(t *testing.T) {
				data, err := os.ReadFile(name)
				if err != nil {
					t.Fatal(err)
				}
				file, found := manifest.Read(name, data, false)
				if found.HasErrors() || file.Kind() == nil && !strings.Contains(string(data), "kubeadm.k8s.io") {
					t.Skip("broken, or neither kubeadm's nor kind's")
				}
				roundTrip(t, []*manifest.File{file}, validVersion(t, file))
				imported++
			})
		}
	}
	if imported == 0 {
		t.Error("no file was imported")
	}
}

func validVersion(t *testing.T, file *manifest.File) kube.Version {
	t.Helper()
	candidates := []kube.Version{file.Version()}
	for _, text := range strings.Fields(os.Getenv("NODECFG_IMPORT_VERSIONS")) {
		version, _ := kube.ParseVersion(text)
		candidates = append(candidates, version)
	}
	for _, version := range candidates {
		if version.Minor >= kube.OldestMinor && !check.File(t.Context(), file, version, "").HasErrors() {
			return version
		}
	}
	t.Skip("valid for no version given")
	return kube.Version{}
}

func TestRefusals(t *testing.T) {
	kind := txtar.File{Name: "kind.yaml", Data: []byte("kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n")}
	old := txtar.File{
		Name: "old.yaml",
		Data: []byte("kind: ClusterConfiguration\napiVersion: kubeadm.k8s.io/v1beta3\n" +
			"kubernetesVersion: 1.23.1\n"),
	}
	kubelet := txtar.File{
		Name: "kubelet.yaml",
		Data: []byte("kind: KubeletConfiguration\napiVersion: kubelet.config.k8s.io/v1beta1\n"),
	}
	for _, test := range []struct {
		files         []txtar.File
		version, want string
	}{
		{[]txtar.File{kind}, "", "names no Kubernetes release"},
		{[]txtar.File{kind}, "1.34", "patch number"},
		{[]txtar.File{old}, "", "too old"},
		{[]txtar.File{kind, old}, "1.34.3", "import it alone"},
		{[]txtar.File{kubelet}, "1.34.3", "no InitConfiguration"},
	} {
		version, _ := kube.ParseVersion(test.version)
		if _, err := Import(parse(t, test.files...), version); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want an error with %q", err, test.want)
		}
	}
}

// FuzzImport takes an archive of files.
// Whatever they hold, a spec that is printed must parse, and compile without a crash.
func FuzzImport(f *testing.F) {
	for _, archive := range fixtures(f) {
		f.Add(txtar.Format(&txtar.Archive{Files: archive.Files[:len(archive.Files)-1]}), uint8(8))
		for _, member := range archive.Files {
			f.Add(txtar.Format(&txtar.Archive{Files: []txtar.File{member}}), uint8(10))
		}
	}
	f.Fuzz(func(t *testing.T, data []byte, minor uint8) {
		var files []*manifest.File
		for _, member := range txtar.Parse(data).Files {
			if file, _ := manifest.Read(member.Name+".yaml", member.Data, false); file != nil {
				files = append(files, file)
			}
		}
		if len(files) == 0 {
			return
		}
		version := kube.Version{Minor: kube.OldestMinor + int(minor)%(kube.NewestMinor-kube.OldestMinor+1), Patch: 1}
		for _, file := range files {
			check.File(t.Context(), file, version, "")
		}
		result, err := Import(files, version)
		if err != nil {
			return
		}
		documents, found := load.Documents("nodecfg.yaml", result.Spec, load.Spec)
		if len(documents) != 1 && found[0].Rule != "input-limit" {
			t.Fatalf("%v\n%s", found, result.Spec)
		}
		compile(t, result.Spec)
	})
}
