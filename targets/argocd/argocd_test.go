package argocd

import (
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// The order and the values are tested with the charts, in internal/check/chart.
func TestChartFromARegistry(t *testing.T) {
	files, found := Emit(&cluster.Cluster{Spec: tree.MustJSON(`{"charts": {"app": {
		"repository": "oci://registry.example.com/charts/", "chart": "agent", "version": "1.2.3"}}}`, nil)})
	got := files[0].Documents[0].Get("spec", "source").Without("helm").String()
	const want = `{"repoURL":"registry.example.com/charts","chart":"agent","targetRevision":"1.2.3"}`
	if got != want || len(found) > 0 {
		t.Errorf("got %s with %v", got, found)
	}
}
