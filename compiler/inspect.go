package compiler

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/check"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/replay/embedded"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Inspect checks a spec, a hand-written file, or each of those in a folder, and returns one result per file.
// Like [Compile], it serves nodecfg's own commands; other programs call [Check].
func Inspect(request build.Request) ([]*build.Result, error) {
	if info, err := request.Files.Stat(request.Path); err == nil && info.IsDir() {
		return inspectFolder(request)
	}
	return inspectFile(request, named)
}

// InspectIfKnown is [Inspect] for one file that may be of any kind, as an editor's files are.
// It returns no result for a file that is not nodecfg's to check.
func InspectIfKnown(request build.Request) ([]*build.Result, error) {
	return inspectFile(request, opened)
}

// arrival says how a file came to be checked.
type arrival int

const (
	// named is a file on the command line. It is an error if it holds nothing to check.
	named arrival = iota
	// opened is an editor's document. It may be a spec under any name, since a new one has no name yet.
	opened
	// inFolder is a file below a named folder.
	inFolder
)

// specExtensions are those of a folder's files that may be a spec, or that it is an error to be unable to read.
var specExtensions = []string{".yaml", ".yml", ".json", ".cue", ".conf"}

// inspectFile checks one file. One that was not named is passed over if it is of another kind.
func inspectFile(request build.Request, how arrival) ([]*build.Result, error) {
	mayBeSpec := how != inFolder || slices.Contains(specExtensions, strings.ToLower(filepath.Ext(request.Path)))
	data, err := request.Files.ReadFile(request.Path)
	switch {
	case errors.Is(err, source.ErrTooLarge) && how == named:
		return []*build.Result{{Spec: request.Path, Findings: diag.List{load.TooLarge(request.Path)}}}, nil
	case errors.Is(err, source.ErrTooLarge), err != nil && !mayBeSpec:
		return nil, nil
	case err != nil:
		return nil, err
	case mayBeSpec && spec.Is(request.Path, data):
		result, err := Compile(request)
		if err != nil {
			return nil, err
		}
		result.Coverage.Checked = []diag.Checked{{File: request.Path, Line: 1, Kind: "Spec"}}
		return []*build.Result{result}, nil
	}
	verdict := search(request, how == named).In(request.Ctx(), request.Path, data)
	if verdict.Empty() && how == named {
		verdict = unrecognised(request, data)
	}
	if verdict.Empty() {
		return nil, request.Ctx().Err()
	}
	result := &build.Result{Spec: request.Path, Findings: verdict.Findings.Merged(), Coverage: verdict.Coverage}
	return []*build.Result{result}, request.Ctx().Err()
}

// unrecognised says what is wrong with a named file that holds no document.
func unrecognised(request build.Request, data []byte) diag.Verdict {
	if container := embedded.Describe(request.Path, data); container != "" {
		found := diag.Errorf("unknown-kind", "this is %s, with no node configuration in it", container).
			Helpf("name its folder, to have files of other kinds passed over").InFile(request.Path)
		return diag.Verdict{Findings: diag.List{found}}
	}
	return check.Unrecognised(request, source.Document{Name: request.Path, Path: request.Path, Data: data})
}
