package explain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/cli/explain"
	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
)

func TestExplain(t *testing.T) {
	result := buildtest.Valid(t, buildtest.Head+`1.34.3
kubelet: {maxPods: 60}
pools:
  big:
    kubelet: {maxPods: 200}
    nodes: {n1: {}}
`)
	for _, test := range []struct{ machine, field, want string }{
		{"nodes/n1", "kubelet.maxPods", "200 from nodecfg.yaml:7, over 60"},
		{"/pools/big/", "kubelet.maxPods", "200 from nodecfg.yaml:7"},
		{"nodes/n1", "taints", "nothing sets it"},
		{"nodes/n1", "maxPods", `did you mean "kubelet.maxPods"?`},
		{"nodes/n1", "zzzzzz", "without a field, all are listed"},
		{"n1", "", `did you mean "nodes/n1"?`},
		{"nodes/big", "", `did you mean "pools/big"?`},
		{"zzzzzz", "", "name one as nodes/NAME or pools/NAME"},
	} {
		machine, err := explain.Explain(result, test.machine, test.field)
		got := fmt.Sprint(err)
		if err == nil {
			setting := machine.Settings[0]
			got = setting.Value.Str() + " from " + setting.Origin
			for _, old := range setting.Overrides {
				got += ", over " + old.Value.Str()
			}
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%s %s: got %q, want %q", test.machine, test.field, got, test.want)
		}
	}
}
