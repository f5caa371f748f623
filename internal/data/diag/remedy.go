package diag

import "github.com/nodecfg/nodecfg/internal/data/tree"

// Remedy mends a finding by changing the structure of a file. Like a replacement, it knows nothing of the file's
// syntax, and a later stage turns it into a [Fix].
type Remedy struct {
	Title string
	// Changes are made in order. Their places are those of the file before the first.
	Changes []Change
	// Neutral says that every machine is to run just what it ran before.
	Neutral bool
}

// Place names a value by the way to it from one that is written.
type Place struct {
	From *tree.Origin
	// Name, if set, is the key, flag or gate that stands at From. The place is then that setting as a whole, in
	// whichever form it is written: a key, an entry with `name` and `value`, or one part of `A=true,B=false`.
	Name string
	// Up counts the maps to leave, and Down holds the keys to follow from there.
	Up   int
	Down []string
}

// Beside returns the place of a key in the same map.
func (p Place) Beside(keys ...string) Place { return p.Via(1, keys...) }

// Via returns the place that lies some maps further up, and then down some keys.
func (p Place) Via(up int, keys ...string) Place { return Place{p.From, p.Name, up, keys} }

// Change is one step of a [Remedy].
type Change interface {
	// Places returns those that it alters.
	Places() []Place
}

type (
	// Remove takes a setting out. A map that is left empty goes too, if its key is one of Prune.
	Remove struct {
		At    Place
		Prune []string
	}
	// Set gives a key a value.
	Set struct {
		At    Place
		Value *tree.Node
	}
	// Move takes a setting to a key that has no value yet.
	Move struct {
		From, To Place
		// Value, if set, replaces the setting's own.
		Value *tree.Node
		// Document, if set, is added to the file, and To.Down starts there.
		Document *tree.Node
		Prune    []string
	}
	// ListFlags turns maps of flags into lists of `name` and `value`.
	ListFlags struct{ At []Place }
)

// Places implements Change.
func (c Remove) Places() []Place { return []Place{c.At} }

// Places implements Change.
func (c Set) Places() []Place { return []Place{c.At} }

// Places implements Change.
func (c Move) Places() []Place { return []Place{c.From, c.To} }

// Places implements Change.
func (c ListFlags) Places() []Place { return c.At }

// Mend sets the changes that mend the finding.
func (d Diagnostic) Mend(title string, changes ...Change) Diagnostic {
	d.Replacement, d.Certain, d.Remedy = "", false, &Remedy{Title: title, Changes: changes}
	return d
}
