// Package usage works out which values a chart's templates can read, without rendering them.
//
// Every branch counts, so the value of a feature that is switched off is read. Whatever cannot be followed counts
// as read in full: the analysis may miss an unread value, but should not invent one.
package usage

import (
	"maps"
	"slices"
)

// anyKey stands for a key that is computed, and for any item of a list.
const anyKey = "\x00"

// place is somewhere that a template holds a value: a variable, a template's argument, a result, or a field of one.
type place struct {
	parent *place
	key    string
	fields map[string]*place
	// flows lists the places that this one's value is handed to.
	flows []*place
	// whole means that the value is printed, or given to a function that may read all of it.
	whole bool
	// stored means that a value is put into this field, or into a field below it.
	stored bool
}

func (p *place) field(key string) *place {
	if p.fields[key] == nil {
		if p.fields == nil {
			p.fields = map[string]*place{}
		}
		p.fields[key] = &place{parent: p, key: key}
	}
	return p.fields[key]
}

// appendMatches adds the fields that a key may name.
func (p *place) appendMatches(matches []*place, key string) []*place {
	if key == anyKey {
		return slices.AppendSeq(matches, maps.Values(p.fields))
	}
	for _, field := range []*place{p.fields[key], p.fields[anyKey]} {
		if field != nil {
			matches = append(matches, field)
		}
	}
	return matches
}

type graph struct {
	edges  map[[2]*place]bool
	stores []*place
}

func (g *graph) link(from, to *place) bool {
	edge := [2]*place{from, to}
	if from == to || g.edges[edge] {
		return false
	}
	g.edges[edge] = true
	from.flows = append(from.flows, to)
	return true
}

// flow records that the value at from may also be at to.
func (g *graph) flow(from, to *place) {
	g.link(from, to)
	for ; to.parent != nil && !to.stored; to = to.parent {
		to.stored = true
		g.stores = append(g.stores, to)
	}
}

// maxWork bounds settle, whose cost can grow with the square of a chart's size.
const maxWork = 20_000_000

// settle hands each stored field on to the same field of every place that its map reaches.
// It reports false if it gave up.
func (g *graph) settle() bool {
	work := 0
	for changed := true; changed; {
		changed = false
		for _, store := range g.stores {
			for _, holder := range reach([]*place{store.parent}) {
				if holder.whole && !store.whole {
					store.whole, changed = true, true
				}
				for _, field := range holder.appendMatches(nil, store.key) {
					changed = g.link(store, field) || changed
				}
				work += 1 + len(holder.flows)
			}
			if work > maxWork {
				return false
			}
		}
	}
	return true
}

// reach returns the places, and all that their values flow to.
func reach(places []*place) []*place {
	seen := make(map[*place]bool, len(places))
	var reached []*place
	add := func(places []*place) {
		for _, p := range places {
			if !seen[p] {
				seen[p] = true
				reached = append(reached, p)
			}
		}
	}
	add(places)
	for i := 0; i < len(reached); i++ {
		add(reached[i].flows)
	}
	return reached
}

// Reads describes what the templates do with one value. It is safe for concurrent use.
type Reads struct {
	places []*place
}

// Named reports whether any template gets to the value by a key or a loop.
func (r *Reads) Named() bool { return len(r.places) > 0 }

// Whole reports whether the value is used with all that is in it.
func (r *Reads) Whole() bool {
	return slices.ContainsFunc(r.places, func(p *place) bool { return p.whole })
}

// Entered reports whether any template looks inside the value.
func (r *Reads) Entered() bool {
	return slices.ContainsFunc(r.places, func(p *place) bool { return len(p.fields) > 0 })
}

// Key returns the reads of a map's entry. They leave out any use of the map as a whole.
func (r *Reads) Key(key string) *Reads {
	var matches []*place
	for _, p := range r.places {
		matches = p.appendMatches(matches, key)
	}
	return &Reads{reach(matches)}
}

// Item returns the reads of a list's items.
func (r *Reads) Item() *Reads { return r.Key(anyKey) }

// Keys returns the keys that the templates name, in order.
func (r *Reads) Keys() []string {
	var keys []string
	for _, p := range r.places {
		keys = slices.AppendSeq(keys, maps.Keys(p.fields))
	}
	slices.Sort(keys)
	return slices.DeleteFunc(slices.Compact(keys), func(key string) bool { return key == anyKey })
}

// Paths returns the paths that the templates name, shortest first, up to a depth and a number that suit a search.
func (r *Reads) Paths() [][]string {
	const deepest, most = 5, 5000
	paths, reads := [][]string{nil}, []*Reads{r}
	for i := 0; i < len(paths) && len(paths[i]) < deepest && len(paths) < most; i++ {
		for _, key := range reads[i].Keys() {
			paths, reads = append(paths, append(slices.Clip(paths[i]), key)), append(reads, reads[i].Key(key))
		}
	}
	return paths[1:]
}
