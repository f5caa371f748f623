//go:build conformance

package conformance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// joinSpec is a format string. It takes the version, and a number and a node's settings that the test changes later.
const joinSpec = `apiVersion: nodecfg/v1
name: prod
kubernetes: %s
targets: [kubeadm]
endpoint: api.example.com:6443
network: {pods: 10.244.0.0/16, services: 10.100.0.0/16, dnsDomain: prod.internal}
featureGates: {RotateKubeletServerCertificate: true}
labels: {example.com/site: "no"}
kubelet:
  containerLogMaxFiles: %[2]d
  maxPods: 120
  serializeImagePulls: false
  systemReserved: {cpu: 100m, memory: 256Mi}
  imageMinimumGCAge: 90s
controlPlane:
  audit: {policy: audit.yaml}
  apiServer: {certSANs: ["day%[2]d.example.com"]}
  kubelet: {maxPods: 50}
  taints: ["example.com/critical=true:PreferNoSchedule"]
  nodes:
    cp1: {address: 192.0.2.11}
    cp2: {address: 192.0.2.12, labels: {example.com/rack: b}}
pools:
  general:
    kubelet: {maxPods: null, evictionHard: {nodefs.inodesFree: null}}
    kubeletExtraArgs: {registry-qps: 7}
  numa:
    labels: {example.com/latency: low, node-role.kubernetes.io/numa: ""}
    taints: ["dedicated=numa:NoSchedule"]
    kubelet:
      cpuManagerPolicy: static
      memoryManagerPolicy: Static
      topologyManagerPolicy: single-numa-node
      evictionHard: {memory.available: 200Mi}
    nodes:
      numa1: {address: 192.0.2.21, kubelet: %[3]s}
`

const auditPolicy = "apiVersion: audit.k8s.io/v1\nkind: Policy\n" +
	"rules: [{level: Metadata, resources: [{group: '', resources: [secrets]}]}]\n"

// TestJoinAndChange takes one version of each kubeadm API through its README, and through the steps of a diff.
func TestJoinAndChange(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"1.30.3", serverVersion} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			var spec string
			build := func(logFiles int, numa1 string) (*runbook, prediction) {
				spec = filepath.Join(writeFiles(t, map[string]string{
					"nodecfg.yaml": fmt.Sprintf(joinSpec, version, logFiles, numa1), "audit.yaml": auditPolicy,
				}), "nodecfg.yaml")
				return openRunbook(t, buildSpec(t, spec), "prod"), predict(t, spec)
			}
			readme, predicted := build(3, "{maxPods: 60}")
			lan := newNetwork(t, version)
			cp1, cp2 := lan.boot("first", "192.0.2.11"), lan.boot("second", "192.0.2.12")
			numa1, unnamed := lan.boot("third", "192.0.2.21"), lan.boot("Worker-7", "192.0.2.22")
			route("192.0.2.11", cp1, cp2, numa1, unnamed)

			readme.create(cp1, "nodes/cp1")
			readme.joinWorker(cp1, numa1, "nodes/numa1")
			readme.joinWorker(cp1, unnamed, "pools/general")
			operator := asOperator(cp1)
			operator.eventually("NODE=numa1; " + readme.code("Label the nodes", 0))
			predicted.verify(cp1, "nodes/cp1", "cp1")
			predicted.verify(cp1, "nodes/numa1", "numa1")
			predicted.verify(cp1, "pools/general", "worker-7")

			unnamed.run("kubeadm upgrade node; systemctl restart kubelet")
			lost := predicted.configDifferences(cp1, "pools/general", "worker-7")
			if !strings.Contains(strings.Join(lost, "\n"), "maxPods") {
				t.Errorf("a plain upgrade should lose the node's settings, as the README warns; it lost %q", lost)
			}
			operator.run(readme.code("Remove a machine", 0), "NODE=worker-7")
			unnamed.run("exec <<<y; " + readme.code("Remove a machine", 1))
			operator.run(readme.code("Remove a machine", 2), "NODE=worker-7")
			unnamed.powerOff()

			before := spec
			readme, predicted = build(4, "{maxPods: 70, systemReserved: {cpu: 200m}, serverTLSBootstrap: true}, "+
				"labels: {example.com/latency: null, a: b}, taints: ['dedicated:NoSchedule-', 'c=d:NoSchedule']")
			readme.sync(numa1, "nodes/numa1")
			numa1.fails(readme.code("Apply a change", 0), "drain numa1 first")
			running := map[string]*machine{"nodes/cp1": cp1, "nodes/numa1": numa1}
			takeSteps(t, before, spec, readme.dir, operator, running)
			cp1.eventually(admin + "--tls-server-name day4.example.com get --raw /readyz")
			predicted.verify(cp1, "nodes/numa1", "numa1")
			numa1.powerOff()
			if version == serverVersion {
				wantReleaseSteps(t, operator)
			}

			readme.joinControlPlane(cp1, cp2, "nodes/cp2")
			predicted.verify(cp1, "nodes/cp2", "cp2")
			// Its own API server answers, and writes the audit log that the shipped policy asks for.
			cp2.eventually(admin +
				"--server https://192.0.2.12:6443 get secrets && grep -rq secrets /var/log/kubernetes")
			wantEtcdMembers(readme, cp1, 2)
		})
	}
}

// wantEtcdMembers counts etcd's members, using the shell function that the README defines for removing one.
func wantEtcdMembers(readme *runbook, controlPlane *machine, want int) {
	readme.t.Helper()
	define, _, _ := strings.Cut(readme.code("Replace a control plane", 0), "\nfor ")
	script := fmt.Sprintf("%s\nmembers list >&2; [ $(members list | grep -c 'started.*false$') = %d ]", define, want)
	controlPlane.eventually(script)
}
