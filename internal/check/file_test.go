package check_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/replay/manifest"
)

const (
	clusterHead = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration\n"
	initHead    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: InitConfiguration\n"
	joinHead    = "apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\n" +
		"discovery: {file: {kubeConfigPath: /discovery.conf}}\n"
	kubeletHead = "apiVersion: kubelet.config.k8s.io/v1beta1\nkind: KubeletConfiguration\n"
)

func checkText(text string, version kube.Version, os kube.OS, quiet bool) diag.List {
	file, found := manifest.Read("file.yaml", []byte(text), quiet)
	if file != nil {
		found.Add(check.File(context.Background(), file, version, os)...)
	}
	return found.Merged()
}

func TestCheck(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"the file's version decides": {
			clusterHead + "kubernetesVersion: v1.33.0\nencryptionAlgorithm: ECDSA-P384",
			[]string{"4 error encryption-algorithm-unknown"},
		},
		"with no version, what some release takes is a warning": {
			clusterHead + "featureGates: {EtcdLearnerMode: true}", []string{"3 warning kubeadm-gate-unknown"},
		},
		"with no version, what every release refuses is an error": {
			clusterHead + "certificatesDir: pki", []string{"3 error cluster-path-not-absolute"},
		},
		"a version before the tables gives no error": {
			"apiVersion: kubeadm.k8s.io/v1beta1\nkind: ClusterConfiguration\nkubernetesVersion: v1.14.0",
			[]string{"1 warning api-version-not-served", "3 warning kubernetes-version-not-covered"},
		},
		"a faulty header hides no other fault": {
			"apiVersion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfig\ncertificatesDir: pki\nnetworking: {}",
			[]string{"2 error document-kind-unknown", "3 error cluster-path-not-absolute"},
		},
		"a header key in the wrong case is one fault": {
			"apiversion: kubeadm.k8s.io/v1beta4\nkind: ClusterConfiguration",
			[]string{"2 error document-header-missing"},
		},
		"an unreadable document leaves the cluster unknown": {
			initHead + "localAPIEndpoint: {advertiseAddress: \"2001:db8::1\"}\n---\n" +
				"apiVersion: kubeadm.k8s.io/v1beta4\nkind: Config\nnetwork: {}",
			[]string{"6 error document-kind-unknown"},
		},
		"a lone join file knows nothing of the cluster": {
			joinHead + "controlPlane: {localAPIEndpoint: {advertiseAddress: \"2001:db8::1\"}}", nil,
		},
		"a named pipe means Windows": {
			joinHead + "controlPlane: {}\nnodeRegistration: {criSocket: \"npipe:////./pipe/containerd-containerd\"}",
			[]string{"4 error control-plane-on-windows"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, d := range checkText(c.text, kube.Version{}, "", false) {
				got = append(got, fmt.Sprint(d.Line, " ", d.Severity, " ", d.Rule))
			}
			if !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestOtherProgramsFilesArePassedOverUnlessNamed(t *testing.T) {
	for _, text := range []string{
		"apiVersion: installer.example.com/v1\nkind: ClusterConfiguration\nspec: {}",
		"apiVersion: kubelet.config.k8s.io/v1\nkind: CredentialProviderConfig\nproviders: []",
		"apiVersion: bootstrap.cluster.x-k8s.io/v1beta1\nkind: KubeadmConfig",
		"- a list",
	} {
		if found := checkText(text, kube.Version{}, "", true); len(found) > 0 {
			t.Errorf("%q in a folder: %v", text, found)
		}
		if found := checkText(text, kube.Version{}, "", false); len(found) != 1 || found[0].Rule != "unknown-kind" {
			t.Errorf("%q by name: %v", text, found)
		}
	}
}

func TestNoSecretIsQuoted(t *testing.T) {
	const secret = "s3cr3t-value"
	found := checkText(initHead+"bootstrapTokens: [{token: "+secret+"}]\ncertificateKey: "+secret+"\n---\n"+
		"apiVersion: kubeadm.k8s.io/v1beta4\nkind: JoinConfiguration\ncontrolPlane: {certificateKey: "+secret+"}\n"+
		"discovery: {tlsBootstrapToken: "+secret+", bootstrapToken: {token: "+secret+"}, "+
		"file: {kubeConfigPath: \"http://a:"+secret+"@example.com\"}}",
		kube.Version{Minor: 34}, kube.Linux, false)
	if found.Count(diag.Error) < 6 {
		t.Errorf("too few errors: %v", found)
	}
	for _, d := range found {
		if strings.Contains(d.Message+d.Help, secret) {
			t.Errorf("%v; %s", d, d.Help)
		}
	}
}

// FuzzCheck wants no panic, no broken rule and no finding without a place, whatever a hand-written file holds.
func FuzzCheck(f *testing.F) {
	f.Add(kubeletHead, uint8(0), uint8(0))
	archives, _ := filepath.Glob("../../schema/rules/testdata/*.txtar")
	for _, name := range archives {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			f.Fatal(err)
		}
		for i, file := range archive.Files {
			if strings.HasSuffix(file.Name, "/bad.yaml") && strings.Contains(string(file.Data), ".k8s.io/") {
				f.Add(string(file.Data), uint8(i), uint8(i/3))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string, minor, os uint8) {
		version := kube.Version{Minor: kube.OldestMinor - 1 + int(minor)%(kube.NewestMinor-kube.OldestMinor+3)}
		for _, d := range checkText(text, version, []kube.OS{"", kube.Linux, kube.Windows}[os%3], false) {
			if d.Rule == "rule-failed" || d.File == "" || d.Line < 1 {
				t.Errorf("%v; %s", d, d.Help)
			}
		}
	})
}
