// Package worker runs a user's programs, which are CUE and Helm templates, in a process that can be stopped.
//
// Neither language can be interrupted, and Go can neither end a goroutine nor survive a failed allocation. So the
// program starts a copy of its own executable, with a variable in the environment that names a [Job]. The copy never
// reaches main: the package that owns the job calls [Job.Serve] from its init function. That works alike in nodecfg,
// in a test, and in any program that imports the compiler.
package worker

import (
	"fmt"
	"slices"
	"sync"
	"time"
)

// Limits bound one run of a job.
type Limits struct {
	// CPU counts processor time, so a machine that is busy or paused does not use it up.
	CPU time.Duration
	// Memory is in bytes, on top of what the worker holds when the run starts.
	Memory uint64
}

// Cause says why a run gave no result.
type Cause uint8

// The causes.
const (
	// Crashed is a panic, or the end of the worker for no known reason.
	Crashed Cause = iota
	OutOfTime
	OutOfMemory
)

// Stopped says why a run gave no result.
type Stopped struct {
	Cause  Cause
	Limits Limits
	// Doing is what the job last passed to [Doing], if that is known.
	Doing string
	// Detail is the panic's value or the process's status, after a crash.
	Detail string
}

// Reason completes a sentence whose subject is the user's file: "takes more than 256 MiB of memory".
func (s *Stopped) Reason() string {
	switch s.Cause {
	case OutOfTime:
		return fmt.Sprintf("takes more than %g seconds of processor time", s.Limits.CPU.Seconds())
	case OutOfMemory:
		return fmt.Sprintf("takes more than %d MiB of memory", s.Limits.Memory>>20)
	default:
		return "ends the process that runs it (" + s.Detail + ")"
	}
}

// Job is one kind of work: a Program, such as a policy, is prepared once and then run on any number of inputs.
// All three types travel as gob, so only their exported fields arrive.
type Job[Program, In, Out any] struct {
	// Name is unique in the executable.
	Name    string
	Limits  Limits
	Prepare func(Program) func(In) Out

	mutex sync.Mutex
	idle  []*process
}

type request[Program, In any] struct {
	// Program is nil if the worker has prepared it already.
	Program *Program
	Input   In
}

type reply[Out any] struct {
	Output  Out
	Stopped *Stopped
	// Spent asks for the worker to be ended, because that is the sure way to give its memory back.
	Spent bool
}

// idleTime is how long a worker waits for more work, as at a language server's next keystroke.
const idleTime = 10 * time.Second

// Run runs a program on one input. Equal keys must mean equal programs. It is safe for concurrent use.
// Where no worker can be started, the job runs in this process, without limits.
func (j *Job[Program, In, Out]) Run(key string, program Program, input In) (Out, *Stopped) {
	for {
		p, reused := j.take(key)
		var err error
		if !reused {
			p, err = start(j.Name)
		}
		if err == nil {
			err = p.ready()
		}
		if err != nil && reused {
			continue
		} else if err != nil {
			answer := attempt(func() Out { return j.Prepare(program)(input) })
			return answer.Output, answer.Stopped
		}
		call := request[Program, In]{Input: input}
		if !p.prepared || p.key != key {
			call.Program, p.key, p.prepared = &program, key, true
		}
		var answer reply[Out]
		if err = p.in.Encode(call); err == nil {
			err = p.out.Decode(&answer)
		}
		switch {
		case err != nil:
			// Something else may have killed a worker while it was idle.
			if answer.Stopped = p.postMortem(err); reused && answer.Stopped.Cause == Crashed {
				continue
			}
		case answer.Stopped != nil || answer.Spent:
			_ = p.end()
		default:
			j.put(p)
		}
		if answer.Stopped != nil {
			answer.Stopped.Limits, answer.Stopped.Doing = j.Limits, p.stderr.doing
		}
		return answer.Output, answer.Stopped
	}
}

// Warm starts a worker, unless one is idle, and does not wait for it. A worker runs the init functions of the whole
// executable first, so a caller that knows of work to come can do something else meanwhile.
func (j *Job[Program, In, Out]) Warm() {
	j.mutex.Lock()
	waiting := len(j.idle)
	j.mutex.Unlock()
	if waiting > 0 {
		return
	}
	if p, err := start(j.Name); err == nil { // otherwise Run meets the same fault
		j.put(p)
	}
}

// take returns an idle worker, if possible one that has the program.
func (j *Job[Program, In, Out]) take(key string) (*process, bool) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if len(j.idle) == 0 {
		return nil, false
	}
	i := max(slices.IndexFunc(j.idle, func(p *process) bool { return p.key == key }), 0)
	p := j.idle[i]
	j.idle = slices.Delete(j.idle, i, i+1)
	p.retirement.Stop()
	return p, true
}

func (j *Job[Program, In, Out]) put(p *process) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	j.idle = append(j.idle, p)
	p.retirement = time.AfterFunc(idleTime, func() {
		j.mutex.Lock()
		defer j.mutex.Unlock()
		if i := slices.Index(j.idle, p); i >= 0 {
			j.idle = slices.Delete(j.idle, i, i+1)
			_ = p.end()
		}
	})
}

// attempt turns a panic into a reply.
func attempt[Out any](work func() Out) (answer reply[Out]) {
	defer func() {
		if cause := recover(); cause != nil {
			answer.Stopped = &Stopped{Cause: Crashed, Detail: fmt.Sprint(cause)}
		}
	}()
	return reply[Out]{Output: work()}
}
