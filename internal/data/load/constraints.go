package load

import (
	"cuelang.org/go/cue"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// Constraints compiles a user's CUE file whose values need not be concrete. With an error, the value does not exist.
// The file may refer to the given top-level fields without declaring them. It may never finish, so call this, and use
// the value, only in a worker.
func Constraints(file string, data []byte, given ...string) (cue.Value, diag.List) {
	r := newReader(file, Text(data), Spec)
	if !r.checkCharacters() {
		return cue.Value{}, r.found
	}
	value, _ := r.compileCUE(given...)
	return value, r.found
}
