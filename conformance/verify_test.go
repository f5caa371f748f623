//go:build conformance

package conformance

import (
	"encoding/json"
	"flag"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/dev/livetest"
)

var recordLive = flag.Bool("record-live", false, "rewrite internal/dev/livetest/recorded.txtar")

// guideBlock returns the code block of docs/guide/verify.md that has a text.
func guideBlock(t *testing.T, text string) string {
	t.Helper()
	page := readFile(t, repoPath(t, "docs/guide/verify.md"))
	for _, block := range regexp.MustCompile("(?ms)^```\\w*\n(.*?)^```$").FindAllStringSubmatch(page, -1) {
		if strings.Contains(block[1], text) {
			return block[1]
		}
	}
	t.Fatalf("the guide has no block with %s", text)
	return ""
}

const (
	asAdmin  = "export KUBECONFIG=/etc/kubernetes/admin.conf; "
	asReader = "export KUBECONFIG=/run/reader.conf; "
)

// addReader gives the cluster the guide's service account, and its control plane the kubeconfig of asReader.
func addReader(controlPlane *machine) {
	t := controlPlane.t
	t.Helper()
	program(t, "cmd/nodecfg")
	controlPlane.run(asAdmin+`kubectl apply --filename - <<<"$RBAC"
		token=$(kubectl --namespace kube-system create token nodecfg-verify)
		sed "/client-certificate-data/d; s/client-key-data:.*/token: $token/" $KUBECONFIG >/run/reader.conf`,
		"RBAC="+guideBlock(t, "kind: ClusterRole"))
}

// awaitFindings runs `nodecfg verify` in the machine's folder until it gives these findings and no others, since a
// kubelet takes a while to report a change. Each is a rule, the text of its line, and what it affects.
func awaitFindings(m *machine, wantStatus int, want ...string) {
	m.t.Helper()
	slices.Sort(want)
	for deadline := time.Now().Add(patience / 3); ; time.Sleep(2 * time.Second) {
		cmd := m.command(asReader + "nodecfg verify --format json")
		var stderr strings.Builder
		cmd.Stderr = &stderr
		output, _ := cmd.Output()
		var report struct{ Diagnostics []compiler.Diagnostic }
		_ = json.Unmarshal(output, &report) // there is none while the API server restarts
		var got []string
		for _, d := range report.Diagnostics {
			line := strings.Split(readFile(m.t, m.dir, d.File), "\n")[d.Line-1]
			got = append(got, d.Rule+" | "+strings.TrimSpace(line)+" | "+strings.Join(d.Affects, " "))
		}
		slices.Sort(got)
		status := cmd.ProcessState.ExitCode()
		if status == wantStatus && slices.Equal(got, want) {
			return
		}
		if time.Now().After(deadline) {
			wantSame(m.t, "verify's findings", strings.Join(got, "\n"), strings.Join(want, "\n"))
			m.t.Fatalf("verify exited %d, want %d\n%s%s", status, wantStatus, output, &stderr)
		}
	}
}

// plantedDrift is a script for one machine, and the findings that it must give.
type plantedDrift struct {
	on     *machine
	script string
	want   []string
}

