package outdir

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/source"
)

// specID is a spec's path from the output folder, with forward slashes. It leaves out the extension, so that a spec
// gives the same output as YAML, JSON and CUE. It is empty for a cluster that an older nodecfg wrote.
type specID string

var specExtensions = []string{".yaml", ".yml", ".json", ".cue"}

// claims decides which spec each cluster's folder belongs to, so that several can share an output folder.
type claims struct {
	// base is the folder that ids are relative to.
	base string
	// wanted has the spec of each cluster that is being built, and building has those specs' files.
	wanted   map[string]specID
	building map[specID]string
}

func newClaims(dir string, specs map[string]string) (claims, error) {
	c := claims{wanted: map[string]specID{}, building: map[specID]string{}}
	if len(specs) == 0 {
		c.building[""] = ""
		return c, nil
	}
	var err error
	if c.base, err = source.RealPath(dir); err != nil {
		return c, err
	}
	for _, cluster := range slices.Sorted(maps.Keys(specs)) {
		folder, err := source.RealPath(filepath.Dir(specs[cluster]))
		if err != nil {
			return c, err
		}
		c.base = inWorkTreeOf(folder, c.base)
		name := filepath.Join(folder, filepath.Base(specs[cluster]))
		if extension := filepath.Ext(name); slices.Contains(specExtensions, extension) {
			name = strings.TrimSuffix(name, extension)
		}
		if relative, err := filepath.Rel(c.base, name); err == nil { // there is none between two drives
			name = relative
		}
		id := specID(filepath.ToSlash(name))
		c.wanted[cluster], c.building[id] = id, specs[cluster]
	}
	return c, nil
}

// inWorkTreeOf maps an output folder in another work tree of the spec's repository to the spec's own work tree. So
// a branch gets the same ledger whether it is checked out beside the spec or written with --branch.
func inWorkTreeOf(spec, dir string) string {
	own, _ := source.FindWorkTree(spec)
	if other, ok := source.FindWorkTree(dir); ok && other.CommonDir == own.CommonDir {
		below, _ := source.Within(other.Top, dir)
		return filepath.Join(own.Top, filepath.FromSlash(below))
	}
	return dir
}

// find returns the file of a spec, or nil if it has gone.
func (c claims) find(id specID) os.FileInfo {
	name := source.RelativeTo(c.base, filepath.FromSlash(string(id)))
	for _, extension := range append(specExtensions, "") {
		if info, err := os.Stat(name + extension); err == nil && !info.IsDir() && id != "" {
			return info
		}
	}
	return nil
}

// heir returns the spec of this build that takes over the clusters of a recorded one, or the recorded one itself.
// Where that is in doubt the clusters stay, since a spec may only be absent from this checkout.
func (c claims) heir(old specID, recorded map[string]specID) specID {
	if _, isBuilding := c.building[old]; isBuilding {
		return old
	}
	file, ids := c.find(old), slices.Sorted(maps.Keys(c.building))
	if file != nil {
		for _, id := range ids {
			if info, err := os.Stat(c.building[id]); err == nil && os.SameFile(info, file) {
				return id // the same spec under another name, as on a file system that ignores case
			}
		}
		return old
	}
	// A spec that has moved still gives a cluster of the same name.
	for _, cluster := range slices.Sorted(maps.Keys(c.wanted)) {
		if id, listed := recorded[cluster]; listed && id == old {
			return c.wanted[cluster]
		}
	}
	for _, id := range ids {
		folder, isNew := path.Dir(string(id)), !slices.Contains(slices.Collect(maps.Values(recorded)), id)
		// The file was renamed along with its cluster, or an older nodecfg wrote the folder beside this spec.
		if old != "" && isNew && folder == path.Dir(string(old)) || old == "" && (folder == ".." || folder == ".") {
			return id
		}
	}
	return old
}

// claim settles each listed cluster's spec, and returns those whose files this build must leave alone. The value says
// whether they stay in the ledger. present holds the names in the folder.
func (s *surveyor) claim(recorded map[string]specID, present map[string]bool, only string) map[string]bool {
	foreign, heirs := map[string]bool{}, map[specID]specID{}
	for cluster, old := range recorded {
		if _, settled := heirs[old]; !settled {
			heirs[old] = s.claims.heir(old, recorded)
		}
		heir := heirs[old]
		// With --env, an older nodecfg could keep the clusters of several specs in one folder.
		if old == "" && only != "" && cluster != only {
			heir = ""
		}
		_, isOurs := s.claims.building[heir]
		_, isWanted := s.claims.wanted[cluster]
		isOrphan := !isOurs && only == "" && s.claims.find(heir) == nil
		switch {
		case isWanted && !isOurs && present[cluster]:
			s.report(s.clash(cluster, old))
		case isWanted, isOurs:
		case isOrphan && present[cluster]:
			s.notes.Add(s.orphan(cluster))
			fallthrough
		default:
			foreign[cluster] = present[cluster] || !isOrphan
		}
		switch {
		case s.checking && isOurs && old != "":
			s.after.specs[cluster] = old // a spec that has only moved leaves nothing stale
		case !isWanted:
			s.after.specs[cluster] = heir
		}
	}
	return foreign
}

func (s *surveyor) clash(cluster string, owner specID) diag.Diagnostic {
	other := filepath.Join(s.dir, filepath.FromSlash(path.Dir(string(owner))), s.claims.find(owner).Name())
	return diag.Errorf("output-clash", "the cluster %q is already built into this folder by another spec, %s",
		cluster, filepath.ToSlash(other)).InFile(s.display(cluster)).
		Helpf("rename one of the clusters, or choose another output folder with `-o`; " +
			"if the cluster has moved to this spec, build the other one first")
}

func (s *surveyor) orphan(cluster string) diag.Diagnostic {
	return diag.Notef("output-orphaned", "the cluster %q is kept, because it may be another spec's", cluster).
		InFile(s.display(cluster)).Helpf("if no spec gives it any more, delete its folder and build again")
}

// clusterOf returns the cluster's folder that a path lies in, or "" for a file at the top.
func clusterOf(path string) string { return path[:max(strings.IndexByte(path, '/'), 0)] }
