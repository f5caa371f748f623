package upgrade_test

import (
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/check/upgrade"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
)

func TestPreview(t *testing.T) {
	for _, test := range []struct {
		from, to, spec, phrase string
		want                   bool
	}{
		{"1.34.1", "1.34.3", "", "default", false},
		{"1.35.0", "1.34.3", "", "is a downgrade", true},
		{"1.32.3", "1.34.3", "", "skips a minor release", true},
		{"1.33.3", "1.34.3", "", "skips a minor release", false},
		{"1.33.3", "1.34.3", "", "KubeletPSI", true},
		{"1.33.3", "1.34.3", "featureGates: {KubeletPSI: true}", "KubeletPSI", false},
		{"1.26.3", "1.27.3", "", "`kubeAPIQPS` changes from `5` to `50`", true},
		{"1.26.3", "1.27.3", "kubelet: {kubeAPIQPS: 20}", "kubeAPIQPS", false},
		{"1.27.3", "1.28.3", "", "flushFrequency", false},
	} {
		// A preview is a cluster that was compiled for one version while its spec names another.
		built := buildtest.Valid(t, buildtest.Head+test.to+"\n"+test.spec).Clusters[0]
		built.Spec = built.Spec.With("kubernetes", tree.NewString(test.from, nil))
		messages := ""
		for _, finding := range upgrade.Preview(built) {
			messages += finding.Message + "\n"
		}
		if strings.Contains(messages, test.phrase) != test.want {
			t.Errorf("%+v: got\n%s", test, messages)
		}
	}
}
