package importer

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/secret"
)

var (
	// secretLine matches a credential inside a patch, such as a registry's in containerd's.
	secretLine = regexp.MustCompile(
		`(?im)\b(password|auth|identitytoken|authorization|token|certificateKey)"?\s*[=:]\s*\[?\s*["'\w]`)
	// switchLine matches the value of a key such as `client-cert-auth`, which only looks like one of those.
	switchLine = regexp.MustCompile(`(?m)[=:]\s*["']?(true|false)["']?\s*([,}]|$)`)
)

// withoutSecrets drops every credential. An entry of a list goes whole, since what is left of it would be wrong.
func (im *importer) withoutSecrets(key string, value *tree.Node) *tree.Node {
	switch {
	case holdsSecret(key, value):
		im.leaveOut(value, cmp.Or(value.Get("name").Str(), key), "it holds a secret, which does not belong in git")
		return nil
	case value.Len() == 0:
		return value
	case value.Is(tree.List):
		var items []*tree.Node
		for _, item := range value.Items {
			items = append(items, im.withoutSecrets(key, item))
		}
		return tree.NewList(value.Origin, items...).OrNil()
	}
	return value.Rewrite(func(name string, entry *tree.Node) *tree.Node {
		// These maps have keys that the user chose, and values that are public.
		if key == "nodes" || key == "pools" || name == "labels" || name == "featureGates" {
			return im.withoutSecretsBelow(entry)
		}
		return im.withoutSecrets(name, entry)
	}).OrNil()
}

func (im *importer) withoutSecretsBelow(entry *tree.Node) *tree.Node {
	return entry.Rewrite(func(name string, value *tree.Node) *tree.Node {
		if value.IsScalar() && !spec.HoldsSecret(value.Text) {
			return value
		}
		return im.withoutSecrets(name, value)
	})
}

func holdsSecret(key string, value *tree.Node) bool {
	return secret.InSetting(key, value) ||
		strings.Contains(key, "ConfigPatches") && secretLine.MatchString(switchLine.ReplaceAllString(value.Str(), ""))
}
