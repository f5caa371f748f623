package load

import (
	"time"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/data/worker"
)

// cueFile is a CUE file as its worker gets it.
type cueFile struct {
	Name    string
	Text    []byte
	Dialect Dialect
}

type cueResult struct {
	Documents []*tree.Node
	Found     diag.List
}

// cueJob evaluates a CUE file, which is a program: it can be small and still never finish.
// Each file is run once, so there is nothing to prepare.
var cueJob = &worker.Job[bool, cueFile, cueResult]{
	Name: "cue", Limits: worker.Limits{CPU: 10 * time.Second, Memory: 600 << 20},
	Prepare: func(bool) func(cueFile) cueResult { return evaluateHere },
}

func init() { cueJob.Serve() }

func (r *reader) evaluate() ([]*tree.Node, diag.List) {
	result, stopped := cueJob.Run("", true, cueFile{r.file, r.text, r.dialect})
	if stopped != nil {
		return nil, diag.List{Runaway(r.file, stopped)}
	}
	return result.Documents, result.Found
}

func evaluateHere(file cueFile) cueResult {
	r := newReader(file.Name, file.Text, file.Dialect)
	if document := r.cueDocument(); !r.broken && document != nil {
		return cueResult{[]*tree.Node{document}, r.found}
	}
	return cueResult{Found: r.found}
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
