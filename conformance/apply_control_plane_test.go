//go:build conformance

package conformance

import (
	"strings"
	"testing"
)

const audited = "controlPlane: {audit: {policy: audit.yaml}}"

func TestApplyOnAControlPlane(t *testing.T) {
	long(t)
	const version = "1.33.4"
	const virtualIP = "{endpoint: '192.0.2.10:6443', controlPlane: {virtualIP: {address: 192.0.2.10}}}"
	build := func(version string, layers ...string) string {
		return buildLayers(t, version, append([]string{withHost, virtualIP, audited}, layers...)...) + "/nodes/cp1"
	}
	lan := newNetwork(t, version)
	cp1, first := lan.bootHost("first", "192.0.2.11"), build(version)
	cp1.untouched(first, 4, "To create the cluster, use --init")
	cp1.apply(first, 0, "[apply] changed", "--prepare")
	cp1.showServerLog()
	cp1.applyThroughKills(first, 5, "--init")
	cp1.run("! grep super-admin /etc/kubernetes/manifests/kube-vip.yaml")
	cp1.untouched(first, 0, "[apply] unchanged", "--init")

	second := lan.bootHost("second", "192.0.2.12")
	second.untouched(buildLayers(t, version, virtualIP, "controlPlane: {nodes: null}")+"/pools/control-plane",
		4, "a cluster already answers at 192.0.2.10:6443", "--init")
	second.powerOff()
	cp1.untouched(build(version, "network: {services: 10.100.0.0/16}"), 4, "service-cluster-ip-range", "--overwrite")
	cp1.untouched(build(version, "kubeadm: {cluster: {etcd: {local: {dataDir: /var/lib/e}}}}"), 4, "etcd's --data-dir")

	// A policy that stops the API server, synced over the installed folder, together with a flag and a new name.
	const named = "controlPlane: {apiServer: {certSANs: [new.example.com], extraArgs: {event-ttl: 2h}}}"
	before := cp1.run(hostState + "cat /etc/kubernetes/pki/apiserver.{crt,key}")
	cp1.sync(build(version, named))
	cp1.run("echo 'rules: 1' >/etc/kubernetes/nodecfg/files/audit.yaml")
	output := cp1.apply("/etc/kubernetes/nodecfg", 1, "failed to restart kube-apiserver", "APPLY_TIMEOUT=90")
	if !strings.Contains(output, "audit policy") {
		t.Error("the failure should show the server's reason")
	}
	cp1.eventually(admin + "get --raw /readyz")
	wantSame(t, "after the rollback", cp1.run(hostState+"cat /etc/kubernetes/pki/apiserver.{crt,key}"), before)

	cp1.run("mv /etc/kubernetes/pki/ca.key /run")
	cp1.untouched(build(version, named), 4, "lacks DNS:new.example.com, and the CA's key is not here")
	// Without the key, the controller manager would not start again unless it is told to sign nothing.
	cp1.apply(first, 0, "restart kube-controller-manager")
	cp1.run("grep -x ' *- --cluster-signing-key-file=' /etc/kubernetes/manifests/kube-controller-manager.yaml")
	cp1.run("mv /run/ca.key /etc/kubernetes/pki")

	last := build(serverVersion, named, "kubeProxy: {conntrack: {maxPerCore: 1000}}",
		"controlPlane: {patches: [corednsdeployment+strategic.yaml]}")
	cp1.install(serverVersion)
	cp1.untouched(last, 3, "drain cp1 first")
	cp1.applyThroughKills(last, 20, "--drained")
	cp1.untouched(last, 0, "[apply] unchanged")
	wantLikeFreshControlPlane(t, cp1, serverVersion, last)
	cp1.run("ls /var/lib/nodecfg/etcd-before-upgrade/snap/db; " + admin + "--namespace kube-system get " +
		"daemonset/kube-proxy deployment/coredns --output yaml | " +
		"grep -c -e kube-proxy:v" + serverVersion + " -e example.com/patched | grep -x 2")
}

// showServerLog puts the API server's log where a runtime would. It is a mount, or the kubelet would remove it.
func (m *machine) showServerLog() {
	m.t.Helper()
	m.run(`log=/var/log/pods/kube-system_kube-apiserver-cp1_0/kube-apiserver/0.log; install -D /dev/null $log
		touch /var/log/kube-apiserver.log; mount --bind /var/log/kube-apiserver.log $log`)
}

func TestApplyShowsWhyInitFails(t *testing.T) {
	long(t)
	m := newNetwork(t, serverVersion).bootHost("first", "192.0.2.11")
	m.showServerLog()
	m.sync(buildLayers(t, serverVersion, audited,
		"kubeadm: {init: {timeouts: {controlPlaneComponentHealthCheck: 30s}}}") + "/nodes/cp1")
	m.run("echo 'rules: 1' >/etc/kubernetes/nodecfg/files/audit.yaml")
	output := m.apply("/etc/kubernetes/nodecfg", 1, "stopped at the step: create the cluster", "--init")
	if _, log, _ := strings.Cut(output, "kube-apiserver does not answer"); !strings.Contains(log, "audit policy") {
		t.Error("the failure should show the server's reason")
	}
}

// byHand is a cluster that somebody made without nodecfg: its node, etcd member and host all have different names.
const byHand = `apiVersion: kubeadm.k8s.io/v1beta3
kind: InitConfiguration
nodeRegistration: {name: master, criSocket: "unix:///var/run/containerd/containerd.sock"}
localAPIEndpoint: {advertiseAddress: 192.0.2.12}
---
apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
clusterName: prod
kubernetesVersion: v1.30.3
networking: {podSubnet: 10.244.0.0/16}
apiServer: {certSANs: [old.example.com]}
`

