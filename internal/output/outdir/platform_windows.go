package outdir

import (
	"errors"
	"io/fs"
	"path/filepath"
	"syscall"
	"time"
)

const openFlags = 0

// lock holds a file that nobody else may open, since Windows cannot lock a folder. Windows deletes the file when
// the process ends, however it ends. A reader takes no lock, because it must write nothing.
func lock(dir string, exclusive bool) (unlock func(), err error) {
	const (
		deleteOnClose    = 0x04000000
		sharingViolation = syscall.Errno(32)
		pause            = 20 * time.Millisecond
	)
	if !exclusive {
		return func() {}, nil
	}
	name, err := syscall.UTF16PtrFromString(filepath.Join(dir, lockName))
	if err != nil {
		return nil, err
	}
	for denied := 0; ; time.Sleep(pause) {
		handle, err := syscall.CreateFile(name, syscall.GENERIC_READ, 0, nil, syscall.OPEN_ALWAYS,
			deleteOnClose|syscall.FILE_FLAG_OPEN_REPARSE_POINT, 0)
		switch {
		case err == nil:
			return func() { _ = syscall.CloseHandle(handle) }, nil
		case errors.Is(err, sharingViolation):
		case errors.Is(err, syscall.ERROR_ACCESS_DENIED) && denied < 50:
			denied++ // Windows also denies access while it deletes the last holder's file.
		default:
			return nil, err
		}
	}
}

// canExecute is true for every file, because Windows has no executable bit.
func canExecute(fs.FileInfo) bool { return true }
