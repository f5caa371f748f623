//go:build conformance

package conformance

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"
)

// patience bounds every command and wait. It is far above what they take, so that a busy machine fails no test.
const patience = 6 * time.Minute

// network is a private switch for machines, all with one version of kubeadm and the kubelet.
type network struct {
	t       *testing.T
	version string
	hub     *machine
	ports   int
}

// machine is a sandbox that stays up until the test ends.
type machine struct {
	t    *testing.T
	name string
	pid  int
	env  []string
	// dir is the working directory of its commands.
	dir string
	// powerOff ends the machine with all its processes and data.
	powerOff func()
}

func newNetwork(t *testing.T, version string) *network {
	t.Helper()
	n := &network{t: t, version: version}
	n.hub = n.start("switch", "198.51.100.1", "sh", "-c", "echo up; cat")
	n.hub.run("ip link add br0 type bridge; ip link set br0 up")
	return n
}

// boot adds a machine with nothing of Kubernetes on it but the programs. Its address must be in 192.0.2.0/24.
func (n *network) boot(hostname, address string) *machine {
	n.t.Helper()
	program(n.t, "conformance/lab/staticpods")
	m := n.start(hostname, address, "boot")
	n.ports++
	port := fmt.Sprint("port", n.ports)
	stdout(n.t, exec.Command("nsenter", "--target", strconv.Itoa(m.pid), "--net",
		"ip", "link", "set", "eth1", "netns", strconv.Itoa(n.hub.pid), "name", port))
	n.hub.run("ip link set " + port + " master br0 up")
	n.t.Cleanup(m.reportLogs)
	return m
}

func (n *network) start(hostname, address string, command ...string) *machine {
	t := n.t
	t.Helper()
	cmd := sandboxed(t, n.version, command...)
	cmd.Env = append(machineEnv(t, n.version), "SANDBOX_HOSTNAME="+hostname, "SANDBOX_ADDRESSES="+address,
		"APPLY_SETTLE=2")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	input, _ := cmd.StdinPipe()
	output, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	m := &machine{t: t, name: hostname, pid: cmd.Process.Pid, env: cmd.Env, dir: "/"}
	m.powerOff = func() {
		input.Close()
		_ = cmd.Wait() // a second call finds it gone
		m.pid = 0
	}
	t.Cleanup(m.powerOff)
	if line, _ := bufio.NewReader(output).ReadString('\n'); line != "up\n" {
		m.powerOff()
		t.Fatalf("%s did not boot: %s", hostname, &stderr)
	}
	return m
}

func machineEnv(t *testing.T, version string) []string {
	t.Helper()
	kubeadm := tool(t, version, "kubeadm")
	return append(sandboxEnv(t, version), "KUBEADM="+kubeadm, "NODECFG_TOOLS="+filepath.Join(kubeadm, "../../.."),
		"GOGC=400") // kubeadm and kubectl otherwise spend much of their short lives collecting garbage
}

// install replaces the machine's programs by those of a release. What is running runs on.
func (m *machine) install(version string) { m.env = machineEnv(m.t, version) }

// command returns a bash script that runs on the machine and stops at its first failure. Variables are NAME=value.
func (m *machine) command(script string, variables ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	m.t.Cleanup(cancel)
	// The process is unshare, which is in every namespace of the machine but the one for process ids.
	cmd := exec.CommandContext(ctx, "nsenter", "--target", strconv.Itoa(m.pid), "--net", "--mount", "--uts", "--ipc",
		fmt.Sprintf("--pid=/proc/%d/ns/pid_for_children", m.pid),
		"bash", "-euo", "pipefail", "-c", `cd "$0"; PATH=$1:$PATH; set --; `+script,
		m.dir, repoPath(m.t, "conformance/lab/preflight"))
	cmd.Env = slices.Concat(m.env, variables)
	cmd.WaitDelay = time.Second
	return cmd
}

// run runs a script and returns its standard output, trimmed. It fails the test if the script fails.
func (m *machine) run(script string, variables ...string) string {
	m.t.Helper()
	defer func(start time.Time) {
		m.t.Logf("%s, %.1fs: %.100s", m.name, time.Since(start).Seconds(), strings.Join(strings.Fields(script), " "))
	}(time.Now())
	return strings.TrimSpace(stdout(m.t, m.command(script, variables...)))
}

// fails runs a script that must fail and say why.
func (m *machine) fails(script, why string, variables ...string) {
	m.t.Helper()
	output, err := m.command(script, variables...).CombinedOutput()
	if err == nil || !strings.Contains(string(output), why) {
		m.t.Fatalf("%s: %s: got %v, want a failure with %q\n%s", m.name, script, err, why, output)
	}
}

// eventually repeats a script until it succeeds, and returns its standard output, trimmed.
func (m *machine) eventually(script string) string {
	m.t.Helper()
	for deadline := time.Now().Add(patience / 2); time.Now().Before(deadline); time.Sleep(500 * time.Millisecond) {
		if output, err := m.command(script).Output(); err == nil {
			return strings.TrimSpace(string(output))
		}
	}
	return m.run(script)
}

// admin is kubectl as the cluster's administrator, on a control plane.
const admin = "kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout 20s "

// get decodes what the API server has at a path, as soon as it has it.
func get[T any](controlPlane *machine, path string) (value T) {
	controlPlane.t.Helper()
	if err := json.Unmarshal([]byte(controlPlane.eventually(admin+"get --raw "+path)), &value); err != nil {
		controlPlane.t.Fatalf("%s: %v", path, err)
	}
	return value
}

func (m *machine) reportLogs() {
	if m.t.Failed() && m.pid != 0 {
		logs, _ := m.command("tail -n 5 /var/log/*.log | cut -c 1-250").CombinedOutput()
		m.t.Logf("logs of %s:\n%s", m.name, logs)
	}
}
