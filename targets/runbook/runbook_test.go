package runbook

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

var everyTarget = []cluster.Target{cluster.Kubeadm, cluster.PowerShell, cluster.Kind, cluster.Helm}

func newCluster(kubernetes, spec string, targets ...cluster.Target) *cluster.Cluster {
	version, _ := kube.ParseVersion(kubernetes)
	c := &cluster.Cluster{Name: "prod", Version: version, Targets: targets, Spec: tree.MustJSON(spec, nil)}
	addPool(c, cluster.ControlPlanePool, kube.Linux, 0)
	return c
}

func addPool(c *cluster.Cluster, name string, os kube.OS, nodes int) {
	pool := &cluster.Pool{Name: name, OS: os}
	pool.Unnamed = &cluster.Machine{Pool: pool}
	for i := range nodes {
		pool.Nodes = append(pool.Nodes, &cluster.Machine{Pool: pool, Name: tree.NewString(fmt.Sprint(name, i), nil)})
	}
	c.Pools = append(c.Pools, pool)
}

func withWindows(c *cluster.Cluster) *cluster.Cluster {
	addPool(c, "win", kube.Windows, 1)
	return c
}

var (
	headings = regexp.MustCompile(`(?m)^#+ (.+)$`)
	links    = regexp.MustCompile(`\]\(#(.+?)\)`)
)

func TestSectionsFollowTheCluster(t *testing.T) {
	const charts = `"charts": {"agent": {"chart": "charts/agent"}}`
	for name, test := range map[string]struct {
		cluster    *cluster.Cluster
		has, lacks []string
	}{
		"everything": {
			withWindows(newCluster("1.31.0", `{"endpoint": "api.example.com", `+charts+`}`, everyTarget...)),
			[]string{
				"Join.ps1", "download-certs", "upgrade node --config", `C:\k\nodecfg\upgrade.yaml`,
				"helm upgrade", "cd kind", "members remove",
			},
			[]string{"upgrade node --patches"},
		},
		"one old control plane": {
			newCluster("1.30.3", `{`+charts+`}`, cluster.Kubeadm),
			[]string{
				"upgrade apply v1.30.3 --patches /etc/kubernetes/nodecfg/patches",
				"`pools/control-plane`", "restore.sh",
			},
			[]string{"upgrade.yaml", "Windows", "download-certs", "Replace", "helm", "kind"},
		},
		"Windows by hand": {
			withWindows(newCluster("1.34.3", `{}`, cluster.Kubeadm)),
			[]string{`C:\k\nodecfg\join.yaml`}, []string{"Join.ps1"},
		},
		"kind alone": {newCluster("1.34.3", `{}`, cluster.Kind), []string{"cd kind"}, []string{"kubeadm", "rsync"}},
		"external etcd": {
			newCluster("1.34.3",
				`{"endpoint": "lb", "kubeadm": {"cluster": {"etcd": {"external": {"caFile": "/etc/etcd/ca.pem"}}}}}`,
				cluster.Kubeadm),
			[]string{"`/etc/etcd/ca.pem`", "restore.sh\n"},
			[]string{"etcdctl", "etcd/ca.key", "etcd.db"},
		},
		"skipped phases": {
			newCluster("1.34.3", `{"kubeadm": {"init": {"skipPhases": ["addon", "control-plane/scheduler"]}}}`,
				cluster.Kubeadm),
			[]string{"control-plane apiserver", "etcd local"},
			[]string{"control-plane all", "control-plane scheduler", "kube-proxy"},
		},
		"awkward paths": {
			newCluster("1.34.3", `{"kubeadm": {"cluster": {"certificatesDir": "/it's\n`+"```"+`\n$x"}}}`,
				cluster.Kubeadm),
			[]string{"````sh\n", `mkdir -p '/it'\''s`},
			[]string{"\n```sh"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			text := string(Emit(test.cluster).Data)
			for _, want := range append(test.has, artifact.Notice) {
				if !strings.Contains(text, want) {
					t.Errorf("%q is missing", want)
				}
			}
			for _, unwanted := range append(test.lacks, "\n\n\n", "<no value>") {
				if strings.Contains(text, unwanted) {
					t.Errorf("%q is there", unwanted)
				}
			}
			checkLayout(t, text)
		})
	}
}

func checkLayout(t *testing.T, text string) {
	t.Helper()
	var anchors []string
	for _, heading := range headings.FindAllStringSubmatch(text, -1) {
		anchors = append(anchors, strings.NewReplacer(" ", "-", ".", "").Replace(strings.ToLower(heading[1])))
		if !strings.Contains(text, "\n\n"+heading[0]+"\n\n") {
			t.Errorf("%q does not stand between blank lines", heading[0])
		}
	}
	for _, link := range links.FindAllStringSubmatch(text, -1) {
		if !slices.Contains(anchors, link[1]) {
			t.Errorf("#%s leads nowhere", link[1])
		}
	}
	if strings.TrimSpace(text)+"\n" != text {
		t.Error("the file does not end in one line break")
	}
}

func TestLargeClustersStayShort(t *testing.T) {
	c := newCluster("1.34.3", `{}`, everyTarget...)
	small := len(Emit(c).Data)
	for i := range 100 {
		addPool(c, fmt.Sprint("pool", i, "-"), kube.Linux, 500)
	}
	text := string(Emit(c).Data)
	if len(text) > small+3000 || !strings.Contains(text, "and 497 more") || !strings.Contains(text, "and 81 more") {
		t.Errorf("%d bytes, against %d without workers:\n%s", len(text), small, text)
	}
}
