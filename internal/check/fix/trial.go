package fix

import (
	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// maxTrials bounds how often one file is parsed, so that thousands of findings do not take quadratic time.
// Most files need one trial. A proposal that is still untried at the limit gives no fix.
const maxTrials = 64

// harmless returns the proposals that add no error to the file. It tries a whole batch with one parse, and halves
// a batch that fails until the edits at fault are found.
func (f file) harmless(proposals []proposal) (passed []proposal) {
	if len(proposals) == 0 {
		return nil
	}
	documents, before := load.Documents(f.path, f.text, load.Spec)
	owners := keyOwners{}
	for _, document := range documents {
		owners.add(document)
	}
	queue := batches(proposals, owners)
	for trial := 0; trial < min(len(queue), maxTrials); trial++ {
		batch := queue[trial]
		if f.loadsWith(batch, before.Count(diag.Error)) {
			passed = append(passed, batch...)
		} else if half := len(batch) / 2; half > 0 {
			queue = append(queue, batch[:half], batch[half:])
		}
	}
	return passed
}

// loadsWith reports whether the file has at most a given number of errors once a batch is applied.
func (f file) loadsWith(batch []proposal, allowed int) bool {
	edits := make([]diag.Edit, len(batch))
	for i, p := range batch {
		edits[i] = p.edit
	}
	edited, err := Apply(f.text, edits)
	if err != nil {
		return false
	}
	_, found := load.Documents(f.path, edited, load.Spec)
	return found.Count(diag.Error) <= allowed
}

// batches groups the proposals that can be tried together. It foresees the common failures, so that they use up no
// trials: a rename to a key that the map has is dropped, and rivals for one place or one key go in separate batches.
func batches(proposals []proposal, owners keyOwners) (all [][]proposal) {
	type newKey struct {
		owner *keySet
		name  string
	}
	// These hold the first batch in which a place or a key is still free.
	places, keys := map[position]int{}, map[newKey]int{}
	firstClaim, contested := map[newKey]position{}, map[newKey]bool{}
	for _, p := range proposals {
		place := startOf(p.edit)
		key := newKey{owners[place], p.newKey}
		if first, claimed := firstClaim[key]; !claimed {
			firstClaim[key] = place
		} else if first != place {
			contested[key] = true
		}
	}
	for _, p := range proposals {
		place := startOf(p.edit)
		batch := places[place]
		if owner := owners[place]; owner != nil && p.newKey != "" {
			if owner.names[p.newKey] {
				continue
			}
			key := newKey{owner, p.newKey}
			p.hasRival = contested[key]
			batch = max(batch, keys[key])
			keys[key] = batch + 1
		}
		places[place] = batch + 1
		if batch == len(all) {
			all = append(all, nil)
		}
		all[batch] = append(all[batch], p)
	}
	return all
}

// keySet holds the keys that are written in one map.
type keySet struct{ names map[string]bool }

// keyOwners finds a key's map by the key's place.
type keyOwners map[position]*keySet

func (o keyOwners) add(node *tree.Node) {
	for _, item := range node.Items {
		o.add(item)
	}
	if len(node.Fields) == 0 {
		return
	}
	owner := &keySet{names: map[string]bool{}}
	for _, field := range node.Fields {
		// A key that was seen before came through an alias or `<<`, and this map may override it.
		if origin := field.Value.Origin; origin != nil {
			if place := (position{int(origin.Key.Line), int(origin.Key.Column)}); o[place] == nil {
				o[place], owner.names[field.Key] = owner, true
			}
		}
		o.add(field.Value)
	}
}
