package outdir

import (
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/nodecfg/nodecfg/internal/data/artifact"
	"github.com/nodecfg/nodecfg/internal/data/diag"
)

// surveyor compares a folder with the wanted files. It only reads.
type surveyor struct {
	dir string
	// checking ignores line endings, and keeps old content for the diff.
	checking bool
	top      *node
	nodes    nodes
	// before is the ledger that was found in the folder. after is the one that this build will write.
	before, after ledger
	claims        claims
	// notes, unlike findings, stop no build.
	notes diag.List

	mutex    sync.Mutex
	findings diag.List
}

func survey(top Folder, dir string, out Output, checking bool) (*surveyor, error) {
	s := &surveyor{dir: dir, checking: checking, top: &node{}, nodes: make(nodes, 2*len(out.Files))}
	s.nodes[""] = s.top
	var err error
	if s.claims, err = newClaims(dir, out.Specs); err != nil {
		return nil, err
	}
	s.after.specs = maps.Clone(s.claims.wanted)
	for i := range out.Files {
		file := &out.Files[i]
		if !isSafe(file.Path) || isBookkeeping(file.Path) || !s.addWanted(file) {
			return nil, fmt.Errorf("cannot write a file named %q: the name is unsafe or taken", file.Path)
		}
		s.after.add(file.Path, !hasNotice(file.Data))
	}
	if top != nil {
		if err := s.readLedger(top, out.Only); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", dir, err)
		}
	}
	for _, file := range s.after.files() {
		s.addWanted(&file)
	}
	if top != nil {
		if _, err := s.scanFolder(top, s.top, false); err != nil {
			return nil, fmt.Errorf("cannot read %s: %w", dir, err)
		}
		s.top.walk(s.judgeOverwrite)
	}
	if len(s.findings) > 0 {
		s.findings = s.findings.Merged()
	}
	return s, nil
}

// addWanted reports false if another wanted file or folder has the path.
func (s *surveyor) addWanted(file *artifact.File) bool {
	n := s.nodes.ensure(file.Path)
	if n.wanted() {
		return false
	}
	n.want = file
	for n != s.top {
		if n = s.nodes[parentOf(n.path)]; n.wanted() {
			return n.want == nil
		}
		n.wantsBelow = true
	}
	return true
}

// readLedger marks the listed paths, and carries those that are out of scope over to the next ledger.
func (s *surveyor) readLedger(top Folder, only string) error {
	manifest, attributes, present, err := readBookkeeping(top)
	if err != nil {
		return err
	}
	lines := splitLines(manifest)
	isBlank := strings.TrimSpace(strings.Join(lines, "")) == ""
	if !isBlank && !hasNotice(attributes) && !slices.Contains(lines, attributesName) {
		return nil // Somebody else's file of the same name; judgeOverwrite reports it.
	}
	s.nodes.ensure(ManifestName).replaceable = true
	copies, specs := readRecords(attributes)
	recorded := map[string]specID{}
	for _, path := range lines {
		cluster := clusterOf(path)
		if _, known := recorded[cluster]; !known && cluster != "" && !isConflictMarker(path) && isSafe(path) {
			recorded[cluster] = specs[cluster]
		}
	}
	foreign := s.claim(recorded, present, only)
	for i, path := range lines {
		switch stays, isForeign := foreign[clusterOf(path)]; {
		case path == "" || isConflictMarker(path):
		case isBookkeeping(path):
			s.nodes.ensure(path).line = int32(i + 1)
		case !isSafe(path):
			s.report(s.unsafeLine(int32(i+1), path, "which is not a path that nodecfg may touch in the output folder"))
		case isForeign && !stays:
		case isForeign, only != "" && clusterOf(path) != only:
			s.after.add(path, copies[path])
		default:
			n := s.nodes.ensure(path)
			n.line, n.isCopy = int32(i+1), copies[path]
			s.before.add(path, n.isCopy)
		}
	}
	return nil
}

func readBookkeeping(top Folder) (manifest, attributes []byte, present map[string]bool, err error) {
	entries, err := top.List()
	present = map[string]bool{}
	for _, entry := range entries {
		present[entry.Name()] = true
		switch {
		case err != nil || !entry.Mode().IsRegular():
		case entry.Name() == ManifestName:
			manifest, err = top.Read(entry)
		case entry.Name() == attributesName:
			attributes, err = top.Read(entry)
		}
	}
	return manifest, attributes, present, err
}

