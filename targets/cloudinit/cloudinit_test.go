package cloudinit_test

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/ascii85"
	"encoding/base64"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/compiler"
)

const head = "apiVersion: nodecfg/v1\nname: a\nkubernetes: 1.34.3\ntargets: [kubeadm, cloud-init]\n"

func build(t *testing.T, inputs map[string]string) map[string]compiler.File {
	t.Helper()
	dir := t.TempDir()
	for name, text := range inputs {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	result, err := compiler.Build(dir, compiler.Options{})
	if err != nil || result.Err() != nil {
		t.Fatal(err, result.Err())
	}
	files := map[string]compiler.File{}
	for _, file := range result.Files {
		files[file.Path] = file
	}
	return files
}

// unpacked returns the files in a machine's user data.
func unpacked(t *testing.T, text []byte) map[string]compiler.File {
	t.Helper()
	var config struct {
		WriteFiles []struct{ Content, Encoding string } `json:"write_files"`
	}
	if err := yaml.Unmarshal(text, &config); err != nil || !bytes.HasPrefix(text, []byte("#cloud-config\n")) {
		t.Fatalf("%v\n%s", err, text)
	}
	content := strings.NewReader(config.WriteFiles[0].Content)
	packed := ascii85.NewDecoder(content)
	if config.WriteFiles[0].Encoding == "b64" {
		packed = base64.NewDecoder(base64.StdEncoding, content)
	}
	stream, err := gzip.NewReader(packed)
	if err != nil {
		t.Fatal(err)
	}
	plain, err := io.ReadAll(stream) // to the end, where the checksum is
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]compiler.File{}
	for archive := tar.NewReader(bytes.NewReader(plain)); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files
		} else if err != nil {
			t.Fatal(err)
		}
		data, _ := io.ReadAll(archive)
		files[header.Name] = compiler.File{Data: data, Executable: header.Mode == 0o755}
	}
}

func TestHoldsEachFolderByteForByte(t *testing.T) {
	inputs := map[string]string{
		"empty": "", "binary": "\x00\xff\r\n", "script": "#!/bin/sh\n", "long": strings.Repeat("a line\n", 9000),
		strings.Repeat("n", 200): "a long name",
	}
	spec := head + "pools: {w: {nodes: {a: {}, b: {labels: {a: b}}}}, bare: {host: null}, win: {os: windows}}\n" +
		"host:\n  files:\n"
	for name := range inputs {
		spec += "    \"/opt/it's #1 ü/" + name + "\": " + name + "\n"
	}
	inputs["nodecfg.yaml"] = spec
	files := build(t, inputs)

	for _, folder := range []string{"a/nodes/a/", "a/nodes/b/", "a/pools/bare/", "a/pools/control-plane/"} {
		held := unpacked(t, files[folder+"user-data.yaml"].Data)
		for path, want := range files {
			if name, inside := strings.CutPrefix(path, folder); inside && name != "user-data.yaml" {
				if got, ok := held[name]; !ok || !bytes.Equal(got.Data, want.Data) ||
					got.Executable != want.Executable {
					t.Errorf("the user data lacks %s, or differs from it", path)
				}
				delete(held, name)
			}
		}
		if len(held) > 0 {
			t.Errorf("the user data of %s has %d more files", folder, len(held))
		}
	}
	if _, ok := files["a/pools/win/user-data.yaml"]; ok {
		t.Error("a Windows pool has user data")
	}
}

func TestAnOrdinaryWorkerFitsAWS(t *testing.T) {
	files := build(t, map[string]string{"nodecfg.yaml": head + `
endpoint: api.example.com:6443
network: {pods: 10.244.0.0/16}
host:
  distribution: ubuntu-24.04
  proxy: {http: "http://proxy.example.com:3128"}
  modules: [nvme_tcp]
  sysctls: {fs.inotify.max_user_instances: 8192}
containerd: {registries: {docker.io: {mirrors: ["https://mirror.example.com"]}}}
kubelet: {systemReserved: {cpu: 100m, memory: 256Mi}}
pools:
  general:
    labels: {example.com/pool: general}
    taints: ["example.com/spot=true:NoSchedule"]
    kubelet: {maxPods: 60}
`})
	if size := len(files["a/pools/general/user-data.yaml"].Data); size == 0 || size > 16384 {
		t.Errorf("the user data has %d bytes; apply.sh and its parts take nearly all of them", size)
	}
}
