package change_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
	"github.com/nodecfg/nodecfg/internal/operate/change"
)

func TestActions(t *testing.T) {
	const (
		pool   = "1.34.3\npools: {a: {nodes: {n1: {%}}}}"
		static = "kubelet: {cpuManagerPolicy: static, systemReserved: {cpu: "
		top    = "1.34.3\n%"
		only   = "1.34.3\ncontrolPlane: {nodes: {%}}"
	)
	for name, test := range map[string]struct{ frame, before, after, actions, command string }{
		"a restated default": {pool, "", "kubelet: {maxPods: 110}", "sync", ""},
		"a kubelet field": {
			pool, "", "kubelet: {maxPods: 60}",
			"sync restart-kubelet", "kubelet-config --patches",
		},
		"a top-level field": {
			top, "", "kubelet: {maxPods: 60}",
			"sync upload-config restart-kubelet", "upload-config",
		},
		"an idle reservation": {pool, "", "kubelet: {systemReserved: {cpu: 1}}", "sync restart-kubelet", ""},
		"a static reservation": {
			pool, static + "1}}", static + "2}}",
			"sync drain", "rm -f /var/lib/kubelet/cpu_manager_state",
		},
		"the memory policy": {
			pool, "", "kubelet: {memoryManagerPolicy: Static}",
			"sync drain", "memory_manager_state",
		},
		"a flag": {
			pool, "kubeletExtraArgs: {v: 2}", "kubeletExtraArgs: {max-pods: 60}",
			"sync edit-flags", "set --max-pods=60; remove --v",
		},
		"a flag becomes a field": {
			pool, "kubeletExtraArgs: {max-pods: 60}", "kubelet: {maxPods: 60}",
			"sync edit-flags restart-kubelet", "kubelet-config --patches",
		},
		"names in another order": {
			"1.34.3\ncontrolPlane: {apiServer: {certSANs: [%]}}", "a.test, b.test", "b.test, a.test",
			"sync", "",
		},
		"a policy by flag": {
			pool, "", "kubeletExtraArgs: {cpu-manager-policy: static, reserved-cpus: 0}",
			"sync edit-flags drain", "kubectl drain n1",
		},
		"labels": {
			pool, "labels: {a: b}", "labels: {c: d}",
			"sync label", "kubectl label node n1 --overwrite a- c=d",
		},
		"taints": {
			pool, `taints: ["a:NoExecute"]`, `taints: ["b=c:NoSchedule"]`,
			"sync label", "a:NoExecute- b=c:NoSchedule",
		},
		"the runtime": {
			pool, "", "criSocket: unix:///run/crio/crio.sock",
			"sync rejoin", "kubeadm reset",
		},
		"a new node": {"1.34.3\npools: {a: {nodes: {%}}}", "", "n1: {}", "sync join", "kubeadm join"},
		"a node less": {
			"1.34.3\npools: {a: {nodes: {%}}}", "n1: {}", "",
			"remove", "kubectl delete node n1",
		},
		"a new pool": {top, "", "pools: {a: {}}", "none", ""},
		"a control plane address": {
			"1.34.3\ncontrolPlane: {nodes: {cp: {address: %}, other: {}}}\nendpoint: api.example.com",
			"192.0.2.1", "192.0.2.2",
			"sync rejoin", "",
		},
		"the only control plane moves": {
			only, "cp: {address: 192.0.2.1}", "cp: {address: 192.0.2.2}",
			"impossible sync", "192.0.2.2  (not possible",
		},
		"its address is written down": {only, "cp: {}", "cp: {address: 192.0.2.2}", "sync edit-flags", "--node-ip"},
		"it is named":                 {only, "", "cp: {}", "sync", ""},
		"it loses its name":           {only, "cp: {}", "", "none", ""},
		"it is replaced":              {only, "cp: {}", "other: {}", "impossible", ""},
		"values spelt anew": {
			pool, static + "1000m}, syncFrequency: 60s}", static + "1}, syncFrequency: 1m}",
			"sync", "",
		},
		"the endpoint's own port": {
			top, "endpoint: api.example.com", "endpoint: api.example.com:6443",
			"sync", "",
		},
		"the API server's port": {
			top, "", "kubeadm: {init: {localAPIEndpoint: {bindPort: 7443}}}",
			"impossible sync", "6443 -> 7443",
		},
		"state in another folder": {
			pool, "kubeletExtraArgs: {root-dir: /data}", "kubeletExtraArgs: {root-dir: /data}, " + static + "1}}",
			"sync drain", "rm -f /data/cpu_manager_state",
		},
		"the kubelet's folder": {pool, "", "kubeletExtraArgs: {root-dir: /data}", "sync rejoin", ""},
		"a gate without kube-proxy": {
			top + "\nkubeadm: {init: {skipPhases: [addon/kube-proxy]}}", "", "featureGates: {MemoryQoS: true}",
			"sync upload-config update-control-plane restart-kubelet", "",
		},
		"CoreDNS switched off": {
			top, "", "kubeadm: {cluster: {dns: {disabled: true}}}",
			"sync upload-config", "",
		},
		"kube-proxy switched on": {
			top, "kubeadm: {cluster: {proxy: {disabled: true}}}", "",
			"sync upload-config update-addon", "addon kube-proxy",
		},
		"another registry": {
			top, "", "kubeadm: {cluster: {imageRepository: r.example.com}}",
			"sync upload-config update-control-plane update-addon", "etcd local",
		},
		"the service range": {top, "", "network: {services: 10.96.0.0/16}", "impossible sync", ""},
		"a server flag": {
			top, "", "controlPlane: {scheduler: {extraArgs: {v: 2}}}",
			"sync upload-config update-control-plane", "control-plane scheduler",
		},
		"a certificate name": {
			top, "", "controlPlane: {apiServer: {certSANs: [a.example.com]}}",
			"sync upload-config renew-certificate", "certs apiserver",
		},
		"kube-proxy": {
			top, "", "kubeProxy: {mode: nftables}",
			"sync update-addon", "rollout restart daemonset kube-proxy",
		},
		"the next minor":  {"%", "1.29.9", "1.30.3", "sync upgrade", "upgrade apply v1.30.3 --patches"},
		"a skipped minor": {"%", "1.32.3", "1.34.3", "impossible sync", ""},
		"chart values": {
			"1.34.3\ncharts: {c: {values: {a: %}}}", "1", "2",
			"helm-upgrade", "--values helm/c.yaml",
		},
		"a chart's namespace": {
			"1.34.3\ncharts: {c: {namespace: %}}", "a", "b",
			"helm-uninstall helm-upgrade", "helm uninstall c --namespace a",
		},
		"an environment": {
			top, "environments: {old: {}}", "environments: {new: {}}",
			"create-cluster remove-cluster", "",
		},
	} {
		t.Run(name, func(t *testing.T) {
			spec := func(text string) string {
				return buildtest.Head + strings.Replace(test.frame, "%", text, 1) + "\ntargets: [kubeadm, helm]"
			}
			report := change.Compare(buildtest.Valid(t, spec(test.before)), buildtest.Valid(t, spec(test.after)))
			var kinds []string
			for _, c := range report.Clusters {
				for _, action := range c.Actions {
					kinds = append(kinds, action.Kind)
				}
			}
			got := strings.Join(slices.Compact(kinds), " ")
			if got != test.actions || !strings.Contains(report.Text(), test.command) {
				t.Errorf("got %q, want %q with %q\n%s", got, test.actions, test.command, report.Text())
			}
		})
	}
}

func TestChangedFileRestartsTheServers(t *testing.T) {
	const spec = buildtest.Head + "1.34.3\ncontrolPlane: {audit: {policy: a.yaml}}"
	const policy = "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules:\n- level: "
	before := buildtest.Valid(t, spec, "a.yaml", policy+"None")
	after := buildtest.Valid(t, spec, "a.yaml", policy+"Metadata")
	text := change.Compare(before, after).Text()
	for _, want := range []string{"controlPlane.files.a.yaml: ", "crictl stop", "kind create cluster"} {
		if !strings.Contains(text, want) || strings.Contains(text, "upload-config") {
			t.Errorf("want %q, and no upload, in\n%s", want, text)
		}
	}
}
