package tree

import "strings"

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// PointerKey returns the key that one step of a JSON pointer (RFC 6901) names, in which ~1 is / and ~0 is ~.
func PointerKey(step string) string { return pointerEscapes.Replace(step) }
