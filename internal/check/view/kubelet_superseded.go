package view

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// supersededFlags returns the deprecated flags of a spec whose field would do the same, with that field's value.
// A hand-written file has none: its flags are one node's, and its fields the whole cluster's.
func supersededFlags(c *replay.Cluster, group *Group, settings []replay.FlagSetting) (found *tree.Node) {
	minor := c.Version.Table()
	for _, setting := range settings {
		flag, origin := upstream.Flags("kubelet")[setting.Flag], group.Flags.Get(setting.Flag).Origin
		path := strings.Split(setting.Field, ".")
		switch {
		case c.HandWritten() || !origin.InFile() || !strings.HasSuffix(origin.Path, "kubeletExtraArgs."+setting.Flag):
		case flag.DeprecatedSince == 0 || minor < max(flag.DeprecatedSince, flag.FieldSince):
		case setting.Value.HasUnknown() || group.File.Get(path...).From().InFile():
		case setting.Field == "evictionHard": // the flag replaces the defaults, and a spec's field adds to them
		default:
			// The kubelet takes a zero in most fields for an omitted one.
			asField := replay.RunKubelet(tree.NewMap(nil).WithPath(path, setting.Value), nil, c.Version, group.OS)
			if tree.Equal(asField.Effective.Get(path...), setting.Value) {
				found = found.With(setting.Flag,
					tree.NewMap(origin, tree.F("field", text(setting.Field)), tree.F("value", setting.Value.At(nil))))
			}
		}
	}
	return found
}
