//go:build conformance

package conformance

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

const nativeAddress = "192.0.2.11"

// freshWorkerSpec takes the numbers of CPUs and NUMA nodes, containerd's release, and more lines for `host`.
const freshWorkerSpec = `apiVersion: nodecfg/v1
name: lab
kubernetes: ` + serverVersion + `
targets: [kubeadm, cloud-init]
network: {pods: 10.244.0.0/16}
controlPlane:
  nodes: {cp1: {address: 192.0.2.11}}
pools:
  numa:
    nodes: {w1: {address: 192.0.2.21}}
    machine: {cpus: %d, numaNodes: %d, memory: 3Gi, arch: amd64}
    kubelet:
      cpuManagerPolicy: static
      topologyManagerPolicy: single-numa-node
      reservedSystemCPUs: "0"
      protectKernelDefaults: true
    staticPods: [motd.yaml]
    containerd:
      version: %s
      registries:
        docker.io: {mirrors: ["http://192.0.2.11:5000"]}
        quay.io: {mirrors: [{url: "https://192.0.2.11:5443/v2/project", overridePath: true, ca: ca.crt}]}
    host:
      distribution: debian-13
      # Nobody is at that address, so only what noProxy covers can be reached.
      proxy: {http: "http://192.0.2.1:3128"}
      modules: [dummy]
      sysctls: {fs.inotify.max_user_instances: 8192, net.netfilter.nf_conntrack_tcp_be_liberal: 1}
      files: {/srv/www/index.html: motd.txt}
      %s
`

const motdPod = `apiVersion: v1
kind: Pod
metadata: {name: motd}
spec:
  hostNetwork: true
  containers:
    - name: motd
      image: quay.io/lab/busybox:1
      command: [/bin/httpd, -f, -p, "8080", -h, /www]
      ports: [{containerPort: 8080}]
      volumeMounts: [{name: www, mountPath: /www}]
  volumes: [{name: www, hostPath: {path: /srv/www}}]
`

// freshWorker is a guest that has booted with generated user data, beside a native control plane.
type freshWorker struct {
	*guest
	controlPlane *guest
	served       *served
	readme       *runbook
}

// bootFreshWorker returns once cloud-init is done. The guest then waits for discovery.conf.
// It has two CPUs for each NUMA node.
func bootFreshWorker(l *guestLab, files *served, suite string, numaNodes int, host string) freshWorker {
	l.t.Helper()
	out := buildSpec(l.t, writeFiles(l.t, map[string]string{
		"nodecfg.yaml": fmt.Sprintf(freshWorkerSpec, 2*numaNodes, numaNodes, l.containerdOf(suite), host),
		"motd.yaml":    motdPod, "motd.txt": "from the spec\n", "ca.crt": readFile(l.t, files.dir, "tls.crt"),
	}))
	w := freshWorker{served: files, readme: openRunbook(l.t, out, "lab")}
	w.controlPlane = l.nativeControlPlane("cp1", filepath.Join(out, "lab/nodes/cp1"))
	files.start(w.controlPlane, nativeAddress)
	w.guest = l.boot("w1", guestOptions{
		suite: suite, address: "192.0.2.21", cpus: 2 * numaNodes, numaNodes: numaNodes, beside: w.controlPlane,
		userData: filepath.Join(out, "lab/nodes/w1/user-data.yaml"),
	})
	w.await("test -e /var/lib/cloud/instance/boot-finished")
	w.run("cloud-init status")
	w.run(`fallocate -l 64M /swap; chmod 600 /swap; mkswap /swap; swapon /swap
		echo '/swap none swap sw 0 0' >>/etc/fstab`)
	l.say("cloud-init is done")
	return w
}

