package containerd

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/kube"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// maxFiles bounds the files that one config.toml brings in, and the folders that its patterns make us list.
const maxFiles = 200

// Files is one machine's hand-written files, parsed. What they mean depends on the release: see [Files.Run].
type Files struct {
	// Checked lists each file that was read, and Faults what is wrong with them for every release.
	Checked []diag.Checked
	Faults  diag.List

	fs source.FS
	// root is the folder that stands for the machine's /. It is empty where the files are copies that lie elsewhere.
	root           string
	configs, hosts []file
	// partial is set where not all of the configuration is at hand, and broken where some does not parse.
	partial, broken bool
	// certs says that there is a hosts.toml in the usual place.
	certs bool
}

type file struct {
	source.Document
	table *tree.Node
}

// Read reads documents that [Recognise] knows, as the files of one machine. It follows a config.toml's imports as far
// as they lie beside it.
func Read(files source.FS, documents ...source.Document) *Files {
	f := &Files{fs: files}
	// A drop-in comes after the file that may import it.
	documents = slices.Clone(documents)
	slices.SortStableFunc(documents, func(a, b source.Document) int { return rank(a) - rank(b) })
	for _, document := range documents {
		if Recognise(document) == HostsKind {
			f.addHosts(document)
		} else {
			f.addConfig(document)
		}
	}
	if len(f.configs) > 0 {
		first := f.configs[0].Document
		f.partial = f.partial || rank(first) > 1
		f.certs = !first.Embedded && len(f.glob(filepath.Join(filepath.Dir(first.Name), "certs.d", "*", HostsFile))) > 0
	}
	return f
}

// rank is 0 for a config.toml, 2 for a file in a folder of drop-ins, and 1 for any other.
func rank(document source.Document) int {
	switch name := filepath.ToSlash(document.Path); {
	case strings.HasSuffix(path.Dir(name), ".d"):
		return 2
	case path.Base(name) == "config.toml":
		return 0
	}
	return 1
}

// ReadMachine reads the files of the machine whose / is the folder root. config is config.toml's path on the machine.
// It returns nil if that file is absent.
func ReadMachine(files source.FS, root, config string) *Files {
	f := &Files{fs: files, root: root}
	name := filepath.Join(root, config)
	data, err := files.ReadFile(name)
	if err != nil {
		return nil
	}
	f.addConfig(source.Document{Name: name, Path: config, Data: data})
	usual := CertsFolder(kube.Linux)
	folders := []string{usual}
	if config, _ := f.Run(f.Candidates()[0], kube.Linux); config != nil {
		folders = append(folders, filepath.SplitList(config.Get("$cri.registry.config_path").Str())...)
	}
	for _, folder := range folders {
		for _, name := range f.glob(filepath.Join(root, folder, "*", HostsFile)) {
			if data, err := files.ReadFile(name); err == nil && !f.has(name) {
				f.addHosts(source.Document{Name: name, Path: name, Data: data})
				f.certs = f.certs || folder == usual
			}
		}
	}
	return f
}

func (f *Files) has(name string) bool {
	return slices.ContainsFunc(f.Checked, func(c diag.Checked) bool { return filepath.Clean(c.File) == name })
}

func (f *Files) parse(document source.Document, kind Kind) *tree.Node {
	table, found := load.TOML(document.Name, document.Data)
	f.Checked = append(f.Checked, diag.Checked{File: document.Name, Line: 1, Kind: string(kind)})
	f.Faults.Add(found...)
	return load.Holes(table)
}

func (f *Files) addHosts(document source.Document) {
	if table := f.parse(document, HostsKind); table != nil {
		f.hosts = append(f.hosts, file{document, table})
	}
}

