//go:build conformance

package conformance

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/targets/act"
)

// windowsMachine is a folder that testdata/windows/apply-host.ps1 makes drive C: of.
type windowsMachine struct {
	t     *testing.T
	drive string
	// folder is the machine's folder in the latest build.
	folder string
}

// build builds a spec with these settings for the node win1.
func (m *windowsMachine) build(version, settings string) {
	m.t.Helper()
	spec := "apiVersion: nodecfg/v1\nname: prod\ntargets: [kubeadm, powershell]\nkubernetes: " + version +
		"\npools: {win: {os: windows, nodes: {win1: {address: 192.0.2.41, " + settings + "}, win2: {}}}}\n"
	out := buildSpec(m.t, writeFiles(m.t, map[string]string{"nodecfg.yaml": spec}))
	m.folder = filepath.Join(out, "prod/nodes/win1")
}

// run syncs the folder, takes an act with more arguments, and checks a part of the output and all that the mocks saw.
func (m *windowsMachine) run(name, arguments, fault, prints string, calls ...string) {
	m.t.Helper()
	writeFile(m.t, filepath.Join(m.drive, "calls"), "")
	// The mocks live in this PowerShell, so the script must run in it too.
	script := strings.Replace(act.For(name, kube.Windows, nil).Script(),
		"powershell -NoProfile -ExecutionPolicy Bypass -File", "&", 1)
	commands := "$Folder = " + encode.PowerShell(m.folder) + "\n" + act.For("sync", kube.Windows, nil).Script()
	cmd := pwsh(m.t, "apply-host.ps1", m.drive, commands+"\n"+script+" "+arguments)
	cmd.Env = append(cmd.Env, "FAULT="+fault)
	output := stdout(m.t, cmd)
	got, want := strings.TrimSpace(readFile(m.t, m.drive, "calls")), strings.Join(calls, "\n")
	if got != want || !strings.Contains(output, prints) {
		m.t.Fatalf("%s called:\n%s\nwant:\n%s\nand must print %q:\n%s", name, got, want, prints, output)
	}
}

// leavesAlone fails the test if a step changes any file but the synced folder and the log of calls.
func (m *windowsMachine) leavesAlone(step func()) {
	m.t.Helper()
	files := func() map[string]string {
		texts := map[string]string{}
		err := filepath.WalkDir(m.drive, func(path string, entry os.DirEntry, err error) error {
			scratch := strings.Contains(path, "/k/staging/") || strings.Contains(path, "/archive/")
			if err == nil && entry.Type().IsRegular() && !scratch && entry.Name() != "calls" {
				texts[path] = readFile(m.t, path)
			}
			return err
		})
		if err != nil {
			m.t.Fatal(err)
		}
		return texts
	}
	before := files()
	if step(); !maps.Equal(before, files()) {
		m.t.Fatal("the machine's files changed")
	}
}

func (m *windowsMachine) wantFile(path, part string, present bool) {
	m.t.Helper()
	if text, _ := os.ReadFile(filepath.Join(m.drive, path)); strings.Contains(string(text), part) != present {
		m.t.Errorf("%s has %q: %t, want %t\n%s", path, part, !present, present, text)
	}
}

const (
	windowsConfig     = "var/lib/kubelet/config.yaml"
	windowsFlags      = "var/lib/kubelet/kubeadm-flags.env"
	windowsInstall    = "Install-Containerd 1.7.34 1.34.0 False [] []\nstart containerd\nPrepareNode v1.34.3 win1"
	windowsJoin       = "kubeadm v1.34.3 join --config /k/nodecfg/join.yaml"
	windowsRender     = `kubeadm v1.34.3 upgrade node phase kubelet-config --patches C:\k\nodecfg\patches`
	restartKubelet    = "stop kubelet\nstart kubelet"
	restartContainerd = "stop kubelet\nstop containerd\nstart containerd\nstart kubelet"
)

func joinedWindowsMachine(t *testing.T) *windowsMachine {
	m := &windowsMachine{t: t, drive: windowsDrive(t, t.TempDir(), nil)}
	m.build("1.34.3", "")
	m.leavesAlone(func() { m.run("preview", "", "", "join the cluster") })
	m.run("apply", "", "", "exit 0", windowsInstall, windowsJoin)
	return m
}

