package kubeadm_test

import (
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
)

const (
	patch        = "/patches/kubeletconfiguration+merge.yaml"
	controlPlane = "demo/pools/control-plane"
)

// Each want is "FILE[#DOCUMENT] PATH JSON", read as Kubernetes reads YAML. A path of . is the whole document.
var emitted = map[string]struct {
	spec string
	want []string
}{
	"a partial evictionHard keeps the other signals of the OS": {`1.34.3
kubelet: {evictionHard: {nodefs.available: 20%}}
pools: {a: {kubelet: {evictionHard: {imagefs.inodesFree: null}}}, win: {os: windows}}`, []string{
		controlPlane + `/init.yaml#2 evictionHard {"imagefs.available":"15%","imagefs.inodesFree":"5%",` +
			`"memory.available":"100Mi","nodefs.available":"20%","nodefs.inodesFree":"5%"}`,
		"demo/pools/a" + patch + ` . {"evictionHard":{"imagefs.inodesFree":null}}`,
		"demo/pools/win" + patch + ` evictionHard ` +
			`{"imagefs.inodesFree":null,"memory.available":"500Mi","nodefs.inodesFree":null}`,
	}},
	"what kubeadm drops or forces travels in the patch": {`1.34.3
kubelet: {cgroupsPerQOS: false, enforceNodeAllocatable: [], rotateCertificates: false}`, []string{
		controlPlane + patch + ` . {"enforceNodeAllocatable":[],"rotateCertificates":false}`,
	}},
	"a worker keeps the CA where its kubelet looks for it": {`1.34.3
kubeadm: {cluster: {certificatesDir: /var/lib/pki/}}
pools: {a: {}, win: {os: windows}}`, []string{
		`demo/pools/a/join.yaml caCertPath "/var/lib/pki/ca.crt"`,
		`demo/pools/win/join.yaml caCertPath "/var/lib/pki/ca.crt"`,
	}},
	"an accepted unknown field travels in the patch": {`1.34.3
kubelet: {patchedIn: true}
ignore: [{rule: unknown-field, reason: our own build}]`, []string{
		controlPlane + patch + ` . {"patchedIn":true}`,
	}},
	"null restores kubeadm's default, or the kubelet's": {`1.34.3
network: {services: 10.32.0.0/16}
kubelet: {clusterDNS: [169.254.20.10], maxPods: 50}
pools: {a: {kubelet: {clusterDNS: null, maxPods: null}}, b: {}}`, []string{
		"demo/pools/a" + patch + ` . {"clusterDNS":["10.32.0.10"],"maxPods":null}`,
		"demo/pools/b" + patch + ` . {}`,
	}},
	"os.linux reaches control planes, and no Windows node": {`1.28.2
os: {linux: {kubelet: {shutdownGracePeriod: 30s}}}
pools: {win: {os: windows}}`, []string{
		controlPlane + patch + ` . {"shutdownGracePeriod":"30s"}`,
		"demo/pools/win" + patch + ` . {"cgroupsPerQOS":false,"enforceNodeAllocatable":[],"resolvConf":""}`,
	}},
	"reservedMemory follows each machine's reservations, flags included": {`1.34.3
kubelet: {memoryManagerPolicy: Static, kubeReserved: {memory: 1Gi}}
pools: {a: {kubeletExtraArgs: {system-reserved: memory=24Mi}}}`, []string{
		controlPlane + `/init.yaml#2 reservedMemory.0.limits {"memory":"1124Mi"}`,
		"demo/pools/a" + patch + ` reservedMemory.0.limits {"memory":"1148Mi"}`,
	}},
	"taints add up by key and effect": {`1.34.3
taints: ["a=1:NoSchedule"]
pools:
  p:
    taints: ["a=2:NoSchedule", "a:NoExecute"]
    nodes: {n1: {taints: ["a:NoExecute-"]}}`, []string{
		controlPlane + `/init.yaml nodeRegistration.taints ` +
			`[{"effect":"NoSchedule","key":"node-role.kubernetes.io/control-plane"},` +
			`{"effect":"NoSchedule","key":"a","value":"1"}]`,
		`demo/nodes/n1/join.yaml nodeRegistration.taints [{"effect":"NoSchedule","key":"a","value":"2"}]`,
	}},
	"a control plane without its taint says so": {`1.34.3
controlPlane: {taints: ["node-role.kubernetes.io/control-plane:NoSchedule-"]}`, []string{
		controlPlane + `/init.yaml nodeRegistration.taints []`,
		controlPlane + `/join.yaml nodeRegistration.taints []`,
	}},
	"dual-stack advertises the family of the first service range": {`1.34.3
network: {pods: ["fd00:1::/56", 10.244.0.0/16], services: ["fd00:2::/112", 10.96.0.0/16]}
controlPlane: {nodes: {cp: {address: [192.0.2.1, "2001:db8::1"]}}}`, []string{
		`demo/nodes/cp/init.yaml localAPIEndpoint {"advertiseAddress":"2001:db8::1"}`,
		`demo/nodes/cp/init.yaml nodeRegistration.kubeletExtraArgs ` +
			`[{"name":"node-ip","value":"192.0.2.1,2001:db8::1"}]`,
		`demo/nodes/cp/init.yaml#1 networking.podSubnet "fd00:1::/56,10.244.0.0/16"`,
	}},
	"gates reach every component, and a component's own win": {`1.30.3
featureGates: {InPlacePodVerticalScaling: true}
controlPlane: {scheduler: {extraArgs: {feature-gates: InPlacePodVerticalScaling=false}}}`, []string{
		controlPlane + `/init.yaml#1 apiServer.extraArgs {"feature-gates":"InPlacePodVerticalScaling=true"}`,
		controlPlane + `/init.yaml#1 scheduler.extraArgs {"feature-gates":"InPlacePodVerticalScaling=false"}`,
		controlPlane + `/init.yaml#2 featureGates {"InPlacePodVerticalScaling":true}`,
		controlPlane + `/init.yaml#3 featureGates {"InPlacePodVerticalScaling":true}`,
	}},
	"the passthrough moves to v1beta3's places": {`1.30.3
endpoint: api.example.com
kubeadm:
  cluster: {etcd: {local: {extraArgs: [{name: quota-backend-bytes, value: 8000000000}]}}}
  init: {timeouts: {controlPlaneComponentHealthCheck: 9m}, localAPIEndpoint: {bindPort: 8443}}
  join: {timeouts: {discovery: 7m}}
pools: {a: {}}`, []string{
		controlPlane + `/init.yaml apiVersion "kubeadm.k8s.io/v1beta3"`,
		controlPlane + `/init.yaml#1 etcd.local.extraArgs {"quota-backend-bytes":"8000000000"}`,
		controlPlane + `/init.yaml#1 apiServer.timeoutForControlPlane "9m"`,
		controlPlane + `/join.yaml controlPlane {"localAPIEndpoint":{"bindPort":8443}}`,
		`demo/pools/a/join.yaml discovery.timeout "7m"`,
		`demo/pools/a/join.yaml controlPlane null`,
	}},
	"text stays text": {`1.34.3
pools:
  a: {labels: {x: no, y: 1.30}, taints: ["on=010:NoSchedule"], nodes: {"1.30": {kubeletExtraArgs: {v: 2}}}}`, []string{
		`demo/nodes/1.30/join.yaml nodeRegistration.name "1.30"`,
		`demo/nodes/1.30/join.yaml nodeRegistration.taints.0 {"effect":"NoSchedule","key":"on","value":"010"}`,
		`demo/nodes/1.30/join.yaml nodeRegistration.kubeletExtraArgs ` +
			`[{"name":"node-labels","value":"x=no,y=1.30"},{"name":"v","value":"2"}]`,
	}},
	"oidc becomes flags": {`1.34.3
controlPlane: {oidc: {issuerURL: "https://id.example.com", clientID: 42, requiredClaims: {b: 2, a: 1}}}`, []string{
		controlPlane + `/init.yaml#1 apiServer.extraArgs [{"name":"oidc-client-id","value":"42"},` +
			`{"name":"oidc-issuer-url","value":"https://id.example.com"},` +
			`{"name":"oidc-required-claim","value":"a=1"},{"name":"oidc-required-claim","value":"b=2"}]`,
	}},
	"an environment inherits settings, and nothing that names one cluster": {`1.34.3
endpoint: api.example.com
controlPlane: {apiServer: {certSANs: [a.example.com]}, nodes: {cp: {}}}
kubelet: {maxPods: 50}
pools: {a: {kubelet: {maxPods: 60}}}
charts: {c: {values: {keep: 1, drop: 2}}}
environments:
  dev: {pools: {a: {kubelet: {maxPods: null}}}, charts: {c: {values: {drop: null}}}}`, []string{
		`dev/pools/control-plane/init.yaml#1 . {"apiVersion":"kubeadm.k8s.io/v1beta4","clusterName":"dev",` +
			`"kind":"ClusterConfiguration","kubernetesVersion":"v1.34.3"}`,
		"dev/pools/a" + patch + ` . {}`,
		`dev/helm/c.yaml . {"drop":null,"keep":1}`,
	}},
}

func TestEmitted(t *testing.T) {
	for name, test := range emitted {
		t.Run(name, func(t *testing.T) {
			files := map[string]string{}
			for _, file := range buildtest.Valid(t, buildtest.Head+test.spec).Files() {
				files[file.Path] = string(file.Data)
			}
			for _, want := range test.want {
				words := strings.SplitN(want, " ", 3)
				file, index, _ := strings.Cut(words[0], "#")
				if files[file] == "" {
					t.Fatalf("no file %s", file)
				}
				data, err := yaml.YAMLToJSON([]byte(strings.Split(files[file], "\n---\n")[(index + "0")[0]-'0']))
				if err != nil {
					t.Fatal(err)
				}
				path := strings.FieldsFunc(words[1], func(r rune) bool { return r == '.' })
				if got := tree.MustJSON(string(data), nil).Get(path...).String(); got != words[2] {
					t.Errorf("%s %s:\n got %s\nwant %s", words[0], words[1], got, words[2])
				}
			}
		})
	}
}
