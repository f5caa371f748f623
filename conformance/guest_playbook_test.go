//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// rollingSpec takes the release, containerd's release, and the workers' kubelet settings.
const rollingSpec = `apiVersion: nodecfg/v1
name: lab
kubernetes: %s
targets: [kubeadm, ansible]
network: {pods: 10.244.0.0/16}
controlPlane:
  nodes: {cp1: {address: 192.0.2.11}}
pools:
  general:
    nodes: {w1: {address: 192.0.2.21}}
    labels: {node-role.kubernetes.io/worker: ""}
    host: {distribution: debian-13, packages: preinstalled}
    containerd: {version: %s}
    kubelet: %s
`

// TestGuestPlaybookUpgrades has the playbook join a worker at 1.33, and take it to 1.34 with another CPU policy.
// The control plane is native, and at 1.34 throughout.
func TestGuestPlaybookUpgrades(t *testing.T) {
	const older = "1.33.4"
	l := newGuestLab(t)
	build := func(version, kubelet string) string {
		spec := fmt.Sprintf(rollingSpec, version, l.containerdOf(containerd1), kubelet)
		return filepath.Join(buildSpec(t, writeFiles(t, map[string]string{"nodecfg.yaml": spec})), "lab")
	}
	before, after := build(older, "{}"), build(serverVersion, `{cpuManagerPolicy: static, reservedSystemCPUs: "0"}`)
	cp1 := l.nativeControlPlane("cp1", filepath.Join(after, "nodes/cp1"))
	w1 := l.boot("w1", guestOptions{suite: containerd1, address: "192.0.2.21", beside: cp1})

	// The image has the newer programs, which wait in /opt, and lacks the tag of the older release's pause image.
	w1.run("mkdir /opt/newer; mv /usr/bin/kube{adm,let} /opt/newer")
	w1.await("ctr --namespace k8s.io images tag --force registry.k8s.io/pause:3.10.1 registry.k8s.io/pause:3.10")
	for _, name := range []string{"kubeadm", "kubelet"} {
		binary, err := os.Open(tool(t, older, name))
		if err != nil {
			t.Fatal(err)
		}
		install := l.script("on", "w1", "install /dev/stdin /usr/bin/"+name)
		install.Stdin = binary
		stdout(t, install)
		binary.Close()
	}

	toNative := standInForSSH(t, "env", "LAB_GUESTS="+l.dir, repoPath(t, "conformance/lab/vm/on"), "cp1")
	site := newPlaybook(t, hostLine(t, "cp1", toNative),
		"w1 ansible_user=root ansible_python_interpreter=/usr/bin/python3 "+
			fmt.Sprintf("ansible_ssh_args='-F %s'", filepath.Join(l.dir, "w1/ssh")))
	workers := []string{"--limit", "nodecfg_workers", "--extra-vars", "nodecfg_timeout=900"}
	wantNode := func(version string) {
		t.Helper()
		got := cp1.run(guestKubectl + "get node w1 --no-headers")
		if fields := strings.Fields(got); fields[1] != "Ready" || fields[2] != "worker" || fields[4] != "v"+version {
			t.Fatalf("want a Ready worker at %s: %s", version, got)
		}
	}

	site.succeeds(before, workers...)
	l.say("the playbook has joined w1")
	w1.installBridge(cp1)
	wantNode(older)
	// The last pod needs all of the one CPU that is not reserved.
	cp1.run(guestKubectl + "set resources --namespace kube-system deployment/coredns --requests cpu=0")
	cp1.await(guestKubectl + "wait --namespace kube-system --for condition=Available deployment/coredns")

	w1.run("mv /opt/newer/* /usr/bin")
	if output := site.succeeds(after, workers...); !strings.Contains(output, "changed: [w1 -> cp1") {
		t.Errorf("the playbook did not drain w1:\n%s", output)
	}
	l.say("the playbook has upgraded w1")
	wantNode(serverVersion)
	cp1.startWeb("lab.test/busybox:latest", "1")
	if page := w1.wantWorkingNode(cp1); !strings.HasSuffix(page, "\t1") {
		t.Errorf("the pod does not have CPU 1 to itself: %s", page)
	}
}
