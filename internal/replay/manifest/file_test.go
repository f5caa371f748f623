package manifest_test

import (
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

const (
	clusterHead = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	kindHead    = "apiVersion: kind.x-k8s.io/v1alpha4\nkind: Cluster\n"
)

func TestRead(t *testing.T) {
	for _, test := range []struct {
		name, text          string
		quiet, read, faulty bool
		minor               int
	}{
		{name: "kubeadm.yaml", text: clusterHead, read: true},
		{name: "kubeadm.yaml", text: clusterHead + "kubernetesVersion: v1.33.2", read: true, minor: 33},
		{name: "kind.yaml", text: kindHead + "nodes: [{image: kindest/node:v1.32.0}]", read: true, minor: 32},
		{name: "kubeletconfiguration.yaml", text: "maxPods: 60", read: true},
		{name: "empty.yaml", faulty: true},
		{name: "pod.yaml", text: "apiVersion: v1\nkind: Pod", faulty: true},
		{name: "pod.yaml", text: "apiVersion: v1\nkind: Pod", quiet: true},
		{name: "broken.yaml", text: "a: [", quiet: true},
		{name: "broken.yaml", text: clusterHead + "a: [", quiet: true, faulty: true},
	} {
		file, found := manifest.Read(test.name, []byte(test.text), test.quiet)
		if (file != nil) != test.read || found.HasErrors() != test.faulty {
			t.Errorf("%+v: read is %v, with %v", test, file != nil, found)
		} else if file != nil && file.Version().Minor != test.minor {
			t.Errorf("%+v: the version is %v", test, file.Version())
		}
	}
}

func TestCommonSlipsInAKindFileHaveTheirOwnHelp(t *testing.T) {
	for body, want := range map[string]string{
		"nodes: [{name: a}]":             "remove it: kind names a node for the cluster's `name` and its own role",
		"kubeadmConfigPatches: [{a: b}]": "start the entry with `- |`, and indent the patch below it",
		"nodes: [{rol: worker}]":         "did you mean `role`?",
	} {
		file, _ := manifest.Read("kind.yaml", []byte(kindHead+body), false)
		found := file.Input(kube.Version{Minor: 34}, kube.Linux).Faults
		if len(found) != 1 || found[0].Help != want {
			t.Errorf("%s: got %#v, want the help %q", body, found, want)
		}
	}
}
