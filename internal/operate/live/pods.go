package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

const rulePod = "drift-static-pod"

// comparePods compares a node's static pods with the spec's.
func (v *verification) comparePods(m *member) {
	if m.want == nil {
		return
	}
	others := slices.Clone(v.got.Pods[m.Name])
	take := func(namespace, name string, at *tree.Node) *snapshot.Pod {
		pod := v.got.Pod(m.Name, namespace, name)
		others = slices.DeleteFunc(others, func(other *snapshot.Pod) bool { return other == pod })
		if pod == nil && v.got.PodFailures[namespace] == nil {
			finding := diag.Errorf(rulePod, "the node has no static pod `%s`", name).
				Helpf("apply the machine's folder again; if the file is there, the kubelet's log says what is wrong")
			v.addAll(m, []drift{{finding, at, "staticPods"}})
		}
		return pod
	}
	for _, component := range v.want.Components {
		phase := "control-plane/" + strings.TrimPrefix(component.Name, "kube-")
		if component.Name == replay.Etcd {
			phase = "etcd/local"
		}
		if m.want.Role != replay.ControlPlane ||
			!v.spec.Runs(phase) && v.got.Pod(m.Name, snapshot.System, component.Name) == nil {
			continue
		}
		if pod := take(snapshot.System, component.Name, nil); pod != nil {
			v.compareServer(m, RunningServer(pod))
		}
	}
	for _, file := range m.want.StaticPods {
		entry := tree.NewNull(file.Origin)
		if namespace, name := podName(file); name != "" {
			if pod := take(namespace, name, entry); pod != nil {
				v.addAll(m, podDrifts(file, pod))
			}
		}
	}
	for _, pod := range others {
		finding := diag.Warningf("static-pod-unknown",
			"the node runs the static pod `%s`, which the spec does not have", pod.Name).
			Helpf("list its file under `staticPods`, or remove that from the machine")
		v.addAll(m, []drift{{finding, nil, "staticPods"}})
	}
}

func podName(file replay.File) (namespace, name string) {
	metadata := tree.NewList(nil, file.Documents...).Get("0", "metadata")
	return cmp.Or(metadata.Get("namespace").Str(), "default"), metadata.Get("name").Str()
}

// nearServer returns the place in the spec that is nearest to a server's extraArgs or extraVolumes.
func (v *verification) nearServer(server, key string) *tree.Node {
	if server == replay.Etcd {
		if v.spec.Spec.Get("kubeadm", "cluster", "etcd") == nil {
			return v.near("controlPlane")
		}
		return v.near("kubeadm", "cluster", "etcd", "local", key)
	}
	return v.near("controlPlane", ConfigPath(server)[0], key)
}

func (v *verification) compareServer(m *member, got Server) {
	// The API server's own flags show a wrong address, so etcd's do not repeat that.
	at, own := EndpointOf(v.got, m.Name), m.want.Config.Get("localAPIEndpoint")
	if got.Name == replay.APIServer {
		at = Endpoint{cmp.Or(own.Get("advertiseAddress"), at.Address), own.Get("bindPort")}
	}
	want := ExpectedServer(v.want, at, got)
	stock := ExpectedImage(v.want, got)
	want.Image = stock
	want, failed := want.patched(v.spec.Patches)
	if failed != nil {
		finding := diag.Errorf("live-unchecked", "the pod `%s` went unchecked: nodecfg cannot apply `%s` to it",
			got.Name, failed.Name).Helpf("if kubeadm can, write it as a strategic patch, or `ignore` this finding")
		v.add(m, drift{Diagnostic: finding, value: tree.NewNull(failed.Origin)})
		return
	}
	var drifts []drift
	if got.Name != replay.Etcd && want.Image == stock && got.Version().Known() {
		v.compareVersion(m, "`"+got.Name+"`", got.Version().Tag())
	}
	if ImageDiffers(want.Image, got) {
		d := Difference{Want: want.Image, Got: got.Image}
		finding := diag.Errorf(rulePod, "the image of `%s` %s", got.Name, d.contrast()).Helpf(applyHelp)
		drifts = append(drifts, drift{Diagnostic: finding, value: written(want.Image, v.nearServer(got.Name, ""))})
	}
	for _, d := range v.serverDrifts("", want, got) {
		d.Rule, d.Help = rulePod, applyHelp
		drifts = append(drifts, d.drift)
	}
	v.addAll(m, drifts)
}

