package load

import (
	"time"

	"cuelang.org/go/cue"

	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// constraintLimits are tighter than a spec's: constraints are small, and run many times.
var constraintLimits = evaluationLimits{time: 3 * time.Second, heap: 400 << 20}

// Constraints compiles a user's CUE file whose values need not be concrete. With an error, the value does not exist.
// The file may refer to the given top-level fields without declaring them.
func Constraints(file string, data []byte, given ...string) (cue.Value, diag.List) {
	r := newReader(file, Text(data), Spec)
	if !r.checkCharacters() {
		return cue.Value{}, r.found
	}
	var value cue.Value
	if found := Bounded(file, func() { value, _ = r.compileCUE(given...) }); found != nil {
		return cue.Value{}, found
	}
	return value, r.found
}

// Bounded runs one evaluation of a file's constraints. After a finding, the caller must not read what work writes.
func Bounded(file string, work func()) diag.List { return constraintLimits.within(file, work) }
