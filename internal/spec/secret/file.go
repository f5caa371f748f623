package secret

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var (
	// tokenRow is a row of the API server's --token-auth-file: a token, a user, a uid and perhaps groups.
	tokenRow = regexp.MustCompile(`^"?[\w.+/=-]{12,}"?,[^,\s][^,]*,[^,\s]+(,.*)?$`)
	// assignment is a line of TOML, INI or an environment file, or a flag, whose value is a literal.
	assignment = regexp.MustCompile(
		`(?m)^[ \t]*(?:export |- |Environment=)?["']?-*([\w.-]+)["']?[ \t]*[=:][ \t]*\[?(["']?)([^\s"'$<{%/*#(][^\n]*)`)
	httpCredential = regexp.MustCompile(`^(?i:Basic|Bearer) \S+$`)
)

// InFile reports the credentials in a file that is copied to the output. It goes by the content alone, since a
// kubeconfig is as often named webhook.conf as webhook.yaml. documents is what the file holds as YAML, if it is that.
func InFile(location string, data []byte, documents []*tree.Node) diag.List {
	found := inFile(location, data, documents)
	for i, d := range found {
		if d.Severity == diag.Error {
			found[i] = d.Helpf("take the secret or the file out of the spec, and replace the secret if it was ever " +
				"committed; put such a file on the machine yourself, where `extraVolumes` mounts it for a server")
		}
	}
	return found
}

func inFile(location string, data []byte, documents []*tree.Node) diag.List {
	if holdsBinaryKey(data) {
		return diag.List{secretFinding("this file", "a private key").InFile(location)}
	}
	documents = slices.DeleteFunc(slices.Clone(documents), (*tree.Node).IsScalar) // any prose is a YAML scalar
	var found diag.List
	for _, document := range documents {
		found.Add(inDocument(document)...)
	}
	if found.HasErrors() {
		return found
	}
	what, offset := InText(string(data))
	if what == "" && isTokenFile(data) {
		what = "static tokens"
	}
	if what != "" {
		return append(found, atOffset(secretFinding("this file", what), location, data, offset))
	}
	if len(documents) == 0 {
		return inLines(location, data)
	}
	return found
}

func inDocument(document *tree.Node) (found diag.List) {
	isSecret := document.Get("kind").Str() == "Secret"
	walkStrings("", document, func(key string, value *tree.Node) {
		path := value.Origin.Path
		what, _ := InText(value.Text)
		flag, argument, isFlag := strings.Cut(value.Text, "=")
		switch {
		case what != "":
		case slices.Contains(secretKeys, key) && isLiteral(value.Text),
			key == "auth" && strings.HasPrefix(path, "auths."), // Docker's config.json
			isSecret && (strings.HasPrefix(path, "data.") || strings.HasPrefix(path, "stringData.")):
			what = "a token or key"
		case looksSecret(key, value.Text), urlPassword.MatchString(value.Text):
			found.Add(possibleSecret(key).AtKey(value))
		case isFlag && strings.HasPrefix(flag, "--") && looksSecret(flag, argument):
			found.Add(possibleSecret(flag).At(value))
		}
		if what != "" {
			found.Add(secretFinding("`"+key+"`", what).AtKey(value))
		}
	})
	// A container's environment variable has its name beside its value.
	document.Find(func(variable *tree.Node) bool {
		if name, value := variable.Get("name").Str(), variable.Get("value"); looksSecret(name, value.Str()) {
			found.Add(possibleSecret(name).AtKey(value))
		}
		return false
	})
	return found
}

// inLines searches text that is not YAML. Only a quoted value under a known key is sure to be a credential: without
// the quotes, it may be a variable in a script.
func inLines(location string, data []byte) (found diag.List) {
	const enough = 20
	for _, match := range assignment.FindAllSubmatchIndex(data, -1) {
		key, quote := string(data[match[2]:match[3]]), string(data[match[4]:match[5]])
		value := strings.TrimSpace(string(data[match[6]:match[7]]))
		if quote != "" {
			value, _, _ = strings.Cut(value, quote)
		}
		switch {
		case quote != "" && (slices.Contains(secretKeys, key) || key == "auth" && len(value) > 15) && isLiteral(value):
			found.Add(atOffset(secretFinding("`"+key+"`", "a token or key"), location, data, match[0]))
		case looksSecret(key, value), urlPassword.MatchString(value):
			found.Add(atOffset(possibleSecret(key), location, data, match[0]))
		}
		if len(found) == enough {
			break
		}
	}
	return found
}

// isLiteral reports whether a value could be a credential itself, and is neither a sentence nor a reference to one.
func isLiteral(value string) bool {
	return !load.Placeholder(value) && !strings.HasPrefix(value, "$(") &&
		(!strings.Contains(strings.TrimSpace(value), " ") || httpCredential.MatchString(value))
}

func looksSecret(key, value string) bool {
	return len(value) > 5 && value[0] != '/' && isLiteral(value) && likelySecretKey.MatchString(key)
}

func possibleSecret(key string) diag.Diagnostic {
	return diag.Warningf("possible-secret", "`%s` looks like a credential, and would be committed to git", key).
		Helpf("deliver it to the machine by other means; if it is no secret, add this finding to `ignore`")
}

// isTokenFile reports whether every row of a file has the form of a static token's.
func isTokenFile(data []byte) bool {
	rows := 0
	for line := range bytes.Lines(data) {
		switch line = bytes.TrimSpace(line); {
		case len(line) == 0 || line[0] == '#':
		case tokenRow.Match(line):
			rows++
		default:
			return false
		}
	}
	return rows > 0
}

func atOffset(finding diag.Diagnostic, location string, data []byte, offset int) diag.Diagnostic {
	finding = finding.InFile(location)
	finding.Line += bytes.Count(data[:offset], []byte("\n"))
	return finding
}
