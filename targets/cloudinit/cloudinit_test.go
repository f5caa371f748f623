package cloudinit_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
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

type entry struct {
	Path        string `json:"path"`
	Content     string `json:"content"`
	Encoding    string `json:"encoding"`
	Permissions string `json:"permissions"`
}

func (e entry) data(t *testing.T) []byte {
	t.Helper()
	if e.Encoding == "" {
		return []byte(e.Content)
	}
	reader, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, strings.NewReader(e.Content)))
	if err != nil {
		t.Fatal(err)
	}
	data, err := io.ReadAll(reader)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestWritesTheFolderByteForByte(t *testing.T) {
	inputs := map[string]string{
		"empty": "", "no-newline": "a", "indented": "  a\nb\n", "blank-lines": "a\n\n \nb \n\n", "tab": "a\n\tb\n",
		"inner-blank": "a\n\n \n  b\n", "binary": "\x00\xff\r\n", "greek": "α\u0085\u2028\n", "newline": "\n",
		"script": "#!/bin/sh\necho ${HOME}\n", "marker": "---\n...\n", "long": strings.Repeat("a line\n", 500),
	}
	spec := head + "pools: {w: {}, win: {os: windows}}\nhost:\n  files:\n"
	for name := range inputs {
		spec += "    \"/opt/it's #1 ü/" + name + "\": " + name + "\n"
	}
	inputs["nodecfg.yaml"] = spec
	files := build(t, inputs)

	text := files["a/pools/w/user-data.yaml"].Data
	var config struct {
		WriteFiles []entry    `json:"write_files"`
		Commands   [][]string `json:"runcmd"`
	}
	if err := yaml.UnmarshalStrict(text, &config); err != nil || !bytes.HasPrefix(text, []byte("#cloud-config\n")) {
		t.Fatalf("%v\n%s", err, text)
	}
	if bytes.Contains(text, []byte("${")) {
		t.Error("a template would fill in the user data's ${…}")
	}
	for _, written := range config.WriteFiles {
		path := strings.Replace(written.Path, "/etc/kubernetes/nodecfg", "a/pools/w", 1)
		file, ok := files[path]
		if !ok || !bytes.Equal(written.data(t), file.Data) || file.Executable != (written.Permissions == "0755") {
			t.Errorf("%s is written as %+v, and is %q", path, written, file.Data)
		}
		delete(files, path)
	}
	for path := range files {
		if strings.HasPrefix(path, "a/pools/w/") != (path == "a/pools/w/user-data.yaml") {
			t.Errorf("the user data lacks %s", path)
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
host: {distribution: ubuntu-24.04, sysctls: {fs.inotify.max_user_instances: 8192}}
kubelet: {systemReserved: {cpu: 100m, memory: 256Mi}}
pools:
  general:
    labels: {example.com/pool: general}
    taints: ["example.com/spot=true:NoSchedule"]
    kubelet: {maxPods: 60}
`})
	if size := len(files["a/pools/general/user-data.yaml"].Data); size == 0 || size > 16384 {
		t.Errorf("the user data has %d bytes", size)
	}
}
