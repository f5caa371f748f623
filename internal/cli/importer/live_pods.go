package importer

import (
	"maps"
	"net"
	"slices"
	"strings"

	netutils "k8s.io/utils/net"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/operate/live"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// placedPod is a static pod, with its node's name.
type placedPod struct {
	*snapshot.Pod
	node string
}

// pods returns the static pods of a name, in order of their nodes.
func (a *adoption) pods(name string) (pods []placedPod) {
	for _, node := range slices.Sorted(maps.Keys(a.running.Pods)) {
		if pod := a.running.Pod(node, snapshot.System, name); pod != nil {
			pods = append(pods, placedPod{pod, node})
		}
	}
	return pods
}

func (a *adoption) firstPod(name string) *snapshot.Pod {
	if pods := a.pods(name); len(pods) > 0 {
		return pods[0].Pod
	}
	return nil
}

// flag returns the value that the first control plane gives a server's flag, or nil.
func (a *adoption) flag(server, name string) *tree.Node {
	if pod := a.firstPod(server); pod != nil {
		return replay.Last(live.RunningServer(pod).Flags, name)
	}
	return nil
}

// withEdits returns the ClusterConfiguration that would give the static pods as they run.
func (a *adoption) withEdits(config *tree.Node) *tree.Node {
	config = replay.ClusterConfig(config)
	// The spec has keys of its own for these flags.
	for key, flag := range map[string]*tree.Node{
		"podSubnet":     a.flag(replay.ControllerManager, "cluster-cidr"),
		"serviceSubnet": a.flag(replay.APIServer, "service-cluster-ip-range"),
	} {
		if flag.Str() != "" {
			config = config.WithPath([]string{"networking", key}, flag)
		}
	}
	unedited := replay.Run(replay.Setup{Tool: replay.Kubeadm, Version: a.version, Config: config})
	for _, component := range unedited.Components {
		path := live.ConfigPath(component.Name)
		settings := config.Get(path...)
		edit := &serverEdit{
			adoption: a, pods: a.pods(component.Name),
			flags: replay.FlagMap(settings.Get("extraArgs")), volumes: settings.Get("extraVolumes").List(),
		}
		for _, pod := range edit.pods {
			edit.take(unedited, pod)
		}
		settings = settings.With("extraArgs", replay.FlagList(edit.flags).OrNil()).
			With("extraVolumes", tree.NewList(settings.From(), edit.volumes...).OrNil())
		config = config.WithPath(path, settings)
	}
	return a.withServingNames(config)
}

// serverEdit collects what was edited into one server's pods.
type serverEdit struct {
	*adoption
	pods []placedPod
	// flags and volumes are the server's extraArgs and extraVolumes.
	flags   *tree.Node
	volumes []*tree.Node
	// taken lists the flags and the mount paths that an earlier pod has settled.
	taken []string
}

func (e *serverEdit) take(unedited *replay.Cluster, pod placedPod) {
	got, at := live.RunningServer(pod.Pod), live.EndpointOf(e.running, pod.node)
	want := live.ExpectedServer(unedited, at, got)
	for _, d := range live.FlagDifferences(want, got) {
		if flag := d.Path[0]; !slices.Contains(e.taken, flag) {
			e.taken = append(e.taken, flag)
			e.takeFlag(pod, got, flag, at.Address.Str())
		}
	}
	for _, d := range live.VolumeDifferences(want.Volumes, got.Volumes) {
		if !slices.Contains(e.taken, d.Path[0]) {
			e.taken = append(e.taken, d.Path[0])
			e.takeVolume(pod, d)
		}
	}
	e.noteOtherEdits(unedited, pod, got)
}

const needsPatch = "give it as a patch, under `controlPlane.patches`"

func (e *serverEdit) takeFlag(pod placedPod, got live.Server, flag, address string) {
	values := got.Flags.Get(flag)
	value := live.FlagValue(got.Name, flag, values)
	differs := slices.ContainsFunc(e.pods, func(other placedPod) bool {
		return !tree.Equal(value, live.FlagValue(got.Name, flag, live.RunningServer(other.Pod).Flags.Get(flag)))
	})
	switch {
	case differs && (value == nil || address != "" && strings.Contains(values.String(), address)):
		e.note(pod.Object, flag, "is not as kubeadm gives it, but a spec gives every control plane the same flags")
		return
	case value == nil && e.flags.Get(flag) == nil:
		e.note(pod.Object, flag, "was taken out of kubeadm's flags, which a spec can do only with a JSON patch")
		return
	case value == nil:
		e.leaveOut(pod.Object, flag, "the ConfigMap kubeadm-config has it, but the pod does not")
	case differs:
		e.note(pod.Object, flag, "differs between the control planes; the spec gives them all this one's")
	}
	e.flags = e.flags.With(flag, fewestValues(got.Name, flag, values, e.version))
}

// fewestValues returns the values of a flag that count. It repeats the flag only where kubeadm can, or where it must.
func fewestValues(program, flag string, values *tree.Node, version kube.Version) *tree.Node {
	if values.Len() < 2 {
		return values
	}
	value := live.FlagValue(program, flag, values)
	if value.Is(tree.Map) && !upstream.KubeadmAPIs()["v1beta4"].Has(version.Table()) {
		value = replay.Joined(values)
	}
	if !value.IsScalar() {
		return values
	}
	return tree.NewList(values.Origin, value)
}

func (e *serverEdit) takeVolume(pod placedPod, d live.Difference) {
	if d.Got != nil && !live.IsHostPath(d.Got) {
		e.leaveOut(pod.Object, d.Path[0], "this volume is no path of the machine; "+needsPatch)
		return
	}
	before := len(e.volumes)
	e.volumes = slices.DeleteFunc(slices.Clone(e.volumes), func(volume *tree.Node) bool {
		return volume == d.Want || tree.Equal(volume.Get("name"), d.Got.Get("name"))
	})
	switch {
	case d.Got != nil:
		volume := tree.NewMap(d.Got.Origin)
		for _, key := range []string{"name", "hostPath", "mountPath", "readOnly", "pathType"} {
			if value := d.Got.Get(key); value.Str() != "" {
				volume = volume.With(key, value)
			}
		}
		e.volumes = append(e.volumes, volume)
	case len(e.volumes) < before:
		e.leaveOut(pod.Object, d.Path[0], "the ConfigMap kubeadm-config has this volume, but the pod does not")
	default:
		e.note(pod.Object, d.Path[0], "was taken out of kubeadm's volumes, which a spec can do only with a JSON patch")
	}
}

// noteOtherEdits names the parts of a server's pod that kubeadm's configuration has no key for.
func (e *serverEdit) noteOtherEdits(unedited *replay.Cluster, pod placedPod, got live.Server) {
	container := live.Container(pod.Object, pod.Name)
	edited := func(setting string, is bool) {
		if is {
			e.leaveOut(pod.Object, setting, "it is not as kubeadm writes it; "+needsPatch)
		}
	}
	usual := cuefile.Data("live.cue", nil).Get("serverResources", pod.Name)
	edited("resources", container.Get("resources").Len() > 0 && !tree.Equal(container.Get("resources"), usual))
	edited("env", container.Get("env").Len() > unedited.Config.Get(live.ConfigPath(pod.Name)...).Get("extraEnvs").Len())
	edited("containers", pod.Object.Get("spec", "containers").Len()+pod.Object.Get("spec", "initContainers").Len() > 1)
	edited("hostAliases", pod.Object.Get("spec", "hostAliases").Len() > 0)
	edited("image", live.ImageDiffers(live.ExpectedImage(unedited, got), got))
}

// withServingNames adds the names that somebody has put into the API server's certificate.
func (a *adoption) withServingNames(config *tree.Node) *tree.Node {
	names := config.Get("apiServer", "certSANs")
	host := config.Get("controlPlaneEndpoint").Str()
	if bare, _, err := net.SplitHostPort(host); err == nil {
		host = bare
	}
	known := append(names.Strings(), host, "kubernetes", "kubernetes.default", "kubernetes.default.svc",
		"kubernetes.default.svc."+at(config, "networking.dnsDomain").Str())
	services, _, _ := strings.Cut(at(config, "networking.serviceSubnet").Str(), ",")
	if _, network, err := netutils.ParseCIDRSloppy(services); err == nil {
		first, _ := netutils.GetIndexedIP(network, 1)
		known = append(known, first.String())
	}
	servers := a.pods(replay.APIServer)
	for _, pod := range servers {
		known = append(known, pod.node, live.EndpointOf(a.running, pod.node).Address.Str())
	}
	for _, name := range a.running.ServingNames {
		if len(servers) > 0 && !slices.ContainsFunc(known, func(k string) bool { return strings.EqualFold(k, name) }) {
			names = tree.NewList(a.start, append(names.List(), tree.NewString(name, a.start))...)
			config = config.WithPath([]string{"apiServer", "certSANs"}, names)
		}
	}
	return config
}

func (a *adoption) bindPort() {
	if port := a.flag(replay.APIServer, "secure-port"); port != nil && port.Text != "6443" &&
		a.spec.Get("controlPlane", "apiServer", "extraArgs", "secure-port") == nil {
		number, _ := tree.FromJSON([]byte(port.Text), port.Origin)
		a.set(number, "kubeadm", "init", "localAPIEndpoint", "bindPort")
	}
}

// otherPods carries over kube-vip if it is just as nodecfg would write it, and names every other static pod.
// apply.sh leaves a pod alone that the spec does not have.
func (a *adoption) otherPods(hostFiles []source.Document) {
	taken := slices.Clone(manifest.Servers)
	for _, file := range hostFiles {
		taken = append(taken, podIn(file).Get("metadata", "name").Str())
	}
	for _, ours := range a.drafted(cluster.ControlPlanePool).StaticPods {
		if pod := a.firstPod("kube-vip"); live.SamePod(ours, pod) {
			a.virtualIP(live.Container(pod.Object, pod.Name))
			taken = append(taken, pod.Name)
		}
	}
	for _, node := range slices.Sorted(maps.Keys(a.running.Pods)) {
		for _, pod := range a.running.Pods[node] {
			if !slices.Contains(taken, pod.Name) {
				taken = append(taken, pod.Name)
				a.leaveOut(pod.Object, pod.Name,
					"this static pod is a file on the machine; copy it, and list it under `staticPods`")
			}
		}
	}
}
