// Package render loads Helm charts and renders them with Helm's library: offline, repeatably and within limits.
package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/common/util"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"

	"github.com/nodecfg/nodecfg/internal/check/chart/usage"
	"github.com/nodecfg/nodecfg/internal/data/source"
	"github.com/nodecfg/nodecfg/internal/data/tree"
)

// About is what a chart says of itself.
type About struct {
	Name, Version string
	// KubeVersion is the range of Kubernetes releases that the chart asks for, or empty.
	KubeVersion string
	// Missing names the dependencies that Chart.yaml lists and the charts folder lacks.
	Missing []string
}

// Chart is a chart that a worker has loaded. It is safe for concurrent use.
type Chart struct {
	About
	// Defaults holds the chart's values with those of every subchart, switched on or not.
	Defaults *tree.Node

	outline outline
	// key and content are what a worker loads the chart from.
	key     string
	content []*archive.BufferedFile
	renders memo[string, *Result]
	reads   memo[string, *usage.Reads]
}

// parsed is a chart within its worker.
type parsed struct {
	plain, guarded *helmchart.Chart
	schemas        memo[string, *valuesSchema]
}

type loaded struct {
	chart *Chart
	err   error
}

// charts is keyed by content, so that environments share a chart and an editor's next keystroke finds it again.
var charts memo[string, loaded]

// LoadArchive is [Load] for an archive in memory.
func LoadArchive(data []byte) (*Chart, error) {
	c := &collector{}
	if err := c.unpack("", data); err != nil {
		return nil, err
	}
	return chartOf(c.files)
}

// Load reads a chart's folder or archive. The error is fs.ErrNotExist, or else its text is fit for a message.
func Load(files source.FS, name string) (*Chart, error) {
	content, err := readFiles(files, name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fs.ErrNotExist
	case err != nil:
		return nil, errors.New(reason(err))
	}
	return chartOf(content)
}

func chartOf(content []*archive.BufferedFile) (*Chart, error) {
	digest := sha256.New()
	for _, file := range content {
		digest.Write(fmt.Appendf(nil, "%q %d\n", file.Name, len(file.Data)))
		digest.Write(file.Data)
	}
	key := string(digest.Sum(nil))
	result := charts.get(key, func() loaded {
		chart, err := load(key, content)
		return loaded{chart, err}
	})
	return result.chart, result.err
}

func parse(content []*archive.BufferedFile) (*parsed, error) {
	plain, err := loader.LoadFiles(content)
	if err != nil {
		return nil, errors.New(PlainWords(err.Error()))
	}
	if plain.Metadata.Type == "library" {
		return nil, errors.New("it is a library chart, which Helm does not install")
	}
	return &parsed{plain: plain}, nil
}

// describe answers the order to load the chart.
func (c *parsed) describe() answer {
	metadata, named := c.plain.Metadata, aliased(c.plain)
	about := About{Name: metadata.Name, Version: metadata.Version, KubeVersion: metadata.KubeVersion}
	for _, wanted := range metadata.Dependencies {
		isWanted := func(sub *helmchart.Chart) bool { return sub.Name() == wanted.Name }
		if !slices.ContainsFunc(c.plain.Dependencies(), isWanted) {
			about.Missing = append(about.Missing, wanted.Name)
		}
	}
	defaults, err := util.MergeValues(named, nil)
	if err != nil {
		return answer{Result: Result{Failure: &Failure{Reason: PlainWords(err.Error())}}}
	}
	return answer{Values: toJSON(defaults), About: about, Outline: outlineOf(named)}
}

// clone copies what Helm changes as it processes dependencies, and orders the subcharts, which it loads from a map.
func clone(chart *helmchart.Chart) *helmchart.Chart {
	copied, metadata := *chart, *chart.Metadata
	copied.Metadata, metadata.Dependencies = &metadata, nil
	for _, dependency := range chart.Metadata.Dependencies {
		own := *dependency
		metadata.Dependencies = append(metadata.Dependencies, &own)
	}
	var subcharts []*helmchart.Chart
	for _, sub := range chart.Dependencies() {
		subcharts = append(subcharts, clone(sub))
	}
	slices.SortFunc(subcharts, func(a, b *helmchart.Chart) int {
		return cmp.Or(strings.Compare(a.Name(), b.Name()), strings.Compare(a.Metadata.Version, b.Metadata.Version))
	})
	copied.SetDependencies(subcharts...)
	return &copied
}

// aliased returns the chart with each subchart under every name that its values go by, whatever its condition.
func aliased(chart *helmchart.Chart) *helmchart.Chart {
	copied := clone(chart)
	var subcharts []*helmchart.Chart
	for _, sub := range copied.Dependencies() {
		var names []string
		for _, dependency := range chart.Metadata.Dependencies {
			if dependency.Name == sub.Name() {
				names = append(names, cmp.Or(dependency.Alias, dependency.Name))
			}
		}
		if names == nil {
			names = []string{sub.Name()}
		}
		for _, name := range names {
			named := aliased(sub)
			named.Metadata.Name = name
			subcharts = append(subcharts, named)
		}
	}
	copied.SetDependencies(subcharts...)
	return copied
}

func guardAll(chart *helmchart.Chart) {
	guarded := make([]*common.File, len(chart.Templates))
	for i, file := range chart.Templates {
		text := guard(string(file.Data))
		if !strings.HasPrefix(path.Base(file.Name), "_") { // Helm runs all but the files of named templates
			text = "{{" + enterFunction + " $.Template.Name}}" + text
		}
		guarded[i] = &common.File{Name: file.Name, Data: []byte(text)}
	}
	chart.Templates = guarded
	for _, sub := range chart.Dependencies() {
		guardAll(sub)
	}
}

// Reads tells which values the chart's templates can read. Text in the values may itself be a template.
func (c *Chart) Reads(values *tree.Node) *usage.Reads {
	var snippets []string
	for _, root := range []*tree.Node{c.Defaults, values} {
		root.Find(func(node *tree.Node) bool {
			for _, text := range append(node.Keys(), node.Text) {
				if strings.Contains(text, "{{") {
					snippets = append(snippets, text)
				}
			}
			return false
		})
	}
	analyze := func() *usage.Reads { return usage.Analyze(c.outline.chart(), snippets) }
	return c.reads.get(strings.Join(snippets, "\x00"), analyze)
}

// toJSON encodes values that Helm decoded from JSON, which cannot fail.
func toJSON(values map[string]any) []byte {
	data, _ := json.Marshal(values)
	return data
}

// memoSize bounds what a language server keeps.
const memoSize = 64

// memo computes each key's value once, and starts afresh when it is full.
type memo[K comparable, V any] struct {
	mutex   sync.Mutex
	entries map[K]func() V
}

func (m *memo[K, V]) get(key K, compute func() V) V {
	m.mutex.Lock()
	entry := m.entries[key]
	if entry == nil {
		if m.entries == nil || len(m.entries) >= memoSize {
			m.entries = map[K]func() V{}
		}
		entry = sync.OnceValue(compute)
		m.entries[key] = entry
	}
	m.mutex.Unlock()
	return entry()
}
