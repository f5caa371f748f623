package powershell

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// windowsCluster has a control plane, and a Windows pool with the nodes win1 and win2.
func windowsCluster(kubernetes, settings string) *cluster.Cluster {
	origin := &tree.Origin{File: "nodecfg.yaml"}
	controlPlane := &cluster.Pool{Name: cluster.ControlPlanePool, OS: kube.Linux}
	controlPlane.Unnamed = &cluster.Machine{Pool: controlPlane}
	pool := &cluster.Pool{Name: "win", OS: kube.Windows}
	pool.Unnamed = &cluster.Machine{Pool: pool, Kubelet: &cluster.Kubelet{}, Windows: tree.MustJSON(settings, origin)}
	for _, name := range []string{"win1", "win2"} {
		node := *pool.Unnamed
		node.Name = tree.NewString(name, origin)
		pool.Nodes = append(pool.Nodes, &node)
	}
	version, _ := kube.ParseVersion(kubernetes)
	return &cluster.Cluster{Name: "prod", Version: version, Pools: []*cluster.Pool{controlPlane, pool}}
}

func emitted(c *cluster.Cluster) map[string][]byte {
	files := map[string][]byte{}
	for _, file := range Emit(c) {
		files[file.Path] = file.Data
	}
	return files
}

func TestParameters(t *testing.T) {
	files := emitted(windowsCluster("1.30.3", `{"containerdVersion": "v1.7.27", "crictlVersion": null,
		"skipHypervisorSupportCheck": true, "cniBinPath": "c:/$it's"}`))
	for path, want := range map[string]string{
		"nodes/win1/PrepareNode.psd1": "@{\n    KubernetesVersion = 'v1.30.3'\n    HostnameOverride  = 'win1'\n}\n",
		"pools/win/PrepareNode.psd1":  "@{\n    KubernetesVersion = 'v1.30.3'\n}\n",
		"pools/win/Install-Containerd.psd1": `@{
    ContainerDVersion          = '1.7.27'
    crictlVersion              = '1.30.1'
    skipHypervisorSupportCheck = $true
    CNIBinPath                 = 'c:/$it''s'
}
`,
	} {
		if got := string(files[path]); got != artifact.Header+want {
			t.Errorf("%s:\n%s\nwant:\n%s", path, got, want)
		}
	}
	if len(files) != 15 {
		t.Errorf("got %d files, want five for each Windows folder", len(files))
	}
}

func TestEqualFilesShareTheirBytes(t *testing.T) {
	files := emitted(windowsCluster("1.34.3", `{}`))
	for _, name := range []string{"Apply.ps1", "Join.ps1", "Install-Containerd.psd1"} {
		if &files["nodes/win1/"+name][0] != &files["nodes/win2/"+name][0] {
			t.Errorf("%s is copied per node", name)
		}
	}
}

func TestFilesAreASCIIOrMarkedAsUTF8(t *testing.T) {
	for path, data := range emitted(windowsCluster("1.34.3", `{"cniBinPath": "c:/сеть"}`)) {
		text, marked := strings.CutPrefix(string(data), "\uFEFF")
		if marked == isASCII(text) || marked != strings.HasSuffix(path, "Install-Containerd.psd1") {
			t.Errorf("%s: byte order mark %t, ASCII %t", path, marked, isASCII(text))
		}
	}
}

func TestEveryMinorHasSuitableDefaults(t *testing.T) {
	for minor := kube.OldestMinor; minor <= kube.NewestMinor; minor++ {
		version := kube.Version{Minor: minor}
		for _, key := range []string{"containerdVersion", "crictlVersion"} {
			value := runtimeTable(version).Get(key, "default")
			if value == nil {
				t.Fatalf("schema/powershell.cue has no %s for 1.%d", key, minor)
			}
			if found := checkRelease(version, key, value); found != nil {
				t.Errorf("1.%d: %v", minor, found)
			}
		}
	}
}

func TestCheck(t *testing.T) {
	for _, test := range []struct{ kubernetes, settings, want string }{
		{"1.34.3", `{"containerdVersion": "1.7.27", "crictlVersion": "v1.30.0", ` +
			`"cniBinPath": "C:\\Program Files (x86)\\$cni"}`, ""},
		{"1.34.3", `{"containerdVersion": "2.2.0-rc.1"}`, ""},
		{"1.35.0-rc.1", `{}`, "error windows-prerelease-version"},
		{"1.34.3", `{"containerdVersion": "1.7"}`, "error windows-runtime-version-malformed"},
		{"1.34.3", `{"crictlVersion": "1.34.0 "}`, "error windows-runtime-version-malformed"},
		{"1.26.3", `{"containerdVersion": "1.5.18"}`, "error windows-runtime-too-old"},
		{"1.36.0", `{"containerdVersion": "1.7.27"}`, "warning windows-runtime-too-old"},
		{"1.30.0", `{"crictlVersion": "1.25.0"}`, "warning windows-runtime-too-old"},
		{"1.34.3", `{"cniBinPath": ""}`, "error windows-cni-path-unusable"},
		{"1.34.3", `{"cniBinPath": "c:/opt\ncni"}`, "error windows-cni-path-unusable"},
		{"1.34.3", `{"cniConfigPath": "c:/it's"}`, "error windows-cni-path-unusable"},
		{"1.34.3", `{"cniConfigPath": "c:/réseau"}`, "warning windows-cni-path-unusable"},
	} {
		var got []string
		for _, d := range Check(windowsCluster(test.kubernetes, test.settings)) {
			got = append(got, fmt.Sprint(d.Severity, " ", d.Rule))
			if !slices.Equal(d.Record().Affects, []string{"prod/nodes/win1", "prod/nodes/win2", "prod/pools/win"}) {
				t.Errorf("%s affects %v", d.Rule, d.Subjects)
			}
		}
		if strings.Join(got, ", ") != test.want {
			t.Errorf("%s on %s: got %q, want %q", test.settings, test.kubernetes, got, test.want)
		}
	}
}

func TestPrereleaseWithoutWindowsIsFine(t *testing.T) {
	c := windowsCluster("1.35.0-rc.1", `{}`)
	c.Pools = c.Pools[:1]
	if found := Check(c); found != nil {
		t.Error(found)
	}
}
