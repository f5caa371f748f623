package act

import (
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Label returns a label as `kubectl label` takes it. A nil value removes the label.
func Label(key string, value *tree.Node) string {
	if value == nil {
		return key + "-"
	}
	return key + "=" + value.Str()
}

// Taint returns the taint named key:Effect as `kubectl taint` takes it. A nil value removes the taint.
func Taint(name string, value *tree.Node) string {
	key, effect, _ := strings.Cut(name, ":")
	switch {
	case value == nil:
		return name + "-"
	case value.Str() == "":
		return name
	}
	return key + "=" + value.Text + ":" + effect
}
