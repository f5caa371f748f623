package fix

import (
	"regexp"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var (
	// notOneValue matches text that a value cannot simply replace: an alias, an anchor, a tag, the header of a block
	// scalar, or a string that holds YAML.
	notOneValue = regexp.MustCompile(`^[*&!|>]|^["'].*(: |\\n)`)
	identifier  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9]*$`)
	// plainWord means the same inside any quotes, and in a unit or a script.
	plainWord = regexp.MustCompile(`^[\w./:=+-]+$`)
	flagWord  = regexp.MustCompile(`^["']?--[\w-]+[= ]([^"']*)["']?$`)
)

// partOf finds what a replacement is for, if that is less than the span: the misspelt word in a longer text, or the
// value in a word of a command line. from equals to if that part is not there, or is there twice.
func partOf(span, misspelt string) (from, to int, isPart bool) {
	if misspelt == "" {
		if value := flagWord.FindStringSubmatchIndex(span); value != nil {
			return value[2], value[3], true
		}
		return 0, 0, false
	}
	if strings.Trim(span, `"'`) == misspelt {
		return 0, 0, false
	}
	quoted := regexp.QuoteMeta(strings.ToValidUTF8(misspelt, ""))
	word := regexp.MustCompile(`(?:^|[^\w./-])-{0,2}?(` + quoted + `)(?:$|[^\w./-])`)
	if found := word.FindAllStringSubmatchIndex(span, 2); len(found) == 1 {
		return found[0][2], found[0][3], true
	}
	return 0, 0, true
}

// valueFor reads a replacement as YAML. One that is not a single YAML value is taken as text, and so is any key.
// It returns nil for a list or a map in place of a key.
func valueFor(replacement string, isKey bool) *tree.Node {
	documents, found := load.Documents("fix.yaml", []byte("["+replacement+"]"), load.Spec)
	if len(found) > 0 || len(documents) != 1 || documents[0].Len() != 1 {
		return tree.NewString(replacement, nil)
	}
	switch value := documents[0].Items[0]; {
	case !isKey || value.Is(tree.String):
		return value
	case value.IsScalar():
		return tree.NewString(replacement, nil)
	}
	return nil
}

// spell writes a value in the file's syntax. first is the first byte of the old text, whose style of quotes is kept.
func (f file) spell(value *tree.Node, replacement string, first byte, isKey bool) string {
	isText := value.Is(tree.String)
	switch {
	case f.isCUE && isKey && first != '"' && identifier.MatchString(value.Text):
		return value.Text
	case f.isCUE, f.isJSON, isText && first == '"':
		return string(value.AppendJSON(nil))
	case isText && first == '\'':
		return "'" + strings.ReplaceAll(value.Text, "'", "''") + "'"
	case isText && value.Text == replacement && !identifier.MatchString(value.Text):
		return encode.Flow(value)
	}
	return replacement
}
