package load

import (
	"strings"

	"cuelang.org/go/cue"
	"cuelang.org/go/cue/cuecontext"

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
	syntax := r.parseCUE(r.text)
	if syntax != nil {
		for spec := range syntax.ImportSpecs() {
			r.checkImport(spec)
		}
	}
	// CUE binds references while it parses, so the given fields are added to the text and it is parsed again.
	// The first parse was of the file alone, so that a mistake at its end is reported there.
	if syntax != nil && !r.broken && len(given) > 0 {
		syntax = r.parseCUE([]byte(string(r.text) + "\n\n" + strings.Join(given, ": _\n") + ": _\n"))
	}
	if syntax == nil || r.broken {
		return cue.Value{}, r.found
	}
	if value := cuecontext.New().BuildFile(syntax); r.valid(value) {
		return value, r.found
	}
	return cue.Value{}, r.found
}
