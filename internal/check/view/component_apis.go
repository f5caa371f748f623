package view

import (
	"slices"
	"strconv"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

// apiSwitches returns what the API server's runtime-config turns on and off, or nil where more than that flag
// decides: an emulated version, a patch, or a value that is unknown.
func (p staticPod) apiSwitches() *tree.Node {
	server := staticPod{p.cluster, p.cluster.Components[slices.IndexFunc(p.cluster.Components, isAPIServer)], p.planes}
	flag := server.Flags.Get("runtime-config")
	if server.Flags.Get("emulated-version") != nil || server.patched().Get("command").Str() != "no" ||
		flag.HasUnknown() {
		return nil
	}
	switches := tree.NewMap(nil)
	for entry := range strings.SplitSeq(strings.Join(flag.Strings(), ","), ",") {
		api, value, _ := strings.Cut(entry, "=")
		on, err := strconv.ParseBool(strings.TrimSpace(value))
		// One resource that is on brings its API version along.
		parts := strings.Split(strings.TrimSpace(api), "/")
		if len(parts) == 2 || len(parts) > 2 && (on || err != nil) {
			switches = switches.With(parts[0]+"/"+parts[1], tree.NewBool(on || err != nil, nil))
		}
	}
	return switches
}

func isAPIServer(c *replay.Component) bool { return c.Name == replay.APIServer }
