package encode

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

var bareKey = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

// TOML writes a table in the order of its keys, which matters to a hosts.toml, and in a form that TOML 1.0 has.
// The TOML libraries sort a map's keys. Nulls and unknown values are left out.
func TOML(table *tree.Node) []byte {
	var out strings.Builder
	writeTable(&out, table, nil)
	return []byte(strings.TrimPrefix(out.String(), "\n"))
}

func writeTable(out *strings.Builder, table *tree.Node, path []string) {
	var lines []string
	var tables []tree.Field
	for key, value := range table.All() {
		if value.Is(tree.Map) || holdsTables(value) {
			tables = append(tables, tree.F(key, value))
		} else if value.IsSet() {
			lines = append(lines, TOMLKey(key)+" = "+TOMLValue(value)+"\n")
		}
	}
	if len(path) > 0 && (len(lines) > 0 || len(tables) == 0) {
		fmt.Fprintf(out, "\n[%s]\n", TOMLKey(path...))
	}
	out.WriteString(strings.Join(lines, ""))
	for _, inner := range tables {
		below := append(slices.Clip(path), inner.Key)
		if inner.Value.Is(tree.Map) {
			writeTable(out, inner.Value, below)
		}
		for _, item := range inner.Value.List() {
			fmt.Fprintf(out, "\n[[%s]]\n", TOMLKey(below...))
			for key, value := range item.All() {
				if value.IsSet() {
					out.WriteString(TOMLKey(key) + " = " + TOMLValue(value) + "\n")
				}
			}
		}
	}
}

func holdsTables(list *tree.Node) bool {
	for _, item := range list.List() {
		if !item.Is(tree.Map) {
			return false
		}
	}
	return len(list.List()) > 0
}

// TOMLKey writes a dotted key, with quotes around each part that needs them.
func TOMLKey(path ...string) string {
	parts := make([]string, len(path))
	for i, key := range path {
		if parts[i] = key; !bareKey.MatchString(key) {
			parts[i] = tomlString(key)
		}
	}
	return strings.Join(parts, ".")
}

// TOMLValue writes a value on one line.
func TOMLValue(value *tree.Node) string {
	var parts []string
	switch {
	case value.Is(tree.String):
		return tomlString(value.Text)
	case value.Is(tree.Float) && !strings.ContainsAny(value.Text, ".eE"):
		return value.Text + ".0"
	case value.Is(tree.List):
		for _, item := range value.Items {
			if item.IsSet() {
				parts = append(parts, TOMLValue(item))
			}
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case value.Is(tree.Map):
		for key, entry := range value.All() {
			if entry.IsSet() {
				parts = append(parts, TOMLKey(key)+" = "+TOMLValue(entry))
			}
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return value.Str()
}

// tomlString uses JSON's escapes, which TOML has too. TOML also forbids a bare DEL.
func tomlString(text string) string {
	return strings.ReplaceAll(tree.NewString(text, nil).String(), "\x7f", `\u007f`)
}
