package spec

import (
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/cuefile"
)

type rawForm struct {
	path []string
	key  string
}

var rawForms = sync.OnceValue(func() map[string][]rawForm {
	forms := map[string][]rawForm{}
	for level, table := range cuefile.Data("raw_forms.cue", nil).Get("rawForms").All() {
		for path, key := range table.All() {
			forms[level] = append(forms[level], rawForm{strings.Split(path, "."), key.Text})
		}
	}
	return forms
})

// rawForms reports upstream's forms of what the spec has a key for. level is a table of schema/raw_forms.cue.
func (r *resolver) rawForms(section *tree.Node, level string) {
	for _, form := range rawForms()[level] {
		value := section.Get(form.path...)
		if !value.IsSet() {
			continue
		}
		name := form.path[len(form.path)-1]
		finding := diag.Errorf("raw-form", "`%s` is the raw form of the spec's `%s`", name, form.key).AtKey(value).
			Helpf("set `%s` instead, so that every target gets it", form.key)
		if form.key == "" {
			finding.Message = "`discovery." + name + "` cannot be set: every machine joins through its discovery.conf, which keeps credentials out of git"
			finding = finding.Helpf("remove it; the cluster's README.md shows how to make discovery.conf")
		}
		r.found.Add(finding)
	}
}
