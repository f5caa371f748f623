package doctor

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	securejoin "github.com/cyphar/filepath-securejoin"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// disk is the machine's file system. As a [source.FS] it takes names below root, and follows a link as the machine
// would, so that none leads out of a copy.
type disk struct {
	root string
	// live is set on the machine itself. In a copy, what is absent is unknown.
	live bool
	// skipped are the files that exist, but could not be read.
	skipped []diag.Skipped
}

// name returns the file that stands for a path of the machine.
func (d *disk) name(place string) string { return filepath.Join(d.root, path.Join("/", place)) }

func (d *disk) resolve(name string) (string, error) {
	root, err := filepath.Abs(d.root)
	inside, relErr := filepath.Rel(d.root, name)
	if err = errors.Join(err, relErr); err != nil {
		return "", err
	}
	return securejoin.SecureJoin(root, inside)
}

// Stat implements source.FS.
func (d *disk) Stat(name string) (fs.FileInfo, error) {
	resolved, err := d.resolve(name)
	if err != nil {
		return nil, err
	}
	return os.Stat(resolved)
}

// ReadDir implements source.FS.
func (d *disk) ReadDir(name string) ([]fs.DirEntry, error) {
	resolved, err := d.resolve(name)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(resolved)
	d.note(name, err)
	return entries, err
}

var errIrregular = errors.New("it is no regular file")

// ReadFile implements source.FS. It opens no pipe and no device.
func (d *disk) ReadFile(name string) (data []byte, err error) {
	info, err := d.Stat(name)
	if err == nil && !info.Mode().IsRegular() {
		return nil, errIrregular
	}
	if err == nil {
		resolved, _ := d.resolve(name) // Stat has resolved it
		data, err = source.Disk{}.ReadFile(resolved)
	}
	d.note(name, err)
	return data, err
}

func (d *disk) note(name string, err error) {
	switch {
	case errors.Is(err, fs.ErrPermission):
		d.skipped = append(d.skipped, diag.Skipped{File: name, Line: 1,
			Reason: "permission denied: run doctor as root"})
	case errors.Is(err, source.ErrTooLarge):
		d.skipped = append(d.skipped, diag.Skipped{File: name, Line: 1, Reason: err.Error()})
	}
}

// The methods below take a path of the machine.

func (d *disk) document(place string) (source.Document, bool) {
	data, err := d.ReadFile(d.name(place))
	return source.Document{Name: d.name(place), Path: place, Data: data}, err == nil
}

func (d *disk) text(place string) string {
	document, _ := d.document(place)
	return strings.TrimSpace(string(document.Data))
}

func (d *disk) has(place string) bool {
	_, err := d.Stat(d.name(place))
	return err == nil
}

// lacks reports whether it is certain that nothing is there.
func (d *disk) lacks(place string) bool {
	_, err := d.Stat(d.name(place))
	return d.live && errors.Is(err, fs.ErrNotExist)
}

// list returns the names in a folder, in order.
func (d *disk) list(place string) (names []string) {
	entries, _ := d.ReadDir(d.name(place)) // what cannot be listed is unknown
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// link returns where a link points, or "".
func (d *disk) link(place string) string {
	folder, err := d.resolve(d.name(path.Dir(place)))
	if err != nil {
		return ""
	}
	target, _ := os.Readlink(filepath.Join(folder, path.Base(place)))
	return target
}

// rows returns the words of each line of a file.
func (d *disk) rows(place string) (rows [][]string) {
	document, _ := d.document(place)
	for line := range strings.Lines(string(document.Data)) {
		rows = append(rows, strings.Fields(line))
	}
	return rows
}

// at returns a line of a file as the origin of a fact.
func (d *disk) at(place string, line int) *tree.Origin {
	return &tree.Origin{File: d.name(place), Value: tree.Span{Line: int32(line), Column: 1}}
}

// record returns a fact whose fields are texts, given as pairs of a key and a value. An empty value is left out.
func record(at *tree.Origin, pairs ...string) *tree.Node {
	fact := tree.NewMap(at)
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			fact = fact.With(pairs[i], tree.NewString(pairs[i+1], at))
		}
	}
	return fact
}

func listOf(facts []*tree.Node) *tree.Node { return tree.NewList(nil, facts...).OrNil() }
