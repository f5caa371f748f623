package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/knowledge/rules"
	"github.com/nodecfg/nodecfg/internal/knowledge/shape"
)

func TestPagesAreComplete(t *testing.T) {
	spec, ruleList := specReference(), ruleReference()
	definitions := []string{
		"#Spec", "#KubeletConfiguration", "#Pool", "#Node", "#Containerd", "#OIDC", "#Twin", "#ChartVariant", "#Taint",
	}
	for _, definition := range definitions {
		for _, name := range shape.Lookup(definition).FieldNames() {
			if !regexp.MustCompile("(?m)^\\| \\[?`([^`]*\\.)?" + regexp.QuoteMeta(name) + "`").MatchString(spec) {
				t.Errorf("the spec reference lacks %s.%s", definition, name)
			}
		}
	}
	for _, id := range rules.IDs() {
		if !strings.Contains(ruleList, "| `"+id+"` |") {
			t.Errorf("the rule reference lacks %s", id)
		}
	}
	if want := "| `eventBurst` | integer | `10`; `100` from 1.27 |"; !strings.Contains(spec, want) {
		t.Errorf("the spec reference lacks %s", want)
	}
}

func TestTablesAndLinksHold(t *testing.T) {
	for _, text := range []string{specReference(), ruleReference(), commandReference()} {
		columns := 0
		for line := range strings.Lines(text) {
			count := strings.Count(line, "|") - strings.Count(line, `\|`)
			if !strings.HasPrefix(line, "|") {
				count = 0
			} else if columns != 0 && count != columns {
				t.Errorf("this row does not fit its table: %s", line)
			}
			columns = count
		}
		headings := strings.ReplaceAll(strings.ToLower(text), " ", "-")
		for _, link := range regexp.MustCompile(`\]\(#([^)]*)\)`).FindAllStringSubmatch(text, -1) {
			if !strings.Contains(headings, "\n##-"+link[1]+"\n") {
				t.Errorf("nothing is at #%s", link[1])
			}
		}
	}
}
