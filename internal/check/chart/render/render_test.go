package render

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

const chartFile = "{apiVersion: v2, name: demo, version: 1.0.0}"

func write(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func mustLoad(t *testing.T, name string) *Chart {
	t.Helper()
	chart, err := Load(source.Disk{}, name)
	if err != nil {
		t.Fatal(err)
	}
	return chart
}

func release(values string) Release {
	return Release{Name: "app", Version: kube.Version{Minor: 34, Patch: 3}, Values: tree.MustJSON(values, nil)}
}

func withTemplate(t *testing.T, template string) *Chart {
	t.Helper()
	return mustLoad(t, write(t, map[string]string{"Chart.yaml": chartFile, "templates/a.yaml": template}))
}

func pack(t *testing.T, files map[string]string) string {
	t.Helper()
	var packed bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	archive := tar.NewWriter(zipped)
	for name, text := range files {
		if err := archive.WriteHeader(&tar.Header{Name: "demo/" + name, Size: int64(len(text))}); err != nil {
			t.Fatal(err)
		}
		if _, err := archive.Write([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	if archive.Close() != nil || zipped.Close() != nil {
		t.Fatal("cannot finish the archive")
	}
	return packed.String()
}

func TestGuardChangesNoOutput(t *testing.T) {
	for _, template := range []string{
		"{{ range until 2 }} a {{ end }}",
		"{{- range $i := until 2 -}}\n a \n{{- else -}} b {{- end -}}",
		"{{ range until 2\n-}} {{ . }} {{ end }}",
		`{{ define "x" -}}  a  {{- end }}{{ include "x" . }}{{ block "y" . }} b {{ end }}`,
		`{{ define "x" }}a{{ end }}{{ define "x" }} {{/* nothing */}} {{ end }}{{ include "x" . }}`,
		`{{ "}} range {{" }}{{ ` + "`tpl }}`" + ` }}{{/* range }} */}}{{ '"' }}{{ "\"}}" }}`,
		`{{ tpl "{{ 1 }}" . }}{{tpl (print "{{ 2" " }}") .}}{{ . | tpl .Values.tpl | upper }}`,
		`{{ (tpl (tpl "{{ \"{{ 3 }}\" }}" $) $) }}{{ tpl (dict "range" "a").range . -}}  b`,
		`{{ $d := dict "a" 1 }}{{ merge $d (dict "a" 2 "b" $d.a) }}` +
			`{{ mergeOverwrite $d (dict "a" 3) }}{{ set $d "c" (list 1) }}`,
	} {
		chart := withTemplate(t, "kind: A\ntext: |\n  <"+template+">")
		guarded := chart.Render(release(`{"tpl": "{{ range until 2 }}x{{ end }}"}`))
		unguarded, _ := parse(chart.content)
		unguarded.guarded = unguarded.plain
		want := unguarded.render(release(`{}`), []byte(`{"tpl": "{{ range until 2 }}x{{ end }}"}`)).Result
		if guarded.Failure != nil || want.Failure != nil ||
			!bytes.Equal(guarded.Objects[0].JSON, want.Objects[0].JSON) {
			t.Errorf("%s\nguarded as %s\ngives %+v, not %+v", template, guard(template), guarded, want)
		}
	}
}

func TestRunawayTemplatesAreStopped(t *testing.T) {
	for template, want := range map[string]string{
		`{{ range until 9999 }}{{ range 9999 }}{{ end }}{{ end }}`:                          "loops more than",
		`{{ define "x" }}{{ template "x" }}{{ end }}{{ template "x" }}`:                     "calls itself",
		`{{ define "x" }}{{ include "x" . }}{{ end }}{{ include "x" . }}`:                   "calls itself",
		`{{ tpl .Values.again . }}`:                                                         "calls itself",
		`{{ until 9999999999 }}`:                                                            "more than",
		`{{ seq 1 9999999999 }}`:                                                            "more than",
		`{{ repeat 9999999999 "a" }}`:                                                       "more than",
		`{{ indent 9999999999 "a" }}`:                                                       "more than",
		`{{ $a := repeat 100000 "x" }}{{ replace "x" $a $a | len }}`:                        "memory",
		`{{ $l := list }}{{ range 9999 }}{{ $l = append $l (repeat 999999 "a") }}{{ end }}`: "memory",
		`{{ $d := dict }}{{ set $d "a" (list $d) }}`:                                        "inside itself",
		`{{ $d := dict }}{{ merge $d (dict "a" $d) }}`:                                      "inside itself",
	} {
		failure := withTemplate(t, template).Render(release(`{"again": "{{ tpl .Values.again . }}"}`)).Failure
		if failure == nil || !strings.Contains(failure.Reason, want) ||
			!strings.HasPrefix(failure.File, "templates/a.yaml") {
			t.Errorf("%s: got %+v, want %q", template, failure, want)
		}
	}
}

func TestFailuresNameTheLineInPlainWords(t *testing.T) {
	for template, want := range map[string]string{
		"\n{{ .Values.text.b }}": "templates/a.yaml:2: " +
			"at `.Values.text.b`, the value that should hold `b` is not a map",
		"{{ range 1 -}}\n{{ upper $.Values.n }}{{ end }}": "templates/a.yaml:2: " +
			"at `$.Values.n`, text is needed, but the value is a number",
		"{{ tpl .Values.absent . }}": "templates/a.yaml:1: " +
			"at `.Values.absent`, text is needed, but the value is not set",
		"{{ nosuch }}": `templates/a.yaml:1: function "nosuch" not defined`,
		"kind: A\nmetadata: {name: 1}": "templates/a.yaml: " +
			"its output is not a valid manifest: `Metadata.Name` takes text, not a number",
		"just words": "templates/a.yaml: " +
			"its output is not a valid manifest: a map is needed, not text",
	} {
		failure := withTemplate(t, template).Render(release(`{"text": "a", "n": 1}`)).Failure
		if failure == nil || !strings.EqualFold(failure.File+": "+failure.Reason, want) {
			t.Errorf("%s: got %+v, want %s", template, failure, want)
		}
	}
}

func TestChanceAndTimeAreRepeatable(t *testing.T) {
	chart := withTemplate(t, `kind: A
text: {{ list (randAlphaNum 9) (randInt 0 999999) uuidv4 (now | date "2006-01-02T15:04:05.000000") (genCA "a" 1).Key
  (htpasswd "a" "b") (keys .Values) (getHostByName "localhost") | toJson }}`)
	r := release(`{"a": 1, "b": 1, "c": 1, "d": 1, "e": 1, "f": 1}`)
	values := r.Values.AppendJSON(nil)
	first, second := chart.renderInWorker(r, values), chart.renderInWorker(r, values)
	if first.Failure != nil || !bytes.Equal(first.Objects[0].JSON, second.Objects[0].JSON) ||
		!bytes.Contains(first.Objects[0].JSON, []byte(`"f"],""]`)) {
		t.Errorf("got %+v, then %+v", first, second)
	}
}

func TestSchemaReferencesAreNotFetched(t *testing.T) {
	refuse := func(http.ResponseWriter, *http.Request) { t.Error("the schema was fetched") }
	server := httptest.NewServer(http.HandlerFunc(refuse))
	defer server.Close()
	result := mustLoad(t, write(t, map[string]string{"Chart.yaml": chartFile, "values.schema.json": `{"properties": {
		"a": {"$ref": "` + server.URL + `/a.json"}, "b": {"type": "string"}, "c": {"not": {"$ref": "other.json"}}}}`,
	})).Render(release(`{"a": 1, "b": 1, "c": 1}`))
	if len(result.Unchecked) != 1 || len(result.Violations) != 1 ||
		!slices.Equal(result.Violations[0].Path, []string{"b"}) {
		t.Errorf("got %+v", result)
	}
}

func TestArchives(t *testing.T) {
	sub := pack(t, map[string]string{
		"Chart.yaml": "{apiVersion: v2, name: db, version: 1.0.0}", "templates/a.yaml": "kind: B",
	})
	whole := pack(t, map[string]string{"Chart.yaml": chartFile, "charts/db-1.0.0.tgz": sub})
	packed := filepath.Join(write(t, map[string]string{"a.tgz": whole}), "a.tgz")
	objects := mustLoad(t, packed).Render(release("{}")).Objects
	if len(objects) != 1 || objects[0].Template != "charts/db/templates/a.yaml" {
		t.Errorf("got %+v", objects)
	}

	large := pack(t, map[string]string{"Chart.yaml": chartFile, "zeros": strings.Repeat("0", maxBytes*6/10)})
	for want, data := range map[string]string{
		"damaged or cut short": whole[:len(whole)/2],
		"db.tgz: it is not a gzip archive": pack(t, map[string]string{
			"Chart.yaml": chartFile, "charts/db.tgz": "text",
		}),
		"parent directory":           pack(t, map[string]string{"../../a": ""}),
		"Chart.yaml file is missing": pack(t, map[string]string{"values.yaml": ""}),
		"larger than 100 MiB": pack(t, map[string]string{
			"Chart.yaml": chartFile, "charts/a.tgz": large, "charts/b.tgz": large,
		}),
	} {
		packed := filepath.Join(write(t, map[string]string{"a.tgz": data}), "a.tgz")
		if _, err := Load(source.Disk{}, packed); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestLinkLoopIsRefused(t *testing.T) {
	dir := write(t, map[string]string{"Chart.yaml": chartFile})
	if os.Symlink(".", filepath.Join(dir, "loop")) != nil {
		t.Skip("no symbolic links here")
	}
	if _, err := Load(source.Disk{}, dir); err == nil {
		t.Error("the chart loaded")
	}
}

func TestChartsAreKeptByContent(t *testing.T) {
	dir := write(t, map[string]string{"Chart.yaml": chartFile, "templates/a.yaml": "kind: Saved"})
	first := mustLoad(t, dir)
	if again := mustLoad(t, dir); again != first || again.Render(release("{}")) != first.Render(release("{}")) {
		t.Error("the same content was loaded or rendered twice")
	}
	unsaved := map[string][]byte{filepath.Join(dir, "templates", "a.yaml"): []byte("kind: Edited")}
	edited, err := Load(source.Overlay{FS: source.Disk{}, Files: unsaved}, dir)
	if err != nil || edited.Render(release("{}")).Objects[0].Kind != "Edited" {
		t.Errorf("an unsaved edit was not seen: %v", err)
	}
}
