package fix_test

import (
	"bytes"
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
	"github.com/rogpeppe/go-internal/txtar"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check/fix"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/spec/build"
)

var update = flag.Bool("update", false, "rewrite the .fixed files in testdata")

// fixed returns a file after [fix.All]. A folder named like 1.34.3 gives --kubernetes.
func fixed(t *testing.T, name string, data []byte) []byte {
	t.Helper()
	request := build.Request{Path: name, Files: source.Overlay{FS: source.Disk{}, Files: map[string][]byte{name: data}}}
	if folder := filepath.Dir(name); strings.HasPrefix(folder, "1.") {
		if err := request.SetPlatform(folder, ""); err != nil {
			t.Fatal(err)
		}
	}
	outcome, err := fix.All(request, compiler.Inspect, nil)
	if err != nil {
		t.Fatal(err)
	}
	if after, changed := outcome.Files[name]; changed {
		return after
	}
	return data
}

type form struct {
	encoding encoding.Encoding
	newline  string
	// unended drops the last line break.
	unended bool
}

var forms = map[string]form{
	"plain":   {unicode.UTF8, "\n", false},
	"unended": {unicode.UTF8, "\n", true},
	"Windows": {unicode.UTF8BOM, "\r\n", false},
	"UTF-16":  {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\r\n", false},
}

func (f form) save(text []byte) []byte {
	if f.unended {
		text = bytes.TrimSuffix(text, []byte("\n"))
	}
	data, _ := f.encoding.NewEncoder().Bytes(bytes.ReplaceAll(text, []byte("\n"), []byte(f.newline)))
	return data
}

// TestAll fixes each file of testdata, in each form. It must become NAME.fixed, or stay as it is if there is none.
func TestAll(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files, updated := map[string][]byte{}, &txtar.Archive{Comment: archive.Comment}
		for _, file := range archive.Files {
			files[file.Name] = file.Data
		}
		for _, file := range archive.Files {
			if strings.HasSuffix(file.Name, ".fixed") {
				continue
			}
			path, want := filepath.FromSlash(file.Name), files[file.Name+".fixed"]
			if updated.Files = append(updated.Files, file); *update {
				want = fixed(t, path, file.Data)
			}
			if want = []byte(cmp.Or(string(want), string(file.Data))); !bytes.Equal(want, file.Data) {
				updated.Files = append(updated.Files, txtar.File{Name: file.Name + ".fixed", Data: want})
			}
			t.Run(filepath.Base(name)+"/"+file.Name, func(t *testing.T) { wantFixed(t, path, file.Data, want) })
		}
		if *update && os.WriteFile(name, txtar.Format(updated), 0o600) != nil {
			t.Fatal("cannot write", name)
		}
	}
}

func wantFixed(t *testing.T, path string, before, want []byte) {
	for name, form := range forms {
		if name == "UTF-16" && filepath.Ext(path) == ".conf" {
			continue // systemd cannot read that
		}
		if got := fixed(t, path, form.save(before)); !bytes.Equal(got, form.save(want)) {
			t.Fatalf("%s:\n%s", name, udiff.Unified("want", "got", string(form.save(want)), string(got)))
		}
	}
	if again := fixed(t, path, want); !bytes.Equal(again, want) {
		t.Errorf("a second run gives\n%s", again)
	}
}

func TestAllKeepsToTheEditableFiles(t *testing.T) {
	files := map[string][]byte{"a.yaml": []byte("apiVersion: nodecfg/v1\nname: prod\nkubernets: 1.34.3\n")}
	request := build.Request{Path: "a.yaml", Files: source.Overlay{FS: source.Disk{}, Files: files}}
	for _, editable := range []bool{true, false} {
		outcome, err := fix.All(request, compiler.Inspect, func(string) bool { return editable })
		if err != nil || (len(outcome.Files) == 1) != editable || len(outcome.Fixed) != len(outcome.Files) {
			t.Errorf("editable %t: got %v, %v", editable, outcome, err)
		}
	}
}
