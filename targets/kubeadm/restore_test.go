package kubeadm

import (
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

// The conformance suite runs the script; this checks what the spec puts into it.
func TestRestoreScriptSettings(t *testing.T) {
	for config, wants := range map[string][]string{
		`{}`: {
			"minor=v1.29\n", "pki=/etc/kubernetes/pki\n",
			"authorities=(ca front-proxy-ca etcd/ca)", "external_etcd=false",
		},
		`{"certificatesDir": "/it's $x/"}`: {`pki='/it'\''s $x'`},
		`{"proxy": {"disabled": true}}`:    {"skipped=addon/kube-proxy\n"},
		`{"etcd": {"external": {"caFile": "/etcd ca.pem", "keyFile": "/key.pem"}}}`: {
			"authorities=(ca front-proxy-ca)", "external_etcd=true etcd_client_files=('/etcd ca.pem' /key.pem)",
		},
	} {
		spec := tree.MustJSON(`{"kubeadm": {"cluster": `+config+`}}`, nil)
		script := restoreScript(&cluster.Cluster{Version: kube.Version{Minor: 29, Patch: 4}, Spec: spec})
		if !script.Executable {
			t.Error("restore.sh is not executable")
		}
		for _, want := range append(wants, "#!/usr/bin/env bash\n# "+artifact.Notice) {
			if !strings.Contains(string(script.Data), want) {
				t.Errorf("%s: %q is missing", config, want)
			}
		}
	}
}
