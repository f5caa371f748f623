//go:build conformance

package conformance

import (
	"fmt"
	"strings"
	"testing"
)

// This file describes what a machine runs, and what one that was freshly set up from a folder would.
// The fresh machine never sees apply.sh: it gets root/ by a plain copy, and kubeadm does the rest.

// installRoot is what a boot does with the files of root/.
const installRoot = `PATH=/run/programs:$PATH; cd /etc/kubernetes/nodecfg
	[ ! -d root ] || cp -r root/etc/. /etc/
	[ ! -f /etc/containerd/config.toml ] || systemctl restart containerd
	[ ! -f /etc/sysctl.d/99-nodecfg.conf ] || sysctl -p /etc/sysctl.d/99-nodecfg.conf
	`

// hostState prints the machine's own files, the configuration that containerd started with, and the sysctls.
const hostState = `shopt -s nullglob
	show() { local file; for file; do [ ! -f "$file" ] || { echo "== $file"; cat "$file"; }; done; }
	show $(find /etc/containerd /etc/example /etc/kubernetes/{nodecfg,manifests} -type f 2>/dev/null | sort)
	show /etc/{modules-load.d/nodecfg,sysctl.d/99-nodecfg}.conf /etc/systemd/system/*/nodecfg-* /run/containerd/*.toml
	show /var/lib/kubelet/{config.yaml,instance-config.yaml,kubeadm-flags.env}
	grep -rvx default /run/kernel/sysctls 2>/dev/null | sort || true
	`

// kubeletState prints what the running kubelet itself says: its release, flags, configuration and checkpoints.
func kubeletState(controlPlane, m *machine, node string) string {
	m.t.Helper()
	configz := controlPlane.eventually(admin + "get --raw /api/v1/nodes/" + node + "/proxy/configz")
	return strings.ReplaceAll(configz, ",", "\n") + "\n" + m.eventually(`pid=$(cat /run/kubelet.pid)
		/proc/$pid/exe --version; tr '\0' '\n' </proc/$pid/cmdline
		grep -o '"policyName":"[a-zA-Z]*"' /var/lib/kubelet/{cpu,memory}_manager_state`)
}

// wantLikeFreshWorker joins a new machine with the folder, and compares the worker with it.
func wantLikeFreshWorker(lan *network, controlPlane, worker *machine, folder string) {
	t := worker.t
	t.Helper()
	fresh := lan.bootHost(fmt.Sprint("fresh", lan.ports), fmt.Sprint("192.0.2.", 100+lan.ports))
	fresh.env = worker.env
	invite(controlPlane, fresh)
	fresh.sync(folder)
	fresh.run(installRoot + "kubeadm join --config join.yaml")
	wantSame(t, "the worker's files", worker.run(hostState), fresh.run(hostState))
	wantSame(t, "the worker's kubelet",
		kubeletState(controlPlane, worker, worker.name), kubeletState(controlPlane, fresh, fresh.name))
	fresh.powerOff()
	controlPlane.eventually(admin + "delete node --ignore-not-found " + fresh.name)
}

const certificateNames = `for file in apiserver etcd/server etcd/peer; do
	openssl x509 -noout -ext subjectAltName -in /etc/kubernetes/pki/$file.crt; done
	`

// wantLikeFreshControlPlane has kubeadm write every file of a new control plane with the same name and address.
// It then checks that the running servers are those of these files.
func wantLikeFreshControlPlane(t *testing.T, controlPlane *machine, version, folder string) {
	t.Helper()
	fresh := (&network{t: t, version: version}).start(controlPlane.name, "192.0.2.11", "sh", "-c", "echo up; cat")
	defer fresh.powerOff()
	fresh.link("programs", "/run/programs", "sysctl")
	fresh.sync(folder)
	// With the keys that no name depends on, kubeadm has only three to make.
	pki := controlPlane.run("tar -C /etc/kubernetes -c pki/{ca,etcd/ca}.{crt,key} | base64")
	fresh.run(`rm -rf /etc/containerd; base64 -d <<<"$PKI" | tar -C /etc/kubernetes -x; `+installRoot+`
		ln -s /bin/true /run/programs/systemctl
		for phase in 'certs '{apiserver,etcd-server,etcd-peer} 'control-plane all' 'etcd local' kubelet-start; do
			kubeadm init phase $phase --config init.yaml
		done`, "PKI="+pki)
	wantSame(t, "the control plane's files",
		controlPlane.run(hostState+certificateNames), fresh.run(hostState+certificateNames))
	wantRunningItsFiles(controlPlane, version)
}

// wantRunningItsFiles checks each server's release and flags, and that it is younger than the files that it reads.
func wantRunningItsFiles(controlPlane *machine, version string) {
	controlPlane.t.Helper()
	controlPlane.eventually(`for server in kube-{apiserver,controller-manager,scheduler} kubelet; do
		process=$(dirname "$(grep -lx "${server:0:15}" /proc/[0-9]*/comm)")
		[ "$($process/exe --version)" = "Kubernetes v` + version + `" ] || { echo "$server is old" >&2; exit 1; }
		[ $server = kubelet ] || diff <(tr '\0' '\n' <$process/cmdline) \
			<(sed -n '/^  - command:/,/^    [a-z]/s/^    - //p' /etc/kubernetes/manifests/$server.yaml) >&2
		done
		process=$(dirname "$(grep -lx kube-apiserver /proc/[0-9]*/comm)")
		started=$(($(sed -n 's/^btime //p' /proc/stat) + $(cut -d ' ' -f 22 $process/stat) / $(getconf CLK_TCK) + 2))
		[ -z "$(find /etc/kubernetes/{nodecfg/files,pki/apiserver.crt} -type f -newermt @$started 2>/dev/null)" ]`)
}

// sharedState prints what the cluster has from the spec.
const sharedState = admin + `--namespace kube-system get configmap/{kubeadm-config,kubelet-config,kube-proxy} \
	daemonset/kube-proxy deployment/coredns \
	--output 'jsonpath={range .items[*]}{.data}{.spec.template.spec}'\
'{.spec.template.metadata.annotations.example\.com/patched}{end}' |
	sed 's/\\n\|,/\n/g'`

// wantLikeFreshCluster creates a cluster from the folder, and compares the control plane's with it.
func wantLikeFreshCluster(t *testing.T, controlPlane *machine, version, folder string) {
	t.Helper()
	fresh := newNetwork(t, version).bootHost(controlPlane.name, "192.0.2.11")
	defer fresh.powerOff()
	fresh.sync(folder)
	fresh.run(installRoot + "kubeadm init --config init.yaml")
	wantSame(t, "the cluster's configuration and add-ons",
		controlPlane.eventually(sharedState), fresh.eventually(sharedState))
	wantSame(t, "the control plane's kubelet",
		kubeletState(controlPlane, controlPlane, "cp1"), kubeletState(fresh, fresh, "cp1"))
}
