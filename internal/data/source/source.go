// Package source gives access to a user's files: on disk, unsaved in an editor, or in an old git revision.
package source

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// MaxFileSize bounds every file that nodecfg reads.
const MaxFileSize = 32 << 20

// ErrTooLarge reports a file beyond MaxFileSize.
var ErrTooLarge = errors.New("the file is larger than 32 MiB")

// FS reads files by operating-system path. Unlike an fs.FS, it takes absolute paths and "..".
type FS interface {
	ReadFile(name string) ([]byte, error)
	ReadDir(name string) ([]fs.DirEntry, error)
	Stat(name string) (fs.FileInfo, error)
}

// Disk is the real file system.
type Disk struct{}

// ReadFile reads at most MaxFileSize bytes.
func (Disk) ReadFile(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 { // a pipe, or a file of /proc
		return ReadAll(file)
	}
	if info.Size() > MaxFileSize {
		return nil, ErrTooLarge
	}
	data := make([]byte, info.Size())
	length, err := io.ReadFull(file, data)
	if errors.Is(err, io.ErrUnexpectedEOF) { // a file of /sys is shorter than it says
		err = nil
	}
	return data[:length], err
}

// ReadDir implements FS.
func (Disk) ReadDir(name string) ([]fs.DirEntry, error) { return os.ReadDir(name) }

// Stat implements FS.
func (Disk) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// ReadAll reads a stream of at most MaxFileSize bytes.
func ReadAll(reader io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(reader, MaxFileSize+1))
	if len(data) > MaxFileSize {
		return nil, ErrTooLarge
	}
	return data, err
}

// Overlay reads Files, by clean path, in place of what FS holds.
type Overlay struct {
	FS
	Files map[string][]byte
}

// ReadFile implements FS.
func (o Overlay) ReadFile(name string) ([]byte, error) {
	if data, ok := o.Files[filepath.Clean(name)]; ok {
		return data, nil
	}
	return o.FS.ReadFile(name)
}

// Resolve turns a path written in the file from, with either kind of slash, into a path to read.
func Resolve(from, written string) string {
	path := filepath.FromSlash(strings.ReplaceAll(written, `\`, "/"))
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(filepath.Dir(from), path)
}
