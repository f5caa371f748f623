//go:build conformance

package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/encode"
)

// playbook runs a cluster's site.yaml as a user would: with its inventory, and a second one that says how to connect.
type playbook struct {
	t *testing.T
	// dir holds Ansible's own files and that second inventory.
	dir string
}

// newPlaybook takes the lines of the user's inventory, in Ansible's INI format.
func newPlaybook(t *testing.T, inventory ...string) playbook {
	t.Helper()
	return playbook{t, writeFiles(t, map[string]string{"hosts.ini": strings.Join(inventory, "\n") + "\n"})}
}

// run runs the playbook in a built cluster's folder, and returns all that it printed.
func (p playbook) run(cluster string, args ...string) (string, error) {
	cmd := exec.Command(tool(p.t, "ansible", "ansible-playbook"),
		append([]string{"-i", "inventory.yaml", "-i", filepath.Join(p.dir, "hosts.ini"), "site.yaml"}, args...)...)
	cmd.Dir = filepath.Join(cluster, "ansible")
	cmd.Env = []string{
		"PATH=/usr/sbin:/usr/bin:/sbin:/bin", "HOME=" + p.dir, "LANG=C.UTF-8", "ANSIBLE_PIPELINING=true",
		"ANSIBLE_SSH_TRANSFER_METHOD=piped",
	}
	output, err := cmd.CombinedOutput()
	return string(output), err
}

// succeeds is run for a playbook that must pass without a warning.
func (p playbook) succeeds(cluster string, args ...string) string {
	p.t.Helper()
	output, err := p.run(cluster, args...)
	if err != nil || strings.Contains(output, "WARNING]: ") {
		p.t.Fatalf("ansible-playbook %v: %v\n%s", args, err, output[max(0, len(output)-6000):])
	}
	return output
}

