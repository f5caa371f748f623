//go:build conformance

package conformance

import (
	"path/filepath"
	"strings"
	"testing"
)

// TestDoctorInSandbox runs doctor without --root, on what the real kubeadm writes. The sandbox shows the kernel of the
// machine that runs the test, so only findings in files count. A printed command must mend its fault.
func TestDoctorInSandbox(t *testing.T) {
	t.Parallel()
	dir := writeFiles(t, map[string]string{"init.yaml": kubeadmFile(serverVersion, "encryptionAlgorithm: ECDSA-P256") +
		"---\napiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"})
	output := stdout(t, sandboxed(t, serverVersion, "bash", "-ec", `
		for phase in "certs all" "kubeconfig all" "control-plane all" "etcd local"; do
			kubeadm init phase $phase --config "$1" >/dev/null
		done
		printf '#!/bin/sh\n' >/run/systemctl; chmod +x /run/systemctl; PATH=/run:$PATH
		kubeadm init phase kubelet-start --config "$1" >/dev/null
		mkdir -p /etc/cni/net.d; echo 'nameserver 192.0.2.12' >/etc/resolv.conf; touch /run/containerd/containerd.sock
		report() {
			echo "$1:" $("$0" doctor --format github | grep -E 'file=/?(etc/kub|etc/res|var/)' |
				grep -o 'title=[a-z-]*')
		}
		report sound
		mv /etc/kubernetes/pki/front-proxy-client.* /run
		report certificate
		kubeadm init phase certs all --config "$1" >/dev/null
		report mended
		echo '{"policyName":"static"}' >/var/lib/kubelet/cpu_manager_state
		echo 'nameserver 127.0.0.53' >/etc/resolv.conf
		rm /run/containerd/containerd.sock
		report three`, program(t, "cmd/nodecfg"), filepath.Join(dir, "init.yaml")))
	const want = "sound:\ncertificate: flag-file-missing flag-file-missing\nmended:\n" +
		"three: resolver-loops machine-file-missing manager-state-stale\n"
	if got := strings.ReplaceAll(output, "title=", ""); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}
