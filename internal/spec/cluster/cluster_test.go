package cluster

import (
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func withSpec(json string, pools ...*Pool) *Cluster {
	return &Cluster{Spec: tree.MustJSON(json, nil), Pools: pools}
}

func newPool(name string, os kube.OS, nodes ...string) *Pool {
	pool := &Pool{Name: name, OS: os}
	pool.Unnamed = &Machine{Pool: pool}
	for _, node := range nodes {
		pool.Nodes = append(pool.Nodes, &Machine{Pool: pool, Name: tree.NewString(node, nil)})
	}
	return pool
}

func TestMachines(t *testing.T) {
	for want, controlPlane := range map[string]*Pool{
		"pools/control-plane pools/web nodes/w1": newPool(ControlPlanePool, kube.Linux),
		"nodes/c1 nodes/c2 pools/web nodes/w1":   newPool(ControlPlanePool, kube.Linux, "c1", "c2"),
	} {
		var folders []string
		for m := range withSpec(`{}`, controlPlane, newPool("web", kube.Linux, "w1")).Machines() {
			folders = append(folders, m.Folder())
		}
		if got := strings.Join(folders, " "); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTwinNodes(t *testing.T) {
	pools := []*Pool{newPool(ControlPlanePool, kube.Linux), newPool("web", kube.Linux), newPool("win", kube.Windows)}
	for twin, want := range map[string]string{
		`{}`:                                "control-plane web",
		`{"controlPlanes": 2}`:              "control-plane control-plane web",
		`{"workers": {"web": 0}}`:           "control-plane",
		`{"workers": {"web": 2, "win": 1}}`: "control-plane web web",
	} {
		var names []string
		for _, pool := range withSpec(`{"kindCluster": `+twin+`}`, pools...).TwinNodes() {
			names = append(names, pool.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s: got %s, want %s", twin, got, want)
		}
	}
}

func TestState(t *testing.T) {
	stacked := []string{"ca", "front-proxy-ca", "etcd/ca"}
	for _, c := range []struct {
		config string
		want   State
	}{
		{`{}`, State{"/etc/kubernetes/pki", stacked, "/var/lib/etcd", nil}},
		{`{"certificatesDir": "/pki/", "etcd": {"local": {"dataDir": "/db/"}}}`, State{"/pki", stacked, "/db", nil}},
		{`{"etcd": {"external": {"caFile": "/ca"}}}`, State{"/etc/kubernetes/pki", stacked[:2], "", []string{"/ca"}}},
	} {
		if got := withSpec(`{"kubeadm": {"cluster": ` + c.config + `}}`).State(); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %v, want %v", c.config, got, c.want)
		}
	}
}

func TestPhases(t *testing.T) {
	for kubeadm, want := range map[string]bool{
		`{}`: true,
		`{"cluster": {"proxy": {"disabled": true}}}`:           false,
		`{"init": {"skipPhases": ["addon", "control-plane"]}}`: false,
		`{"init": {"skipPhases": ["addon/kube"]}}`:             true,
	} {
		if got := withSpec(`{"kubeadm": ` + kubeadm + `}`).Runs("addon/kube-proxy"); got != want {
			t.Errorf("%s: got %t, want %t", kubeadm, got, want)
		}
	}
}

func TestLinuxOnlyAllows(t *testing.T) {
	setting := LinuxOnly{Allow: []*tree.Node{tree.NewBool(false, nil)}, AllowPattern: regexp.MustCompile(`^C:`)}
	for value, want := range map[string]bool{
		`null`: true, `{}`: true, `false`: true, `"C:/k"`: true, `true`: false, `"/etc"`: false, `{"a": 1}`: false,
	} {
		if got := setting.Allows(tree.MustJSON(value, nil)); got != want {
			t.Errorf("%s: got %t", value, got)
		}
	}
}
