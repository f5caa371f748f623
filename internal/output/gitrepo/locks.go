package gitrepo

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

// lockMark is the whole content of each git lock that nodecfg takes.
const lockMark = "locked by nodecfg; if none is running, delete this file"

// locks holds git's lock files. nodecfg takes them only while it holds a lock of its own, which the OS releases when
// the process ends. So a git lock that already exists and contains lockMark was left by a killed build, and can be
// taken over.
type locks struct {
	// dir is nodecfg's folder in the git directory.
	dir  string
	own  *flock.Flock
	held []string
	// temporaries have fixed names, so that each build also clears away those of a killed one.
	temporaries []string

	// mutex keeps a signal from removing the locks while one is being taken, or the commit is being put in place.
	mutex        sync.Mutex
	stopWatching func()
}

func (r *repository) lock() (*locks, error) {
	l := &locks{dir: filepath.Join(r.commonDir, "nodecfg")}
	if err := os.MkdirAll(l.dir, 0o777); err != nil {
		return nil, err
	}
	pack, index := temporaryPack(r.objects.dir)
	l.temporaries = []string{pack, index, l.temporary("mark"), l.temporary("index"), l.temporary("ref")}
	l.own = flock.New(filepath.Join(l.dir, "mutex"), flock.SetPermissions(0o666))
	if err := l.own.Lock(); err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", l.own.Path(), err)
	}
	l.stopWatching = l.releaseOnSignal()
	return l, nil
}

// take locks one of git's files. It waits a moment, since editors run `git status`, which locks the index.
func (l *locks) take(file string) error {
	const patience, pause = time.Second, 20 * time.Millisecond
	name := file + ".lock"
	if slices.Contains(l.held, name) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	for start := time.Now(); ; time.Sleep(pause) {
		switch err := l.try(name); {
		case !errors.Is(err, fs.ErrExist):
			return err
		case time.Since(start) > patience:
			return fmt.Errorf("%s exists, so git is at work here: "+
				"try again when it is done, or delete the file if no git is running", name)
		}
	}
}

func (l *locks) try(name string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	err := l.create(name)
	if err == nil || errors.Is(err, fs.ErrExist) && source.ReadLine(name) == lockMark {
		l.held = append(l.held, name)
		return nil
	}
	return err
}

// create makes a lock file as a hard link to a file that holds lockMark, so that the lock is never seen empty.
func (l *locks) create(name string) error {
	mark := l.temporary("mark")
	_ = os.Remove(mark)
	if err := os.WriteFile(mark, []byte(lockMark+"\n"), 0o666); err != nil {
		return err
	}
	if err := os.Link(mark, name); err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// The file system has no hard links.
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(lockMark + "\n")
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(name)
	}
	return err
}

func (l *locks) temporary(name string) string { return filepath.Join(l.dir, name+".tmp") }

// rename moves files into place. A signal comes either before all of them or after.
func (l *locks) rename(pairs [][2]string) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, pair := range pairs {
		if err := os.Rename(pair[0], pair[1]); err != nil {
			return err
		}
	}
	return nil
}

// remove needs the mutex. It forgets the locks, since git may take them again at once.
func (l *locks) remove() {
	for _, name := range slices.Concat(l.held, l.temporaries) {
		_ = os.Remove(name)
	}
	l.held = nil
}

func (l *locks) release() {
	l.mutex.Lock()
	l.remove()
	l.mutex.Unlock()
	l.stopWatching()
	_ = l.own.Close()
}
