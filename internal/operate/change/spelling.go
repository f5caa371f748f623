package change

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// realDifferences is differences for settings under the spec's names, less the values that are only spelt anew:
// nobody should drain a node because 1000m became 1.
func realDifferences(was, is *tree.Node) []Change {
	return slices.DeleteFunc(differences(was, is), func(c Change) bool {
		if strings.HasSuffix(c.Setting, "SANs") { // a certificate's names have no order
			sorted := func(names *tree.Node) []string { return slices.Sorted(slices.Values(names.Strings())) }
			return slices.Equal(sorted(c.From), sorted(c.To))
		}
		path := strings.Split(c.Setting, ".")
		t := shape.Lookup("#Spec").At(path...)
		if path[0] == "kubelet" {
			t = shape.KubeletSetting(path[1:]...)
		}
		return c.From.IsScalar() && c.To.IsScalar() && shape.Same(t, c.From, c.To)
	})
}
