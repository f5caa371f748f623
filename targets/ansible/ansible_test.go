package ansible_test

import (
	"regexp"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/internal/dev/buildtest"
)

func emitted(t *testing.T, spec string) (inventory, playbook string) {
	t.Helper()
	files := map[string]string{}
	for _, file := range buildtest.Valid(t, buildtest.Head+"1.34.3\ntargets: [kubeadm, ansible]\n"+spec).Files() {
		files[file.Path] = string(file.Data)
	}
	return files["demo/ansible/inventory.yaml"], files["demo/ansible/site.yaml"]
}

func TestInventory(t *testing.T) {
	inventory, _ := emitted(t, `
kubeadm: {cluster: {certificatesDir: "/var/{# a #}"}}
controlPlane: {nodes: {cp1: {}}}
pools:
  win: {os: windows, nodes: {win1: {}}}
  all-gpu:
    taints: ["a=b:NoSchedule"]
    nodes: {"no": {address: "2001:10:10:10:10:10:10:10", labels: {node-role.kubernetes.io/gpu: ""}}}
`)
	for _, want := range []string{
		`nodecfg_certificates: !unsafe "/var/{# a #}"`, "pool_all_gpu:\n", "nodecfg_folder: pools/all-gpu\n",
		`nodecfg_taints: ["a=b:NoSchedule"]`, `"no":`, `ansible_host: "2001:10:10:10:10:10:10:10"`,
		"nodecfg_labels: [node-role.kubernetes.io/gpu=]",
	} {
		if !strings.Contains(inventory, want) {
			t.Errorf("%s is missing from\n%s", want, inventory)
		}
	}
	// Named control planes have no folder for others, and ansible.builtin does not reach Windows.
	for _, unwanted := range []string{"pools/control-plane", "win1", "pool_win"} {
		if strings.Contains(inventory, unwanted) {
			t.Errorf("%s is in\n%s", unwanted, inventory)
		}
	}
}

func TestPlaybookHoldsNothingOfTheSpec(t *testing.T) {
	_, plain := emitted(t, "")
	_, other := emitted(t, "kubeadm: {cluster: {certificatesDir: /pki}}\npools: {a: {labels: {a: b}}}")
	if other != plain {
		t.Error("the playbook differs between clusters")
	}
	if _, err := yaml.YAMLToJSON([]byte(plain)); err != nil {
		t.Fatal(err)
	}
	tasks := regexp.MustCompile(`(?m)^ +- name: `).FindAllString(plain, -1)
	modules := regexp.MustCompile(`(?m)^ +(ansible\.builtin\.\w+|block):`).FindAllString(plain, -1)
	if len(tasks) != len(modules) {
		t.Errorf("%d tasks, of which %d are a block or a module of ansible.builtin", len(tasks), len(modules))
	}
}
