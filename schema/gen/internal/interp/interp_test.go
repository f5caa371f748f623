package interp_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/nodecfg/nodecfg/schema/gen/internal/gosrc"
	"github.com/nodecfg/nodecfg/schema/gen/internal/interp"
)

const prelude = `package p

import (
	"absent.test/lib/v2"
)

const base = 3 * 4

type inner struct{ N int }

func (i *inner) Set(n int) { i.N = n }
func (i inner) Name() string { return "inner" }

type outer struct {
	inner
	P *bool
}

type mode string

func (m *mode) Type() string { return "mode" }

var table = map[string]int{}

func init() { table["a"] = base }

func two() (int, string) { return 2, "b" }

func sum(numbers ...int) (total int) {
	defer func() { total++ }()
	for _, n := range numbers {
		total += n
	}
	return
}

func endless() int { return endless() }
`

func TestRun(t *testing.T) {
	for name, test := range map[string]struct {
		body    string
		want    interp.Value
		guesses int
	}{
		"constant":            {body: `return -base + 2`, want: int64(-10)},
		"init":                {body: `return table["a"]`, want: int64(12)},
		"missing key":         {body: `n, ok := table["b"]; return n == 0 && !ok`, want: true},
		"zero values":         {body: `var o outer; return o.P == nil && o == outer{}`, want: true},
		"embedded method":     {body: `o := &outer{}; o.Set(5); return o.N`, want: int64(5)},
		"structs are copied":  {body: `a := inner{1}; b := a; b.N = 2; return a.N`, want: int64(1)},
		"pointers are shared": {body: `a := inner{1}; p := &a.N; *p = 2; return a.N`, want: int64(2)},
		"named scalar":        {body: `var m mode; p := &m; return p.Type()`, want: "mode"},
		"several results":     {body: `_, s := two(); return s`, want: "b"},
		"variadic and defer":  {body: `return sum(append([]int{1}, 2, 3)...)`, want: int64(7)},
		"switch":              {body: `switch base { case 1: return "a"; case 12: return "b" }; return "c"`, want: "b"},
		"loop": {
			body: `n := 0; for i := 0; i < 5; i++ { if i == 3 { break }; n += i }; return n`,
			want: int64(3),
		},
		"host":              {body: `return lib.Known`, want: "modelled"},
		"unknown call":      {body: `return lib.Other() + 1`, want: nil},
		"unknown struct":    {body: `return lib.Other().(*inner).Name()`, want: "inner"},
		"its fields":        {body: `return lib.Other().(*inner).N`, want: nil},
		"error handling":    {body: `if lib.Other() != nil { return "failed" }; return "ok"`, want: "ok", guesses: 1},
		"unknown condition": {body: `s := "a"; if lib.Other() { s = "b" }; return s`, want: "b", guesses: 1},
		"decided condition": {body: `if lib.Other() && false { return "a" }; return "b"`, want: "b"},
		"endless recursion": {body: `return endless()`, want: nil},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			code := prelude + "func f() any {" + test.body + "}"
			if err := os.WriteFile(filepath.Join(dir, "p.go"), []byte(code), 0o644); err != nil {
				t.Fatal(err)
			}
			host := map[string]interp.Value{"absent.test/lib/v2.Known": "modelled"}
			machine := interp.New(func(id string) interp.Value { return host[id] },
				func(*gosrc.Decl) bool { return false })
			f := gosrc.Local(map[string]string{"example.test/p": dir}).Tree("linux").Find("example.test/p.f")
			got := interp.Plain(interp.Call(machine.Global(f)))
			if got != test.want || machine.Guesses != test.guesses {
				t.Errorf("got %#v after %d guesses, want %#v after %d", got, machine.Guesses, test.want, test.guesses)
			}
		})
	}
}
