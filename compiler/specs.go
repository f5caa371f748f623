package compiler

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/output/outdir"
	"github.com/nodecfg/nodecfg/internal/spec"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Specs returns every spec below the request's folder, in order of path, without the files that are only parts of one.
// A path that is no folder is itself the spec. Like [Compile], it serves nodecfg's own commands.
func Specs(request build.Request) ([]string, error) {
	if info, err := request.Files.Stat(request.Path); err != nil || !info.IsDir() {
		return []string{filepath.Clean(request.Path)}, err
	}
	candidates, err := findSpecs(request, request.Path)
	if err != nil {
		return nil, err
	}
	parts := newParts(request)
	return slices.DeleteFunc(candidates, func(path string) bool {
		data, _ := request.Files.ReadFile(path)
		return len(parts.usersOf(path, data)) > 0
	}), request.Ctx().Err()
}

// SpecsWith returns the specs of a file's repository that the file is only a part of. It searches the whole repository.
// Like [Compile], it serves nodecfg's own commands.
func SpecsWith(request build.Request) []string {
	data, _ := request.Files.ReadFile(request.Path)
	return newParts(request).usersOf(request.Path, data)
}

// findSpecs returns the files below a folder that look like specs. It stays out of other repositories, and out of
// nodecfg's output unless a spec was built into its own folder.
func findSpecs(request build.Request, folder string) (specs []string, err error) {
	if cancelled := request.Ctx().Err(); cancelled != nil {
		return nil, cancelled
	}
	isBelow := folder != request.Path
	if versioned, ok := request.Files.(source.Versioned); ok && isBelow && versioned.IsSubmodule(folder) {
		return nil, nil
	}
	entries, err := request.Files.ReadDir(folder)
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == name })
	}
	if isBelow && (has(".git") || has(outdir.ManifestName) && !slices.ContainsFunc(spec.FileNames, has)) {
		return nil, nil
	}
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		switch extension := strings.ToLower(filepath.Ext(path)); {
		case entry.IsDir() && !slices.Contains(foreignFolders, entry.Name()):
			below, failed := findSpecs(request, path)
			specs, err = append(specs, below...), build.Join(err, failed)
		case slices.Contains(spec.FileNames, "nodecfg"+extension) && isRegular(request.Files, path, entry):
			data, failed := request.Files.ReadFile(path)
			if spec.Is(path, data) {
				specs = append(specs, path)
			} else if !errors.Is(failed, source.ErrTooLarge) {
				err = build.Join(err, failed)
			}
		}
	}
	return specs, err
}

// parts tells which specs a file is a part of. It is safe for concurrent use.
type parts struct {
	request build.Request
	// searches index the request's folder, if it is one, and then the whole repository. Each runs when first needed.
	searches []func() map[string][]string
}

func newParts(request build.Request) *parts {
	p := &parts{request: request}
	search := func(folder string) {
		p.searches = append(p.searches, sync.OnceValue(func() map[string][]string { return p.index(folder) }))
	}
	if info, err := request.Files.Stat(request.Path); err == nil && info.IsDir() {
		if search(request.Path); topOf(request.Path) != filepath.Clean(request.Path) {
			search(topOf(request.Path))
		}
	} else {
		search(topOf(filepath.Dir(request.Path)))
	}
	return p
}

// topOf returns the top of a folder's repository, as a relative path if the folder is one. Outside a repository it
// returns the working directory if the folder lies below that, and else the folder.
func topOf(folder string) string {
	workTree, inRepository := source.FindWorkTree(folder)
	here, _ := filepath.Abs(".")
	switch top, err := filepath.Rel(here, workTree.Top); {
	case inRepository && (filepath.IsAbs(folder) || err != nil):
		return workTree.Top
	case inRepository:
		return top
	case filepath.IsLocal(folder):
		return "."
	}
	return filepath.Clean(folder)
}

// index maps the real path of each part to the specs below a folder that have it.
func (p *parts) index(folder string) map[string][]string {
	request := p.request
	request.Path = folder
	candidates, _ := findSpecs(request, folder) // what cannot be read is reported where it is built
	outlines := make([]spec.Outline, len(candidates))
	_ = inParallel(request, candidates, func(i int, own build.Request) {
		outlines[i] = spec.OutlineOf(own.Files, own.Path)
	})
	users := map[string][]string{}
	for i, outline := range outlines {
		for _, part := range outline.Parts {
			if outline.Named && outline.Main == "" {
				users[part] = append(users[part], candidates[i])
			}
		}
	}
	return users
}

// usersOf returns the specs that a file is only a part of. It is empty for a file that is a spec itself.
func (p *parts) usersOf(path string, data []byte) []string {
	if _, err := p.request.Files.Stat(path); err != nil || !spec.MayBePart(path, data) {
		return nil
	}
	outline := spec.OutlineOf(p.request.Files, path)
	if outline.Main != "" {
		return []string{outline.Main}
	}
	if outline.Named {
		return nil
	}
	for _, search := range p.searches {
		if users := search()[outline.RealPath]; len(users) > 0 {
			return users
		}
	}
	return nil
}
