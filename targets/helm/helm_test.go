package helm

import (
	"fmt"
	"slices"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

func clusterOf(charts string, systems ...kube.OS) *cluster.Cluster {
	c := &cluster.Cluster{Spec: tree.MustJSON(`{"charts": `+charts+`}`, nil)}
	for _, os := range systems {
		c.Pools = append(c.Pools, &cluster.Pool{OS: os})
	}
	return c
}

func TestEmit(t *testing.T) {
	const charts = `{"plain": {}, "agent": {"release": "watch", "values": {"a": {"b": 1, "c": null}, "list": [1]},
		"os": {
		"linux": {"release": "main"}, "windows": {"values": {"a": {"b": null}, "list": [2]}}}}}`
	linux := []string{`helm/main.yaml {"a":{"b":1,"c":null},"list":[1]}`, `helm/plain.yaml {}`}
	for _, c := range []struct {
		systems []kube.OS
		want    []string
	}{
		{[]kube.OS{kube.Linux}, linux},
		{
			[]kube.OS{kube.Linux, kube.Windows},
			append(slices.Clone(linux), `helm/watch-windows.yaml {"a":{"b":null,"c":null},"list":[2]}`),
		},
	} {
		var got []string
		for _, file := range Emit(clusterOf(charts, c.systems...)) {
			got = append(got, file.Path+" "+file.Documents[0].String())
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%v: got %q", c.systems, got)
		}
	}
}

func TestCommands(t *testing.T) {
	lines, variables := Commands(clusterOf(`{"a": {"chart": ".\\my charts\\$a.tgz", "namespace": "x"},
		"b-c": {"chart": "/srv/b"}, "d": {}, "e": {"chart": "../e/"}}`))
	want := []string{
		`helm upgrade --install a "${SPEC_DIR:?}"'/my charts/$a.tgz' ` +
			`--namespace x --create-namespace --reset-values --values helm/a.yaml`,
		`helm upgrade --install b-c "${CHART_B_C:?}" --reset-values --values helm/b-c.yaml`,
		`helm upgrade --install d "${CHART_D:?}" --reset-values --values helm/d.yaml`,
		`helm upgrade --install e "${SPEC_DIR:?}"/../e --reset-values --values helm/e.yaml`,
	}
	if !slices.Equal(lines, want) || len(variables) != 3 {
		t.Errorf("got %q with %v", lines, variables)
	}
}

func TestInstallOrder(t *testing.T) {
	for charts, want := range map[string]string{
		`{"b": {}, "a": {}}`:                                                 "a[] b[] false",
		`{"a": {"after": ["b"]}, "b": {}}`:                                   "b[] a[b] false",
		`{"a": {}, "z": {"chart": "cilium"}}`:                                "z[] a[z] true",
		`{"a": {}, "calico": {"after": ["crds"]}, "crds": {}}`:               "crds[] calico[crds] a[calico] true",
		`{"a": {"after": ["b"]}, "b": {"os": {"linux": {}, "windows": {}}}}`: "b-linux[] a[b-linux] false",
	} {
		c, got := clusterOf(charts, kube.Linux), ""
		for _, release := range Releases(c) {
			got += fmt.Sprintf("%s%v ", release.Name, release.After)
		}
		if got += fmt.Sprint(HasNetworkPlugin(c)); got != want {
			t.Errorf("%s: got %s, want %s", charts, got, want)
		}
	}
}
