package gitrepo

import (
	"io/fs"
	"path"
	"slices"
	"sort"
	"strings"
	"sync"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/filemode"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/nodecfg/nodecfg/internal/output/outdir"
)

// entry is a file or folder of a commit. A folder is read when first needed, and can be edited in memory.
// It is an fs.FileInfo and, for a folder, an outdir.Folder.
type entry struct {
	object.TreeEntry
	objects *objects

	once     sync.Once
	err      error
	children map[string]*entry
	edited   bool
}

// newTree returns the folder with this hash; the zero hash gives an empty one.
func newTree(objects *objects, hash plumbing.Hash) *entry {
	return &entry{TreeEntry: object.TreeEntry{Mode: filemode.Dir, Hash: hash}, objects: objects}
}

func (e *entry) load() error {
	e.once.Do(func() {
		e.children = map[string]*entry{}
		if e.Hash.IsZero() || e.Hash == hashOf(plumbing.TreeObject, nil) {
			return
		}
		var encoded plumbing.EncodedObject
		if encoded, e.err = e.objects.get(e.Hash); e.err != nil {
			return
		}
		var tree object.Tree
		e.err = tree.Decode(encoded)
		for _, child := range tree.Entries {
			e.children[child.Name] = &entry{TreeEntry: child, objects: e.objects}
		}
	})
	return e.err
}

// descend follows a path as far as there are folders. It returns the last entry found and the rest of the path.
func (e *entry) descend(name string) (*entry, string, error) {
	if name == "" || !e.IsDir() {
		return e, name, nil
	}
	if err := e.load(); err != nil {
		return nil, "", err
	}
	first, rest, _ := strings.Cut(name, "/")
	if child := e.children[first]; child != nil {
		return child.descend(rest)
	}
	return e, name, nil
}

// find returns the entry at a path, or nil.
func (e *entry) find(name string) (*entry, error) {
	found, rest, err := e.descend(name)
	if rest != "" {
		return nil, err
	}
	return found, err
}

// set puts a file at a path, in place of whatever is in the way.
func (e *entry) set(name string, mode filemode.FileMode, hash plumbing.Hash) error {
	if err := e.load(); err != nil {
		return err
	}
	e.edited = true
	first, rest, below := strings.Cut(name, "/")
	if !below {
		e.children[first] = &entry{TreeEntry: object.TreeEntry{Name: first, Mode: mode, Hash: hash}, objects: e.objects}
		return nil
	}
	if child := e.children[first]; child == nil || !child.IsDir() {
		e.children[first] = &entry{TreeEntry: object.TreeEntry{Name: first, Mode: filemode.Dir}, objects: e.objects}
	}
	return e.children[first].set(rest, mode, hash)
}

// remove takes out a file that find has found, and the folders that this leaves empty.
func (e *entry) remove(name string) {
	e.edited = true
	first, rest, below := strings.Cut(name, "/")
	if below {
		e.children[first].remove(rest)
	}
	if len(e.children[first].children) == 0 {
		delete(e.children, first)
	}
}

// write adds the edited folders to a pack, and brings their hashes up to date.
func (e *entry) write(p *pack) (err error) {
	if !e.edited {
		return nil
	}
	var tree object.Tree
	for _, child := range e.children {
		if err := child.write(p); err != nil {
			return err
		}
		tree.Entries = append(tree.Entries, child.TreeEntry)
	}
	sort.Sort(object.TreeEntrySorter(tree.Entries))
	e.Hash, err = p.addEncoded(tree.Encode)
	return err
}

// plan compares the folder at prefix with a build.
func (e *entry) plan(prefix, label string, out outdir.Output) (outdir.Plan, error) {
	folder, err := e.find(prefix)
	if err != nil {
		return outdir.Plan{}, err
	}
	if folder == nil || !folder.IsDir() {
		return outdir.Compare(nil, label, out)
	}
	return outdir.Compare(folder, label, out)
}

func (e *entry) List() ([]fs.FileInfo, error) {
	err := e.load()
	list := make([]fs.FileInfo, 0, len(e.children))
	for _, child := range e.children {
		list = append(list, child)
	}
	slices.SortFunc(list, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	return list, err
}

func (e *entry) Alias(string) fs.FileInfo                 { return nil }
func (e *entry) Enter(name string) (outdir.Folder, error) { return e.children[name], nil }
func (e *entry) Close() error                             { return nil }

func (e *entry) Read(file fs.FileInfo) ([]byte, error) {
	return e.objects.blob(e.children[file.Name()].Hash)
}

func (e *entry) Holds(file fs.FileInfo, data []byte) (bool, error) {
	return e.children[file.Name()].Hash == hashOf(plumbing.BlobObject, data), nil
}

func (e *entry) Name() string       { return path.Base(e.TreeEntry.Name) }
func (e *entry) IsDir() bool        { return e.TreeEntry.Mode == filemode.Dir }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) Sys() any           { return nil }

func (e *entry) Mode() fs.FileMode {
	if e.isSubmodule() {
		return fs.ModeIrregular
	}
	mode, _ := e.TreeEntry.Mode.ToOSFileMode()
	return mode
}

func (e *entry) isSubmodule() bool { return e.TreeEntry.Mode == filemode.Submodule }

func (e *entry) Size() int64 {
	if !e.Mode().IsRegular() {
		return 0
	}
	data, _ := e.objects.blob(e.Hash)
	return int64(len(data))
}
