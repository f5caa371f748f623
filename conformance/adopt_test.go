//go:build conformance

package conformance

import (
	"strings"
	"testing"
)

// editByHand does to a fresh control plane what guides on the web tell people to, in their layout.
const editByHand = `cd /etc/kubernetes
mkdir enc
cat >enc/enc.yaml <<END
apiVersion: apiserver.config.k8s.io/v1
kind: EncryptionConfiguration
resources: [{resources: [secrets], providers: [{identity: {}}]}]
END
kubectl --namespace kube-system get configmap kube-proxy --output yaml |
	sed 's/mode: ""/mode: ipvs/; s/strictARP: false/strictARP: true/' | kubectl replace --filename -
kubectl taint node master node-role.kubernetes.io/control-plane-
kubectl label node gpu1 node-role.kubernetes.io/gpu= example.com/team=ml
kubectl taint node gpu1 example.com/gpu=yes:NoSchedule
rm pki/apiserver.{crt,key}
kubeadm init phase certs apiserver --kubernetes-version "$VERSION" --apiserver-cert-extra-sans k8s.example.com
sed -i 's/--bind-address=127.0.0.1/--bind-address=0.0.0.0/' manifests/kube-scheduler.yaml
sed -i 's|--listen-metrics-urls=.*|&,http://192.0.2.11:2381|' manifests/etcd.yaml
sed -i -e '/- kube-apiserver$/a\    - --encryption-provider-config=/etc/kubernetes/enc/enc.yaml  # add this line' \
	-e 's/--enable-admission-plugins=NodeRestriction/&,AlwaysPullImages/' \
	-e '/^    volumeMounts:/a\    - name: enc\n      mountPath: /etc/kubernetes/enc\n      readOnly: true' \
	-e '/^  volumes:/a\  - name: enc\n    hostPath:\n      path: /etc/kubernetes/enc\n      type: DirectoryOrCreate' \
	manifests/kube-apiserver.yaml`

// initFile is for the older release. It spells out a default, and some of what the sandbox's unit gives as flags.
const initFile = `apiVersion: kubeadm.k8s.io/v1beta3
kind: ClusterConfiguration
kubernetesVersion: v1.30.3
controlPlaneEndpoint: 192.0.2.11
networking: {podSubnet: 10.244.0.0/16}
---
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
cgroupDriver: cgroupfs
failSwapOn: false
syncFrequency: 1m
`

// TestAdoptARunningCluster follows the guide's section of that name.
func TestAdoptARunningCluster(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1.30.3", serverVersion} {
		t.Run(version, func(t *testing.T) {
			flags := "--pod-network-cidr 10.244.0.0/16 --kubernetes-version " + version
			if version == serverVersion {
				t.Parallel()
			} else {
				long(t)
				flags = "--config " + writeFiles(t, map[string]string{"init.yaml": initFile}) + "/init.yaml"
			}
			lan := newNetwork(t, version)
			master, gpu1 := lan.bootHost("master", "192.0.2.11"), lan.bootHost("gpu1", "192.0.2.21")
			master.run("kubeadm init " + flags)
			gpu1.run(master.run(asAdmin + "kubeadm token create --print-join-command"))
			gpu1.run(`sed -i 's|ARGS="|&--root-dir=/var/lib/kubelet --node-labels=example.com/rack=b |' \
				/var/lib/kubelet/kubeadm-flags.env
				printf 'maxPods: 50\nevictionHard:\n  memory.available: 500Mi\n' >>/var/lib/kubelet/config.yaml
				systemctl restart kubelet`)
			addReader(master)
			master.run(admin + "label node gpu1 example.com/rack=b")
			master.run(asAdmin+editByHand, "VERSION="+version)
			master.eventually(admin + "get pods --namespace kube-system --output yaml | " +
				"grep -c -e enc.yaml -e bind-address=0.0.0.0 -e 192.0.2.11:2381 | grep -x 3")
			master.eventually(admin + "get --raw /api/v1/nodes/gpu1/proxy/configz")

			master.dir = t.TempDir()
			master.run(asReader + "exec 2>notes; " + guideBlock(t, "import --live >"))
			spec, notes := readFile(t, master.dir, "nodecfg.yaml"), readFile(t, master.dir, "notes")
			t.Logf("%s\n%s", spec, notes)
			for _, text := range []string{
				"encryption-provider-config: /etc/kubernetes/enc/enc.yaml", "mountPath: /etc/kubernetes/enc",
				"NodeRestriction,AlwaysPullImages", "k8s.example.com", "192.0.2.11:2381", "mode: ipvs", "maxPods: 50",
				"root-dir", "example.com/gpu=yes:NoSchedule", "node-role.kubernetes.io/control-plane:NoSchedule-",
			} {
				if !strings.Contains(spec, text) {
					t.Errorf("the spec lacks %s", text)
				}
			}
			if !strings.Contains(notes, "`encryption-provider-config` names a file on the machines") {
				t.Error("import should say that it does not carry over the encryption's file")
			}
			master.run(asReader + "nodecfg verify --strict")

			// The sandbox's kubelets get flags from their unit, which the spec now has too. Those ask for a drain.
			built := master.dir + "/generated/kubernetes/nodes/"
			for _, m := range []*machine{master, gpu1} {
				m.untouched(built+m.name, 0, "[apply] would change", "--dry-run", "--drained")
			}

			master.dir = t.TempDir()
			master.run(asAdmin + guideBlock(t, "--show-managed-fields"))
			master.run(asReader + "nodecfg verify --strict")
		})
	}
}
