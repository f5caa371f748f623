package load

import (
	"maps"
	"slices"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/data/worker"
)

type cueResult struct {
	Documents []*tree.Node
	// Parts are the user's other files that were used, in order.
	Parts []string
	Found diag.List
}

// cueJob evaluates a CUE file, which is a program: it can be small and still never finish.
// Each file is run once, so there is nothing to prepare.
var cueJob = &worker.Job[bool, cueProgram, cueResult]{
	Name: "cue", Limits: worker.Limits{CPU: 10 * time.Second, Memory: 600 << 20},
	Prepare: func(bool) func(cueProgram) cueResult { return evaluateHere },
}

func init() { cueJob.Serve() }

func evaluate(program cueProgram) cueResult {
	result, stopped := cueJob.Run("", true, program)
	if stopped != nil {
		result.Found = diag.List{Runaway(program.Files[0].Name, stopped)}
	}
	return result
}

func evaluateHere(program cueProgram) (result cueResult) {
	r := newReader(program.Files[0].Name, program.Files[0].Text, program.Dialect)
	if document := r.cueDocument(program); !r.broken && document != nil {
		result.Documents = []*tree.Node{document}
	}
	delete(r.parts, r.file)
	result.Parts, result.Found = slices.Sorted(maps.Keys(r.parts)), r.found
	return result
}

// Runaway is the finding for a CUE file whose evaluation was stopped.
func Runaway(file string, stopped *worker.Stopped) diag.Diagnostic {
	if stopped.Cause == worker.Crashed {
		return diag.Errorf(ruleSyntax, "the file cannot be evaluated: it %s", stopped.Reason()).InFile(file).
			Helpf("run `cue vet` on it to find the expression at fault")
	}
	return diag.Errorf(ruleLimit, "the file %s to evaluate", stopped.Reason()).InFile(file).
		Helpf("look for a comprehension or a range that is far larger than you meant")
}
