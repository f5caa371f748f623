package live

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/operate/live/snapshot"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

// Server is what one of kubeadm's static pods runs.
type Server struct {
	Name  string
	Image *tree.Node
	// Flags maps each flag to the list of its values, and Volumes each mount path to an entry of extraVolumes.
	Flags, Volumes *tree.Node
}

// ConfigPath returns where a ClusterConfiguration has a server's settings.
func ConfigPath(server string) []string {
	return map[string][]string{
		replay.APIServer: {"apiServer"}, replay.ControllerManager: {"controllerManager"},
		replay.Scheduler: {"scheduler"}, replay.Etcd: {"etcd", "local"},
	}[server]
}

// RunningServer reads the mirror of one of kubeadm's pods.
func RunningServer(pod *snapshot.Pod) Server { return serverIn(pod.Object, pod.Name) }

func serverIn(pod *tree.Node, name string) Server {
	container := Container(pod, name)
	words := slices.Concat(container.Get("command").List(), container.Get("args").List())
	if container.Get("command").Len() > 0 {
		words = words[1:]
	}
	flags, _, _ := replay.ParseArguments(name, words) // a server with a stray word does not run
	return Server{name, container.Get("image"), flags, byMountPath(manifest.Mounts(pod, container))}
}

// Container returns a pod's container of a name, or else its first.
func Container(pod *tree.Node, name string) *tree.Node {
	containers := pod.Get("spec", "containers")
	return cmp.Or(byName(containers).Get(name), containers.Get("0"))
}

func byName(list *tree.Node) *tree.Node {
	entries := tree.NewMap(list.From())
	for _, item := range list.List() {
		entries = entries.With(item.Get("name").Str(), item)
	}
	return entries
}

func byMountPath(volumes *tree.Node) *tree.Node {
	entries := tree.NewMap(volumes.From())
	for _, volume := range volumes.List() {
		entries = entries.With(path.Clean(volume.Get("mountPath").Str()), volume)
	}
	return entries
}

// splitImage returns an image's name and its tag, without any digest.
func splitImage(image *tree.Node) (name, tag string) {
	name, _, _ = strings.Cut(image.Str(), "@")
	if i := strings.LastIndex(name, ":"); i > strings.LastIndex(name, "/") {
		return name[:i], name[i+1:]
	}
	return name, ""
}

// Version returns the Kubernetes release in the tag of the server's image, which may be unknown.
func (s Server) Version() kube.Version {
	_, tag := splitImage(s.Image)
	version, _ := kube.ParseVersion(strings.Replace(tag, "_", "+", 1))
	return version
}

// ExpectedImage returns the image that kubeadm gives a server of the release that runs, which is compared apart. The
// tag of etcd's follows kubeadm's patch release, so unless the configuration has one, it is taken to be right too.
func ExpectedImage(c *replay.Cluster, running Server) *tree.Node {
	_, runningTag := splitImage(running.Image)
	repository, tag := c.Config.Get("imageRepository"), tree.NewString(runningTag, nil)
	if local := c.Config.Get("etcd", "local"); running.Name == replay.Etcd {
		repository, tag = cmp.Or(local.Get("imageRepository"), repository), cmp.Or(local.Get("imageTag"), tag)
	} else if !running.Version().Known() {
		tag = tree.NewString(c.Version.Tag(), nil)
	}
	image := cmp.Or(repository.Str(), "registry.k8s.io") + "/" + running.Name + ":" + tag.Str()
	return tree.NewString(image, written(tag, repository).From())
}

// ImageDiffers compares a server's image by its name and tag.
func ImageDiffers(want *tree.Node, running Server) bool {
	wantName, wantTag := splitImage(want)
	name, tag := splitImage(running.Image)
	return name != wantName || tag != wantTag
}

// Endpoint is what a control plane's API server announces. Address is nil if that is unknown.
type Endpoint struct{ Address, Port *tree.Node }

// EndpointOf returns the endpoint in the flags of a node's API server.
func EndpointOf(c *snapshot.Cluster, node string) Endpoint {
	pod := c.Pod(node, snapshot.System, replay.APIServer)
	if pod == nil {
		return Endpoint{}
	}
	flags := RunningServer(pod).Flags
	return Endpoint{replay.Last(flags, "advertise-address"), replay.Last(flags, "secure-port")}
}

