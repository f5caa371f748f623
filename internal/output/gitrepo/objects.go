package gitrepo

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/go-git/go-billy/v5/osfs"
	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/cache"
	"github.com/go-git/go-git/v5/plumbing/format/idxfile"
	"github.com/go-git/go-git/v5/plumbing/format/objfile"
	"github.com/go-git/go-git/v5/plumbing/format/packfile"
	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

// objects reads the object database. go-git's own storage misses the packs that `git maintenance` writes and most
// alternates, and is not safe for concurrent use.
type objects struct {
	dir string

	mutex sync.Mutex
	// dirs is dir and its alternates. It is nil until the first read.
	dirs  []string
	packs []*packfile.Packfile
}

func (o *objects) load() error {
	if o.dirs != nil {
		return nil
	}
	o.dirs = []string{o.dir}
	recent := cache.NewObjectLRU(32 * cache.MiByte)
	for i := 0; i < len(o.dirs); i++ {
		dir := o.dirs[i]
		for line := range strings.Lines(source.ReadLine(filepath.Join(dir, "info", "alternates"))) {
			alternate := source.RelativeTo(dir, strings.TrimSpace(line))
			if line[0] != '#' && !slices.Contains(o.dirs, alternate) {
				o.dirs = append(o.dirs, alternate)
			}
		}
		files, _ := os.ReadDir(filepath.Join(dir, "pack")) // A repository need not have the folder.
		for _, file := range files {
			if name, ok := strings.CutSuffix(file.Name(), ".idx"); ok {
				// If one of the two files is missing, git is adding or removing the pack right now.
				err := o.loadPack(filepath.Join(dir, "pack", name), recent)
				if err != nil && !errors.Is(err, fs.ErrNotExist) {
					return fmt.Errorf("cannot read git's %s: %w", file.Name(), err)
				}
			}
		}
	}
	return nil
}

func (o *objects) loadPack(stem string, recent cache.Object) error {
	indexFile, err := os.Open(stem + ".idx")
	if err != nil {
		return err
	}
	defer indexFile.Close()
	index := idxfile.NewMemoryIndex()
	if err := idxfile.NewDecoder(indexFile).Decode(index); err != nil {
		return err
	}
	file, err := osfs.Default.Open(stem + ".pack")
	if err == nil {
		o.packs = append(o.packs, packfile.NewPackfileWithCache(index, nil, file, recent, 0))
	}
	return err
}

func (o *objects) close() {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, pack := range o.packs {
		_ = pack.Close()
	}
	o.dirs, o.packs = nil, nil
}

// get returns an object, plumbing.ErrObjectNotFound or source.ErrTooLarge.
func (o *objects) get(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	found, err := o.find(hash)
	if errors.Is(err, plumbing.ErrObjectNotFound) {
		o.close() // git may have packed it since the packs were listed.
		found, err = o.find(hash)
	}
	return found, err
}

func (o *objects) find(hash plumbing.Hash) (plumbing.EncodedObject, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if err := o.load(); err != nil {
		return nil, err
	}
	for _, pack := range o.packs {
		if offset, err := pack.FindOffset(hash); err == nil {
			if size, err := pack.GetSizeByOffset(offset); err == nil && size > source.MaxFileSize {
				return nil, source.ErrTooLarge
			}
			return pack.GetByOffset(offset)
		}
	}
	name := hash.String()
	for _, dir := range o.dirs {
		if found, err := readLoose(filepath.Join(dir, name[:2], name[2:])); !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	return nil, fmt.Errorf("%w: %s", plumbing.ErrObjectNotFound, hash)
}

func readLoose(name string) (plumbing.EncodedObject, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader, err := objfile.NewReader(bufio.NewReader(file))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	defer reader.Close()
	kind, _, err := reader.Header()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	data, err := source.ReadAll(reader)
	if err != nil {
		return nil, err
	}
	found := &plumbing.MemoryObject{}
	found.SetType(kind)
	_, err = found.Write(data)
	return found, err
}

func (o *objects) blob(hash plumbing.Hash) ([]byte, error) {
	if hash == hashOf(plumbing.BlobObject, nil) {
		return nil, nil // `git add --intent-to-add` may name it without storing it.
	}
	found, err := o.get(hash)
	if err != nil {
		return nil, err
	}
	return contentOf(found)
}

func contentOf(encoded plumbing.EncodedObject) ([]byte, error) {
	reader, err := encoded.Reader()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	data := make([]byte, encoded.Size())
	_, err = io.ReadFull(reader, data)
	return data, err
}

// commit returns a commit, or the one that a tag names.
func (o *objects) commit(hash plumbing.Hash) (*object.Commit, error) {
	found, err := o.get(hash)
	if err != nil {
		return nil, err
	}
	if tag := (&object.Tag{}); tag.Decode(found) == nil {
		return o.commit(tag.Target)
	}
	commit := &object.Commit{}
	if err := commit.Decode(found); err != nil {
		return nil, fmt.Errorf("%s is not a commit", hash)
	}
	return commit, nil
}

// withPrefix lists the objects whose name starts with at least two lower-case hex digits.
func (o *objects) withPrefix(prefix string) ([]plumbing.Hash, error) {
	o.mutex.Lock()
	defer o.mutex.Unlock()
	if err := o.load(); err != nil {
		return nil, err
	}
	var found []plumbing.Hash
	for _, dir := range o.dirs {
		files, _ := os.ReadDir(filepath.Join(dir, prefix[:2]))
		for _, file := range files {
			found = append(found, plumbing.NewHash(prefix[:2]+file.Name()))
		}
	}
	firstByte := plumbing.NewHash(prefix[:2])[0]
	for _, pack := range o.packs {
		entries, err := pack.Entries()
		if err != nil {
			return nil, err
		}
		for entry, err := entries.Next(); err == nil && entry.Hash[0] <= firstByte; entry, err = entries.Next() {
			if entry.Hash[0] == firstByte {
				found = append(found, entry.Hash)
			}
		}
	}
	found = slices.DeleteFunc(found, func(hash plumbing.Hash) bool { return !strings.HasPrefix(hash.String(), prefix) })
	slices.SortFunc(found, func(a, b plumbing.Hash) int { return bytes.Compare(a[:], b[:]) })
	return slices.Compact(found), nil
}