func TestApplyAdoptsAClusterMadeByHand(t *testing.T) {
	long(t)
	const encryption = "/etc/kubernetes/pki/encryption.yaml"
	m := newNetwork(t, "1.30.3").bootHost("first", "192.0.2.11")
	m.run(`ip address add 192.0.2.12/24 dev eth0; echo "$CONFIG" >/run/kubeadm.yaml; cd /etc/kubernetes
		kubeadm init phase etcd local --config /run/kubeadm.yaml
		sed -i 's/=master/=etcd0/' manifests/etcd.yaml
		kubeadm init phase control-plane apiserver --config /run/kubeadm.yaml
		sed -i '/- kube-apiserver$/a\    - --encryption-provider-config=`+encryption+`' manifests/kube-apiserver.yaml
		mkdir -p pki; echo '{apiVersion: apiserver.config.k8s.io/v1, kind: EncryptionConfiguration,
			resources: [{resources: [secrets], providers: [identity: {}]}]}' |
			tr -d '\n\t' | sed 's/^/---\n/' >`+encryption+`
		kubeadm init --config /run/kubeadm.yaml --skip-phases preflight,etcd,control-plane/apiserver
		`+admin+`--namespace kube-system get configmap kube-proxy --output yaml | sed 's/mode: ""/mode: ipvs/' |
		`+admin+`replace --filename -`, "CONFIG="+byHand)

	const unnamed = "{endpoint: null, controlPlane: {nodes: null, controllerManager: null, scheduler: null}}"
	build := func(version string, layers ...string) string {
		return buildLayers(t, version, append(layers, unnamed)...) + "/pools/control-plane"
	}
	bare := build("1.30.3")
	m.untouched(bare, 4, "would drop: - --encryption-provider-config="+encryption)
	output := m.apply(bare, 4, "would drop: DNS:old.example.com")
	if !strings.Contains(output, "would drop: mode: ipvs") || strings.Count(output, "would drop") != 5 {
		t.Error("the refusal should show the flag, kube-proxy's mode, and the name in the certificate and the cluster")
	}

	// With all of that in the spec, the first run can be an upgrade.
	whole := build("1.31.4", "kubeProxy: {mode: ipvs}", "controlPlane: {apiServer: {certSANs: [old.example.com], "+
		"extraArgs: {encryption-provider-config: "+encryption+"}}}")
	m.install("1.31.4")
	m.apply(whole, 0, "finish the upgrade", "--drained")
	m.untouched(whole, 0, "[apply] unchanged")
	wantRunningItsFiles(m, "1.31.4")
	wantSame(t, "the nodes", m.eventually(admin+"get nodes --output name"), "node/master")
	wantSame(t, "etcd's members", etcdMembers(m), "etcd0, https://192.0.2.12:2380")
}

func etcdMembers(controlPlane *machine) string {
	controlPlane.t.Helper()
	return controlPlane.eventually(`cd /etc/kubernetes/pki/etcd
		etcdctl --cacert ca.crt --cert peer.crt --key peer.key --endpoints https://127.0.0.1:2379 member list |
		grep 'false$' | cut -d , -f 3,4 | cut -c 2- | sort`)
}

func TestApplyUpgradesControlPlanesInTurn(t *testing.T) {
	long(t)
	const old, both = "1.33.4", "controlPlane: {nodes: {cp2: {address: 192.0.2.12}}}"
	lan, cp1 := createCluster(t, old, both)
	cp2, built := lan.bootHost("second", "192.0.2.12"), buildLayers(t, old, both)
	invite(cp1, cp2)
	cp2.untouched(built+"/nodes/cp2", 4, "set CERTIFICATE_KEY")
	key := cp1.run("kubeadm init phase upload-certs --upload-certs " +
		"--config /etc/kubernetes/nodecfg/init.yaml | tail -n 1")
	cp1.eventually(admin + "get pods --namespace kube-system --selector component=etcd --output name | grep .")
	cp2.apply(built+"/nodes/cp2", 0, "[apply] changed", "--prepare")
	cp2.applyThroughKills(built+"/nodes/cp2", 4, "CERTIFICATE_KEY="+key)
	cp2.untouched(built+"/nodes/cp2", 0, "[apply] unchanged")

	const proxyImage = admin + "--namespace kube-system get daemonset kube-proxy --output 'jsonpath={..image}'"
	newer := buildLayers(t, serverVersion, both)
	cp1.eventually(admin + "get pods --namespace kube-system etcd-cp2 kube-apiserver-cp2")
	cp1.install(serverVersion)
	cp1.apply(newer+"/nodes/cp1", 0, "the add-ons wait for the other control planes", "--drained")
	wantSame(t, "after the first", cp1.eventually(proxyImage), "registry.k8s.io/kube-proxy:v"+old)
	cp2.untouched(built+"/nodes/cp2", 0, "is of "+serverVersion+", so it is left alone")

	cp1.eventually(admin + "get pods --namespace kube-system kube-apiserver-cp1 --output yaml | " +
		"grep image:.*" + serverVersion)
	cp2.install(serverVersion)
	cp2.apply(newer+"/nodes/cp2", 0, "update kube-proxy", "--drained")
	wantSame(t, "after the last", cp1.eventually(proxyImage), "registry.k8s.io/kube-proxy:v"+serverVersion)
	wantRunningItsFiles(cp2, serverVersion)
	cp1.untouched(newer+"/nodes/cp1", 0, "[apply] unchanged")
	wantSame(t, "etcd's members", etcdMembers(cp1), "cp1, https://192.0.2.11:2380\ncp2, https://192.0.2.12:2380")
}
