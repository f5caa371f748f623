package secret

import (
	"regexp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var (
	// settingName matches the fields, flags and environment variables that hold a credential, and not a path to one.
	settingName = regexp.MustCompile(
		`(?i)^certificateKey$|(token|password|passwd|secret|(secret|access|api|private)[-_]?key)$`)
	// settingURL matches a URL with a login, or with a credential in its query.
	settingURL = regexp.MustCompile(`://[^/@\s]+@|(?i)://\S*[?&][\w-]*(token|key|secret|pass|auth|sig|cred)[\w-]*=`)
)

// InSetting reports whether a setting that came from a machine or a cluster is likely to be a credential. It errs on
// the side of caution. It enters no map or list, except a flag or a variable in the form {name, value}.
func InSetting(key string, value *tree.Node) bool {
	if name, entry := value.Get("name"), value.Get("value"); name.IsScalar() && entry.IsScalar() {
		return InSetting(name.Text, entry)
	}
	switch content := value.Str(); {
	case key == "staticPodURLHeader":
		return true
	case !value.Is(tree.String) || content == "true" || content == "false":
		return false
	default:
		what, _ := InText(content)
		return settingName.MatchString(key) && !strings.HasPrefix(content, "/") && key != "auth-token" ||
			settingURL.MatchString(content) || what != ""
	}
}
