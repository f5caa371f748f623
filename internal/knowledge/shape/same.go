package shape

import (
	"time"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Same reports whether two values of a setting of type t mean the same, however they are spelt: 4m is 240s for a
// duration, and 1000m is 1 for a quantity. Lists, maps and values of a nil type must be equal as they are written.
func Same(t *Type, a, b *tree.Node) bool {
	if tree.Equal(a, b) {
		return true
	}
	if t == nil || t.Kind == Any {
		return false
	}
	if x, ok := t.Duration(a); ok {
		y, ok := t.Duration(b)
		return ok && x == y
	}
	if t.Name == "#Quantity" {
		x, errA := ParseQuantity(quantityText(a))
		y, errB := ParseQuantity(quantityText(b))
		if errA == nil && errB == nil {
			return x.Cmp(y) == 0
		}
	}
	return a.IsScalar() && b.IsScalar() && a.Text == b.Text
}

// quantityText reads an absent quantity as zero, as Kubernetes does.
func quantityText(value *tree.Node) string {
	if value == nil {
		return "0"
	}
	return value.Str()
}

// Duration reads a duration, written as text or as nanoseconds. It fails if t is not a duration's type.
func (t *Type) Duration(value *tree.Node) (time.Duration, bool) {
	if t.Kind == Union {
		t = t.Options[0]
	}
	if t.Name != "#Duration" {
		return 0, false
	}
	if nanoseconds, ok := value.Int(); ok {
		return time.Duration(nanoseconds), true
	}
	duration, err := time.ParseDuration(value.Str())
	return duration, err == nil
}

// parsedLater gives the real type of the kubelet settings that upstream declares as text, or as a map of texts.
var parsedLater = map[string]string{
	"containerLogMaxSize":     "#Quantity",
	"evictionHard":            "#Quantity",
	"evictionMinimumReclaim":  "#Quantity",
	"evictionSoft":            "#Quantity",
	"evictionSoftGracePeriod": "#Duration",
	"kubeReserved":            "#Quantity",
	"systemReserved":          "#Quantity",
}

// KubeletSetting returns the type to give [Same] for a kubelet setting, or nil. Where upstream declares text and
// parses it later, as in systemReserved.cpu, this is the type that the text is parsed as.
func KubeletSetting(path ...string) *Type {
	config := Lookup("#KubeletConfiguration")
	if len(path) > 0 && parsedLater[path[0]] != "" {
		// A dotted key, such as memory.available, may have been split into several parts.
		if len(path) > 1 || config.At(path[0]).Kind == String {
			return Lookup(parsedLater[path[0]])
		}
	}
	return config.At(path...)
}
