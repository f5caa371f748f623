package powershell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/kubeadm"
)

// applyData writes Apply.psd1: what Apply.ps1 compares the machine with.
type applyData struct {
	version kube.Version
	// kubelets holds the parameters that follow from a kubelet's settings, which most machines share.
	kubelets map[kubeletKey][]parameter
}

type kubeletKey struct {
	kubelet *cluster.Kubelet
	args    *tree.Node
}

func (d applyData) parameters(m *cluster.Machine) []parameter {
	key := kubeletKey{m.Kubelet, m.Args}
	if d.kubelets[key] == nil {
		d.kubelets[key] = d.kubeletParameters(m)
	}
	var flags []string
	for name, values := range replay.AsPassed(kubeadm.KubeletFlags(m), d.version).Sorted().All() {
		for _, value := range values.Strings() {
			flags = append(flags, "--"+name+"="+value)
		}
	}
	cpus, _ := m.Hardware.Get("cpus").Int()
	memory, _ := shape.ParseQuantity(cmp.Or(m.Hardware.Get("memory").Str(), "0"))
	return append([]parameter{
		{"Addresses", list(m.Addresses.Strings())},
		{"CPUs", strconv.FormatInt(cpus, 10)},
		{"Memory", strconv.FormatInt(memory.Value(), 10)},
		{"CRISocket", encode.PowerShell(m.CRISocket.Str())},
		{"Flags", list(flags)},
	}, d.kubelets[key]...)
}

func (d applyData) kubeletParameters(m *cluster.Machine) []parameter {
	own := tables().Get("kubeadmFlags").Strings()
	removed := slices.DeleteFunc(slices.Clone(own), func(name string) bool {
		return upstream.Flags("kubelet")[name].Span.Has(d.version.Table())
	})
	own = slices.DeleteFunc(own, func(name string) bool { return slices.Contains(removed, name) })

	wanted := tree.Merge(tree.NewMap(nil), m.Kubelet.Wanted)
	kubelet := replay.RunKubelet(wanted, m.Args, d.version, kube.Windows).Effective
	managers := "@{\n"
	for file, manager := range tables().Get("managerState").All() {
		policy, reserved := kubelet.Get(manager.Get("policy").Text).Str(), []string{}
		for _, setting := range manager.Get("reserved").Strings() {
			value := kubelet.Get(strings.Split(setting, ".")...)
			if value.IsSet() && !strings.EqualFold(policy, "none") {
				reserved = append(reserved, setting+"="+canonical(value))
			}
		}
		managers += "        " + file + " = @{ Policy = " + encode.PowerShell(policy) +
			"; Reserved = " + encode.PowerShell(strings.Join(reserved, " ")) + " }\n"
	}
	return []parameter{
		{"KubeadmFlags", list(own)},
		{"RemovedFlags", list(removed)},
		{"ProviderID", encode.PowerShell(kubelet.Get("providerID").Str())},
		{"RootDir", encode.PowerShell(cmp.Or(replay.Last(m.Args, "root-dir").Str(), `C:\var\lib\kubelet`))},
		{"Managers", managers + "    }"},
	}
}

// canonical spells equal quantities alike, so that no node is drained because 1000m became 1.
func canonical(value *tree.Node) string {
	if quantity, err := shape.ParseQuantity(value.Str()); err == nil {
		return quantity.String()
	}
	return value.String()
}

func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = encode.PowerShell(text)
	}
	return "@(" + strings.Join(quoted, ", ") + ")"
}
