package render

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	"helm.sh/helm/v4/pkg/ignore"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

// The limits hold for a chart and all its subcharts together. The size is Helm's own.
const (
	maxBytes   = 100 << 20
	maxEntries = 20_000
	maxDepth   = 32
)

var (
	errTooLarge = fmt.Errorf("unpacked, it is larger than %d MiB", maxBytes>>20)
	errTooMany  = fmt.Errorf("it has more than %d files, or folders more than %d deep", maxEntries, maxDepth)
)

// collector gathers a chart's files as Helm's loader would, but from a source.FS and within one budget.
type collector struct {
	fs             source.FS
	files          []*archive.BufferedFile
	bytes, entries int64
}

func readFiles(files source.FS, name string) ([]*archive.BufferedFile, error) {
	info, err := files.Stat(name)
	if err != nil {
		return nil, err
	}
	c := &collector{fs: files}
	if !info.IsDir() {
		data, err := c.read(name, info)
		if err == nil {
			err = c.unpack("", data)
		}
		return c.files, err
	}
	rules := ignore.Empty()
	if data, err := files.ReadFile(filepath.Join(name, ignore.HelmIgnore)); err == nil {
		if rules, err = ignore.Parse(bytes.NewReader(data)); err != nil {
			return nil, fmt.Errorf("%s: %w", ignore.HelmIgnore, err)
		}
	}
	if _, err := files.Stat(filepath.Join(name, "Chart.yaml")); err != nil {
		return nil, errors.New("the folder has no Chart.yaml")
	}
	rules.AddDefaults()
	err = c.walk(name, "", rules)
	return c.files, err
}

func (c *collector) walk(root, folder string, rules *ignore.Rules) error {
	entries, err := c.fs.ReadDir(filepath.Join(root, filepath.FromSlash(folder)))
	if err != nil {
		return fmt.Errorf("%s: %s", folder, reason(err))
	}
	for _, entry := range entries {
		name := path.Join(folder, entry.Name())
		if err := c.count(name); err != nil {
			return err
		}
		full := filepath.Join(root, filepath.FromSlash(name))
		info, err := c.fs.Stat(full) // Helm follows symbolic links
		switch {
		case err != nil:
			err = fmt.Errorf("%s: %s", name, reason(err))
		case rules.Ignore(name, info):
		case info.IsDir():
			err = c.walk(root, name, rules)
		default:
			var data []byte
			if data, err = c.read(full, info); err != nil {
				return fmt.Errorf("%s: %s", name, reason(err))
			}
			err = c.add(name, bytes.TrimPrefix(data, []byte("\uFEFF")))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (c *collector) count(name string) error {
	if c.entries++; c.entries > maxEntries || strings.Count(name, "/") > maxDepth {
		return errTooMany
	}
	return nil
}

func (c *collector) read(name string, info fs.FileInfo) ([]byte, error) {
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	data, err := c.fs.ReadFile(name)
	if c.bytes += int64(len(data)); c.bytes > maxBytes {
		return nil, errTooLarge
	}
	return data, err
}

// add unpacks a subchart's archive itself: Helm would give each nested archive a budget of its own.
func (c *collector) add(name string, data []byte) error {
	if !isSubchartArchive(name) {
		c.files = append(c.files, &archive.BufferedFile{Name: name, Data: data})
		return nil
	}
	err := c.unpack(name+".d/", data)
	if err != nil && !errors.Is(err, errTooLarge) && !errors.Is(err, errTooMany) {
		return fmt.Errorf("%s: %w", path.Base(name), err)
	}
	return err
}

func isSubchartArchive(name string) bool {
	parts := strings.Split(name, "/")
	for i := 0; i < len(parts); i += 2 {
		if parts[i] != "charts" || i+1 == len(parts) || strings.IndexAny(parts[i+1], "_.") == 0 {
			return false
		}
	}
	return path.Ext(name) == ".tgz"
}

func (c *collector) unpack(folder string, data []byte) error {
	// Helm counts the bytes of files alone, so an archive of empty files could be endless.
	stream, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return errors.New("it is not a gzip archive")
	}
	size, err := io.Copy(io.Discard, io.LimitReader(stream, maxBytes-c.bytes+1))
	if c.bytes += size; c.bytes > maxBytes {
		return errTooLarge
	}
	files, tarErr := archive.LoadArchiveFiles(bytes.NewReader(data))
	switch {
	case tarErr != nil && err != nil:
		return errors.New("the archive is damaged or cut short")
	case tarErr != nil:
		return errors.New(strings.TrimPrefix(tarErr.Error(), "archive/tar: "))
	}
	for _, file := range files {
		if err := c.count(folder + file.Name); err != nil {
			return err
		}
		if err := c.add(folder+file.Name, file.Data); err != nil {
			return err
		}
	}
	return nil
}

// reason leaves out the operation and the path, which the message has in the user's own form.
func reason(err error) string {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err.Error()
	}
	return err.Error()
}