func TestVerify(t *testing.T) {
	t.Parallel()
	for version, older := range map[string]string{"1.30.3": "1.29.4", serverVersion: "1.33.4"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			files := livetest.SpecFiles()
			files["nodecfg.yaml"] = strings.Replace(files["nodecfg.yaml"], serverVersion, version, 1)
			dir := writeFiles(t, files)
			built := filepath.Join(buildSpec(t, dir), "prod")
			lan := newNetwork(t, version)
			cp1 := lan.bootHost("first", "192.0.2.11")
			numa1, worker := lan.bootHost("second", "192.0.2.21"), lan.bootHost("worker-7", "192.0.2.22")
			cp1.apply(built+"/nodes/cp1", 0, "create the cluster", "--init")
			invite(cp1, numa1, worker)
			numa1.apply(built+"/nodes/numa1", 0, "join the cluster")
			worker.apply(built+"/pools/general", 0, "join the cluster")
			cp1.dir = dir
			install := "helm upgrade --install agent --namespace kube-system --values " + built + "/helm/agent.yaml "
			cp1.run(asAdmin + install + "./agent")

			addReader(cp1)
			awaitFindings(cp1, 1, "live-unchecked | agent: | prod/helm/agent")
			cp1.run(asAdmin+guideBlock(t, "create role nodecfg-releases"), "NAMESPACE=kube-system")
			// What controllers add is no drift.
			cp1.run(asAdmin + `kubectl label node numa1 topology.kubernetes.io/zone=a
				kubectl label node worker-7 --field-manager some-operator example.com/found=yes
				kubectl taint node worker-7 node.kubernetes.io/memory-pressure:NoSchedule`)
			awaitFindings(cp1, 0)
			if *recordLive && version == serverVersion {
				record(cp1)
			}
			cp1.run(asReader + "nodecfg import --live")

			worker.install(older)
			var want []string
			for _, drift := range plantedDrifts(cp1, numa1, worker, version, install) {
				drift.on.run(asAdmin + "cd /etc/kubernetes; " + drift.script)
				want = append(want, drift.want...)
			}
			awaitFindings(cp1, 1, want...)

			// The rest is still checked when one kubelet is down and another's Node is gone.
			numa1.run("systemctl stop kubelet")
			worker.run("systemctl stop kubelet")
			cp1.run(admin + "delete node numa1")
			want = slices.DeleteFunc(want, func(finding string) bool {
				return strings.HasSuffix(finding, "numa1") || strings.HasPrefix(finding, "drift-kubelet")
			})
			awaitFindings(cp1, 1, append(want,
				"node-missing | numa1: | prod/nodes/numa1", "live-unchecked | name: prod | prod/nodes/worker-7")...)
			wantOnlyReads(cp1)
		})
	}
}

// plantedDrifts lists what people do to a cluster. The API server's restart comes last.
func plantedDrifts(cp1, numa1, worker *machine, version, install string) []plantedDrift {
	const kubelet = " /var/lib/kubelet/config.yaml"
	const flags = " /var/lib/kubelet/kubeadm-flags.env; systemctl restart kubelet"
	configMap := func(name, edit string) string {
		return "kubectl --namespace kube-system get configmap " + name + " --output yaml | sed '" + edit +
			"' | kubectl replace --filename -"
	}
	drift := func(on *machine, script string, want ...string) plantedDrift { return plantedDrift{on, script, want} }
	return []plantedDrift{
		drift(numa1, "sed -i 's/^maxPods: 60/maxPods: 61/'"+kubelet, "drift-kubelet | maxPods: 60 | prod/nodes/numa1"),
		drift(numa1, "echo 'podPidsLimit: 500' >>"+kubelet, "drift-kubelet | numa1: | prod/nodes/numa1"),
		drift(numa1, "ip address add 192.0.2.23/24 dev eth0; sed -i 's/node-ip=192.0.2.21/node-ip=192.0.2.23/'"+flags,
			"drift-machine | address: 192.0.2.21 | prod/nodes/numa1"),
		drift(worker, "sed -i 's/memory.available: 200Mi/memory.available: 300Mi/'"+kubelet,
			"drift-kubelet | memory.available: 200Mi | prod/nodes/worker-7"),
		drift(worker, "sed -i 's/registry-qps=7/registry-qps=9/'"+flags,
			"drift-kubelet | registry-qps: 7 | prod/nodes/worker-7",
			"rollout-unfinished | kubernetes: "+version+" | prod/nodes/worker-7"),
		drift(cp1, "kubectl label node numa1 example.com/latency-",
			"drift-label | example.com/latency: low | prod/nodes/numa1"),
		drift(cp1, "kubectl label node cp1 worker-7 --overwrite example.com/site=b2",
			"drift-label | example.com/site: a1 | prod/nodes/cp1 prod/nodes/worker-7"),
		drift(cp1, "kubectl label node cp1 example.com/by=hand",
			"drift-label | cp1: {address: 192.0.2.11} | prod/nodes/cp1"),
		drift(cp1, "kubectl taint node numa1 dedicated-",
			"drift-taint | - dedicated=numa:NoSchedule | prod/nodes/numa1"),
		drift(cp1, configMap("kubeadm-config", "s/api.example.com/old.example.com/"),
			"drift-configmap | certSANs: [api.example.com] | prod"),
		drift(cp1, configMap("kubelet-config", "s/containerLogMaxFiles: 3/containerLogMaxFiles: 4/"),
			"drift-configmap | containerLogMaxFiles: 3 | prod"),
		drift(cp1, configMap("kube-proxy", "s/maxPerCore: 1000/maxPerCore: 2000/"),
			"drift-configmap | maxPerCore: 1000 | prod"),
		drift(cp1, "cp -r "+cp1.dir+"/agent /run; sed -i s/1.0.0/1.1.0/ /run/agent/Chart.yaml; "+
			install+"/run/agent --set replicas=3",
			"drift-release | version: 1.0.0 | prod/helm/agent", "drift-release | replicas: 2 | prod/helm/agent"),
		drift(cp1, `sed -i '/- kube-scheduler$/a\    - --v=2' manifests/kube-scheduler.yaml`,
			"drift-static-pod | extraArgs: {leader-elect: false} | prod/nodes/cp1"),
		drift(cp1, "sed -i 's| path: /var/lib/scratch| path: /var/lib/other|' manifests/kube-controller-manager.yaml",
			"drift-static-pod | - {name: scratch, hostPath: /var/lib/scratch, mountPath: /var/lib/scratch, "+
				"pathType: DirectoryOrCreate} | prod/nodes/cp1"),
		drift(cp1, "sed -i s/idle:1/idle:2/ manifests/idle.yaml",
			"drift-static-pod | image: example.com/idle:1 | prod/nodes/cp1"),
		drift(cp1, "sed -i s/event-ttl=2h/event-ttl=3h/ manifests/kube-apiserver.yaml",
			"drift-static-pod | event-ttl: 2h | prod/nodes/cp1"),
	}
}

