package shape_test

import (
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

func TestSame(t *testing.T) {
	for _, test := range []struct {
		setting, a, b string
		want          bool
	}{
		{"syncFrequency", `"4m"`, `"240s"`, true},
		{"syncFrequency", `"4m"`, `"4s"`, false},
		{"syncFrequency", `"0s"`, `"soon"`, false},
		{"logging.flushFrequency", `5000000000`, `"5s"`, true},
		{"logging.flushFrequency", `5`, `"5s"`, false},
		{"logging.options.json.infoBufferSize", `1024`, `"1Ki"`, true},
		{"logging.options.json.infoBufferSize", `"0"`, ``, true},
		{"systemReserved.cpu", `"1000m"`, `"1"`, true},
		{"systemReserved.memory", `"1G"`, `"1Gi"`, false},
		{"systemReserved", `{"cpu": "1"}`, `{"cpu": "2"}`, false},
		{"containerLogMaxSize", `"10Mi"`, `"10240Ki"`, true},
		{"evictionHard.memory.available", `"1Gi"`, `"1024Mi"`, true},
		{"evictionHard.memory.available", `"5%"`, `"5%"`, true},
		{"evictionHard.memory.available", `"5%"`, `"10%"`, false},
		{"evictionSoftGracePeriod.memory.available", `"1m"`, `"60s"`, true},
		{"providerID", `"1m"`, `"60s"`, false},
		{"maxPods", `60`, `"60"`, true},
		{"maxPods", `0`, ``, false},
		{"clusterDNS", `["a", "b"]`, `["b", "a"]`, false},
		{"noSuchField", `"1m"`, `"60s"`, false},
		{"noSuchField", `[1]`, `[1]`, true},
	} {
		var b *tree.Node
		if test.b != "" {
			b = tree.MustJSON(test.b, nil)
		}
		a, setting := tree.MustJSON(test.a, nil), shape.KubeletSetting(strings.Split(test.setting, ".")...)
		if shape.Same(setting, a, b) != test.want || shape.Same(setting, b, a) != test.want {
			t.Errorf("%s: Same(%s, %s) is not %v both ways", test.setting, test.a, test.b, test.want)
		}
	}
}
