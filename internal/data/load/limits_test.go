package load

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodecfg/nodecfg/internal/data/source"
)

// aliasLevels nests aliases so that the last line stands for 9^levels copies of leaf.
func aliasLevels(levels int, leaf string) string {
	text := "a0: &a0 " + leaf + "\n"
	for i := 1; i <= levels; i++ {
		text += fmt.Sprintf("a%d: &a%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return text
}

func TestLimits(t *testing.T) {
	nested := func(depth int) string { return "a: " + strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	mustLoad(t, "a.yaml", nested(maxDepth), Spec)
	mustLoad(t, "a.cue", "a: ["+strings.Repeat(`"(\(1)[\("\(2)")", `, maxTerms)+"]", Spec)
	for _, c := range []struct{ file, text, says string }{
		{"a.yaml", strings.Repeat(" ", source.MaxFileSize+1), "larger than 32 MiB"},
		{"a.yaml", "[" + strings.Repeat("1,", maxValues) + "1]", "1,000,000 values"},
		{"a.yaml", nested(maxDepth + 1), "100 deep"},
		{"a.yaml", nested(20_000), "100 deep"},
		{"a.cue", nested(maxDepth + 1), "100 deep"},
		{"a.cue", nested(20_000), "100 deep"},
		{"a.cue", "a: 1" + strings.Repeat(`+len([1, "\(1)\(2)"])`, maxTerms), "10,000 terms"},
		{"a.yaml", strings.Repeat("%TAG !a! b\n", 2*maxDirectives), "directives"},
		{"a.yaml", aliasLevels(12, "x"), "1,000,000 values"},
		{"a.yaml", aliasLevels(4, strings.Repeat("x", 100_000)), "128 MiB"},
		{"a.yaml", strings.Repeat("a: 1\n", 2*maxFindings), "too many mistakes"},
	} {
		documents, found := Documents(c.file, []byte(c.text), Spec)
		last := len(found) - 1
		if documents != nil || last < 0 ||
			found[last].Rule != ruleLimit || !strings.Contains(found[last].Message, c.says) {
			t.Errorf("%s %q: got %d documents and %v, want %q", c.file, shorten(c.text), len(documents), found, c.says)
		}
	}
}

// largeSpec has 20 pools, and gives each node an address and a label.
func largeSpec(nodes int) []byte {
	text := []byte("apiVersion: nodecfg/v1\nname: large\npools:\n")
	for i := range nodes {
		if i%(nodes/20) == 0 {
			text = fmt.Appendf(text, "  pool%d:\n    nodes:\n", i)
		}
		text = fmt.Appendf(text, "      node%d:\n        address: 10.0.%d.%d\n        labels: {rack: \"r%d\"}\n",
			i, i/256, i%256, i)
	}
	return text
}

func BenchmarkDocuments(b *testing.B) {
	for _, nodes := range []int{5000, 50_000} {
		text := largeSpec(nodes)
		documents, _ := Documents("a.yaml", text, Spec)
		for _, format := range []struct {
			name string
			text []byte
		}{{"yaml", text}, {"json", documents[0].AppendJSON(nil)}} {
			b.Run(fmt.Sprint(format.name, "/", nodes), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					if _, found := Documents("a."+format.name, format.text, Spec); len(found) > 0 {
						b.Fatal(found)
					}
				}
			})
		}
	}
}