// wantOnlyReads reads the audit log, to which the spec's policy sends every request of the reader.
func wantOnlyReads(controlPlane *machine) {
	t := controlPlane.t
	t.Helper()
	seen := map[string]bool{}
	for line := range strings.Lines(controlPlane.run("cat /var/log/kubernetes/audit.log")) {
		var event struct {
			Verb, RequestURI string
			ObjectRef        struct{ Resource, Subresource string }
		}
		if err := json.Unmarshal([]byte(line), &event); err != nil {
			t.Fatal(err)
		}
		seen[strings.TrimSuffix(event.Verb+" "+event.ObjectRef.Resource+"/"+event.ObjectRef.Subresource, "/")] = true
	}
	var got []string
	for request := range seen {
		got = append(got, request)
	}
	slices.Sort(got)
	wantSame(t, "the reader's requests", strings.Join(got, ", "),
		"get configmaps, get daemonsets, get deployments, get nodes/proxy, list nodes, list pods, list secrets")
}

// record writes what the cluster answers, for the tests that run without one.
func record(controlPlane *machine) {
	archive := controlPlane.run(asAdmin + `
		echo 'What the cluster of spec.txtar answered. conformance/run -run TestVerify -record-live writes this file.'
		save() { printf '\n-- %s --\n' "$1"; kubectl get --raw "$2" | tr '\0' '\n' | sed -z 's/\n$//'; }
		system=namespaces/kube-system
		for node in cp1 numa1 worker-7; do
			for page in '' /proxy/configz /proxy/debug/pprof/cmdline; do
				save nodes/$node$page /api/v1/nodes/$node$page
			done
		done
		for object in pods/{etcd,idle,kube-{apiserver,controller-manager,scheduler}}-cp1 \
			configmaps/{kubeadm-config,kubelet-config,kube-proxy}; do save $object /api/v1/$system/$object; done
		for object in configmaps/nodecfg daemonsets/kube-proxy deployments/coredns; do
			printf '\n-- %s --\n{}' $object
		done
		printf '\n-- releases/agent.1 --\n'
		kubectl --namespace kube-system get secret sh.helm.release.v1.agent.v1 --output 'jsonpath={.data.release}' |
			base64 -d | base64 -d | gunzip`)
	writeFile(controlPlane.t, repoPath(controlPlane.t, "internal/dev/livetest/recorded.txtar"), archive+"\n")
}