// addConfig reads a file and then its imports, level by level, as containerd does.
func (f *Files) addConfig(first source.Document) {
	if !first.Embedded && f.has(filepath.Clean(first.Name)) {
		return
	}
	queued := []string{filepath.Clean(first.Name)}
	for pending := []source.Document{first}; len(pending) > 0; pending = pending[1:] {
		document := pending[0]
		table := f.parse(document, ConfigKind)
		if f.partial = f.partial || document.Partial || table.Get("imports").Is(tree.Unknown); table == nil {
			f.broken = true
			continue
		}
		f.configs = append(f.configs, file{document, table})
		for _, entry := range table.Get("imports").List() {
			for _, name := range f.resolve(first, document, entry) {
				if slices.Contains(queued, name) {
					continue
				}
				if queued = append(queued, name); len(queued) > maxFiles {
					f.Faults.Add(diag.Errorf("input-limit",
						"the imports come to more than %d files", maxFiles).At(entry).
						Helpf("narrow the pattern"))
					f.broken = true
					return
				}
				if data, ok := f.readImport(name, entry); ok {
					pending = append(pending, source.Document{Name: name, Path: name, Data: data})
				}
			}
		}
	}
}

// resolve returns the files here that an entry of `imports` stands for.
func (f *Files) resolve(first, parent source.Document, entry *tree.Node) []string {
	if !entry.Is(tree.String) || first.Embedded {
		f.partial = true
		return nil
	}
	written := path.Clean(strings.ReplaceAll(entry.Text, `\`, "/"))
	name := filepath.Join(filepath.Dir(parent.Name), written)
	if path.IsAbs(written) || len(written) > 1 && written[1] == ':' {
		i := strings.LastIndex(written, "/containerd/")
		switch {
		case f.root != "":
			name = filepath.Join(f.root, written)
		case i >= 0: // the folder of config.toml stands for the machine's /etc/containerd
			name = filepath.Join(filepath.Dir(first.Name), written[i+len("/containerd/"):])
		default:
			f.partial = true
			return nil
		}
	}
	if !strings.Contains(written, "*") {
		return []string{name}
	}
	// A folder of copies need not have all that the machine has.
	f.partial = f.partial || f.root == ""
	return f.glob(name)
}

func (f *Files) readImport(name string, entry *tree.Node) ([]byte, bool) {
	info, err := f.fs.Stat(name)
	var data []byte
	if err == nil && info.Mode().IsRegular() {
		if data, err = f.fs.ReadFile(name); err == nil {
			return data, true
		}
	}
	f.partial = true
	const rule = "containerd-import-missing"
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case err == nil && info.IsDir():
		f.Faults.Add(diag.Errorf(rule, "the import `%s` is a folder; containerd would exit at start", entry.Text).
			At(entry).Helpf("name its files with a pattern, as in `conf.d/*.toml`"))
	case missing && f.root != "":
		f.Faults.Add(diag.Errorf(rule, "the import `%s` does not exist; containerd would exit at start", entry.Text).
			At(entry).Helpf("create the file, or remove the entry; a pattern with `*` may match nothing"))
	case missing && !path.IsAbs(entry.Text):
		f.Faults.Add(diag.Warningf(rule, "the import `%s` is not beside this file, so it is not checked", entry.Text).
			At(entry).Helpf("containerd exits at start unless the machine has it"))
	}
	return nil, false
}

// glob is filepath.Glob for a source.FS.
func (f *Files) glob(pattern string) (names []string) {
	folder, last := filepath.Dir(pattern), filepath.Base(pattern)
	folders := []string{folder}
	if strings.Contains(folder, "*") {
		folders = f.glob(folder)
	}
	for _, folder := range folders[:min(len(folders), maxFiles)] {
		entries, _ := f.fs.ReadDir(folder) // what cannot be listed matches nothing
		for _, entry := range entries {
			if matched, _ := filepath.Match(last, entry.Name()); matched {
				names = append(names, filepath.Join(folder, entry.Name()))
			}
		}
	}
	return names
}

// Run replays the files on one release. It also returns what that release's parser would refuse.
// If a config.toml does not parse, only the hosts are replayed.
func (f *Files) Run(release Release, os kube.OS) (*Config, diag.List) {
	var tables []*tree.Node
	var found diag.List
	for _, config := range f.configs {
		if found.Add(release.checkSaved(config, os)...); !f.broken {
			tables = append(tables, config.table)
		}
	}
	c := Run(release, os, tables...)
	c.Partial, c.HasCerts = f.partial, f.certs
	for _, hosts := range f.hosts {
		found.Add(release.checkSaved(hosts, os)...)
		c.AddHosts(path.Base(path.Dir(filepath.ToSlash(hosts.Path))), hosts.table)
	}
	return c, found
}
