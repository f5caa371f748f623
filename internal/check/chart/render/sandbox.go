package render

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// The limits on one render, besides those of its worker.
const (
	maxSteps  = 500_000
	maxFrames = 5_000
	// maxLength bounds the list or text that one call may make out of nothing.
	maxLength = 4 << 20
)

// sandbox runs one render, and replaces the template functions that are random, slow or unbounded.
type sandbox struct {
	random *rand.Rand
	now    time.Time
	steps  int
	// running is cancelled, with the reason, once the render passes a limit.
	running context.Context
	stop    context.CancelCauseFunc
	cluster *pretended
	// entered holds the templates that have begun to run.
	entered map[string]bool
}

// newSandbox seeds the random numbers and the clock by the release,
// so that two releases do not get the same "random" names.
func newSandbox(release string, cluster *pretended) *sandbox {
	s := &sandbox{random: rand.New(rand.NewChaCha8(sha256.Sum256([]byte(release))))}
	s.cluster, s.entered = cluster, map[string]bool{}
	s.now = time.Date(2030, time.January, 1, 0, 0, s.random.IntN(1<<24), 0, time.UTC)
	s.running, s.stop = context.WithCancelCause(context.Background())
	return s
}

func (s *sandbox) render(chart *helmchart.Chart, values common.Values) (map[string]string, error) {
	return engine.Engine{CustomTemplateFuncs: s.functions()}.RenderWithContext(s.running, chart, values)
}

func (s *sandbox) step() (string, error) {
	s.steps++
	var frame [1]uintptr
	switch {
	case s.steps > maxSteps:
		s.stop(fmt.Errorf("it loops more than %d times", maxSteps))
	case s.steps%32 == 0 && runtime.Callers(maxFrames, frame[:]) > 0:
		s.stop(errors.New("it calls itself without end"))
	}
	return "", context.Cause(s.running)
}

// abort ends the render from inside a function. The template package turns the panic into an error.
func (s *sandbox) abort(reason error) {
	s.stop(reason)
	panic(reason)
}

// allow stops the render if a call would make too much.
func (s *sandbox) allow(length float64) {
	if math.Abs(length) > maxLength {
		s.abort(fmt.Errorf("it makes a list or text of more than %d items", maxLength))
	}
}
