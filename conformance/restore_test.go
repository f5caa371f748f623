//go:build conformance

package conformance

import (
	"os/exec"
	"strings"
	"testing"
)

const restoreScript = "/etc/kubernetes/nodecfg/restore.sh "

// restorable builds a spec, shellchecks its restore.sh, and returns the README and a variable for the backup's place.
func restorable(t *testing.T, folder, spec string) (readme *runbook, backup string) {
	t.Helper()
	const head = "apiVersion: nodecfg/v1\nname: prod\ntargets: [kubeadm]\n"
	readme = openRunbook(t, buildSpec(t, writeFiles(t, map[string]string{"nodecfg.yaml": head + spec})), "prod")
	stdout(t, exec.Command(tool(t, "shell", "shellcheck"), readme.dir+"/"+folder+"/restore.sh"))
	return readme, "BACKUP=" + t.TempDir()
}

func remember(controlPlane *machine, name string) {
	controlPlane.t.Helper()
	manifest := admin + "create configmap " + name + " --dry-run=client --output yaml"
	controlPlane.eventually(manifest + " | " + admin + "apply --filename -")
}

// wantRestored checks that the cluster has the data of the backup and no later, and a finished control plane.
func wantRestored(controlPlane *machine, node string) {
	controlPlane.t.Helper()
	got := controlPlane.eventually(admin + "get configmap before after --ignore-not-found --output name")
	if got != "configmap/before" {
		controlPlane.t.Errorf("the cluster has %q, want only what was written before the backup", got)
	}
	controlPlane.eventually(admin +
		"get nodes --selector node-role.kubernetes.io/control-plane | grep '^" + node + " *Ready'")
	controlPlane.run("grep -q kubelet-client-current.pem /etc/kubernetes/kubelet.conf")
}

// kubeadm 1.29.0 to 1.29.6 fail while admin.conf is forbidden although its binding exists.
func TestRestoreOutwaitsTheKubeadmFault(t *testing.T) {
	t.Parallel()
	readme, backup := restorable(t, "nodes/cp1",
		"kubernetes: 1.29.4\ncontrolPlane: {nodes: {cp1: {address: 192.0.2.11}}}\n")
	bindAdminsTo := func(group string) string {
		return `kubectl --kubeconfig /etc/kubernetes/super-admin.conf ` +
			`patch clusterrolebinding kubeadm:cluster-admins ` +
			`--type json --patch '[{"op": "replace", "path": "/subjects/0/name", "value": "` + group + `"}]'`
	}
	lan := newNetwork(t, "1.29.4")
	lost := lan.boot("lost", "192.0.2.11")
	readme.create(lost, "nodes/cp1")
	remember(lost, "before")
	lost.run(bindAdminsTo("nobody"))
	lost.run(readme.code("Back up", 0), backup)
	lost.run("kubectl --kubeconfig /etc/kubernetes/super-admin.conf create configmap after")
	lost.powerOff()

	fresh := lan.boot("fresh", "192.0.2.11")
	readme.sync(fresh, "nodes/cp1")
	restore := fresh.command("exec >/var/log/restore.log 2>&1\n"+readme.code("Restore", -1), backup)
	if err := restore.Start(); err != nil {
		t.Fatal(err)
	}
	fresh.eventually("grep -q 'waiting for admin.conf' /var/log/restore.log")
	fresh.fails("kubeadm init phase mark-control-plane --config /etc/kubernetes/nodecfg/init.yaml",
		`"kubeadm:cluster-admins" already exists`)
	fresh.run(bindAdminsTo("kubeadm:cluster-admins"))
	if err := restore.Wait(); err != nil {
		t.Fatalf("restore.sh: %v", err)
	}
	wantRestored(fresh, "cp1")
}

