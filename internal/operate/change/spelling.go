package change

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

// Upstream types these kubelet settings as text, and parses them later.
var (
	quantities = regexp.MustCompile(`^kubelet\.((system|kube)Reserved\.|eviction(Hard|Soft|MinimumReclaim)\.|containerLogMaxSize$)`)
	durations  = regexp.MustCompile(`^kubelet\.evictionSoftGracePeriod\.`)
)

// realDifferences is differences for settings under the spec's names, less the values that are only spelt anew:
// nobody should drain a node because 1000m became 1.
func realDifferences(was, is *tree.Node) []Change {
	return slices.DeleteFunc(differences(was, is), func(c Change) bool {
		switch t := shape.Lookup("#Spec").At(strings.Split(c.Setting, ".")...); {
		case strings.HasSuffix(c.Setting, "SANs"): // a certificate's names have no order
			return slices.Equal(slices.Sorted(slices.Values(c.From.Strings())), slices.Sorted(slices.Values(c.To.Strings())))
		case !c.From.IsScalar() || !c.To.IsScalar():
		case quantities.MatchString(c.Setting):
			from, fromErr := shape.ParseQuantity(c.From.Text)
			to, toErr := shape.ParseQuantity(c.To.Text)
			return fromErr == nil && toErr == nil && from.Cmp(to) == 0
		case durations.MatchString(c.Setting) || t != nil && t.Name == "#Duration":
			from, fromErr := time.ParseDuration(c.From.Text)
			to, toErr := time.ParseDuration(c.To.Text)
			return fromErr == nil && toErr == nil && from == to
		}
		return false
	})
}
