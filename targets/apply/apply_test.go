package apply_test

import (
	"bytes"
	"compress/gzip"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
)

// scriptsOf builds a spec, and returns apply.sh and the files of apply/ by folder and path.
func scriptsOf(t *testing.T, spec string) map[string]map[string]string {
	t.Helper()
	folders := map[string]map[string]string{}
	for _, file := range buildtest.Valid(t, buildtest.Head+"1.34.3\ntargets: [kubeadm]\n"+spec).Files() {
		parts := strings.SplitN(file.Path, "/", 4)
		if len(parts) < 4 || !strings.HasPrefix(parts[3], "apply") {
			continue
		}
		if folders[parts[2]] == nil {
			folders[parts[2]] = map[string]string{}
		}
		folders[parts[2]][parts[3]] = string(file.Data)
	}
	return folders
}

const pools = `pools:
  bare: {}
  deb: {host: {distribution: debian-13}}
  rpm: {host: {distribution: rhel-10}}
  image: {host: {packages: preinstalled}}
  win: {os: windows}
`

func TestEachMachineGetsOnlyItsParts(t *testing.T) {
	folders := scriptsOf(t, pools)
	for folder, want := range map[string]string{
		"control-plane": "control-plane.sh settings.sh",
		"bare":          "kubelet.kubeadm settings.sh",
		"image":         "host.sh kubelet.kubeadm settings.sh",
		"deb":           "apt.sh host.sh kubelet.kubeadm packages.sh settings.sh",
		"rpm":           "dnf.sh host.sh kubelet.kubeadm packages.sh settings.sh",
	} {
		got := strings.ReplaceAll(strings.Join(slices.Sorted(maps.Keys(folders[folder])), " "), "apply/", "")
		if got != "apply.sh "+want {
			t.Errorf("%s has %s, want apply.sh %s", folder, got, want)
		}
		if folders[folder]["apply.sh"] != folders["bare"]["apply.sh"] {
			t.Errorf("%s has a script of its own", folder)
		}
	}
	if folders["win"] != nil {
		t.Error("a Windows machine has apply.sh")
	}
}

// AWS takes 16 KB of user data, which is 12 KB before base64, and the rest of a folder needs 2 KB of that.
func TestAWorkersScriptsLeaveRoomInUserData(t *testing.T) {
	files := scriptsOf(t, pools)["deb"]
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	for _, name := range []string{"apply.sh", "apply/apt.sh", "apply/host.sh", "apply/packages.sh"} {
		_, _ = writer.Write([]byte(files[name])) // a buffer takes everything
	}
	if _ = writer.Close(); packed.Len() > 10<<10 {
		t.Errorf("the scripts take %d bytes gzipped", packed.Len())
	}
}

func TestSettings(t *testing.T) {
	for _, c := range []struct{ spec, folder, want string }{
		{"endpoint: api.example.com", "control-plane", "endpoint=api.example.com:6443"},
		{"endpoint: api.example.com\nkubeadm: {init: {localAPIEndpoint: {bindPort: 8443}}}", "control-plane",
			"endpoint=api.example.com:8443"},
		{"", "control-plane", "cluster=demo"},
		{"machine: {memory: 64Gi, swap: 0}", "control-plane", "memory_kib=67108864\nhas_swap=none"},
		{"containerd: {version: 2.1.5}", "control-plane", "programs=(kubeadm=1.34.3 kubelet=1.34.3 containerd=2.1)"},
		{"kubeadm: {init: {skipPhases: [addon/kube-proxy]}}", "control-plane", "addons=(coredns)"},
		{"kubeadm: {init: {skipPhases: [addon/kube-proxy]}}", "control-plane", "init_again=addon/kube-proxy,preflight"},
		{"kubeadm: {cluster: {certificatesDir: \"/var/it's $pki\"}}", "control-plane", `pki='/var/it'\''s $pki'`},
		{"network: {services: 'fd00:1::/112'}\ncontrolPlane: {nodes: {cp1: {address: '2001:DB8:0::1'}}}", "cp1",
			"addresses=(2001:db8::1)"},
	} {
		if got := scriptsOf(t, c.spec)[c.folder]["apply/settings.sh"]; !strings.Contains(got, "\n"+c.want+"\n") {
			t.Errorf("%s: want %s in\n%s", c.spec, c.want, got)
		}
	}
}
