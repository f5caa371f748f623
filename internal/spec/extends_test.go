package spec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// extending takes lines 1 to 3, like header.
const extending = "apiVersion: nodecfg/v1\nname: prod\nextends: [shared/base.yaml]\n"

func TestExtendsMerges(t *testing.T) {
	const other = "name: other\nendpoint: a\nlabels: {a: b}\npools: {p: {nodes: {n1: {}}}}\nenvironments: {dev: {}}"
	for _, c := range []struct {
		name, base, body string
		// want is the first cluster's spec without its head, and then each environment's name.
		want string
	}{
		{"maps merge", "labels: {a: x, b: x}", "labels: {b: y}", `{"labels":{"a":"x","b":"y"}}`},
		{"lists replace", "targets: [kubeadm, kind]", "targets: [kind]", `{"targets":["kind"]}`},
		{"null deletes", "labels: {a: x, b: x}", "labels: {b: null}", `{"labels":{"a":"x"}}`},
		{
			"a deleted pool takes its workers along", "pools: {a: {}, b: {}}\nkindCluster: {workers: {a: 1, b: 2}}",
			"pools: {b: null}", `{"pools":{"a":{}},"kindCluster":{"workers":{"a":1}}}`,
		},
		{"a blank adds a pool", "pools:\n  a:", "pools:\n  b:", `{"pools":{"a":{},"b":{}}}`},
		{
			"a partial base hands down nodes", "endpoint: a\npools: {p: {nodes: {n1: {}, n2: {}}}}",
			"pools: {p: {nodes: {n2: null}}}", `{"endpoint":"a","pools":{"p":{"nodes":{"n1":{}}}}}`,
		},
		{"another cluster keeps its own", other, "", `{"labels":{"a":"b"},"pools":{"p":{}}}`},
		{"also what it has from its base", "name: other\nextends: [nodes.yaml]", "", `{"pools":{"p":{}}}`},
		{
			"a required key comes from both", "controlPlane: {oidc: {issuerURL: 'https://a'}}",
			"controlPlane: {oidc: {clientID: b}}", `{"controlPlane":{"oidc":{"issuerURL":"https://a","clientID":"b"}}}`,
		},
		{
			"a shared base comes once", "extends: [left.yaml, right.yaml]", "",
			`{"labels":{"a":"left","b":"right","c":"common"}}`,
		},
		{"environments", "environments: {ci: {}, dev: {}}", "environments: {dev: null, qa: {}}", "{} ci qa"},
		{"what only other specs use", "os: {windows: {labels: {a: b}}}\nignore: [{rule: raw-form, reason: x}]", "",
			`{"os":{"windows":{"labels":{"a":"b"}}},"ignore":[{"rule":"raw-form","reason":"x"}]}`},
		{
			"what the base says of a deleted entry",
			"pools: {p: {}}\ncharts: {a: {}, b: {after: [a]}}\nenvironments: {ci: {pools: {p: null}}}",
			"pools: {p: null}\ncharts: {a: null}", `{"pools":{},"charts":{"b":{"after":["a"]}}} ci`,
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			s, found := loadSpec(t, extending+c.body, map[string]string{
				"shared/base.yaml":   "kubernetes: 1.34.3\n" + c.base,
				"shared/nodes.yaml":  "pools: {p: {nodes: {n1: {}}}}",
				"shared/common.yaml": "labels: {a: common, b: common, c: common}",
				"shared/left.yaml":   "extends: [common.yaml]\nlabels: {a: left}",
				"shared/right.yaml":  "extends: [common.yaml]\nlabels: {b: right}",
			})
			if len(found) > 0 {
				t.Fatal(found)
			}
			want, environments, _ := strings.Cut(c.want, " ")
			got := s.Clusters[0].Spec.Without("apiVersion", "name", "kubernetes", "extends")
			var names []string
			for _, environment := range s.Clusters[1:] {
				names = append(names, environment.Name)
			}
			if !tree.Equal(got, tree.MustJSON(want, nil)) || strings.Join(names, " ") != environments {
				t.Errorf("got %s %v, want %s", got, names, c.want)
			}
		})
	}
}

func TestNullInAnInheritedEnvironmentLasts(t *testing.T) {
	s, found := loadSpec(t, extending+"environments: {ci: {pools: {gpu: null}}}", map[string]string{
		"shared/base.yaml": "kubernetes: 1.34.3\npools: {gpu: {}}\n" +
			"environments: {ci: {pools: {gpu: {labels: {a: b}}}}}",
	})
	if len(found) > 0 || s.Clusters[1].Spec.Get("pools", "gpu") != nil {
		t.Errorf("got %v and %s", found, s.Clusters[1].Spec)
	}
}

func TestExtendsFindings(t *testing.T) {
	const release = "kubernetes: 1.34.3\n"
	for _, c := range []struct{ name, base, spec, want string }{
		{"wrong type", release + "kubelet: {maxPods: many}", extending + "environments: {dev: {}}",
			"shared/base.yaml:2 wrong-type [dev prod]"},
		{"syntax", "a: [", extending + "environments: {dev: {}}", "shared/base.yaml:1 syntax [dev prod]"},
		{"secret", release + "labels: {a: abcdef.0123456789abcdef}", extending,
			"shared/base.yaml:2 secret-in-spec [prod]"},
		{"another format", release + "apiVersion: nodecfg/v2", extending, "shared/base.yaml:2 invalid-value [prod]"},
		{"no map", "- a", extending, "shared/base.yaml:1 wrong-type [prod]"},
		{"path from the base", release + "controlPlane: {audit: {policy: audit.yaml}}", extending, ""},
		{"unknown chart", release + "charts: {a: {after: [b]}}", extending,
			"shared/base.yaml:2 chart-order-invalid [prod]"},
		{"nobody has the release", "# empty", extending, "nodecfg.yaml:1 missing-field []"},
		{"no name of its own", release + "name: other", "extends: [shared/base.yaml]\napiVersion: nodecfg/v1",
			"nodecfg.yaml:1 missing-field []"},
		{"missing base", "", "name: a\nextends: [base.yaml]", "nodecfg.yaml:2 file-unreadable []"},
		{"no list", "", "name: a\nextends: shared/base.yaml", "nodecfg.yaml:2 wrong-type []"},
		{"misspelt", "", "name: a\nextend: [shared/base.yaml]", "nodecfg.yaml:2 unknown-field []"},
		{"in an environment", "", header + "environments: {dev: {extends: [a]}}", "nodecfg.yaml:4 unknown-field []"},
		{"deletes nothing", release, extending + "pools: {gpu: null}", "nodecfg.yaml:4 deletes-nothing []"},
		{"blank discards", release + "labels: {a: b}", extending + "labels:", "nodecfg.yaml:4 empty-value []"},
		{"misspelt pools", "", header + "pool: {a: {}}\nenvironments: {dev: {pools: {a: null}}}",
			"nodecfg.yaml:4 unknown-field []"},
	} {
		t.Run(c.name, func(t *testing.T) {
			_, found := loadSpec(t, c.spec, map[string]string{
				"shared/base.yaml":  c.base,
				"shared/audit.yaml": "apiVersion: audit.k8s.io/v1\nkind: Policy\nrules: [{level: Metadata}]",
			})
			var got []string
			for _, d := range found {
				got = append(got, fmt.Sprintf("%s:%d %s %v", d.File, d.Line, d.Rule, d.Record().Affects))
			}
			if strings.Join(got, "; ") != c.want {
				t.Errorf("got %q, want %q\n%v", got, c.want, found)
			}
		})
	}
}