// scanFolder sets the state of all nodes below dir, and reports whether nothing will be left in it.
func (s *surveyor) scanFolder(folder Folder, dir *node, inPatches bool) (emptied bool, err error) {
	entries, err := folder.List()
	if err != nil {
		return false, err
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	found, claimed := matchEntries(folder, dir, entries)
	err = each(len(found), func(i int) error {
		if found[i] == nil {
			return nil
		}
		n := dir.children[i]
		return s.scanEntry(folder, n, found[i], inPatches || dir.wantsBelow && isPatches(n.path))
	})
	if err != nil {
		return false, err
	}
	left := len(entries)
	for _, n := range dir.children {
		if n.stale() {
			left--
		}
	}
	for i, entry := range entries {
		if !claimed[i] {
			if err := s.scanForeign(folder, dir, entry, inPatches); err != nil {
				return false, err
			}
		}
	}
	return left == 0, nil
}

// matchEntries pairs each child of dir with its entry, or nil, and marks the entries that it used.
func matchEntries(folder Folder, dir *node, entries []fs.FileInfo) (found []fs.FileInfo, claimed []bool) {
	found, claimed = make([]fs.FileInfo, len(dir.children)), make([]bool, len(entries))
	for i, n := range dir.children {
		at, ok := slices.BinarySearchFunc(entries, n.name(), func(entry fs.FileInfo, name string) int {
			return strings.Compare(entry.Name(), name)
		})
		if ok {
			found[i], claimed[at] = entries[at], true
		}
	}
	for i, n := range dir.children {
		if found[i] != nil || !n.wanted() {
			continue
		}
		alias := folder.Alias(n.name())
		if alias == nil {
			continue
		}
		// If another node has already claimed the entry, it is this name in its old case, and will be removed before
		// this file is written.
		at := slices.IndexFunc(entries, func(entry fs.FileInfo) bool {
			return strings.EqualFold(entry.Name(), n.name())
		})
		if at < 0 || !claimed[at] {
			found[i] = alias
		}
		if at >= 0 {
			claimed[at] = true
		}
	}
	return found, claimed
}

func (s *surveyor) scanEntry(folder Folder, n *node, entry fs.FileInfo, inPatches bool) error {
	switch {
	case entry.Mode().IsRegular():
		return s.scanFile(folder, n, entry, inPatches)
	case !entry.IsDir():
		s.report(s.unsafeEntry(n.path, entry))
		return nil
	case len(n.children) == 0 && n.want == nil:
		s.report(s.unsafeLine(n.line, n.path, "which is a folder"))
		return nil
	}
	below, err := folder.Enter(entry.Name())
	if err != nil {
		return err
	}
	defer below.Close()
	emptied, err := s.scanFolder(below, n, inPatches)
	switch {
	case emptied && !n.wantsBelow:
		n.state = staleFolder
	case n.want != nil:
		s.report(s.inTheWay(n.path, "a folder", "a file"))
	default:
		n.state = current
	}
	return err
}

func (s *surveyor) scanFile(folder Folder, n *node, entry fs.FileInfo, inPatches bool) error {
	// An executable bit that is not wanted does not count as a change: some file systems set it on every file.
	modeFits := n.want != nil && (!n.want.Executable || canExecute(entry))
	if modeFits {
		if same, err := folder.Holds(entry, n.want.Data); same || err != nil {
			n.state, n.noticed = current, hasNotice(n.want.Data)
			return err
		}
	}
	data, err := folder.Read(entry)
	if err != nil {
		return err
	}
	n.noticed = hasNotice(data)
	if s.checking {
		n.old = data
	}
	switch {
	case n.want != nil:
		n.state = outdated
		if sameText(data, n.want.Data) {
			n.replaceable = true
			if s.checking && modeFits {
				n.state = current
			}
		}
	case n.owns():
		n.state = staleFile
	case n.wantsBelow:
		s.report(s.inTheWay(n.path, "a file", "a folder"))
	case n.line > 0:
		s.report(s.unsafeLine(n.line, n.path, "which nodecfg did not write"))
	case inPatches:
		s.report(s.foreignPatch(n.path))
	}
	return nil
}

// scanForeign looks for kubeadm patches among the files that nodecfg neither builds nor lists in its manifest.
func (s *surveyor) scanForeign(folder Folder, dir *node, entry fs.FileInfo, inPatches bool) error {
	path := strings.TrimPrefix(dir.path+"/"+entry.Name(), "/")
	switch {
	case !inPatches && (!dir.wantsBelow || !isPatches(path)):
	case entry.IsDir():
		below, err := folder.Enter(entry.Name())
		if err != nil {
			return err
		}
		defer below.Close()
		_, err = s.scanFolder(below, &node{path: path}, true)
		return err
	case entry.Name() != ".DS_Store": // Finder leaves one in any folder that it shows; kubeadm skips it.
		s.report(s.foreignPatch(path))
	}
	return nil
}

// isPatches tells a folder of kubeadm patches from a cluster, pool or node that is named "patches".
func isPatches(path string) bool {
	return strings.HasSuffix(path, "/patches") && MachineOf(path) != path
}

func (s *surveyor) report(finding diag.Diagnostic) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.findings.Add(finding)
}

func (s *surveyor) display(path string) string { return filepath.Join(s.dir, filepath.FromSlash(path)) }

func (s *surveyor) changes() Changes {
	var c Changes
	s.top.walk(func(n *node) {
		change := edit{old: n.old, withheld: n.want != nil && n.want.Withheld}
		switch {
		case n.state == staleFile:
			c.Removed, change.kind = append(c.Removed, n.path), removed
		case n.want == nil || n.state == current:
			return
		case n.state == outdated:
			c.Modified, change.kind, change.new = append(c.Modified, n.path), modified, n.want.Data
		default:
			c.Added, change.kind, change.new = append(c.Added, n.path), added, n.want.Data
		}
		if s.checking {
			change.path, change.file = n.path, s.display(n.path)
			c.edits = append(c.edits, change)
		}
	})
	slices.Sort(c.Added)
	slices.Sort(c.Modified)
	slices.Sort(c.Removed)
	sortEdits(c.edits)
	return c
}
