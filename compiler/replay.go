package compiler

import (
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// Replay is the short way through [Compile] for an editor that asks what the machines of a resolved cluster would run.
// It renders no chart and runs no rule. It returns the real machines, or else the kind twin, or else nil.
func Replay(c *cluster.Cluster, files source.FS) *replay.Cluster {
	for _, target := range targets {
		if target.read != nil && c.Has(target.name) {
			emitted, _ := target.emit(c)
			return target.read(c, emitted, files).Replay(nil).Cluster
		}
	}
	return nil
}
