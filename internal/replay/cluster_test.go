package replay_test

import (
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/replay"
)

func TestDNSAddressIsTheTenthOfTheFirstRange(t *testing.T) {
	for services, want := range map[string]string{
		"10.96.0.0/12":                  "10.96.0.10",
		"10.233.0.0/12":                 "10.224.0.10",
		"fd00:10:96::/112,10.96.0.0/16": "fd00:10:96::a",
		"10.96.0.0/29":                  "",
		"10.96.0.0":                     "",
	} {
		if got := replay.DNSAddress(tree.NewString(services, nil)).Get("0").Str(); got != want {
			t.Errorf("%s gives %q, want %q", services, got, want)
		}
	}
}

func TestNamedVersion(t *testing.T) {
	for text, want := range map[string]kube.Version{
		"v1.34.3":            {Minor: 34, Patch: 3},
		"stable-1.30":        {Minor: 30, Patch: kube.AnyPatch},
		"ci/latest-1.35":     {Minor: 35, Patch: kube.AnyPatch},
		"ci/v1.35.0-alpha.1": {Minor: 35, Suffix: "-alpha.1"},
		"stable-1":           {},
		"latest":             {},
	} {
		if got := replay.NamedVersion(tree.NewString(text, nil)); got != want {
			t.Errorf("%s gives %v, want %v", text, got, want)
		}
	}
}

func TestEmptyTextTakesKubeadmsDefault(t *testing.T) {
	written := tree.MustJSON(`{"networking": {"serviceSubnet": "", "dnsDomain": "k8s.example.com"}}`, nil)
	config := replay.ClusterConfig(written)
	want := tree.MustJSON(`{"serviceSubnet": "10.96.0.0/12", "dnsDomain": "k8s.example.com"}`, nil)
	if !tree.Equal(config.Get("networking"), want) {
		t.Errorf("got %s", config.AppendJSON(nil))
	}
}
