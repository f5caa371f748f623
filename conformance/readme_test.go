//go:build conformance

package conformance

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// runbook is a built cluster with the README that nodecfg wrote for it. Its methods do what that README says.
type runbook struct {
	t *testing.T
	// dir is the cluster's folder.
	dir string
	// blocks holds the shell code under each heading.
	blocks map[string][]string
}

var readmePart = regexp.MustCompile("(?ms)^#+ ([^\n]+)$|^```sh\n(.*?)^```$")

func openRunbook(t *testing.T, dir ...string) *runbook {
	t.Helper()
	r := &runbook{t: t, dir: filepath.Join(dir...), blocks: map[string][]string{}}
	heading := ""
	for _, part := range readmePart.FindAllStringSubmatch(readFile(t, r.dir, "README.md"), -1) {
		if part[1] != "" {
			heading = part[1]
		} else {
			r.blocks[heading] = append(r.blocks[heading], part[2])
		}
	}
	return r
}

// code returns one of the shell blocks under a heading. A negative index counts from the end.
func (r *runbook) code(heading string, index int) string {
	r.t.Helper()
	blocks := r.blocks[heading]
	if index < 0 {
		index += len(blocks)
	}
	if index < 0 || index >= len(blocks) {
		r.t.Fatalf("the README has %d shell blocks under %q", len(blocks), heading)
	}
	return blocks[index]
}

func (r *runbook) sync(m *machine, folder string) {
	r.t.Helper()
	m.dir, m.env = r.dir, append(m.env, "FOLDER="+folder)
	m.run(r.code("Sync a machine's folder", 0))
}

func (r *runbook) create(m *machine, folder string) {
	r.t.Helper()
	r.sync(m, folder)
	m.run(r.code("Create the cluster", 0))
}

// invite gives a machine its folder and a discovery.conf.
func (r *runbook) invite(controlPlane, m *machine, folder string) {
	r.t.Helper()
	r.sync(m, folder)
	controlPlane.run(r.code("Make discovery.conf", 0))
	discovery := controlPlane.run("cat /etc/kubernetes/discovery.conf")
	m.run(`echo "$TEXT" >/etc/kubernetes/discovery.conf`, "TEXT="+discovery)
}

func (r *runbook) joinWorker(controlPlane, m *machine, folder string) {
	r.t.Helper()
	r.invite(controlPlane, m, folder)
	m.run(r.code("Join a Linux worker", 0))
}

func (r *runbook) joinControlPlane(running, m *machine, folder string) {
	r.t.Helper()
	r.invite(running, m, folder)
	printed := running.run(r.code("Join a control plane", 0))
	// kubeadm finds etcd through the mirror pods, which come a moment after the servers.
	running.eventually(admin +
		"get pods --namespace kube-system --selector component=kube-apiserver --output name | grep .")
	m.run(r.code("Join a control plane", 1), "CERTIFICATE_KEY="+printed[strings.LastIndex(printed, "\n")+1:])
}

// route makes the tests' endpoint lead to an address, as a load balancer would.
func route(address string, machines ...*machine) {
	for _, m := range machines {
		m.t.Helper()
		m.run(`hosts=$(grep -v api.example.com /etc/hosts); `+
			`printf '%s\n' "$hosts" "$ADDRESS api.example.com" >/etc/hosts`,
			"ADDRESS="+address)
	}
}
