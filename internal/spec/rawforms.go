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

// rawForms reports settings that are written in upstream's form although the spec has its own key for them.
// level names a table of schema/raw_forms.cue.
func (r *resolver) rawForms(section *tree.Node, level string) {
	for _, form := range rawForms()[level] {
		value := section.Get(form.path...)
		if !value.IsSet() {
			continue
		}
		name := form.path[len(form.path)-1]
		if form.key == "" {
			r.found.Add(diag.Errorf("raw-form", "`discovery.%s` cannot be set: "+
				"every machine joins through its discovery.conf, which keeps credentials out of git", name).
				AtKey(value).Helpf("remove it; the cluster's README.md shows how to make discovery.conf"))
			continue
		}
		r.found.Add(diag.Errorf("raw-form", "`%s` is the raw form of the spec's `%s`", name, form.key).AtKey(value).
			Helpf("set `%s` instead, so that every target gets it", form.key))
	}
}
