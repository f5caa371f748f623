package containerd

import (
	"slices"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// move is an entry of containerdMoves in schema/containerd.cue, which explains the fields.
type move struct {
	since                       int
	from, to, needs             []string
	keep, list, retired, manual bool
	becomes                     *tree.Node
}

var moves = sync.OnceValue(func() (all []move) {
	for _, entry := range knowledge().Get("containerdMoves").List() {
		since, _ := entry.Get("since").Int()
		all = append(all, move{
			since: int(since),
			from:  Path(entry.Get("from").Str()), to: Path(entry.Get("to").Str()),
			needs: Path(entry.Get("needs").Str()),
			keep:  entry.Get("keep").True(), list: entry.Get("list").True(),
			retired: entry.Get("retired").True(), manual: entry.Get("manual").True(),
			becomes: entry.Get("becomes"),
		})
	}
	return all
})

// Path splits a dotted path, whose first key may stand for a plugin's table, as in $cri.sandbox_image.
// schema/containerd.cue lists those.
func Path(dotted string) []string {
	if dotted == "" {
		return nil
	}
	path := strings.Split(dotted, ".")
	if plugin := knowledge().Get("containerdPlugins", path[0]); plugin != nil {
		return append([]string{"plugins", plugin.Text}, path[1:]...)
	}
	return path
}

// rebase returns a path that starts with one pattern, with another in its place, or nil if it does not start so.
func rebase(path, from, to []string) []string {
	if len(path) < len(from) {
		return nil
	}
	moved := slices.Concat(to, path[len(from):])
	for i, key := range from {
		if key == anyKey {
			moved[slices.Index(to, anyKey)] = path[i]
		} else if key != path[i] {
			return nil
		}
	}
	return moved
}

// convert returns a value as the new place takes it, or nil if it says nothing there.
func (m move) convert(value *tree.Node) *tree.Node {
	switch {
	case m.list && value.Is(tree.String):
		return tree.NewList(value.Origin, value)
	case m.becomes != nil && value.True():
		return m.becomes.At(value.Origin)
	case m.becomes != nil && value != nil:
		return nil
	}
	return value
}

// Place returns where the release reads a setting that is named as any release names it, and the value in the form
// that it takes there. A setting that the release has nowhere stays at a path that it does not know.
func (r Release) Place(path []string, value *tree.Node) ([]string, *tree.Node) {
	types := r.types()
	for _, m := range moves() {
		if moved := rebase(path, m.from, m.to); moved != nil && r.Minor >= m.since &&
			(m.retired || typeAt(types, path) == nil) {
			path, value = moved, m.convert(value)
		}
	}
	for _, m := range slices.Backward(moves()) {
		moved := rebase(path, m.to, m.from)
		if moved == nil || r.Minor >= m.since || typeAt(types, path) != nil || m.becomes != nil {
			continue
		}
		if !m.list || value == nil {
			path = moved
		} else if len(value.List()) == 1 {
			path, value = moved, value.Items[0]
		}
	}
	return path, value
}

// migrate moves an older file's settings as containerd does.
func (c *Config) migrate(file *tree.Node) *tree.Node {
	for _, m := range moves() {
		if c.Release.Minor < m.since || m.manual {
			continue
		}
		for _, from := range matches(file, m.from) {
			if !m.retired && typeAt(c.Release.types(), from) != nil {
				continue
			}
			value, to := file.Get(from...), rebase(from, m.from, m.to)
			moved, present := m.convert(value), file.Get(to...)
			switch file = file.WithPath(from, nil); {
			case moved == nil || m.retired && isZero(moved):
			case m.needs != nil && file.Get(m.needs...) == nil:
				c.lose(NotMigrated, from, value, nil)
			case m.keep && present != nil:
				c.lose(Shadowed, from, value, present)
			default:
				c.lose(Shadowed, to, present, moved)
				file = file.WithPath(to, moved)
			}
		}
	}
	return file
}

// matches returns the paths in a table that a pattern stands for.
func matches(table *tree.Node, pattern []string) (paths [][]string) {
	i := slices.Index(pattern, anyKey)
	if i < 0 {
		if table.Get(pattern...) != nil {
			paths = append(paths, pattern)
		}
		return paths
	}
	for _, key := range table.Get(pattern[:i]...).Keys() {
		if path := slices.Concat(pattern[:i], []string{key}, pattern[i+1:]); table.Get(path...) != nil {
			paths = append(paths, path)
		}
	}
	return paths
}