// Here the spec has no names or addresses, and moves every folder that the script works in.
func TestRestoreInPlaceAndRejoin(t *testing.T) {
	t.Parallel()
	const folder, data = "pools/control-plane", "/var/lib/it's $data/etcd"
	readme, backup := restorable(t, folder, `kubernetes: `+serverVersion+`
endpoint: api.example.com:6443
kubeadm:
  init: {skipPhases: [addon/kube-proxy]}
  cluster: {certificatesDir: /var/lib/pki, etcd: {local: {dataDir: "`+data+`"}}}
`)
	lan := newNetwork(t, serverVersion)
	first, second := lan.boot("first", "192.0.2.11"), lan.boot("second", "192.0.2.12")
	route("192.0.2.11", first, second)
	readme.create(first, folder)
	readme.joinControlPlane(first, second, folder)
	remember(first, "before")
	first.run(admin + "delete deployment --namespace kube-system coredns")
	first.run(readme.code("Back up", 0), backup)
	remember(first, "after")

	second.fails(restoreScript, "usage")
	second.fails(restoreScript+"/run/none.db", "cannot read the snapshot")
	second.fails(`cp "$BACKUP/etcd.db" /run/torn.db; printf torn | dd of=/run/torn.db bs=1 seek=20000 conv=notrunc; `+
		restoreScript+"/run/torn.db", "nothing was changed", backup)
	second.fails(`mv /var/lib/pki/sa.key /run; trap 'mv /run/sa.key /var/lib/pki' EXIT; `+
		restoreScript+`"$BACKUP/etcd.db"`, "/var/lib/pki/sa.key", backup)
	second.run("test -e /etc/kubernetes/manifests/etcd.yaml -a ! -e /etc/kubernetes/before-restore")

	// On the first attempt the servers are still running, a certificate is another machine's, and the endpoint leads to
	// a stopped server.
	first.run(readme.code("Restore", 0)+`cp /var/lib/pki/apiserver.{crt,key} "$BACKUP"`, backup)
	second.run(`cp "$BACKUP"/apiserver.{crt,key} /var/lib/pki`, backup)
	second.fails(readme.code("Restore", -1), "gave up after 5 s", backup, "RESTORE_TIMEOUT=5")
	route("192.0.2.12", first, second)
	etcdutl := tool(t, "etcdutl", "etcdutl")
	second.run(`PATH=${ETCDUTL%/*}:$PATH; `+readme.code("Restore", -1), backup, "ETCDUTL="+etcdutl)
	wantRestored(second, "second")
	revision := second.run(admin + "get node second --output 'jsonpath={.metadata.resourceVersion}'")
	if len(revision) < 10 {
		t.Errorf("the revision is %s: etcdutl should have raised it past all that a watcher has seen", revision)
	}
	second.run(`grep -qa configmaps/default/after "$DATA".before-restore-*/member/wal/*.wal`, "DATA="+data)
	addons := second.run(admin + "get daemonsets,deployments --all-namespaces --output name")
	if addons != "deployment.apps/coredns" {
		t.Errorf("the add-ons are %q, want the one that skipPhases leaves", addons)
	}

	first.run(readme.code("Bring the other control planes back", 0))
	second.run(readme.code("Replace a control plane", 0), "NODE=first")
	readme.joinControlPlane(second, first, folder)
	wantEtcdMembers(readme, second, 2)
	first.eventually(admin + "--server https://192.0.2.11:6443 get configmap before")

	second.eventually("export NODE=first\n" + readme.code("Replace a control plane", 0))
	wantEtcdMembers(readme, second, 1)
}

// The backup has no rights for admin.conf, so kube-vip gets the address only with super-admin.conf.
func TestRestoreBehindAVirtualIP(t *testing.T) {
	t.Parallel()
	const withMocks = "PATH=/run/programs:$PATH; "
	readme := openRunbook(t, buildLayers(t, serverVersion, withHost,
		"{endpoint: '192.0.2.10:6443', controlPlane: {virtualIP: {address: 192.0.2.10}}}"))
	backup, lan := "BACKUP="+t.TempDir(), newNetwork(t, serverVersion)
	lost := lan.bootHost("lost", "192.0.2.11")
	lost.apply(readme.dir+"/nodes/cp1", 0, "create the cluster", "--init")
	remember(lost, "before")
	lost.eventually(admin + "delete clusterrolebinding kubeadm:cluster-admins")
	lost.run(readme.code("Back up", 0), backup)
	lost.powerOff()

	fresh := lan.bootHost("fresh", "192.0.2.11")
	readme.sync(fresh, "nodes/cp1")
	fresh.run(withMocks + readme.code("Restore", -2))
	fresh.run(withMocks+readme.code("Restore", -1), backup)
	wantRestored(fresh, "cp1")
	fresh.apply(readme.dir+"/nodes/cp1", 0, "[apply] unchanged")
}

func TestRestoreWithExternalEtcd(t *testing.T) {
	t.Parallel()
	const version = "1.32.3"
	readme, backup := restorable(t, "nodes/cp1", `kubernetes: `+version+`
controlPlane: {nodes: {cp1: {address: 192.0.2.11}}}
kubeadm:
  init: {nodeRegistration: {ignorePreflightErrors: [ExternalEtcdVersion]}}
  cluster: {etcd: {external: {endpoints: ["http://192.0.2.50:2379"]}}}
`)
	lan := newNetwork(t, version)
	etcd, lost := lan.boot("etcd", "192.0.2.50"), lan.boot("lost", "192.0.2.11")
	etcd.run("etcd --data-dir /var/lib/etcd --listen-client-urls $URL --advertise-client-urls $URL "+
		">/var/log/etcd.log 2>&1 &",
		"URL=http://192.0.2.50:2379")
	etcd.eventually("etcdctl --endpoints http://192.0.2.50:2379 endpoint health")
	readme.create(lost, "nodes/cp1")
	remember(lost, "before")
	lost.run(readme.code("Back up", 0), backup)
	lost.powerOff()

	fresh := lan.boot("fresh", "192.0.2.11")
	readme.sync(fresh, "nodes/cp1")
	install, _, _ := strings.Cut(readme.code("Restore", -1), "\n")
	fresh.fails(install+"; "+restoreScript+"etcd.db", "etcd is external")
	fresh.run(readme.code("Restore", -1), backup)
	wantRestored(fresh, "cp1")
	if manifests := fresh.run("ls /etc/kubernetes/manifests"); strings.Contains(manifests, "etcd") {
		t.Errorf("a stacked etcd was started: %s", manifests)
	}
}