// serverDrift is a drift in a server's flags or volumes. It has no rule or help yet.
type serverDrift struct {
	drift
	Difference
}

// serverDrifts starts each message with where.
func (v *verification) serverDrifts(where string, want, got Server) (drifts []serverDrift) {
	for _, d := range FlagDifferences(want, got) {
		what := "the flag `--" + d.Path[0] + "`"
		if len(d.Path) > 1 {
			what = "`" + d.Path[1] + "` in " + what
		}
		finding := diag.Errorf("", "%s%s of `%s` %s", where, what, want.Name, d.contrast())
		at := written(d.Want, want.Flags.Get(d.Path[0]), v.nearServer(want.Name, "extraArgs"))
		drifts = append(drifts, serverDrift{drift{Diagnostic: finding, value: at}, d})
	}
	for _, d := range VolumeDifferences(want.Volumes, got.Volumes) {
		finding := diag.Errorf("", "%s%s", where, volumeMessage(want.Name, d))
		at := written(changedKey(d), d.Want, v.nearServer(want.Name, "extraVolumes"))
		drifts = append(drifts, serverDrift{drift{Diagnostic: finding, value: at}, d})
	}
	return drifts
}

// changedKey returns the first value of a wanted volume that the running one contradicts, or nil.
func changedKey(d Difference) *tree.Node {
	for _, key := range []string{"hostPath", "readOnly", "pathType"} {
		if d.Got != nil && d.Want.Get(key).Str() != d.Got.Get(key).Str() {
			return d.Want.Get(key)
		}
	}
	return nil
}

func volumeMessage(pod string, d Difference) string {
	return fmt.Sprintf("at `%s`, `%s` mounts %s, but the spec gives %s",
		d.Path[0], pod, describeVolume(d.Got), describeVolume(d.Want))
}

// SamePod reports whether a running pod is that of a static pod's file.
func SamePod(file replay.File, pod *snapshot.Pod) bool { return podDrifts(file, pod) == nil }

// podDrifts compares a pod of `staticPods` with its mirror. A command or a variable could hold anything, so the
// findings do not quote them.
func podDrifts(file replay.File, pod *snapshot.Pod) (drifts []drift) {
	differs := func(at *tree.Node, format string, args ...any) {
		finding := diag.Errorf(rulePod, format, args...).Helpf(applyHelp)
		drifts = append(drifts, drift{finding, written(at, tree.NewNull(file.Origin)), "staticPods"})
	}
	document := file.Documents[0]
	wanted, running := byName(document.Get("spec", "containers")), byName(pod.Object.Get("spec", "containers"))
	for _, name := range keysOf(wanted, running) {
		want, got := wanted.Get(name), running.Get(name)
		if want == nil || got == nil {
			differs(want, "only one of the static pod `%s` and its file has the container `%s`", pod.Name, name)
			continue
		}
		if d := (Difference{Want: want.Get("image"), Got: got.Get("image")}); !tree.Equal(d.Want, d.Got) {
			differs(d.Want, "the image of `%s` %s", pod.Name, d.contrast())
		}
		for _, key := range []string{"command", "args"} {
			if !slices.Equal(want.Get(key).Strings(), got.Get(key).Strings()) {
				differs(cmp.Or(want.Get(key), want),
					"the static pod `%s` has another `%s` than its file", pod.Name, key)
			}
		}
		wantEnv, gotEnv := byName(want.Get("env")), byName(got.Get("env"))
		for _, variable := range keysOf(wantEnv, gotEnv) {
			a, b := wantEnv.Get(variable), gotEnv.Get(variable)
			if a == nil || b == nil || a.Get("value").Str() != b.Get("value").Str() {
				differs(cmp.Or(a.Get("value"), want),
					"the variable `%s` of the static pod `%s` is not as the spec gives it", variable, pod.Name)
			}
		}
		for _, d := range VolumeDifferences(
			byMountPath(manifest.Mounts(document, want)), byMountPath(manifest.Mounts(pod.Object, got))) {
			differs(cmp.Or(d.Want, want), "%s", volumeMessage(pod.Name, d))
		}
	}
	return drifts
}
