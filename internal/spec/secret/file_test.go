package secret

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/load"
)

// verdict returns the rules that a file breaks, under a name that says nothing of its content.
func verdict(t *testing.T, data string) string {
	t.Helper()
	documents, _ := load.YAML("a.conf", []byte(data), load.Kubernetes)
	var rules []string
	for _, finding := range InFile("a.conf", []byte(data), documents) {
		if rules = append(rules, finding.Rule); strings.Contains(finding.Message, "made-up") {
			t.Errorf("a finding quotes the credential: %v", finding)
		}
	}
	return strings.Join(rules, " ")
}

func TestText(t *testing.T) {
	for want, files := range map[string][]string{
		"secret-in-spec": {
			"kind: EncryptionConfiguration\nresources: [{providers: [{aescbc: {keys: [{secret: made-up}]}}]}]",
			"kind: Config\nusers:\n- name: a\n  user:\n    token: made-up-for-a-test\n",
			`{"users": [{"user": {"auth-provider": {"config": {"refresh-token": "made-up"}}}}]}`,
			`{"auths": {"registry.example.com": {"auth": "made-up"}}}`,
			"kind: Secret\nstringData: {a: made-up}",
			"# The API server's tokens\nmade-up-for-a-test,admin,1,\"system:masters\"\n",
			"version = 2\n[registry.configs.a.auth]\n  password = \"made-up\"\n",
			"server = \"https://a\"\n[host.a.header]\n  authorization = [\"Basic made-up\"]\n",
			"users:\n\t- broken: [\n  token: \"made-up\"\n",
		},
		"possible-secret": {
			"DB_PASSWORD=made-up-too\n",
			"[Service]\nEnvironment=\"HTTP_PROXY=http://me:made-up@proxy:3128\"\n",
			`{"aadClientSecret": "made-up"}`,
			"containers: [{env: [{name: API_KEY, value: made-up}]}]",
			"containers: [{args: [--password=made-up]}]",
		},
		"": {
			"", "token: ask the platform team for one\n",
			"kind: Config\nusers: [{user: {tokenFile: /etc/token, client-key: /etc/a.key}}]",
			"volumes: [{secret: {secretName: mine}}]\nauthorization: {mode: Webhook}\n" +
				"automountServiceAccountToken: false",
			"#!/bin/sh\ntoken=\"$(cat /etc/token)\"\nPASSWORD=$1\nexport API_KEY=/etc/key\n",
			"DCGM_FI_DEV_SM_CLOCK, gauge, SM clock frequency\n",
			"[host.a]\ncapabilities = [\"pull\"]\nauth = \"none\"\n",
		},
	} {
		for _, file := range files {
			if got := verdict(t, file); got != want {
				t.Errorf("%q: got %q, want %q", file, got, want)
			}
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestKeysInDER(t *testing.T) {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	pkcs8 := must(x509.MarshalPKCS8PrivateKey(key))
	for name, data := range map[string][]byte{
		"PKCS #8": pkcs8, "SEC 1": must(x509.MarshalECPrivateKey(key)),
		"PKCS #1": x509.MarshalPKCS1PrivateKey(must(rsa.GenerateKey(rand.Reader, 1024))),
		"base64":  []byte(base64.StdEncoding.EncodeToString(pkcs8) + "\n"),
	} {
		if verdict(t, string(data)) != "secret-in-spec" {
			t.Errorf("a key in %s is not found", name)
		}
	}
	certificate := must(x509.CreateCertificate(rand.Reader, &x509.Certificate{}, &x509.Certificate{},
		key.Public(), key))
	for _, data := range [][]byte{
		certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}),
		must(x509.MarshalPKIXPublicKey(key.Public())),
	} {
		if got := verdict(t, string(data)); got != "" {
			t.Errorf("something public gives %s", got)
		}
	}
}

func TestKeysFromOpenSSL(t *testing.T) {
	if _, err := exec.LookPath("openssl"); err != nil {
		t.Skip(err)
	}
	dir := t.TempDir()
	for _, c := range []struct{ arguments, want string }{
		{"req -x509 -newkey rsa:2048 -nodes -subj /CN=a -keyout key -out cert", ""},
		{"pkcs12 -export -in cert -inkey key -passout pass:a -out store", "secret-in-spec"},
		{"pkcs12 -export -in cert -inkey key -passout pass: -keypbe NONE -out store", "secret-in-spec"},
		{"pkcs12 -export -in cert -nokeys -passout pass:a -out store", ""},
		{"pkcs8 -topk8 -in key -outform der -passout pass:a -out store", "secret-in-spec"},
	} {
		command := exec.Command("openssl", strings.Fields(c.arguments)...)
		command.Dir = dir
		must(command.Output())
		written := filepath.Join(dir, command.Args[len(command.Args)-1])
		if got := verdict(t, string(must(os.ReadFile(written)))); got != c.want {
			t.Errorf("openssl %s: got %q, want %q", c.arguments, got, c.want)
		}
	}
}
