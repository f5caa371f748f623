package render

import (
	"bytes"
	"errors"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	"helm.sh/helm/v4/pkg/chart/loader/archive"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"

	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/data/worker"
)

// order asks a worker to render a release. With no Values, it only asks it to load the chart.
type order struct {
	Release Release
	// Values is JSON, since the worker has no use for their origins.
	Values []byte
}

// answer is a worker's reply. For an order that only loads, Result has at most a Failure.
type answer struct {
	Result Result
	// Values is the JSON of Result.Values, or of the chart's defaults.
	Values  []byte
	About   About
	Outline outline
}

// job loads a chart, checks values against its schemas, and runs its templates. Any of the three can run away.
var job = &worker.Job[[]*archive.BufferedFile, order, answer]{
	Name: "chart", Limits: worker.Limits{CPU: 10 * time.Second, Memory: 256 << 20},
	Prepare: func(content []*archive.BufferedFile) func(order) answer {
		chart, err := parse(content)
		return func(o order) answer {
			switch {
			case err != nil:
				return answer{Result: Result{Failure: &Failure{Reason: err.Error()}}}
			case o.Values == nil:
				return chart.describe()
			}
			return chart.render(o.Release, o.Values)
		}
	},
}

func init() { job.Serve() }

// Warm starts the process that charts are loaded in, for a caller that will soon load one.
func Warm() { job.Warm() }

func load(key string, content []*archive.BufferedFile) (*Chart, error) {
	loaded, stopped := job.Run(key, content, order{})
	switch {
	case stopped != nil:
		return nil, errors.New("it " + stopped.Reason())
	case loaded.Result.Failure != nil:
		return nil, errors.New(loaded.Result.Failure.Reason)
	}
	return &Chart{
		About: loaded.About, Defaults: loaded.values(), outline: loaded.Outline, key: key, content: content,
	}, nil
}

func (c *Chart) renderInWorker(release Release, values []byte) *Result {
	release.Values = nil
	rendered, stopped := job.Run(c.key, c.content, order{release, values})
	if stopped != nil {
		return &Result{Failure: &Failure{File: stopped.Doing, Reason: "it " + stopped.Reason(), OverLimit: true}}
	}
	rendered.Result.Values = rendered.values()
	return &rendered.Result
}

// values returns nil if the answer has none.
func (a answer) values() *tree.Node {
	node, _ := tree.FromJSON(a.Values, tree.Default("the chart's default"))
	return node
}

// outline is as much of a chart as tells which values it reads. Helm's own type does not travel as gob.
type outline struct {
	Name             string
	Templates, Files []*common.File
	Switches         []subchartSwitch
	Subcharts        []outline
}

// subchartSwitch names the values that turn a subchart on.
type subchartSwitch struct {
	Condition string
	Tags      []string
}

func outlineOf(chart *helmchart.Chart) outline {
	o := outline{Name: chart.Name(), Templates: chart.Templates}
	for _, file := range chart.Files {
		if bytes.Contains(file.Data, []byte("{{")) {
			o.Files = append(o.Files, file)
		}
	}
	for _, dependency := range chart.Metadata.Dependencies {
		o.Switches = append(o.Switches, subchartSwitch{dependency.Condition, dependency.Tags})
	}
	for _, sub := range chart.Dependencies() {
		o.Subcharts = append(o.Subcharts, outlineOf(sub))
	}
	return o
}

func (o outline) chart() *helmchart.Chart {
	chart := &helmchart.Chart{Metadata: &helmchart.Metadata{Name: o.Name}, Templates: o.Templates, Files: o.Files}
	for _, s := range o.Switches {
		dependency := &helmchart.Dependency{Condition: s.Condition, Tags: s.Tags}
		chart.Metadata.Dependencies = append(chart.Metadata.Dependencies, dependency)
	}
	for _, sub := range o.Subcharts {
		chart.AddDependency(sub.chart())
	}
	return chart
}