func TestApplyOnWindowsChangesSettings(t *testing.T) {
	t.Parallel()
	m := joinedWindowsMachine(t)
	if faults := stdout(t, pwsh(t, "syntax.ps1", filepath.Join(m.folder, "Apply.ps1"))); faults != "" {
		t.Error(faults)
	}
	m.leavesAlone(func() { m.run("apply", "", "", "exit 0", windowsRender) })

	const mirror = "containerd: {registries: {docker.io: {mirrors: ['https://mirror.example.com']}}"
	m.build("1.34.3", "kubelet: {maxPods: 60}, kubeletExtraArgs: {v: 2}, "+mirror+"}")
	// This config.toml is Install-Containerd.ps1's, and somebody may have edited it.
	m.leavesAlone(func() { m.run("apply", "", "", "exit 4") })
	m.run("apply", "-Overwrite", "killed-before-containerd", "", windowsRender, "stop kubelet", "stop containerd")
	m.run("apply", "", "", "exit 0", windowsRender, "start containerd", "start kubelet")
	m.wantFile(windowsFlags,
		`"--hostname-override=win1 --pod-infra-container-image=pause --node-ip=192.0.2.41 --v=2"`, true)
	const hosts = "Program Files/containerd/certs.d/docker.io/hosts.toml"
	m.wantFile(hosts, "mirror.example.com", true)

	m.build("1.34.3", "kubelet: {maxPods: 13}, "+mirror+"}")
	m.leavesAlone(func() {
		m.run("apply", "", "", "kubelet did not come back", windowsRender, restartKubelet, restartKubelet)
	})
	m.build("1.34.3", mirror+", config: {root: 'C:/unreachable'}}")
	m.leavesAlone(func() {
		m.run("apply", "", "", "containerd did not come back", windowsRender,
			"stop kubelet", "stop containerd", "start containerd",
			"stop containerd", "start containerd", "start kubelet")
	})

	m.build("1.34.3", "kubelet: {maxPods: 60}, kubeletExtraArgs: {v: 2}, labels: {a: b}, containerd: {version: 1.7.34}")
	m.run("apply", "", "", "exit 0", windowsRender)
	m.wantFile(hosts, "mirror.example.com", false)

	writeFile(t, filepath.Join(m.drive, windowsConfig), readFile(t, m.drive, windowsConfig)+"podPidsLimit: 9\n")
	m.leavesAlone(func() { m.run("apply", "", "", "+ podPidsLimit: 9") })
	m.folder = filepath.Join(m.folder, "../win2")
	m.leavesAlone(func() { m.run("apply", "-Overwrite", "", "this machine is the node win1") })
	for settings, refusal := range map[string]string{
		"kubeletExtraArgs: {root-dir: /data}": "needs a new join",
		"machine: {cpus: 8}":                  "The spec says 8 CPUs",
	} {
		m.build("1.34.3", settings)
		m.leavesAlone(func() { m.run("apply", "-Overwrite", "", refusal) })
	}
}

func TestApplyOnWindowsUpgrades(t *testing.T) {
	t.Parallel()
	m := joinedWindowsMachine(t)

	// As on a machine that Join.ps1 joined, and whose flags and fields were then edited.
	if err := os.RemoveAll(filepath.Join(m.drive, "k/nodecfg-state")); err != nil {
		t.Fatal(err)
	}
	for file, edit := range map[string][2]string{
		windowsFlags:  {"--node-ip", "--max-pods=9 --node-ip"},
		windowsConfig: {"cgroupsPerQOS", "podPidsLimit: 9\ncgroupsPerQOS"},
	} {
		text := readFile(t, m.drive, file)
		writeFile(t, filepath.Join(m.drive, file), strings.Replace(text, edit[0], edit[1], 1))
		if file == windowsFlags {
			m.leavesAlone(func() { m.run("apply", "", "", "has --max-pods=9") })
		} else {
			m.leavesAlone(func() { m.run("apply", "", "", "has podPidsLimit", windowsRender) })
		}
		writeFile(t, filepath.Join(m.drive, file), text)
	}

	m.build("1.36.0", "")
	m.leavesAlone(func() { m.run("apply-drained", "", "", "one minor at a time") })

	m.build("1.35.1", "kubelet: {cpuManagerPolicy: static, systemReserved: {cpu: 1}, "+
		"featureGates: {WindowsCPUAndMemoryAffinity: true}}")
	const kubeadm = "get https://dl.k8s.io/v1.35.1/bin/windows/amd64/kubeadm.exe"
	m.leavesAlone(func() { m.run("apply", "", "", "exit 3") })
	m.leavesAlone(func() { m.run("preview", "-Drained", "", "install containerd 2.2.7") })
	m.leavesAlone(func() { m.run("apply-drained", "", "checksum", "published checksum", kubeadm) })
	m.run("apply-drained", "", "", "exit 0", kubeadm,
		"get https://dl.k8s.io/v1.35.1/bin/windows/amd64/kubelet.exe",
		"get https://github.com/kubernetes-sigs/cri-tools/releases/download/v1.35.0/"+
			"crictl-v1.35.0-windows-amd64.tar.gz",
		"get https://github.com/containerd/containerd/releases/download/v2.2.7/containerd-2.2.7-windows-amd64.tar.gz",
		`kubeadm v1.35.1 upgrade node --patches C:\k\nodecfg\patches`, restartContainerd)
	m.wantFile("var/lib/kubelet/cpu_manager_state", "static", true)
	m.wantFile("Program Files/containerd/containerd.exe", "2.2.7", true)
	m.leavesAlone(func() { m.run("apply", "", "", "exit 0", strings.Replace(windowsRender, "1.34.3", "1.35.1", 1)) })

	m.run("reset", "", "", "exit 0", "kubeadm v1.35.1 reset")
}
