package containerd

import (
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/knowledge/upstream"
)

// Reason says why containerd ignores a setting.
type Reason string

// The reasons.
const (
	// Unknown is a key that no release has there.
	Unknown Reason = "unknown"
	// Misplaced is a setting that the release reads in another table.
	Misplaced Reason = "misplaced"
	// NeedsVersion is a setting that would count if the file had `version = 2`.
	NeedsVersion Reason = "needsVersion"
	// Removed and TooNew are settings of other releases.
	Removed Reason = "removed"
	TooNew  Reason = "tooNew"
	// Replaced is a setting whose whole table a later import replaces.
	Replaced Reason = "replaced"
	// Shadowed is a setting whose table the file has under both its old and its new name.
	Shadowed Reason = "shadowed"
	// NotMigrated is a setting that the migration overlooks.
	NotMigrated Reason = "notMigrated"
)

// Ignored is a written setting that has no effect.
type Ignored struct {
	Reason Reason
	Path   []string
	Value  *tree.Node
	// Instead is where the release would read it, if anywhere. It may hold a *.
	Instead []string
	// Among are the keys of an unknown key's table, and Nearest is the one that it probably misspells.
	Among   []string
	Nearest string
	// Release is the first without a removed setting, or the first with one that is too new.
	Release Release
	// By is the table that replaced or shadowed it.
	By *tree.Node
}

// maxIgnored bounds the search for what the keys of a file of another kind were meant to be.
const maxIgnored = 100

// dropped is a value that was left out of the result, with all below it.
type dropped struct {
	Ignored
	// table is the type that lacks the key. It is nil for a value that is known, but lost.
	table *tree.Node
}

// ignore notes a key that a table's type lacks.
func (c *Config) ignore(table []string, key string, value, t *tree.Node) {
	c.dropped = append(c.dropped, dropped{Ignored{Reason: Unknown, Path: extend(table, key), Value: value}, t})
}

// lose notes a value that gives way to another, or to none.
func (c *Config) lose(reason Reason, path []string, value, winner *tree.Node) {
	if value.From().Written() != nil {
		c.dropped = append(c.dropped, dropped{Ignored: Ignored{Reason: reason, Path: path, Value: value, By: winner}})
	}
}

// explainDropped keeps the first setting of each dropped table that would have made a difference. People keep the
// output of an older `containerd config default`, most of which says nothing.
func (c *Config) explainDropped() {
	for _, d := range c.dropped {
		if len(c.Ignored) >= maxIgnored {
			break
		}
		if d.table != nil && !c.knownElsewhere(d) {
			c.Ignored = append(c.Ignored, c.guess(d))
			continue
		}
		var reported []string
		for path, leaf := range tree.NewMap(nil, tree.F("", d.Value)).Leaves() {
			below, full := path[1:], extend(d.Path, path[1:]...)
			table := full[:len(full)-1]
			overridden := d.By != nil && d.By.Get(below...) != nil
			if overridden || leaf.Is(tree.Unknown) || slices.Equal(table, reported) || c.changesNothing(full, leaf) {
				continue
			}
			reported = table
			c.Ignored = append(c.Ignored, c.explain(Ignored{Reason: d.Reason, Path: full, Value: leaf, By: d.By}))
		}
	}
	c.dropped = nil
}

// knownElsewhere reports whether some release has a dropped key, there or under the name that it has moved to.
func (c *Config) knownElsewhere(d dropped) bool {
	return slices.ContainsFunc(Releases(), func(r Release) bool { return r.has(d.Path) })
}

// has reports whether the release reads a setting that is named as in any release.
func (r Release) has(path []string) bool {
	placed, _ := r.Place(path, nil)
	if last := len(placed) - 1; last > 0 && placed[last-1] == "options" && typeAt(r.types(), placed) != nil {
		return r.fieldOf(upstream.ContainerdTypes(r.Minor).Get("runc"), placed[last]) != ""
	}
	return typeAt(r.types(), placed) != nil
}

// changesNothing reports whether a setting has the value that it would have anyway, or the default of a release.
func (c *Config) changesNothing(path []string, value *tree.Node) bool {
	same := func(r Release, settings *tree.Node) bool {
		placed, converted := r.Place(path, value)
		other := settings.Get(placed...)
		return r.has(path) && (tree.Equal(converted, other) || isZero(converted) && isZero(other))
	}
	return value.Is(tree.Map) || same(c.Release, c.Effective) || slices.ContainsFunc(Releases(), func(r Release) bool {
		return same(r, upstream.ContainerdDefaults(r.Minor, c.OS))
	})
}

// explain says what became of a setting that some release knows.
func (c *Config) explain(ignored Ignored) Ignored {
	if c.Release.has(ignored.Path) {
		ignored.Instead, _ = c.Release.Place(ignored.Path, nil)
		switch {
		case ignored.Reason != Unknown:
		case c.Release.Minor >= version3 && c.Release.Minor < version4 && c.Files[0].Get("version") == nil:
			ignored.Reason = NeedsVersion
		default:
			ignored.Reason = Misplaced
		}
		return ignored
	}
	ignored.Reason = Unknown
	all := Releases()
	for i, r := range all {
		switch {
		case !r.has(ignored.Path):
		case r.Minor < c.Release.Minor && i+1 < len(all):
			ignored.Reason, ignored.Release = Removed, all[i+1]
		case ignored.Reason == Unknown:
			ignored.Reason, ignored.Release = TooNew, r
		}
	}
	return ignored
}

// guess looks for what a key that no release knows was meant to be: a misspelling, or a key of another table.
func (c *Config) guess(d dropped) Ignored {
	last := len(d.Path) - 1
	key, names := d.Path[last], d.table.Keys()
	// The migration has moved what it does not know from the CRI plugin's old table.
	if old, _ := Releases()[1].Place(d.Path, nil); !slices.Equal(old, d.Path) {
		names = append(names, typeAt(Releases()[1].types(), old[:len(old)-1]).Keys()...)
	}
	slices.Sort(names)
	d.Among = slices.Compact(names)
	d.Nearest = diag.Nearest(key, d.Among)
	if last == 1 && d.Path[0] == "plugins" {
		if full := fullName(key); full != key {
			d.Nearest = full
		} else if levenshtein.ComputeDistance(key, d.Nearest) > 2 { // all full names are much alike
			d.Nearest = ""
		}
		return d.Ignored
	}
	if d.Nearest == "" {
		d.Instead = c.home(key)
	}
	return d.Ignored
}

// home returns the place of the one setting with this name, or nil.
func (c *Config) home(key string) []string {
	if upstream.ContainerdTypes(c.Release.Minor).Get("runc", key) != nil && c.OS != kube.Windows {
		path, _ := c.Release.Place(Path("$cri.containerd.runtimes.*.options."+key), nil)
		return path
	}
	for _, r := range []Release{c.Release, Releases()[1]} {
		var found [][]string
		for _, plugin := range []string{"$cri", "$runtime", "$images"} {
			for path := range r.types().Get(Path(plugin)...).Leaves() {
				old := slices.Contains(path, "default_runtime") || slices.Contains(path, "untrusted_workload_runtime")
				if i := slices.Index(path, key); i >= 0 && !old {
					found = append(found, extend(Path(plugin), path[:i+1]...))
				}
			}
		}
		if found = slices.CompactFunc(found, slices.Equal); len(found) == 1 && c.Release.has(found[0]) {
			path, _ := c.Release.Place(found[0], nil)
			return path
		}
	}
	return nil
}
