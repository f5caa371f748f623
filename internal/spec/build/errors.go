package build

import (
	"strings"

	"github.com/hashicorp/go-multierror"
)

// Join collects failures into one error that prints them one a line. Either argument may be nil.
func Join(err, next error) error {
	if next == nil {
		return err
	}
	joined := multierror.Append(err, next)
	joined.ErrorFormat = func(all []error) string {
		lines := make([]string, len(all))
		for i, one := range all {
			lines[i] = one.Error()
		}
		return strings.Join(lines, "\n")
	}
	return joined
}