// join delivers discovery.conf, and then checks everything that the spec says of the node. It returns the page
// of a pod with that many CPUs.
func (w freshWorker) join(cpus string) (page string) {
	w.t.Helper()
	w.controlPlane.run(w.readme.code("Make discovery.conf", 0))
	w.write("/etc/kubernetes/discovery.conf", w.controlPlane.run("cat /etc/kubernetes/discovery.conf"))
	const journal = "journalctl --unit nodecfg-apply --output cat"
	w.await(journal + ` | grep -E '^\[apply\] changed|Failed with result'`)
	if log := w.run(journal); strings.Contains(log, "Failed with result") {
		w.t.Fatal(log)
	}
	w.say("apply.sh is done")
	w.installBridge(w.controlPlane)
	w.controlPlane.startWeb("docker.io/library/busybox:1", cpus)
	page = w.wantWorkingNode(w.controlPlane)
	w.served.wantRequest(nativeAddress + ":5000/v2/library/busybox/manifests/1?ns=docker.io")
	w.served.wantRequest(nativeAddress + ":5443/v2/project/lab/busybox/manifests/1")
	w.wantPrepared()
	return page
}

func (g *guest) wantNothingToApply() {
	g.t.Helper()
	if output := g.run("/etc/kubernetes/nodecfg/apply.sh"); !strings.HasSuffix(output, "[apply] unchanged") {
		g.t.Errorf("a second run of apply.sh says:\n%s", output)
	}
	g.say("a second run of apply.sh is done")
}

func (w freshWorker) wantPrepared() {
	w.t.Helper()
	for script, want := range map[string]string{
		"sysctl -n fs.inotify.max_user_instances":                              "8192",
		"sysctl -n net.netfilter.nf_conntrack_tcp_be_liberal":                  "1",
		"cat /sys/module/dummy/initstate":                                      "live",
		"sed 1d /proc/swaps":                                                   "",
		"busybox wget -qO- http://127.0.0.1:8080/":                             "from the spec",
		`grep -z ^HTTPS_PROXY "/proc/$(pidof containerd)/environ" | tr -d \\0`: "HTTPS_PROXY=http://192.0.2.1:3128",
	} {
		if got, err := w.try(script); err != nil || got != want {
			w.t.Errorf("%s gives %q, want %q (%v)", script, got, want, err)
		}
	}
}

// TestGuestFromUserData takes an image that has containerd 1.7 from user data to running pods. It then flips the
// cgroup driver, which leaves the node Ready, to show that judgeNode can tell. Last, doctor examines the machine.
func TestGuestFromUserData(t *testing.T) {
	l := newGuestLab(t)
	w := bootFreshWorker(l, l.newServed(containerd1, nativeAddress), containerd1, 2, "packages: preinstalled")
	// CPU 0 is reserved, so only the second NUMA node has two free ones.
	if page := w.join("2"); !strings.HasSuffix(page, "\t2-3") {
		t.Errorf("the pod does not have the CPUs of one NUMA node to itself: %s", page)
	}
	w.wantNothingToApply()

	// containerd 2 would hide this fault, as from 1.31 it tells the kubelet which driver to use.
	w.run(`grep -q 'SystemdCgroup = true' /etc/containerd/config.toml
		sed -i 's/SystemdCgroup = true/SystemdCgroup = false/' /etc/containerd/config.toml
		systemctl restart containerd`)
	w.controlPlane.run(guestKubectl + "delete pods --all --namespace kube-system --force --grace-period 0")
	if _, err := w.judgeNode(w.controlPlane); !errors.Is(err, errPodsKilled) {
		t.Errorf("with SystemdCgroup flipped, the verdict is: %v", err)
	}
	l.say("the node fails with SystemdCgroup flipped")

	w.run("/etc/kubernetes/nodecfg/apply.sh --overwrite --drained")
	w.wantDoctorToTell()
}

