// Package runbook writes a cluster's README.md: the commands that create, join, change, upgrade and restore it.
// The conformance suite runs those commands, and finds them by their headings.
package runbook

import (
	"embed"
	"strings"
	"sync"
	"text/template"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
)

//go:embed sections/*.md.tmpl
var sections embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"sh":      encode.Shell,
		"code":    encode.MarkdownCode,
		"windows": func(path string) string { return strings.ReplaceAll(path, "/", `\`) },
	}).ParseFS(sections, "sections/*.md.tmpl"))
})

// Emit returns README.md, with the sections that the cluster's targets call for.
func Emit(c *cluster.Cluster) artifact.File {
	var text strings.Builder
	if err := templates().ExecuteTemplate(&text, "readme.md.tmpl", newPage(c)); err != nil {
		panic(err) // the templates are part of the program
	}
	return artifact.Text("README.md", text.String())
}
