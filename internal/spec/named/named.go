// Package named reads the files that a spec names. Nothing else may, because a pull request can change the spec, and
// so can ask for any file of the machine that builds it.
//
// A file in git's own folder is refused, and so is one that is not regular. One outside the repository is read, with
// a warning, and its text is kept out of findings and diffs. What goes to the output is searched for credentials.
package named

import (
	"bytes"
	"errors"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/spec/secret"
)

// Use says what becomes of a file, which decides how it is parsed and searched for credentials.
type Use uint8

// The uses.
const (
	// Copy goes to the output as it is. It is parsed as Kubernetes would, if it is named as YAML or JSON.
	Copy Use = iota
	// Values is YAML that is merged into a chart's values. It is parsed as Helm would, whatever its name.
	Values
	// Base is a part of the spec.
	Base
	// Constraints is CUE that judges the output, and does not go into it. It is not parsed.
	Constraints
)

// File is a file that a spec names. Its content is shared, and must not be changed.
type File struct {
	// Location is the path that it was read from.
	Location string
	// Data is UTF-8 with LF line ends if the file is text, so that the output is the same on every OS.
	Data      []byte
	Documents []*tree.Node
	// Parts are the other files of a base or a spec in CUE.
	Parts []string
}

// Reader reads the files that one spec names. It is safe for concurrent use.
type Reader struct {
	files    source.FS
	workTree func() (source.WorkTree, bool)

	mutex sync.Mutex
	read  map[reading]func() (*File, diag.List, error)
	// outside maps each location that lies outside the repository to the first entry that led there.
	outside map[string]*tree.Node
	// leadOutside holds the origins of all such entries.
	leadOutside   map[*tree.Origin]bool
	copiesOutside bool
}

type reading struct {
	location string
	use      Use
}

// NewReader returns the reader for the spec in a file.
func NewReader(files source.FS, spec string) *Reader {
	r := Trusting(files)
	r.workTree = sync.OnceValues(func() (source.WorkTree, bool) { return workTreeOf(spec) })
	return r
}

// Trusting returns a reader for the files that a command line names, which may lie outside any repository.
func Trusting(files source.FS) *Reader {
	return &Reader{
		files: files, workTree: func() (source.WorkTree, bool) { return source.WorkTree{}, false },
		read:    map[reading]func() (*File, diag.List, error){},
		outside: map[string]*tree.Node{}, leadOutside: map[*tree.Origin]bool{},
	}
}

// Location returns the path of the file that an entry names, which is relative to the file that the entry stands in.
func Location(entry *tree.Node) string {
	from := ""
	if origin := entry.From().Written(); origin != nil {
		from = origin.File
	}
	return source.Resolve(from, entry.Text)
}

// From returns an entry's path as it would be written in another file, with forward slashes.
func From(file string, entry *tree.Node) string {
	origin := entry.From().Written()
	if origin == nil || filepath.Dir(origin.File) == filepath.Dir(file) || rooted.MatchString(entry.Text) {
		return entry.Text
	}
	folder, _ := filepath.Abs(filepath.Dir(file))
	location, _ := filepath.Abs(Location(entry))
	if relative, err := filepath.Rel(folder, location); err == nil {
		location = relative
	}
	return filepath.ToSlash(location)
}

// rooted matches what is relative to no file: an absolute path of any OS, a URL, or nothing.
var rooted = regexp.MustCompile(`^([A-Za-z][A-Za-z0-9+]*:)?[/\\]|^$`)

// Read reads the file that an entry of the spec names. The file is nil if it cannot be read, or if the entry is not
// text, which the type check has reported.
func (r *Reader) Read(entry *tree.Node, use Use) (*File, diag.List) {
	if !entry.IsScalar() {
		return nil, nil
	}
	location := Location(entry)
	place := r.placeOf(location)
	if place == inGit {
		return nil, diag.List{inGitFinding(entry)}
	}
	file, found, err := r.once(reading{location, use})()
	switch {
	case err != nil && place == outside:
		return nil, diag.List{unreadable(entry, err)}
	case err != nil:
		return nil, diag.List{unreadable(entry, err).Suggest(entry.Text, r.siblings(entry))}
	case place == outside:
		r.noteOutside(location, entry, use != Constraints)
		return file, append(diag.List{outsideFinding(entry)}, found...)
	}
	return file, slices.Clone(found)
}

// once reads and searches a file only once, however many machines or environments name it.
func (r *Reader) once(key reading) func() (*File, diag.List, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.read[key] == nil {
		var file *File
		var found diag.List
		read := sync.OnceValue(func() error {
			data, err := readRegular(r.files, key.location)
			if err == nil && key.use == Base {
				file, found = r.Spec(key.location, data)
			} else if err == nil {
				file, found = parse(key.location, data, key.use)
			}
			return err
		})
		r.read[key] = func() (*File, diag.List, error) {
			err := read()
			return file, found, err
		}
	}
	return r.read[key]
}

// readRegular looks before it opens: opening a named pipe waits for a writer, and a device may never end.
func readRegular(files source.FS, location string) ([]byte, error) {
	if info, err := files.Stat(location); err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		return nil, errors.New("it is not a regular file")
	}
	return files.ReadFile(location)
}

// IsYAML reports whether a file's name says that it is YAML.
func IsYAML(name string) bool {
	return slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(name)))
}

func parse(location string, data []byte, use Use) (file *File, found diag.List) {
	file = &File{Location: location, Data: load.Text(data)}
	if !utf8.Valid(file.Data) || bytes.IndexByte(file.Data, 0) >= 0 {
		file.Data = data
	}
	switch use {
	case Copy:
		documents, faults := load.YAML(location, file.Data, load.Kubernetes)
		if IsYAML(location) || path.Ext(location) == ".json" {
			file.Documents, found = documents, faults
		}
		found.Add(secret.InFile(location, file.Data, documents)...)
	case Values:
		file.Documents, found = load.YAML(location, file.Data, load.Kubernetes)
		for _, document := range file.Documents {
			found.Add(secret.InValues(document)...)
		}
	case Base, Constraints:
	}
	return file, found
}
