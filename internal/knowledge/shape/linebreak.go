package shape

import (
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var (
	// freeText matches the fields that hold prose, a script or a whole file, where a final line break is at home.
	freeText = regexp.MustCompile(`Patches|^(reason|description|annotations|command|args|env|extraEnvs)$`)
	// onePath and oneFlag match a value that is nothing else.
	onePath = regexp.MustCompile(`^(/|[A-Za-z]:[/\\])\S*$`)
	oneFlag = regexp.MustCompile(`^--\w.*$`)
)

// lineBreak reports a text that ends in a line break, as YAML's `>` and `|` leave one. Most are warnings, because the
// parsers of some flags drop it. In free text, only a lone path or flag counts.
func (c *checker) lineBreak(value *tree.Node, isTyped bool) *tree.Node {
	text := strings.TrimRight(value.Text, "\r\n")
	if value.Kind != tree.String || text == value.Text {
		return value
	}
	isFree := !isTyped || slices.ContainsFunc(c.fields, freeText.MatchString)
	isPath := onePath.MatchString(text)
	if isFree && !isPath && !oneFlag.MatchString(text) {
		return value
	}
	finding := diag.Warningf("trailing-line-break", "`%s` ends in a line break, which is part of its value",
		name(value)).
		At(value).Helpf("write the value on the line of its key, or use `>-` or `|-`, which leave no line break")
	if isPath && !isFree {
		finding.Severity = diag.Error
	}
	if c.report(finding) {
		return value
	}
	return &tree.Node{Kind: tree.Unknown, Origin: value.Origin}
}

// lineBreaksBelow is lineBreak for a value that has no type, such as a chart's values.
func (c *checker) lineBreaksBelow(value *tree.Node) {
	value.Find(func(n *tree.Node) bool {
		c.lineBreak(n, false)
		return false
	})
}
