package cluster

import (
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
)

// Kubelet is the kubelet configuration that the spec wants for some machines.
type Kubelet struct {
	// Wanted is the result of all layers. A null in it restores the default, or removes an eviction signal.
	Wanted *tree.Node
	// LeftOut holds, under their spec keys, the inherited node settings that these machines' OS lacks.
	LeftOut *tree.Node
}

// LinuxOnly is a kubelet setting that Windows lacks; see schema/os.cue.
type LinuxOnly struct {
	Path  []string
	Allow []*tree.Node
	// AllowPattern, if not nil, matches more texts that are fine.
	AllowPattern *regexp.Regexp
	Span         kube.Span
	UnlessGate   string
	// Windows is the value that every Windows node gets, or nil.
	Windows *tree.Node
}

// Allows reports whether a value is fine on Windows.
func (l LinuxOnly) Allows(value *tree.Node) bool {
	return !value.IsSet() || value.Is(tree.Map) && value.Len() == 0 ||
		l.AllowPattern != nil && l.AllowPattern.MatchString(value.Str()) ||
		slices.ContainsFunc(l.Allow, func(allowed *tree.Node) bool { return tree.Equal(allowed, value) })
}

// LinuxOnlySettings returns the table of schema/os.cue.
var LinuxOnlySettings = sync.OnceValue(func() []LinuxOnly {
	var settings []LinuxOnly
	for _, row := range cuefile.Data("os.cue", tree.Default("what Windows needs")).Get("linuxOnly").List() {
		setting := LinuxOnly{
			Path:       row.Get("path").Strings(),
			Allow:      row.Get("allow").List(),
			UnlessGate: row.Get("unlessGate").Str(),
			Windows:    row.Get("windows"),
		}
		if pattern := row.Get("allowPattern"); pattern != nil {
			setting.AllowPattern = regexp.MustCompile(pattern.Text)
		}
		since, _ := row.Get("since").Int()
		until, _ := row.Get("until").Int()
		setting.Span = kube.Span{Since: int(since), Until: int(until)}
		settings = append(settings, setting)
	}
	return settings
})

// AsksForCertificate reports whether the machine's kubelet requests its serving certificate from the cluster, where
// somebody must approve it.
func (m *Machine) AsksForCertificate() bool {
	if flag := m.Args.Get("rotate-server-certificates").Strings(); len(flag) > 0 {
		on, _ := strconv.ParseBool(flag[len(flag)-1])
		return on
	}
	return m.Kubelet != nil && m.Kubelet.Wanted.Get("serverTLSBootstrap").True()
}
