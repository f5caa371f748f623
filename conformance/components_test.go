//go:build conformance

package conformance

import (
	"cmp"
	"flag"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

var allComponentCases = flag.Bool("all-component-cases", false, "also run the slow part of testdata/components.txt")

// componentSections maps a static pod to the YAML around its extraArgs.
var componentSections = map[string]string{
	replay.APIServer:         "apiServer: {extraArgs: [%s]}",
	replay.ControllerManager: "controllerManager: {extraArgs: [%s]}",
	replay.Scheduler:         "scheduler: {extraArgs: [%s]}",
	// The tag makes kubeadm choose flags that the installed etcd has.
	replay.Etcd: "etcd: {local: {imageTag: 3.4.16-0, extraArgs: [%s]}}",
}

func kubeadmFile(version, settings string) string {
	api := "apiVersion: kubeadm.k8s.io/v1beta4\n"
	if parsed, _ := kube.ParseVersion(version); parsed.Minor < 31 {
		api = "apiVersion: kubeadm.k8s.io/v1beta3\n"
	}
	return api + "kind: InitConfiguration\nlocalAPIEndpoint: {advertiseAddress: 192.0.2.11}\n---\n" +
		api + "kind: ClusterConfiguration\nkubernetesVersion: v" + version + "\n" + settings + "\n"
}

// componentFile turns a line of testdata/components.txt into the file that a user would write.
func componentFile(component, settings string) string {
	if component == "kube-proxy" {
		return "---\n{apiVersion: kubeproxy.config.k8s.io/v1alpha1, kind: KubeProxyConfiguration, " + settings + "}\n"
	}
	var args []string
	for arg := range strings.SplitSeq(" "+settings, " --") {
		if name, value, ok := strings.Cut(strings.ReplaceAll(arg, "@/", "/etc/kubernetes/pki/"), "="); ok {
			args = append(args, fmt.Sprintf("{name: %q, value: %q}", name, value))
		}
	}
	return kubeadmFile(serverVersion, "encryptionAlgorithm: ECDSA-P256\nnetworking: {podSubnet: 10.244.0.0/16}\n"+
		fmt.Sprintf(componentSections[component], strings.Join(args, ", ")))
}

// staticPodsOf has the real kubeadm write the static pod COMPONENT for each file COMPONENT.N.yaml of a folder.
func staticPodsOf(t *testing.T, version, dir string) map[string]corev1.Pod {
	t.Helper()
	stdout(t, sandboxed(t, version, "bash", "-ec", `cd "$0"
		for file in *.*.yaml; do
			pod=${file%%.*}
			case $pod in
			  kube-proxy) continue ;;
			  etcd) phase="etcd local" ;;
			  *) phase="control-plane ${pod#kube-}" ;;
			esac
			kubeadm init phase $phase --config "$file"
			mv "/etc/kubernetes/manifests/$pod.yaml" "${file%.yaml}.pod"
		done`, dir))
	pods := map[string]corev1.Pod{}
	files, _ := filepath.Glob(filepath.Join(dir, "*.pod"))
	for _, file := range files {
		var pod corev1.Pod
		if err := yaml.Unmarshal([]byte(readFile(t, file)), &pod); err != nil {
			t.Fatal(err)
		}
		pods[strings.TrimSuffix(filepath.Base(file), ".pod")] = pod
	}
	return pods
}

// TestComponentVerdicts checks that nodecfg reports an error if, and only if, the real component does not come up.
func TestComponentVerdicts(t *testing.T) {
	t.Parallel()
	quick, slow, _ := strings.Cut(readFile(t, "testdata/components.txt"), "\n# slow\n")
	if *allComponentCases {
		quick += "\n" + slow
	}
	files := map[string]string{
		"base.yaml": componentFile(replay.Etcd, ""), "etcd.base.yaml": componentFile(replay.Etcd, ""),
		"kube-apiserver.base.yaml": componentFile(replay.APIServer, ""),
		"files/audit.yaml":         "---\n{apiVersion: audit.k8s.io/v1, kind: Policy, rules: [{level: None}]}",
		"files/authn.yaml": "---\n{apiVersion: apiserver.config.k8s.io/v1, " +
			"kind: AuthenticationConfiguration, jwt: []}",
		"files/authz.yaml": "---\n{apiVersion: apiserver.config.k8s.io/v1, " +
			"kind: AuthorizationConfiguration, authorizers: [{type: RBAC, name: rbac}]}",
	}
	cases := map[string]string{}
	for i, line := range strings.Split(quick, "\n") {
		if component, settings, _ := strings.Cut(line, " "); component != "" && component != "#" {
			name := fmt.Sprintf("%s.%d", component, i)
			cases[name], files[name+".yaml"] = line, componentFile(component, settings)
		}
	}
	dir := writeFiles(t, files)
	for name, pod := range staticPodsOf(t, serverVersion, dir) {
		container := pod.Spec.Containers[0]
		probe := container.LivenessProbe.HTTPGet
		if pod.Name == replay.Etcd {
			probe.Path = "/health" // the installed etcd has no /livez
		}
		writeFile(t, filepath.Join(dir, name+".args"), strings.Join(container.Command, "\x00"))
		writeFile(t, filepath.Join(dir, name+".probe"), fmt.Sprintf("%s://%s:%d%s",
			strings.ToLower(string(probe.Scheme)), cmp.Or(probe.Host, "192.0.2.11"),
			container.Ports[0].ContainerPort, probe.Path))
	}
	stdout(t, sandboxed(t, serverVersion, "component-verdicts", dir))

	refusals := 0
	for name, line := range cases {
		options := compiler.Options{Kubernetes: serverVersion, OS: "linux"}
		result, err := compiler.Check(filepath.Join(dir, name+".yaml"), options)
		if err != nil {
			t.Fatal(err)
		}
		refusal := readFile(t, dir, name+".verdict")
		if refusal != "" {
			refusals++
		}
		hasError := slices.ContainsFunc(result.Diagnostics, func(d compiler.Diagnostic) bool {
			return d.Severity == "error"
		})
		if hasError != (refusal != "") {
			t.Errorf("%s\nnodecfg: %v\nthe component: %s", line, result.Diagnostics, cmp.Or(refusal, "came up"))
		}
	}
	t.Logf("%d cases, of which the components refused %d", len(cases), refusals)
}

// TestStaticPodsMatchReplay compares the flags and mounts that the replay predicts with those of the real kubeadm.
func TestStaticPodsMatchReplay(t *testing.T) {
	t.Parallel()
	byMachine := map[string][]string{
		replay.APIServer: {"advertise-address", "secure-port"},
		replay.Etcd: {
			"name", "advertise-client-urls", "initial-advertise-peer-urls", "initial-cluster",
			"listen-client-urls", "listen-metrics-urls", "listen-peer-urls",
			"feature-gates", "watch-progress-notify-interval",
			"experimental-initial-corrupt-check", "experimental-watch-progress-notify-interval",
		},
	}
	const settings = `certificatesDir: /var/lib/pki
networking: {podSubnet: 10.244.0.0/16, serviceSubnet: 10.100.0.0/16, dnsDomain: example.internal}
scheduler: {extraVolumes: [{name: kubeconfig, hostPath: /etc/kubernetes, mountPath: /etc/kubernetes}]}
`
	const external = `etcd: {external: {endpoints: ["https://192.0.2.11:2379"], ` +
		`caFile: /etc/etcd/ca.crt, certFile: /etc/etcd/api/a.crt, keyFile: /etc/etcd/api/a.key}}`
	for _, version := range []string{kubeVersions[0], serverVersion} {
		files := map[string]string{}
		for component := range componentSections {
			files[component+".1.yaml"] = kubeadmFile(version, settings)
		}
		files[replay.APIServer+".1.yaml"] += external
		for name, pod := range staticPodsOf(t, version, writeFiles(t, files)) {
			file, _ := manifest.Read(name, []byte(files[name+".yaml"]), false)
			cluster, _ := check.Replay(file.Input(file.Version(), kube.Linux))
			i := slices.IndexFunc(cluster.Components, func(c *replay.Component) bool { return c.Name == pod.Name })
			ours := cluster.Components[i]
			container := pod.Spec.Containers[0]
			var want []string
			for _, arg := range container.Command[1:] {
				if option, _, _ := strings.Cut(arg[2:], "="); !slices.Contains(byMachine[pod.Name], option) {
					want = append(want, arg)
				}
			}
			for _, mount := range container.VolumeMounts {
				want = append(want, fmt.Sprint(mount.Name, " ", mount.MountPath, " ", mount.ReadOnly))
			}
			if got := predictedPod(ours, want); !slices.Equal(got, slices.Sorted(slices.Values(want))) {
				t.Errorf("%s %s:\n got %q\nwant %q", version, pod.Name, got, want)
			}
		}
	}
}

// predictedPod lists a component's flags and mounts. A mount that depends on the machine counts only if it was seen.
func predictedPod(component *replay.Component, seen []string) (lines []string) {
	for name, values := range component.Flags.All() {
		lines = append(lines, "--"+name+"="+values.Get("0").Text)
	}
	for _, volume := range component.Volumes.List() {
		mount := fmt.Sprint(volume.Get("name").Text, " ", volume.Get("mountPath").Text, " ",
			volume.Get("readOnly").True())
		if volume.Origin != replay.IfPresent || slices.Contains(seen, mount) {
			lines = append(lines, mount)
		}
	}
	slices.Sort(lines)
	return lines
}
