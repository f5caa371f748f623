package outdir

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
)

// apply writes everything into a staging folder first, so a full disk leaves the old output as it was. It then renames
// the files into place; a new folder moves with one rename. During the renames the ledger lists both the old and the
// new files, so if this build is killed, the next one still owns them all and can finish the work.
func apply(root *os.Root, s *surveyor, changes Changes, progress func(done, total int)) (err error) {
	if _, err := root.Lstat(stagingName); err == nil {
		if err := root.RemoveAll(stagingName); err != nil {
			return err
		}
	}
	arrivals, departures := s.top.arrivals(nil), s.top.departures(nil)
	if len(arrivals)+len(departures) == 0 {
		return nil
	}
	// The ledger's two files are moved into place last, so they are kept apart from the other new files.
	var closing []*node
	arrivals = slices.DeleteFunc(arrivals, func(n *node) bool {
		if isBookkeeping(n.path) {
			closing = append(closing, n)
		}
		return isBookkeeping(n.path)
	})
	opening, total := s.interimLedger(changes), len(changes.Added)+len(changes.Modified)
	if len(opening) > 0 { // it replaces both files, even one that was up to date
		total += 2*len(opening) - len(closing)
		closing = []*node{s.nodes[ManifestName], s.nodes[attributesName]}
	}

	if err := root.Mkdir(stagingName, 0o777); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, root.RemoveAll(stagingName)) }()
	staging, err := root.OpenRoot(stagingName)
	if err != nil {
		return err
	}
	defer staging.Close()
	// If the build is killed, this makes `git add` ignore what is left in the staging folder.
	if err := writeFile(staging, ".gitignore", &artifact.File{Data: []byte("*\n")}); err != nil {
		return err
	}

	w := writer{progress: progress, total: total}
	staged := slices.Concat(opening, arrivals, closing)
	if err := each(len(staged), func(i int) error { return w.write(staging, strconv.Itoa(i), staged[i]) }); err != nil {
		return err
	}
	place := func(i int) error { return root.Rename(stagingName+"/"+strconv.Itoa(i), staged[i].path) }
	firstArrival, firstClosing := len(opening), len(opening)+len(arrivals)
	for i := range firstArrival {
		if err := place(i); err != nil {
			return err
		}
	}
	// Stale files go first: a new file may need the same name, in another case or as a folder.
	if err := each(len(departures), func(i int) error { return remove(root, departures[i]) }); err != nil {
		return err
	}
	if err := each(len(arrivals), func(i int) error { return place(firstArrival + i) }); err != nil {
		return err
	}
	return each(len(closing), func(i int) error { return place(firstClosing + i) })
}

// interimLedger returns the manifest and .gitattributes that own the old files and the new, if any is needed.
func (s *surveyor) interimLedger(changes Changes) []*node {
	if s.nodes[ManifestName].state == current && s.nodes[attributesName].state == current || changes.Count() == 0 {
		return nil
	}
	files := [2]artifact.File{*s.nodes[ManifestName].want, *s.nodes[attributesName].want}
	if len(s.before.paths) > 0 {
		both := s.after
		both.paths, both.copies = slices.Concat(s.before.paths, both.paths), slices.Concat(s.before.copies, both.copies)
		files = both.files()
	}
	return []*node{{path: files[0].Path, want: &files[0]}, {path: files[1].Path, want: &files[1]}}
}

// arrivals lists the files to replace, and the topmost files and folders to create.
func (n *node) arrivals(list []*node) []*node {
	for _, child := range n.children {
		switch {
		case child.state == current:
			list = child.arrivals(list)
		case child.wanted():
			list = append(list, child)
		}
	}
	return list
}

// departures lists the topmost files and folders to remove.
func (n *node) departures(list []*node) []*node {
	for _, child := range n.children {
		if child.stale() {
			list = append(list, child)
		} else {
			list = child.departures(list)
		}
	}
	return list
}

// remove goes file by file, never by RemoveAll: a file that somebody has added since the survey must stay.
func remove(root *os.Root, n *node) error {
	if !n.stale() {
		return nil
	}
	if err := each(len(n.children), func(i int) error { return remove(root, n.children[i]) }); err != nil {
		return err
	}
	if err := root.Remove(n.path); !errors.Is(err, os.ErrNotExist) && !errors.Is(err, os.ErrExist) {
		return err
	}
	return nil
}

// writer writes files and counts them.
type writer struct {
	progress    func(done, total int)
	mutex       sync.Mutex
	done, total int
}

func (w *writer) write(parent *os.Root, name string, n *node) error {
	if n.want != nil {
		if err := writeFile(parent, name, n.want); err != nil {
			return renamed(err, n.path)
		}
		w.count()
		return nil
	}
	if err := parent.Mkdir(name, 0o777); err != nil {
		return renamed(err, n.path)
	}
	folder, err := parent.OpenRoot(name)
	if err != nil {
		return renamed(err, n.path)
	}
	defer folder.Close()
	return each(len(n.children), func(i int) error {
		if child := n.children[i]; child.wanted() {
			return w.write(folder, child.name(), child)
		}
		return nil
	})
}

func (w *writer) count() {
	if w.progress != nil {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.done++
		w.progress(w.done, w.total)
	}
}

// renamed makes an error name the user's file rather than its place in the staging folder.
func renamed(err error, path string) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		return &os.PathError{Op: "write", Path: path, Err: pathErr.Err}
	}
	return err
}

func writeFile(folder *os.Root, name string, file *artifact.File) error {
	mode := os.FileMode(0o666)
	if file.Executable {
		mode = 0o777
	}
	created, err := folder.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL|openFlags, mode)
	if err != nil {
		return err
	}
	_, err = created.Write(file.Data)
	return errors.Join(err, created.Close())
}
