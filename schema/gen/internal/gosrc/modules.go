// Package gosrc finds declarations in downloaded Go modules, without compiling or type-checking them.
package gosrc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"go/ast"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Modules is a set of modules on disk.
type Modules struct {
	// Cgo says whether files that need cgo count.
	Cgo  bool
	dirs map[string]string
	// parsed is shared by the trees of all operating systems.
	parsed map[string]*ast.File
}

// Local returns the modules in these folders, by module path.
func Local(dirs map[string]string) *Modules {
	return &Modules{dirs: dirs, parsed: map[string]*ast.File{}}
}

// Download puts each path@version in the module cache.
func Download(versions ...string) (*Modules, error) {
	command := exec.Command("go", append([]string{"mod", "download", "-json"}, versions...)...)
	command.Dir = os.TempDir() // outside any module, so that no go.sum is edited
	command.Env = append(os.Environ(), "GO111MODULE=on", "GOWORK=off")
	command.Stderr = os.Stderr
	out, runErr := command.Output()
	dirs := map[string]string{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		var module struct{ Path, Dir, Error string }
		if err := decoder.Decode(&module); err != nil {
			return nil, fmt.Errorf("go mod download: %w", err)
		}
		if module.Error != "" {
			return nil, fmt.Errorf("go mod download: %s", module.Error)
		}
		dirs[module.Path] = module.Dir
	}
	if runErr != nil {
		return nil, fmt.Errorf("go mod download: %w", runErr)
	}
	return Local(dirs), nil
}

// DownloadWith is [Download] for one module, and for those of the parts that its go.mod requires.
func DownloadWith(version string, parts ...string) (*Modules, error) {
	alone, err := Download(version)
	if err != nil {
		return nil, err
	}
	module, _, _ := strings.Cut(version, "@")
	requirements, err := os.ReadFile(filepath.Join(alone.dirs[module], "go.mod"))
	if err != nil {
		return nil, err
	}
	versions := []string{version}
	for line := range strings.Lines(string(requirements)) {
		if words := strings.Fields(line); len(words) > 1 && slices.Contains(parts, words[0]) && words[1] != "=>" {
			versions = append(versions, words[0]+"@"+words[1])
		}
	}
	return Download(versions...)
}

// dir returns a package's folder, or "" if it belongs to none of the modules.
func (m *Modules) dir(path string) string {
	owner, folder := "", ""
	for module, dir := range m.dirs {
		if rest, ok := strings.CutPrefix(path+"/", module+"/"); ok && len(module) > len(owner) {
			owner, folder = module, filepath.Join(dir, filepath.FromSlash(rest))
		}
	}
	return folder
}

// Tree returns the packages as they are built for one GOOS.
func (m *Modules) Tree(goos string) *Tree {
	return &Tree{modules: m, goos: goos, packages: map[string]*Package{}, outlines: map[string]outline{}}
}
