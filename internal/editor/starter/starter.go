// Package starter writes a first spec, with its JSON Schema beside it.
package starter

import (
	"bytes"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/editor/jsonschema"
	"github.com/nodecfg/nodecfg/internal/spec"
)

//go:embed nodecfg.yaml.tmpl
var specTemplate string

//go:embed releases.txt
var releases string

// Options says what the starter spec holds.
type Options struct {
	Name string
	// Version defaults to the newest known minor, and its patch number to that of the upstream tables.
	Version kube.Version
	Windows bool
}

// Write creates the spec and the schema in a folder, and returns their paths. It writes both or neither.
func Write(dir string, options Options) ([]string, error) {
	text, schema, err := render(options)
	if err != nil {
		return nil, err
	}
	for _, name := range append([]string{jsonschema.FileName}, spec.FileNames...) {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return nil, fmt.Errorf("%s already exists, so nothing was written", filepath.Join(dir, name))
		}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	specPath, schemaPath := filepath.Join(dir, spec.FileNames[0]), filepath.Join(dir, jsonschema.FileName)
	if err := create(specPath, text); err != nil {
		return nil, err
	}
	if err := create(schemaPath, schema); err != nil {
		return nil, errors.Join(err, os.Remove(specPath))
	}
	return []string{specPath, schemaPath}, nil
}

func render(options Options) (text, schema []byte, err error) {
	version := complete(options.Version)
	if version.Newer() {
		return nil, nil, fmt.Errorf("version %s is too new: nodecfg knows Kubernetes 1.%d to 1.%d",
			options.Version, kube.OldestMinor, kube.NewestMinor)
	}
	if faults := spec.CheckClusterName(options.Name); len(faults) > 0 {
		return nil, nil, fmt.Errorf("%s; %s", faults[0].Message, faults[0].Help)
	}
	name := encode.Flow(tree.NewString(options.Name, nil))
	fields := struct {
		Name, Version, Schema string
		Windows               bool
	}{name, version.String(), jsonschema.FileName, options.Windows}
	var out bytes.Buffer
	if err := template.Must(template.New("").Parse(specTemplate)).Execute(&out, fields); err != nil {
		return nil, nil, err
	}
	schema, err = jsonschema.Generate(version)
	return out.Bytes(), schema, err
}

// Releases returns, for each known minor, the release that the upstream tables were read from. The oldest comes first.
func Releases() (all []kube.Version) {
	for line := range strings.Lines(releases) {
		if release, ok := kube.ParseVersion(strings.TrimSpace(line)); ok {
			all = append(all, release)
		}
	}
	return all
}

// complete gives a version its patch number.
func complete(version kube.Version) kube.Version {
	if version.Known() && version.Patch != kube.AnyPatch {
		return version
	}
	for _, release := range Releases() {
		if release.Minor == cmp.Or(version.Minor, kube.NewestMinor) {
			return release
		}
	}
	return version
}

// create writes a file that must not exist, and leaves no part of it behind on failure.
func create(path string, data []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}
