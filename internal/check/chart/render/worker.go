package render

import (
	"errors"
	"time"

	"helm.sh/helm/v4/pkg/chart/loader/archive"

	"github.com/nodecfg/nodecfg/internal/data/worker"
)

// order asks a worker to render a release. With no Values, it only asks it to load the chart.
type order struct {
	Release Release
	// Values is JSON, since the worker has no use for their origins.
	Values []byte
}

// job loads a chart, checks values against its schemas, and runs its templates. Any of the three can run away.
var job = &worker.Job[[]*archive.BufferedFile, order, Result]{
	Name: "chart", Limits: worker.Limits{CPU: 10 * time.Second, Memory: 256 << 20},
	Prepare: func(content []*archive.BufferedFile) func(order) Result {
		chart, err := parse(content)
		return func(o order) Result {
			switch {
			case err != nil:
				return Result{Failure: &Failure{Reason: err.Error()}}
			case o.Values == nil:
				return Result{}
			}
			return *chart.render(o.Release, o.Values)
		}
	},
}

func init() { job.Serve() }

// load parses a chart in this process only once a worker has shown that this ends.
func load(key string, content []*archive.BufferedFile) (*Chart, error) {
	if _, stopped := job.Run(key, content, order{}); stopped != nil {
		return nil, errors.New("it " + stopped.Reason())
	}
	chart, err := parse(content)
	if err == nil {
		chart.key, chart.content = key, content
	}
	return chart, err
}

func (c *Chart) renderInWorker(release Release, values []byte) *Result {
	release.Values = nil
	result, stopped := job.Run(c.key, c.content, order{release, values})
	if stopped != nil {
		return &Result{Failure: &Failure{File: stopped.Doing, Reason: "it " + stopped.Reason(), OverLimit: true}}
	}
	return &result
}
