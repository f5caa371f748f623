// Package ansible emits an inventory of a cluster's Linux machines, and the playbook that takes them through the acts.
package ansible

import (
	_ "embed"
	"strings"
	"sync"
	"text/template"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/spec/cluster"
	"github.com/nodecfg/nodecfg/targets/act"
)

//go:embed site.yaml.tmpl
var playbookSource string

// Emit returns inventory.yaml and site.yaml.
func Emit(c *cluster.Cluster) ([]artifact.File, diag.List) {
	return []artifact.File{
		artifact.Text("ansible/inventory.yaml", inventory(c)),
		artifact.Text("ansible/site.yaml", playbook()),
	}, nil
}

// variables fills the acts' blanks with the playbook's own. A value reaches the shell quoted, and is never a template.
var variables = act.Words{
	"node":      "{{ node | quote }}",
	"staging":   "{{ staging.path | quote }}",
	"pki":       "{{ nodecfg_certificates | quote }}",
	"discovery": `"$scratch/discovery.conf"`,
}

// playbook is the same for every cluster: all that stems from a spec is in the inventory.
var playbook = sync.OnceValue(func() string {
	commands := func(name string, words act.Words) []string { return act.For(name, kube.Linux, words).Commands }
	functions := template.FuncMap{
		// act gives the commands for a task's `cmd: |` block, which stands this far in.
		"act": func(name string, indent int) string {
			return strings.Join(commands(name, variables), "\n"+strings.Repeat(" ", indent))
		},
		// mark gives the one command of the act `label` that has this blank.
		"mark": func(blank, value string) string {
			return commands("label", act.Words{"node": variables["node"], blank: value})[0]
		},
	}
	var out strings.Builder
	source := template.Must(template.New("").Delims("<%", "%>").Funcs(functions).Parse(playbookSource))
	if err := source.Execute(&out, cluster.HostOf(kube.Linux)); err != nil {
		panic(err) // the template is part of the program
	}
	return artifact.Header + out.String()
})
