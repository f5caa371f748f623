package flux

import (
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// The order and the values are tested with the charts, in internal/check/chart.
func TestChartFromARegistry(t *testing.T) {
	files, found := Emit(&cluster.Cluster{Spec: tree.MustJSON(`{"charts": {"app": {
		"repository": "oci://registry.example.com/charts/", "chart": "agent", "version": "1.2.3"}}}`, nil)})
	got := files[0].Documents[0].Get("spec").String() + files[0].Documents[1].Get("spec", "chart", "spec").String()
	const want = `{"interval":"10m","url":"oci://registry.example.com/charts","type":"oci"}` +
		`{"chart":"agent","version":"1.2.3","sourceRef":{"kind":"HelmRepository","name":"app"}}`
	if got != want || len(found) > 0 {
		t.Errorf("got %s with %v", got, found)
	}
}
