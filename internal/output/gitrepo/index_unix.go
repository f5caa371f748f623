//go:build unix

package gitrepo

import (
	"io/fs"
	"os"
	"time"

	"github.com/go-git/go-git/v5/plumbing/format/index"
	"golang.org/x/sys/unix"
)

// addFileIdentity adds what else git compares to see that a file is unchanged.
func addFileIdentity(e *index.Entry, file *os.File, _ fs.FileInfo) {
	var stat unix.Stat_t
	if unix.Fstat(int(file.Fd()), &stat) == nil {
		e.CreatedAt = time.Unix(stat.Ctim.Unix())
		e.Dev, e.Inode, e.UID, e.GID = uint32(stat.Dev), uint32(stat.Ino), stat.Uid, stat.Gid
	}
}
