package live

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// Difference is one setting that is not as predicted. A side that lacks it is nil.
type Difference struct {
	Path      []string
	Want, Got *tree.Node
}

func (d Difference) name() string { return strings.Join(d.Path, ".") }

// types gives the type of the setting at a path, or nil.
type types func(path ...string) *shape.Type

// untyped is for values that no table describes.
func untyped(...string) *shape.Type { return nil }

// differences compares two documents by what they mean. A list is one setting.
func (typeAt types) differences(want, got *tree.Node, path ...string) (found []Difference) {
	isMap := func(n *tree.Node) bool { return n == nil || n.Is(tree.Map) }
	switch {
	case tree.Equal(want, got):
		return nil
	case isMap(want) && isMap(got):
		for _, key := range keysOf(want, got) {
			found = append(found, typeAt.differences(want.Get(key), got.Get(key), append(slices.Clip(path), key)...)...)
		}
		return found
	case typeAt.same(want, got, path):
		return nil
	}
	return []Difference{{path, want, got}}
}

// keysOf returns the keys of the first map, and then those that only the second has.
func keysOf(first, second *tree.Node) []string {
	keys := first.Keys()
	for key := range second.All() {
		if first.Get(key) == nil {
			keys = append(keys, key)
		}
	}
	return keys
}

func (typeAt types) same(want, got *tree.Node, path []string) bool {
	t := typeAt(path...)
	if want == nil || got == nil {
		// Go omits a struct's field that is zero. In a map, such as featureGates, a false is not the same as no entry.
		if t == nil || typeAt(path[:len(path)-1]...).Field(path[len(path)-1]) == nil {
			return false
		}
		want, got = cmp.Or(want, t.Zero(nil)), cmp.Or(got, t.Zero(nil))
	}
	if want.Is(tree.List) && got.Is(tree.List) {
		return slices.EqualFunc(want.Items, got.Items, func(a, b *tree.Node) bool {
			return typeAt.differences(a, b, append(slices.Clip(path), "0")...) == nil
		})
	}
	a, isNumber := number(want)
	b, isNumberToo := number(got)
	return isNumber && isNumberToo && a == b || shape.Same(t, want, got)
}

func number(value *tree.Node) (float64, bool) {
	parsed, err := strconv.ParseFloat(value.Text, 64)
	return parsed, err == nil && (value.Kind == tree.Int || value.Kind == tree.Float)
}

// SystemdResolver is what kubeadm makes `resolvConf` on a machine that runs systemd-resolved, unless it is set.
const SystemdResolver = "/run/systemd/resolve/resolv.conf"

var (
	ownCertificate = regexp.MustCompile(`[/\\]kubelet\.(crt|key)$`)
	drive          = regexp.MustCompile(`^[a-z]:`)
)

// Expected returns what a kubelet of the replay runs with on a node of some release, whose defaults may be others than
// those of the release that it was replayed for.
func Expected(kubelet *replay.Kubelet, replayed, running kube.Version) *tree.Node {
	if !running.Known() || running.Table() == replayed.Table() {
		return kubelet.Effective
	}
	const socket = "containerRuntimeEndpoint"
	return replay.RunKubelet(kubelet.File, kubelet.Flags, running, kubelet.OS).Effective.
		With(socket, kubelet.Effective.Get(socket))
}

// KubeletDifferences compares the effective configuration that the replay predicts with a kubelet's /configz.
// It passes over what kubeadm and the kubelet fill in on the machine, and over fields that nodecfg does not know.
func KubeletDifferences(want, got *tree.Node, os kube.OS) []Difference {
	// The Node tells the taints, and no two nodes have the same provider ID.
	apart := []string{"apiVersion", "kind", "registerWithTaints", "providerID"}
	found := types(shape.KubeletSetting).differences(want, got)
	return slices.DeleteFunc(found, func(d Difference) bool {
		if slices.Contains(apart, d.Path[0]) || shape.KubeletSetting(d.Path...) == nil {
			return true
		}
		unset := d.Want.From().Written() == nil
		switch d.name() {
		case "tlsCertFile", "tlsPrivateKeyFile": // the pair that the kubelet makes for itself
			return unset && ownCertificate.MatchString(d.Got.Str())
		case "resolvConf":
			return unset && d.Got.Str() == SystemdResolver
		case "containerRuntimeEndpoint":
			return SameSocket(d.Want.Str(), d.Got.Str())
		case "systemReserved.cpu", "kubeReserved.cpu": // the kubelet replaces these by the number of reserved CPUs
			return got.Get("reservedSystemCPUs").Str() != ""
		}
		return os == kube.Windows && d.Want.Is(tree.String) && d.Got.Is(tree.String) &&
			windowsPath(d.Want.Text) == windowsPath(d.Got.Text)
	})
}

// SameSocket reports whether two addresses are one socket's. /var/run is a link to /run.
func SameSocket(a, b string) bool {
	plain := func(address string) string {
		return strings.Replace(strings.TrimPrefix(address, "unix://"), "/var/run/", "/run/", 1)
	}
	return plain(a) == plain(b)
}

// windowsPath spells a path without its drive, which depends on where kubeadm.exe lies.
func windowsPath(text string) string {
	if !strings.ContainsAny(text, `/\`) {
		return text
	}
	return drive.ReplaceAllString(strings.ReplaceAll(strings.ToLower(text), `\`, "/"), "")
}
