package load

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
	kubeyaml "sigs.k8s.io/yaml"

	"github.com/nodecfg/nodecfg/internal/data/tree"
)

func TestSpecScalars(t *testing.T) {
	for _, c := range []struct {
		written string
		kind    tree.Kind
		text    string
	}{
		{"~", tree.Null, ""}, {"True", tree.Bool, "true"}, {"yes", tree.String, "yes"}, {"off", tree.String, "off"},
		{"+12", tree.Int, "12"}, {"-0", tree.Int, "0"}, {"0x1F", tree.Int, "31"}, {"0o17", tree.Int, "15"},
		{"123456789012345678901234567890", tree.Int, "123456789012345678901234567890"},
		{"0755", tree.String, "0755"}, {"-010", tree.String, "-010"},
		{"08", tree.String, "08"}, {"1_000", tree.String, "1_000"},
		{"1.30", tree.Float, "1.30"}, {"1e3", tree.Float, "1e3"}, {".5", tree.Float, "0.5"}, {"+1.", tree.Float, "1.0"},
		{"12e45678", tree.String, "12e45678"}, {".inf", tree.String, ".inf"}, {".nan", tree.String, ".nan"},
		{"2024-01-02", tree.String, "2024-01-02"}, {"1:30", tree.String, "1:30"}, {"1.34.3", tree.String, "1.34.3"},
	} {
		got := mustLoad(t, "a.yaml", "a: "+c.written, Spec).Get("a")
		if got.Kind != c.kind || got.Text != c.text || got.Origin.Plain != c.written {
			t.Errorf("%s: got %s %q, plain %q", c.written, got.Kind, got.Text, got.Origin.Plain)
		}
	}
	text := "yes: 'yes'\n010: \"1\"\n1.30: !!str 1"
	if got := mustLoad(t, "a.yaml", text, Spec); got.String() != `{"yes":"yes","010":"1","1.30":"1"}` ||
		got.Get("yes").Origin.Plain != "" {
		t.Errorf("got %s", got)
	}
}

func scalarSamples() []string {
	samples := strings.Fields(`y Y yes Yes YES yEs n NO on OFF oN true TRUE tRue ~ null NULL Null nULL
		0755 0o17 0O17 0x_1F 0b11 -0b11 08
		1e3 1.0 1.30 -0.0 1e20 1e21 1e-7 1_0.5 ._5 .5_0 .inf -.INF +.inf .NaN 1:30 2024-01-02 2024-1-2T3:04:05Z << =
		9223372036854775808 18446744073709551616 -9223372036854775809 1e999 0x1p2 .0x1 Inf +Inf`)
	samples = append(samples,
		`!!float 1`, `!!int "7"`, `!!str yes`, `!!binary aGk=`, `!custom 1`, `!!int x`, `"null"`, `'~'`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		sample := make([]byte, 1+random.IntN(6))
		for i := range sample {
			const alphabet = "00011789..+-_eExobf"
			sample[i] = alphabet[random.IntN(len(alphabet))]
		}
		samples = append(samples, string(sample))
	}
	return samples
}

func TestKubernetesDialectAgreesWithItsLibrary(t *testing.T) {
	texts := []string{
		"a: {x: 1, <<: {x: 2}}", "a: {<<: {x: 2}, x: 1}", "a: {<<: {x: 1}, <<: {x: 2}}",
		"a: {<<: [{x: 1}, {x: 2}]}", "a: 1\na: 2",
	}
	for _, sample := range scalarSamples() {
		texts = append(texts, "a: "+sample)
	}
	for _, text := range texts {
		documents, _ := Documents("a.yaml", []byte(text), Kubernetes)
		converted, err := kubeyaml.YAMLToJSON([]byte(text))
		if (err != nil) != (documents == nil) {
			t.Errorf("%q: got %v, and the library %s, %v", text, documents, converted, err)
		}
		if err != nil || documents == nil {
			continue
		}
		got, want := documents[0].Get("a"), tree.MustJSON(string(converted), nil).Get("a")
		var gotValue, wantValue any
		if json.Unmarshal(got.AppendJSON(nil), &gotValue) != nil ||
			json.Unmarshal(want.AppendJSON(nil), &wantValue) != nil ||
			got.Kind != want.Kind || !reflect.DeepEqual(gotValue, wantValue) ||
			got.Kind == tree.Int && got.Text != want.Text && want.Text != "-0" {
			t.Errorf("%q: got %s %s, and the library %s %s", text, got.Kind, got, want.Kind, want)
		}
	}
}

func TestKindDialectAgreesWithItsLibrary(t *testing.T) {
	for _, sample := range scalarSamples() {
		var want struct{ A any }
		err := yaml.Unmarshal([]byte("a: "+sample), &want)
		documents, _ := Documents("a.yaml", []byte("a: "+sample), Kind)
		if (err != nil) != (documents == nil) {
			t.Errorf("%q: got %v, and the library %v", sample, documents, err)
		}
		if err != nil || documents == nil {
			continue
		}
		got := documents[0].Get("a")
		agrees := got.Is(tree.String) && got.Text == sample // what JSON has no type for stays as written
		switch value := want.A.(type) {
		case float64:
			if number, _ := strconv.ParseFloat(got.Text, 64); !math.IsInf(value, 0) && !math.IsNaN(value) {
				agrees = number == value && (got.Is(tree.Float) || strings.HasPrefix(sample, "!!"))
			}
		case nil, bool, int, int64, uint64, string:
			encoded, _ := json.Marshal(value)
			agrees = tree.Equal(got, tree.MustJSON(string(encoded), nil))
		}
		if !agrees {
			t.Errorf("%q: got %s %s, and the library %#v", sample, got.Kind, got, want.A)
		}
	}
}
