package gitrepo

import (
	"bytes"
	"crypto/sha1"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-git/go-git/v5/plumbing"
	"github.com/go-git/go-git/v5/plumbing/format/index"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/output/outdir"
)

// staged is git's index. Its optional extensions are caches, which git rebuilds once they are dropped.
type staged struct {
	*index.Index
	// encoded is the index as it was read, without its extensions.
	encoded []byte
	written time.Time
}

func (r *repository) indexFile() string { return filepath.Join(r.gitDir, "index") }

func (r *repository) readIndex() (*staged, error) {
	s := &staged{Index: &index.Index{Version: 2}}
	info, err := os.Stat(r.indexFile())
	if errors.Is(err, fs.ErrNotExist) {
		return s, nil
	}
	data, err := os.ReadFile(r.indexFile())
	if err != nil || info == nil {
		return nil, errors.Join(errors.New("cannot read git's index"), err)
	}
	s.written = info.ModTime()
	err = index.NewDecoder(bytes.NewReader(data)).Decode(s.Index)
	skipsChecksum := bytes.HasSuffix(data, plumbing.ZeroHash[:]) // index.skipHash
	if err != nil && (!skipsChecksum || !errors.Is(err, index.ErrInvalidChecksum)) {
		return nil, unfaithful("the index is split, sparse or damaged")
	}
	if slices.ContainsFunc(s.Entries, func(e *index.Entry) bool { return e.Stage != 0 }) {
		return nil, unfaithful("the index holds conflicts, which you must resolve first")
	}
	if s.encoded, err = s.encode(); err != nil || !bytes.HasPrefix(data, s.encoded[:len(s.encoded)-sha1.Size]) {
		return nil, unfaithful("the index holds marks that only git keeps, such as assume-unchanged")
	}
	return s, nil
}

func (s *staged) encode() ([]byte, error) {
	var encoded bytes.Buffer
	err := index.NewEncoder(&encoded).Encode(s.Index)
	return encoded.Bytes(), err
}

// leftovers lists own files that were staged but never committed, and that the build no longer gives.
func (c *committer) leftovers(s *staged, f *folder) ([]string, error) {
	manifest, err := s.Entry(path.Join(f.prefix, outdir.ManifestName))
	if errors.Is(err, index.ErrEntryNotFound) || manifest.Hash == f.oldManifest {
		return nil, nil
	}
	tree := newTree(c.objects, plumbing.ZeroHash)
	for _, e := range s.Entries {
		if f.prefix == "" || strings.HasPrefix(e.Name, f.prefix+"/") {
			if err := tree.set(e.Name, e.Mode, e.Hash); err != nil {
				return nil, err
			}
		}
	}
	plan, err := tree.plan(f.prefix, f.Dir, f.Output)
	return plan.Removed, err
}

// updatedIndex returns the index with nodecfg's files as committed and all else as it was, or nil if nothing changes.
func (c *committer) updatedIndex() ([]byte, error) {
	s, err := c.readIndex()
	if err != nil {
		return nil, err
	}
	// Drop an entry if it is nodecfg's, if it is a file where nodecfg has a folder, or the other way round.
	gone, files := map[string]bool{}, map[string]bool{}
	var own []*index.Entry
	for _, f := range c.folders {
		leftovers, err := c.leftovers(s, f)
		if err != nil {
			return nil, err
		}
		for _, name := range slices.Concat(f.plan.Removed, leftovers) {
			gone[path.Join(f.prefix, name)] = true
		}
		for _, file := range f.plan.Files {
			e := c.indexEntry(f.prefix, file)
			own, files[e.Name] = append(own, e), true
			for dir := path.Dir(e.Name); dir != "."; dir = path.Dir(dir) {
				gone[dir] = true
			}
		}
	}
	s.Entries = slices.DeleteFunc(s.Entries, func(e *index.Entry) bool {
		name := e.Name
		for name != "." && !files[name] {
			name = path.Dir(name)
		}
		return gone[e.Name] || name != "."
	})
	for _, e := range s.Entries {
		c.exposeRacyEdit(e, s.written)
	}
	s.Entries = append(s.Entries, own...)
	encoded, err := s.encode()
	if bytes.Equal(encoded, s.encoded) {
		return nil, err
	}
	return encoded, err
}

// indexEntry records the file's times and size only if the file still holds what is committed. Without them, git
// compares the content, and so notices the edit.
func (c *committer) indexEntry(prefix string, file artifact.File) *index.Entry {
	hash := hashOf(plumbing.BlobObject, file.Data)
	e := &index.Entry{Name: path.Join(prefix, file.Path), Mode: modeOf(file), Hash: hash}
	opened, err := os.Open(filepath.Join(c.top, e.Name))
	if err != nil {
		return e
	}
	defer opened.Close()
	info, err := opened.Stat()
	if err != nil || info.Size() != int64(len(file.Data)) {
		return e
	}
	data := make([]byte, len(file.Data))
	if _, err := io.ReadFull(opened, data); err == nil && bytes.Equal(data, file.Data) {
		e.ModifiedAt, e.Size = info.ModTime(), uint32(info.Size())
		addFileIdentity(e, opened, info)
	}
	return e
}

// exposeRacyEdit handles a file that was edited in the same second as the old index was written. Its recorded time
// still matches, so with a newer index git would take it for unchanged: https://git-scm.com/docs/racy-git
func (c *committer) exposeRacyEdit(e *index.Entry, indexWritten time.Time) {
	if !e.Mode.IsFile() || e.ModifiedAt.Unix() < indexWritten.Unix() {
		return
	}
	data, err := os.ReadFile(filepath.Join(c.top, e.Name))
	if err != nil || hashOf(plumbing.BlobObject, data) != e.Hash {
		e.Size = 0
	}
}
