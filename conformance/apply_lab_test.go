//go:build conformance

package conformance

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

var allOfApply = flag.Bool("apply-all", false, "test apply.sh on every upgrade, and run its other slow tests")

// long skips a test of apply.sh that is too slow for every run of the suite.
func long(t *testing.T) {
	t.Helper()
	if !*allOfApply {
		t.Skip("needs -apply-all")
	}
	t.Parallel()
}

// besideSpec holds the files that the specs of these tests name.
var besideSpec = map[string]string{
	"audit.yaml":  auditPolicy,
	"motd":        "This machine is a node.\n",
	"resolv.conf": "nameserver 192.0.2.53\n",
	"idle.yaml": "apiVersion: v1\nkind: Pod\nmetadata: {name: idle, namespace: kube-system}\n" +
		"spec: {containers: [{name: idle, image: 'example.com/idle:1', command: [sleep, infinity]}]}\n",
	"kube-scheduler+merge.yaml":        "metadata: {annotations: {example.com/patched: 'yes'}}\n",
	"corednsdeployment+strategic.yaml": "spec: {template: {metadata: {annotations: {example.com/patched: 'yes'}}}}\n",
}

// frugal leaves the servers only the work that these tests need. With no lease, none exits on a busy machine.
const frugal = `controlPlane: {scheduler: {extraArgs: {leader-elect: false}}, controllerManager: {extraArgs:
  {leader-elect: false, controllers: "csrapproving,csrsigning,bootstrapsigner,nodeipam"}}}`

// buildLayers lays YAML texts over a spec with the control plane cp1 and the pool general, and returns the cluster's
// output folder. The key `beside` replaces files of besideSpec.
func buildLayers(t *testing.T, version string, layers ...string) string {
	t.Helper()
	spec := map[string]any{}
	for _, text := range append([]string{`{apiVersion: nodecfg/v1, name: prod, targets: [kubeadm], kubernetes: ` +
		version + `, endpoint: "192.0.2.11:6443", network: {pods: 10.244.0.0/16}, pools: {general: {}},
		controlPlane: {nodes: {cp1: {address: 192.0.2.11}}}}`, frugal}, layers...) {
		var layer map[string]any
		if err := yaml.Unmarshal([]byte(text), &layer); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		layOver(spec, layer)
	}
	files := maps.Clone(besideSpec)
	beside, _ := spec["beside"].(map[string]any)
	for name, text := range beside {
		files[name] = fmt.Sprint(text)
	}
	delete(spec, "beside")
	text, _ := json.Marshal(spec)
	files["nodecfg.yaml"] = string(text)
	return filepath.Join(buildSpec(t, writeFiles(t, files)), "prod")
}

func layOver(base, layer map[string]any) {
	for key, value := range layer {
		inner, isMap := value.(map[string]any)
		if old, wasMap := base[key].(map[string]any); isMap && wasMap {
			layOver(old, inner)
		} else if base[key] = value; value == nil {
			delete(base, key)
		}
	}
}

// bootHost boots a machine whose kernel settings and containerd are mocks; see lab/host.
func (n *network) bootHost(hostname, address string) *machine {
	n.t.Helper()
	m := n.boot(hostname, address)
	m.link("programs", "/run/programs", "containerd modprobe sysctl swapoff swapon journalctl firewall-cmd getenforce")
	m.run("mkdir /run/answers; echo 2.1.5 >/run/answers/containerd; : >/etc/fstab; rm -rf /etc/containerd")
	return m
}

// link gives a mock of lab/host its names.
func (m *machine) link(mock, folder, names string) {
	m.t.Helper()
	m.run(`mkdir -p `+folder+`; for name in `+names+`; do ln -sf "$MOCK" `+folder+`/$name; done`,
		"MOCK="+repoPath(m.t, "conformance/lab/host", mock))
}

