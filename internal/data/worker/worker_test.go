package worker

import (
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
	"testing"
	"time"
)

type outcome struct {
	Program           string
	Process, Prepared int
}

var (
	prepared int
	kept     [][]byte
	job      = &Job[string, string, outcome]{
		Name: "test", Limits: Limits{CPU: time.Second, Memory: 256 << 20},
		Prepare: func(program string) func(string) outcome {
			prepared++
			return func(input string) outcome {
				Doing(input)
				behave(input)
				return outcome{program, os.Getpid(), prepared}
			}
		},
	}
)

func init() {
	if os.Getenv(jobVariable) != "" {
		fmt.Print("another package's banner\nwith no end of line")
	}
	job.Serve()
}

func behave(input string) {
	switch input {
	case "loop":
		for {
			prepared++
		}
	case "grow":
		for {
			kept = append(kept, make([]byte, 1<<20))
		}
	case "huge":
		kept = append(kept, []byte(strings.Repeat("x", 10<<30)))
	case "impossible":
		kept = append(kept, make([]byte, 1<<46))
	case "recurse":
		behave(input)
	case "keep":
		kept = append(kept, make([]byte, idleMemory))
	case "stall":
		time.Sleep(1500 * time.Millisecond)
	case "print":
		fmt.Println("noise")
	case "panic":
		panic("on purpose")
	case "exit":
		os.Exit(7)
	}
}

func mustRun(t *testing.T, program, input string) outcome {
	t.Helper()
	got, stopped := job.Run(program, program, input)
	if stopped != nil || got.Program != program || got.Process == os.Getpid() {
		t.Errorf("%s on %q: got %+v and %+v, want a result from another process", program, input, got, stopped)
	}
	return got
}

func TestRunawaysAreStopped(t *testing.T) {
	for input, want := range map[string]string{
		"loop": "1 seconds of processor time", "grow": "256 MiB", "huge": "256 MiB", "impossible": "256 MiB",
		"panic": "on purpose", "exit": "status 7",
		// Which limit a deep stack meets first depends on the processor.
		"recurse": "takes more than",
	} {
		_, stopped := job.Run("a", "a", input)
		if stopped == nil || !strings.Contains(stopped.Reason(), want) || stopped.Doing != input {
			t.Errorf("%s: got %+v, want %q", input, stopped, want)
		}
		mustRun(t, "a", "print")
	}
}

func TestAStallUsesNoneOfTheLimit(t *testing.T) { mustRun(t, "a", "stall") }

func TestAWorkerIsReusedUntilItIsLarge(t *testing.T) {
	first := mustRun(t, "a", "")
	// A worker may have retired in between, if the machine stalled for that long.
	if again := mustRun(t, "a", ""); again.Process == first.Process && again.Prepared != first.Prepared {
		t.Errorf("the program was prepared again: %+v, then %+v", first, again)
	}
	if large := mustRun(t, "b", "keep"); mustRun(t, "b", "").Process == large.Process {
		t.Error("a worker that holds much memory was kept")
	}
}

func TestAWorkerThatWasKilledIsReplaced(t *testing.T) {
	idle, err := os.FindProcess(mustRun(t, "a", "").Process)
	if err != nil {
		t.Fatal(err)
	}
	_ = idle.Kill()
	mustRun(t, "a", "")
}

func TestConcurrentRuns(t *testing.T) {
	var group sync.WaitGroup
	for i := range 12 {
		group.Go(func() { mustRun(t, fmt.Sprint(i%3), "") })
	}
	group.Wait()
}

func TestWithoutAWorkerTheJobRunsHere(t *testing.T) {
	t.Setenv(jobVariable, "another")
	here := &Job[string, string, outcome]{Name: job.Name, Prepare: job.Prepare}
	if got, stopped := here.Run("a", "a", ""); stopped != nil || got.Process != os.Getpid() {
		t.Errorf("got %+v and %+v", got, stopped)
	}
}

func TestOnlyAnExecutableWithThisPackageIsStarted(t *testing.T) {
	uses := []*debug.Module{{Path: module}}
	library := []debug.BuildSetting{{Key: "-buildmode", Value: "c-shared"}}
	for info, want := range map[*debug.BuildInfo]bool{
		{Path: "example.com/host", Deps: uses}:                    true,
		{Path: "example.com/host.test"}:                           true,
		{Path: "example.com/host", Deps: uses, Settings: library}: false,
		{Path: "example.com/loads-a-plugin"}:                      false,
	} {
		if holdsThisPackage(info) != want {
			t.Errorf("%v: want %t", info, want)
		}
	}
}

func TestAWarmedWorkerTakesTheFirstRun(t *testing.T) {
	// A job of its own has no idle worker from another test.
	own := &Job[string, string, outcome]{Name: job.Name, Limits: job.Limits, Prepare: job.Prepare}
	own.Warm()
	own.Warm()
	if len(own.idle) != 1 {
		t.Fatalf("%d workers are idle", len(own.idle))
	}
	warmed := own.idle[0].command.Process.Pid
	if got, stopped := own.Run("", "a", ""); stopped != nil || got != (outcome{"a", warmed, 1}) {
		t.Errorf("%+v, %v; the warmed worker is %d", got, stopped, warmed)
	}
	if _, stopped := own.Run("", "a", "loop"); stopped == nil || stopped.Cause != OutOfTime {
		t.Errorf("an endless loop gives %v", stopped)
	}
	// One that dies before its first run is replaced, and the job does not fall back to this process.
	own.Warm()
	_ = own.idle[0].command.Process.Kill()
	if got, stopped := own.Run("", "b", ""); stopped != nil || got.Process == os.Getpid() {
		t.Errorf("%+v, %v", got, stopped)
	}
}