// TestGuestInstallsPackages does the same with containerd 2, on a guest that has neither it nor Kubernetes. Its
// fault is a missing br_netfilter, which a restart of the machine mends.
func TestGuestInstallsPackages(t *testing.T) {
	l := newGuestLab(t)
	files := l.newServed(containerd2, nativeAddress)
	fingerprint := strings.TrimSpace(stdout(t, l.script("repository", files.dir, containerd2, serverVersion)))
	const server = "http://" + nativeAddress + ":5000"
	w := bootFreshWorker(l, files, containerd2, 1, fmt.Sprintf(
		`repositories: {kubernetes: {url: "%[1]s/kubernetes", fingerprint: "%[2]s"}, `+
			`containerd: {url: "%[1]s/docker", fingerprint: "%[2]s"}}`, server, fingerprint))

	// Only the container images stay, as the guest would need minutes to pull them.
	w.run(`systemctl disable --now kubelet containerd
		dpkg --purge containerd runc containernetworking-plugins
		rm -rf /usr/bin/kube{adm,let,ctl} /usr/lib/systemd/system/kubelet.service* /etc/containerd
		systemctl daemon-reload`)
	w.write("/etc/apt/keyrings/lab.asc", readFile(t, files.dir, "debian/key.asc"))
	w.write("/etc/apt/sources.list", "deb [signed-by=/etc/apt/keyrings/lab.asc] "+server+"/debian /\n")
	w.join("500m")

	want := fmt.Sprintf("containerd.io hold %s\nkubeadm hold %[2]s\nkubectl hold %[2]s\nkubelet hold %[2]s",
		l.containerdOf(containerd2), serverVersion)
	got := w.run(`dpkg-query -W -f '${Package} ${db:Status-Want} ${source:Upstream-Version}\n' ` +
		"containerd.io kube{adm,ctl,let}")
	if got != want {
		t.Errorf("the packages are:\n%s\nwant:\n%s", got, want)
	}

	w.run("rmmod br_netfilter") // `modprobe -r` would take the bridge with it
	if _, err := w.judgeNode(w.controlPlane); !errors.Is(err, errNoService) {
		t.Errorf("without br_netfilter, the verdict is: %v", err)
	}
	w.controlPlane.await(guestKubectl + "exec web -- timeout 20 wget -qO- http://$(" +
		guestKubectl + "get pod web -o jsonpath={.status.podIP})")
	l.say("the node fails without br_netfilter")

	w.reboot()
	w.await("busybox wget -qO- http://127.0.0.1:8080/")
	w.controlPlane.await(guestKubectl + "exec web -- timeout 20 wget -qO- http://web.default.svc.cluster.local./")
	w.wantPrepared()
	l.say("the node works after a restart")
}

// initSpec takes containerd's release. The servers are given time, and have no lease to lose on a slow guest.
const initSpec = `apiVersion: nodecfg/v1
name: lab
kubernetes: ` + serverVersion + `
targets: [kubeadm]
endpoint: 192.0.2.10:6443
network: {pods: 10.244.0.0/16}
host: {distribution: debian-13, packages: preinstalled}
containerd: {version: %s}
controlPlane:
  virtualIP: {address: 192.0.2.10, interface: eth0, image: "lab.test/kube-vip:v1"}
  nodes: {cp1: {address: 192.0.2.11}}
  controllerManager: {extraArgs: {leader-elect: false}}
  scheduler: {extraArgs: {leader-elect: false}}
kubeadm:
  init:
    timeouts: {controlPlaneComponentHealthCheck: 20m, kubeletHealthCheck: 10m, kubernetesAPICall: 10m}
`

// TestGuestInit creates a cluster behind a virtual IP, which a stand-in for kube-vip holds.
func TestGuestInit(t *testing.T) {
	l := newGuestLab(t)
	out := buildSpec(t, writeFiles(t, map[string]string{
		"nodecfg.yaml": fmt.Sprintf(initSpec, l.containerdOf(containerd2)),
	}))
	g := l.boot("cp1", guestOptions{suite: containerd2})
	g.write("/root/kube-vip.tar", l.busyboxImage(containerd2, "kube-vip"))
	g.await("ctr -n k8s.io images import /root/kube-vip.tar")
	g.run("ctr -n k8s.io images tag lab.test/kube-vip:latest lab.test/kube-vip:v1")
	g.upload(filepath.Join(out, "lab/nodes/cp1"), "/root/folder")

	g.run("APPLY_TIMEOUT=900 /root/folder/apply.sh --init")
	l.say("apply.sh --init is done")
	g.run("cmp /root/folder/root/etc/kubernetes/manifests/kube-vip.yaml /etc/kubernetes/manifests/kube-vip.yaml")
	g.run("grep -q 'server: https://192.0.2.10:6443' /etc/kubernetes/admin.conf")
	g.installBridge(g)
	g.startWeb("lab.test/busybox:latest", "100m")
	g.wantWorkingNode(g)
	g.run(guestKubectl + "get pod --namespace kube-system kube-vip-cp1")
	g.wantNothingToApply()
}
