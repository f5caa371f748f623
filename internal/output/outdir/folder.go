package outdir

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

// Folder is one level of existing output, on disk or in a git tree. It must be safe for concurrent use.
type Folder interface {
	// List describes the entries, without following links.
	List() ([]fs.FileInfo, error)
	// Alias describes the entry that a name opens although List does not show that name, as happens on a file system
	// that ignores case. It returns nil if there is none.
	Alias(name string) fs.FileInfo
	Enter(name string) (Folder, error)
	Read(file fs.FileInfo) ([]byte, error)
	// Holds reports whether a file has exactly this content.
	Holds(file fs.FileInfo, data []byte) (bool, error)
	Close() error
}

// maxRead bounds what is read of one file: the largest that a spec may ship, with every line ending doubled.
const maxRead = 2 * source.MaxFileSize

type diskFolder struct{ *os.Root }

func (d diskFolder) List() ([]fs.FileInfo, error) {
	dir, err := d.OpenFile(".", os.O_RDONLY|openFlags, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	return dir.Readdir(-1)
}

func (d diskFolder) Alias(name string) fs.FileInfo {
	info, err := d.Lstat(name)
	if err != nil {
		return nil
	}
	return info
}

func (d diskFolder) Enter(name string) (Folder, error) {
	root, err := d.OpenRoot(name)
	return diskFolder{root}, err
}

func (d diskFolder) Read(info fs.FileInfo) ([]byte, error) {
	file, err := d.OpenFile(info.Name(), os.O_RDONLY|openFlags, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, min(info.Size(), maxRead))
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil
	}
	return data[:n], err
}

func (d diskFolder) Holds(info fs.FileInfo, data []byte) (bool, error) {
	if info.Size() != int64(len(data)) {
		return false, nil
	}
	held, err := d.Read(info)
	return bytes.Equal(held, data), err
}
