package chart

import (
	"github.com/nodecfg/nodecfg/internal/check/chart/render"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Fingerprint fills in each cluster's ChartContent. It reads the charts again, so a build does not call it.
func Fingerprint(result *build.Result, files source.FS) {
	for _, c := range result.Clusters {
		c.ChartContent = map[string]string{}
		for key, entry := range c.Spec.Get("charts").All() {
			if entry.Get("chart").Str() != "" {
				c.ChartContent[key] = render.Fingerprint(files, location(c.Cluster, entry))
			}
		}
	}
}
