// Package secret finds the credentials in a spec and in the files that it ships, without ever quoting one.
package secret

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// secretTexts are patterns that only credentials match. A large spec has many values, so a pattern runs only on
// those that hold its `contains` text.
var secretTexts = []struct {
	what, contains string
	pattern        *regexp.Regexp
}{
	{"a private key", "PRIVATE KEY", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY`)},
	// The same header, in base64.
	{"a private key", "LS0tLS1CRUdJTi",
		regexp.MustCompile(`LS0tLS1CRUdJTiB(QUklWQVRF|SU0EgUFJJVkFU|FQyBQUklWQVRF|PUEVOU1NI|FTkNSWVBURUQg)`)},
	{"a private key", "PuTTY-User-Key-File", regexp.MustCompile(`(?m)^PuTTY-User-Key-File-\d`)},
	{"a signed token", "eyJ", regexp.MustCompile(`\beyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,}`)},
	{"an access key", "AKIA", regexp.MustCompile(`\bAKIA[0-9A-Z]{16}\b`)},
	{"an access token", "_", regexp.MustCompile(`\b(gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{60,})`)},
	// A host name can look like a bootstrap token, but seldom with digits inside its last label.
	{"a bootstrap token", ".", regexp.MustCompile(`(^|[\s=:"'])[a-z0-9]{6}\.([a-z0-9]{16})($|[\s,"'])`)},
}

var (
	innerDigit = regexp.MustCompile(`[0-9][a-z]|[0-9]{5}`)
	// secretKeys hold credentials in kubeadm's documents, kubeconfigs and encryption configurations.
	secretKeys = []string{
		"token", "certificateKey", "tlsBootstrapToken", "client-key-data", "client-secret", "password", "secret",
		"Authorization", "authorization", "id-token", "refresh-token", "access-token", "identitytoken",
	}
	// likelySecretKey matches the chart values that usually hold credentials.
	likelySecretKey = regexp.MustCompile(
		`(?i)(password|passphrase|token|secret_?(access_?)?key|api_?key|private_?key|client_?secret)$`)
	// urlPassword matches a password in a URL, unless it is a reference such as $(PASSWORD) or {{ .password }}.
	urlPassword = regexp.MustCompile(`://[^/\s:@]+:[^/\s@$<{%*][^/\s@]*@`)
)

// InText says what kind of credential a text holds, and where.
func InText(text string) (what string, offset int) {
	if len(text) < 20 {
		return "", 0
	}
	for _, secret := range secretTexts {
		if !strings.Contains(text, secret.contains) {
			continue
		}
		for _, match := range secret.pattern.FindAllStringSubmatchIndex(text, -1) {
			if secret.contains != "." {
				return secret.what, match[0]
			}
			if innerDigit.MatchString(text[match[4]:match[5]]) {
				return secret.what, match[4]
			}
		}
	}
	return "", 0
}

func secretFinding(subject, what string) diag.Diagnostic {
	return diag.Errorf("secret-in-spec", "%s holds %s, which would be committed to git", subject, what).
		Helpf("remove it, and replace it if it was ever committed; " +
			"kubeadm makes its own tokens and keys, and others reach a machine outside nodecfg")
}

// InSpec reports each credential in a spec.
func InSpec(root *tree.Node) diag.List { return inSettings(root, false) }

// InValues reports each credential in a file of chart values, as InSpec does for those under `values`.
func InValues(root *tree.Node) diag.List { return inSettings(root, true) }

func inSettings(root *tree.Node, allValues bool) (found diag.List) {
	walkStrings("", root, func(key string, value *tree.Node) {
		path := value.Origin.Path
		what, _ := InText(value.Text)
		switch {
		case what != "":
		case !allValues && slices.Contains(secretKeys, key) &&
			(strings.Contains(path, "kubeadm.") || strings.Contains(path, "staticPodURLHeader.")):
			what = "a token or key"
		case strings.Contains(value.Text, "@") && urlPassword.MatchString(value.Text):
			found.Add(diag.Warningf("possible-secret",
				"`%s` holds a URL with a password, which would be committed to git", key).AtKey(value).
				Helpf("give it to the machine or the pod by other means; " +
					"if it is no secret, add this finding to `ignore`"))
		case (allValues || strings.Contains(path, ".values.")) && likelySecretKey.MatchString(key) &&
			len(value.Text) > 5 && !load.Placeholder(value.Text) && !strings.HasPrefix(key, "existing"):
			found.Add(diag.Warningf("possible-secret",
				"the chart value `%s` looks like a credential, and would be committed to git", key).AtKey(value).
				Helpf("have the chart read it from a Secret; if it is none, add this finding to `ignore`"))
		}
		if what != "" {
			found.Add(secretFinding("`"+key+"`", what).AtKey(value))
		}
	})
	return found
}

// walkStrings visits each text that is not empty, with the nearest key above it.
func walkStrings(key string, node *tree.Node, visit func(key string, value *tree.Node)) {
	if node.IsScalar() && node.Kind != tree.Bool && node.Text != "" {
		visit(key, node)
	}
	for _, item := range node.Items {
		walkStrings(key, item, visit)
	}
	for _, field := range node.Fields {
		walkStrings(field.Key, field.Value, visit)
	}
}
