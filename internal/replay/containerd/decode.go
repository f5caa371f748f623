package containerd

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// anyKey stands for every key of a table, in a type or a pattern.
const anyKey = "*"

// types describes the release's config.toml, in the notation of [upstream.ContainerdTypes].
func (r Release) types() *tree.Node { return upstream.ContainerdTypes(r.Minor).Get("config") }

// IsPlugin reports whether some release has a plugin of this full name.
func IsPlugin(name string) bool {
	return slices.ContainsFunc(Releases(), func(r Release) bool { return r.types().Get("plugins", name) != nil })
}

// typeAt returns the type at a path, or nil.
func typeAt(t *tree.Node, path []string) *tree.Node {
	for _, key := range path {
		switch {
		case t.Str() == "any":
			return t
		case t.Is(tree.List):
			t = t.Items[0]
		case t.Get(anyKey) != nil:
			t = t.Get(anyKey)
		default:
			t = t.Get(key)
		}
	}
	return t
}

func typeName(t *tree.Node) string {
	switch t.Kind {
	case tree.Map:
		return "table"
	case tree.List:
		return "list"
	}
	return t.Text
}

// fieldOf returns the key of a table's type that a written key stands for, or "".
// containerd 2 matches keys in any case, and containerd 1 in four spellings.
func (r Release) fieldOf(t *tree.Node, key string) string {
	if t.Get(key) != nil {
		return key
	}
	for name := range t.All() {
		spellings := []string{strings.ToLower(name), strings.ToUpper(name), strings.ToLower(name[:1]) + name[1:]}
		if r.Minor >= version3 && strings.EqualFold(name, key) || slices.Contains(spellings, key) {
			return name
		}
	}
	return ""
}

// decode lays a written value over its default, as the release's TOML library does with a Go value of this type.
// It notes unknown keys, and turns a value of the wrong type into an unknown one.
func (c *Config) decode(t *tree.Node, path []string, written, fallback *tree.Node) *tree.Node {
	switch {
	case written == nil:
		return fallback
	case written.Kind == tree.Unknown || t.Str() == "any":
		return written.Over(fallback)
	case t.Kind == tree.Map && written.Kind == tree.Map:
		return c.decodeTable(t, path, written, fallback)
	case t.Kind == tree.List && written.Kind == tree.List:
		list := tree.NewList(written.Origin)
		for i, item := range written.Items {
			list.Items = append(list.Items, c.decode(t.Items[0], extend(path, strconv.Itoa(i)), item, nil))
		}
		return list.Over(fallback)
	}
	if value := c.Release.scalar(t.Text, written); value != nil {
		return value.Over(fallback)
	}
	c.Mistyped = append(c.Mistyped, Mistyped{Path: path, Value: written, Want: typeName(t)})
	return &tree.Node{Kind: tree.Unknown, Origin: written.Origin}
}

func (c *Config) decodeTable(t *tree.Node, path []string, written, fallback *tree.Node) *tree.Node {
	entries := t.Get(anyKey)
	// containerd 1 makes each map anew, so a file that names one runtime loses the default one.
	if entries != nil && c.Release.Minor < version3 {
		fallback = nil
	}
	decoded := tree.NewMap(written.Origin)
	for key, value := range written.All() {
		name, valueType := key, entries
		if entries == nil {
			if name = c.Release.fieldOf(t, key); name == "" {
				c.ignore(path, key, value, t)
				continue
			}
			valueType = t.Get(name)
		}
		if entries != nil || name == key || written.Get(name) == nil {
			value = c.decode(valueType, extend(path, name), value, fallback.Get(name))
			decoded.Fields = append(decoded.Fields, tree.F(name, value))
		}
	}
	for key, value := range fallback.All() {
		if decoded.Get(key) == nil {
			decoded.Fields = append(decoded.Fields, tree.F(key, value))
		}
	}
	return decoded
}

// scalar returns a value as the type takes it, or nil.
func (r Release) scalar(want string, value *tree.Node) *tree.Node {
	_, whole := value.Int()
	switch kind := value.Kind; {
	case want == "string" && kind == tree.String, want == "boolean" && kind == tree.Bool,
		want == "integer" && whole, want == "float" && kind == tree.Float,
		want == "float" && kind == tree.Int && r.Minor >= version3:
		return value
	case want == "duration" && kind == tree.String:
		if duration, err := time.ParseDuration(value.Text); err == nil {
			return tree.NewString(duration.String(), value.Origin)
		}
	case want == "duration" && kind == tree.Int && (r.Minor >= version3 || value.Text == "0"):
		nanoseconds, _ := value.Int()
		return tree.NewString(time.Duration(nanoseconds).String(), value.Origin)
	}
	return nil
}

// Coerce gives a number from a spec the type that a setting takes, as the spec's own keys do: 1 for 1.0, or 0 for "0".
func (r Release) Coerce(path []string, value *tree.Node) *tree.Node {
	converted := *value
	switch want := typeAt(r.types(), path).Str(); {
	case value.Kind == tree.Int && want == "float":
		converted.Kind = tree.Float
	case value.Kind == tree.Int && want == "string":
		converted.Kind = tree.String
	default:
		return value
	}
	return &converted
}

func extend(path []string, keys ...string) []string { return slices.Concat(path, keys) }

// isZero reports whether a value is absent, or what Go gives a field that nothing sets.
func isZero(value *tree.Node) bool {
	switch {
	case value.Is(tree.String):
		return value.Text == ""
	case value.IsScalar():
		return value.Text == "false" || value.Text == "0"
	}
	return value.Len() == 0 && !value.Is(tree.Unknown)
}

var zeroes = map[string]*tree.Node{
	"string": tree.NewString("", byDefault), "duration": tree.NewString("0s", byDefault),
	"boolean": tree.NewBool(false, byDefault), "list": tree.NewList(byDefault),
	"integer": tree.NewInt(0, byDefault), "float": tree.NewInt(0, byDefault),
}

var byDefault = tree.Default("containerd's default")

// fill gives each setting that a value of this type lacks its zero value.
func fill(t, value *tree.Node) *tree.Node {
	switch {
	case !t.Is(tree.Map) && value == nil:
		return zeroes[typeName(t)]
	case !t.Is(tree.Map) || value.Is(tree.Unknown):
		return value
	case t.Get(anyKey) != nil:
		return value.Rewrite(func(_ string, entry *tree.Node) *tree.Node { return fill(t.Get(anyKey), entry) })
	}
	for key, field := range t.All() {
		value = value.With(key, fill(field, value.Get(key)))
	}
	return value
}
