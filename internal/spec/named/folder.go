package named

import (
	"errors"
	"io/fs"
	"slices"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Folder reads what an entry names where that may be many files, as a chart is. It holds each of them to the rules
// of [Reader.Read], since a link inside the folder can lead anywhere.
type Folder struct {
	source.FS
	reader *Reader
	entry  *tree.Node

	mutex sync.Mutex
	worst place
}

// Folder returns the file system through which to read what an entry names.
func (r *Reader) Folder(entry *tree.Node) *Folder {
	return &Folder{FS: r.files, reader: r, entry: entry}
}

// ReadFile implements source.FS.
func (f *Folder) ReadFile(name string) ([]byte, error) {
	place := f.reader.placeOf(name)
	var data []byte
	err := errors.New("it leads into git's own folder")
	if place != inGit {
		if data, err = readRegular(f.FS, name); err != nil {
			return nil, err
		}
	}
	if place == outside {
		f.reader.noteOutside(name, f.entry, false)
	}
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.worst = max(f.worst, place)
	return data, err
}

// ReadDir leaves out .git, which a chart has if it is a clone or a submodule.
func (f *Folder) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := f.FS.ReadDir(name)
	return slices.DeleteFunc(entries, func(entry fs.DirEntry) bool { return isGitName(entry.Name()) }), err
}

// Findings says whether the files that were read led outside the repository, or into git's folder.
func (f *Folder) Findings() diag.List {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	switch f.worst {
	case inGit:
		return diag.List{inGitFinding(f.entry)}
	case outside:
		return diag.List{outsideFinding(f.entry)}
	default:
		return nil
	}
}