// standInForSSH returns a program that Ansible can take for ssh. It gives the remote command to another, as its last
// argument, so that no task can run outside a sandbox.
func standInForSSH(t *testing.T, command ...string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "ssh")
	script := "#!/bin/bash\nexec " + encode.ShellWords(command) + ` "${!#}"`
	if err := os.WriteFile(path, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func hostLine(t *testing.T, host, ssh string) string {
	t.Helper()
	return fmt.Sprintf("%s ansible_ssh_executable=%s ansible_user=root ansible_remote_tmp=/run/ansible "+
		"ansible_python_interpreter=%s", host, ssh, tool(t, "ansible", "python"))
}

// inventoryLine is hostLine for one of a network's machines.
func inventoryLine(host string, m *machine) string {
	m.t.Helper()
	enter := m.command(`exec sh -c "$COMMAND"`)
	command := slices.Concat([]string{"sh", "-c", `for COMMAND; do :; done; exec env -i COMMAND="$COMMAND" "$@"`, "sh"},
		enter.Env, enter.Args)
	return hostLine(m.t, host, standInForSSH(m.t, command...))
}

// playbookSpec takes the workers' settings. The certificates' folder would be lost if Ansible read it as a template.
const playbookSpec = `apiVersion: nodecfg/v1
name: prod
kubernetes: ` + serverVersion + `
targets: [kubeadm, ansible]
endpoint: api.example.com:6443
kubeadm: {cluster: {certificatesDir: "/var/lib/{#keys#}"}}
controlPlane:
  nodes: {cp1: {address: 192.0.2.11}, cp2: {address: 192.0.2.12}}
pools:
  general-a:
    nodes: {w1: {address: 192.0.2.21}}
    %s
`

var (
	changedTasks = regexp.MustCompile(`changed=[1-9]`)
	// credential matches a bootstrap token, and the key of the uploaded certificates.
	credential = regexp.MustCompile(`token: [a-z0-9]{6}\.[a-z0-9]{16}|\b[0-9a-f]{64}\b`)
)

func TestPlaybook(t *testing.T) {
	long(t)
	lan := newNetwork(t, serverVersion)
	cp1, cp2 := lan.boot("first", "192.0.2.11"), lan.boot("second", "192.0.2.12")
	w1, unnamed := lan.boot("third", "192.0.2.21"), lan.boot("Worker-7", "192.0.2.22")
	route("192.0.2.11", cp1, cp2, w1, unnamed)
	site := newPlaybook(t, inventoryLine("cp1", cp1), inventoryLine("cp2", cp2), inventoryLine("w1", w1),
		"[pool_general_a]", inventoryLine("extra", unnamed))
	build := func(settings ...string) (string, prediction) {
		text := fmt.Sprintf(playbookSpec, strings.Join(settings, "\n    "))
		spec := writeFiles(t, map[string]string{"nodecfg.yaml": text})
		return filepath.Join(buildSpec(t, spec), "prod"), predict(t, spec)
	}
	fails := func(cluster, why string, args ...string) {
		t.Helper()
		if output, err := site.run(cluster, args...); err == nil || !strings.Contains(output, why) {
			t.Fatalf("got %v, want a failure with %q\n%s", err, why, output)
		}
	}

	cluster, predicted := build("labels: {node-role.kubernetes.io/worker: '', old: a}", "taints: ['old=a:NoSchedule']",
		"kubelet: {serverTLSBootstrap: true}")
	fails(cluster, "No cluster runs yet", "--limit", "cp2")
	if output := site.succeeds(cluster, "--check", "--limit", "cp1,w1"); !strings.Contains(output, "would create") {
		t.Errorf("--check does not say that it would create the cluster:\n%s", output)
	}
	cp1.run("test ! -e /etc/kubernetes/nodecfg")

	if secret := credential.FindString(site.succeeds(cluster, "-v", "--diff")); secret != "" {
		t.Errorf("the playbook printed %s", secret)
	}
	for node, folder := range map[string]string{"cp2": "nodes/cp2", "w1": "nodes/w1", "worker-7": "pools/general-a"} {
		predicted.verify(cp1, folder, node)
	}
	for _, m := range []*machine{cp1, cp2, w1, unnamed} {
		m.run("test ! -e /etc/kubernetes/discovery.conf")
	}
	// kubeadm init makes one token, and upload-certs one that can do nothing.
	cp1.run("! " + admin + "get secret --namespace kube-system kubeadm-certs && " +
		"[ $(kubeadm token list --kubeconfig /etc/kubernetes/admin.conf | grep -c authentication) = 1 ]")

	cluster, predicted = build("labels: {new: b}", "taints: ['new:NoSchedule']",
		"kubelet: {serverTLSBootstrap: true, cpuManagerPolicy: static, systemReserved: {cpu: 100m}}")
	if output := site.succeeds(cluster, "--check", "--limit", "w1"); !strings.Contains(output, "drain w1 first") {
		t.Errorf("--check does not speak of the drain:\n%s", output)
	}
	cp1.run(admin + "get node w1 --show-labels | grep old=a")

	// The first worker loses the API server, so the second is not touched. The next run uncordons the first.
	route("127.0.0.1", w1)
	fails(cluster, "does not renew its lease", "--limit", "nodecfg_workers", "--extra-vars", "nodecfg_timeout=10")
	unnamed.run("! grep -q 'cpuManagerPolicy: static' /var/lib/kubelet/config.yaml")
	const cordoned = admin + "get nodes --field-selector spec.unschedulable=true --output name"
	if got := cp1.run(cordoned); got != "node/w1" {
		t.Errorf("the cordoned nodes are %q, want w1", got)
	}
	route("192.0.2.11", w1)
	cp1.run(admin + "cordon worker-7")
	site.succeeds(cluster, "--limit", "nodecfg_workers")
	predicted.verify(cp1, "nodes/w1", "w1")
	predicted.verify(cp1, "pools/general-a", "worker-7")
	cp1.run("! " + admin + "get nodes --show-labels | grep node-role.kubernetes.io/worker")
	if got := cp1.run(cordoned); got != "node/worker-7" {
		t.Errorf("the cordoned nodes are %q, want only the one that was cordoned by hand", got)
	}
	if output := site.succeeds(cluster, "--limit", "cp1,w1"); changedTasks.MatchString(output) {
		t.Errorf("a second run changed something:\n%s", output)
	}
}
