//go:build conformance

package conformance

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// guestKubectl starts a kubectl command on a control plane.
const guestKubectl = "kubectl --kubeconfig /etc/kubernetes/admin.conf --request-timeout 60s "

// What the two faults are called that a node shows only once pods run on it.
var (
	errNoService  = errors.New("the pod cannot reach its Service")
	errPodsKilled = errors.New("a pod's sandbox was made anew")
)

// installBridge plays the network plugin, with one bridge, and waits until the node is Ready.
func (g *guest) installBridge(controlPlane *guest) {
	g.t.Helper()
	pods := controlPlane.await(guestKubectl + "get node " + g.name + " -o jsonpath={.spec.podCIDR} | grep /")
	g.run("[[ -d /opt/cni/bin ]] || { mkdir -p /opt/cni; cp -rs /usr/lib/cni /opt/cni/bin; }")
	// Without ipMasq, pods get no answer from a control plane on another machine.
	g.write("/etc/cni/net.d/10-lab.conflist", `{"cniVersion": "1.0.0", "name": "lab", "plugins": [{
		"type": "bridge", "isDefaultGateway": true, "hairpinMode": true, "ipMasq": true,
		"ipam": {"type": "host-local", "subnet": "`+pods+`"}}]}`)
	controlPlane.await(guestKubectl + "wait --for condition=Ready node/" + g.name)
	g.say("%s is Ready, with %s", g.name, controlPlane.run(
		guestKubectl+"get node "+g.name+" -o jsonpath={.status.nodeInfo.containerRuntimeVersion}"))
}

// startWeb runs the Guaranteed pod `web` behind a Service. Its page lists the CPUs that it may use.
func (g *guest) startWeb(image, cpus string) {
	g.t.Helper()
	g.await(guestKubectl + `apply -f - <<END
apiVersion: v1
kind: Pod
metadata: {name: web, labels: {app: web}}
spec:
  terminationGracePeriodSeconds: 1
  tolerations: [{operator: Exists}]
  containers:
    - name: web
      image: ` + image + `
      imagePullPolicy: IfNotPresent
      command: [/bin/sh, -c, 'grep Cpus_allowed_list /proc/self/status >/tmp/index.html; exec httpd -f -h /tmp']
      resources: {limits: {cpu: "` + cpus + `", memory: 64Mi}}
---
apiVersion: v1
kind: Service
metadata: {name: web}
spec: {selector: {app: web}, ports: [{port: 80}]}
END`)
}

// judgeNode tells a working node from one that is merely Ready: `web` reaches its Service by name, and then every
// pod stays up past the kubelet's next sync. It returns the page.
func (g *guest) judgeNode(controlPlane *guest) (page string, err error) {
	g.t.Helper()
	since := g.run("date +%s")
	restarted := func() bool {
		_, err := g.try("journalctl --unit containerd --output cat --since @" + since +
			` | grep -i 'RunPodSandbox for .*attempt:[1-9].*returns'`)
		return err == nil
	}
	for deadline := time.Now().Add(guestPatience); ; {
		_, err := controlPlane.try(guestKubectl + "wait pod --all --all-namespaces --for condition=Ready --timeout 20s")
		if err == nil {
			break
		}
		if restarted() {
			return "", errPodsKilled
		}
		if time.Now().After(deadline) {
			return "", err
		}
	}
	page, err = controlPlane.within(time.Minute,
		guestKubectl+"exec web -- timeout 20 wget -qO- http://web.default.svc.cluster.local./")
	// With the wrong cgroup driver, the kubelet kills pods at their next sync, which is up to 90 s away.
	for end := time.Now().Add(100 * time.Second); !restarted(); time.Sleep(10 * time.Second) {
		if err != nil {
			return "", errors.Join(errNoService, err)
		} else if time.Now().After(end) {
			return page, nil
		}
	}
	return "", errPodsKilled
}

// wantWorkingNode is judgeNode for a node that must pass.
func (g *guest) wantWorkingNode(controlPlane *guest) (page string) {
	g.t.Helper()
	page, err := g.judgeNode(controlPlane)
	if err != nil {
		pods, _ := controlPlane.try(guestKubectl + "get pods,events --all-namespaces")
		g.t.Fatalf("%v\n%s", err, pods)
	}
	g.say("the pods of %s stay up, and reach a Service", g.name)
	return page
}

// busyboxImage returns an OCI archive with one small image, lab.test/NAME:latest. It holds busybox, and the program
// of that name from lab/vm/in-image, if there is one.
func (l *guestLab) busyboxImage(suite, name string) string {
	l.t.Helper()
	root := l.t.TempDir()
	build := exec.Command("bash", "-euc", `mkdir bin tmp; cp "$1" bin; [[ ! -e $2 ]] || cp "$2" bin
		for applet in $(bin/busybox --list); do [[ -e bin/$applet ]] || ln -s busybox "bin/$applet"; done`, "",
		filepath.Join(filepath.Dir(l.image(suite)), "debian-trixie/bin/busybox"),
		repoPath(l.t, "conformance/lab/vm/in-image", name))
	build.Dir = root
	stdout(l.t, build)
	return stdout(l.t, l.script("oci", root, name))
}

// served is a folder that lab/vm/serve gives to the guests, on a native control plane's address.
type served struct {
	dir string
	on  *guest
}

// newServed makes the folder, with a certificate for an address and the image of busyboxImage.
func (l *guestLab) newServed(suite, address string) *served {
	l.t.Helper()
	dir := filepath.Join(l.dir, "served")
	if err := os.MkdirAll(filepath.Join(dir, "image"), 0o755); err != nil {
		l.t.Fatal(err)
	}
	unpack := exec.Command("tar", "-x", "-C", filepath.Join(dir, "image"))
	unpack.Stdin = strings.NewReader(l.busyboxImage(suite, "busybox"))
	stdout(l.t, unpack)
	stdout(l.t, exec.Command("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=lab",
		"-addext", "subjectAltName=IP:"+address, "-keyout", dir+"/tls.key", "-out", dir+"/tls.crt"))
	return &served{dir: dir}
}

// start serves the folder until the control plane ends.
func (s *served) start(controlPlane *guest, address string) {
	controlPlane.t.Helper()
	s.on = controlPlane
	controlPlane.run(fmt.Sprintf("%s %s %s >/run/requests 2>&1 &",
		program(controlPlane.t, "conformance/lab/vm/serve"), address, s.dir))
}

// wantRequest fails the test unless a guest has asked for something.
func (s *served) wantRequest(request string) {
	s.on.t.Helper()
	if requests := s.on.run("cat /run/requests"); !strings.Contains(requests, request) {
		s.on.t.Errorf("no request for %s, in:\n%s", request, requests)
	}
}
