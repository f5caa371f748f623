package cli

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/nodecfg/nodecfg/compiler"
	"github.com/nodecfg/nodecfg/internal/check/fix"
	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// checkAsJSON saves a file and returns what `check --format json` says of it.
func checkAsJSON(t *testing.T, path string, data []byte) []compiler.Diagnostic {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	Run([]string{"check", "--format", "json", path}, nil, &out, io.Discard)
	var printed struct{ Diagnostics []compiler.Diagnostic }
	if err := json.Unmarshal(out.Bytes(), &printed); err != nil {
		t.Fatal(err)
	}
	return printed.Diagnostics
}

func TestEditsInJSONRemoveTheirFindings(t *testing.T) {
	mistakes := strings.NewReplacer("KEY", "maxPod", "DURATION", "30")
	for name, c := range map[string]struct{ text, duration string }{
		"nodecfg.yaml": {`apiVersion: nodecfg/v1
name: prod
kubernetes: 1.34.3
kubelet: {volumePluginDir: "/é😀", KEY: 60, syncFrequency: DURATION}
`, "30s"},
		"nodecfg.json": {`{"kubelet": {"volumePluginDir": "/é😀", "KEY": 60,
"syncFrequency": DURATION}, "apiVersion": "nodecfg/v1", "name": "prod", "kubernetes": "1.34.3"}
`, `"30s"`},
		"nodecfg.cue": {`apiVersion: "nodecfg/v1"
name: "prod"
kubernetes: "1.34.3"
kubelet: {volumePluginDir: "/é😀", KEY: 60, syncFrequency: DURATION}
`, `"30s"`},
	} {
		bad := mistakes.Replace(c.text)
		good := strings.NewReplacer("KEY", "maxPods", "DURATION", c.duration).Replace(c.text)
		for form, saved := range map[string]struct {
			encoding encoding.Encoding
			newline  string
		}{
			"plain":    {unicode.UTF8, "\n"},
			"CRLF":     {unicode.UTF8, "\r\n"},
			"BOM":      {unicode.UTF8BOM, "\n"},
			"UTF-16LE": {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\r\n"},
			"UTF-16BE": {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "\n"},
		} {
			t.Run(name+"/"+form, func(t *testing.T) {
				save := func(text string) []byte {
					data, err := saved.encoding.NewEncoder().String(strings.ReplaceAll(text, "\n", saved.newline))
					if err != nil {
						t.Fatal(err)
					}
					return []byte(data)
				}
				wantMended(t, filepath.Join(t.TempDir(), name), save(bad), save(good))
			})
		}
	}
}

func wantMended(t *testing.T, path string, bad, good []byte) {
	found := checkAsJSON(t, path, bad)
	if result, err := compiler.Check(path, compiler.Options{}); err != nil {
		t.Fatal(err)
	} else if !reflect.DeepEqual(result.Diagnostics, found) {
		t.Errorf("compiler.Check gives %+v, and the command %+v", result.Diagnostics, found)
	}
	var edits []diag.Edit
	for _, d := range found {
		if d.Fix != nil {
			edits = append(edits, d.Fix.Edits...)
		}
	}
	mended, err := fix.Apply(bad, edits)
	if err != nil || !bytes.Equal(mended, good) {
		t.Fatalf("got %q, %v; want %q; the findings were %+v", mended, err, good, found)
	}
	if left := checkAsJSON(t, path, mended); len(left) > 0 {
		t.Errorf("after the edits: %+v", left)
	}
}