// tryApply runs a folder's apply.sh, and returns its exit status and all that it printed.
// A word of the form NAME=value goes into its environment, and any other is a flag.
func (m *machine) tryApply(folder string, words ...string) (status int, output string) {
	m.t.Helper()
	variables, flags := []string{"APPLY_SETTLE=2", "FOLDER=" + folder}, ""
	for _, word := range words {
		if strings.HasPrefix(word, "-") {
			flags += " " + word
		} else {
			variables = append(variables, word)
		}
	}
	printed, err := m.command(`PATH=${KILL_AT:+/run/killers:}/run/programs:$PATH; `+
		`setsid --wait "$FOLDER/apply.sh"`+flags+` || exit`, variables...).CombinedOutput()
	if exit := (*exec.ExitError)(nil); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else if err != nil {
		m.t.Fatal(err)
	}
	m.t.Logf("%s: apply.sh%s: exit %d\n%s", m.name, flags, status, printed)
	return status, string(printed)
}

// apply runs apply.sh, which must end with a status and print a text.
func (m *machine) apply(folder string, wantStatus int, wantText string, words ...string) string {
	m.t.Helper()
	status, output := m.tryApply(folder, words...)
	if status != wantStatus || !strings.Contains(output, wantText) {
		m.t.Fatalf("%s: apply.sh exited %d, want %d and %q", m.name, status, wantStatus, wantText)
	}
	return output
}

// untouched is apply for a run that must change no file and restart nothing.
func (m *machine) untouched(folder string, wantStatus int, wantText string, words ...string) {
	m.t.Helper()
	const state = `shopt -s nullglob; cat /run/kubelet.pid* /run/packages/* /dev/null
		grep -lx 'etcd\|kube-apiserver' /proc/[0-9]*/comm || true
		grep -s -e start -e stop /var/log/systemctl.calls || true
		find /run/.overlay/etc/upper /etc/kubernetes /var/lib/nodecfg* /var/lib/kubelet/*.{yaml,env} \
			-type f -printf '%p %i %T@\n' | sort`
	before := m.run(state)
	m.apply(folder, wantStatus, wantText, words...)
	wantSame(m.t, m.name+" after a run that should change nothing", m.run(state), before)
}

// converge does what an operator does: apply, and apply again with --drained if asked. It reports whether it was.
func (m *machine) converge(folder string, words ...string) (output string, drained bool) {
	m.t.Helper()
	status, output := m.tryApply(folder, words...)
	if status == 3 {
		return m.apply(folder, 0, "[apply] changed", append(words, "--drained")...), true
	} else if status != 0 {
		m.t.Fatalf("%s: apply.sh exited %d", m.name, status)
	}
	return output, false
}

// invite gives machines a discovery.conf of the control plane's cluster.
func invite(controlPlane *machine, machines ...*machine) {
	controlPlane.t.Helper()
	discovery := controlPlane.eventually(`[ -s /run/discovery.conf ] || {
		token=$(kubeadm token create --kubeconfig /etc/kubernetes/admin.conf)
		sed "/client-certificate-data/d; s/client-key-data:.*/token: $token/" \
			/etc/kubernetes/admin.conf >/run/discovery.conf
		}; cat /run/discovery.conf`)
	for _, m := range machines {
		m.run(`echo "$TEXT" >/etc/kubernetes/discovery.conf`, "TEXT="+discovery)
	}
}

// sync copies a folder to its place, as an operator without apply.sh would.
func (m *machine) sync(folder string) {
	m.t.Helper()
	m.run(`rm -rf /etc/kubernetes/nodecfg; cp -r "$FOLDER" /etc/kubernetes/nodecfg`, "FOLDER="+folder)
}

// wantSame reports the lines in which two descriptions differ.
func wantSame(t *testing.T, what, got, want string) {
	t.Helper()
	if got == want {
		return
	}
	dir := writeFiles(t, map[string]string{"want": want + "\n", "got": got + "\n"})
	difference, _ := exec.Command("diff", "-U1", dir+"/want", dir+"/got").Output()
	t.Errorf("%s:\n%s", what, difference)
}
