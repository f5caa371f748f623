package render

import (
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"text/template"
	"time"

	"github.com/Masterminds/sprig/v3"

	"github.com/nodecfg/nodecfg/internal/data/worker"
)

var sprigFunctions = sync.OnceValue(sprig.TxtFuncMap)

func (s *sandbox) functions() template.FuncMap {
	functions := template.FuncMap{
		enterFunction: func(name string) string {
			worker.Doing(inChart(name))
			s.entered[name] = true
			return ""
		},
		stepFunction: s.step,
		textFunction: func(text string) (string, error) {
			_, err := s.step()
			return guard(text), err
		},
		"lookup": s.cluster.lookup,
	}
	maps.Copy(functions, s.bounded())
	maps.Copy(functions, s.acyclic())
	maps.Copy(functions, s.repeatable())
	maps.Copy(functions, cryptography)
	return functions
}

func (s *sandbox) bounded() template.FuncMap {
	original := sprigFunctions()
	indenting := func(name string) func(int, string) string {
		return func(spaces int, text string) string {
			s.allow(float64(spaces) * float64(strings.Count(text, "\n")+1))
			return original[name].(func(int, string) string)(spaces, text)
		}
	}
	return template.FuncMap{
		"indent": indenting("indent"), "nindent": indenting("nindent"),
		"repeat": func(count int, text string) string {
			s.allow(float64(count) * float64(len(text)))
			return strings.Repeat(text, count)
		},
		"until": func(count int) []int {
			s.allow(float64(count))
			return original["until"].(func(int) []int)(count)
		},
		"untilStep": func(start, stop, step int) []int {
			s.allowRange(start, stop, step)
			return original["untilStep"].(func(int, int, int) []int)(start, stop, step)
		},
		"seq": func(bounds ...int) string {
			switch len(bounds) {
			case 1:
				s.allowRange(1, bounds[0], 1)
			case 2:
				s.allowRange(bounds[0], bounds[1], 1)
			case 3:
				s.allowRange(bounds[0], bounds[2], bounds[1])
			}
			return original["seq"].(func(...int) string)(bounds...)
		},
	}
}

func (s *sandbox) allowRange(start, stop, step int) {
	s.allow((float64(stop) - float64(start)) / max(math.Abs(float64(step)), 1))
	if math.Abs(float64(stop))+math.Abs(float64(step)) >= math.MaxInt64 {
		s.allow(math.Inf(1)) // the counter would wrap around
	}
}

// errCycle is no fault in a chart, but printing or copying such a map would overflow the stack.
var errCycle = errors.New("it puts a map inside itself")

func (s *sandbox) acyclic() template.FuncMap {
	check := func(value any) {
		if hasCycle(reflect.ValueOf(value), map[uintptr]bool{}) {
			s.abort(errCycle)
		}
	}
	functions := template.FuncMap{"set": func(dict map[string]any, key string, value any) map[string]any {
		dict[key] = value
		check(value)
		return dict
	}}
	for name, strict := range map[string]string{"merge": "mustMerge", "mergeOverwrite": "mustMergeOverwrite"} {
		merge := sprigFunctions()[strict].(func(map[string]any, ...map[string]any) (any, error))
		checked := func(into map[string]any, others ...map[string]any) (any, error) {
			merged, err := merge(into, others...)
			check(merged)
			return merged, err
		}
		functions[strict] = checked
		functions[name] = func(into map[string]any, others ...map[string]any) any {
			if merged, err := checked(into, others...); err == nil {
				return merged
			}
			return ""
		}
	}
	return functions
}

// hasCycle searches depth first. seen says of each map whether the search is still inside it.
func hasCycle(value reflect.Value, seen map[uintptr]bool) bool {
	switch kind := value.Kind(); {
	case kind == reflect.Interface:
		return hasCycle(value.Elem(), seen)
	case kind != reflect.Map && kind != reflect.Slice || value.Type().Elem().Kind() != reflect.Interface:
		return false
	case kind == reflect.Map:
		if inside, met := seen[value.Pointer()]; met {
			return inside
		}
		seen[value.Pointer()] = true
		defer func() { seen[value.Pointer()] = false }()
	}
	for _, child := range value.Seq2() {
		if hasCycle(child, seen) {
			return true
		}
	}
	return false
}

func (s *sandbox) repeatable() template.FuncMap {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyz"
	drawing := func(alphabet string) func(int) string {
		return func(count int) string {
			s.allow(float64(count))
			text := make([]byte, max(count, 0))
			for i := range text {
				text[i] = alphabet[s.random.IntN(len(alphabet))]
			}
			return string(text)
		}
	}
	hex := drawing(digits + "abcdef")
	inZone := sprigFunctions()["dateInZone"].(func(string, any, string) string)
	return template.FuncMap{
		// Letters alone: a text that YAML took for a number would fail by chance.
		"randAlphaNum": drawing(letters), "randAlpha": drawing(letters), "randAscii": drawing(letters),
		"randNumeric": drawing(digits[1:]),
		"randBytes":   func(count int) string { return drawing(letters)((count + 2) / 3 * 4) },
		"randInt":     func(low, high int) int { return low + s.random.IntN(high-low) },
		"uuidv4":      func() string { return hex(8) + "-" + hex(4) + "-4" + hex(3) + "-a" + hex(3) + "-" + hex(12) },
		"shuffle":     func(text string) string { return text },
		"now":         func() time.Time { return s.now },
		"ago":         func(any) string { return "0s" },
		"date":        func(format string, date any) string { return inZone(format, date, "UTC") },
		"htmlDate":    func(date any) string { return inZone(time.DateOnly, date, "UTC") },
		"keys": func(dicts ...map[string]any) []string {
			keys := []string{}
			for _, dict := range dicts {
				keys = append(keys, slices.Sorted(maps.Keys(dict))...)
			}
			return keys
		},
		"values": func(dict map[string]any) []any {
			values := []any{}
			for _, key := range slices.Sorted(maps.Keys(dict)) {
				values = append(values, dict[key])
			}
			return values
		},
	}
}
