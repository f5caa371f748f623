// Package lock says where vendored charts lie, and reads and writes nodecfg.lock, which holds their digests.
package lock

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/internal/data/encode"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// Both lie beside the spec.
const (
	FileName = "nodecfg.lock"
	Folder   = "vendor/charts"
)

// Source is one version of a chart in a repository.
type Source struct {
	Repository string `json:"repository"`
	Chart      string `json:"chart"`
	Version    string `json:"version"`
}

// SourceOf reads an entry of a spec's `charts`. The Repository is empty for a chart in a folder.
func SourceOf(entry *tree.Node) Source {
	repository := strings.TrimRight(entry.Get("repository").Str(), "/")
	return Source{repository, entry.Get("chart").Str(), entry.Get("version").Str()}
}

// The name and the version become a file's name, so these must let no ".." through.
var (
	chartName    = regexp.MustCompile(`^\w[\w.-]*(/\w[\w.-]*)*$`)
	exactVersion = regexp.MustCompile(`^v?\d+\.\d+\.\d+(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?$`)
)

// Fault returns the key that keeps the chart from being fetched, or "".
func (s Source) Fault() string {
	address, err := url.Parse(s.Repository)
	switch {
	case err != nil || address.Host == "" || address.User != nil ||
		!slices.Contains([]string{"http", "https", "oci"}, address.Scheme):
		return "repository"
	case !chartName.MatchString(s.Chart):
		return "chart"
	case !exactVersion.MatchString(s.Version):
		return "version"
	}
	return ""
}

// IsOCI reports whether the repository is a registry.
func (s Source) IsOCI() bool { return strings.HasPrefix(s.Repository, "oci://") }

// Archive returns the chart's path from the spec's folder, with forward slashes.
func (s Source) Archive() string { return Folder + "/" + path.Base(s.Chart) + "-" + s.Version + ".tgz" }

func (s Source) String() string { return s.Chart + " " + s.Version }

// SameVersion compares two versions as Helm does, to which a leading v means nothing.
func SameVersion(a, b string) bool { return strings.TrimPrefix(a, "v") == strings.TrimPrefix(b, "v") }

// Entry is one vendored chart.
type Entry struct {
	Source
	Digest string `json:"digest"`
	// Spec is the name of the spec's file. The specs of one folder share the lock.
	Spec string `json:"spec"`
}

// Lock is the content of nodecfg.lock.
type Lock struct {
	Charts []Entry `json:"charts"`
}

// Digest returns an archive's digest, as a repository's index and a registry's manifest give it.
func Digest(archive []byte) string { return fmt.Sprintf("sha256:%x", sha256.Sum256(archive)) }

// Read reads the lock beside a spec. A missing one is empty. An error does not quote the file.
func Read(files source.FS, spec string) (Lock, error) {
	data, err := files.ReadFile(source.Resolve(spec, FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return Lock{}, nil
	} else if err != nil {
		return Lock{}, err
	}
	var l Lock
	malformed := func(e Entry) bool { return e.Fault() != "" || !strings.HasPrefix(e.Digest, "sha256:") }
	if yaml.Unmarshal(load.Text(data), &l) != nil || slices.ContainsFunc(l.Charts, malformed) {
		return Lock{}, errors.New("it is damaged, perhaps by a merge conflict")
	}
	return l, nil
}

// DigestOf returns the digest that the lock holds for a chart, or "".
func (l Lock) DigestOf(s Source) string {
	if i := slices.IndexFunc(l.Charts, func(e Entry) bool { return e.Source == s }); i >= 0 {
		return l.Charts[i].Digest
	}
	return ""
}

// Encode returns the lock's text. Equal entries give equal bytes, in whatever order they were added.
func (l Lock) Encode() []byte {
	text := func(value string) *tree.Node { return tree.NewString(value, nil) }
	charts := tree.NewList(nil)
	for _, e := range slices.SortedFunc(slices.Values(l.Charts), func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Chart, b.Chart), cmp.Compare(a.Version, b.Version),
			cmp.Compare(a.Repository, b.Repository), cmp.Compare(a.Spec, b.Spec))
	}) {
		charts.Items = append(charts.Items, tree.NewMap(nil,
			tree.F("chart", text(e.Chart)), tree.F("version", text(e.Version)),
			tree.F("repository", text(e.Repository)), tree.F("digest", text(e.Digest)), tree.F("spec", text(e.Spec))))
	}
	const head = "# Written by `nodecfg vendor`. Commit it with the spec.\n"
	return append([]byte(head), encode.Ordered(tree.NewMap(nil, tree.F("charts", charts)))...)
}
