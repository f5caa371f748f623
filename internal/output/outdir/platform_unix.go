//go:build !windows

package outdir

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/gofrs/flock"
)

// openFlags saves four system calls per file, with which package os would switch it to non-blocking mode and back.
const openFlags = syscall.O_NONBLOCK

// lock locks the folder itself, so there is no lock file to leave behind.
func lock(dir string, exclusive bool) (unlock func(), err error) {
	folder := flock.New(dir, flock.SetFlag(os.O_RDONLY))
	if exclusive {
		err = folder.Lock()
	} else {
		err = folder.RLock()
	}
	// Some network file systems have no locks, and a build there is better than none.
	if errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.ENOLCK) {
		err = nil
	}
	return func() { _ = folder.Close() }, err
}

func canExecute(file fs.FileInfo) bool { return file.Mode()&0o100 != 0 }
