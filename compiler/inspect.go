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
	"github.com/nodecfg/nodecfg/internal/output/outdir"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Inspect checks a spec, a hand-written file, or each of those in a folder, and returns one result per file.
// Like [Compile], it serves nodecfg's own commands; other programs call [Check].
func Inspect(request build.Request) ([]*build.Result, error) {
	if info, err := request.Files.Stat(request.Path); err == nil && info.IsDir() {
		return inspectFolder(request)
	}
	return inspectFile(request, true)
}

// InspectIfKnown is [Inspect] for one file that may be of any kind, as an editor's files are.
// It returns no result for a file that is not nodecfg's to check.
func InspectIfKnown(request build.Request) ([]*build.Result, error) {
	return inspectFile(request, false)
}

var inspectedExtensions = []string{".yaml", ".yml", ".json", ".cue", ".conf", ".toml", ".service", ".env", ""}

func inspectFolder(request build.Request) ([]*build.Result, error) {
	folder := request.Path
	entries, err := request.Files.ReadDir(folder)
	var results []*build.Result
	for _, entry := range entries {
		if cancelled := request.Ctx().Err(); cancelled != nil {
			return nil, cancelled
		}
		request.Path = filepath.Join(folder, entry.Name())
		var found []*build.Result
		var failed error
		switch {
		case entry.IsDir():
			if !passOver(request.Files, request.Path) {
				found, failed = inspectFolder(request)
			}
		case slices.Contains(inspectedExtensions, strings.ToLower(filepath.Ext(entry.Name()))):
			if info, statErr := request.Files.Stat(request.Path); statErr == nil && info.Mode().IsRegular() {
				found, failed = inspectFile(request, false)
			}
		}
		results, err = append(results, found...), build.Join(err, failed)
	}
	return results, err
}

// passOver reports whether a folder holds other people's files, or nodecfg's own output.
func passOver(files source.FS, folder string) bool {
	_, err := files.Stat(filepath.Join(folder, outdir.ManifestName))
	return err == nil || slices.Contains([]string{".git", "node_modules", "vendor"}, filepath.Base(folder))
}

// inspectFile checks one file. One that was not named is passed over if it is of another kind.
func inspectFile(request build.Request, named bool) ([]*build.Result, error) {
	data, err := request.Files.ReadFile(request.Path)
	switch {
	case errors.Is(err, source.ErrTooLarge) && !named:
		return nil, nil
	case errors.Is(err, source.ErrTooLarge):
		return []*build.Result{{Spec: request.Path, Findings: diag.List{load.TooLarge(request.Path)}}}, nil
	case err != nil:
		return nil, err
	case spec.Is(request.Path, data):
		result, err := Compile(request)
		if err != nil {
			return nil, err
		}
		result.Coverage.Checked = []diag.Checked{{File: request.Path, Line: 1, Kind: "Spec"}}
		return []*build.Result{result}, nil
	case !named && filepath.Ext(request.Path) == ".cue":
		return nil, nil
	}
	document := source.Document{Name: request.Path, Path: request.Path, Data: data}
	verdict := judge(request, document)
	if verdict.Empty() && named {
		verdict = check.Unrecognised(request, document)
	}
	if verdict.Empty() {
		return nil, nil
	}
	result := &build.Result{Spec: request.Path, Findings: verdict.Findings.Merged(), Coverage: verdict.Coverage}
	return []*build.Result{result}, request.Ctx().Err()
}
