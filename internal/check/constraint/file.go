package constraint

import (
	"slices"
	"strings"
	"sync"
	"time"
	"weak"

	"github.com/nodecfg/nodecfg/internal/data/diag"
	"github.com/nodecfg/nodecfg/internal/data/load"
	"github.com/nodecfg/nodecfg/internal/data/tree"
	"github.com/nodecfg/nodecfg/internal/data/worker"
	"github.com/nodecfg/nodecfg/internal/spec/named"
)

// File is a file of constraints that compiles.
type File struct {
	// Name is the file's path, and Text its content.
	Name, Text string
	// Given are the top-level fields that the file may refer to without declaring them.
	Given []string

	key    string
	reader weak.Pointer[named.Reader]
}

// question is a value to check. With no Value, it only asks whether the file compiles.
type question struct {
	Field string
	// Value is JSON, since the worker has no use for its origins.
	Value []byte
}

type answer struct {
	Compiles bool
	Outcome  Outcome
	Found    diag.List
}

// job has tighter limits than a spec in CUE: constraints are small, and run many times.
var job = &worker.Job[File, question, answer]{
	Name: "constraint", Limits: worker.Limits{CPU: 3 * time.Second, Memory: 400 << 20}, Prepare: compile,
}

func init() { job.Serve() }

// compile runs in the worker.
func compile(file File) func(question) answer {
	value, found := load.Constraints(file.Name, []byte(file.Text), file.Given...)
	return func(q question) answer {
		if q.Value == nil || !value.Exists() {
			return answer{Compiles: value.Exists(), Found: found}
		}
		c := &checker{name: file.Name, value: value, field: q.Field, data: tree.MustJSON(string(q.Value), nil)}
		c.run()
		return answer{Compiles: true, Outcome: c.outcome}
	}
}

// Open compiles the file that a spec entry names. After an error it returns nil.
// The file may refer to the given top-level fields without declaring them.
func Open(files *named.Reader, entry *tree.Node, given ...string) (*File, diag.List) {
	read, found := files.Read(entry, named.Constraints)
	if read == nil {
		return nil, found
	}
	file := &File{Name: read.Location, Text: string(read.Data), Given: given, reader: weak.Make(files)}
	file.key = strings.Join(append([]string{file.Name, file.Text}, given...), "\x00")
	compiled := file.ask(question{})
	if found.Add(compiled.Found...); !compiled.Compiles {
		return nil, found
	}
	return file, found
}

// Check puts a value at a top-level field of the file, or with "" at the top itself. A field that the file
// demands and the value lacks is a violation, although CUE would fill it in. Findings concern the file itself.
func (f *File) Check(field string, value *tree.Node) (Outcome, diag.List) {
	if field != "" {
		value = tree.NewMap(nil, tree.F(field, value))
	}
	checked := f.ask(question{field, value.AppendJSON(nil)})
	return checked.Outcome, checked.Found
}

// runaway records that a file passed its limits.
type runaway struct {
	key   string
	found diag.List
	// during is the build in which a value drove it there. It is zero if the file does so by itself.
	during weak.Pointer[named.Reader]
}

// runaways holds the last runaway by the file's name. Each costs seconds, so it is not run again for the next cluster,
// nor, if the file alone is at fault, at the next keystroke in an editor.
var runaways sync.Map

// memo holds recent answers, since the clusters of a fleet mostly ask the same. Their outcomes must not be changed.
type memo struct {
	mutex sync.Mutex
	known map[[3]string]answer
}

// memoSize bounds the memo, for the language server's sake.
const memoSize = 1024

var answers memo

func (m *memo) get(asked [3]string) (answer, bool) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	known, ok := m.known[asked]
	known.Found = slices.Clone(known.Found)
	return known, ok
}

func (m *memo) put(asked [3]string, result answer) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.known == nil || len(m.known) >= memoSize {
		m.known = map[[3]string]answer{}
	}
	m.known[asked] = result
}

func (f *File) ask(q question) answer {
	var always weak.Pointer[named.Reader]
	if stored, ok := runaways.Load(f.Name); ok {
		if last := stored.(runaway); last.key == f.key && (last.during == always || last.during == f.reader) {
			return answer{Found: slices.Clone(last.found)}
		}
	}
	asked := [3]string{f.key, q.Field, string(q.Value)}
	if known, ok := answers.get(asked); ok {
		return known
	}
	result, stopped := job.Run(f.key, *f, q)
	if stopped == nil {
		answers.put(asked, result)
		result.Found = slices.Clone(result.Found)
		return result
	}
	last := runaway{key: f.key, found: diag.List{load.Runaway(f.Name, stopped)}}
	if q.Value != nil || stopped.Cause == worker.Crashed {
		last.during = f.reader
	}
	runaways.Store(f.Name, last)
	return answer{Found: slices.Clone(last.found)}
}