// ExpectedServer returns the pod that kubeadm makes of a cluster's configuration, before any patch. Where the machine
// decides what kubeadm writes, it follows the running server. It has no Image.
func ExpectedServer(c *replay.Cluster, at Endpoint, running Server) Server {
	if version := running.Version(); version.Known() && version.Table() != c.Version.Table() {
		c = replay.Run(replay.Setup{Tool: replay.Kubeadm, Version: version, Config: c.Config})
	}
	component := componentOf(c, running.Name)
	s := Server{Name: running.Name, Flags: component.Flags}
	s.Volumes = byMountPath(component.Volumes).Rewrite(func(mountPath string, volume *tree.Node) *tree.Node {
		if volume.Origin == replay.IfPresent && running.Volumes.Get(mountPath) == nil {
			return nil
		}
		return volume
	})
	if s.Name == replay.APIServer && s.Flags.Get("etcd-servers") == nil {
		if etcd := componentOf(c, replay.Etcd); etcd != nil {
			s.Flags = s.Flags.With("etcd-servers", etcd.Extra.Get("advertise-client-urls"))
		}
	}
	for flag, pattern := range knowledge().Get("machineFlags", s.Name).All() {
		if s.Flags.Get(flag) == nil {
			s.Flags = s.Flags.With(flag, cmp.Or(at.fill(pattern.Text), running.Flags.Get(flag)))
		}
	}
	for flag, value := range knowledge().Get("occasionalFlags", s.Name).All() {
		last := replay.Last(running.Flags, flag)
		if component.Extra.Get(flag) == nil && last != nil && (!value.IsSet() || value.Text == last.Text) {
			s.Flags = s.Flags.With(flag, running.Flags.Get(flag))
		}
	}
	return s
}

// componentOf returns nil for the etcd of a cluster that has an external one.
func componentOf(c *replay.Cluster, name string) *replay.Component {
	for _, component := range c.Components {
		if component.Name == name {
			return component
		}
	}
	return nil
}

// fill returns the values of a flag of machineFlags in live.cue, or nil if the endpoint is unknown.
func (e Endpoint) fill(pattern string) *tree.Node {
	if e.Address == nil {
		return nil
	}
	host, loopback := e.Address.Text, "127.0.0.1"
	if strings.Contains(host, ":") {
		host, loopback = "["+host+"]", "[::1]"
	}
	text := strings.NewReplacer("{address}", e.Address.Text, "{host}", host, "{loopback}", loopback,
		"{port}", cmp.Or(e.Port.Str(), "6443")).Replace(pattern)
	return tree.NewStrings(map[string]*tree.Node{"{address}": e.Address, "{port}": e.Port}[pattern].From(), text)
}

// FlagValue returns what a program makes of a flag's values: one text, the list of a flag that may be repeated, or a
// map of its pairs. It returns nil for a flag that is not given.
func FlagValue(program, flag string, values *tree.Node) *tree.Node {
	if values.Len() == 0 {
		return nil
	}
	switch upstream.Flags(program)[flag].Type {
	case "mapStringBool", "mapStringString", "stringToString", "colonSeparatedMultimapStringString":
		pairs := tree.NewMap(values.Origin)
		for _, value := range values.Items {
			pairs = tree.Overlay(pairs, replay.Pairs(value))
		}
		return pairs
	case "stringSlice", "int32Slice":
		filled := slices.DeleteFunc(slices.Clone(values.Items), func(v *tree.Node) bool { return v.Str() == "" })
		if len(filled) > 0 {
			return replay.Joined(tree.NewList(values.Origin, filled...))
		}
	case "stringArray", "namedCertKey":
		if values.Len() > 1 {
			return values
		}
	}
	return values.Items[values.Len()-1]
}

// FlagDifferences compares the flags of two servers. A path is a flag, and for a flag of pairs also a key.
func FlagDifferences(want, got Server) (found []Difference) {
	for _, flag := range keysOf(want.Flags, got.Flags) {
		a, b := FlagValue(want.Name, flag, want.Flags.Get(flag)), FlagValue(want.Name, flag, got.Flags.Get(flag))
		found = append(found, types(untyped).differences(a, b, flag)...)
	}
	return slices.DeleteFunc(found, func(d Difference) bool {
		switch upstream.Flags(want.Name)[d.Path[0]].Type {
		case "duration":
			return sameAs(time.ParseDuration, d)
		case "bool", "mapStringBool", "colonSeparatedMultimapStringString":
			return sameAs(strconv.ParseBool, d)
		}
		return false
	})
}

func sameAs[T comparable](parse func(string) (T, error), d Difference) bool {
	a, errA := parse(d.Want.Str())
	b, errB := parse(d.Got.Str())
	return errA == nil && errB == nil && a == b
}

// VolumeDifferences compares two maps of volumes. A path is a mount path. A volume's name does not count.
func VolumeDifferences(want, got *tree.Node) (found []Difference) {
	for _, mountPath := range keysOf(want, got) {
		if a, b := want.Get(mountPath), got.Get(mountPath); describeVolume(a) != describeVolume(b) {
			found = append(found, Difference{[]string{mountPath}, a, b})
		}
	}
	return found
}

func describeVolume(volume *tree.Node) string {
	if volume == nil {
		return "nothing"
	}
	how := "writable"
	if volume.Get("readOnly").True() {
		how = "read-only"
	}
	if pathType := volume.Get("pathType").Str(); pathType != "" {
		how += ", " + pathType
	}
	if !IsHostPath(volume) {
		return "a volume that is no host path (" + how + ")"
	}
	return "`" + path.Clean(volume.Get("hostPath").Str()) + "` (" + how + ")"
}

// IsHostPath reports whether a volume of a [Server] is a path of the machine, and not an emptyDir or the like.
func IsHostPath(volume *tree.Node) bool {
	return !strings.HasPrefix(volume.Get("hostPath").Str(), manifest.Elsewhere.Text)
}
