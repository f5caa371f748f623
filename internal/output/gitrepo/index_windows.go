package gitrepo

import (
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/index"
)

// addFileIdentity adds what else git compares to see that a file is unchanged.
func addFileIdentity(e *index.Entry, _ *os.File, info fs.FileInfo) {
	if attributes, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		e.CreatedAt = time.Unix(0, attributes.CreationTime.Nanoseconds())
	}
}
