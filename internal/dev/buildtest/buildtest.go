// Package buildtest compiles specs that tests hold as text.
package buildtest

import (
	"testing"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

// Head starts a spec for a cluster named demo. The version follows it.
const Head = "apiVersion: nodecfg/v1\nname: demo\nkubernetes: "

// Compile compiles a spec, whatever its findings. Other files follow as pairs of name and text.
func Compile(t testing.TB, spec string, files ...string) *build.Result {
	t.Helper()
	overlay := source.Overlay{FS: source.Disk{}, Files: map[string][]byte{"nodecfg.yaml": []byte(spec)}}
	for i := 0; i+1 < len(files); i += 2 {
		overlay.Files[files[i]] = []byte(files[i+1])
	}
	result, err := compiler.Compile(build.Request{Path: "nodecfg.yaml", Files: overlay})
	if err != nil {
		t.Fatalf("%v\n%s", err, spec)
	}
	return result
}

// Valid is Compile for a spec that must have no error.
func Valid(t testing.TB, spec string, files ...string) *build.Result {
	t.Helper()
	result := Compile(t, spec, files...)
	if result.Findings.HasErrors() {
		t.Fatalf("%v\n%s", result.Findings, spec)
	}
	return result
}
