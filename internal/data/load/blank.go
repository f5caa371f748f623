package load

import (
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// IsBlank tells a key without a value from a null that was written out. YAML reads both as null,
// but the first is usually a slip, or what remains when the lines below a key are commented out.
func IsBlank(value *tree.Node) bool {
	return value.Is(tree.Null) && value.Origin.InFile() &&
		value.Origin.Plain == "" && !strings.HasSuffix(value.Origin.File, ".cue")
}

// StrayKey returns the help for text that YAML took for a key without a value, as it takes `b` in `{key: a,b}`
// and all of `{key:a}`. For any other key it returns "".
func StrayKey(entries *tree.Node, key string) string {
	i := slices.IndexFunc(entries.Fields, func(f tree.Field) bool { return f.Key == key })
	if i < 0 || !IsBlank(entries.Fields[i].Value) {
		return ""
	}
	if strings.Contains(key, ":") {
		return "put a space after the colon"
	}
	if i > 0 {
		before, here := entries.Fields[i-1].Value, entries.Fields[i].Value.Origin
		if (before.IsScalar() || IsBlank(before)) && before.Origin.InFile() && before.Origin.Key.Line == here.Key.Line {
			return "inside `{…}` a comma ends a value: if this belongs to the value before it, put that in quotes"
		}
	}
	return ""
}
