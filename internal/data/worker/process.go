package worker

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/gob"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// jobVariable holds the job's name in a worker's environment.
	jobVariable = "NODECFG_WORKER"
	// greeting is a worker's first line. Before it, the init functions of the program's other packages may print.
	greeting = "nodecfg worker ready\n"
	module   = "github.com/nodecfg/nodecfg"
)

// process is a worker, as the program that started it sees it.
type process struct {
	command *exec.Cmd
	in      *gob.Encoder
	out     *gob.Decoder
	stderr  lastWords
	// ready waits for the greeting. If that fails, the worker has ended.
	ready func() error
	// key names the program that the worker has prepared, if it has one.
	key        string
	prepared   bool
	retirement *time.Timer
}

// start does not wait for the worker to be ready.
func start(job string) (*process, error) {
	path, err := executable()
	if err != nil {
		return nil, err
	}
	p := &process{command: exec.Command(path)}
	p.command.Args = []string{"nodecfg-worker-" + job}
	// Left alone, the C library reserves 64 MiB for each thread, which would count against the worker's cap.
	// With GOGC, the init functions end before the first collection is due.
	p.command.Env = append(os.Environ(), jobVariable+"="+job, "MALLOC_ARENA_MAX=1", "GOGC=400")
	p.command.Stderr = &p.stderr
	p.command.WaitDelay = time.Second // in case an init function has handed the pipe to another process
	in, err := p.command.StdinPipe()
	if err != nil {
		return nil, err
	}
	pipe, err := p.command.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := p.command.Start(); err != nil {
		return nil, err
	}
	out := bufio.NewReader(pipe)
	p.ready = sync.OnceValue(func() (err error) {
		for line := ""; !strings.HasSuffix(line, greeting); {
			if line, err = out.ReadString('\n'); err != nil {
				return errors.Join(err, p.end())
			}
		}
		return nil
	})
	p.in, p.out = gob.NewEncoder(in), gob.NewDecoder(out)
	return p, nil
}

// executable returns the file that holds this code. Inside a shared library or a plugin there is none to start.
func executable() (string, error) {
	if os.Getenv(jobVariable) != "" {
		return "", errors.New("a worker starts no workers")
	}
	if info, ok := debug.ReadBuildInfo(); ok && !holdsThisPackage(info) {
		return "", errors.New("nodecfg is not part of the executable")
	}
	// On Linux this is the running file even after an upgrade has replaced it.
	const self = "/proc/self/exe"
	if _, err := os.Stat(self); err == nil && runtime.GOOS == "linux" {
		return self, nil
	}
	return os.Executable()
}

func holdsThisPackage(info *debug.BuildInfo) bool {
	isLibrary := slices.ContainsFunc(info.Settings, func(setting debug.BuildSetting) bool {
		return setting.Key == "-buildmode" && setting.Value != "exe" && setting.Value != "pie"
	})
	// A plugin sees its host's list of modules. A test's list may be empty.
	listed := slices.ContainsFunc(append(info.Deps, &info.Main), func(m *debug.Module) bool { return m.Path == module })
	return !isLibrary && (listed || info.Path == "" || strings.HasSuffix(info.Path, ".test"))
}

// end kills the worker, and returns how it ended.
func (p *process) end() error {
	_ = p.command.Process.Kill()
	return p.command.Wait()
}

// noMemory matches the fatal errors of Go's runtime that mean the system refused it memory, or the stack is full.
var noMemory = regexp.MustCompile(
	`out of memory|cannot allocate memory|address space collisions|stack exceeds|pthread_create failed`)

// postMortem says why a worker gave no reply.
func (p *process) postMortem(broken error) *Stopped {
	status := p.end()
	if noMemory.Match(p.stderr.text) {
		return &Stopped{Cause: OutOfMemory}
	}
	first, _, _ := bytes.Cut(p.stderr.text, []byte("\n"))
	return &Stopped{Cause: Crashed, Detail: cmp.Or(string(first), cmp.Or(status, broken).Error())}
}

// lastWords keeps what a worker was last doing, and the start of what it has printed since.
type lastWords struct {
	doing string
	text  []byte
}

func (w *lastWords) Write(data []byte) (int, error) {
	const enough = 16 << 10
	w.text = append(w.text, data...)
	for {
		_, marked, _ := bytes.Cut(w.text, []byte(doingMark))
		doing, rest, whole := bytes.Cut(marked, []byte("\n"))
		if !whole {
			w.text = w.text[:min(len(w.text), enough)]
			return len(data), nil
		}
		w.doing, w.text = string(doing), rest
	}
}
