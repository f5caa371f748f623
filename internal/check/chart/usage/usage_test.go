package usage

import (
	"strings"
	"testing"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

func chartOf(name, template string) *helmchart.Chart {
	return &helmchart.Chart{
		Metadata:  &helmchart.Metadata{Name: name},
		Templates: []*common.File{{Name: "templates/a.yaml", Data: []byte(template)}},
		Files:     []*common.File{{Name: "app.conf", Data: []byte("{{ .Values.fromFile }}")}},
	}
}

func isRead(reads *Reads, path string) bool {
	for key := range strings.SplitSeq(path, ".") {
		if reads.Whole() {
			return true
		}
		reads = reads.Key(key)
	}
	return reads.Named()
}

func expect(t *testing.T, reads *Reads, read, unread string) {
	t.Helper()
	for path := range strings.FieldsSeq(read) {
		if !isRead(reads, path) {
			t.Errorf("%s should be read", path)
		}
	}
	for path := range strings.FieldsSeq(unread) {
		if isRead(reads, path) {
			t.Errorf("%s should not be read", path)
		}
	}
}

func TestReads(t *testing.T) {
	for _, c := range []struct{ template, read, unread string }{
		{`{{ .Values.a.b }}{{ ($.Values.c).d }}`, "a.b a.b.x c.d", "a.c c.e b"},
		{`{{ if .Values.off }}{{ .Values.a }}{{ else }}{{ .Values.b }}{{ end }}`, "off a b", "off.x c"},
		{`{{ with .Values.a }}{{ .b }}{{ else }}{{ .Values.c }}{{ end }}`, "a.b c", "a.c b a.Values"},
		{`{{ with .Values.a }}{{ toYaml . }}{{ end }}`, "a.any.thing", "b"},
		{`{{ range $k, $v := .Values.a }}{{ $k }}{{ $v.b }}{{ .c }}{{ end }}`, "a.x.b a.y.c", "a.x.d"},
		{`{{ $v := .Values.a }}{{ if 1 }}{{ $v = .Values.b }}{{ end }}{{ $v.c }}`, "a.c b.c", "a.d b.d"},
		{`{{ $v := .Values.a }}{{ if 1 }}{{ $v := .Values.b }}{{ end }}{{ $v.c }}`, "a.c", "b.c"},
		{`{{ index .Values "a-b" "c" }}{{ get .Values.d "e" }}{{ hasKey .Values.f "g" }}`,
			"a-b.c d.e f.g", "a-b.d d.f f.h"},
		{`{{ (index .Values.a .Values.key).b }}`, "a.any.b key", "a.any.c"},
		{`{{ dig "a" "b" .Values.c .Values.d }}`, "d.a.b c", "d.a.c"},
		{`{{ .Values.AsMap | len }}`, "anything", ""},
		{`{{ (.Values.a | default .Values.b).c }}`, "a.c b.c", "a.d b.d"},
		{`{{ define "x" }}{{ .b }}{{ end }}{{ include "x" .Values.a }}{{ template "x" .Values.c }}`, "a.b c.b", "a.c"},
		{`{{ define "unused" }}{{ .Values.a }}{{ end }}`, "", "a"},
		{`{{ define "x" }}{{ .ctx.Values.a }}{{ .own.b }}{{ end }}{{ include "x" (dict "ctx" $ "own" .Values.c) }}`,
			"a c.b", "b c.a"},
		{`{{ define "x" }}{{ (index . 0).Values.a }}{{ end }}{{ include "x" (list $ 1) }}`, "a", "b"},
		{`{{ define "x" }}{{ .name }}{{ range .children }}{{ include "x" . }}{{ end }}{{ end }}` +
			`{{ include "x" .Values.a }}`,
			"a.children.0.children.1.name", "a.children.0.nmae"},
		{`{{ define "p.one" }}{{ .Values.a }}{{ end }}{{ define "q" }}{{ .Values.b }}{{ end }}` +
			`{{ include (printf "p.%s" .Values.c) . }}`, "a c", "b"},
		{`{{ define "x" }}{{ .Values.a.b }}{{ end }}` +
			`{{ include "x" (deepCopy $ | mustMerge (dict "Values" (dict "a" .Values.c))) }}`, "a.b c.b", "a.c c.c"},
		{`{{ $d := dict }}{{ $_ := set $d "k" .Values.a }}`, "a.any", "b"},
		{`{{ $_ := mergeOverwrite .Values.a .Values.b }}`, "b.any", "c"},
		{`{{ toJson (dict "k" .Values.a) }}`, "a.any", "b"},
		{`{{ tpl .Values.text . }}{{ tpl "{{ .Values.literal }}" $ }}`, "text snippet fromFile literal", "other"},
		{`{{ .Values.text }}`, "text", "snippet fromFile"},
	} {
		t.Run(c.template, func(t *testing.T) {
			snippets := []string{"{{ .Values.snippet }}", "{{ $labels.alert }}"}
			expect(t, Analyze(chartOf("top", c.template), snippets), c.read, c.unread)
		})
	}
}

func TestSubcharts(t *testing.T) {
	top := chartOf("top", `{{ .Subcharts.db.Values.shown }}`)
	top.Metadata.Dependencies = []*helmchart.Dependency{
		{Name: "db", Condition: "db.on, store.on", Tags: []string{"backend"}},
	}
	top.AddDependency(chartOf("db", `{{ .Values.size }}{{ .Values.global.zone }}`))
	expect(t, Analyze(top, nil), "db.size db.shown global.zone db.global.zone db.on store.on tags.backend",
		"size db.other global.other tags.other")
}
