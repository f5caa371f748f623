package render

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"runtime/metrics"
	"time"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/engine"
)

// The limits on one render.
const (
	maxSteps  = 500_000
	maxFrames = 5_000
	maxTime   = 10 * time.Second
	maxMemory = 256 << 20
	// maxLength bounds the list or text that one call may make out of nothing.
	maxLength = 4 << 20
)

// sandbox runs one render, and replaces the template functions that are random, slow or unbounded.
type sandbox struct {
	random *rand.Rand
	now    time.Time
	steps  int
	// running is cancelled, with the reason, once the render passes a limit.
	running  context.Context
	stop     context.CancelCauseFunc
	lookedUp bool
}

// newSandbox seeds the random numbers and the clock by the release,
// so that two releases do not get the same "random" names.
func newSandbox(release string) *sandbox {
	s := &sandbox{random: rand.New(rand.NewChaCha8(sha256.Sum256([]byte(release))))}
	s.now = time.Date(2030, time.January, 1, 0, 0, s.random.IntN(1<<24), 0, time.UTC)
	s.running, s.stop = context.WithCancelCause(context.Background())
	return s
}

// render watches the time and the heap. A render that does not reach its next step is left to run out on its own.
func (s *sandbox) render(chart *helmchart.Chart, values common.Values) (map[string]string, error) {
	var files map[string]string
	done := make(chan error, 1)
	go func() {
		var err error
		files, err = engine.Engine{CustomTemplateFuncs: s.functions()}.RenderWithContext(s.running, chart, values)
		done <- err
	}()
	ceiling := 2*heapSize() + maxMemory // the collector lets the heap double before it frees anything
	deadline, poll := time.After(maxTime), time.Tick(5*time.Millisecond)
	for s.running.Err() == nil {
		select {
		case err := <-done:
			return files, err
		case <-deadline:
			s.stop(fmt.Errorf("it takes longer than %v", maxTime))
		case <-poll:
			if heapSize() > ceiling {
				s.stop(fmt.Errorf("it takes more than %d MiB of memory", maxMemory>>20))
			}
		}
	}
	select {
	case err := <-done:
		return nil, cmp.Or(err, context.Cause(s.running)) // Helm's error names the template
	case <-time.After(time.Second):
		return nil, context.Cause(s.running)
	}
}

func heapSize() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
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
