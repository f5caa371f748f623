package compiler

import "github.com/nodecfg/nodecfg/internal/spec/build"

// InspectIfKnown is [Inspect] for one file that may be of any kind, as an editor's files are.
// It returns no result for a file that is not nodecfg's to check.
func InspectIfKnown(request build.Request) ([]*build.Result, error) {
	return inspectFile(request, false)
}
