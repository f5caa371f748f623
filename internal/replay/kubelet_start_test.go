package replay_test

import (
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

func TestKubeletStart(t *testing.T) {
	for _, test := range []struct {
		name, file, flags, field, want string
	}{
		{"a zero is an omission", `{"maxPods": 0}`, `{}`, "maxPods", `110`},
		{"but not in a flag", `{}`, `{"max-pods": ["0"]}`, "maxPods", `0`},
		{"nor in a pointer", `{"eventRecordQPS": 0}`, `{}`, "eventRecordQPS", `0`},
		{"a zero duration as text", `{"logging": {"flushFrequency": "0s"}}`, `{}`, "logging.flushFrequency", `"5s"`},
		{
			"a zero report follows updates",
			`{"nodeStatusUpdateFrequency": "4s", "nodeStatusReportFrequency": "0s"}`, `{}`,
			"nodeStatusReportFrequency", `"4s"`,
		},
		{"no default without its gate", `{}`, `{}`, "crashLoopBackOff", `{}`},
		{
			"a gate brings its default",
			`{}`, `{"feature-gates": ["AllAlpha=true"]}`,
			"crashLoopBackOff", `{"maxContainerRestartPeriod":"5m0s"}`,
		},
		{
			"gates add up",
			`{"featureGates": {"A": true, "B": true}}`, `{"feature-gates": ["B=false", "C=1"]}`,
			"featureGates", `{"A":true,"B":false,"C":true}`,
		},
		{"the last scalar counts", `{}`, `{"max_pods": ["1", "0x10"]}`, "maxPods", `16`},
		{"a number beyond its type", `{}`, `{"max-pods": ["3000000000"]}`, "maxPods", `null`},
		{"a duration without a unit", `{}`, `{"sync-frequency": ["60"]}`, "syncFrequency", `null`},
		{"lists add up", `{"clusterDNS": ["a"]}`, `{"cluster-dns": ["b,c", "d"]}`, "clusterDNS", `["b","c","d"]`},
		{"a map replaces the file's", `{}`, `{"eviction-hard": ["a<1", "b<2%"]}`, "evictionHard", `{"a":"1","b":"2%"}`},
		{
			"options repeat",
			`{}`, `{"cpu-manager-policy-options": ["a=1", "b=0"]}`,
			"cpuManagerPolicyOptions", `{"a":"1","b":"0"}`,
		},
		{
			"headers collect",
			`{}`, `{"manifest-url-header": ["a:1,a:2", "b:3"]}`,
			"staticPodURLHeader", `{"a":["1","2"],"b":["3"]}`,
		},
		{"reservations add up", `{}`, `{"reserved-memory": ["0:memory=1Gi", "1:memory=2Gi"]}`, "reservedMemory",
			`[{"numaNode":0,"limits":{"memory":"1Gi"}},{"numaNode":1,"limits":{"memory":"2Gi"}}]`},
		{
			"taints do not",
			`{}`, `{"register-with-taints": ["a:NoExecute", "b=c:NoSchedule,d-"]}`,
			"registerWithTaints", `[{"key":"b","value":"c","effect":"NoSchedule"}]`,
		},
		{"an empty address keeps the file's", `{"address": "::"}`, `{"address": [""]}`, "address", `"::"`},
		{
			"the file's splitStream is reset",
			`{"logging": {"options": {"json": {"splitStream": true}}}}`, `{}`,
			"logging.options.json.splitStream", `false`,
		},
	} {
		file := tree.MustJSON(test.file, nil)
		flags := tree.MustJSON(test.flags, nil)
		kubelet := replay.RunKubelet(file, flags, kube.Version{Minor: 34}, kube.Linux)
		if got := kubelet.Effective.Get(strings.Split(test.field, ".")...).String(); got != test.want {
			t.Errorf("%s: %s is %s, want %s", test.name, test.field, got, test.want)
		}
	}
}
