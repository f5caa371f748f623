package worker

import (
	"bufio"
	"encoding/gob"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"slices"
	"time"
)

const (
	// pollTime is how often a run is held against its limits.
	pollTime = 2 * time.Millisecond
	// headroom is what the system grants beyond the limit. Its cap stops the one huge allocation that the watch would
	// notice too late, because the collector halts the watch while the pages are being filled.
	headroom = 256 << 20
	// idleMemory is the most that a worker keeps between runs.
	idleMemory = 96 << 20
)

// doingMark starts a line of a worker's standard error that says what it is doing. A crash cannot lose such a line.
const doingMark = "\x00doing "

var serving, hasNoted bool

// Doing notes what part of the program is running, for [Stopped].
func Doing(part string) {
	if serving && (hasNoted || part != "") {
		hasNoted = part != ""
		fmt.Fprintln(os.Stderr, doingMark+part)
	}
}

// Serve never returns in a process that was started as this job's worker, and does nothing in any other.
// The package that defines the job calls it from init.
func (j *Job[Program, In, Out]) Serve() {
	if os.Getenv(jobVariable) != j.Name {
		return
	}
	serving = true
	replies := os.Stdout
	// Libraries print warnings, which belong neither among the replies nor before a crash's report.
	os.Stdout = os.Stderr
	log.SetOutput(io.Discard)
	runtime.GOMAXPROCS(2) // one to work and one to watch
	// The collector runs before the limit is reached, so that garbage alone does not pass it.
	debug.SetMemoryLimit(int64(j.Limits.Memory / 10 * 9))
	debug.SetMaxStack(int(j.Limits.Memory / 2)) // a stack grows by copying
	// The race detector takes many times the memory of what it watches.
	race := debug.BuildSetting{Key: "-race", Value: "true"}
	if info, ok := debug.ReadBuildInfo(); !ok || !slices.Contains(info.Settings, race) {
		capMemory(j.Limits.Memory + headroom)
	}

	// Requests are read apart from the work, so that the worker ends with its parent even during a run.
	requests := make(chan request[Program, In])
	go func() {
		for in := gob.NewDecoder(bufio.NewReader(os.Stdin)); ; {
			var call request[Program, In]
			exitOn(in.Decode(&call))
			requests <- call
		}
	}()
	// During init, the main goroutine is tied to its thread, which makes each wake-up slow.
	go j.serve(requests, replies)
	select {}
}

func (j *Job[Program, In, Out]) serve(requests <-chan request[Program, In], replies io.Writer) {
	_, err := io.WriteString(replies, greeting)
	exitOn(err)
	out := gob.NewEncoder(replies)
	var run func(In) Out
	for call := range requests {
		answer := watch(j.Limits, func() Out {
			if call.Program != nil {
				run = j.Prepare(*call.Program)
			}
			return run(call.Input)
		})
		exitOn(out.Encode(answer))
		if answer.Stopped != nil {
			os.Exit(0)
		}
	}
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// watch returns when work has ended or passed a limit.
func watch[Out any](limits Limits, work func() Out) reply[Out] {
	Doing("")
	deadline, ceiling := cpuTime()+limits.CPU, heapSize()+limits.Memory
	done, poll := make(chan reply[Out], 1), time.NewTicker(pollTime)
	defer poll.Stop()
	go func() { done <- attempt(work) }()
	for {
		select {
		case answer := <-done:
			held := sample("/memory/classes/total:bytes") - sample("/memory/classes/heap/released:bytes")
			answer.Spent = held > idleMemory
			return answer
		case <-poll.C:
			switch {
			case heapSize() > ceiling:
				return reply[Out]{Stopped: &Stopped{Cause: OutOfMemory}}
			case cpuTime() > deadline:
				return reply[Out]{Stopped: &Stopped{Cause: OutOfTime}}
			}
		}
	}
}

func heapSize() uint64 {
	return sample("/memory/classes/heap/objects:bytes") + sample("/memory/classes/heap/stacks:bytes")
}

func sample(name string) uint64 {
	samples := []metrics.Sample{{Name: name}}
	metrics.Read(samples)
	return samples[0].Value.Uint64()
}
